//! Every change that a run has sent, so that none is sent again and again and all are reported.

use std::collections::HashMap;
use std::time::Duration;

use crate::check::{ChangeProblem, Finding, Problem};
use crate::model::{Action, Change, ChangeResult, ConfigChange, TopicName};

/// The pause between two tries of one change.
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// How long after a change a broker may still give the old answer.
const MAX_STALE_TIME: Duration = Duration::from_secs(5);
/// How long a rejected growth may mean that someone else grew the topic first, and that it does not show yet.
const MAX_DOUBT_TIME: Duration = Duration::from_secs(3);
/// How long after a change its topic may take to become usable.
const MAX_START_TIME: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct SentChanges {
    /// In the order in which they were first sent.
    entries: Vec<Entry>,
    indexes_by_topic: HashMap<TopicName, Vec<usize>>,
}

struct Entry {
    change: Change,
    /// What the tries before the latest came to.
    earlier: Option<ChangeResult>,
    latest: ChangeResult,
    /// When the broker first said that the change is made.
    made_at: Option<Duration>,
    /// When the broker first rejected the partition count of a growth.
    count_rejected_at: Option<Duration>,
    last_sent: Duration,
}

impl Entry {
    fn is_growth_with_rejected_count(&self) -> bool {
        let is_growth = matches!(self.change.action, Action::Grow { .. });
        is_growth && matches!(&self.latest, ChangeResult::Rejected(error) if error.is_about_partition_count())
    }

    /// Whether someone else may have made this growth. A broker gives one error for that and for a lack of room,
    /// so the rejection counts only if the growth is still wanted, and rejected again, some time later.
    fn is_in_doubt(&self) -> bool {
        self.is_growth_with_rejected_count()
            && self.count_rejected_at.is_some_and(|first| self.last_sent < first + MAX_DOUBT_TIME)
    }

    /// The result of all tries. A later one never takes back that an earlier one was, or may have been, applied.
    fn overall(&self) -> &ChangeResult {
        match (&self.earlier, &self.latest) {
            (_, ChangeResult::Applied) => &self.latest,
            (Some(earlier @ (ChangeResult::Applied | ChangeResult::Unknown(_))), _) => earlier,
            _ => &self.latest,
        }
    }
}

impl SentChanges {
    fn of_topic(&self, topic: &TopicName) -> impl Iterator<Item = &Entry> {
        self.indexes_by_topic.get(topic).into_iter().flatten().map(|index| &self.entries[*index])
    }

    fn index_of(&self, change: &Change) -> Option<usize> {
        let indexes = self.indexes_by_topic.get(&change.topic)?;
        indexes.iter().copied().find(|index| self.entries[*index].change == *change)
    }

    /// The result of the latest try. `None` when the change was never sent.
    pub fn latest(&self, change: &Change) -> Option<&ChangeResult> {
        self.index_of(change).map(|index| &self.entries[index].latest)
    }

    /// The change without the configs that were already set and that the broker just does not show.
    /// `None` when that leaves no change.
    pub fn remainder(&self, mut change: Change) -> Option<Change> {
        let Action::Set(configs) = &mut change.action else { return Some(change) };
        for entry in self.of_topic(&change.topic) {
            if matches!(entry.overall(), ChangeResult::Applied) {
                configs.retain(|config| !sets(&entry.change.action, config));
            }
        }
        if configs.is_empty() { None } else { Some(change) }
    }

    /// Whether the latest try was rejected or went unanswered.
    pub fn has_failed(&self, change: &Change) -> bool {
        self.latest(change).is_some_and(ChangeResult::is_failure)
    }

    pub fn is_due(&self, change: &Change, now: Duration) -> bool {
        let Some(index) = self.index_of(change) else { return true };
        let entry = &self.entries[index];
        let may_repeat = match &entry.latest {
            // With ZooKeeper, a deletion that was still under way can take the new topic with it.
            ChangeResult::Applied => matches!(change.action, Action::Create(_)),
            // An ACL may be on its way, and the controller may count brokers that are still joining differently.
            ChangeResult::Rejected(error) => {
                error.is_retriable || error.is_denial() || error.is_about_replica_count() || entry.is_in_doubt()
            }
            _ => true,
        };
        may_repeat && now >= entry.last_sent + RETRY_PAUSE
    }

    pub fn record_sending(&mut self, change: &Change, now: Duration) {
        let latest = ChangeResult::Unknown(None);
        if let Some(index) = self.index_of(change) {
            let entry = &mut self.entries[index];
            entry.earlier = Some(entry.overall().clone());
            entry.latest = latest;
            entry.last_sent = now;
        } else {
            self.indexes_by_topic.entry(change.topic.clone()).or_default().push(self.entries.len());
            self.entries.push(Entry {
                change: change.clone(),
                earlier: None,
                latest,
                made_at: None,
                count_rejected_at: None,
                last_sent: now,
            });
        }
    }

    pub fn record_result(&mut self, change: &Change, result: ChangeResult, now: Duration) {
        if let Some(index) = self.index_of(change) {
            let entry = &mut self.entries[index];
            if matches!(result, ChangeResult::Applied | ChangeResult::AlreadyDone) {
                entry.made_at.get_or_insert(now);
            }
            entry.latest = result;
            if entry.is_growth_with_rejected_count() {
                entry.count_rejected_at.get_or_insert(now);
            }
            entry.last_sent = now;
        }
    }

    /// Whether the finding may only mean that a change to its topic has not taken effect yet.
    pub fn explains(&self, finding: &Finding, now: Duration) -> bool {
        let Some(topic) = finding.topic() else { return false };
        let awaits_growth = |entry: &Entry| entry.is_in_doubt() && now < entry.last_sent + MAX_STALE_TIME;
        if !finding.code().only_warns() && self.of_topic(topic).any(awaits_growth) {
            return true;
        }
        let is_rejection =
            matches!(finding.problem, Problem::Change(ChangeProblem::Rejected { .. } | ChangeProblem::Denied { .. }));
        if is_rejection || finding.code().only_warns() {
            return false;
        }
        let window = if finding.problem.is_retriable() { MAX_START_TIME } else { MAX_STALE_TIME };
        let mut recent =
            self.of_topic(topic).filter(|entry| entry.made_at.is_some_and(|made_at| now < made_at + window));
        recent.any(|entry| matches!(entry.latest, ChangeResult::Applied | ChangeResult::AlreadyDone))
    }

    /// The changes for the report, which leaves out those that someone else made.
    pub fn into_changes(self) -> Vec<(Change, ChangeResult)> {
        let mut changes = Vec::new();
        for entry in self.entries {
            let result = entry.overall().clone();
            let may_be_anothers = entry.is_in_doubt() && matches!(result, ChangeResult::Rejected(_));
            if !matches!(result, ChangeResult::AlreadyDone) && !may_be_anothers {
                changes.push((entry.change, result));
            }
        }
        changes
    }
}

/// Whether the action gives the config that value.
fn sets(action: &Action, config: &ConfigChange) -> bool {
    match action {
        Action::Create(new) => new.configs.iter().any(|(key, value)| *key == config.key && *value == config.to),
        Action::Set(others) => others.iter().any(|other| other.key == config.key && other.to == config.to),
        Action::Grow { .. } | Action::Delete => false,
    }
}
