//! The reason for a failure, in the 4,096 bytes that Kubernetes keeps.

use std::collections::BTreeMap;

use super::hints::hint;
use super::summary::summary;
use crate::report::Outcome;
use crate::text::{clipped, printable};

const MAX_SIZE: usize = 4096;
const ROOM_FOR_LAST_LINE: usize = 64;

/// The verdict, then one finding of each code with its fix, then as many others as fit.
pub fn render(outcome: &Outcome) -> String {
    let (word, rest) = summary(outcome, &outcome.verdicts());
    let mut text = format!("{word}: {rest}\n");
    let (mut counts, mut firsts, mut others) = (BTreeMap::new(), Vec::new(), Vec::new());
    for finding in outcome.blocking_findings() {
        let count = counts.entry(finding.problem.code()).or_insert(0);
        *count += 1;
        if *count == 1 { &mut firsts } else { &mut others }.push(finding);
    }
    if !others.is_empty() {
        let counts: Vec<_> = counts.iter().map(|(code, count)| format!("{count} {}", code.name())).collect();
        text += &format!("findings: {}\n", counts.join(", "));
    }
    let line = |text: &str| clipped(&printable(text), 450) + "\n";
    let with_fix = firsts.iter().map(|finding| {
        let fix = hint(finding, outcome).map(|hint| {
            let note = hint.note.map(|note| format!("  note: {note}\n")).unwrap_or_default();
            // A command that is cut short could do something else.
            if hint.fix.len() > 450 { String::new() } else { format!("  fix: {}{note}", line(&hint.fix)) }
        });
        line(&finding.to_string()) + &fix.unwrap_or_default()
    });
    let mut left = firsts.len() + others.len();
    for entry in with_fix.chain(others.iter().map(|finding| line(&finding.to_string()))) {
        if text.len() + entry.len() > MAX_SIZE - ROOM_FOR_LAST_LINE {
            return text + &format!("and {left} more, in the container's log\n");
        }
        text += &entry;
        left -= 1;
    }
    text
}
