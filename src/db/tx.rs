use sea_orm::{ActiveModelTrait, DatabaseTransaction, EntityTrait, IntoActiveModel, QuerySelect};

use super::{CHUNK, Sql, entities::organization};
use crate::model::{Error, Event, JobId, Organization, OrganizationId, Result, Timestamp};

/// One organization's part of a transaction. It holds the lock on that organization's row, which
/// guards its event numbers, its totals, and attaching to a blob against collecting it.
pub struct Tx<'a> {
    pub(super) txn: &'a DatabaseTransaction,
    /// Changes to it are written at the end.
    pub organization: Organization,
    pub now: Timestamp,
    as_locked: Organization,
    events: Vec<Event>,
    pub(super) effects: Effects,
}

/// What is to follow a commit.
#[derive(Default)]
pub(super) struct Effects {
    pub new_jobs: Vec<JobId>,
    pub log_moved: bool,
    pub unless_rolled_back: Vec<Box<dyn FnOnce() + Send + Sync>>,
}

impl<'a> Tx<'a> {
    pub(super) async fn lock(txn: &'a DatabaseTransaction, id: OrganizationId) -> Result<Self> {
        let row = organization::Entity::find_by_id(id).lock_exclusive().one(txn).await?;
        let organization: Organization =
            row.ok_or_else(|| Error::internal(anyhow::anyhow!("no organization {id}")))?.into();
        Ok(Self {
            txn,
            as_locked: organization.clone(),
            organization,
            now: Timestamp::now(),
            events: Vec::new(),
            effects: Effects::default(),
        })
    }

    pub fn read(&self) -> Sql<'a> {
        Sql(self.txn.into())
    }

    /// Appends to the organization's log and returns the event's number.
    pub fn log(&mut self, event: Event) -> i64 {
        self.events.push(event);
        self.organization.head += 1;
        self.organization.head
    }

    /// Runs `action` if the transaction commits, and also if nobody can tell whether it did.
    pub fn unless_rolled_back(&mut self, action: impl FnOnce() + Send + Sync + 'static) {
        self.effects.unless_rolled_back.push(Box::new(action));
    }

    pub(super) async fn insert<E: EntityTrait>(&self, mut rows: Vec<E::Model>) -> Result<()>
    where
        E::Model: IntoActiveModel<E::ActiveModel>,
    {
        while !rows.is_empty() {
            // Powers of two keep the number of different statements, each prepared once, small.
            let count = 1 << rows.len().min(CHUNK).ilog2();
            let chunk = rows.drain(..count).map(IntoActiveModel::into_active_model);
            E::insert_many(chunk).exec_without_returning(self.txn).await?;
        }
        Ok(())
    }

    pub(super) async fn finish(mut self) -> Result<Effects> {
        self.insert_events(self.as_locked.head + 1, &self.events).await?;
        if self.organization != self.as_locked {
            self.effects.log_moved = !self.events.is_empty();
            let row = organization::Model::from(self.organization).into_active_model().reset_all();
            organization::Entity::update(row).exec_without_returning(self.txn).await?;
        }
        Ok(self.effects)
    }
}
