//! The one row that describes the database itself.

use sea_orm::{
    DatabaseConnection, EntityTrait, IntoActiveModel,
    sea_query::{Expr, ExprTrait},
};

use super::{Db, Sql, entities::instance};
use crate::model::{DatabaseId, Error, NodeId, Result};

pub struct Instance {
    pub id: DatabaseId,
    /// Signs download links.
    pub link_secret: Vec<u8>,
    /// Goes up when an operator asks for the search index to be built again.
    pub index_generation: i32,
    /// The last server, whose spool the blobs refer to.
    pub node: Option<NodeId>,
}

pub(super) async fn create_once(writes: &DatabaseConnection) -> Result<()> {
    if instance::Entity::find().one(writes).await?.is_none() {
        let link_secret = rand::random::<[u8; 32]>().to_vec();
        let row = instance::Model {
            one: 1,
            id: DatabaseId::generate(),
            link_secret,
            index_generation: 1,
            node: None,
        };
        instance::Entity::insert(row.into_active_model()).exec_without_returning(writes).await?;
    }
    Ok(())
}

impl Sql<'_> {
    pub async fn instance(&self) -> Result<Instance> {
        let row = instance::Entity::find().one(&self.0).await?;
        let row = row.ok_or_else(|| Error::internal(anyhow::anyhow!("no instance row")))?;
        let instance::Model { id, link_secret, index_generation, node, .. } = row;
        Ok(Instance { id, link_secret, index_generation, node })
    }
}

impl Db {
    pub async fn set_node(&self, node: NodeId) -> Result<()> {
        let update =
            instance::Entity::update_many().col_expr(instance::Column::Node, Expr::value(node));
        Ok(update.exec(&self.writes).await.map(drop)?)
    }

    pub async fn ask_for_new_index(&self) -> Result<()> {
        let generation = instance::Column::IndexGeneration;
        let update =
            instance::Entity::update_many().col_expr(generation, Expr::col(generation).add(1));
        Ok(update.exec(&self.writes).await.map(drop)?)
    }
}
