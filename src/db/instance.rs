//! The one row that describes the database itself.

use sea_orm::{DatabaseConnection, EntityTrait, IntoActiveModel};

use super::{Sql, entities::instance};
use crate::model::{DatabaseId, Error, Result};

pub struct Instance {
    pub id: DatabaseId,
    /// Signs download links.
    pub link_secret: Vec<u8>,
}

pub(super) async fn create_once(writes: &DatabaseConnection) -> Result<()> {
    if instance::Entity::find().one(writes).await?.is_none() {
        let link_secret = rand::random::<[u8; 32]>().to_vec();
        let row = instance::Model { one: 1, id: DatabaseId::generate(), link_secret };
        instance::Entity::insert(row.into_active_model()).exec_without_returning(writes).await?;
    }
    Ok(())
}

impl Sql<'_> {
    pub async fn instance(&self) -> Result<Instance> {
        let row = instance::Entity::find().one(&self.0).await?;
        let row = row.ok_or_else(|| Error::internal(anyhow::anyhow!("no instance row")))?;
        Ok(Instance { id: row.id, link_secret: row.link_secret })
    }
}
