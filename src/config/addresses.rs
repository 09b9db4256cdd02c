//! Bootstrap addresses, in the forms that people paste.

use std::net::Ipv6Addr;

use super::scalar::{bare, items};
use crate::model::Address;
use crate::text::{PlaceholderError, Redacted, reject_placeholder};

const DEFAULT_PORT: u16 = 9092;
const MAX_ADDRESSES: usize = 64;

/// A list of addresses, and what their schemes say about security.
#[derive(Debug, Default, PartialEq)]
pub struct Bootstrap {
    pub addresses: Vec<Address>,
    /// Whether an address has a scheme such as `SSL://`.
    pub has_tls_scheme: bool,
    /// Whether an address has a scheme such as `SASL_PLAINTEXT://`.
    pub has_sasl_scheme: bool,
}

/// Why a list of addresses cannot be used.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BootstrapError {
    #[error("holds credentials or options, which are not shown here; give host:port alone")]
    Credentials,
    #[error(transparent)]
    Placeholder(#[from] PlaceholderError),
    #[error("{shown} {error}")]
    Address { shown: Redacted, error: AddressError },
    #[error("is past the limit of {MAX_ADDRESSES} addresses")]
    TooMany,
    #[error("names no address")]
    Empty,
}

/// Why one address cannot be used. The message follows the address.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum AddressError {
    #[error("has no IPv6 address in its brackets")]
    Ipv6,
    #[error("has more than one `:`; an IPv6 address goes in brackets, as in [::1]:9092")]
    SeveralColons,
    #[error("has no valid host name; write host:port")]
    Host,
    #[error("has no port from 1 to 65535 after its host")]
    Port,
}

pub fn parse(text: &str) -> Result<Bootstrap, BootstrapError> {
    // This comes before any error that cites the text. Event Hubs' connection string is often pasted here too.
    if text.contains(['@', '=', '?']) {
        return Err(BootstrapError::Credentials);
    }
    reject_placeholder(text)?;
    let mut bootstrap = Bootstrap::default();
    for item in items(without_list_brackets(bare(text))) {
        let (scheme, rest) = item.split_once("://").unwrap_or(("", item));
        let scheme = scheme.to_ascii_lowercase();
        bootstrap.has_tls_scheme |= ["ssl", "tls", "https", "kafkas"].iter().any(|word| scheme.contains(word));
        bootstrap.has_sasl_scheme |= scheme.contains("sasl");
        let address = address(rest.trim_end_matches('/'), DEFAULT_PORT)
            .map_err(|error| BootstrapError::Address { shown: Redacted::address(item), error })?;
        if !bootstrap.addresses.contains(&address) {
            bootstrap.addresses.push(address);
        }
        if bootstrap.addresses.len() > MAX_ADDRESSES {
            return Err(BootstrapError::TooMany);
        }
    }
    if bootstrap.addresses.is_empty() {
        return Err(BootstrapError::Empty);
    }
    Ok(bootstrap)
}

/// Strips the brackets of `[a, b]`, but not those of `[::1]`.
fn without_list_brackets(text: &str) -> &str {
    let Some(inner) = text.strip_prefix('[') else { return text };
    let first = inner.split(']').next().unwrap_or_default();
    if first.parse::<Ipv6Addr>().is_ok() {
        return text;
    }
    inner.strip_suffix(']').unwrap_or(text)
}

/// Parses `host`, `host:port` or `[::1]:port`.
pub fn address(text: &str, default_port: u16) -> Result<Address, AddressError> {
    if let Some((host, rest)) = text.strip_prefix('[').and_then(|inner| inner.split_once(']')) {
        let host: Ipv6Addr = host.parse().map_err(|_| AddressError::Ipv6)?;
        return Ok(Address { host: host.to_string(), port: port(rest, default_port)? });
    }
    if text.matches(':').count() > 1 {
        return Err(AddressError::SeveralColons);
    }
    let (host, rest) = text.split_at(text.find(':').unwrap_or(text.len()));
    let is_name = host.len() <= 253 && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
    // A resolver would take a port that lost its host as a numeric address.
    if !is_name || is_digits(host) {
        return Err(AddressError::Host);
    }
    Ok(Address { host: host.to_owned(), port: port(rest, default_port)? })
}

/// Parses what follows the host: `:port`, or an empty text.
fn port(text: &str, default_port: u16) -> Result<u16, AddressError> {
    if text.is_empty() {
        return Ok(default_port);
    }
    match text.strip_prefix(':').map(str::parse) {
        Some(Ok(port @ 1..)) => Ok(port),
        _ => Err(AddressError::Port),
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clean(text: &str) -> String {
        parse(text).unwrap().addresses.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
    }

    #[test]
    fn pasted_forms_equal_the_clean_one() {
        for text in
            ["PLAINTEXT://b:9092", "plaintext://b:9092/", "['b:9092']", "\"b:9092\"", "b:9092\r", "b", "b,b:9092,"]
        {
            assert_eq!(clean(text), "b:9092", "{text}");
        }
        for text in ["a:1, b:2", "a:1 b:2", "[\"a:1\",\"b:2\"]", "[a:1, b:2]", "a:1;b:2", "a:1,\n  b:2\n"] {
            assert_eq!(clean(text), "a:1,b:2", "{text}");
        }
        assert_eq!(clean("[::1]"), "[::1]:9092");
        assert_eq!(clean("[::1]:1,[::2]"), "[::1]:1,[::2]:9092");
        assert_eq!(clean("['[::1]:1']"), "[::1]:1");
    }

    #[test]
    fn doubtful_forms_are_rejected() {
        for text in
            ["b:", ":9092", "9092", "b:0", "b:65536", "b:x", "::1", "b:1/path", "b: 9092", "[]", "${B}", "<host>:1"]
        {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn credentials_are_never_cited() {
        for text in [
            "SASL_SSL://user:hunter2@b:1",
            "SSL://u:hunter2",
            "u:hunter2, x@b:1",
            "Endpoint=sb://b/;SharedAccessKey=hunter2",
        ] {
            assert!(!parse(text).unwrap_err().to_string().contains("hunter2"));
        }
    }
}
