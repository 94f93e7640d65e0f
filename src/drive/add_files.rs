//! The transaction that turns uploads into files: file, blob, job, event and receipt together.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use crate::{
    db::{Mergeable, Receipt, Tx},
    model::{
        Blob, BlobId, ErrorCode, Event, EventKind, File, FileId, FileName, Readable, Result,
        Sha256, Spooled, Status, Task, Verdict, object_key,
    },
    storage::{Received, ReceivedBytes, Spool},
};

const RECEIPT_LIFE: Duration = Duration::from_hours(24);

pub struct AddFiles {
    /// Set when the request has an `Idempotency-Key`.
    pub request: Option<Sha256>,
    pub items: Arc<[Requested]>,
    pub spool: Arc<Spool>,
}

pub struct Requested {
    pub place: usize,
    pub label: String,
    /// Items that are already refused come along, so that they too get a receipt.
    pub file: Verdict<NewFile>,
}

pub struct NewFile {
    pub name: FileName,
    pub content: Content,
}

pub enum Content {
    Received(Arc<Received>),
    Claimed { sha256: Sha256, size: u64 },
}

impl Content {
    fn sha256(&self) -> Sha256 {
        match self {
            Self::Received(received) => received.digest.sha256,
            Self::Claimed { sha256, .. } => *sha256,
        }
    }
}

impl Mergeable for AddFiles {
    type Outcome = Vec<Verdict<File>>;

    fn rows(&self) -> usize {
        self.items.len()
    }

    async fn apply_all(changes: &[Self], tx: &mut Tx<'_>) -> Result<Vec<Self::Outcome>> {
        let mut plan = Plan::load(changes, tx).await?;
        let mut outcomes = Vec::with_capacity(changes.len());
        for change in changes {
            outcomes.push(change.items.iter().map(|it| plan.add(change.request, it, tx)).collect());
        }
        plan.write(tx).await?;
        Ok(outcomes)
    }
}

/// The rows that the items need, read at the start and written at the end in a few statements.
#[derive(Default)]
struct Plan {
    /// Contents with a good copy, to which files can be added as they are.
    held: HashMap<Sha256, Blob>,
    /// Contents with a row but no copy that can be trusted.
    doubtful: HashMap<Sha256, Blob>,
    receipts: HashMap<(Sha256, u32), Receipt>,
    /// The files that receipts name.
    receipted: HashMap<FileId, File>,

    replaced_blobs: Vec<Blob>,
    new_blobs: Vec<Readable>,
    new_files: Vec<File>,
    new_receipts: Vec<Receipt>,
}

impl Plan {
    async fn load(changes: &[AddFiles], tx: &Tx<'_>) -> Result<Self> {
        let (sql, organization, mut plan) = (tx.read(), tx.organization.id, Self::default());

        let requests: Vec<_> = changes.iter().filter_map(|change| change.request).collect();
        let receipts = sql.receipts(&requests).await?;
        let files: Vec<_> = receipts.iter().filter_map(|it| Some(it.created?.0)).collect();
        plan.receipted = sql.files(organization, &files).await?;
        plan.receipts = receipts.into_iter().map(|it| ((it.request, it.place), it)).collect();

        let mut hashes = HashSet::new();
        for item in changes.iter().flat_map(|change| &*change.items) {
            hashes.extend(item.file.as_ref().map(|file| file.content.sha256()));
        }
        for blob in sql.blobs_by_content(organization, &Vec::from_iter(hashes)).await? {
            let good = has_good_copy(&blob, &changes[0].spool).await;
            if good { &mut plan.held } else { &mut plan.doubtful }.insert(blob.sha256, blob);
        }
        Ok(plan)
    }

