//! Keeps text from users and brokers as text, wherever it is written.

use std::borrow::Cow;

/// Spells out whatever could move a cursor, start a line, reorder text or hide in it.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_unprintable) && !text.contains("##") {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_unprintable(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(defuse(shown, r"#\#"))
}

/// Replaces the `##` of `##[command]` and `##vso[command]` with `spelled`.
///
/// GitHub's and Azure's runners obey those anywhere in a line of output.
pub fn defuse(text: String, spelled: &str) -> String {
    if !text.contains("##") {
        return text;
    }
    text.replace("##[", &format!("{spelled}[")).replace("##vso[", &format!("{spelled}vso["))
}

pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// One argument of a command that someone may paste into a POSIX shell.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.,:=/@+".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("'{}'", text.replace('\'', r"'\''")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), r"a\u{1b}[2J\n\u{202e}é");
    }

    #[test]
    fn a_shell_gives_the_word_back() {
        for word in ["plain", "", "a b", "$(id)", "it's", "`x`;*", "[::1]:9092"] {
            let script = format!("printf %s {}", shell_word(word));
            let output = std::process::Command::new("sh").args(["-c", &script]).output();
            assert_eq!(output.unwrap().stdout, word.as_bytes());
        }
    }
}
