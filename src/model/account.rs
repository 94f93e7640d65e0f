use bytesize::ByteSize;

use super::{
    ActorId, CredentialId, Epoch, ErrorCode, OrganizationId, Subject, SubjectKind, Timestamp,
    Verdict,
};

/// In the order of what they allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Viewer,
    Editor,
    Admin,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Viewer => "VIEWER",
            Self::Editor => "EDITOR",
            Self::Admin => "ADMIN",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActorKind {
    Person,
    ApiKey,
    /// A user of an institution's own app, for whom an API key mints tokens.
    AppUser,
}

/// Someone who can do things. The row outlives their removal, because files and the log name them.
#[derive(Clone, Debug)]
pub struct Actor {
    pub id: ActorId,
    pub organization: OrganizationId,
    pub kind: ActorKind,
    pub name: String,
    pub role: Role,
    /// A person has one from accepting the invitation until being removed.
    pub account: Option<Account>,
    pub expires_at: Option<Timestamp>,
    pub removed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    /// Folded, and unique among all organizations.
    pub username: String,
    /// Empty while a reset is under way.
    pub password_hash: String,
}

impl Actor {
    pub fn new(organization: OrganizationId, kind: ActorKind, name: String, role: Role) -> Self {
        let id = ActorId::generate();
        Self { id, organization, kind, name, role, account: None, expires_at: None, removed: false }
    }

    pub fn username(&self) -> Option<&str> {
        self.account.as_ref().map(|account| &*account.username)
    }

    pub fn subject(&self) -> Subject {
        let kind = match self.kind {
            ActorKind::Person => SubjectKind::Person,
            ActorKind::ApiKey => SubjectKind::ApiKey,
            ActorKind::AppUser => SubjectKind::Token,
        };
        Subject { kind, id: self.id.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CredentialKind {
    ApiKey,
    Token,
    Session,
    /// Also a link that resets a password.
    Invitation,
    FileShare,
    FolderShare,
}

/// Whoever a checked credential stands for.
#[derive(Clone, Copy, Debug)]
pub struct Caller {
    pub credential: CredentialId,
    pub kind: CredentialKind,
    pub actor: ActorId,
    pub organization: OrganizationId,
    pub role: Role,
}

impl Caller {
    pub fn may_edit(&self) -> Verdict<()> {
        self.needs(Role::Editor, "This needs the role of editor or admin.")
    }

    pub fn may_administer(&self) -> Verdict<()> {
        self.needs(Role::Admin, "This needs the role of admin.")
    }

    fn needs(&self, role: Role, why: &str) -> Verdict<()> {
        if self.role >= role { Ok(()) } else { Err(ErrorCode::Forbidden.because(why)) }
    }
}

/// A way in. Deleting its row revokes it.
#[derive(Clone, Debug)]
pub struct Credential {
    pub caller: Caller,
    /// What it ends with: a token's API key, or what a share link shows.
    pub parent: Option<uuid::Uuid>,
    pub passcode_hash: Option<String>,
    pub expires_at: Option<Timestamp>,
}

impl Credential {
    pub fn of(actor: &Actor, kind: CredentialKind, expires_at: Option<Timestamp>) -> Self {
        let Actor { id: actor, organization, role, .. } = *actor;
        let caller =
            Caller { credential: CredentialId::generate(), kind, actor, organization, role };
        Self { caller, parent: None, passcode_hash: None, expires_at }
    }

    pub fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|time| time <= Timestamp::now())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Organization {
    pub id: OrganizationId,
    pub name: String,
    /// The start of its object keys.
    pub path: String,
    pub disabled: bool,
    pub quota: Option<i64>,
    pub used_bytes: i64,
    /// These two go by each file's own mark, whatever the state of its folder.
    pub live_files: i64,
    pub trashed_files: i64,
    pub epoch: Epoch,
    /// The number of the last event in its log.
    pub head: i64,
    /// The numbers of the last change to a folder, and of the last purge of one.
    pub tree_seq: i64,
    pub tree_purge_seq: i64,
    /// Grows whenever a credential ends early or changes its role.
    pub revocations: i64,
}

impl Organization {
    /// Whether this many bytes of new content fit.
    pub fn check_room(&self, bytes: u64) -> Verdict<()> {
        let Some(quota) = self.quota else { return Ok(()) };
        let room = (quota - self.used_bytes).max(0) as u64;
        if bytes <= room {
            return Ok(());
        }
        Err(ErrorCode::QuotaExceeded.because(format!(
            "This does not fit in the organization's quota of {}, of which {} is free. \
             The trash and old versions count too.",
            ByteSize(quota as u64),
            ByteSize(room),
        )))
    }
}
