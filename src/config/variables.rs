//! The gate's own variables, each declared once. Flags, help and completions come from this list, and a
//! test holds the reference page to it.

use std::fmt::Display;

use Group::{Connection, Contract, Output, Sidecar, Verdict, Waiting};
use Takes::{List, One, Path, Paths, Switch, Word};
use serde::Deserialize;

use super::Environment;
use super::scalar::bare;
use crate::model::{InputErrors, Location};
use crate::text::{did_you_mean, nearest, reject_placeholder};

const PREFIX: &str = "PREFLIGHT_";

pub struct Declared {
    pub name: &'static str,
    pub default: &'static str,
    pub group: Group,
    pub takes: Takes,
    pub meaning: &'static str,
}

/// What a setting is about. It is the setting's heading in the help.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    Contract,
    Connection,
    Verdict,
    Waiting,
    Output,
    Sidecar,
}

/// What a setting's flag takes. `One` and `List` hold what the help calls the value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Takes {
    One(&'static str),
    /// Items with commas between them. The flag may be repeated.
    List(&'static str),
    Path,
    /// A list of paths.
    Paths,
    /// Holds the words that a shell completes. The parser may know more.
    Word(&'static [&'static str]),
    /// `true` or `false`. The flag alone means `true`.
    Switch,
}

/// The two of the client's variables that have a flag. No flag takes a secret.
pub const CLIENT_VARIABLES: &[Declared] = &[
    Declared {
        name: "KAFKA_BOOTSTRAP_SERVERS",
        default: "",
        group: Connection,
        takes: List("SERVERS"),
        meaning: "One or more of `host:port`, comma-separated",
    },
    Declared {
        name: "KAFKA_PROPERTIES_FILE",
        default: "",
        group: Connection,
        takes: Path,
        meaning: "The application's client properties, for TLS and the login",
    },
];

macro_rules! declare {
    ($($field:ident: $name:literal = $default:literal, $group:ident, $takes:expr, $meaning:literal;)*) => {
        pub const VARIABLES: &[Declared] =
            &[$(Declared { name: $name, default: $default, group: $group, takes: $takes, meaning: $meaning }),*];

        #[derive(Default, Deserialize)]
        struct Raw { $($field: Option<String>),* }

        pub struct Variables { $(pub $field: Variable),* }

        impl Variables {
            fn new(raw: Raw, environment: &Environment) -> Self {
                Self {
                    $($field: Variable { location: environment.location($name), default: $default, exact: raw.$field }),*
                }
            }
        }
    };
}

declare! {
    topics: "PREFLIGHT_TOPICS" = "", Contract, One("CONTRACT"),
        "The contract: the required topics";
    topics_file: "PREFLIGHT_TOPICS_FILE" = "", Contract, Paths,
        "Files or folders, comma-separated: contract text, or the topic files of Strimzi and other tools. Adds to `PREFLIGHT_TOPICS`";
    defaults: "PREFLIGHT_DEFAULTS" = "", Contract, One("REQUIREMENTS"),
        "Requirements for every topic that does not state that key";
    overrides: "PREFLIGHT_OVERRIDES" = "", Contract, One("REQUIREMENTS"),
        "Requirements for every topic, in place of what it states";
    topic_prefix: "PREFLIGHT_TOPIC_PREFIX" = "", Contract, One("PREFIX"),
        "Put before every topic name and pattern of the contract";
    only: "PREFLIGHT_ONLY" = "", Contract, List("NAMES"),
        "Names or `/patterns/`, before the prefix: keeps only these topics from the files";
    owns: "PREFLIGHT_OWNS" = "", Contract, List("PREFIXES"),
        "Topic-name prefixes, as on the cluster. A topic under one that the contract does not name is the warning `undeclared`";
    at_least: "PREFLIGHT_AT_LEAST" = "", Contract, List("KEYS"),
        "`partitions`, `replicas` or both: exact counts are read as lower bounds";
    dev_max_replicas: "PREFLIGHT_DEV_MAX_REPLICAS" = "", Contract, One("COUNT"),
        "In `dev` and `dry-run`, caps replicas and min ISR, for a small cluster";

    framework: "PREFLIGHT_FRAMEWORK" = "", Connection, Word(&["spring", "quarkus"]),
        "`spring` or `quarkus`: read the connection, group and transactional id as that framework would";
    app_config: "PREFLIGHT_APP_CONFIG" = "", Connection, Paths,
        "The framework's `.properties` or YAML files, comma-separated. A later one wins";
    cluster_id: "PREFLIGHT_CLUSTER_ID" = "", Connection, One("ID"),
        "Fail, and change nothing, on any other cluster";
    dial_leaders: "PREFLIGHT_DIAL_LEADERS" = "true", Connection, Switch,
        "`false` trusts metadata, for a gate that is not on the application's network";
    http_proxy: "PREFLIGHT_HTTP_PROXY" = "", Connection, One("URL"),
        "A proxy for HTTPS token services, as `http://HOST:PORT`. `HTTPS_PROXY` is not used";

    mode: "PREFLIGHT_MODE" = "prod", Verdict, Word(&["prod", "dev", "dry-run"]),
        "`prod` only reads. `dev` creates and repairs topics. `dry-run` shows what `dev` would do";
    min_brokers: "PREFLIGHT_MIN_BROKERS" = "1", Verdict, One("COUNT"),
        "Brokers that the cluster must list. Setting it allows a gate with no contract";
    warn_only: "PREFLIGHT_WARN_ONLY" = "", Verdict, List("KEYS"),
        "Keys that only warn, or `no-leader`, `leader-unreachable`, `below-min-isr`, `coordinator-unavailable` and `unreachable`";
    enforce: "PREFLIGHT_ENFORCE" = "true", Verdict, Switch,
        "`false` only reports: `check` waits for the grace at most and then lets the application start";
    strict: "PREFLIGHT_STRICT" = "false", Verdict, Switch,
        "`true` waits for warnings too, then fails with exit 1";
    sample: "PREFLIGHT_SAMPLE" = "200", Verdict, One("COUNT"),
        "Newest records read from each partition, for `partitioner` and `audit`";

    timeout: "PREFLIGHT_TIMEOUT" = "60s", Waiting, One("DURATION"),
        "Deadline for the whole run. `once`: no waiting, and 60s at most. `forever`: none";
    request_timeout: "PREFLIGHT_REQUEST_TIMEOUT" = "5s", Waiting, One("DURATION"),
        "Bound on each look-up, connection, handshake and request";
    grace: "PREFLIGHT_GRACE" = "10s", Waiting, One("DURATION"),
        "How long a definite wrong answer may last before the gate gives up. `0`: at once";
    retry_interval: "PREFLIGHT_RETRY_INTERVAL" = "500ms", Waiting, One("DURATION"),
        "Longest pause between attempts";

    output: "PREFLIGHT_OUTPUT" = "text", Output, Word(&["text", "json", "github"]),
        "`text`, `json`, or `github` for text with annotations and a step summary";
    log: "PREFLIGHT_LOG" = "info", Output, Word(&["off", "error", "warn", "info", "debug", "trace"]),
        "Progress on stderr: `off`, `error`, `warn`, `info`, `debug` or `trace`";
    log_format: "PREFLIGHT_LOG_FORMAT" = "text", Output, Word(&["text", "json"]),
        "`json`: one object a line on stderr, with `timestamp`, `level` and `message`";
    junit_file: "PREFLIGHT_JUNIT_FILE" = "", Output, Path,
        "Also writes a JUnit XML report there, with a test case for each resource";
    termination_log: "PREFLIGHT_TERMINATION_LOG" = "/dev/termination-log", Output, Path,
        "On failure the reason goes here, if the file exists";

    listen: "PREFLIGHT_LISTEN" = ":9466", Sidecar, One("ADDRESS"),
        "For `watch` and `probe`. With no host, IPv4 and IPv6 both";
    watch_interval: "PREFLIGHT_WATCH_INTERVAL" = "30s", Sidecar, One("DURATION"),
        "Pause between the checks of `watch`, once the contract has held";
}

