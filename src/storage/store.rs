//! What every object store promises.

use std::{
    collections::HashSet,
    fmt::Display,
    io,
    ops::Range,
    sync::{Arc, atomic::AtomicU64},
};

use async_trait::async_trait;
use futures::stream::BoxStream;

use super::blocks::{Blocks, Source};
use crate::model::{BlobId, DatabaseId, Readable};

pub type Outcome<T = ()> = Result<T, Fault>;

/// Keys, each with its object's size.
pub type Objects = BoxStream<'static, Outcome<(String, u64)>>;

/// Why a blob could not be read or stored. The text is shown to users, so it holds no secret.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    /// Its bytes are missing, unreadable or not the ones that were uploaded.
    #[error("{0}")]
    Content(String),
    /// Something that says nothing about this blob and may pass.
    #[error("{0}")]
    Outage(String),
}

impl Fault {
    pub(super) fn of_store(why: impl Display) -> Self {
        Self::Outage(format!("The object store is not available: {why}."))
    }

    /// For a failed read of the copy that is in `place`.
    pub fn of_copy(place: &str, error: &io::Error) -> Self {
        // Running out of memory or file handles is no verdict on the copy.
        let passing = matches!(error.raw_os_error(), Some(23 | 24))
            || error.kind() == io::ErrorKind::OutOfMemory;
        match error.kind() {
            _ if passing => Self::Outage(format!("The server is overloaded: {error}.")),
            io::ErrorKind::NotFound => Self::Content(format!("The copy {place} is missing.")),
            io::ErrorKind::InvalidData => Self::Content(format!("The copy {place} is damaged.")),
            _ => Self::Content(format!("The copy {place} cannot be read: {error}.")),
        }
    }
}

impl From<tokio::task::JoinError> for Fault {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Outage(error.to_string())
    }
}

pub(super) const IN_STORE: &str = "in the object store";

/// A blob to store, from its spool copy.
#[derive(Clone)]
pub struct Put {
    pub content: Arc<Readable>,
    pub source: Source,
    /// The store counts the bytes that it has taken here.
    pub progress: Arc<AtomicU64>,
}

pub struct Unfinished {
    pub blob: BlobId,
    /// These two are the store's own way to find it again.
    pub(super) key: String,
    pub(super) upload: String,
}

#[async_trait]
pub trait ObjectStore: Send + Sync {
    /// The database that the store says it belongs to.
    async fn owner(&self) -> Outcome<Option<DatabaseId>>;

    async fn set_owner(&self, database: DatabaseId) -> Outcome;

    /// One outcome for each, in order. `Ok` means that the store holds a checked, durable copy.
    /// An object that is already there is replaced in one step.
    async fn put(&self, puts: Vec<Put>) -> Vec<Outcome>;

    /// The blocks with these indexes, each checked, or a fault in place of the first bad one.
    fn read(&self, content: Arc<Readable>, blocks: Range<u64>) -> Blocks;

    /// The objects whose keys start with `dir` and a slash, in any order.
    fn list(&self, dir: &str) -> Objects;

    /// Deletes the objects, durably. One that is not there counts as deleted.
    async fn remove(&self, keys: Vec<String>) -> Outcome;

    /// What puts have begun and not ended, whether or not they are still under way.
    /// Others may use the same bucket, so it goes by the paths of our organizations.
    async fn unfinished(&self, paths: &HashSet<String>) -> Outcome<Vec<Unfinished>>;

    async fn abandon(&self, unfinished: Unfinished) -> Outcome;
}
