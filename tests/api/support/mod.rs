mod accounts;
mod backends;
mod client;
mod folders;
mod server;
mod socket;
mod store;
mod tus;

use std::time::{Duration, Instant};

pub use accounts::*;
pub use backends::*;
pub use client::*;
use rand::{Rng, SeedableRng, rngs::StdRng};
pub use serde_json::{Value, json};
pub use server::*;
use sha2::Digest;
pub use store::*;
pub use tus::*;

/// Only there to end a test that would otherwise hang.
pub const PATIENCE: Duration = Duration::from_secs(60);
/// A content of this size spools in the database, and one of `LARGE` in a file of several blocks.
pub const SMALL: usize = 2000;
pub const LARGE: usize = (2 << 20) + 12_345;

/// For making a seeded test longer, or different.
pub fn number_in(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap())
}

pub fn content(seed: u64, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    StdRng::seed_from_u64(seed).fill_bytes(&mut bytes);
    bytes
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(sha2::Sha256::digest(bytes))
}

pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let start = Instant::now();
    while !holds().await {
        assert!(start.elapsed() < PATIENCE, "never happened: {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

pub trait Json {
    fn text(&self) -> &str;
    fn items(&self) -> &[Value];
    /// The value at a JSON pointer in each item.
    fn each(&self, pointer: &str) -> Value;
}

impl Json for Value {
    #[track_caller]
    fn text(&self) -> &str {
        self.as_str().unwrap_or_else(|| panic!("not a text: {self}"))
    }

    #[track_caller]
    fn items(&self) -> &[Value] {
        self.as_array().unwrap_or_else(|| panic!("not a list: {self}"))
    }

    #[track_caller]
    fn each(&self, pointer: &str) -> Value {
        self.items().iter().map(|item| item.pointer(pointer).cloned().unwrap_or_default()).collect()
    }
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in: {text:.2000}");
}
