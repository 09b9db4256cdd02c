//! How an error names a file. What was given as a path may be a secret in the wrong place.

use std::path::Path;

use crate::text::Redacted;

/// Shows `path`, unless it looks like a key, a token or a file's content.
pub fn for_path(path: &str) -> Redacted {
    // A JWT has dots in it, like a file's name.
    let looks_like_content = path.contains(['=', '\n']) || path.contains("-----") || path.starts_with("eyJ");
    let looks_like_path = !looks_like_content && (path.contains('.') || has_folder(path));
    if looks_like_path { Redacted::new(path) } else { withheld() }
}

/// Shows `path` only if its folder exists, since a password can look like any file name.
pub fn for_secret(path: &str) -> Redacted {
    if has_folder(path) { Redacted::new(path) } else { withheld() }
}

pub fn withheld() -> Redacted {
    Redacted::withheld("the file that it names")
}

/// Whether the path is in a folder that exists and is not the root.
fn has_folder(path: &str) -> bool {
    Path::new(path).parent().is_some_and(|folder| folder.parent().is_some() && folder.is_dir())
}
