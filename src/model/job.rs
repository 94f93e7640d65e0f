use super::{Blob, BlobId, JobId, LeaseId, NodeId, OrganizationId, SpoolRef, Timestamp};

#[derive(Clone, Debug)]
pub struct Job {
    pub id: JobId,
    pub organization: OrganizationId,
    pub task: Task,
    /// When it is due. While it is leased, that is when the lease runs out.
    pub run_at: Timestamp,
    pub lease: Option<LeaseId>,
    /// Tries that failed through a fault of its own.
    pub failures: i32,
}

#[derive(Clone, Debug)]
pub enum Task {
    /// Copy a blob to the object store, from the database or from the holder's spool.
    Store {
        blob: BlobId,
        object_key: String,
        size: u64,
        holder: Option<NodeId>,
    },
    /// These two delete bytes that no row refers to any more.
    RemoveObject(String),
    RemoveSpoolFile(SpoolRef),
}

impl Task {
    pub fn store(blob: &Blob) -> Self {
        Self::store_from(blob, blob.spool_file().map(|file| file.node))
    }

    pub fn store_from(blob: &Blob, holder: Option<NodeId>) -> Self {
        Self::Store { blob: blob.id, object_key: blob.object_key.clone(), size: blob.size, holder }
    }

    /// The one node that can do it, unless any can.
    pub fn node(&self) -> Option<NodeId> {
        match self {
            Self::Store { holder, .. } => *holder,
            Self::RemoveObject(_) => None,
            Self::RemoveSpoolFile(file) => Some(file.node),
        }
    }

    /// The blob that it stores, and its size.
    pub fn stores(&self) -> Option<(BlobId, u64)> {
        match self {
            Self::Store { blob, size, .. } => Some((*blob, *size)),
            _ => None,
        }
    }
}
