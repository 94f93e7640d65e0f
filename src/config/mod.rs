//! Typed settings: defaults < `satchel.toml` < environment < flags.

mod load;
mod settings;
mod values;

pub use load::{describe, load};
pub use settings::*;