pub struct Variable {
    pub location: Location,
    default: &'static str,
    pub exact: Option<String>,
}

impl Variable {
    /// The value without the spaces and quotes round it. An empty variable counts as unset.
    pub fn given(&self) -> Option<&str> {
        self.exact.as_deref().map(bare).filter(|value| !value.is_empty())
    }

    /// The parsed value, or the parsed default if the variable is unset.
    ///
    /// `None` after an error, and for an unset variable that has no default.
    pub fn try_read<T, E: Display>(&self, errors: &mut InputErrors, parse: impl Fn(&str) -> Result<T, E>) -> Option<T> {
        let Some(text) = self.given() else { return self.parse_default(parse) };
        errors.take(&self.location, reject_placeholder(text))?;
        errors.take(&self.location, parse(text))
    }

    /// Like `try_read`, but after an error the default stands in, so that the other settings are still reported.
    pub fn read<T: Default, E: Display>(&self, errors: &mut InputErrors, parse: impl Fn(&str) -> Result<T, E>) -> T {
        self.try_read(errors, &parse).or_else(|| self.parse_default(parse)).unwrap_or_default()
    }

    fn parse_default<T, E>(&self, parse: impl Fn(&str) -> Result<T, E>) -> Option<T> {
        if self.default.is_empty() { None } else { parse(self.default).ok() }
    }
}

impl Variables {
    pub fn read(environment: &Environment, errors: &mut InputErrors) -> Self {
        refuse_unknown(environment, errors);
        // envy stops at its first error and cites values, so it gets only known names, as plain text.
        let given = VARIABLES.iter().filter_map(|Declared { name, .. }| {
            Some(((*name).to_owned(), environment.setting(name, errors)?.to_owned()))
        });
        let raw = envy::prefixed(PREFIX).from_iter::<_, Raw>(given).map_err(|error| error.to_string());
        let raw = errors.take(&Location::new("environment"), raw).unwrap_or_default();
        Self::new(raw, environment)
    }
}

fn refuse_unknown(environment: &Environment, errors: &mut InputErrors) {
    let known = || VARIABLES.iter().map(|declared| declared.name);
    let ours = environment.names().filter(|name| name.starts_with(PREFIX) && environment.ambient(name).is_some());
    for name in ours.filter(|name| !known().any(|known| known == *name) && !is_service_link(name)) {
        let meant = nearest(&name.to_ascii_uppercase(), known(), usize::MAX);
        errors.add(&Location::new(name), format!("unknown variable{}", did_you_mean(meant)));
    }
}

/// Kubernetes injects these for every Service whose name begins with `preflight`.
fn is_service_link(name: &str) -> bool {
    let is_numbered = |rest: &str| rest.split_once('_').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    name.ends_with("_PORT")
        || name.ends_with("_SERVICE_HOST")
        || name.contains("_SERVICE_PORT")
        || name.split("_PORT_").skip(1).any(is_numbered)
}
