use super::{Epoch, ErrorCode, KeyId, OrganizationId, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Admin,
    Editor,
    Viewer,
}

/// Whoever a checked credential stands for.
#[derive(Clone, Copy, Debug)]
pub struct Caller {
    pub key: KeyId,
    pub organization: OrganizationId,
    pub role: Role,
}

impl Caller {
    pub fn may_edit(&self) -> Verdict<()> {
        match self.role {
            Role::Admin | Role::Editor => Ok(()),
            Role::Viewer => Err(ErrorCode::Forbidden.because("A viewer cannot change files.")),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Organization {
    pub id: OrganizationId,
    pub name: String,
    /// The start of its object keys.
    pub path: String,
    pub disabled: bool,
    pub used_bytes: i64,
    pub live_files: i64,
    pub trashed_files: i64,
    pub epoch: Epoch,
    /// The number of the last event in its log.
    pub head: i64,
}
