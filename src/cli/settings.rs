//! Gathering the settings, and following them while the server runs.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use tokio::sync::watch;

use super::logging::LogLevel;
use crate::config::{NacosClient, Resolved, Settings, Sources};

pub struct Loaded {
    sources: Sources,
    pub resolved: Resolved,
    pub nacos: Option<Arc<NacosClient>>,
    /// Why the snapshot stands in for the Nacos document, if it does.
    pub stale: Option<anyhow::Error>,
}

impl Loaded {
    pub async fn new(file: Option<&Path>, flags: &[(String, String)]) -> Result<Self> {
        let sources = Sources::read(file, flags)?;
        let local = sources.without_nacos()?;
        let nacos = NacosClient::new(&local.nacos, &local.data_dir).map(Arc::new);
        let (resolved, stale) = match &nacos {
            Some(nacos) => nacos.load(&sources).await?,
            None => (sources.resolve(None)?, None),
        };
        if let Some(why) = &stale {
            eprintln!("warning: using the last good snapshot, because {why:#}");
        }
        Ok(Self { sources, resolved, nacos, stale })
    }

    /// Applies each valid change of the Nacos document, as far as it can take effect at once.
    pub async fn follow(self, live: watch::Sender<Arc<Settings>>, level: LogLevel) {
        let Some(nacos) = &self.nacos else { return };
        let apply = |newer| {
            let (settings, waiting) = self.resolved.updated(&newer);
            level.set(&settings.log);
            live.send_replace(Arc::new(settings));
            tracing::info!("the Nacos document is in force");
            if !waiting.is_empty() {
                tracing::warn!(settings = waiting.join(", "), "these changes need a restart");
            }
        };
        nacos.watch(&self.sources, apply).await;
    }
}
