//! Deleting: to the trash, back, and for good.

use std::{collections::HashMap, time::Duration};

use super::{
    Drive,
    files::{Ids, Targets},
};
use crate::{
    db::{Change, Tx},
    model::{
        Blob, Caller, ErrorCode, File, OrganizationId, Result, Status, Task, Timestamp, Verdict,
    },
};

/// By then a put whose worker has lost its lease has long ended.
const LATE_PUT: Duration = Duration::from_hours(1);

impl Drive {
    /// Files that are already on that side are left as they are, so a repeat is harmless.
    pub async fn set_trashed(
        &self,
        caller: &Caller,
        ids: Ids,
        trashed: bool,
    ) -> Result<Vec<Verdict<File>>> {
        self.change_batch(caller, ids, |ids| SetTrashed { ids, trashed }).await
    }

    pub async fn purge(&self, caller: &Caller, ids: Ids) -> Result<Vec<Verdict<File>>> {
        let results =
            self.change_batch(caller, ids, |ids| Purge { ids, trashed_before: None }).await?;
        // Its job would do this too, but not while the store is away, which is when the spool fills.
        let mut spooled: HashMap<_, _> = results
            .iter()
            .flatten()
            .filter_map(|it| Some((it.blob.id, it.blob.spool_file()?)))
            .collect();
        if let Ok(still_used) = self.db.read().blobs(&Vec::from_iter(spooled.keys().copied())).await
        {
            spooled.retain(|id, _| !still_used.iter().any(|blob| blob.id == *id));
            self.spool.remove(spooled.into_values().collect()).await;
        }
        Ok(results)
    }

    /// Purges what has been in the trash for longer than it is kept, and counts it.
    pub(super) async fn empty_old_trash(&self, organization: OrganizationId) -> Result<usize> {
        let cutoff = Timestamp::now() - self.settings().trash.retention;
        let (mut after, mut purged) = (None, 0);
        loop {
            let ids = self.db.read().trashed_before(organization, cutoff, after, 500).await?;
            let Some(&last) = ids.last() else { return Ok(purged) };
            let ids = ids.into_iter().map(Some).collect();
            let results = self.db.write(organization, Purge { ids, trashed_before: Some(cutoff) });
            purged += results.await?.iter().flatten().count();
            after = Some(last);
        }
    }
}

struct SetTrashed {
    ids: Ids,
    trashed: bool,
}

impl Change for SetTrashed {
    type Outcome = Vec<Verdict<File>>;

    fn rows(&self) -> usize {
        self.ids.len()
    }

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<Self::Outcome> {
        let before = Targets::load(&self.ids, tx).await?;
        let moving = before.pick(|file| file.is_trashed() != self.trashed);
        tx.set_trashed(&Vec::from_iter(moving.iter().map(|file| file.id)), self.trashed).await?;
        Ok(Targets::load(&self.ids, tx).await?.results(|_| Ok(())))
    }
}

struct Purge {
    ids: Ids,
    /// Checked under the lock, because a file may have been restored and trashed again meanwhile.
    trashed_before: Option<Timestamp>,
}

impl Change for Purge {
    type Outcome = Vec<Verdict<File>>;

    fn rows(&self) -> usize {
        self.ids.len()
    }

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<Self::Outcome> {
        let due = |file: &File| {
            file.trashed_at.is_some_and(|at| self.trashed_before.is_none_or(|cutoff| at < cutoff))
        };
        let targets = Targets::load(&self.ids, tx).await?;
        let doomed = targets.pick(due);
        tx.delete_files(&Vec::from_iter(doomed.iter().map(|file| file.id))).await?;

        let mut blobs: HashMap<_, _> =
            doomed.iter().map(|it| (it.blob.id, it.blob.clone())).collect();
        let ids: Vec<_> = blobs.keys().copied().collect();
        for used in tx.read().blobs_in_use(tx.organization.id, &ids).await? {
            blobs.remove(&used);
        }
        collect(&Vec::from_iter(blobs.into_values()), tx).await?;

        Ok(targets.results(|file| match due(file) {
            true => Ok(()),
            false => Err(ErrorCode::Conflict.because("Only a file in the trash can be purged.")),
        }))
    }
}

/// Deletes blobs that no file has any more. Their bytes go after their rows, by jobs.
async fn collect(blobs: &[Blob], tx: &mut Tx<'_>) -> Result<()> {
    let unstored = || blobs.iter().filter(|blob| blob.status != Status::Stored);
    let removal = |blob: &Blob| Task::Remove {
        object_key: Some(blob.object_key.clone()),
        spool_file: blob.spool_file(),
    };
    tx.delete_jobs(&Vec::from_iter(unstored().map(|blob| blob.id.into()))).await?;
    tx.delete_blobs(blobs).await?;
    tx.enqueue(blobs.iter().map(removal).collect(), tx.now).await?;
    // A blob that a worker has ever touched may have a put in flight, which could land afterwards.
    let touched = unstored().filter(|blob| blob.revision > 0);
    tx.enqueue(touched.map(removal).collect(), tx.now + LATE_PUT).await
}
