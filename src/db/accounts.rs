//! Organizations and their API keys.

use sea_orm::{
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, SqlErr,
};

use super::{
    Db, Sql, Tx, connect,
    entities::{api_key, organization},
};
use crate::model::{Epoch, ErrorCode, KeyId, Organization, OrganizationId, Result, Role, Sha256};

#[derive(Clone, Copy)]
pub struct NewKey {
    id: KeyId,
    hash: Sha256,
    role: Role,
}

impl NewKey {
    pub fn admin(hash: Sha256) -> Self {
        Self { id: KeyId::generate(), hash, role: Role::Admin }
    }

    fn row(self, organization: OrganizationId) -> api_key::Model {
        api_key::Model { id: self.id, organization, hash: self.hash, role: self.role }
    }
}

macro_rules! same_fields {
    ($from:ty => $to:path) => {
        impl From<$from> for $to {
            fn from(it: $from) -> Self {
                Self {
                    id: it.id,
                    name: it.name,
                    path: it.path,
                    disabled: it.disabled,
                    used_bytes: it.used_bytes,
                    live_files: it.live_files,
                    trashed_files: it.trashed_files,
                    epoch: it.epoch,
                    head: it.head,
                }
            }
        }
    };
}

same_fields!(organization::Model => Organization);
same_fields!(Organization => organization::Model);

impl Sql<'_> {
    pub async fn organization(&self, id: OrganizationId) -> Result<Organization> {
        let found = self.organizations(&[id]).await?.pop();
        Ok(found.ok_or_else(|| ErrorCode::NotFound.because("There is no such organization."))?)
    }

    pub async fn organizations(&self, ids: &[OrganizationId]) -> Result<Vec<Organization>> {
        let wanted = organization::Column::Id.is_in(ids.iter().copied());
        let rows = organization::Entity::find().filter(wanted).all(&self.0).await?;
        Ok(rows.into_iter().map(Into::into).collect())
    }

    pub async fn all_organizations(&self) -> Result<Vec<Organization>> {
        let all = organization::Entity::find().order_by_asc(organization::Column::Id);
        Ok(all.all(&self.0).await?.into_iter().map(Into::into).collect())
    }
}

impl Db {
    /// Outside the writer, because there is no row to lock yet.
    pub async fn create_organization(
        &self,
        id: OrganizationId,
        name: &str,
        path: &str,
        key: NewKey,
    ) -> Result<()> {
        let row = organization::Model {
            id,
            name: name.to_owned(),
            path: path.to_owned(),
            disabled: false,
            used_bytes: 0,
            live_files: 0,
            trashed_files: 0,
            epoch: Epoch::generate(),
            head: 0,
        };
        let txn = connect::begin(&self.writes).await?;
        let insert = organization::Entity::insert(row.into_active_model());
        if let Err(error) = insert.exec_without_returning(&txn).await {
            return Err(match error.sql_err() {
                Some(SqlErr::UniqueConstraintViolation(_)) => ErrorCode::Conflict
                    .because(format!("Another organization has the path {path}."))
                    .into(),
                _ => error.into(),
            });
        }
        api_key::Entity::insert(key.row(id).into_active_model())
            .exec_without_returning(&txn)
            .await?;
        Ok(txn.commit().await?)
    }

    /// Returns once every transaction that had begun has ended, whichever process it is from.
    pub async fn outwait_writers(&self) -> Result<()> {
        let txn = connect::begin(&self.writes).await?;
        let all = organization::Entity::find().order_by_asc(organization::Column::Id);
        all.lock_exclusive().all(&txn).await?;
        Ok(txn.commit().await?)
    }
}

impl Tx<'_> {
    pub async fn add_key(&self, key: NewKey) -> Result<()> {
        self.insert::<api_key::Entity>(vec![key.row(self.organization.id)]).await
    }

    pub async fn delete_keys(&self) -> Result<()> {
        let own = api_key::Column::Organization.eq(self.organization.id);
        api_key::Entity::delete_many().filter(own).exec(self.txn).await?;
        Ok(())
    }
}
