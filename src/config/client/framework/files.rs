//! The files that `PREFLIGHT_APP_CONFIG` names, and the profile files beside them.

use std::path::{Path, PathBuf};

use encoding_rs::mem::decode_latin1;

use super::document::{self, Document, Syntax};
use super::{APP_CONFIG, Framework};
use crate::config::client::{file_label, properties};
use crate::model::{InputErrors, Location};
use crate::text::Redacted;
use crate::transport::files::{FileError, Files};

/// For one profile, a later one wins.
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "properties"];

#[derive(Debug, thiserror::Error)]
enum AppFileError {
    #[error("{0} {1}")]
    Unreadable(Redacted, FileError),
}

pub struct AppFile {
    pub path: PathBuf,
    pub documents: Vec<Document>,
}

impl AppFile {
    pub fn read(path: &Path, framework: Framework, files: Files) -> Result<Self, InputErrors> {
        let name = path.to_string_lossy();
        let unreadable = |error| {
            InputErrors::one(&Location::new(APP_CONFIG), AppFileError::Unreadable(file_label::for_path(&name), error))
        };
        let bytes = files.bytes(path).map_err(unreadable)?;
        let mut text = properties::decode(path, &bytes).map_err(unreadable)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_yaml = extension == "yml" || extension == "yaml" || properties::first_yaml_line(&text).is_some();
        // Spring reads a properties file as Latin-1, even one that was saved as UTF-8.
        if framework == Framework::Spring && !is_yaml && str::from_utf8(&bytes).is_ok() {
            text = decode_latin1(text.as_bytes()).into_owned();
        }
        let syntax = if is_yaml { Syntax::Yaml } else { Syntax::Properties };
        Ok(Self { path: path.to_owned(), documents: document::parse(&text, syntax, &Location::file(&name))? })
    }

    /// The files such as `application-prod.yml` that exist beside this one. A later one wins.
    pub fn profile_files(
        &self,
        profiles: &[String],
        framework: Framework,
        files: Files,
    ) -> Result<Vec<Self>, InputErrors> {
        let Some(stem) = self.path.file_stem() else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        for profile in profiles {
            for extension in EXTENSIONS {
                let path = self.path.with_file_name(format!("{}-{profile}.{extension}", stem.display()));
                // A link that leads nowhere is an error, and not an absent file.
                if path.symlink_metadata().is_ok() {
                    found.push(Self::read(&path, framework, files)?);
                }
            }
        }
        Ok(found)
    }
}
