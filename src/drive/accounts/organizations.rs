//! The operator's commands. They take a [`Db`], and work beside a running server.

use super::{
    keys::{AddKey, RevokeKey},
    people::{Invite, Update},
    sign_in::parse_username,
};
use crate::{
    db::{Change, Db, Tx},
    drive::writes::{Author, write_as},
    model::{
        Action, ActorId, ActorKind, ErrorCode, Organization, OrganizationId, Result, Role,
        UserError, Verdict, parse_label,
    },
};

/// Neither secret can be shown again.
pub struct Created {
    pub organization: Organization,
    pub api_key: String,
    /// Where its first admin chooses a username and a password, from the server's root.
    pub setup_path: String,
}

pub async fn create(db: &Db, name: &str, path: Option<&str>) -> Result<Created> {
    let id = OrganizationId::generate();
    let path = path.map_or_else(|| Ok(id.to_string()), checked_path)?;
    db.create_organization(id, &parse_label(name)?, &path, SetUp).await
}

pub async fn list(db: &Db) -> Result<Vec<Organization>> {
    db.read().all_organizations().await
}

/// Finds an organization by its id or its name.
pub async fn find(db: &Db, text: &str) -> Result<Organization> {
    let mut found = list(db).await?;
    found.retain(|it| it.name == text.trim() || text.trim().parse() == Ok(it.id));
    let problem = match (found.pop(), found.is_empty()) {
        (Some(only), true) => return Ok(only),
        (Some(_), false) => format!("Several organizations are named {text:?}. Give an id."),
        (None, _) => format!("No organization has the id or name {text:?}."),
    };
    Err(ErrorCode::NotFound.because(problem).into())
}

pub async fn rename(db: &Db, id: OrganizationId, name: &str) -> Result<()> {
    db.write(id, Edit::Rename(parse_label(name)?)).await
}

/// A disabled organization keeps its files, but its credentials and links stop working.
pub async fn set_disabled(db: &Db, id: OrganizationId, disabled: bool) -> Result<()> {
    db.write(id, Edit::Disable(disabled)).await
}

/// One below what is in use takes nothing away. It only refuses new content.
pub async fn set_quota(db: &Db, id: OrganizationId, bytes: Option<u64>) -> Result<()> {
    db.write(id, Edit::Quota(bytes.map(|bytes| bytes.try_into().unwrap_or(i64::MAX)))).await
}

pub async fn issue_key(db: &Db, id: OrganizationId, revoke_others: bool) -> Result<String> {
    db.write(id, IssueKey { revoke_others }).await
}

/// The path of a link that resets this person's password, who is made an admin; or without a
/// username, that of a link for a new admin.
pub async fn recover_admin(db: &Db, id: OrganizationId, username: Option<&str>) -> Result<String> {
    let mut person = None;
    if let Some(username) = username {
        let found = db.read().person_named(&parse_username(username)?).await?;
        let found = found.filter(|it| it.organization == id);
        person = Some(found.ok_or_else(|| UserError::no_such("person in that organization"))?.id);
    }
    write_as(db, id, Author::Nobody, Recover(person)).await
}

struct SetUp;

impl Change for SetUp {
    type Outcome = Created;

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<Created> {
        tx.log_for_organization(Action::Created, None);
        let api_key = IssueKey { revoke_others: false }.apply(tx).await?;
        let setup_path = Recover(None).apply(tx).await?;
        Ok(Created { organization: tx.organization.clone(), api_key, setup_path })
    }
}

struct IssueKey {
    revoke_others: bool,
}

impl Change for IssueKey {
    type Outcome = String;

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<String> {
        if self.revoke_others {
            for key in tx.read().actors_of_kind(tx.organization.id, ActorKind::ApiKey).await? {
                RevokeKey(key.id).apply(tx).await?;
            }
        }
        let key = AddKey { name: "Admin key".into(), role: Role::Admin, expires_at: None };
        Ok(key.apply(tx).await?.1.text)
    }
}

struct Recover(Option<ActorId>);

impl Change for Recover {
    type Outcome = String;

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<String> {
        let invite = match self.0 {
            Some(id) => {
                Update { id, name: None, role: Some(Role::Admin) }.apply(tx).await?;
                Invite::Again(id)
            }
            None => Invite::New { name: "Administrator".into(), role: Role::Admin },
        };
        Ok(invite.apply(tx).await?.link.url)
    }
}

enum Edit {
    Rename(String),
    Disable(bool),
    Quota(Option<i64>),
}

impl Change for Edit {
    type Outcome = ();

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<()> {
        let organization = &mut tx.organization;
        let (action, detail) = match self {
            Self::Rename(name) => {
                (Action::Renamed, Some(std::mem::replace(&mut organization.name, name.clone())))
            }
            Self::Disable(disabled) => {
                organization.disabled = *disabled;
                (if *disabled { Action::Disabled } else { Action::Enabled }, None)
            }
            Self::Quota(quota) => {
                organization.quota = *quota;
                (Action::QuotaChanged, quota.map(|bytes| bytes.to_string()))
            }
        };
        tx.log_for_organization(action, detail);
        Ok(())
    }
}

fn checked_path(path: &str) -> Verdict<String> {
    let path = path.trim().trim_matches('/');
    let plain = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    let good = |part: &str| !part.is_empty() && !part.starts_with('.') && part.chars().all(plain);
    if path.len() > 200 || !path.split('/').all(good) {
        return Err(ErrorCode::InvalidInput.because(
            "A path has up to 200 bytes of letters, digits, -, _ and ., in parts that are \
             joined by / and do not start with a dot.",
        ));
    }
    Ok(path.to_owned())
}
