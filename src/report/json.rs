//! The JSON report. Fields may be added; those here keep their names and meanings.

use serde::Serialize;

use super::hints::{cost, hint};
use crate::check::{Finding, Problem, Severity};
use crate::model::Source;
use crate::report::{Outcome, Status};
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
    notes: Vec<String>,
    contract: Option<&'a [String]>,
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
struct Cluster<'a> {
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
}

pub fn render(outcome: &Outcome) -> String {
    let cluster = outcome.cluster.as_ref().map(|cluster| Cluster {
        id: cluster.id.as_deref(),
        brokers: cluster.brokers.iter().map(|one| Broker { id: one.id, address: one.address.to_string() }).collect(),
    });
    let topics = outcome.verdicts().into_iter().map(|verdict| Topic {
        name: verdict.name.as_str(),
        status: match verdict.status {
            Status::Ok => "ok",
            Status::Warning => "warning",
            Status::Failed => "failed",
            Status::Unchecked => "unchecked",
        },
    });
    let changes = outcome.changes.iter().map(|(change, fate)| Change {
        action: change.action.name(),
        topic: change.topic.as_str(),
        applied: fate.is_applied(),
        detail: change.action.to_string(),
        note: cost(&change.action),
    });
    let report = Report {
        schema: 1,
        ready: outcome.is_ready(),
        exit_code: outcome.exit().code(),
        mode: outcome.mode.map(|mode| mode.name()),
        elapsed_ms: outcome.elapsed.as_millis(),
        cluster,
        topics: topics.collect(),
        findings: outcome.findings.iter().chain(&outcome.fixable).map(|finding| entry(finding, outcome)).collect(),
        changes: changes.collect(),
        notes: outcome.notes(),
        contract: outcome.understood.as_deref(),
    };
    let json = serde_json::to_string(&report).expect("plain structures always serialize");
    // JSON allows these as they are, but a terminal acts on them.
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        match is_unprintable(c) {
            true => safe += &format!("\\u{:04x}", u32::from(c)),
            false => safe.push(c),
        }
    }
    defuse(safe, r"#\u0023") + "\n"
}

fn entry<'a>(finding: &'a Finding, outcome: &Outcome) -> Entry<'a> {
    let problem = &finding.problem;
    let (expected, actual) = problem.expected_and_actual();
    Entry {
        severity: severity(finding.severity),
        code: problem.code().name(),
        topic: finding.topic.as_ref().map(|name| name.as_str()),
        partitions: problem
            .partitions()
            .map(|partitions| &partitions.numbers[..])
            .filter(|numbers| !numbers.is_empty()),
        broker: match problem {
            Problem::NotServing { broker, .. } | Problem::LeaderUnreachable { broker, .. } => Some(*broker),
            _ => None,
        },
        key: problem.key().map(|key| key.to_string()),
        expected,
        actual,
        source: match problem {
            Problem::Config { source, .. } | Problem::MinIsrAboveReplicas { source, .. } => {
                Some(if *source == Source::Topic { "topic" } else { "inherited" })
            }
            _ => None,
        },
        message: finding.message(),
        hint: hint(finding, outcome).map(|hint| match hint.note {
            // As a comment, so that the whole can still be pasted into a shell.
            Some(note) => format!("{} # {note}", hint.fix),
            None => hint.fix,
        }),
    }
}

pub(super) fn severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}
