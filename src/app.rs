//! Builds the parts from the settings, and starts and stops them.

use std::{fs::File, net::SocketAddr, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    broker::Broker,
    config::Settings,
    db::Db,
    drive::{Drive, Parts},
    graphql::Api,
    http,
    storage::{Cache, DataDir, LocalStore, Spool},
    worker,
};

/// How long a shutdown waits for requests and jobs in progress.
const GRACE: Duration = Duration::from_secs(25);

fn in_data_dir(settings: &Settings) -> String {
    format!("cannot use the data directory {} (data_dir)", settings.data_dir.display())
}

/// For commands, which work beside a running server.
pub async fn open_database(settings: &Settings) -> Result<Db> {
    let dir = DataDir::create(&settings.data_dir).with_context(|| in_data_dir(settings))?;
    open_database_in(&dir, settings, Arc::default()).await
}

async fn open_database_in(dir: &DataDir, settings: &Settings, broker: Arc<Broker>) -> Result<Db> {
    let _turn = dir.lock_for_migrating().with_context(|| in_data_dir(settings))?;
    let db = Db::open(&settings.database, &dir.database(), broker).await;
    let db = db.with_context(|| match &settings.database.url {
        Some(url) => format!("cannot open the database {url} (database.url)"),
        None => format!("cannot open the database {}", dir.database().display()),
    })?;
    dir.bind_to(db.read().instance().await?.id).with_context(|| in_data_dir(settings))?;
    Ok(db)
}

/// A server that is ready, and has its port, but takes no connections yet.
pub struct App {
    settings: Arc<Settings>,
    pub db: Arc<Db>,
    broker: Arc<Broker>,
    drive: Arc<Drive>,
    listener: TcpListener,
    _lock: File,
}

impl App {
    pub async fn start(settings: Settings) -> Result<Self> {
        let (settings, broker) = (Arc::new(settings), Arc::<Broker>::default());
        let in_dir = || in_data_dir(&settings);
        let dir = DataDir::create(&settings.data_dir).with_context(in_dir)?;
        let lock = dir.lock_for_serving().with_context(in_dir)?;
        let listener = TcpListener::bind(settings.listen).await;
        let listener =
            listener.with_context(|| format!("cannot listen on {} (listen)", settings.listen))?;

        let db = Arc::new(open_database_in(&dir, &settings, broker.clone()).await?);
        let instance = db.read().instance().await?;
        let spool = Spool::open(dir.spool()).with_context(in_dir)?;
        let root = settings.store.dir.clone().unwrap_or_else(|| dir.objects());
        let cache = Cache::open(dir.cache(), settings.cache.size.0).with_context(in_dir)?;
        let store = Arc::new(LocalStore::new(root.clone()));
        let live = tokio::sync::watch::channel(settings.clone()).1;
        let drive = Drive::new(Parts {
            settings: live,
            db: db.clone(),
            instance,
            broker: broker.clone(),
            spool,
            cache,
            store,
        });
        if let Ok(Some(why)) = drive.wrong_store().await {
            anyhow::bail!("cannot use the object store {} (store.dir): {why}", root.display());
        }
        drive.recover().await?;
        Ok(Self { settings, db, broker, drive, listener, _lock: lock })
    }

    pub fn address(&self) -> Result<SocketAddr> {
        Ok(self.listener.local_addr()?)
    }

    /// Serves until `stopping`. What the grace period cuts off is picked up by the next start.
    pub async fn run(self, stopping: CancellationToken) {
        let Self { settings, db, broker, drive, listener, _lock } = self;
        let nightly = worker::nightly::run(drive.clone(), settings.nightly.clone());
        tokio::spawn(stopping.clone().run_until_cancelled_owned(nightly));
        let jobs =
            worker::jobs::run(drive.clone(), broker, settings.jobs.clone(), stopping.clone());
        let jobs = tokio::spawn(jobs);

        let api = Api::new(drive.clone());
        let service =
            http::Service { drive, api, stopping: stopping.clone(), tasks: TaskTracker::new() };
        let finish = async {
            http::serve(listener, Arc::new(service), &settings).await;
            let _ = jobs.await;
            if let Err(error) = db.close().await {
                tracing::warn!(%error, "cannot close the database");
            }
        };
        let deadline = async {
            stopping.cancelled().await;
            tracing::info!("stopping");
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            () = finish => tracing::info!("stopped"),
            () = deadline => tracing::warn!("stopped with work still in progress"),
        }
    }
}
