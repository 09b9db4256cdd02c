//! The SASL extensions of OAUTHBEARER, from JAAS options or from librdkafka's list.

use super::lookup::Lookup;
use super::table;
use super::value::Value;

#[derive(Debug, thiserror::Error)]
#[error("an extension is key=value, with letters alone in the key and ASCII in the value")]
struct ExtensionError;

/// The extensions, as keys and values.
pub(super) fn read(lookup: &mut Lookup<'_>) -> Vec<(String, String)> {
    let mut extensions = Vec::new();
    for value in lookup.all_of(&[table::JAAS_EXTENSION, table::OAUTH_EXTENSIONS]) {
        for (key, text) in pairs(&value) {
            let key = key.trim();
            let text = text.trim();
            if !is_valid(key, text) {
                lookup.reject(&value, ExtensionError);
            }
            extensions.push((key.to_owned(), text.to_owned()));
        }
    }
    extensions
}

/// The one pair of a JAAS option, or each pair of `a=1,b=2`.
fn pairs(value: &Value) -> Vec<(String, String)> {
    if let Some(key) = table::JAAS_EXTENSION.names().find_map(|prefix| value.name.strip_prefix(prefix.as_str())) {
        return vec![(key.to_owned(), value.exact().to_owned())];
    }
    let mut pairs = Vec::new();
    for item in split_list(value.bare()) {
        let (key, text) = item.split_once('=').unwrap_or_default();
        pairs.push((key.to_owned(), text.to_owned()));
    }
    pairs
}

/// Splits at commas. A backslash before a comma or a backslash makes that a plain character.
pub fn split_list(text: &str) -> Vec<String> {
    let mut items = Vec::new();
    let mut item = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            ',' => items.push(std::mem::take(&mut item)),
            '\\' => item.push(characters.next_if(|next| matches!(next, ',' | '\\')).unwrap_or(character)),
            _ => item.push(character),
        }
    }
    if !item.is_empty() {
        items.push(item);
    }
    items
}

fn is_valid(key: &str, text: &str) -> bool {
    let is_valid_key = !key.is_empty() && key != "auth" && key.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_valid_text = !text.is_empty() && text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    is_valid_key && is_valid_text
}
