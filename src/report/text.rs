//! The report for a person. Failures come last, next to the summary, where the end of a log shows them.

use std::collections::{HashMap, HashSet};

use super::hints::{Hints, cost};
use super::summary::{Summary, count, summary};
use super::{audit, checked, connection};
use crate::check::{Code, Finding, Problem};
use crate::model::{Change, ChangeResult, Exit, Resource, RoundTrip, TopicName};
use crate::report::{CommandResult, Outcome, Status};
use crate::text::{listed, printable};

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
    let coordinated = outcome.coordinators().map(|(key, _)| key.resource());
    let other_resources =
        outcome.findings.iter().map(|finding| finding.resource.clone()).filter(|resource| resource.topic().is_none());
    let widths =
        coordinated.chain(other_resources).map(|resource| resource.label().map_or(GENERAL.len(), |label| label.len()));
    let mut width = widths.max().unwrap_or(0).min(WIDEST_COLUMN);
    for verdict in &verdicts {
        if verdict.status != Status::Unchecked || !outcome.changes().is_empty() {
            width = width.max(verdict.name.as_str().len()).min(WIDEST_COLUMN);
        }
    }
    let undeclared = outcome.findings.iter().filter(|finding| finding.code() == Code::Undeclared);
    for name in entries(undeclared.collect()).iter().filter_map(|entry| entry.first.topic()) {
        width = width.max(name.as_str().len()).min(WIDEST_COLUMN);
    }
    if let CommandResult::Smoke(..) = outcome.result {
        let names = outcome.changes().iter().map(|(change, _)| change.topic.as_str().len());
        width = names.fold(width, usize::max);
    }
    let mut page =
        Page { outcome, hints: Hints::new(outcome), paint, width, text: String::new(), advised: HashSet::new() };

    if matches!(outcome.result, CommandResult::Validate) {
        page.text += &connection::lines(&outcome.caller);
    }
    for (change, result) in outcome.changes() {
        page.change(change, result);
    }
    let changed: HashSet<_> = outcome.changes().iter().map(|(change, _)| &change.topic).collect();
    let has_room = outcome.verdict() == Exit::Ready || count(&verdicts, Status::Ok) <= MAX_GOOD_BESIDE_BAD;
    let lists_good = has_room && !matches!(outcome.result, CommandResult::Describe(..) | CommandResult::Audit(_));
    if let CommandResult::Audit(topics) = &outcome.result {
        page.text += &audit::table(topics);
    }
    if let CommandResult::Smoke(_, round_trips) = &outcome.result {
        for (broker, round_trip) in round_trips {
            page.round_trip(*broker, round_trip);
        }
    }
    let required = outcome.contract.topics_by_name();
    for verdict in &verdicts {
        if verdict.status == Status::Ok && lists_good {
            let message = match verdict.description {
                Some(description) => {
                    let required = required.get(verdict.name).map_or(&[][..], Vec::as_slice);
                    checked::topic(description, required, outcome.key_analysis(verdict.name))
                }
                None if outcome.is_check() => "does not exist yet; the application creates it".to_owned(),
                None if changed.contains(verdict.name) => "is gone".to_owned(),
                None => "was not there".to_owned(),
            };
            page.row(Tone::Good, "ok", verdict.name.as_str(), &message);
        }
    }
    for (key, state) in outcome.coordinators() {
        let resource = key.resource();
        if outcome.findings.iter().all(|finding| finding.resource != resource) {
            page.row(Tone::Good, "ok", &resource.label().unwrap_or_default(), &checked::coordinator(state));
        }
    }
    let (failures, warnings) = outcome.findings.iter().partition(|finding| finding.blocks(outcome.strictness));
    for entry in entries(warnings) {
        page.entry(&entry);
    }
    for note in &outcome.notes {
        page.text += &format!("note: {}\n", printable(note));
    }
    for entry in entries(failures) {
        page.entry(&entry);
    }
    let Summary { word, details } = summary(outcome, &verdicts);
    let tone = if outcome.verdict() == Exit::Ready { Tone::Good } else { Tone::Bad };
    page.text + &format!("{}: {details}\n", paint.apply(tone, word))
}

/// One cause: its first finding, and the other topics that it touches.
struct Entry<'a> {
    first: &'a Finding,
    other_topics: Vec<&'a TopicName>,
}

fn entries(findings: Vec<&Finding>) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let mut index_by_cause = HashMap::new();
    for finding in findings {
        let index = match finding.problem.shared_cause() {
            Some(cause) => *index_by_cause.entry((finding.code(), cause)).or_insert(entries.len()),
            None => entries.len(),
        };
        match entries.get_mut(index) {
            Some(Entry { other_topics, .. }) => other_topics.extend(finding.topic()),
            None => entries.push(Entry { first: finding, other_topics: Vec::new() }),
        }
    }
    entries
}

struct Page<'a> {
    outcome: &'a Outcome,
    hints: Hints<'a>,
    paint: Paint,
    width: usize,
    text: String,
    /// The fixes that were given. Several findings may share one, which is then shown once.
    advised: HashSet<String>,
}

impl Page<'_> {
    fn row(&mut self, tone: Tone, label: &str, name: &str, message: &str) {
        let (label, padding) = (self.paint.apply(tone, label), " ".repeat(6_usize.saturating_sub(label.len())));
        self.text += &format!("{label}{padding}{0:1$}   {2}\n", printable(name), self.width, printable(message));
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

    fn round_trip(&mut self, broker: i32, round_trip: &RoundTrip) {
        let [write, read] = [round_trip.write, round_trip.read].map(|time| time.as_secs_f64() * 1000.0);
        let message = format!("wrote a record in {write:.1} ms, read it back in {read:.1} ms");
        self.row(Tone::Good, "ok", &Resource::Broker(broker).label().unwrap_or_default(), &message);
    }

    fn entry(&mut self, Entry { first: finding, other_topics }: &Entry<'_>) {
        let name = finding.resource.label().unwrap_or(GENERAL.into());
        match finding.problem {
            Problem::Input(_) => {
                self.text += &format!("{}: {}\n", self.paint.apply(Tone::Bad, "error"), printable(&finding.message()));
            }
            _ if finding.blocks(self.outcome.strictness) => self.row(Tone::Bad, "FAIL", &name, &finding.message()),
            _ => self.row(Tone::Doubtful, "warn", &name, &finding.message()),
        }
        if !other_topics.is_empty() {
            self.aside("also", &listed(other_topics));
        }
        if let Some(hint) = self.hints.of(finding)
            && self.advised.insert(hint.fix.clone())
        {
            self.aside("fix", &hint.fix);
            for note in hint.notes {
                self.aside("note", note);
            }
        }
    }
}
