//! What export and ZIP links stand for.

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use serde::{Serialize, de::DeserializeOwned};

use super::{
    Sql, Tx,
    entities::selection::{self, Column},
};
use crate::model::{Error, OrganizationId, Result, SelectionId, Timestamp};

impl Sql<'_> {
    pub async fn selection<T: DeserializeOwned>(
        &self,
        organization: OrganizationId,
        id: SelectionId,
    ) -> Result<Option<T>> {
        let own = selection::Entity::find_by_id(id).filter(Column::Organization.eq(organization));
        let row = own.one(&self.0).await?;
        row.map(|row| serde_json::from_slice(&row.json).map_err(Error::internal)).transpose()
    }
}

impl Tx<'_> {
    pub async fn insert_selection(
        &self,
        id: SelectionId,
        value: &(impl Serialize + Sync),
        expires_at: Timestamp,
    ) -> Result<()> {
        let json = serde_json::to_vec(value).map_err(Error::internal)?;
        let row = selection::Model { id, organization: self.organization.id, expires_at, json };
        self.insert::<selection::Entity>(vec![row]).await
    }

    /// Deletes some of the expired selections, and tells whether there were any.
    pub async fn expire_selections(&self) -> Result<bool> {
        let columns = (Column::Id, Column::Organization, Column::ExpiresAt);
        self.expire::<selection::Entity>(columns, self.now).await
    }
}
