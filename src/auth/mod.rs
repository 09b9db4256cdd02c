//! What a login needs, with no Kafka protocol in it: key stores, OIDC tokens and AWS signing.

mod aws;
mod aws_io;
mod jks;
mod msk;
mod oidc;
mod pbe;
mod pem;
mod secret;
mod store;
mod tokens;

pub use aws::{Aws, Role};
pub use msk::{region_in_custom_name, region_of};
pub use oidc::{ClientProof, OAuthClient, Oidc};
pub use secret::Secret;
pub use store::{Contents, Passwords, Store, StoreError};
pub use tokens::{TokenCache, TokenFileError, TokenSource, token_in_file};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

fn url_encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Returns `text` if it is a bare error code. A service's longer messages may repeat what was sent.
fn error_code(text: &str) -> Option<&str> {
    let is_word = (1..=40).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    is_word.then_some(text)
}
