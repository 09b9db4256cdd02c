//! Text that must never be printed.

use secrecy::{ExposeSecret, SecretString};

/// A password, token or key. It prints as redacted, and is wiped when dropped.
#[derive(Clone, Debug, Default)]
pub struct Secret(SecretString);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into().into())
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    /// Returns a peer's `text`, or a notice in its place if it repeats the secret.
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
