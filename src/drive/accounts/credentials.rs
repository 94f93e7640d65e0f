//! Issuing secrets, and finding out what one stands for.

use std::sync::Arc;

use crate::{
    db::{Lookup, Standing, Tx},
    drive::Drive,
    model::{
        Actor, ActorId, Caller, Credential, CredentialId, CredentialKind, Error, Organization,
        OrganizationId, Result, Sha256, Timestamp, Tree, token,
    },
};

pub const REVOKED: Error = Error::Unauthenticated("This credential is no longer valid.");
pub const DISABLED: Error = Error::Unauthenticated("This organization is disabled.");

/// It is stored as a hash, and so can be shown only once.
pub struct Secret {
    pub text: String,
    pub expires_at: Option<Timestamp>,
}

/// An organization as it is now. Rows that are read later are no older.
pub struct View {
    pub standing: Arc<Standing>,
    pub tree: Tree,
}

impl View {
    pub fn organization(&self) -> &Organization {
        &self.standing.organization
    }
}

impl Drive {
    /// For an API key or a token.
    pub async fn authenticate(&self, bearer: &str) -> Result<Caller> {
        let found = self.find_secret(bearer, &[CredentialKind::ApiKey, CredentialKind::Token]);
        let unknown = Error::Unauthenticated("This API key or token is not valid.");
        Ok(in_force(found.await?.ok_or(unknown)?)?.credential.caller)
    }

    /// `None` for a session that has ended, so that its browser can still sign in.
    pub async fn resume_session(&self, cookie: &str) -> Result<Option<Caller>> {
        let found = self.find_secret(cookie, &[CredentialKind::Session]).await?;
        Ok(found.and_then(|it| Some(in_force(it).ok()?.credential.caller)))
    }

    pub(super) async fn find_secret(
        &self,
        secret: &str,
        kinds: &[CredentialKind],
    ) -> Result<Option<Arc<Standing>>> {
        let found = self.db.standing(Lookup::Hash(hash_of(secret))).await?;
        Ok(found.filter(|it| kinds.contains(&it.credential.caller.kind)))
    }

    /// How things stand now for a credential that was checked before, if it is still good.
    pub async fn standing(&self, id: CredentialId) -> Result<Arc<Standing>> {
        in_force(self.db.standing(Lookup::Id(id)).await?.ok_or(REVOKED)?)
    }

    /// For a long upload. It is not lost because its token has run out meanwhile.
    pub(in crate::drive) async fn still_may_edit(&self, caller: &Caller) -> Result<()> {
        let standing = self.db.standing(Lookup::Id(caller.credential)).await?.ok_or(REVOKED)?;
        if standing.organization.disabled {
            return Err(DISABLED);
        }
        Ok(standing.credential.caller.may_edit()?)
    }

    pub(in crate::drive) async fn view(&self, caller: &Caller) -> Result<View> {
        let standing = self.standing(caller.credential).await?;
        Ok(View { tree: self.db.tree(&standing.organization).await?, standing })
    }

    pub async fn tree(&self, caller: &Caller) -> Result<Tree> {
        Ok(self.view(caller).await?.tree)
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

    pub async fn actors(&self, caller: &Caller, ids: &[ActorId]) -> Result<Vec<Actor>> {
        self.db.read().actors(caller.organization, ids).await
    }
}

pub(super) fn in_force(standing: Arc<Standing>) -> Result<Arc<Standing>> {
    if standing.organization.disabled {
        Err(DISABLED)
    } else if standing.credential.has_expired() {
        Err(Error::Unauthenticated("This credential has expired."))
    } else {
        Ok(standing)
    }
}

/// A secret has 256 random bits, so a fast hash keeps it as safe as a slow one would.
fn hash_of(secret: &str) -> Sha256 {
    Sha256::of(&[secret.as_bytes()])
}

pub(super) async fn issue(credential: &Credential, tx: &Tx<'_>) -> Result<Secret> {
    let text = format!("satchel_{}", token::encode(&[&rand::random::<[u8; 32]>()]));
    tx.add_credential(credential, Some(hash_of(&text))).await?;
    Ok(Secret { text, expires_at: credential.expires_at })
}
