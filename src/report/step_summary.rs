//! A Markdown table for the summary page of a GitHub Actions run.
//!
//! All text that is not fixed stands in code spans, where GitHub makes no markup, link, mention or emoji.

use std::collections::HashSet;

use super::cases::{self, Case, Entry};
use super::junit::xml_safe;
use super::summary::{Summary, summary};
use super::{Outcome, Status};
use crate::text::{clipped, counted};

/// GitHub drops a step's summary that is larger than this.
const GITHUB_LIMIT: usize = 1 << 20;
/// One run's share of that, since a step may run the gate several times.
const MAX_SIZE: usize = 256 << 10;
const ROOM_FOR_LAST_LINE: usize = 128;
const MAX_ENTRIES_IN_ROW: usize = 10;
const MAX_NOTES: usize = 10;
/// Text of this length cannot force a code span's fence past 80 backticks, the most that GitHub's parser matches.
const MAX_SPAN_LENGTH: usize = 2000;

/// The text to append to a summary that already holds `used` bytes. `None` when not even the verdict fits.
pub fn render(outcome: &Outcome, used: usize) -> Option<String> {
    let room = GITHUB_LIMIT.saturating_sub(used).min(MAX_SIZE).saturating_sub(ROOM_FOR_LAST_LINE);
    let mut text = heading(outcome);
    if text.len() > room {
        return None;
    }
    let cases = cases::of(outcome);
    let order = [Status::Failed, Status::Warning, Status::Unchecked, Status::Ok];
    let sorted = order.into_iter().flat_map(|status| cases.iter().filter(move |case| case.status() == status));
    for (shown, case) in sorted.enumerate() {
        let row = row(case);
        if text.len() + row.len() > room {
            let left_out = counted(cases.len() - shown, "row");
            text += &format!("\n{left_out} left out, to keep within GitHub's size limit.\n");
            break;
        }
        text += &row;
    }
    Some(text + "\n")
}

/// The verdict, the notes and the head of the table. The empty lines end whatever the step wrote before.
fn heading(outcome: &Outcome) -> String {
    let Summary { word, details } = summary(outcome, &outcome.verdicts());
    let mut text = format!("\n\n### topic-preflight: {word}\n\n{}\n\n", code_span(&details));
    for note in outcome.notes.iter().take(MAX_NOTES) {
        text += &format!("Note: {}\n\n", code_span(note));
    }
    if outcome.notes.len() > MAX_NOTES {
        text += &format!("The log has {}.\n\n", counted(outcome.notes.len() - MAX_NOTES, "more note"));
    }
    text + "| Result | Resource | Details | Fix |\n|---|---|---|---|\n"
}

fn row(case: &Case<'_>) -> String {
    let result = match case.status() {
        Status::Failed => "**FAIL**",
        Status::Warning => "warn",
        Status::Unchecked => "not checked",
        Status::Ok => "ok",
    };
    let entries: Vec<_> = case.failures.iter().chain(&case.warnings).collect();
    let shown = &entries[..entries.len().min(MAX_ENTRIES_IN_ROW)];
    let mut details: Vec<_> =
        shown.iter().map(|entry| format!("{}: {}", entry.code, code_span(&entry.message))).collect();
    if shown.len() < entries.len() {
        details.push(format!("and {} more, in the log", entries.len() - shown.len()));
    }
    details.extend(case.facts.iter().map(|fact| code_span(fact)));
    let cells = [result.to_owned(), code_span(&case.subject.name()), details.join("<br>"), fixes(shown).join("<br>")];
    // A table takes the backslash out again, even inside a code span.
    let cells = cells.map(|cell| cell.replace('|', r"\|"));
    format!("| {} |\n", cells.join(" | "))
}

/// Each fix once, with its notes.
fn fixes(entries: &[&Entry]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut seen = HashSet::new();
    for hint in entries.iter().filter_map(|entry| entry.hint.as_ref()) {
        if !seen.insert(&hint.fix) {
            continue;
        }
        // A command that is cut short could do something else.
        if xml_safe(&hint.fix).len() > MAX_SPAN_LENGTH {
            lines.push("The fix is too long for this table; see the log.".to_owned());
        } else {
            lines.push(code_span(&hint.fix));
        }
        lines.extend(hint.notes.iter().map(|note| format!("Note: {}", code_span(note))));
    }
    lines
}

/// The text between fences that it cannot close. Markdown drops the space inside each fence.
fn code_span(text: &str) -> String {
    let text = clipped(&xml_safe(text), MAX_SPAN_LENGTH);
    let runs: HashSet<_> = text.split(|c| c != '`').map(str::len).collect();
    let mut fence = "`".to_owned();
    while runs.contains(&fence.len()) {
        fence.push('`');
    }
    format!("{fence} {text} {fence}")
}
