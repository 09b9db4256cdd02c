//! The reason for a failure, in the 4,096 bytes that Kubernetes keeps.

use std::collections::BTreeMap;

use super::hints::Hints;
use super::summary::{Summary, summary};
use crate::check::Finding;
use crate::report::Outcome;
use crate::text::{clipped, printable};

const MAX_SIZE: usize = 4096;
const MAX_LINE_LENGTH: usize = 450;
const ROOM_FOR_LAST_LINE: usize = 64;

/// The verdict, then one finding of each code with its fix, then as many others as fit.
pub fn render(outcome: &Outcome) -> String {
    let Summary { word, details } = summary(outcome, &outcome.verdicts());
    let mut text = line(&format!("{word}: {details}"));
    let mut counts = BTreeMap::new();
    let mut firsts = Vec::new();
    let mut others = Vec::new();
    for finding in outcome.blocking_findings() {
        let count = counts.entry(finding.code()).or_insert(0);
        *count += 1;
        if *count == 1 {
            firsts.push(finding);
        } else {
            others.push(finding);
        }
    }
    if !others.is_empty() {
        let counts: Vec<_> = counts.iter().map(|(code, count)| format!("{count} {}", code.name())).collect();
        text += &format!("findings: {}\n", counts.join(", "));
    }
    let hints = Hints::new(outcome);
    let with_fix = firsts.iter().map(|finding| line(&finding.to_string()) + &fix_lines(finding, &hints));
    let without_fix = others.iter().map(|finding| line(&finding.to_string()));
    let mut left = firsts.len() + others.len();
    for entry in with_fix.chain(without_fix) {
        if text.len() + entry.len() > MAX_SIZE - ROOM_FOR_LAST_LINE {
            return text + &format!("and {left} more, in the container's log\n");
        }
        text += &entry;
        left -= 1;
    }
    text
}

fn line(text: &str) -> String {
    clipped(&printable(text), MAX_LINE_LENGTH) + "\n"
}

fn fix_lines(finding: &Finding, hints: &Hints<'_>) -> String {
    // A command that is cut short could do something else.
    let Some(hint) = hints.of(finding).filter(|hint| hint.fix.len() <= MAX_LINE_LENGTH) else {
        return String::new();
    };
    let note: String = hint.notes.iter().map(|note| format!("  note: {note}\n")).collect();
    format!("  fix: {}{note}", line(&hint.fix))
}
