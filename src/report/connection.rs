//! The connection as it was understood, which `validate` shows.

use crate::model::{Caller, Location, Principal};
use crate::text::{listed, printable};

/// One line for each part, with where it was set.
pub fn lines(caller: &Caller) -> String {
    let line = |part: &str, value: &str, source: &Option<Location>| match source {
        Some(location) => format!("{part:10} {}   (from {location})\n", printable(value)),
        None => format!("{part:10} {}\n", printable(value)),
    };
    let sources = &caller.sources;
    let servers = if caller.bootstrap.is_empty() { "not set".to_owned() } else { listed(&caller.bootstrap) };
    let mut text = line("servers", &servers, &sources.bootstrap);
    text += &line("protocol", caller.security_protocol, &sources.security_protocol);
    if let Some(mechanism) = caller.sasl_mechanism {
        text += &line("mechanism", mechanism, &sources.sasl_mechanism);
    }
    let user = match &caller.principal {
        Principal::User(name) | Principal::Certificate(name) => name,
        Principal::Anonymous => "none",
        Principal::Unknown | Principal::Iam => "the one that the broker derives from the login",
    };
    text + &line("user", user, &sources.principal)
}
