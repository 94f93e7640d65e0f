use super::{Blob, BlobId, JobId, LeaseId, OrganizationId, SpoolId, Timestamp};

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
    /// Copy a blob from the spool to the object store.
    Store { blob: BlobId, object_key: String, size: u64 },
    /// Delete bytes that no row refers to any more.
    Remove { object_key: Option<String>, spool_file: Option<SpoolId> },
}

impl Task {
    pub fn store(blob: &Blob) -> Self {
        Self::Store { blob: blob.id, object_key: blob.object_key.clone(), size: blob.size }
    }

    /// The bytes that it has to move.
    pub fn size(&self) -> u64 {
        match self {
            Self::Store { size, .. } => *size,
            Self::Remove { .. } => 0,
        }
    }
}
