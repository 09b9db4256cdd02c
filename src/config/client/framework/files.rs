//! The files that `PREFLIGHT_APP_CONFIG` names, and the profile files beside them.

use std::path::{Path, PathBuf};

use encoding_rs::mem::decode_latin1;

use super::Framework;
use super::document::{self, Document, Syntax};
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

pub struct AppFileReader<'a> {
    pub framework: Framework,
    pub files: Files,
    /// The variable or flag that names the files.
    pub location: &'a Location,
}

impl AppFileReader<'_> {
    pub fn read(&self, path: &Path) -> Result<AppFile, InputErrors> {
        let name = path.to_string_lossy();
        let unreadable =
            |error| InputErrors::one(self.location, AppFileError::Unreadable(file_label::for_path(&name), error));
        let bytes = self.files.bytes(path).map_err(unreadable)?;
        let mut text = properties::decode(path, &bytes).map_err(unreadable)?;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let is_yaml = extension == "yml" || extension == "yaml" || properties::first_yaml_line(&text).is_some();
        // Spring reads a properties file as Latin-1, even one that was saved as UTF-8.
        if self.framework == Framework::Spring && !is_yaml && str::from_utf8(&bytes).is_ok() {
            text = decode_latin1(text.as_bytes()).into_owned();
        }
        let syntax = if is_yaml { Syntax::Yaml } else { Syntax::Properties };
        Ok(AppFile { path: path.to_owned(), documents: document::parse(&text, syntax, &Location::file(&name))? })
    }

    /// The files such as `application-prod.yml` that exist beside `file`. A later one wins.
    pub fn profile_files(&self, file: &AppFile, profiles: &[String]) -> Result<Vec<AppFile>, InputErrors> {
        let Some(stem) = file.path.file_stem() else { return Ok(Vec::new()) };
        let mut found = Vec::new();
        for profile in profiles {
            for extension in EXTENSIONS {
                let path = file.path.with_file_name(format!("{}-{profile}.{extension}", stem.display()));
                // A link that leads nowhere is an error, and not an absent file.
                if path.symlink_metadata().is_ok() {
                    found.push(self.read(&path)?);
                }
            }
        }
        Ok(found)
    }
}
