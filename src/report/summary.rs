//! The last line of a report: the verdict, and whether anything was changed.

use crate::check::{Code, Finding};
use crate::model::{ChangeResult, Exit, Principal};
use crate::report::{CommandResult, Outcome, Status, Verdict};
use crate::text::{counted, listed, printable};

pub fn count(verdicts: &[Verdict<'_>], status: Status) -> usize {
    verdicts.iter().filter(|verdict| verdict.status == status).count()
}

pub struct Summary {
    /// The verdict, such as "ready".
    pub word: &'static str,
    pub details: String,
}

pub fn summary(outcome: &Outcome, verdicts: &[Verdict<'_>]) -> Summary {
    let passes = outcome.verdict() == Exit::Ready;
    let word = match &outcome.result {
        _ if outcome.verdict() == Exit::Settings => return not_started(outcome),
        CommandResult::NotStarted => return not_started(outcome),
        CommandResult::Check(_) if outcome.is_ready() => "ready",
        CommandResult::Check(_) if outcome.is_absence_excused() => "not checked",
        CommandResult::Check(_) if passes => "would be ready",
        CommandResult::Check(_) => "not ready",
        CommandResult::Delete(_) if outcome.is_ready() => "gone",
        CommandResult::Delete(_) if passes => "would be gone",
        CommandResult::Delete(_) => "not deleted",
        CommandResult::Audit(_) if passes => "audited",
        CommandResult::Audit(_) => "audit failed",
        CommandResult::Smoke(..) if passes => "smoke passed",
        CommandResult::Smoke(..) => "smoke failed",
        CommandResult::Describe(..) => "not described",
        CommandResult::Validate => {
            let details = format!(
                "{}; nothing was contacted",
                counted(outcome.contract.topics.len() + outcome.contract.patterns.len(), "topic")
            );
            return Summary { word: if passes { "valid" } else { "not valid" }, details };
        }
    };
    let seconds = outcome.elapsed.as_secs_f64();
    let waited = if seconds < 1.0 { String::new() } else { format!(" after {seconds:.0}s") };
    let mode = outcome.mode.unwrap_or_default().name();
    let principal = match outcome.caller.principal.acl_name() {
        Some(name) if outcome.caller.principal != Principal::Anonymous => format!(", as {}", printable(&name)),
        _ => String::new(),
    };
    Summary {
        word,
        details: format!("{}{waited}; {} ({mode} mode{principal})", state(outcome, verdicts), effect(outcome)),
    }
}

fn not_started(outcome: &Outcome) -> Summary {
    let mistakes = counted(outcome.findings.len(), "mistake");
    Summary { word: "not started", details: format!("{mistakes} in the settings; nothing was contacted (see --help)") }
}

fn state(outcome: &Outcome, verdicts: &[Verdict<'_>]) -> String {
    let all = counted(verdicts.len(), "topic");
    if outcome.signal.is_some() {
        return "stopped by a signal".to_owned();
    }
    if outcome.is_absence_excused() {
        return "no broker answered, which PREFLIGHT_WARN_ONLY=unreachable lets pass".to_owned();
    }
    if outcome.verdict() == Exit::Ready {
        let brokers = counted(outcome.cluster.as_ref().map_or(0, |cluster| cluster.brokers.len()), "broker");
        let state = if verdicts.is_empty() { brokers } else { format!("{all} on {brokers}") };
        return match outcome.findings.len() {
            0 => state,
            warnings => format!("{state}, {}", counted(warnings, "warning")),
        };
    }
    let fails = |verdict: &&Verdict<'_>| verdict.findings.iter().any(|finding| finding.blocks(outcome.strictness));
    let failing: Vec<_> = verdicts.iter().filter(fails).map(|verdict| verdict.name).collect();
    let mut parts = Vec::new();
    match failing[..] {
        [] => {}
        [only] => parts.push(format!("1 of {all} fails ({only})")),
        _ => parts.push(format!("{} of {all} fail ({})", failing.len(), listed(&failing))),
    }
    let undeclared = outcome.blocking_findings().filter(|finding| finding.code() == Code::Undeclared);
    let undeclared: Vec<_> = undeclared.filter_map(Finding::topic).collect();
    match undeclared[..] {
        [] => {}
        [only] => parts.push(format!("1 topic is undeclared ({only})")),
        _ => parts.push(format!("{} topics are undeclared ({})", undeclared.len(), listed(&undeclared))),
    }
    let is_smoke = matches!(outcome.result, CommandResult::Smoke(..));
    if is_smoke && outcome.blocking_findings().any(|finding| finding.topic().is_some()) {
        parts.push("the scratch topic fails".to_owned());
    }
    let others = outcome.blocking_findings().filter(|finding| finding.topic().is_none());
    let others: Vec<_> = others.filter_map(|finding| finding.resource.label()).collect();
    if !others.is_empty() {
        parts.push(format!("{} {}", printable(&listed(&others)), if others.len() == 1 { "fails" } else { "fail" }));
    }
    match count(verdicts, Status::Unchecked) {
        _ if !parts.is_empty() => parts.join(", and "),
        0 => "the cluster fails".to_owned(),
        unchecked => format!("{} could not be checked", counted(unchecked, "topic")),
    }
}

fn effect(outcome: &Outcome) -> String {
    let with = |is_so: fn(&ChangeResult) -> bool| outcome.changes().iter().filter(|(_, result)| is_so(result)).count();
    match (with(|result| result.is_applied() == Some(true)), with(|result| result.is_applied().is_none())) {
        (0, 0) => "nothing was changed".to_owned(),
        (made, 0) => format!("{} made", counted(made, "change")),
        (made, unknown) => format!("{} made, and {unknown} unknown", counted(made, "change")),
    }
}
