//! Typed settings: defaults < `satchel.toml` < environment < flags.

mod load;
mod settings;
mod values;

pub use load::load;
pub use settings::*;
