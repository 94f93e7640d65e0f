//! Uploads that arrive over several requests. Each goes by the id of its spool file.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, sea_query::Expr};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Sql, Tx,
    entities::resumable::{self, Column},
};
use crate::model::{
    ActorId, Caller, Digester, Error, NodeId, Result, SpoolId, SpoolRef, Timestamp,
};

pub struct Resumable<T> {
    pub request: T,
    pub holder: NodeId,
    /// As far as the spool file is known to be synced. `None` if it cannot be read.
    pub digester: Option<Digester>,
    pub expires_at: Timestamp,
}

impl Sql<'_> {
    /// One of the caller's own that has not expired.
    pub async fn resumable<T: DeserializeOwned>(
        &self,
        caller: &Caller,
        id: SpoolId,
    ) -> Result<Option<Resumable<T>>> {
        let own = resumable::Entity::find_by_id(id)
            .filter(Column::Actor.eq(caller.actor))
            .filter(Column::ExpiresAt.gt(Timestamp::now()));
        let Some(row) = own.one(&self.0).await? else { return Ok(None) };
        let request = serde_json::from_slice(&row.json).map_err(Error::internal)?;
        let digester = Digester::restore(&row.digester);
        Ok(Some(Resumable { request, holder: row.node, digester, expires_at: row.expires_at }))
    }

    pub async fn resumable_ids(&self) -> Result<Vec<SpoolId>> {
        let ids = resumable::Entity::find().select_only().column(Column::Id);
        Ok(ids.into_tuple().all(&self.0).await?)
    }
}

impl Tx<'_> {
    pub async fn insert_resumable(
        &self,
        SpoolRef { node, id }: SpoolRef,
        actor: ActorId,
        length: u64,
        request: &(impl Serialize + Sync),
        expires_at: Timestamp,
    ) -> Result<()> {
        let json = serde_json::to_vec(request).map_err(Error::internal)?;
        let (organization, digester) = (self.organization.id, Digester::default().save());
        let row = resumable::Model {
            id,
            organization,
            actor,
            node,
            reserved: length as i64,
            expires_at,
            json,
            digester,
        };
        self.insert::<resumable::Entity>(vec![row]).await
    }

    pub async fn advance_resumable(
        &self,
        id: SpoolId,
        digester: &[u8],
        expires_at: Timestamp,
    ) -> Result<()> {
        resumable::Entity::update_many()
            .filter(Column::Id.eq(id))
            .col_expr(Column::Digester, Expr::value(digester))
            .col_expr(Column::ExpiresAt, Expr::value(expires_at))
            .exec(self.txn)
            .await?;
        Ok(())
    }

    /// The lengths of the organization's unfinished uploads.
    pub async fn reserved_bytes(&self) -> Result<u64> {
        let open = resumable::Entity::find()
            .select_only()
            .column(Column::Reserved)
            .filter(Column::Organization.eq(self.organization.id))
            .filter(Column::ExpiresAt.gt(self.now));
        Ok(open.into_tuple::<i64>().all(self.txn).await?.into_iter().sum::<i64>() as u64)
    }

    pub async fn release_reservation(&self, id: SpoolId) -> Result<()> {
        let update = resumable::Entity::update_many().filter(Column::Id.eq(id));
        Ok(update.col_expr(Column::Reserved, Expr::value(0)).exec(self.txn).await.map(drop)?)
    }

    pub async fn delete_resumable(&self, id: SpoolId) -> Result<()> {
        Ok(resumable::Entity::delete_by_id(id).exec(self.txn).await.map(drop)?)
    }

    /// Deletes some of the expired ones, and tells whether there were any.
    pub async fn expire_resumables(&self) -> Result<bool> {
        let columns = (Column::Id, Column::Organization, Column::ExpiresAt);
        self.expire::<resumable::Entity>(columns, self.now).await
    }
}