    fn add(&mut self, request: Option<Sha256>, item: &Requested, tx: &mut Tx<'_>) -> Verdict<File> {
        let Some(request) = request else { return self.create(item, tx) };
        let place = item.place as u32;
        if let Some(Receipt { name, created: Some((file, sha256)), .. }) =
            self.receipts.get(&(request, place))
        {
            let asked = item.file.as_ref().map_err(Clone::clone)?;
            if asked.name.as_str() != name || asked.content.sha256() != *sha256 {
                let why = "This Idempotency-Key was already used for another name or content.";
                return Err(ErrorCode::Conflict.because(why));
            }
            let why = "The file that this Idempotency-Key created has since been purged.";
            return self
                .receipted
                .get(file)
                .cloned()
                .ok_or_else(|| ErrorCode::NotFound.because(why));
        }

        let result = self.create(item, tx);
        let created = result.as_ref().ok().map(|file| (file.id, file.blob.sha256));
        let receipt = Receipt { request, place, name: item.label.clone(), created };
        // The same request may be in this transaction twice.
        self.receipted.extend(result.iter().map(|file| (file.id, file.clone())));
        self.receipts.insert((request, place), receipt.clone());
        self.new_receipts.push(receipt);
        result
    }

    fn create(&mut self, item: &Requested, tx: &mut Tx<'_>) -> Verdict<File> {
        let NewFile { name, content } = item.file.as_ref().map_err(Clone::clone)?;
        let blob = match (content, self.held.get(&content.sha256())) {
            (Content::Received(_), Some(blob)) => blob.clone(),
            (Content::Received(received), None) => self.adopt(received, name, tx),
            (Content::Claimed { size, .. }, Some(blob)) if blob.size == *size => blob.clone(),
            (Content::Claimed { .. }, _) => {
                let why = "The organization does not hold this content. Upload its bytes.";
                return Err(ErrorCode::ContentUnknown.because(why));
            }
        };
        let id = FileId::generate();
        let file = File {
            id,
            organization: tx.organization.id,
            name: name.clone(),
            edits: 1,
            created_seq: tx.log(Event::File(EventKind::Created, id)),
            updated_at: id.created_at(),
            trashed_at: None,
            blob,
        };
        self.new_files.push(file.clone());
        Ok(file)
    }

    /// Makes the bytes the spool copy of a new blob, or of a doubtful one, which repairs it.
    fn adopt(&mut self, received: &Arc<Received>, name: &FileName, tx: &mut Tx<'_>) -> Blob {
        let Received { digest, bytes } = &**received;
        let (id, object_key, revision) = match self.doubtful.remove(&digest.sha256) {
            Some(old) => {
                let (id, key, revision) = (old.id, old.object_key.clone(), old.revision + 1);
                tx.log(Event::Status { blob: id, status: Status::Queued, revision });
                self.replaced_blobs.push(old);
                (id, key, revision)
            }
            None => {
                let id = BlobId::generate();
                (id, object_key(&tx.organization.path, name, id), 0)
            }
        };
        let (spooled, bytes) = match bytes {
            ReceivedBytes::Small(bytes) => (Spooled::InDatabase, Some(bytes.clone())),
            ReceivedBytes::File(file) => (Spooled::InFile(file.id), None),
        };
        let kept = received.clone();
        tx.unless_rolled_back(move || kept.keep());

        let blob = Blob { revision, ..Blob::queued(id, object_key, digest, Some(spooled)) };
        let block_sums = digest.block_sums.clone();
        self.new_blobs.push(Readable { blob: blob.clone(), block_sums, bytes });
        self.held.insert(blob.sha256, blob.clone());
        blob
    }

    async fn write(self, tx: &mut Tx<'_>) -> Result<()> {
        let replaced = &self.replaced_blobs;
        tx.delete_jobs(&Vec::from_iter(replaced.iter().map(|blob| blob.id.into()))).await?;
        tx.delete_blobs(replaced).await?;

        let old_copies = replaced.iter().filter_map(Blob::spool_file);
        let removals = old_copies.map(|id| Task::Remove { object_key: None, spool_file: Some(id) });
        let tasks =
            self.new_blobs.iter().map(|new| Task::store(&new.blob)).chain(removals).collect();
        tx.enqueue(tasks, tx.now).await?;
        tx.insert_blobs(self.new_blobs).await?;
        tx.insert_files(self.new_files).await?;
        tx.save_receipts(&self.new_receipts, tx.now + RECEIPT_LIFE).await
    }
}

/// Only with a good copy may duplicate bytes be dropped, or an instant upload be granted.
async fn has_good_copy(blob: &Blob, spool: &Spool) -> bool {
    match blob.spooled {
        _ if blob.failure.is_some() => false,
        None => blob.status == Status::Stored,
        Some(Spooled::InDatabase) => true,
        Some(Spooled::InFile(id)) => spool.holds(id, blob.size).await,
    }
}
