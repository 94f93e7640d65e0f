use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, sea_query::Expr};

use super::{
    CHUNK, Db, Sql, Tx,
    entities::job::{self, Column},
};
use crate::model::{Job, JobId, LeaseId, Result, Task, Timestamp};

impl From<job::Model> for Job {
    fn from(row: job::Model) -> Self {
        let task = match (row.blob_id, row.object_key) {
            (Some(blob), Some(object_key)) => {
                Task::Store { blob, object_key, size: row.size as u64 }
            }
            (_, object_key) => Task::Remove { object_key, spool_file: row.spool_file },
        };
        let job::Model { id, organization, run_at, lease, failures, .. } = row;
        Self { id, organization, task, run_at, lease, failures }
    }
}

impl Sql<'_> {
    /// The jobs that are due first, whether or not they are due yet.
    pub async fn next_jobs(&self, limit: usize) -> Result<Vec<Job>> {
        let next = job::Entity::find().order_by_asc(Column::RunAt).limit(limit as u64);
        Ok(next.all(&self.0).await?.into_iter().map(Into::into).collect())
    }

    pub async fn jobs(&self, ids: &[JobId]) -> Result<Vec<Job>> {
        let mut jobs = Vec::new();
        for ids in ids.chunks(CHUNK) {
            let these = job::Entity::find().filter(Column::Id.is_in(ids.iter().copied()));
            jobs.extend(these.all(&self.0).await?.into_iter().map(Job::from));
        }
        Ok(jobs)
    }
}

impl Db {
    /// For the server alone, when it knows that it is working on none.
    pub async fn break_leases(&self) -> Result<()> {
        job::Entity::update_many()
            .filter(Column::Lease.is_not_null())
            .col_expr(Column::Lease, Expr::value(None::<LeaseId>))
            .col_expr(Column::RunAt, Expr::value(Timestamp::now()))
            .exec(&self.writes)
            .await?;
        Ok(())
    }
}

impl Tx<'_> {
    pub async fn enqueue(&mut self, tasks: Vec<Task>, run_at: Timestamp) -> Result<()> {
        let row = |task: Task| {
            let size = task.size() as i64;
            let (blob_id, object_key, spool_file) = match task {
                Task::Store { blob, object_key, .. } => (Some(blob), Some(object_key), None),
                Task::Remove { object_key, spool_file } => (None, object_key, spool_file),
            };
            job::Model {
                id: blob_id.map_or_else(JobId::generate, JobId::from),
                organization: self.organization.id,
                blob_id,
                object_key,
                spool_file,
                size,
                run_at,
                lease: None,
                failures: 0,
            }
        };
        let rows: Vec<_> = tasks.into_iter().map(row).collect();
        self.effects.new_jobs.extend(rows.iter().map(|row| row.id));
        self.insert::<job::Entity>(rows).await
    }

    /// Sets when the jobs are next due, and who holds them until then.
    pub async fn schedule(
        &mut self,
        ids: &[JobId],
        run_at: Timestamp,
        lease: Option<LeaseId>,
    ) -> Result<()> {
        for ids in ids.chunks(CHUNK) {
            job::Entity::update_many()
                .filter(Column::Id.is_in(ids.iter().copied()))
                .col_expr(Column::RunAt, Expr::value(run_at))
                .col_expr(Column::Lease, Expr::value(lease))
                .exec(self.txn)
                .await?;
        }
        Ok(())
    }

    pub async fn set_failures(&self, id: JobId, failures: i32) -> Result<()> {
        let update = job::Entity::update_many().filter(Column::Id.eq(id));
        update.col_expr(Column::Failures, Expr::value(failures)).exec(self.txn).await?;
        Ok(())
    }

    pub async fn delete_jobs(&self, ids: &[JobId]) -> Result<()> {
        for ids in ids.chunks(CHUNK) {
            let these = Column::Id.is_in(ids.iter().copied());
            job::Entity::delete_many().filter(these).exec(self.txn).await?;
        }
        Ok(())
    }
}
