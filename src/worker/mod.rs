//! Work that no request waits for.

pub mod heartbeat;
pub mod indexer;
pub mod jobs;
pub mod nightly;
