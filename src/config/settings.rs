use std::{net::SocketAddr, num::NonZeroUsize, path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

use super::{
    Broker, Database, Elasticsearch, Nacos, S3, Search, Store,
    addresses::Secret,
    values::{LogFilter, Network, Origin, PublicUrl, Schedule, Size, list},
};
use crate::model::Engine;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Settings {
    pub listen: SocketAddr,
    pub data_dir: PathBuf,
    pub public_url: Option<PublicUrl>,
    #[serde(deserialize_with = "list")]
    pub trusted_proxies: Vec<Network>,
    pub cors: Cors,
    pub node: Node,
    pub metrics: Metrics,
    pub database: Database,
    pub broker: Broker,
    pub store: Store,
    pub s3: S3,
    pub elasticsearch: Elasticsearch,
    pub search: Search,
    pub nacos: Nacos,
    pub cache: Cache,
    pub log: Log,
    pub trash: Trash,
    pub versions: Versions,
    pub audit: Audit,
    pub tus: Tus,
    pub nightly: Nightly,
    pub jobs: Jobs,
    pub limits: Limits,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            listen: ([127, 0, 0, 1], 8000).into(),
            data_dir: "data".into(),
            public_url: None,
            trusted_proxies: ["127.0.0.1", "::1"].iter().flat_map(|it| it.parse()).collect(),
            cors: Cors::default(),
            node: Node::default(),
            metrics: Metrics::default(),
            database: Database::default(),
            broker: Broker::default(),
            store: Store::default(),
            s3: S3::default(),
            elasticsearch: Elasticsearch::default(),
            search: Search::default(),
            nacos: Nacos::default(),
            cache: Cache::default(),
            log: Log::default(),
            trash: Trash::default(),
            versions: Versions::default(),
            audit: Audit::default(),
            tus: Tus::default(),
            nightly: Nightly::default(),
            jobs: Jobs::default(),
            limits: Limits::default(),
        }
    }
}

impl Settings {
    /// Whether both the rows and the objects are where other nodes can reach them.
    pub fn allows_several_nodes(&self) -> bool {
        !self.database.is_embedded() && self.s3.bucket.is_some()
    }

    /// The engine for a query that names none.
    pub fn default_engine(&self) -> Engine {
        match self.elasticsearch.url {
            Some(_) => self.search.engine.unwrap_or(Engine::Elasticsearch),
            None => Engine::Builtin,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Cors {
    #[serde(deserialize_with = "list")]
    pub origins: Vec<Origin>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Node {
    pub url: Option<PublicUrl>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Metrics {
    pub token: Option<Secret>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Cache {
    pub size: Size,
}

impl Default for Cache {
    fn default() -> Self {
        Self { size: Size(2 << 30) }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Log {
    pub level: LogFilter,
    pub format: LogFormat,
    pub dir: Option<PathBuf>,
    pub keep_files: NonZeroUsize,
}

impl Default for Log {
    fn default() -> Self {
        Self {
            level: LogFilter::default(),
            format: LogFormat::Text,
            dir: None,
            keep_files: count(14),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Trash {
    #[serde(with = "humantime_serde")]
    pub retention: Duration,
}

impl Default for Trash {
    fn default() -> Self {
        Self { retention: Duration::from_hours(30 * 24) }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Versions {
    #[serde(with = "humantime_serde")]
    pub retention: Duration,
    pub per_file: NonZeroUsize,
}

impl Default for Versions {
    fn default() -> Self {
        Self { retention: Duration::from_hours(365 * 24), per_file: count(100) }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Audit {
    #[serde(with = "humantime_serde")]
    pub retention: Duration,
}

impl Default for Audit {
    fn default() -> Self {
        Self { retention: Duration::from_hours(730 * 24) }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Tus {
    #[serde(with = "humantime_serde")]
    pub retention: Duration,
}

impl Default for Tus {
    /// Long enough for a weekend.
    fn default() -> Self {
        Self { retention: Duration::from_hours(3 * 24) }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Nightly {
    pub schedule: Schedule,
    /// Without it, the machine's.
    pub time_zone: Option<chrono_tz::Tz>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Jobs {
    pub workers: NonZeroUsize,
    /// The first wait after a fault. Later ones double.
    #[serde(with = "humantime_serde")]
    pub retry_delay: Duration,
}

impl Default for Jobs {
    fn default() -> Self {
        Self { workers: count(4), retry_delay: Duration::from_secs(1) }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Limits {
    pub file_size: Size,
    pub batch_items: usize,
    pub selection_ids: usize,
    pub archive_files: u64,
    pub json_body: Size,
    pub query_text: Size,
    pub query_fields: u64,
    pub query_cost: u64,
    pub subscriptions_per_socket: usize,
    pub connections: usize,
    pub requests: usize,
    pub downloads: usize,
    pub free_space: Size,
    #[serde(with = "humantime_serde")]
    pub idle_time: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_size: Size(100 << 30),
            batch_items: 1_000,
            selection_ids: 10_000,
            archive_files: 1_000_000,
            json_body: Size(4 << 20),
            query_text: Size(64 << 10),
            query_fields: 2_000,
            query_cost: 200_000,
            subscriptions_per_socket: 200,
            connections: 20_000,
            requests: 2_000,
            downloads: 1_000,
            free_space: Size(1 << 30),
            idle_time: Duration::from_secs(60),
        }
    }
}

const fn count(value: usize) -> NonZeroUsize {
    NonZeroUsize::new(value).expect("a default count is not zero")
}
