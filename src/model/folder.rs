use uuid::Uuid;

use super::{ErrorCode, FileName, FolderId, Timestamp, UserError, Verdict};

/// The longest path then still fits in a ZIP's header and in an Excel cell.
pub const MAX_FOLDER_DEPTH: usize = 50;

impl FolderId {
    /// The top level, which has no row.
    pub const ROOT: Self = Self(Uuid::nil());
}

#[derive(Clone, Debug)]
pub struct Folder {
    pub id: FolderId,
    pub parent: FolderId,
    pub name: FileName,
    pub updated_at: Timestamp,
    /// Its own mark. All that is below it is in the trash with it.
    pub trashed_at: Option<Timestamp>,
}

pub fn too_deep() -> UserError {
    ErrorCode::TooLarge.because(format!("Folders can be nested at most {MAX_FOLDER_DEPTH} deep."))
}

/// The names in a relative path, with either kind of slash.
pub fn parse_path(path: &str) -> Verdict<Vec<FileName>> {
    let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    // One more than fits, so that a path to a file can be read too.
    if parts.clone().nth(MAX_FOLDER_DEPTH + 1).is_some() {
        return Err(too_deep());
    }
    parts.map(FileName::parse).collect()
}
