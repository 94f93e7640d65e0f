//! The rules of the drive. Every operation takes the caller, whose credential names the
//! organization. Nothing here knows GraphQL or HTTP.

pub mod accounts;
mod add_files;
mod archive;
mod archive_names;
mod bundles;
mod contents;
mod events;
mod export;
mod files;
mod jobs;
mod links;
mod listing;
mod progress;
mod recent_pages;
mod store;
mod thumbnails;
mod transfers;
mod trash;
mod upkeep;
mod uploads;
mod zip;

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64},
    },
};

use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};

pub use self::{
    bundles::Chosen,
    contents::ByteStream,
    events::FileEvent,
    jobs::{LEASE_TIME, Lease, Leased},
    links::{Disposition, Link, Linked},
    listing::{Page, PageRequest, Wanted},
    progress::{Phase, Progress},
    store::why_wrong_store,
    transfers::Transfer,
    upkeep::PartHealth,
    uploads::{InstantItem, Part, UploadItem},
};
use crate::{
    broker::Broker,
    config::{Limits, Settings},
    db::{Db, Instance},
    model::{BlobId, DatabaseId, ErrorCode, Result, Verdict},
    search::Search,
    storage::{Cache, ObjectStore, Spool},
};

/// What a drive is made of.
pub struct Parts {
    /// Some of them can change while the server runs.
    pub settings: watch::Receiver<Arc<Settings>>,
    pub db: Arc<Db>,
    pub instance: Instance,
    pub broker: Arc<Broker>,
    pub spool: Arc<Spool>,
    pub cache: Arc<Cache>,
    pub store: Arc<dyn ObjectStore>,
    pub search: Search,
}

pub struct Drive {
    settings: watch::Receiver<Arc<Settings>>,
    db: Arc<Db>,
    database: DatabaseId,
    broker: Arc<Broker>,
    spool: Arc<Spool>,
    cache: Arc<Cache>,
    store: Arc<dyn ObjectStore>,
    /// Whether the store has shown our mark since the start.
    store_seen: AtomicBool,
    /// Why the last jobs could not be done, if that was the store's fault.
    store_outage: Mutex<Result<()>>,
    /// The bytes that the store has taken of each blob that is being stored.
    storing: Mutex<HashMap<BlobId, Arc<AtomicU64>>>,
    search: Search,
    recent_pages: recent_pages::RecentPages,
    signer: links::Signer,
    transfers: Arc<transfers::Transfers>,
    thumbnail_turns: Arc<Semaphore>,
}

impl Drive {
    pub fn new(parts: Parts) -> Arc<Self> {
        let Parts { settings, db, instance, broker, spool, cache, store, search } = parts;
        Arc::new(Self {
            search,
            settings,
            db,
            database: instance.id,
            broker,
            spool,
            cache,
            store,
            store_seen: AtomicBool::new(false),
            store_outage: Mutex::new(Ok(())),
            storing: Mutex::default(),
            signer: links::Signer::new(&instance.link_secret),
            recent_pages: recent_pages::RecentPages::new(),
            transfers: Arc::default(),
            thumbnail_turns: Arc::new(Semaphore::new(thumbnails::AT_ONCE)),
        })
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.borrow().clone()
    }

    pub fn limits(&self) -> Limits {
        self.settings.borrow().limits
    }

    pub fn check_batch(&self, items: usize) -> Verdict<()> {
        let most = self.limits().batch_items;
        if items > most {
            let message = format!("A batch can have at most {most} items (limits.batch_items).");
            return Err(ErrorCode::TooLarge.because(message));
        }
        Ok(())
    }
}
