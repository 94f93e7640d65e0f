//! Typed settings: defaults < `satchel.toml` < Nacos < environment < flags.

mod addresses;
mod backends;
mod document;
mod nacos;
mod settings;
mod sources;
mod values;

pub use backends::*;
pub use nacos::{NacosClient, Registration};
pub use settings::*;
pub use sources::{Resolved, Sources, describe};
