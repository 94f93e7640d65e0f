//! Where bytes live: the spool, the cache and the object store, and checked reading from each.

mod blocks;
mod cache;
mod data_dir;
mod disk;
mod intake;
mod local;
mod spool;
mod store;

pub use blocks::read;
pub use cache::{Cache, Piece};
pub use data_dir::DataDir;
pub use intake::{Intake, Received, ReceivedBytes};
pub use local::LocalStore;
pub use spool::Spool;
pub use store::{Fault, ObjectStore, Outcome, Put};
