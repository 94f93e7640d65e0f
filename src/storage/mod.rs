//! Bytes on disk: the spool, the object store, and checked reading from both.

mod data_dir;
mod disk;
mod intake;
mod local;
mod reader;
mod spool;

pub use data_dir::DataDir;
pub use intake::{Intake, Received, ReceivedBytes};
pub use local::LocalStore;
pub use reader::Reader;
pub use spool::Spool;

/// Why a blob could not be read or stored.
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
    fn of_store(error: std::io::Error) -> Self {
        Self::Outage(format!("The object store is not available: {error}."))
    }
}
