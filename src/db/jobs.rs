use sea_orm::{
    ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
    sea_query::{Expr, ExprTrait},
};

use super::{
    CHUNK, Db, Sql, Tx,
    entities::job::{self, Column},
    padded,
};
use crate::model::{
    Job, JobId, LeaseId, NodeId, OrganizationId, Result, SpoolRef, Task, Timestamp,
};

impl From<job::Model> for Job {
    fn from(row: job::Model) -> Self {
        let object_key = row.object_key.unwrap_or_default();
        let task = match (row.blob_id, row.spool_file.zip(row.node)) {
            (Some(blob), _) => {
                Task::Store { blob, object_key, size: row.size as u64, holder: row.node }
            }
            (None, Some((id, node))) => Task::RemoveSpoolFile(SpoolRef { node, id }),
            (None, None) => Task::RemoveObject(object_key),
        };
        let job::Model { id, organization, run_at, lease, failures, .. } = row;
        Self { id, organization, task, run_at, lease, failures }
    }
}

fn for_node(node: NodeId) -> Select<job::Entity> {
    job::Entity::find().filter(Column::Node.is_null().or(Column::Node.eq(node)))
}

impl Sql<'_> {
    /// Due jobs that the node can do, an organization at a time, going round from the one after `last`.
    pub async fn due_jobs(
        &self,
        node: NodeId,
        last: Option<OrganizationId>,
        except: &[OrganizationId],
        limit: usize,
    ) -> Result<Vec<Job>> {
        let due = for_node(node)
            .filter(Column::RunAt.lte(Timestamp::now()))
            .apply_if(except.first(), |jobs, _| {
                jobs.filter(Column::Organization.is_not_in(except.to_vec()))
            })
            .order_by_asc(Column::Organization)
            .order_by_asc(Column::RunAt);
        let last = last.unwrap_or(OrganizationId(uuid::Uuid::nil()));
        let mut jobs = Vec::new();
        for half in [Column::Organization.gt(last), Column::Organization.lte(last)] {
            if jobs.len() < limit {
                let some = due.clone().filter(half).limit((limit - jobs.len()) as u64);
                jobs.extend(some.all(&self.0).await?.into_iter().map(Job::from));
            }
        }
        Ok(jobs)
    }

    pub async fn next_due(&self, node: NodeId) -> Result<Option<Timestamp>> {
        Ok(for_node(node).order_by_asc(Column::RunAt).one(&self.0).await?.map(|job| job.run_at))
    }

    /// The number of contents that wait to be stored, their size, and since when the oldest has.
    pub async fn backlog(&self) -> Result<(i64, i64, Option<Timestamp>)> {
        let totals = job::Entity::find()
            .select_only()
            .expr(Column::Id.count())
            .expr(Expr::cust("CAST(COALESCE(SUM(size), 0) AS SIGNED)"))
            .expr(Column::CreatedAt.min())
            .filter(Column::BlobId.is_not_null());
        Ok(totals.into_tuple().one(&self.0).await?.unwrap_or((0, 0, None)))
    }

    /// What jobs have yet to remove.
    pub async fn removals(&self) -> Result<Vec<Task>> {
        let rows = job::Entity::find().filter(Column::BlobId.is_null()).all(&self.0).await?;
        Ok(rows.into_iter().map(|row| Job::from(row).task).collect())
    }

    pub async fn jobs(&self, ids: &[JobId]) -> Result<Vec<Job>> {
        let mut jobs = Vec::new();
        for ids in ids.chunks(CHUNK) {
            let these = job::Entity::find().filter(Column::Id.is_in(padded(ids.iter().copied())));
            jobs.extend(these.all(&self.0).await?.into_iter().map(Job::from));
        }
        Ok(jobs)
    }
}

impl Db {
    /// The node's own, when it knows that it is working on none.
    pub async fn break_leases(&self, node: NodeId) -> Result<()> {
        job::Entity::update_many()
            .filter(Column::Lessee.eq(node))
            .col_expr(Column::Lessee, Expr::value(None::<NodeId>))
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
            let (size, node) = (task.stores().map_or(0, |(_, size)| size as i64), task.node());
            let (blob_id, object_key, spool_file) = match task {
                Task::Store { blob, object_key, .. } => (Some(blob), Some(object_key), None),
                Task::RemoveObject(object_key) => (None, Some(object_key), None),
                Task::RemoveSpoolFile(file) => (None, None, Some(file.id)),
            };
            job::Model {
                id: blob_id.map_or_else(JobId::generate, JobId::from),
                organization: self.organization.id,
                blob_id,
                object_key,
                spool_file,
                size,
                node,
                created_at: self.now,
                run_at,
                lease: None,
                lessee: None,
                failures: 0,
            }
        };
        let rows: Vec<_> = tasks.into_iter().map(row).collect();
        self.effects.new_jobs.extend(rows.iter().map(|row| (row.node, row.id)));
        self.insert::<job::Entity>(rows).await
    }

    /// Sets when the jobs are next due, and who holds them until then.
    pub async fn schedule(
        &mut self,
        ids: &[JobId],
        run_at: Timestamp,
        lease: Option<(LeaseId, NodeId)>,
    ) -> Result<()> {
        let (lease, lessee) = lease.unzip();
        for ids in ids.chunks(CHUNK) {
            job::Entity::update_many()
                .filter(Column::Id.is_in(padded(ids.iter().copied())))
                .col_expr(Column::RunAt, Expr::value(run_at))
                .col_expr(Column::Lease, Expr::value(lease))
                .col_expr(Column::Lessee, Expr::value(lessee))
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
            let these = Column::Id.is_in(padded(ids.iter().copied()));
            job::Entity::delete_many().filter(these).exec(self.txn).await?;
        }
        Ok(())
    }
}
