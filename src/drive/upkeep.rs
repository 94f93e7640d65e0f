//! Housekeeping and health.

use std::{collections::HashSet, time::Duration};

use super::Drive;
use crate::{
    db::{Change, Tx},
    model::Result,
};

/// What is wrong with each part, if anything.
pub struct Health {
    pub database: Result<()>,
    pub spool: Result<()>,
    pub store: Result<()>,
}

impl Health {
    /// Uploads need no more than this. Any other fault only degrades the service.
    pub fn is_ready(&self) -> bool {
        self.database.is_ok() && self.spool.is_ok()
    }
}

impl Drive {
    pub async fn health(&self) -> Health {
        let sql = self.db.read();
        let (database, spool, store) =
            tokio::join!(sql.instance(), self.spool.probe(), self.check_store());
        Health { database: database.map(drop), spool, store }
    }

    /// Picks up after a server that may have stopped at any point.
    pub async fn recover(&self) -> Result<()> {
        self.db.break_leases().await?;
        self.remove_spool_orphans().await.map(drop)
    }

    pub async fn nightly(&self) -> Result<()> {
        // First, because on a full disk this is what lets the rest go through.
        let orphans = self.remove_spool_orphans().await?;
        let mut purged = 0;
        for organization in self.db.read().all_organizations().await? {
            // A disabled organization cannot restore anything, so its trash waits.
            if !organization.disabled {
                purged += self.empty_old_trash(organization.id).await?;
            }
            while self.db.write(organization.id, ExpireRows).await? {}
        }
        self.search.forget_unused(Duration::from_hours(7 * 24));
        self.trim_cache().await?;
        self.db.checkpoint().await?;
        self.check_store().await?;
        self.store.remove_unfinished(&self.db.read().leased_keys().await?).await?;
        tracing::info!(purged, orphans, "nightly task done");
        Ok(())
    }

    /// A purge empties the cache of its blob, but a download in progress may have added to it.
    async fn trim_cache(&self) -> Result<()> {
        for cached in self.cache.blobs().chunks(1000) {
            let alive: HashSet<_> =
                self.db.read().blobs(cached).await?.iter().map(|it| it.id).collect();
            self.cache
                .forget(&Vec::from_iter(cached.iter().copied().filter(|id| !alive.contains(id))))
                .await;
        }
        Ok(())
    }

    /// The order matters: an upload lets go of its file only after sending its commit.
    async fn remove_spool_orphans(&self) -> Result<usize> {
        let mut orphans = self.spool.unowned().await?;
        if !orphans.is_empty() {
            self.db.outwait_writers().await?;
            for needed in self.db.read().spool_files().await? {
                orphans.remove(&needed);
            }
        }
        let count = orphans.len();
        self.spool.remove(orphans.into_iter().collect()).await;
        Ok(count)
    }
}

struct ExpireRows;

impl Change for ExpireRows {
    /// Whether there may be more.
    type Outcome = bool;

    async fn apply(&self, tx: &mut Tx<'_>) -> Result<bool> {
        Ok(tx.expire_receipts().await? | tx.expire_selections().await?)
    }
}
