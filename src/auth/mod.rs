//! What a login needs, with no Kafka protocol in it: key stores, OIDC tokens and AWS signing.

mod aws;
mod jks;
mod msk;
mod oidc;
mod pem;
mod store;
mod tokens;

pub use aws::Aws;
pub use msk::region_of;
pub use oidc::Oidc;
pub use store::{Passwords, Store, Wanted};
pub use tokens::{TokenCache, TokenSource, token_in_file};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::{ExposeSecret, SecretString};

/// Prints as redacted, and is wiped when dropped.
#[derive(Clone, Debug, Default)]
pub struct Secret(SecretString);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into().into())
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    /// A peer's words, unless they repeat the secret.
    pub fn censor<'a>(&self, text: &'a str) -> &'a str {
        let secret = self.expose().trim();
        if !secret.is_empty() && text.contains(secret) {
            "(the answer is not shown: it repeats a secret)"
        } else {
            text
        }
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

fn url_encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// A service's error code, if it is only that. Its prose may cite what was sent.
fn error_word(text: &str) -> Option<&str> {
    let is_word = (1..=40).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    is_word.then_some(text)
}
