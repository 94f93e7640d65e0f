//! The servers that share the database. These rows are no organization's, and so not the writer's.

use sea_orm::{
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, OnConflict},
};

use super::{
    Db, Sql,
    entities::{
        job,
        node::{self, Column},
        resumable,
    },
};
use crate::model::{Node, NodeId, Result, Timestamp};

impl Sql<'_> {
    /// Oldest first.
    pub async fn nodes(&self) -> Result<Vec<Node>> {
        let rows = node::Entity::find().order_by_asc(Column::Id).all(&self.0).await?;
        let node = |node::Model { id, url, seen_at, draining }| Node { id, url, seen_at, draining };
        Ok(rows.into_iter().map(node).collect())
    }

    pub async fn node(&self, id: NodeId) -> Result<Option<Node>> {
        Ok(self.nodes().await?.into_iter().find(|node| node.id == id))
    }
}

impl Db {
    pub async fn report_node(
        &self,
        id: NodeId,
        url: Option<String>,
        seen_at: Option<Timestamp>,
    ) -> Result<()> {
        let row = node::Model { id, url, seen_at, draining: false }.into_active_model();
        let mut known = OnConflict::column(Column::Id);
        known.update_columns([Column::Url, Column::SeenAt]);
        node::Entity::insert(row).on_conflict(known).exec_without_returning(&self.writes).await?;
        Ok(())
    }

    pub async fn set_draining(&self, id: NodeId, draining: bool) -> Result<()> {
        let update = node::Entity::update_many().filter(Column::Id.eq(id));
        update.col_expr(Column::Draining, Expr::value(draining)).exec(&self.writes).await?;
        Ok(())
    }

    pub async fn delete_node(&self, id: NodeId) -> Result<()> {
        node::Entity::delete_by_id(id).exec(&self.writes).await?;
        self.delete_work_of_gone_nodes().await
    }

    /// The jobs and the unfinished uploads that only they could have gone on with.
    pub async fn delete_work_of_gone_nodes(&self) -> Result<()> {
        let known = || node::Entity::find().select_only().column(Column::Id).into_query();
        let jobs = job::Entity::delete_many().filter(job::Column::Node.is_not_null());
        jobs.filter(job::Column::Node.not_in_subquery(known())).exec(&self.writes).await?;
        let uploads = resumable::Entity::delete_many().filter(resumable::Column::Reserved.gt(0));
        uploads.filter(resumable::Column::Node.not_in_subquery(known())).exec(&self.writes).await?;
        Ok(())
    }
}
