use serde::{Deserialize, Serialize};

use super::{File, FolderId, Timestamp};

/// What to do when the folder already has a file of that name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum IfExists {
    #[default]
    KeepBoth,
    Skip,
    Replace,
}

/// Where and how a client wants a file to be put.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Placing {
    pub folder: FolderId,
    /// Folders below that one, which are created if they are missing.
    pub folder_path: Option<String>,
    pub modified_at: Option<Timestamp>,
    pub if_exists: IfExists,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UploadOutcome {
    Created,
    Skipped,
    Replaced,
    Unchanged,
}

#[derive(Clone)]
pub struct Uploaded {
    pub file: File,
    pub outcome: UploadOutcome,
}
