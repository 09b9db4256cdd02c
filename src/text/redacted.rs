//! The one way in which a message shows text from a setting or a contract.

use std::fmt;

use super::clipped;
use super::placeholder::without_defaults;

const MAX_QUOTED_CHARACTERS: usize = 80;

/// The part of a text that is safe to show. The rest is not kept.
///
/// It never holds a placeholder's default, or a URL's user-info or query.
#[derive(Clone, Debug, PartialEq)]
pub struct Redacted(String);

impl Redacted {
    /// The text with no quotes round it, as for a path.
    pub fn new(text: &str) -> Self {
        Self(without_query(&without_defaults(&without_user_info(text))))
    }

    /// The start of the text, in backticks.
    ///
    /// The text may be a piece of a URL that was split at its colons, so a word before an `@` is left out too.
    pub fn quoted(text: &str) -> Self {
        let Self(mut shown) = Self::new(text);
        if let Some((before, host)) = shown.rsplit_once('@')
            && !before.contains(':')
        {
            shown = format!("...@{host}");
        }
        Self(format!("`{}`", clipped(&shown, MAX_QUOTED_CHARACTERS)))
    }

    /// The text if it is one plain word. Anything else may be a secret in the wrong place.
    pub fn word(text: &str) -> Self {
        let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        if is_plain { Self::quoted(text) } else { Self::withheld("its value") }
    }

    /// An address. What stands in the place of its port is shown only if it is a number.
    pub fn address(text: &str) -> Self {
        let after_scheme = text.split_once("://").map_or(text, |(_, rest)| rest);
        match after_scheme.split_once(':') {
            Some((host, port)) if !port.bytes().all(|byte| byte.is_ascii_digit()) => {
                Self::quoted(&format!("{host}:..."))
            }
            _ => Self::quoted(text),
        }
    }

    /// Words that stand in for a text of which no part is safe.
    pub fn withheld(stand_in: &'static str) -> Self {
        Self(stand_in.to_owned())
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A piece of input as an error message cites it.
pub fn cited(text: &str) -> String {
    Redacted::quoted(text).0
}

/// Drops the user-info of `scheme://user@host` and `user:password@host`. A password may itself hold `@` or `/`.
fn without_user_info(text: &str) -> String {
    let Some((before, host)) = text.rsplit_once('@') else { return text.to_owned() };
    let Some((first, rest)) = before.split_once(':') else { return text.to_owned() };
    if rest.starts_with("//") { format!("{first}://...@{host}") } else { format!("{first}:...@{host}") }
}

fn without_query(text: &str) -> String {
    match text.split_once('?') {
        Some((url, _)) if url.contains("://") => format!("{url}?..."),
        _ => text.to_owned(),
    }
}

#[test]
fn only_what_is_safe_is_shown() {
    for (text, shown) in [
        ("/etc/kafka@2/ca.crt", "/etc/kafka@2/ca.crt"),
        ("${DIR}/$(NAME)/{{ .Values.ca }}", "${DIR}/$(NAME)/{{ .Values.ca }}"),
        ("${kafka.bootstrap-servers}", "${kafka.bootstrap-servers}"),
        ("${URL:-SSL://app:secret@b:9}", "${URL...}"),
        ("${PW-secret}", "${PW...}"),
        ("${PW:se}cret}", "${PW...}"),
        ("a${PW:secret", "a${PW...}"),
        ("$(echo secret)", "$(echo...)"),
        ("{{- .Values.pw | default \"secret\" }}", "{{- .Values.pw...}}"),
        ("https://app:se@c/ret@host/a?key=secret", "https://...@host/a?..."),
        ("app:secret@host", "app:...@host"),
    ] {
        assert_eq!(Redacted::new(text).to_string(), shown);
    }
}
