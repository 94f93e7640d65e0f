//! Copying a whole database into another, of either kind. A backup's snapshot is such a copy.

use futures::{StreamExt, TryStreamExt};
use sea_orm::{
    ColumnTrait, DatabaseTransaction, EntityTrait, IntoActiveModel, IsolationLevel, QueryFilter,
    TransactionTrait, sea_query::Expr,
};

use super::{Db, connect, entities::*};
use crate::model::{Epoch, Error, NodeId, Result, SpoolId, Status};

impl Db {
    /// The rows of one moment, in one transaction. Jobs, nodes and unfinished uploads belong to
    /// the servers and stay behind, and the target keeps its own id.
    pub async fn copy_into(&self, target: &Self) -> Result<()> {
        let isolation = self.mysql().map(|_| IsolationLevel::RepeatableRead);
        let from = self.readers.begin_with_config(isolation, None).await?;
        let to = connect::begin(&target.writes).await?;
        for row in instance::Entity::find().all(&from).await? {
            let secret = Expr::value(row.link_secret);
            instance::Entity::update_many()
                .col_expr(instance::Column::LinkSecret, secret)
                .exec(&to)
                .await?;
        }
        // Fewer at a time where rows can be large: MariaDB takes 16 MiB in one statement.
        copy::<organization::Entity>(&from, &to, 512).await?;
        copy::<actor::Entity>(&from, &to, 512).await?;
        copy::<credential::Entity>(&from, &to, 512).await?;
        copy::<blob::Entity>(&from, &to, 32).await?;
        copy::<spooled_content::Entity>(&from, &to, 32).await?;
        copy::<folder::Entity>(&from, &to, 512).await?;
        copy::<file::Entity>(&from, &to, 512).await?;
        copy::<version::Entity>(&from, &to, 512).await?;
        copy::<event::Entity>(&from, &to, 512).await?;
        copy::<receipt::Entity>(&from, &to, 512).await?;
        copy::<selection::Entity>(&from, &to, 16).await?;
        from.rollback().await?;
        Ok(to.commit().await?)
    }

    /// Readies a snapshot for restoring: nothing is spooled, every blob is STORED, and each log has
    /// a new epoch, since cursors from after the snapshot would point into another history.
    pub async fn start_new_history(&self) -> Result<()> {
        use blob::Column;
        spooled_content::Entity::delete_many().exec(&self.writes).await?;
        blob::Entity::update_many()
            .filter(Column::Status.ne(Status::Stored))
            .col_expr(Column::Status, Expr::value(Status::Stored))
            .col_expr(Column::Revision, Expr::cust("revision + 1"))
            .col_expr(Column::Failure, Expr::value(None::<String>))
            .col_expr(Column::Spooled, Expr::value(false))
            .col_expr(Column::SpoolFile, Expr::value(None::<SpoolId>))
            .col_expr(Column::SpoolNode, Expr::value(None::<NodeId>))
            .exec(&self.writes)
            .await?;
        for row in organization::Entity::find().all(&self.writes).await? {
            organization::Entity::update_many()
                .filter(organization::Column::Id.eq(row.id))
                .col_expr(organization::Column::Epoch, Expr::value(Epoch::generate()))
                .exec(&self.writes)
                .await?;
        }
        Ok(())
    }
}

async fn copy<E: EntityTrait>(
    from: &DatabaseTransaction,
    to: &DatabaseTransaction,
    at_once: usize,
) -> Result<()>
where
    E::Model: IntoActiveModel<E::ActiveModel> + Sync,
{
    let mut chunks = std::pin::pin!(E::find().stream(from).await?.try_chunks(at_once));
    while let Some(rows) = chunks.next().await {
        let rows = rows.map_err(|error| Error::from(error.1))?.into_iter();
        E::insert_many(rows.map(IntoActiveModel::into_active_model))
            .exec_without_returning(to)
            .await?;
    }
    Ok(())
}
