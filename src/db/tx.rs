use std::{collections::BTreeSet, mem};

use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, EntityTrait,
    IntoActiveModel, Iterable, ModelTrait, PrimaryKeyToColumn, QueryFilter, QuerySelect,
    sea_query::{OnConflict, Query},
};

use super::{
    CHUNK, Sql,
    entities::{event, organization},
    folders::Trees,
};
use crate::model::{
    ActorId, Error, FolderId, JobId, NodeId, Organization, OrganizationId, Result, Timestamp, Tree,
};

/// One organization's part of a transaction. It holds the lock on that organization's row, which
/// guards its event numbers, its totals, its folders, and attaching to a blob against collecting it.
pub struct Tx<'a> {
    pub(super) txn: &'a DatabaseTransaction,
    /// Changes to it are written at the end.
    pub organization: Organization,
    pub now: Timestamp,
    /// Whom the log names for what is done next.
    pub actor: Option<ActorId>,
    as_locked: Organization,
    pub(super) tree: Tree,
    pub(super) changed_folders: BTreeSet<FolderId>,
    pub(super) events: Vec<event::Model>,
    pub(super) effects: Effects,
}

/// What is to follow a commit.
#[derive(Default)]
pub(super) struct Effects {
    /// Each with the node that it is for, if it is for one.
    pub new_jobs: Vec<(Option<NodeId>, JobId)>,
    pub log_moved: bool,
    pub new_tree: Option<(Organization, Tree)>,
    pub unless_rolled_back: Vec<Box<dyn FnOnce() + Send + Sync>>,
}

impl<'a> Tx<'a> {
    pub(super) async fn lock(
        txn: &'a DatabaseTransaction,
        id: OrganizationId,
        trees: &Trees,
    ) -> Result<Self> {
        let row = organization::Entity::find_by_id(id).lock_exclusive().one(txn).await?;
        let organization: Organization =
            row.ok_or_else(|| Error::internal(anyhow::anyhow!("no organization {id}")))?.into();
        Ok(Self {
            txn,
            tree: trees.of(&Sql(txn.into()), &organization).await?,
            as_locked: organization.clone(),
            organization,
            now: Timestamp::now(),
            actor: None,
            changed_folders: BTreeSet::new(),
            events: Vec::new(),
            effects: Effects::default(),
        })
    }

    pub fn read(&self) -> Sql<'a> {
        Sql(self.txn.into())
    }

    /// With this transaction's own changes.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Runs `action` if the transaction commits, and also if nobody can tell whether it did.
    pub fn unless_rolled_back(&mut self, action: impl FnOnce() + Send + Sync + 'static) {
        self.effects.unless_rolled_back.push(Box::new(action));
    }

    pub(super) async fn insert<E: EntityTrait>(&self, rows: Vec<E::Model>) -> Result<()> {
        self.insert_with::<E>(rows, None).await
    }

    /// Replaces rows that have the same primary key. MySQL would do so for any unique key.
    pub(super) async fn upsert<E: EntityTrait>(&self, rows: Vec<E::Model>) -> Result<()> {
        let key = E::PrimaryKey::iter().map(PrimaryKeyToColumn::into_column);
        let others = E::Column::iter().filter(|it| E::PrimaryKey::from_column(*it).is_none());
        let replace = OnConflict::columns(key).update_columns(others).to_owned();
        self.insert_with::<E>(rows, Some(replace)).await
    }

    async fn insert_with<E: EntityTrait>(
        &self,
        mut rows: Vec<E::Model>,
        on_conflict: Option<OnConflict>,
    ) -> Result<()> {
        while !rows.is_empty() {
            // Few sizes, since each is prepared once, and few statements, since each is a round trip.
            let count = match rows.len() {
                few @ ..32 => few,
                many => many.min(256) / 32 * 32,
            };
            let mut insert = Query::insert();
            insert.into_table(E::default()).columns(E::Column::iter());
            for row in rows.drain(..count) {
                insert.values_panic(E::Column::iter().map(|column| row.get(column).into()));
            }
            if let Some(on_conflict) = &on_conflict {
                insert.on_conflict(on_conflict.clone());
            }
            self.txn.execute(&insert).await?;
        }
        Ok(())
    }

    /// Deletes some of the rows that expired before `time`, and tells whether there were any.
    pub(super) async fn expire<E: EntityTrait>(
        &self,
        (key, organization, expires_at): (E::Column, E::Column, E::Column),
        time: Timestamp,
    ) -> Result<bool> {
        let due =
            E::find().filter(organization.eq(self.organization.id)).filter(expires_at.lt(time));
        let keys = due.select_only().column(key).limit(CHUNK as u64).into_tuple::<Vec<u8>>();
        let these = E::delete_many().filter(key.is_in(keys.all(self.txn).await?));
        Ok(these.filter(expires_at.lt(time)).exec(self.txn).await?.rows_affected > 0)
    }

    pub(super) async fn finish(mut self) -> Result<Effects> {
        self.write_folders().await?;
        let events = mem::take(&mut self.events);
        self.effects.log_moved = !events.is_empty();
        self.insert::<event::Entity>(events).await?;
        if self.organization.tree_seq != self.as_locked.tree_seq {
            self.effects.new_tree = Some((self.organization.clone(), self.tree));
        }
        if self.organization != self.as_locked {
            let row = organization::Model::from(self.organization).into_active_model().reset_all();
            organization::Entity::update(row).exec_without_returning(self.txn).await?;
        }
        Ok(self.effects)
    }
}
