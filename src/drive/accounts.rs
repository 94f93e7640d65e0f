//! Organizations and API keys. The functions that take a [`Db`] are the operator's commands.

use std::sync::Arc;

use super::Drive;
use crate::{
    db::{Change, Credential, Db, NewKey, Standing, Tx},
    model::{
        Caller, Error, ErrorCode, KeyId, MAX_NAME_CHARS, Organization, OrganizationId, Result,
        Sha256, Verdict, token,
    },
};

impl Drive {
    pub async fn authenticate(&self, key: &str) -> Result<Caller> {
        Ok(self.look_up(Credential::Hash(hash_of(key))).await?.caller)
    }

    /// How things stand now for a key that was checked before, provided that it is still good.
    pub async fn standing(&self, key: KeyId) -> Result<Arc<Standing>> {
        self.look_up(Credential::Id(key)).await
    }

    async fn look_up(&self, credential: Credential) -> Result<Arc<Standing>> {
        match self.db.standing(credential).await? {
            Some(it) if it.organization.disabled => {
                Err(Error::Unauthenticated("This organization is disabled."))
            }
            Some(standing) => Ok(standing),
            None => Err(Error::Unauthenticated("This API key is not valid.")),
        }
    }

    /// Those of the organizations that the caller may see.
    pub async fn organizations(
        &self,
        caller: &Caller,
        ids: &[OrganizationId],
    ) -> Result<Vec<Organization>> {
        let own: Vec<_> = ids.iter().copied().filter(|id| *id == caller.organization).collect();
        self.db.read().organizations(&own).await
    }
}

/// A key has 256 random bits, so a fast hash keeps it as safe as a slow one would.
fn hash_of(key: &str) -> Sha256 {
    Sha256::of(&[key.as_bytes()])
}

fn new_key() -> (String, NewKey) {
    let secret = format!("satchel_{}", token::encode(&[&rand::random::<[u8; 32]>()]));
    let key = NewKey::admin(hash_of(&secret));
    (secret, key)
}

/// Creates an organization, and gives its admin key, which cannot be shown again.
pub async fn create(db: &Db, name: &str, path: Option<&str>) -> Result<(Organization, String)> {
    let id = OrganizationId::generate();
    let path = path.map_or_else(|| Ok(id.to_string()), checked_path)?;
    let (secret, key) = new_key();
    db.create_organization(id, &checked_name(name)?, &path, key).await?;
    Ok((db.read().organization(id).await?, secret))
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
    db.write(id, Edit::Rename(checked_name(name)?)).await
}

/// A disabled organization keeps its files, but its keys and links stop working.
pub async fn set_disabled(db: &Db, id: OrganizationId, disabled: bool) -> Result<()> {
    db.write(id, Edit::Disable(disabled)).await
}

pub async fn issue_key(db: &Db, id: OrganizationId, revoke_others: bool) -> Result<String> {
    let (secret, key) = new_key();
    db.write(id, Edit::AddKey { key, revoke_others }).await?;
    Ok(secret)
}

enum Edit {
    Rename(String),
    Disable(bool),
    AddKey { key: NewKey, revoke_others: bool },
}

impl Change for Edit {
    type Outcome = ();

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<()> {
        match self {
            Self::Rename(name) => tx.organization.name.clone_from(name),
            Self::Disable(disabled) => tx.organization.disabled = *disabled,
            Self::AddKey { key, revoke_others } => {
                if *revoke_others {
                    tx.delete_keys().await?;
                }
                tx.add_key(*key).await?;
            }
        }
        Ok(())
    }
}

fn checked_name(name: &str) -> Verdict<String> {
    let name = name.trim();
    if name.is_empty() || name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
        let rule = format!("A name needs 1 to {MAX_NAME_CHARS} characters, and no control ones.");
        return Err(ErrorCode::InvalidName.because(rule));
    }
    Ok(name.to_owned())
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
