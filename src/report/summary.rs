//! The last line of a report: the verdict, and whether anything was changed.

use crate::model::{ChangeResult, Exit};
use crate::report::{Outcome, Purpose, Status, Verdict};
use crate::text::counted;

pub fn count(verdicts: &[Verdict<'_>], status: Status) -> usize {
    verdicts.iter().filter(|verdict| verdict.status == status).count()
}

/// Its first words, and the rest.
pub fn summary(outcome: &Outcome, verdicts: &[Verdict<'_>]) -> (&'static str, String) {
    if outcome.exit() == Exit::Settings {
        let errors = counted(outcome.findings.len(), "mistake");
        return ("not started", format!("{errors} in the settings; nothing was contacted (see --help)"));
    }
    let word = match (outcome.purpose, outcome.exit(), outcome.is_ready()) {
        (Purpose::Check, _, true) => "ready",
        (Purpose::Check, Exit::Ready, false) => "would be ready",
        (Purpose::Check, ..) => "not ready",
        (Purpose::Delete, _, true) => "gone",
        (Purpose::Delete, Exit::Ready, false) => "would be gone",
        (Purpose::Delete, ..) => "not deleted",
        (Purpose::Validate, exit, _) => {
            let word = if exit == Exit::Ready { "valid" } else { "not valid" };
            return (word, format!("{}; nothing was contacted", counted(verdicts.len(), "topic")));
        }
        (Purpose::Describe, ..) => "not described",
    };
    let waited = match outcome.elapsed.as_secs_f64() {
        ..1.0 => String::new(),
        seconds => format!(" after {seconds:.0}s"),
    };
    let mode = outcome.mode.unwrap_or_default().name();
    (word, format!("{}{waited}; {} ({mode} mode)", state(outcome, verdicts), effect(outcome)))
}

fn state(outcome: &Outcome, verdicts: &[Verdict<'_>]) -> String {
    let all = counted(verdicts.len(), "topic");
    let blocks = |verdict: &&Verdict<'_>| verdict.findings.iter().any(|finding| finding.blocks(outcome.strictness));
    match (outcome.exit(), verdicts.iter().filter(blocks).count(), count(verdicts, Status::Unchecked)) {
        (Exit::Ready, ..) => {
            let brokers = counted(outcome.cluster.as_ref().map_or(0, |cluster| cluster.brokers.len()), "broker");
            let state = if verdicts.is_empty() { brokers } else { format!("{all} on {brokers}") };
            match outcome.findings.len() {
                0 => state,
                warnings => format!("{state}, {}", counted(warnings, "warning")),
            }
        }
        (Exit::Interrupted | Exit::Terminated, ..) => "stopped by a signal".to_owned(),
        (_, 0, 0) => "the cluster fails".to_owned(),
        (_, 0, unchecked) => format!("{} could not be checked", counted(unchecked, "topic")),
        (_, failed, _) => format!("{failed} of {all} {}", if failed == 1 { "fails" } else { "fail" }),
    }
}

fn effect(outcome: &Outcome) -> String {
    let with = |is_so: fn(&ChangeResult) -> bool| outcome.changes.iter().filter(|(_, fate)| is_so(fate)).count();
    match (with(|fate| fate.is_applied() == Some(true)), with(|fate| fate.is_applied().is_none())) {
        (0, 0) => "nothing was changed".to_owned(),
        (made, 0) => format!("{} made", counted(made, "change")),
        (made, unknown) => format!("{} made, and {unknown} unknown", counted(made, "change")),
    }
}
