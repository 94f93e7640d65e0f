//! Settings of the parts that have a production form. Each switches on by its own.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

use super::{
    addresses::{Address, BrokerUrl, DatabaseUrl, Secret, ServiceUrl},
    values::list,
};
use crate::model::Engine;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Database {
    /// Without it, SQLite in the data directory.
    pub url: Option<DatabaseUrl>,
}

impl Database {
    pub fn is_embedded(&self) -> bool {
        self.url.as_ref().is_none_or(|url| url.reveal().scheme() == "sqlite")
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Broker {
    /// Without it, jobs are delivered in process.
    pub url: Option<BrokerUrl>,
    pub ca_file: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Store {
    /// Without it or a bucket, `objects` in the data directory.
    pub dir: Option<PathBuf>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct S3 {
    /// Without it, AWS.
    pub endpoint: Option<ServiceUrl>,
    pub region: String,
    pub bucket: Option<String>,
    pub prefix: Option<String>,
    pub access_key: Option<String>,
    pub secret_key: Option<Secret>,
    pub path_style: bool,
    #[serde(with = "humantime_serde")]
    pub timeout: Duration,
}

impl Default for S3 {
    fn default() -> Self {
        Self {
            endpoint: None,
            region: "us-east-1".to_owned(),
            bucket: None,
            prefix: None,
            access_key: None,
            secret_key: None,
            path_style: false,
            timeout: Duration::from_secs(30),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Elasticsearch {
    pub url: Option<ServiceUrl>,
    pub username: Option<String>,
    pub password: Option<Secret>,
    pub api_key: Option<Secret>,
    pub ca_file: Option<PathBuf>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Search {
    /// Without it, Elasticsearch where that is set up.
    pub engine: Option<Engine>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default)]
pub struct Nacos {
    #[serde(deserialize_with = "list")]
    pub server: Vec<Address>,
    pub namespace: Option<String>,
    pub group: String,
    /// Without it, Nacos is only registered with.
    pub data_id: Option<String>,
    pub username: Option<String>,
    pub password: Option<Secret>,
    pub service_name: String,
    pub advertise_addr: Option<Address>,
}

impl Default for Nacos {
    fn default() -> Self {
        Self {
            server: Vec::new(),
            namespace: None,
            group: "DEFAULT_GROUP".to_owned(),
            data_id: None,
            username: None,
            password: None,
            service_name: "satchel".to_owned(),
            advertise_addr: None,
        }
    }
}
