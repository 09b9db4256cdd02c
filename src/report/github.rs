//! Annotations for a GitHub Actions workflow.

use super::hints::Hints;
use crate::check::Finding;
use crate::model::Location;
use crate::report::Outcome;
use crate::text::printable;

/// GitHub shows no more than this many of each level for a step.
const MAX_PER_LEVEL: usize = 10;

pub fn render(outcome: &Outcome) -> String {
    let (errors, warnings): (Vec<_>, Vec<_>) =
        outcome.findings.iter().partition(|finding| finding.blocks(outcome.strictness));
    let hints = Hints::new(outcome);
    let mut text = String::new();
    for (level, findings) in [("error", errors), ("warning", warnings)] {
        for finding in findings.into_iter().take(MAX_PER_LEVEL) {
            text += &annotation(level, finding, &hints);
        }
    }
    text
}

fn annotation(level: &str, finding: &Finding, hints: &Hints<'_>) -> String {
    let mut line = format!("::{level} ");
    if let Some((file, number)) = finding.location().and_then(Location::in_file) {
        line += &format!("file={},line={number},", property(file));
    }
    line += &format!("title=topic-preflight {}::{}", finding.code().name(), data(&finding.to_string()));
    if let Some(hint) = hints.of(finding) {
        line += &format!("%0Afix: {}", data(&hint.fix));
        for note in hint.notes {
            line += &format!("%0Anote: {}", data(note));
        }
    }
    line + "\n"
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
