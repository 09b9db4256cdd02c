//! The sidecar's metrics in Prometheus's text format. Their labels are legal topic names and fixed words, so none
//! needs escaping.

use std::collections::BTreeMap;
use std::time::Duration;

use super::json::severity;
use crate::check::{Code, Finding};
use crate::model::ErrorKind;
use crate::report::{Outcome, Status};

#[derive(Clone, Copy)]
pub struct Timing {
    /// From the Unix epoch.
    pub ended: Duration,
    pub took: Duration,
}

/// What a check came to. Of several that apply, the first in this order wins.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
enum CheckResult {
    /// The connection's files could not be used, so nothing was contacted.
    Settings,
    /// A certificate, a login or a permission was refused.
    Refused,
    /// The cluster differs from the contract.
    Broken,
    /// The cluster answers, but a part that the contract needs is down.
    Unavailable,
    Unreachable,
    Ready,
}

impl CheckResult {
    const NAMES: [(&str, Self); 6] = [
        ("ready", Self::Ready),
        ("broken", Self::Broken),
        ("unavailable", Self::Unavailable),
        ("unreachable", Self::Unreachable),
        ("refused", Self::Refused),
        ("settings", Self::Settings),
    ];

    /// This is not the exit code, which is 1 for a stopped broker under `PREFLIGHT_STRICT`.
    fn of(outcome: &Outcome) -> Self {
        if outcome.is_ready() {
            return Self::Ready;
        }
        let outage = if outcome.cluster.is_some() { Self::Unavailable } else { Self::Unreachable };
        let of_finding = |finding: &Finding| match finding.code() {
            Code::Settings => Self::Settings,
            code if code.is_refusal() => Self::Refused,
            _ if is_outage(finding) => outage,
            _ => Self::Broken,
        };
        outcome.blocking_findings().map(of_finding).min().unwrap_or(outage)
    }
}

/// Whether brokers that are down or out of reach explain the finding.
fn is_outage(finding: &Finding) -> bool {
    match finding.code() {
        Code::Unreachable
        | Code::WrongProtocol
        | Code::TooFewBrokers
        | Code::NoLeader
        | Code::LeaderUnreachable
        | Code::CoordinatorUnavailable
        | Code::UnderReplicated
        | Code::ReplicaUnreachable
        | Code::OffsetsTopic
        | Code::TransactionTopic => true,
        // Each has a lasting form too, such as a min ISR above the number of replicas.
        Code::BelowMinIsr | Code::Unverifiable => finding.problem.is_retriable(),
        _ => false,
    }
}

/// Whether the check saw the cluster, or a broker refused it. A token service is not a broker.
fn is_reachable(outcome: &Outcome) -> bool {
    let mut errors = outcome.findings.iter().filter_map(|finding| finding.problem.client_error());
    outcome.cluster.is_some() || errors.any(|error| matches!(error.kind, ErrorKind::Tls(_) | ErrorKind::Login(_)))
}

/// The metrics that outlast a check.
#[derive(Clone, Default)]
pub struct ProcessMetrics {
    checks: BTreeMap<CheckResult, u64>,
    pub has_reload_failed: bool,
}

impl ProcessMetrics {
    pub fn count_check(&mut self, outcome: &Outcome) {
        *self.checks.entry(CheckResult::of(outcome)).or_default() += 1;
    }

    pub fn render(&self) -> String {
        let checks = CheckResult::NAMES
            .iter()
            .map(|(name, result)| format!("{{result=\"{name}\"}} {}", self.checks.get(result).unwrap_or(&0)));
        let version = format!("{{version=\"{}\"}} 1", env!("CARGO_PKG_VERSION"));
        [
            family("counter", "checks_total", "Checks, by their result.", checks),
            flag("contract_reload_success", "Whether the latest read of the contract worked.", !self.has_reload_failed),
            gauge("build_info", "The version of topic-preflight.", [version]),
        ]
        .concat()
    }
}

/// The metrics of the latest check.
pub fn render(outcome: &Outcome, timing: Option<Timing>) -> String {
    let mut counts = BTreeMap::new();
    for finding in &outcome.findings {
        *counts.entry((finding.problem.code().name(), severity(finding.severity))).or_insert(0) += 1;
    }
    let findings =
        counts.iter().map(|((code, severity), count)| format!("{{code=\"{code}\",severity=\"{severity}\"}} {count}"));
    let topics = outcome.verdicts().into_iter().map(|verdict| {
        format!("{{topic=\"{}\"}} {}", verdict.name, u8::from(matches!(verdict.status, Status::Ok | Status::Warning)))
    });
    let seconds = |time: Option<Duration>| time.map(|time| format!(" {:.3}", time.as_secs_f64()));
    [
        flag("ready", "Whether the contract held at the latest check.", outcome.is_ready()),
        flag("cluster_reachable", "Whether the latest check reached the cluster.", is_reachable(outcome)),
        gauge("topic_ok", "Whether the topic passed the latest check.", topics),
        gauge("findings", "Findings of the latest check.", findings),
        gauge(
            "last_check_timestamp_seconds",
            "When the latest check ended.",
            seconds(timing.map(|timing| timing.ended)),
        ),
        gauge("check_duration_seconds", "How long the latest check took.", seconds(timing.map(|timing| timing.took))),
    ]
    .concat()
}

fn flag(name: &str, help: &str, value: bool) -> String {
    gauge(name, help, [format!(" {}", u8::from(value))])
}

fn gauge(name: &str, help: &str, samples: impl IntoIterator<Item = String>) -> String {
    family("gauge", name, help, samples)
}

/// Each sample is the text that follows the metric's name: its labels and its value.
fn family(kind: &str, name: &str, help: &str, samples: impl IntoIterator<Item = String>) -> String {
    let name = format!("topic_preflight_{name}");
    let mut text = format!("# HELP {name} {help}\n# TYPE {name} {kind}\n");
    text.extend(samples.into_iter().map(|sample| format!("{name}{sample}\n")));
    text
}
