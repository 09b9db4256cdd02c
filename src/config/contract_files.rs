//! The contract files that a path stands for.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::transport::files::FileError;

const MAX_ENTRIES: usize = 50_000;
const CONTRACT_EXTENSIONS: [&str; 4] = ["yaml", "yml", "json", "txt"];

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("{} {}", .0.display(), .1)]
    Unreadable(PathBuf, FileError),
    #[error("{} is past the limit of 50,000 files", .0.display())]
    TooManyFiles(PathBuf),
}

/// The file itself, or the files in and below the folder, in order of name.
///
/// Each file comes once, however many links lead to it.
pub fn files_of(path: &Path) -> Result<Vec<PathBuf>, FolderError> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    let mut seen = HashSet::new();
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.depth() == 0 || !is_ignored(entry.file_name()));
    for (count, entry) in entries.enumerate() {
        if count > MAX_ENTRIES {
            return Err(FolderError::TooManyFiles(path.to_owned()));
        }
        let file = match entry {
            Ok(entry) if entry.file_type().is_dir() => continue,
            Ok(entry) => entry.into_path(),
            Err(error) => {
                let path = error.path().unwrap_or(path).to_owned();
                // An editor's lock is a link that leads nowhere.
                if path.file_name().is_some_and(is_ignored) {
                    continue;
                }
                // Only a link back to a folder above has no I/O error, and that folder is being read already.
                let Some(error) = error.into_io_error() else { continue };
                return Err(FolderError::Unreadable(path, error.into()));
            }
        };
        let real_path = file.canonicalize().map_err(|error| FolderError::Unreadable(file.clone(), error.into()))?;
        if seen.insert(real_path) {
            files.push(file);
        }
    }
    Ok(files)
}

/// Whether a file or folder with this name is left out of the contract.
fn is_ignored(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_hidden = name.starts_with('.') && !CONTRACT_EXTENSIONS.contains(&extension);
    // Kubernetes keeps a mount's real files under such names.
    let is_mount_internal = name.starts_with("..");
    let is_tool_leftover = name.starts_with("._") || name.starts_with(".#") || name.ends_with('~');
    let has_document_name = ["README", "LICENSE", "NOTICE", "OWNERS", "CODEOWNERS"].contains(&stem);
    let is_document = extension == "md" || (has_document_name && ["", "txt"].contains(&extension));
    is_hidden || is_mount_internal || is_tool_leftover || is_document
}

/// Whether the file's name suggests credentials. Read as a contract, its words would be printed or cited in errors.
pub fn looks_secret(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let extension = name.rsplit('.').next().unwrap_or_default();
    if CONTRACT_EXTENSIONS.contains(&extension) {
        return false;
    }
    let has_secret_extension = ["properties", "pem", "key", "env"].contains(&extension);
    let has_secret_word = ["password", "secret", "token", "jaas"].iter().any(|word| name.contains(word));
    has_secret_extension || has_secret_word
}
