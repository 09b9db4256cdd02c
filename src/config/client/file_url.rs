//! A file's location, which Java frameworks often write as a URL.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// The path in a `file:` URL. Any other text is a path already.
pub fn to_path(location: &str) -> Cow<'_, str> {
    let Some(rest) = location.strip_prefix("file:") else { return Cow::Borrowed(location) };
    let path = match rest.strip_prefix("//localhost") {
        Some(path) if path.starts_with('/') => path,
        _ => rest.strip_prefix("//").unwrap_or(rest),
    };
    percent_decode_str(path).decode_utf8_lossy()
}
