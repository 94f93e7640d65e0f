//! Hints that there is something new in the database: a job, or an event.
//!
//! The rows are the truth and their readers also poll, so a lost hint only costs time.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use crate::model::OrganizationId;

#[derive(Default)]
pub struct Broker {
    jobs: Notify,
    logs: Mutex<HashMap<OrganizationId, watch::Sender<()>>>,
}

impl Broker {
    /// Wakes the job runner, now or when it next waits.
    pub fn announce_jobs(&self) {
        self.jobs.notify_one();
    }

    pub async fn jobs_announced(&self) {
        self.jobs.notified().await;
    }

    pub fn announce_events(&self, organization: OrganizationId) {
        if let Some(log) = self.logs.lock().get(&organization) {
            log.send_replace(());
        }
    }

    pub fn watch_events(&self, organization: OrganizationId) -> watch::Receiver<()> {
        self.logs.lock().entry(organization).or_default().subscribe()
    }
}
