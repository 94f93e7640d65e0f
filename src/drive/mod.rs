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
mod transfers;
mod trash;
mod upkeep;
mod uploads;
mod zip;

use std::sync::Arc;

pub use self::{
    bundles::Chosen,
    contents::ByteStream,
    events::FileEvent,
    jobs::{LEASE_TIME, Lease, Leased},
    links::{Disposition, Link, Linked},
    listing::{Page, PageRequest, Wanted},
    progress::{Phase, Progress},
    transfers::Transfer,
    uploads::{InstantItem, Part, UploadItem},
};
use crate::{
    broker::Broker,
    config::{Limits, Settings},
    db::Db,
    model::{ErrorCode, Verdict},
    search::Search,
    storage::{LocalStore, Spool},
};

pub struct Drive {
    settings: Arc<Settings>,
    db: Arc<Db>,
    broker: Arc<Broker>,
    spool: Arc<Spool>,
    store: Arc<LocalStore>,
    search: Search,
    signer: links::Signer,
    transfers: Arc<transfers::Transfers>,
}

impl Drive {
    pub fn new(
        settings: Arc<Settings>,
        db: Arc<Db>,
        broker: Arc<Broker>,
        spool: Arc<Spool>,
        store: Arc<LocalStore>,
        link_secret: &[u8],
    ) -> Arc<Self> {
        let (search, signer) = (Search::new(db.clone()), links::Signer::new(link_secret));
        let transfers = Arc::default();
        Arc::new(Self { settings, db, broker, spool, store, search, signer, transfers })
    }

    pub fn limits(&self) -> &Limits {
        &self.settings.limits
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
