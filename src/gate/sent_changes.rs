//! Every change that a run has sent, so that none is sent again and again and all are reported.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use crate::check::{Finding, Problem};
use crate::model::{Action, Change, ChangeResult, Setting, TopicName};

/// Between two tries of one change.
const RETRY: Duration = Duration::from_secs(1);
/// How long after a change an old answer, and a topic that is not usable yet, are put down to it.
const STALE_FOR: Duration = Duration::from_secs(5);
const STARTING_FOR: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct SentChanges {
    entries: Vec<Entry>,
    by_topic: HashMap<TopicName, Vec<usize>>,
}

struct Entry {
    change: Change,
    /// What the report says. A later try never takes back that an earlier one was, or may have been, applied.
    standing: ChangeResult,
    latest: ChangeResult,
    first_sent: Instant,
    last_sent: Instant,
}

impl SentChanges {
    fn of_topic(&self, topic: &TopicName) -> impl Iterator<Item = &Entry> {
        self.by_topic.get(topic).into_iter().flatten().map(|at| &self.entries[*at])
    }

    fn entry(&self, change: &Change) -> Option<&Entry> {
        self.of_topic(&change.topic).find(|entry| entry.change == *change)
    }

    pub fn latest(&self, change: &Change) -> Option<&ChangeResult> {
        self.entry(change).map(|entry| &entry.latest)
    }

    /// The change without the configs that were set already, and that the broker just does not show.
    pub fn remainder(&self, mut change: Change) -> Option<Change> {
        let Action::Set(settings) = &mut change.action else { return Some(change) };
        let applied = || self.of_topic(&change.topic).filter(|entry| matches!(entry.standing, ChangeResult::Applied));
        settings.retain(|setting| !applied().any(|entry| sets(&entry.change.action, setting)));
        (!settings.is_empty()).then_some(change)
    }

    pub fn is_due(&self, change: &Change, now: Instant) -> bool {
        let Some(entry) = self.entry(change) else { return true };
        let may_repeat = match &entry.latest {
            // With ZooKeeper, a deletion that was still under way can take the new topic with it.
            ChangeResult::Applied => matches!(change.action, Action::Create(_)),
            ChangeResult::Refused(error) => error.is_retriable || error.is_denial(),
            _ => true,
        };
        may_repeat && now >= entry.last_sent + RETRY
    }

    /// Called before the request goes out, so that a run that is stopped meanwhile still reports it.
    pub fn open(&mut self, change: &Change, now: Instant) -> Ticket {
        let positions = self.by_topic.entry(change.topic.clone()).or_default();
        let at = positions.iter().copied().find(|at| self.entries[*at].change == *change).unwrap_or_else(|| {
            let (standing, latest) = (ChangeResult::Needless, ChangeResult::Needless);
            self.entries.push(Entry { change: change.clone(), standing, latest, first_sent: now, last_sent: now });
            positions.push(self.entries.len() - 1);
            self.entries.len() - 1
        });
        let ticket = Ticket { at, before: self.entries[at].standing.clone() };
        self.close(&ticket, ChangeResult::Unknown(None), now);
        ticket
    }

    pub fn close(&mut self, ticket: &Ticket, fate: ChangeResult, now: Instant) {
        let entry = &mut self.entries[ticket.at];
        entry.standing = match (&ticket.before, &fate) {
            (ChangeResult::Applied, _) | (_, ChangeResult::Applied) => ChangeResult::Applied,
            (ChangeResult::Unknown(_), _) => ticket.before.clone(),
            _ => fate.clone(),
        };
        (entry.latest, entry.last_sent) = (fate, now);
    }

    /// Whether the finding may only mean that a change to its topic has not taken effect yet.
    pub fn explains(&self, finding: &Finding, now: Instant) -> bool {
        let Some(topic) = finding.topic.as_ref().filter(|_| !finding.problem.code().only_warns()) else { return false };
        let is_refusal = matches!(finding.problem, Problem::ChangeRefused { .. });
        let window = if finding.problem.is_retriable() { STARTING_FOR } else { STALE_FOR };
        let mut recent = self.of_topic(topic).filter(|entry| now < entry.first_sent + window);
        !is_refusal && recent.any(|entry| matches!(entry.latest, ChangeResult::Applied | ChangeResult::Needless))
    }

    pub fn into_changes(self) -> Vec<(Change, ChangeResult)> {
        let changes = self.entries.into_iter().map(|entry| (entry.change, entry.standing));
        changes.filter(|(_, fate)| !matches!(fate, ChangeResult::Needless)).collect()
    }
}

pub struct Ticket {
    at: usize,
    before: ChangeResult,
}

fn sets(action: &Action, setting: &Setting) -> bool {
    match action {
        Action::Create(new) => new.configs.iter().any(|(key, value)| *key == setting.key && *value == setting.to),
        Action::Set(others) => others.iter().any(|other| other.key == setting.key && other.to == setting.to),
        _ => false,
    }
}
