//! Work that no request waits for.

pub mod jobs;
pub mod nightly;
