//! The built-in engine. It keeps a catalog of each organization's names in memory, loaded on first
//! use and brought up to the head of the event log before each answer.

mod catalog;
mod matching;
mod ranking;
mod segment;

use std::{
    collections::HashMap,
    iter,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::{sync::Semaphore, task::spawn_blocking};

use self::catalog::Catalog;
use super::{Hits, Query};
use crate::{
    db::Db,
    model::{Error, Organization, OrganizationId, Result},
};

/// Fewer are searched in less time than another thread takes to start.
const SEGMENTS_A_CORE: usize = 16;

type Shared = Arc<tokio::sync::Mutex<Catalog>>;

pub struct Builtin {
    db: Arc<Db>,
    catalogs: Mutex<HashMap<OrganizationId, (Instant, Shared)>>,
    /// More scans at once than there are cores would only hold up uploads.
    cores: Arc<Semaphore>,
}

impl Builtin {
    pub fn new(db: Arc<Db>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self { db, catalogs: Mutex::default(), cores: Arc::new(Semaphore::new(cores)) }
    }

    pub async fn scan(&self, organization: &Organization, query: Query) -> Result<Hits> {
        let mut catalog = self.catalog(organization.id).lock_owned().await;
        let segments = if catalog.is_up_to(organization) {
            let segments = catalog.segments();
            drop(catalog);
            segments
        } else {
            // A task of its own, so that a client that gives up does not interrupt it.
            let (db, organization) = (self.db.clone(), organization.clone());
            let update = async move {
                catalog.catch_up(&db, &organization).await.map(|()| catalog.segments())
            };
            tokio::spawn(update).await??
        };
        let core = self.cores.clone().acquire_owned().await.map_err(Error::internal)?;
        let idle = iter::from_fn(|| self.cores.clone().try_acquire_owned().ok());
        let cores = Vec::from_iter(idle.take(segments.len() / SEGMENTS_A_CORE).chain([core]));
        Ok(spawn_blocking(move || ranking::scan(&segments, &query, cores.len())).await?)
    }

    fn catalog(&self, organization: OrganizationId) -> Shared {
        let mut catalogs = self.catalogs.lock();
        let (used, catalog) =
            catalogs.entry(organization).or_insert_with(|| (Instant::now(), Shared::default()));
        *used = Instant::now();
        catalog.clone()
    }

    /// Frees the catalogs that nobody has used for this long.
    pub fn forget_unused(&self, time: Duration) {
        self.catalogs.lock().retain(|_, (used, _)| used.elapsed() < time);
    }
}
