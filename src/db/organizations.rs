use sea_orm::{
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, SqlErr,
};

use super::{Change, Db, Sql, Tx, connect, entities::organization};
use crate::model::{Epoch, ErrorCode, Organization, OrganizationId, Result};

macro_rules! same_fields {
    ($from:ty => $to:path) => {
        impl From<$from> for $to {
            fn from(it: $from) -> Self {
                Self {
                    id: it.id,
                    name: it.name,
                    path: it.path,
                    disabled: it.disabled,
                    quota: it.quota,
                    used_bytes: it.used_bytes,
                    live_files: it.live_files,
                    trashed_files: it.trashed_files,
                    epoch: it.epoch,
                    head: it.head,
                    tree_seq: it.tree_seq,
                    tree_purge_seq: it.tree_purge_seq,
                    revocations: it.revocations,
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
    /// Outside the writer, because there is no row to lock yet. `set_up` commits with it.
    pub async fn create_organization<C: Change>(
        &self,
        id: OrganizationId,
        name: &str,
        path: &str,
        set_up: C,
    ) -> Result<C::Outcome> {
        let row = organization::Model {
            id,
            name: name.to_owned(),
            path: path.to_owned(),
            disabled: false,
            quota: None,
            used_bytes: 0,
            live_files: 0,
            trashed_files: 0,
            epoch: Epoch::generate(),
            head: 0,
            tree_seq: 0,
            tree_purge_seq: 0,
            revocations: 0,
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
        let mut tx = Tx::lock(&txn, id, &self.trees).await?;
        let outcome = set_up.apply(&mut tx).await?;
        tx.finish().await?;
        txn.commit().await?;
        Ok(outcome)
    }

    /// Returns once every transaction that had begun has ended, whichever process it is from.
    pub async fn outwait_writers(&self) -> Result<()> {
        let txn = connect::begin(&self.writes).await?;
        let all = organization::Entity::find().order_by_asc(organization::Column::Id);
        all.lock_exclusive().all(&txn).await?;
        Ok(txn.commit().await?)
    }
}
