//! Bootstrap addresses, in the forms that people paste.

use std::net::Ipv6Addr;

use super::scalar::{bare, items};
use crate::model::Address;
use crate::text::{cited, reject_placeholder};

const DEFAULT_PORT: u16 = 9092;
const MAX_ADDRESSES: usize = 64;

#[derive(Debug, Default, PartialEq)]
pub struct Bootstrap {
    pub addresses: Vec<Address>,
    /// Whether a scheme, such as `SSL://`, says so.
    pub says_tls: bool,
    pub says_sasl: bool,
}

pub fn parse(text: &str) -> Result<Bootstrap, String> {
    // Before anything is cited. Event Hubs' connection string is often pasted here too.
    if text.contains(['@', '=', '?']) {
        return Err("holds credentials or options, which are not shown here; give host:port alone".to_owned());
    }
    reject_placeholder(text).map_err(|error| error.to_string())?;
    let text = bare(text);
    let is_ipv6 = |inner: &str| inner.split(']').next().is_some_and(|host| host.parse::<Ipv6Addr>().is_ok());
    let list = text.strip_prefix('[').filter(|inner| !is_ipv6(inner)).and_then(|inner| inner.strip_suffix(']'));
    let mut bootstrap = Bootstrap::default();
    for item in items(list.unwrap_or(text)) {
        let (scheme, rest) = item.split_once("://").unwrap_or(("", item));
        let scheme = scheme.to_ascii_lowercase();
        bootstrap.says_tls |= ["ssl", "tls", "https", "kafkas"].iter().any(|mark| scheme.contains(mark));
        bootstrap.says_sasl |= scheme.contains("sasl");
        let address = address(rest.trim_end_matches('/'), DEFAULT_PORT).map_err(|why| match rest.split_once(':') {
            // What is no port may be a password.
            Some((host, port)) if !port.bytes().all(|byte| byte.is_ascii_digit()) => {
                format!("{} {why}", cited(&format!("{host}:...")))
            }
            _ => format!("{} {why}", cited(item)),
        })?;
        if !bootstrap.addresses.contains(&address) {
            bootstrap.addresses.push(address);
        }
        if bootstrap.addresses.len() > MAX_ADDRESSES {
            return Err(format!("is past the limit of {MAX_ADDRESSES} addresses"));
        }
    }
    if bootstrap.addresses.is_empty() {
        return Err("names no address".to_owned());
    }
    Ok(bootstrap)
}

/// `host`, `host:port` or `[::1]:port`. The error completes a sentence that begins with the text.
pub fn address(text: &str, default_port: u16) -> Result<Address, &'static str> {
    let (host, port) = match text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((host, port)) => {
            (host.parse::<Ipv6Addr>().or(Err("has no IPv6 address in its brackets"))?.to_string(), port)
        }
        None if text.matches(':').count() > 1 => {
            return Err("has more than one `:`; an IPv6 address goes in brackets, as in [::1]:9092");
        }
        None => {
            let (host, port) = text.split_at(text.find(':').unwrap_or(text.len()));
            let is_name =
                host.len() <= 253 && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte));
            // A resolver would take a port that lost its host as a numeric address.
            if !is_name || host.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err("has no valid host name; write host:port");
            }
            (host.to_owned(), port)
        }
    };
    let port = match port {
        "" => Some(default_port),
        _ => port.strip_prefix(':').and_then(|digits| digits.parse().ok()).filter(|port| *port != 0),
    };
    Ok(Address { host, port: port.ok_or("has no port from 1 to 65535 after its host")? })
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
    fn doubtful_forms_are_refused() {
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
            assert!(!parse(text).unwrap_err().contains("hunter2"));
        }
    }
}
