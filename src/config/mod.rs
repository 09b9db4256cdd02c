//! From variables and client properties to the inputs of a gate, with all errors at once.

pub mod addresses;
mod builder;
pub mod client;
mod contract_files;
mod contract_sources;
mod environment;
mod listen;
mod scalar;
mod settings;
mod variable_values;
mod variables;

pub use builder::{ConfigError, GateBuilder};
pub use environment::Environment;
pub use listen::Listen;
pub use settings::{Settings, WatchSettings};
pub use variables::VARIABLES;
