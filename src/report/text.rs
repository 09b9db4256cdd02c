//! The report for a person.

use std::collections::HashSet;

use super::hints::{cost, hint};
use super::summary::{Summary, count, summary};
use crate::check::{Finding, Problem};
use crate::model::{Change, ChangeResult, Exit, TopicDescription};
use crate::report::{CommandResult, Outcome, Status};
use crate::text::{counted, printable};

/// In a failing report, more good topics than this would push the bad ones off the screen.
const MAX_GOOD_BESIDE_BAD: usize = 20;
const WIDEST_COLUMN: usize = 40;
const GENERAL: &str = "(cluster)";

#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Plain,
    Colour,
}

#[derive(Clone, Copy)]
enum Tone {
    Good = 32,
    Doubtful = 33,
    Bad = 31,
}

impl Paint {
    fn apply(self, tone: Tone, text: &str) -> String {
        match self {
            Self::Plain => text.to_owned(),
            Self::Colour => format!("\x1b[1;{}m{text}\x1b[0m", tone as u8),
        }
    }
}

pub fn render(outcome: &Outcome, paint: Paint) -> String {
    let verdicts = outcome.verdicts();
    let general: Vec<_> = outcome.findings.iter().filter(|finding| finding.topic().is_none()).collect();
    let mut width = if general.is_empty() { 0 } else { GENERAL.len() };
    for verdict in &verdicts {
        if verdict.status != Status::Unchecked || !outcome.changes().is_empty() {
            width = width.max(verdict.name.as_str().len()).min(WIDEST_COLUMN);
        }
    }
    let mut page = Page { outcome, paint, width, text: String::new(), advised: HashSet::new() };

    for (change, result) in outcome.changes() {
        page.change(change, result);
    }
    for finding in general {
        page.finding(GENERAL, finding);
    }
    let changed: HashSet<_> = outcome.changes().iter().map(|(change, _)| &change.topic).collect();
    let has_room = outcome.exit() == Exit::Ready || count(&verdicts, Status::Ok) <= MAX_GOOD_BESIDE_BAD;
    let lists_good = has_room && !matches!(outcome.result, CommandResult::Describe(..));
    for verdict in &verdicts {
        if verdict.status == Status::Ok && lists_good {
            let message = match verdict.description {
                Some(description) => facts(description),
                None if changed.contains(verdict.name) => "is gone".to_owned(),
                None => "was not there".to_owned(),
            };
            page.row(Tone::Good, "ok", verdict.name.as_str(), &message);
        }
        for finding in &verdict.findings {
            page.finding(verdict.name.as_str(), finding);
        }
    }
    for note in &outcome.notes {
        page.text += &format!("note: {note}\n");
    }
    let Summary { word, details } = summary(outcome, &verdicts);
    let tone = if outcome.exit() == Exit::Ready { Tone::Good } else { Tone::Bad };
    page.text + &format!("{}: {details}\n", paint.apply(tone, word))
}

struct Page<'a> {
    outcome: &'a Outcome,
    paint: Paint,
    width: usize,
    text: String,
    /// One dead broker is a finding on every topic, and its advice is given once.
    advised: HashSet<String>,
}

impl Page<'_> {
    fn row(&mut self, tone: Tone, label: &str, name: &str, message: &str) {
        let (label, padding) = (self.paint.apply(tone, label), " ".repeat(6_usize.saturating_sub(label.len())));
        self.text += &format!("{label}{padding}{name:0$}   {1}\n", self.width, printable(message));
    }

    fn aside(&mut self, kind: &str, message: &str) {
        self.text += &format!("{:1$}{kind}: {2}\n", "", self.width + 9, printable(message));
    }

    fn change(&mut self, Change { topic, action }: &Change, result: &ChangeResult) {
        let (tone, label, message) = match result {
            ChangeResult::Applied => (Tone::Good, "done", action.to_string()),
            ChangeResult::Accepted(_) => (Tone::Doubtful, "would", action.to_string()),
            ChangeResult::NotValidated => (Tone::Doubtful, "would", format!("{action} (not judged by the broker)")),
            ChangeResult::Unknown(_) => {
                (Tone::Doubtful, "sent", format!("{action}: no answer came, so it may have happened, or may still"))
            }
            // A finding says why.
            ChangeResult::AlreadyDone | ChangeResult::Rejected(_) | ChangeResult::NotSent(_) => return,
        };
        self.row(tone, label, topic.as_str(), &message);
        cost(action).into_iter().for_each(|note| self.aside("note", note));
    }

    fn finding(&mut self, name: &str, finding: &Finding) {
        match finding.problem {
            Problem::Input(_) => {
                self.text += &format!("{}: {}\n", self.paint.apply(Tone::Bad, "error"), printable(&finding.message()));
            }
            _ if finding.blocks(self.outcome.strictness) => self.row(Tone::Bad, "FAIL", name, &finding.message()),
            _ => self.row(Tone::Doubtful, "warn", name, &finding.message()),
        }
        if let Some(hint) = hint(finding, self.outcome).filter(|hint| self.advised.insert(hint.fix.clone())) {
            self.aside("fix", &hint.fix);
            hint.note.into_iter().for_each(|note| self.aside("note", note));
        }
    }
}

fn facts(present: &TopicDescription) -> String {
    let mut facts = counted(present.partitions.len(), "partition");
    match present.replica_counts() {
        (_, 0) => {}
        (least, most) if least == most => facts += &format!(", {}", counted(most, "replica")),
        (least, most) => facts += &format!(", {least} to {most} replicas"),
    }
    facts.extend(present.min_isr().map(|min_isr| format!(", min.insync.replicas={min_isr}")));
    facts
}
