//! The latest check in Prometheus's text format. Its labels are legal topic names and fixed words, so none needs escaping.

use std::collections::BTreeMap;
use std::time::Duration;

use super::json::severity;
use crate::report::{Outcome, Status};

#[derive(Clone, Copy)]
pub struct Timing {
    /// From the Unix epoch.
    pub ended: Duration,
    pub took: Duration,
}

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
        gauge(
            "ready",
            "Whether the contract held at the latest check.",
            [format!(" {}", u8::from(outcome.is_ready()))],
        ),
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

fn gauge(name: &str, help: &str, samples: impl IntoIterator<Item = String>) -> String {
    let name = format!("topic_preflight_{name}");
    let mut text = format!("# HELP {name} {help}\n# TYPE {name} gauge\n");
    text.extend(samples.into_iter().map(|sample| format!("{name}{sample}\n")));
    text
}
