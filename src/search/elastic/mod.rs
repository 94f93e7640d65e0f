//! Elasticsearch or OpenSearch as an engine.
//!
//! It answers only for an organization whose log it has caught up with. Otherwise, and after any
//! fault, it gives way to the built-in engine.

mod client;
mod index;
mod indexer;
mod query;

use std::{collections::HashMap, time::Duration};

use tokio::{
    sync::{Notify, watch},
    time::timeout,
};

use self::client::Client;
pub use self::indexer::Indexer;
use super::{Hits, Query};
use crate::{
    config,
    model::{DatabaseId, Epoch, Organization, OrganizationId},
};

/// How long a search waits for the latest changes to be indexed.
const CATCH_UP: Duration = Duration::from_secs(1);

/// How far the index has come in each organization's log. One that is absent is at its start.
type Positions = HashMap<OrganizationId, (Epoch, i64)>;

pub struct Elastic {
    client: Client,
    /// Names the index in service. It holds the database's id, so that drives can share a cluster.
    alias: String,
    /// Or else why it cannot answer.
    positions: watch::Sender<Result<Positions, String>>,
    /// A search is waiting for the indexer.
    wanted: Notify,
}

impl Elastic {
    /// `None` unless a URL is set. It does not connect yet.
    pub fn new(
        settings: &config::Elasticsearch,
        database: DatabaseId,
    ) -> anyhow::Result<Option<Self>> {
        Ok(Client::new(settings)?.map(|client| Self {
            client,
            alias: format!("satchel-{database}"),
            positions: watch::Sender::new(Err("not connected yet".to_owned())),
            wanted: Notify::new(),
        }))
    }

    pub(super) fn health(&self) -> Result<(), String> {
        self.positions.borrow().as_ref().map(drop).map_err(Clone::clone)
    }

    /// Returns when a search is waiting for the indexer.
    pub async fn wanted(&self) {
        self.wanted.notified().await;
    }

    pub fn is_awaited(&self) -> bool {
        self.positions.receiver_count() > 0
    }

    /// The events that the index is not known to have: all, while it cannot be reached.
    pub(super) fn lag(&self, organizations: &[Organization]) -> i64 {
        let positions = self.positions.borrow();
        let reached = |id| Some(positions.as_ref().ok()?.get(&id)?.1);
        organizations.iter().map(|it| (it.head - reached(it.id).unwrap_or(0)).max(0)).sum()
    }

    /// `None` if it cannot give the right answer now.
    pub(super) async fn scan(&self, organization: &Organization, query: &Query) -> Option<Hits> {
        let is_current = |positions: &Positions| {
            let (epoch, seq) =
                positions.get(&organization.id).copied().unwrap_or((organization.epoch, 0));
            epoch == organization.epoch && seq >= organization.head
        };
        let mut positions = self.positions.subscribe();
        if !positions.borrow().as_ref().is_ok_and(is_current) {
            self.health().ok()?;
            self.wanted.notify_one();
            let settled = positions.wait_for(|now| now.as_ref().map_or(true, is_current));
            timeout(CATCH_UP, settled).await.ok()?.ok()?.as_ref().ok()?;
        }
        let hits = query::run(&self.client, &self.alias, organization.id, query).await;
        hits.inspect_err(|error| self.give_way(format!("{error:#}"))).ok()?
    }

    /// Until the indexer has checked the index again.
    fn give_way(&self, why: String) {
        if self.positions.send_replace(Err(why.clone())).err().as_ref() != Some(&why) {
            tracing::warn!(why, "the built-in engine answers in place of Elasticsearch");
        }
    }

    /// Creates, fills, searches and deletes an index of its own.
    pub async fn exercise(&self) -> anyhow::Result<()> {
        let name = format!("{}-check", self.alias);
        index::create(&self.client, &name).await?;
        let tried = async {
            let mut bulk = index::Bulk::default();
            bulk.position(OrganizationId::generate(), (Epoch::generate(), 0));
            bulk.send(&self.client, index::Target::Unpublished(&name)).await?;
            self.client.search(&name, &serde_json::json!({})).await
        };
        let tried = tried.await;
        index::delete(&self.client, &name).await?;
        tried.map(drop)
    }
}
