//! What became of each item of a request that had an `Idempotency-Key`.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use super::{
    CHUNK, Sql, Tx,
    entities::receipt::{self, Column},
    padded,
};
use crate::model::{FileId, Result, Sha256, Timestamp, UploadOutcome};

#[derive(Clone)]
pub struct Receipt {
    /// Stands for the caller and the key together.
    pub request: Sha256,
    pub place: u32,
    pub name: String,
    /// The file, the content that was offered and what was done, unless the item was refused.
    pub accepted: Option<(FileId, Sha256, UploadOutcome)>,
    pub expires_at: Timestamp,
}

impl Sql<'_> {
    pub async fn receipts(&self, requests: &[Sha256]) -> Result<Vec<Receipt>> {
        let mut receipts = Vec::new();
        for requests in requests.chunks(CHUNK) {
            let rows = receipt::Entity::find()
                .filter(Column::Request.is_in(padded(requests.iter().copied())))
                .order_by_asc(Column::Request)
                .order_by_asc(Column::Place);
            receipts.extend(rows.all(&self.0).await?.into_iter().map(|row| Receipt {
                request: row.request,
                place: row.place as u32,
                name: row.name,
                expires_at: row.expires_at,
                accepted: (|| Some((row.file_id?, row.sha256?, row.outcome?)))(),
            }));
        }
        Ok(receipts)
    }
}

impl Tx<'_> {
    /// Replaces any earlier receipt for the same item.
    pub async fn save_receipts(&self, receipts: &[Receipt]) -> Result<()> {
        let row = |receipt: &Receipt| receipt::Model {
            request: receipt.request,
            place: receipt.place as i32,
            organization: self.organization.id,
            name: receipt.name.clone(),
            file_id: receipt.accepted.map(|(file, ..)| file),
            sha256: receipt.accepted.map(|(_, sha256, _)| sha256),
            outcome: receipt.accepted.map(|(.., outcome)| outcome),
            expires_at: receipt.expires_at,
        };
        self.upsert::<receipt::Entity>(receipts.iter().map(row).collect()).await
    }

    /// Deletes some of the expired receipts, and tells whether there were any.
    pub async fn expire_receipts(&self) -> Result<bool> {
        let columns = (Column::Request, Column::Organization, Column::ExpiresAt);
        self.expire::<receipt::Entity>(columns, self.now).await
    }
}
