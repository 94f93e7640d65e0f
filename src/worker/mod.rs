//! Work that no request waits for.

pub mod indexer;
pub mod jobs;
pub mod nightly;
