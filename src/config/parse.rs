//! The values of the gate's own variables that are more than one scalar.

use tracing::level_filters::LevelFilter;

use super::scalar;
use crate::check::{Code, WarnOnly};
use crate::config::Listen;
use crate::contract::Key;
use crate::gate::Timeout;
use crate::model::Mode;
use crate::text::cited;

pub fn mode(text: &str) -> Result<Mode, String> {
    if text.eq_ignore_ascii_case("ci") {
        return Err("`ci` has two readings: a smoke step against a real cluster wants `prod`, and a throwaway \
                    cluster whose topics should be created wants `dev`"
            .to_owned());
    }
    scalar::word(
        text,
        &[
            ("prod", Mode::Prod),
            ("production", Mode::Prod),
            ("dry-run", Mode::DryRun),
            ("dev", Mode::Dev),
            ("development", Mode::Dev),
        ],
    )
}

pub fn timeout(text: &str) -> Result<Timeout, String> {
    scalar::word(text, &[("once", Timeout::Once), ("forever", Timeout::Forever)]).or_else(|_| {
        let duration = scalar::positive_duration(text);
        duration.map(Timeout::Within).map_err(|why| format!("{why}. `once` and `forever` are allowed too"))
    })
}

pub fn warn_only(text: &str) -> Result<WarnOnly, String> {
    const OPTIONAL: &str = "To pass without a topic, give it optional=true in the contract";
    let codes = [Code::NoLeader, Code::LeaderUnreachable, Code::BelowMinIsr].map(|code| (code.name(), code));
    scalar::word(text, &codes).map(WarnOnly::Code).or_else(|_| match Key::parse(text) {
        Ok(Key::Optional) => Err(format!("{} is never a finding. {OPTIONAL}", cited(text))),
        Ok(key) => Ok(WarnOnly::Key(key)),
        Err(_) if text.eq_ignore_ascii_case("missing") => Err(format!("`missing` is an unknown key here. {OPTIONAL}")),
        Err(why) => Err(format!("{why}. The codes no-leader, leader-unreachable and below-min-isr are allowed too")),
    })
}

pub fn listen(text: &str) -> Result<Listen, String> {
    let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
    let host = match host {
        "" => Some(None),
        "localhost" => Some(Some([127, 0, 0, 1].into())),
        _ => format!("{host}:1").parse::<std::net::SocketAddr>().ok().map(|address| Some(address.ip())),
    };
    match (host, port.parse()) {
        (Some(host), Ok(port @ 1..)) => Ok(Listen { host, port }),
        _ => Err(format!(
            "{} is not a port, with or without an IP address: :9466, 127.0.0.1:9466, [::1]:9466",
            cited(text)
        )),
    }
}

pub fn log_level(text: &str) -> Result<LevelFilter, String> {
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
