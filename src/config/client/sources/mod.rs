//! The places that client properties come from.

mod file;
mod framework;
mod variables;

pub use file::{PROPERTIES_FILE, PropertiesFile};
pub use framework::FrameworkSource;
pub use variables::variable_of;

use super::table::Property;
use super::value::SourceText;
use crate::config::Environment;
use crate::model::InputErrors;
use crate::transport::files::Files;

/// A place where client properties can be set.
pub trait Source {
    /// The text under `key`, which is one of the names of `property`.
    ///
    /// `None` if it is unset, or if it cannot be read and an error was recorded.
    fn get(&self, property: &Property, key: &str, errors: &mut InputErrors) -> Option<SourceText>;
}

/// Every source, in order. A later one wins over an earlier one.
pub fn load<'a>(environment: &'a Environment, files: Files, file: PropertiesFile) -> Vec<Box<dyn Source + 'a>> {
    let variables = variables::Variables { environment, files };
    vec![Box::new(file), Box::new(variables)]
}
