//! What became of each item of a request that had an `Idempotency-Key`.

use sea_orm::{
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
    sea_query::OnConflict,
};

use super::{
    CHUNK, Sql, Tx,
    entities::receipt::{self, Column},
};
use crate::model::{FileId, Result, Sha256, Timestamp};

#[derive(Clone)]
pub struct Receipt {
    /// Stands for the caller and the key together.
    pub request: Sha256,
    pub place: u32,
    pub name: String,
    /// The file and its content, unless the item was refused.
    pub created: Option<(FileId, Sha256)>,
}

impl Sql<'_> {
    pub async fn receipts(&self, requests: &[Sha256]) -> Result<Vec<Receipt>> {
        let mut receipts = Vec::new();
        for requests in requests.chunks(CHUNK) {
            let rows = receipt::Entity::find()
                .filter(Column::Request.is_in(requests.iter().copied()))
                .order_by_asc(Column::Request)
                .order_by_asc(Column::Place);
            receipts.extend(rows.all(&self.0).await?.into_iter().map(|row| Receipt {
                request: row.request,
                place: row.place as u32,
                name: row.name,
                created: row.file_id.zip(row.sha256),
            }));
        }
        Ok(receipts)
    }
}

impl Tx<'_> {
    /// Replaces any earlier receipt for the same item.
    pub async fn save_receipts(&self, receipts: &[Receipt], expires_at: Timestamp) -> Result<()> {
        for receipts in receipts.chunks(CHUNK) {
            let rows = receipts.iter().map(|receipt| {
                let (file_id, sha256) = receipt.created.unzip();
                let (request, place) = (receipt.request, receipt.place as i32);
                let (organization, name) = (self.organization.id, receipt.name.clone());
                receipt::Model { request, place, organization, name, sha256, file_id, expires_at }
                    .into_active_model()
            });
            let replace = OnConflict::columns([Column::Request, Column::Place])
                .update_columns([Column::Name, Column::Sha256, Column::FileId, Column::ExpiresAt])
                .to_owned();
            let insert = receipt::Entity::insert_many(rows).on_conflict(replace);
            insert.exec_without_returning(self.txn).await?;
        }
        Ok(())
    }

    /// Deletes some of the expired receipts, and tells whether there were any.
    pub async fn expire_receipts(&self) -> Result<bool> {
        let requests: Vec<Sha256> = receipt::Entity::find()
            .select_only()
            .column(Column::Request)
            .filter(Column::Organization.eq(self.organization.id))
            .filter(Column::ExpiresAt.lt(self.now))
            .limit(CHUNK as u64)
            .into_tuple()
            .all(self.txn)
            .await?;
        let expired = receipt::Entity::delete_many()
            .filter(Column::Request.is_in(requests))
            .filter(Column::ExpiresAt.lt(self.now));
        Ok(expired.exec(self.txn).await?.rows_affected > 0)
    }
}
