//! The contract files that a path stands for.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::transport::files::unreadable;

const MAX_ENTRIES: usize = 50_000;
const CONTRACT_EXTENSIONS: [&str; 4] = ["yaml", "yml", "json", "txt"];

/// The file itself, or the files in and below the folder, in order of name. Each comes once, however many links lead to it.
pub fn files_of(path: &Path) -> Result<Vec<PathBuf>, String> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let (mut files, mut pending, mut seen, mut entries) = (Vec::new(), vec![path.to_owned()], HashSet::new(), 0);
    while let Some(path) = pending.pop() {
        let failed = |error| format!("{} {}", path.display(), unreadable(error));
        if !seen.insert(path.canonicalize().map_err(failed)?) {
            continue;
        }
        if !path.is_dir() {
            files.push(path);
            continue;
        }
        let before = pending.len();
        for entry in path.read_dir().map_err(failed)? {
            let entry = entry.map_err(failed)?;
            entries += 1;
            if entries > MAX_ENTRIES {
                return Err(format!("{} is past the limit of 50,000 files", path.display()));
            }
            pending.extend((!is_passed_over(&entry.file_name())).then(|| entry.path()));
        }
        pending[before..].sort_by(|a, b| b.cmp(a));
    }
    Ok(files)
}

/// Kubernetes keeps a mount's real files under names that begin with `..`. The rest is what stands beside manifests in a repository.
fn is_passed_over(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_hidden = name.starts_with('.') && !CONTRACT_EXTENSIONS.contains(&extension);
    is_hidden
        || ["..", "._", ".#"].iter().any(|start| name.starts_with(start))
        || name.ends_with('~')
        || extension == "md"
        || ["README", "LICENSE", "NOTICE", "OWNERS", "CODEOWNERS"].contains(&stem) && ["", "txt"].contains(&extension)
}

/// By its name. Read as a contract, its words would be printed as topics or cited in errors.
pub fn looks_secret(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let extension = name.rsplit('.').next().unwrap_or_default();
    ["properties", "pem", "key", "env"].contains(&extension)
        || !CONTRACT_EXTENSIONS.contains(&extension)
            && ["password", "secret", "token", "jaas"].iter().any(|word| name.contains(word))
}
