//! Reading, renaming and retrying single files.

use std::collections::HashMap;

use super::Drive;
use crate::{
    db::{Change, Tx},
    model::{Caller, ErrorCode, File, FileId, FileName, Result, Status, Task, UserError, Verdict},
};

/// Ids as a client gave them: `None` for one that no file could have.
pub type Ids = Vec<Option<FileId>>;

impl Drive {
    pub async fn file(&self, caller: &Caller, id: Option<FileId>) -> Result<Option<File>> {
        match id {
            Some(id) => self.db.read().file(caller.organization, id).await,
            None => Ok(None),
        }
    }

    pub async fn rename(
        &self,
        caller: &Caller,
        id: Option<FileId>,
        name: &str,
    ) -> Result<Verdict<File>> {
        let id = caller.may_edit().and(id.ok_or_else(UserError::no_such_file));
        match id.and_then(|id| Ok(Rename { id, name: FileName::parse(name)? })) {
            Ok(rename) => self.db.write(caller.organization, rename).await,
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    pub async fn retry(&self, caller: &Caller, ids: Ids) -> Result<Vec<Verdict<File>>> {
        self.change_batch(caller, ids, Retry).await
    }

    pub(super) async fn change_batch<C: Change<Outcome = Vec<Verdict<File>>>>(
        &self,
        caller: &Caller,
        ids: Ids,
        change: impl FnOnce(Ids) -> C,
    ) -> Result<Vec<Verdict<File>>> {
        self.check_batch(ids.len())?;
        match caller.may_edit() {
            Ok(()) => self.db.write(caller.organization, change(ids)).await,
            Err(refusal) => Ok(vec![Err(refusal); ids.len()]),
        }
    }
}

/// The files that a batch names, as they are under the lock.
pub(super) struct Targets<'a> {
    ids: &'a Ids,
    files: HashMap<FileId, File>,
}

impl<'a> Targets<'a> {
    pub async fn load(ids: &'a Ids, tx: &Tx<'_>) -> Result<Self> {
        let known: Vec<_> = ids.iter().flatten().copied().collect();
        Ok(Self { ids, files: tx.read().files(tx.organization.id, &known).await? })
    }

    /// Those that pass the test, each once, in the order in which they were named.
    pub fn pick(&self, test: impl Fn(&File) -> bool) -> Vec<&File> {
        let mut left: HashMap<_, _> = self.files.iter().filter(|(_, file)| test(file)).collect();
        self.ids.iter().flatten().filter_map(|id| left.remove(id)).collect()
    }

    /// One result for each id: its file, unless `check` refuses it.
    pub fn results(&self, check: impl Fn(&File) -> Verdict<()>) -> Vec<Verdict<File>> {
        let result = |id: &Option<FileId>| {
            let file = id.and_then(|id| self.files.get(&id)).ok_or_else(UserError::no_such_file)?;
            check(file).map(|()| file.clone())
        };
        self.ids.iter().map(result).collect()
    }
}

struct Rename {
    id: FileId,
    name: FileName,
}

impl Change for Rename {
    type Outcome = Verdict<File>;

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<Self::Outcome> {
        let mut file = tx.read().file(tx.organization.id, self.id).await?;
        if file.as_ref().is_some_and(|file| file.name != self.name) {
            tx.rename_file(self.id, &self.name).await?;
            file = tx.read().file(tx.organization.id, self.id).await?;
        }
        Ok(file.ok_or_else(UserError::no_such_file))
    }
}

struct Retry(Ids);

impl Change for Retry {
    type Outcome = Vec<Verdict<File>>;

    fn rows(&self) -> usize {
        self.0.len()
    }

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<Self::Outcome> {
        let before = Targets::load(&self.0, tx).await?;
        let failed = before.pick(|file| file.blob.status == Status::Failed);
        let failed: HashMap<_, _> = failed.iter().map(|file| (file.blob.id, &file.blob)).collect();
        let mut blobs: Vec<_> = failed.values().copied().cloned().collect();
        tx.set_status(&mut blobs, Status::Queued, None).await?;
        tx.enqueue(blobs.iter().map(Task::store).collect(), tx.now).await?;

        Ok(Targets::load(&self.0, tx).await?.results(|file| {
            match failed.contains_key(&file.blob.id) {
                true => Ok(()),
                false => Err(ErrorCode::Conflict.because("Only a FAILED file can be retried.")),
            }
        }))
    }
}
