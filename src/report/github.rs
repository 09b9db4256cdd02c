//! Annotations for a GitHub Actions workflow.

use super::hints::hint;
use crate::check::{Finding, Problem};
use crate::report::Outcome;
use crate::text::printable;

/// GitHub shows no more than this many of each level for a step.
const MAX_PER_LEVEL: usize = 10;

pub fn render(outcome: &Outcome) -> String {
    let of_level = |level, blocks| {
        let findings = outcome.findings.iter().filter(move |finding| finding.blocks(outcome.strictness) == blocks);
        findings.take(MAX_PER_LEVEL).map(move |finding| annotation(level, finding, outcome))
    };
    of_level("error", true).chain(of_level("warning", false)).collect()
}

fn annotation(level: &str, finding: &Finding, outcome: &Outcome) -> String {
    let location = match &finding.problem {
        Problem::Settings(error) => Some(&error.location),
        _ => finding.origin.as_ref().map(|origin| &origin.location),
    };
    let file = location
        .and_then(|location| location.in_file())
        .map(|(file, line)| format!("file={},line={line},", property(file)));
    let fix = hint(finding, outcome).map(|hint| {
        let note = hint.note.map(|note| format!("%0Anote: {note}")).unwrap_or_default();
        format!("%0Afix: {}{note}", data(&hint.fix))
    });
    let (code, message) = (finding.problem.code().name(), data(&finding.to_string()));
    format!(
        "::{level} {}title=topic-preflight {code}::{message}{}\n",
        file.unwrap_or_default(),
        fix.unwrap_or_default()
    )
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
