use std::{fmt, str::FromStr};

use uuid::Uuid;

use super::{
    ActorId, BlobId, Epoch, ErrorCode, FileId, FolderId, Organization, Period, Status, Timestamp,
    UserError, token,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Created,
    Renamed,
    Moved,
    Replaced,
    Trashed,
    Restored,
    Purged,
    Retried,
    VersionRestored,
    VersionPurged,
    Joined,
    SignedIn,
    SignedOut,
    PasswordChanged,
    ResetIssued,
    RoleChanged,
    Revoked,
    Exported,
    Archived,
    QuotaChanged,
    Disabled,
    Enabled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubjectKind {
    File,
    Folder,
    Person,
    ApiKey,
    Token,
    ShareLink,
    Organization,
}

/// What an action was done to.
#[derive(Clone, Copy, Debug)]
pub struct Subject {
    pub kind: SubjectKind,
    pub id: Uuid,
}

impl Subject {
    pub fn file(self) -> Option<FileId> {
        (self.kind == SubjectKind::File).then_some(FileId(self.id))
    }

    pub fn folder(self) -> Option<FolderId> {
        (self.kind == SubjectKind::Folder).then_some(FolderId(self.id))
    }
}

impl From<FileId> for Subject {
    fn from(file: FileId) -> Self {
        Self { kind: SubjectKind::File, id: file.0 }
    }
}

impl From<FolderId> for Subject {
    fn from(folder: FolderId) -> Self {
        Self { kind: SubjectKind::Folder, id: folder.0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Done(Action, Subject),
    /// Logged once, however many files share the blob.
    Status {
        blob: BlobId,
        status: Status,
        revision: i32,
    },
}

/// An action, as the audit trail shows it.
pub struct AuditEntry {
    pub seq: i64,
    pub at: Timestamp,
    /// `None` for the operator's commands and the nightly task.
    pub actor: Option<ActorId>,
    pub action: Action,
    pub subject: Subject,
    /// The subject's, at that time.
    pub name: String,
    pub detail: Option<String>,
}

/// Conditions that an entry must all meet. An empty list is no condition.
#[derive(Default)]
pub struct AuditFilter {
    pub actor: Option<ActorId>,
    pub subject: Option<Uuid>,
    pub actions: Vec<Action>,
    pub subject_kinds: Vec<SubjectKind>,
    pub period: Period,
}

/// A place in an organization's log: just after event `seq`.
#[derive(Clone, Copy, Debug)]
pub struct EventCursor {
    pub epoch: Epoch,
    pub seq: i64,
    /// A status event is delivered once for each file. This is the last file it has reached.
    pub within: Option<FileId>,
}

impl EventCursor {
    pub fn head_of(organization: &Organization) -> Self {
        Self { epoch: organization.epoch, seq: organization.head, within: None }
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (epoch, rest) = bytes.split_first_chunk()?;
        let (seq, rest) = rest.split_first_chunk()?;
        let within = match rest {
            [] => None,
            id => Some(FileId(Uuid::from_slice(id).ok()?)),
        };
        let seq = i64::from_be_bytes(*seq);
        (seq >= i64::from(within.is_some())).then_some(Self {
            epoch: Epoch(Uuid::from_bytes(*epoch)),
            seq,
            within,
        })
    }
}

impl fmt::Display for EventCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let within = self.within.as_ref().map_or(&[][..], |id| id.0.as_bytes());
        f.write_str(&token::encode(&[self.epoch.0.as_bytes(), &self.seq.to_be_bytes(), within]))
    }
}

impl FromStr for EventCursor {
    type Err = UserError;

    fn from_str(text: &str) -> Result<Self, UserError> {
        token::decode(text).as_deref().and_then(Self::from_bytes).ok_or_else(|| {
            ErrorCode::InvalidInput
                .because("Not an event cursor. Pass a list's eventCursor or an event's cursor.")
        })
    }
}
