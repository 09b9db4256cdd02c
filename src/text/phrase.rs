//! Small pieces that messages are made of.

use std::io;

/// At most `limit` characters, with a mark where more were left out.
pub fn clipped(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

/// A count with its noun: "1 broker", "3 brokers".
pub fn counted(count: impl std::fmt::Display, noun: &str) -> String {
    let count = count.to_string();
    let ending = if count == "1" { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// The system's words for an error, without its number.
pub fn os_message(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}

/// The first few items, and how many more there are: "a, b, c and 7 more".
pub fn listed(items: &[impl std::fmt::Display]) -> String {
    const MAX_SHOWN: usize = 5;
    let shown: Vec<_> = items.iter().take(MAX_SHOWN).map(ToString::to_string).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
