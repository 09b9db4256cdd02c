//! From variables and client properties to the inputs of a gate, with all errors at once.

pub mod addresses;
mod builder;
pub mod client;
mod contract_files;
mod contract_sources;
mod contract_watcher;
mod environment;
mod junit_file;
mod listen;
mod scalar;
mod settings;
mod variable_values;
mod variables;

pub use builder::{ConfigError, GateBuilder};
pub use contract_watcher::ContractWatcher;
pub use environment::{Environment, Flag};
pub use junit_file::JunitFile;
pub use listen::Listen;
pub use scalar::yes_or_no;
pub use settings::{LogFormat, OutputSettings, Settings, WatchSettings};
pub use variables::{CLIENT_VARIABLES, Declared, Group, Takes, VARIABLES};
