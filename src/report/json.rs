//! The JSON report. Fields may be added; those here keep their names and meanings.

use std::borrow::Cow;
use std::time::Duration;

use serde::Serialize;

use super::hints::{Hint, Hints, cost};
use super::{CommandResult, Outcome, Status};
use crate::check::{Finding, Severity};
use crate::model::{ConfigSource, KeyAnalysis, Location};
use crate::text::{defuse, is_unprintable};

#[derive(Serialize)]
struct Report<'a> {
    schema: u8,
    ready: bool,
    exit_code: u8,
    mode: Option<&'static str>,
    elapsed_ms: u128,
    cluster: Option<Cluster<'a>>,
    topics: Vec<Topic<'a>>,
    findings: Vec<Entry<'a>>,
    changes: Vec<Change<'a>>,
    notes: &'a [String],
    contract: Option<Vec<String>>,
    connection: Option<Connection>,
    /// Only `smoke` gives this field.
    #[serde(skip_serializing_if = "Option::is_none")]
    round_trips: Option<Vec<RoundTrip>>,
}

#[derive(Serialize)]
struct RoundTrip {
    broker: i32,
    write_ms: f64,
    read_ms: f64,
}

#[derive(Serialize)]
struct Connection {
    bootstrap_servers: Vec<String>,
    security_protocol: &'static str,
    sasl_mechanism: Option<&'static str>,
    principal: Option<String>,
    /// Only `validate` gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    sources: Option<Sources>,
}

/// The variable, or the file and line, that set each part of the connection.
#[derive(Serialize)]
struct Sources {
    bootstrap_servers: Option<String>,
    security_protocol: Option<String>,
    sasl_mechanism: Option<String>,
    principal: Option<String>,
}

#[derive(Serialize)]
struct Change<'a> {
    action: &'static str,
    topic: &'a str,
    applied: Option<bool>,
    detail: String,
    note: Option<&'static str>,
}

#[derive(Serialize)]
pub(super) struct Cluster<'a> {
    id: Option<&'a str>,
    brokers: Vec<Broker>,
}

#[derive(Serialize)]
struct Broker {
    id: i32,
    address: String,
}

#[derive(Serialize)]
struct Topic<'a> {
    name: &'a str,
    status: &'static str,
    #[serde(flatten)]
    keys: Option<Keys>,
}

/// Only `audit` gives these fields.
#[derive(Serialize)]
struct Keys {
    partitioner: Option<&'static str>,
    sampled: Option<usize>,
    split_keys: Option<usize>,
}

#[derive(Serialize)]
struct Entry<'a> {
    severity: &'static str,
    code: &'static str,
    topic: Option<&'a str>,
    partitions: Option<&'a [i32]>,
    broker: Option<i32>,
    key: Option<String>,
    expected: Option<String>,
    actual: Option<String>,
    source: Option<&'static str>,
    message: String,
    hint: Option<String>,
    resource: Resource<'a>,
    command: Option<String>,
    file: Option<&'a str>,
    line: Option<usize>,
}

#[derive(Serialize)]
struct Resource<'a> {
    r#type: &'static str,
    name: Option<Cow<'a, str>>,
}

impl<'a> From<&'a crate::model::Cluster> for Cluster<'a> {
    fn from(cluster: &'a crate::model::Cluster) -> Self {
        let brokers = cluster.brokers.iter().map(|one| Broker { id: one.id, address: one.address.to_string() });
        Self { id: cluster.id.as_deref(), brokers: brokers.collect() }
    }
}

