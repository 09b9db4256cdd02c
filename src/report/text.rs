//! The report for a person.

use std::collections::HashSet;

use super::hints::hint;
use crate::cluster::Present;
use crate::escape::{counted, printable};
use crate::exit::Exit;
use crate::finding::{Finding, Problem};
use crate::outcome::{Outcome, Status, Verdict};

/// In a failing report, more good topics than this would push the bad ones off the screen.
const MOST_GOOD_BESIDE_BAD: usize = 20;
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
    let general = outcome.general_findings().next().map(|_| GENERAL.len());
    let checked = verdicts.iter().filter(|verdict| verdict.status != Status::Unchecked);
    let widest = checked.map(|verdict| verdict.name.as_str().len()).chain(general).max().unwrap_or(0);
    let mut page =
        Page { outcome, paint, width: widest.min(WIDEST_COLUMN), text: String::new(), advised: HashSet::new() };

    for finding in outcome.general_findings() {
        page.finding(GENERAL, finding);
    }
    let lists_good = outcome.exit() == Exit::Ready || count(&verdicts, Status::Ok) <= MOST_GOOD_BESIDE_BAD;
    for verdict in &verdicts {
        if let Some(present) = verdict.present.filter(|_| verdict.status == Status::Ok && lists_good) {
            page.row(Tone::Good, "ok", verdict.name.as_str(), &facts(present));
        }
        for finding in &verdict.findings {
            page.finding(verdict.name.as_str(), finding);
        }
    }
    let (word, rest) = summary(outcome, &verdicts);
    let tone = if outcome.exit() == Exit::Ready { Tone::Good } else { Tone::Bad };
    page.text + &format!("{}: {rest}\n", paint.apply(tone, word))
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
        if self.advised.insert(message.to_owned()) {
            self.text += &format!("{:1$}{kind}: {2}\n", "", self.width + 9, printable(message));
        }
    }

    fn finding(&mut self, name: &str, finding: &Finding) {
        match finding.problem {
            Problem::Settings(_) => {
                self.text += &format!("{}: {}\n", self.paint.apply(Tone::Bad, "error"), printable(&finding.message()));
            }
            _ if finding.blocks(self.outcome.strictness) => self.row(Tone::Bad, "FAIL", name, &finding.message()),
            _ => self.row(Tone::Doubtful, "warn", name, &finding.message()),
        }
        if let Some(hint) = hint(finding, self.outcome) {
            self.aside("fix", &hint.fix);
            hint.note.into_iter().for_each(|note| self.aside("note", note));
        }
    }
}

fn facts(present: &Present) -> String {
    let counts = || present.partitions.iter().map(|partition| partition.replicas.len());
    let mut facts = counted(present.partitions.len(), "partition");
    match (counts().min().unwrap_or(0), counts().max().unwrap_or(0)) {
        (_, 0) => {}
        (least, most) if least == most => facts += &format!(", {}", counted(most, "replica")),
        (least, most) => facts += &format!(", {least} to {most} replicas"),
    }
    facts.extend(present.min_isr().map(|min_isr| format!(", min.insync.replicas={min_isr}")));
    facts
}

fn count(verdicts: &[Verdict<'_>], status: Status) -> usize {
    verdicts.iter().filter(|verdict| verdict.status == status).count()
}

/// The last line: its first words, and the rest.
pub(super) fn summary(outcome: &Outcome, verdicts: &[Verdict<'_>]) -> (&'static str, String) {
    let all = counted(verdicts.len(), "topic");
    let brokers = counted(outcome.cluster.as_ref().map_or(0, |cluster| cluster.brokers.len()), "broker");
    let (word, state) = match (outcome.exit(), count(verdicts, Status::Failed)) {
        (Exit::Settings, _) => {
            let mistakes = counted(outcome.findings.len(), "mistake");
            return ("not started", format!("{mistakes} in the settings; nothing was contacted (see --help)"));
        }
        (Exit::Ready, _) => {
            let mut state = if verdicts.is_empty() { brokers } else { format!("{all} on {brokers}") };
            state.extend(
                (!outcome.findings.is_empty()).then(|| format!(", {}", counted(outcome.findings.len(), "warning"))),
            );
            ("ready", state)
        }
        (Exit::Interrupted | Exit::Terminated, _) => ("not ready", "stopped by a signal".to_owned()),
        (_, 0) if count(verdicts, Status::Unchecked) > 0 => ("not ready", format!("{all} could not be checked")),
        (_, 0) => ("not ready", "the cluster fails".to_owned()),
        (_, failed) => ("not ready", format!("{failed} of {all} {}", if failed == 1 { "fails" } else { "fail" })),
    };
    let waited = match outcome.elapsed.as_secs_f64() {
        ..1.0 => String::new(),
        seconds => format!(" after {seconds:.0}s"),
    };
    (word, format!("{state}{waited}; nothing was changed ({} mode)", outcome.mode.unwrap_or_default().name()))
}
