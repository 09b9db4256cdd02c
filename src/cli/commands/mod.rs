//! One file for each command.

pub mod check;
pub mod delete;
pub mod describe;
pub mod probe;
pub mod validate;
pub mod watch;

use super::run::Run;
