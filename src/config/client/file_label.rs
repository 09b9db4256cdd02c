//! How an error names a file. What was given as a path may be a secret in the wrong place.

use std::fmt;
use std::path::Path;

/// A file's path, or words that stand in for it.
#[derive(Debug)]
pub enum FileLabel {
    Path(String),
    Withheld,
}

impl FileLabel {
    /// Shows `path`, unless it looks like a key or a file's content.
    pub fn new(path: &str) -> Self {
        let looks_like_content = path.contains(['=', '\n']) || path.contains("-----");
        let looks_like_path = !looks_like_content && (path.contains('.') || has_folder(path));
        if looks_like_path { Self::Path(path.to_owned()) } else { Self::Withheld }
    }

    /// Shows `path` only if its folder exists, since a password can look like any file name.
    pub fn for_secret(path: &str) -> Self {
        if has_folder(path) { Self::Path(path.to_owned()) } else { Self::Withheld }
    }
}

impl fmt::Display for FileLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => f.write_str(path),
            Self::Withheld => f.write_str("the file that it names"),
        }
    }
}

/// Whether the path is in a folder that exists and is not the root.
fn has_folder(path: &str) -> bool {
    Path::new(path).parent().is_some_and(|folder| folder.parent().is_some() && folder.is_dir())
}
