//! The `KAFKA_*` variables, and the files that their `_FILE` forms name.

use std::path::Path;

use super::Source;
use crate::auth::Secret;
use crate::config::Environment;
use crate::config::client::file_label;
use crate::config::client::table::Property;
use crate::config::client::value::SourceText;
use crate::config::scalar::bare;
use crate::model::{InputErrors, Location};
use crate::text::Redacted;
use crate::transport::files::{FileError, Files};

/// Why a `_FILE` variable cannot be used.
#[derive(Debug, thiserror::Error)]
enum FileVariableError {
    #[error("is set beside {variable}; set only one")]
    BothSet { variable: String },
    #[error("{path} is empty")]
    Empty { path: Redacted },
    #[error("{0} {1}")]
    Unreadable(Redacted, FileError),
}

/// The variable that stands for a property: `KAFKA_CLIENT_ID` for `client.id`.
pub fn variable_of(name: &str) -> String {
    format!("KAFKA_{}", name.to_ascii_uppercase().replace('.', "_"))
}

pub struct Variables<'a> {
    pub environment: &'a Environment,
    pub files: Files,
}

impl Source for Variables<'_> {
    fn get(&self, property: &Property, key: &str, errors: &mut InputErrors) -> Option<SourceText> {
        let variable = variable_of(key);
        let direct =
            self.environment.setting(&variable, errors).filter(|text| !text.is_empty() || property.may_be_empty);
        let file_variable = format!("{variable}_FILE");
        if property.has_file_variable
            && let Some(path) = self.environment.exact(&file_variable, errors).map(bare)
            && !path.is_empty()
        {
            let location = Location::new(&file_variable);
            if direct.is_some() {
                errors.add(&location, FileVariableError::BothSet { variable });
                return None;
            }
            let text = errors.take(&location, self.read_file(path))?;
            return Some(source_text(text, location));
        }
        Some(source_text(Secret::new(direct?), self.environment.location(&variable)))
    }
}

impl Variables<'_> {
    /// The file's exact text, less one line ending.
    fn read_file(&self, path: &str) -> Result<Secret, FileVariableError> {
        let text = self.files.exact_text(Path::new(path));
        let text = text.map_err(|error| FileVariableError::Unreadable(file_label::for_secret(path), error))?;
        if text.trim().is_empty() {
            return Err(FileVariableError::Empty { path: Redacted::new(path) });
        }
        let line = text.strip_suffix("\r\n").or(text.strip_suffix('\n'));
        Ok(Secret::new(line.unwrap_or(&text)))
    }
}

fn source_text(text: Secret, location: Location) -> SourceText {
    SourceText { text, location, location_names_property: true, has_escapes: false, is_from_application: false }
}
