//! Bytes to text.

use std::borrow::Cow;

/// Decodes UTF-8, or the UTF-16 that a byte-order mark announces. A byte that does not fit becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    text
}
