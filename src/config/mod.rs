//! From variables and client properties to the inputs of a gate, with all errors at once.

pub mod addresses;
mod builder;
pub mod client;
mod contract_sources;
mod environment;
mod folders;
mod listen;
mod parse;
mod scalar;
mod settings;
mod variables;

pub use builder::{ConfigError, GateBuilder};
pub use environment::Environment;
pub use listen::Listen;
pub use settings::{Settings, WatchSettings};
pub use variables::VARIABLES;
