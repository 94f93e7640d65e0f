//! Keys, tokens, sessions, invitations and share links.

use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter,
    sea_query::{Expr, ExprTrait},
};
use uuid::Uuid;

use super::{
    CHUNK, Sql, Tx,
    entities::credential::{self, Column},
};
use crate::model::{
    ActorId, Caller, Credential, CredentialId, CredentialKind, OrganizationId, Result, Role,
    Sha256, Timestamp,
};

impl From<credential::Model> for Credential {
    fn from(row: credential::Model) -> Self {
        let credential::Model { id, organization, kind, actor, role, expires_at, .. } = row;
        Self {
            caller: Caller { credential: id, kind, actor, organization, role },
            parent: row.parent.and_then(|bytes| Uuid::from_slice(&bytes).ok()),
            passcode_hash: row.passcode_hash,
            expires_at,
        }
    }
}

impl Sql<'_> {
    pub async fn credential(
        &self,
        of: OrganizationId,
        id: CredentialId,
    ) -> Result<Option<Credential>> {
        let own = credential::Entity::find_by_id(id).filter(Column::Organization.eq(of));
        Ok(own.one(&self.0).await?.map(Into::into))
    }

    /// All, or those that show one file or folder.
    pub async fn share_links(
        &self,
        of: OrganizationId,
        showing: Option<Uuid>,
    ) -> Result<Vec<Credential>> {
        let mut links = credential::Entity::find()
            .filter(Column::Organization.eq(of))
            .filter(Column::Kind.is_in([CredentialKind::FileShare, CredentialKind::FolderShare]));
        if let Some(subject) = showing {
            links = links.filter(Column::Parent.eq(Vec::from(subject)));
        }
        Ok(links.all(&self.0).await?.into_iter().map(Into::into).collect())
    }
}

impl Tx<'_> {
    pub async fn add_credential(&self, new: &Credential, hash: Option<Sha256>) -> Result<()> {
        let Credential { caller, parent, passcode_hash, expires_at } = new.clone();
        let Caller { credential: id, kind, actor, organization, role } = caller;
        let parent = parent.map(Vec::from);
        self.insert::<credential::Entity>(vec![credential::Model {
            id,
            organization,
            kind,
            actor,
            role,
            hash,
            parent,
            passcode_hash,
            expires_at,
        }])
        .await
    }

    pub async fn revoke(&mut self, id: CredentialId) -> Result<()> {
        self.revoke_where(Column::Id.eq(id)).await
    }

    pub async fn revoke_all_of(
        &mut self,
        actor: ActorId,
        kind: CredentialKind,
        except: Option<CredentialId>,
    ) -> Result<()> {
        let own = Column::Actor.eq(actor).and(Column::Kind.eq(kind));
        self.revoke_where(own.and(Column::Id.is_not_in(except))).await
    }

    /// The tokens of these keys, or the share links of these files or folders.
    pub async fn revoke_dependents(&mut self, parents: &[Uuid]) -> Result<()> {
        for parents in parents.chunks(CHUNK) {
            self.revoke_where(Column::Parent.is_in(parents.iter().copied().map(Vec::from))).await?;
        }
        Ok(())
    }

    /// The callers have all checked that the rows are this organization's.
    async fn revoke_where(&mut self, these: Expr) -> Result<()> {
        let deleted = credential::Entity::delete_many().filter(these).exec(self.txn).await?;
        self.organization.revocations += deleted.rows_affected as i64;
        Ok(())
    }

    pub async fn set_role_of_sessions(&mut self, person: ActorId, role: Role) -> Result<()> {
        credential::Entity::update_many()
            .filter(Column::Actor.eq(person))
            .filter(Column::Kind.eq(CredentialKind::Session))
            .col_expr(Column::Role, Expr::value(role))
            .exec(self.txn)
            .await?;
        self.organization.revocations += 1;
        Ok(())
    }

    /// Deletes some of those that expired before `time`, and tells whether there were any.
    pub async fn expire_credentials(&self, time: Timestamp) -> Result<bool> {
        let columns = (Column::Id, Column::Organization, Column::ExpiresAt);
        self.expire::<credential::Entity>(columns, time).await
    }
}
