//! The values of the gate's own variables that are more than one scalar.

use std::net::{Ipv4Addr, SocketAddr};

use tracing::level_filters::LevelFilter;

use super::scalar::{self, DurationError, WordError};
use crate::check::{Code, WarnOnly};
use crate::config::{Listen, LogFormat};
use crate::contract::Key;
use crate::gate::Timeout;
use crate::model::{Mode, is_name_character};
use crate::text::cited;
use crate::transport::proxy::{Proxy, ProxyUrlError};

const USE_OPTIONAL: &str = "To pass without a topic, give it optional=true in the contract";

#[derive(Debug, thiserror::Error)]
pub enum ModeError {
    #[error(
        "`ci` has two readings: a smoke step against a real cluster wants `prod`, and a throwaway \
         cluster whose topics should be created wants `dev`"
    )]
    Ci,
    #[error(transparent)]
    Unknown(#[from] WordError),
}

#[derive(Debug, thiserror::Error)]
#[error("{0}. `once` and `forever` are allowed too")]
pub struct TimeoutError(DurationError);

#[derive(Debug, thiserror::Error)]
pub enum WarnOnlyError {
    #[error("{} is never a finding. {USE_OPTIONAL}", cited(.0))]
    Optional(String),
    #[error("`missing` is an unknown key here. {USE_OPTIONAL}")]
    Missing,
    #[error(
        "{0}. The codes no-leader, leader-unreachable, below-min-isr, coordinator-unavailable and unreachable are allowed too"
    )]
    Unknown(Box<dyn std::error::Error>),
}

#[derive(Debug, thiserror::Error)]
#[error("{} is not a port, with or without an IP address: :9466, 127.0.0.1:9466, [::1]:9466", cited(.0))]
pub struct ListenError(String);

#[derive(Debug, thiserror::Error)]
#[error("{} is not a count; write `partitions`, `replicas` or `partitions,replicas`", cited(.0))]
pub struct AtLeastError(String);

#[derive(Debug, thiserror::Error)]
pub enum ProxyError {
    #[error("holds a login, which other users could read in the list of processes; set PREFLIGHT_HTTP_PROXY instead")]
    LoginInFlag,
    #[error(transparent)]
    Url(#[from] ProxyUrlError),
}

#[derive(Debug, thiserror::Error)]
pub enum OwnsError {
    #[error("{} is a pattern; give only the start of the names, as in `shop.`", cited(.0))]
    Pattern(String),
    #[error("{} may hold only A-Z a-z 0-9 . _ -, as a topic's name does", cited(.0))]
    Character(String),
    #[error("holds no prefix; give the start of the names, as in `shop.`")]
    Empty,
}

pub fn mode(text: &str) -> Result<Mode, ModeError> {
    if text.eq_ignore_ascii_case("ci") {
        return Err(ModeError::Ci);
    }
    let modes = [
        ("prod", Mode::Prod),
        ("production", Mode::Prod),
        ("dry-run", Mode::DryRun),
        ("dev", Mode::Dev),
        ("development", Mode::Dev),
    ];
    Ok(scalar::word(text, &modes)?)
}

pub fn timeout(text: &str) -> Result<Timeout, TimeoutError> {
    if let Ok(timeout) = scalar::choice(text, &[("once", Timeout::Once), ("forever", Timeout::Forever)]) {
        return Ok(timeout);
    }
    scalar::positive_duration(text).map(Timeout::Within).map_err(TimeoutError)
}

pub fn warn_only(text: &str) -> Result<WarnOnly, WarnOnlyError> {
    let codes = [Code::NoLeader, Code::LeaderUnreachable, Code::BelowMinIsr, Code::CoordinatorUnavailable];
    if let Ok(code) = scalar::choice(text, &codes.map(|code| (code.name(), code))) {
        return Ok(WarnOnly::Code(code));
    }
    if text.eq_ignore_ascii_case(Code::Unreachable.name()) {
        return Ok(WarnOnly::Unreachable);
    }
    match Key::parse(text) {
        Ok(Key::Optional) => Err(WarnOnlyError::Optional(text.to_owned())),
        Ok(key) => Ok(WarnOnly::Key(key)),
        Err(_) if text.eq_ignore_ascii_case("missing") => Err(WarnOnlyError::Missing),
        Err(error) => Err(WarnOnlyError::Unknown(error.into())),
    }
}

pub fn at_least(text: &str) -> Result<Vec<Key>, AtLeastError> {
    let mut keys = Vec::new();
    for item in scalar::items(text) {
        match Key::known(item) {
            Some(key @ (Key::Partitions | Key::Replicas)) => keys.push(key),
            None if item.eq_ignore_ascii_case("both") => keys.extend([Key::Partitions, Key::Replicas]),
            _ => return Err(AtLeastError(item.to_owned())),
        }
    }
    keys.sort();
    keys.dedup();
    Ok(keys)
}

pub fn owned_prefixes(text: &str) -> Result<Vec<String>, OwnsError> {
    let mut prefixes = Vec::new();
    for item in scalar::items(text) {
        if item.starts_with(['/', '^']) || item.contains('*') {
            return Err(OwnsError::Pattern(item.to_owned()));
        }
        if !item.chars().all(is_name_character) {
            return Err(OwnsError::Character(item.to_owned()));
        }
        prefixes.push(item.to_owned());
    }
    if prefixes.is_empty() {
        return Err(OwnsError::Empty);
    }
    prefixes.sort();
    prefixes.dedup();
    Ok(prefixes)
}

pub fn listen(text: &str) -> Result<Listen, ListenError> {
    let invalid = || ListenError(text.to_owned());
    let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
    let Ok(port @ 1..) = port.parse() else { return Err(invalid()) };
    let host = match host {
        "" => None,
        "localhost" => Some(Ipv4Addr::LOCALHOST.into()),
        _ => {
            // Only a socket address is parsed with brackets round IPv6.
            let address: SocketAddr = format!("{host}:{port}").parse().map_err(|_| invalid())?;
            Some(address.ip())
        }
    };
    Ok(Listen { host, port })
}

pub fn log_level(text: &str) -> Result<LevelFilter, WordError> {
    let levels = [
        ("off", LevelFilter::OFF),
        ("error", LevelFilter::ERROR),
        ("warn", LevelFilter::WARN),
        ("info", LevelFilter::INFO),
        ("debug", LevelFilter::DEBUG),
        ("trace", LevelFilter::TRACE),
    ];
    scalar::word(text, &levels)
}

pub fn log_format(text: &str) -> Result<LogFormat, WordError> {
    scalar::word(text, &[("text", LogFormat::Text), ("json", LogFormat::Json)])
}

pub fn http_proxy(url: &str, is_flag: bool) -> Result<Proxy, ProxyError> {
    if is_flag && url.contains('@') {
        return Err(ProxyError::LoginInFlag);
    }
    Ok(Proxy::parse(url)?)
}
