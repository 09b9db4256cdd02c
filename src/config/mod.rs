//! From variables and client properties to typed settings, with all mistakes at once.

pub mod addresses;
pub mod client;
mod environment;
mod folders;
mod listen;
mod scalar;
mod topics;
mod variables;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use tracing::level_filters::LevelFilter;

pub use environment::Environment;
pub use listen::Listen;
pub use variables::VARIABLES;
use variables::Variables;

use crate::check::{Code, Rules, Strictness, WarnOnly};
use crate::contract::{Contract, Key};
use crate::gate::{Policy, Timeout};
use crate::kafka::Endpoint;
use crate::model::{Caller, InputErrors, Mode};
use crate::report::Format;
use crate::text::cited;
use crate::transport::files::Files;

/// What every command needs, even to report a mistake. Reading these touches no file.
pub struct Settings {
    /// Nothing when it was refused.
    pub mode: Option<Mode>,
    pub policy: Policy,
    pub rules: Rules,
    pub format: Format,
    pub log: LevelFilter,
    pub allows_colour: bool,
    pub termination_log: PathBuf,
    pub listen: Listen,
    pub watch_interval: Duration,
    replica_cap: Option<usize>,
    files: Files,
    variables: Variables,
    environment: Environment,
}

impl Settings {
    pub fn read(environment: Environment, started: Instant, errors: &mut InputErrors) -> Self {
        let variables = Variables::read(&environment, errors);
        let before = errors.count();
        let mode = variables.mode.read(errors, mode);
        let mode = (errors.count() == before).then_some(mode);
        let policy = policy(&variables, errors);
        Self {
            mode,
            policy,
            rules: rules(&variables, errors),
            format: variables.output.read(errors, |text| scalar::word(text, &Format::NAMES)),
            log: variables.log.read(errors, |text| log_level(text).map(Some)).unwrap_or(LevelFilter::INFO),
            allows_colour: environment.ambient("NO_COLOR").is_none() && environment.ambient("TERM") != Some("dumb"),
            termination_log: variables.termination_log.read(errors, |path| Ok(path.into())),
            listen: variables.listen.read(errors, listen),
            watch_interval: variables.watch_interval.read(errors, scalar::positive_duration),
            replica_cap: variables.dev_max_replicas.read(errors, |text| scalar::count(text).map(Some)),
            files: Files { deadline: policy.timeout.duration().map(|timeout| started + timeout) },
            variables,
            environment,
        }
    }

    pub fn contract(&self, errors: &mut InputErrors) -> Contract {
        let mut contract = topics::contract(&self.variables, &self.environment, self.files, errors);
        if let Some(cap) = self.replica_cap.filter(|_| self.mode != Some(Mode::Prod)) {
            contract.cap_replicas(cap);
        }
        contract
    }

    /// Reads every connection setting, as `endpoint` does, but needs no address.
    pub fn caller(&self, errors: &mut InputErrors) -> Caller {
        client::endpoint(&self.environment, self.files, client::Need::NoAddress, errors).caller
    }

    /// Like `endpoint`, for a later reading of the files, with a deadline of its own.
    pub fn endpoint_from(&self, files: Files, errors: &mut InputErrors) -> Endpoint {
        client::endpoint(&self.environment, files, client::Need::Address, errors)
    }

    pub fn endpoint(&self, errors: &mut InputErrors) -> Endpoint {
        self.endpoint_from(self.files, errors)
    }
}

fn mode(text: &str) -> Result<Mode, String> {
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

fn policy(variables: &Variables, errors: &mut InputErrors) -> Policy {
    Policy {
        timeout: variables.timeout.read(errors, timeout),
        request_timeout: variables.request_timeout.read(errors, scalar::positive_duration),
        grace: variables.grace.read(errors, scalar::duration),
        retry_interval: variables.retry_interval.read(errors, scalar::positive_duration),
        strictness: match variables.strict.read(errors, scalar::flag) {
            true => Strictness::WarningsFail,
            false => Strictness::WarningsPass,
        },
    }
}

fn timeout(text: &str) -> Result<Timeout, String> {
    scalar::word(text, &[("once", Timeout::Once), ("forever", Timeout::Forever)]).or_else(|_| {
        let duration = scalar::positive_duration(text);
        duration.map(Timeout::Within).map_err(|why| format!("{why}. `once` and `forever` are allowed too"))
    })
}

fn rules(variables: &Variables, errors: &mut InputErrors) -> Rules {
    let cluster_id = &variables.cluster_id;
    if cluster_id.exact.is_some() && cluster_id.given().is_none() {
        errors.add(&cluster_id.location, "is empty, so it would protect nothing; give the id or unset the variable");
    }
    Rules {
        cluster_id: cluster_id.read(errors, |id| Ok(Some(id.to_owned()))),
        min_brokers: variables.min_brokers.read(errors, scalar::count),
        dials_leaders: variables.dial_leaders.read(errors, scalar::flag),
        warn_only: variables.warn_only.read(errors, |text| scalar::items(text).map(excuse).collect()),
    }
}

fn excuse(text: &str) -> Result<WarnOnly, String> {
    const OPTIONAL: &str = "To pass without a topic, give it optional=true in the contract";
    let codes = [Code::NoLeader, Code::LeaderUnreachable, Code::BelowMinIsr].map(|code| (code.name(), code));
    scalar::word(text, &codes).map(WarnOnly::Code).or_else(|_| match Key::parse(text) {
        Ok(Key::Optional) => Err(format!("{} is never a finding. {OPTIONAL}", cited(text))),
        Ok(key) => Ok(WarnOnly::Key(key)),
        Err(_) if text.eq_ignore_ascii_case("missing") => Err(format!("`missing` is an unknown key here. {OPTIONAL}")),
        Err(why) => Err(format!("{why}. The codes no-leader, leader-unreachable and below-min-isr are allowed too")),
    })
}

fn listen(text: &str) -> Result<Listen, String> {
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

fn log_level(text: &str) -> Result<LevelFilter, String> {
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
