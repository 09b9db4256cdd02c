//! Where the JUnit report goes.

use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use super::Environment;
use super::contract_files::files_of;
use super::scalar::split_paths;
use super::variables::Variables;
use crate::model::{InputErrors, Location};

#[derive(Debug, thiserror::Error)]
enum PathError {
    #[error("is not a regular file; name the report's own file, such as reports/kafka.xml")]
    NotAFile,
    #[error("is among the files that {0} names; put the report somewhere else")]
    Input(Location),
}

/// A path that the report may replace.
pub struct JunitFile {
    pub path: PathBuf,
    /// The setting that names it.
    pub location: Location,
}

/// A file or a folder that the run reads.
struct Input<'a> {
    path: &'a Path,
    location: Location,
}

/// `None` when no report is asked for.
pub fn read(variables: &Variables, environment: &Environment) -> Result<Option<JunitFile>, InputErrors> {
    let variable = &variables.junit_file;
    let mut errors = InputErrors::default();
    let path = variable.try_read(&mut errors, |text| usable_path(text, &inputs(variables, environment)));
    errors.into_result(path.map(|path| JunitFile { path, location: variable.location.clone() }))
}

fn usable_path(text: &str, inputs: &[Input<'_>]) -> Result<PathBuf, PathError> {
    let path = Path::new(text);
    if text.ends_with('/') || path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(PathError::NotAFile);
    }
    match inputs.iter().find(|input| input.holds(path)) {
        Some(input) => Err(PathError::Input(input.location.clone())),
        None => Ok(path.to_owned()),
    }
}

fn inputs<'a>(variables: &'a Variables, environment: &'a Environment) -> Vec<Input<'a>> {
    let mut inputs = Vec::new();
    let mut add = |paths: Option<&'a str>, location: &Location| {
        let paths = split_paths(paths.unwrap_or_default());
        inputs.extend(paths.map(|path| Input { path: Path::new(path), location: location.clone() }));
    };
    for variable in [&variables.topics_file, &variables.app_config] {
        add(variable.given(), &variable.location);
    }
    for (path, location) in environment.connection_files() {
        add(Some(path), &location);
    }
    inputs
}

impl Input<'_> {
    /// Whether `path` is this file or lies in this folder, by its name or through a link.
    fn holds(&self, path: &Path) -> bool {
        let path = resolved(path);
        if path.starts_with(resolved(self.path)) {
            return true;
        }
        let Ok(target) = path.metadata() else { return false };
        let files = files_of(self.path).unwrap_or_default().files;
        let mut found = files.iter().filter_map(|file| file.metadata().ok());
        found.any(|file| file.dev() == target.dev() && file.ino() == target.ino())
    }
}

/// The absolute path, with the links resolved in as much of it as exists.
fn resolved(path: &Path) -> PathBuf {
    let mut resolved = Path::new(".").canonicalize().unwrap_or_default();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(component);
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    resolved
}
