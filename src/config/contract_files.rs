//! The contract files that a path stands for.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::transport::files::FileError;

const MAX_ENTRIES: usize = 50_000;
const CONTRACT_EXTENSIONS: [&str; 4] = ["yaml", "yml", "json", "txt"];
const BACKUP_EXTENSIONS: [&str; 13] =
    ["orig", "bak", "backup", "old", "rej", "save", "swp", "swo", "tmp", "dpkg-old", "dpkg-dist", "rpmsave", "rpmnew"];
/// The names of files that a project keeps for people and other tools, with no extension or with `.txt`.
const OTHER_FILES: [&str; 21] = [
    "README",
    "LICENSE",
    "LICENCE",
    "COPYING",
    "NOTICE",
    "OWNERS",
    "CODEOWNERS",
    "AUTHORS",
    "MAINTAINERS",
    "CONTRIBUTING",
    "CONTRIBUTORS",
    "CHANGELOG",
    "CHANGES",
    "NOTES",
    "TODO",
    "VERSION",
    "Makefile",
    "Dockerfile",
    "Containerfile",
    "Jenkinsfile",
    "CMakeLists",
];

/// What a path stands for.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    /// The files and folders that are left out for their names.
    pub passed_over: Vec<PathBuf>,
}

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
pub fn files_of(path: &Path) -> Result<Listing, FolderError> {
    if !path.is_dir() {
        return Ok(Listing { files: vec![path.to_owned()], passed_over: Vec::new() });
    }
    let mut files = Vec::new();
    let mut seen = HashSet::new();
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let mut passed_over = Vec::new();
    let entries = walk.filter_entry(|entry| {
        if entry.depth() == 0 || !is_ignored(entry.file_name()) {
            return true;
        }
        if !is_mount_internal(entry.file_name()) {
            passed_over.push(entry.path().to_owned());
        }
        false
    });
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
    Ok(Listing { files, passed_over })
}

/// Whether it is one of the names under which Kubernetes keeps a mount's real files.
fn is_mount_internal(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b"..")
}

/// Whether a file or folder with this name is left out of the contract.
fn is_ignored(name: &OsStr) -> bool {
    if is_mount_internal(name) {
        return true;
    }
    let name = name.to_string_lossy();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_hidden = name.starts_with('.') && !CONTRACT_EXTENSIONS.contains(&extension);
    let is_backup = BACKUP_EXTENSIONS.contains(&extension) || (name.starts_with('#') && name.ends_with('#'));
    let is_tool_leftover = name.starts_with("._") || name.starts_with(".#") || name.ends_with('~');
    let has_document_name = OTHER_FILES.contains(&stem);
    let is_document =
        ["md", "rst", "adoc"].contains(&extension) || (has_document_name && ["", "txt"].contains(&extension));
    is_hidden || is_backup || is_tool_leftover || is_document
}

/// The format of a file that is plainly no contract, by its extension or its first line. `None` for any other.
pub fn other_format(file: &Path, text: &str) -> Option<&'static str> {
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    match extension.as_str() {
        "csv" => Some("CSV"),
        "tsv" => Some("TSV"),
        "xml" => Some("XML"),
        "html" => Some("HTML"),
        "toml" => Some("TOML"),
        "ini" => Some("INI"),
        "sql" => Some("SQL"),
        "tf" | "tfvars" => Some("Terraform's HCL"),
        "hcl" => Some("HCL"),
        "sh" | "bash" | "py" | "ps1" | "bat" => Some("a script"),
        _ if text.starts_with("#!/") => Some("a script"),
        _ if text.starts_with("<?xml") => Some("XML"),
        _ => None,
    }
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