pub fn render(outcome: &Outcome) -> String {
    let cluster = outcome.cluster.as_ref().map(Cluster::from);
    let topics = outcome.verdicts().into_iter().map(|verdict| Topic {
        name: verdict.name.as_str(),
        keys: matches!(outcome.result, CommandResult::Audit(_)).then(|| keys(outcome.key_analysis(verdict.name))),
        status: match verdict.status {
            Status::Ok => "ok",
            Status::Warning => "warning",
            Status::Failed => "failed",
            Status::Unchecked => "unchecked",
        },
    });
    let changes = outcome.changes().iter().map(|(change, result)| Change {
        action: change.action.kind().name(),
        topic: change.topic.as_str(),
        applied: result.is_applied(),
        detail: change.action.to_string(),
        note: cost(&change.action),
    });
    let hints = Hints::new(outcome);
    let report = Report {
        schema: 1,
        ready: outcome.is_ready(),
        exit_code: outcome.exit().code(),
        mode: outcome.mode.map(|mode| mode.name()),
        elapsed_ms: outcome.elapsed.as_millis(),
        cluster,
        topics: topics.collect(),
        findings: outcome.findings.iter().chain(outcome.fixable()).map(|finding| entry(finding, &hints)).collect(),
        changes: changes.collect(),
        notes: &outcome.notes,
        connection: connection(outcome),
        round_trips: round_trips(outcome),
        contract: match &outcome.result {
            CommandResult::Validate => Some(outcome.contract.lines()),
            _ => None,
        },
    };
    line(&report)
}

/// A value as one line of JSON that a terminal or a CI runner cannot act on.
pub fn line(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("plain structures always serialize");
    // JSON allows these as they are, but a terminal acts on them.
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if is_unprintable(c) {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    defuse(safe, r"#\u0023") + "\n"
}

fn round_trips(outcome: &Outcome) -> Option<Vec<RoundTrip>> {
    let CommandResult::Smoke(_, by_broker) = &outcome.result else { return None };
    let milliseconds = |time: Duration| time.as_micros() as f64 / 1000.0;
    let round_trips = by_broker.iter().map(|(&broker, times)| RoundTrip {
        broker,
        write_ms: milliseconds(times.write),
        read_ms: milliseconds(times.read),
    });
    Some(round_trips.collect())
}

fn keys(analysis: Option<&KeyAnalysis>) -> Keys {
    Keys {
        partitioner: analysis.and_then(|analysis| analysis.attribution.name()),
        sampled: analysis.map(|analysis| analysis.records),
        split_keys: analysis.map(|analysis| analysis.split_keys),
    }
}

/// `None` when the settings could not be read.
fn connection(outcome: &Outcome) -> Option<Connection> {
    if matches!(outcome.result, CommandResult::NotStarted) {
        return None;
    }
    let caller = &outcome.caller;
    let shown = |location: &Option<Location>| location.as_ref().map(ToString::to_string);
    let sources = Sources {
        bootstrap_servers: shown(&caller.sources.bootstrap),
        security_protocol: shown(&caller.sources.security_protocol),
        sasl_mechanism: shown(&caller.sources.sasl_mechanism),
        principal: shown(&caller.sources.principal),
    };
    Some(Connection {
        bootstrap_servers: caller.bootstrap.iter().map(ToString::to_string).collect(),
        security_protocol: caller.security_protocol,
        sasl_mechanism: caller.sasl_mechanism,
        principal: caller.principal.acl_name(),
        sources: matches!(outcome.result, CommandResult::Validate).then_some(sources),
    })
}

fn entry<'a>(finding: &'a Finding, hints: &Hints<'_>) -> Entry<'a> {
    let hint = hints.of(finding);
    let (file, line) = finding.location().and_then(Location::in_file).unzip();
    let details = finding.problem.details();
    Entry {
        severity: severity(finding.severity),
        code: finding.code().name(),
        topic: finding.topic().map(|name| name.as_str()),
        partitions: details.partitions.map(|partitions| &partitions.numbers[..]).filter(|numbers| !numbers.is_empty()),
        broker: details.broker.or(finding.resource.broker()),
        key: finding.problem.key().map(|key| key.to_string()),
        expected: details.expected,
        actual: details.actual,
        source: details.source.map(|source| match source {
            ConfigSource::Topic => "topic",
            ConfigSource::Inherited => "inherited",
        }),
        message: finding.message(),
        hint: hint.as_ref().map(with_notes),
        resource: Resource { r#type: finding.resource.type_name(), name: finding.resource.name() },
        command: hint.filter(|hint| hint.is_command).map(|hint| hint.fix),
        file,
        line,
    }
}

/// The notes follow as a comment, so that the whole can still be pasted into a shell.
fn with_notes(hint: &Hint) -> String {
    if hint.notes.is_empty() { hint.fix.clone() } else { format!("{} # {}", hint.fix, hint.notes.join("; ")) }
}

pub(super) fn severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}
