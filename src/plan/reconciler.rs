//! Decides what `dev` sends, and when it has finished. Time is an argument, counted from the start of the run.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::sent_changes::SentChanges;
use super::unmade_changes::{add_failures, sendable_changes};
use crate::check::Assessment;
use crate::contract::Contract;
use crate::model::{Change, ChangeResult, Cluster};

pub struct Reconciler<'a> {
    contract: &'a Contract,
    sent: SentChanges,
    has_just_sent: bool,
}

pub enum Step {
    /// Send these changes, observe again, and take another step.
    Send {
        cluster: Cluster,
        changes: Vec<Change>,
        /// The assessment that led to them.
        before: Assessment,
    },
    /// The gate's own changes are still to be sent or to take effect.
    Wait(Assessment),
    /// There is nothing more to do for now, and the findings decide.
    Done(Assessment),
}

impl<'a> Reconciler<'a> {
    pub fn new(contract: &'a Contract) -> Self {
        Self { contract, sent: SentChanges::default(), has_just_sent: false }
    }

    /// Two steps in a row never both send, so the retry loop has its say between any two rounds of changes.
    pub fn step(&mut self, mut assessment: Assessment, now: Duration) -> Step {
        let sendable = sendable_changes(self.contract, &mut assessment);
        let wanted: Vec<_> = sendable.into_iter().filter_map(|change| self.sent.remainder(change)).collect();
        // A topic's changes go together, so one that has failed holds up the others.
        let failed = || wanted.iter().filter(|change| self.sent.has_failed(change));
        let held_up: HashSet<_> =
            failed().filter(|change| !self.sent.is_due(change, now)).map(|change| &change.topic).collect();
        let failing: HashSet<_> = failed().map(|change| &change.topic).collect();
        let may_send = !std::mem::take(&mut self.has_just_sent);
        if may_send && let Some(cluster) = assessment.cluster() {
            let due: Vec<_> = wanted
                .iter()
                .filter(|change| self.sent.is_due(change, now) && !held_up.contains(&change.topic))
                .cloned()
                .collect();
            if !due.is_empty() {
                self.has_just_sent = true;
                return Step::Send { cluster: cluster.clone(), changes: due, before: assessment };
            }
        }

        add_failures(&mut assessment, wanted.iter().filter_map(|change| Some((change, self.sent.latest(change)?))));
        let has_unsent = wanted.iter().any(|change| !self.has_sent(change) && !failing.contains(&change.topic));
        let is_settling = assessment.findings.iter().any(|finding| self.sent.explains(finding, now));
        if has_unsent || is_settling { Step::Wait(assessment) } else { Step::Done(assessment) }
    }

    /// Those of the changes that the broker must validate first: a topic with several gets all of them or none.
    pub fn to_validate(changes: &[Change]) -> Vec<Change> {
        let mut counts = HashMap::<_, usize>::new();
        for change in changes {
            *counts.entry(&change.topic).or_default() += 1;
        }
        changes.iter().filter(|change| counts[&change.topic] > 1).cloned().collect()
    }

    /// Takes the broker's verdict on `to_validate`, and drops every change to a topic for which one failed.
    pub fn record_validation(
        &mut self,
        changes: &mut Vec<Change>,
        validated: Vec<(Change, ChangeResult)>,
        now: Duration,
    ) {
        let mut failing = HashSet::new();
        for (change, result) in validated {
            let result = match result {
                // Only the question went unanswered. The change itself was not sent.
                ChangeResult::Unknown(Some(error)) => ChangeResult::NotSent(error),
                other => other,
            };
            if result.is_failure() {
                self.sent.record_sending(&change, now);
                self.sent.record_result(&change, result, now);
                failing.insert(change.topic);
            }
        }
        changes.retain(|change| !failing.contains(&change.topic));
    }

    pub fn has_sent(&self, change: &Change) -> bool {
        self.sent.latest(change).is_some()
    }

    /// Call this before the request goes out, so that a run that is stopped meanwhile still reports the changes.
    pub fn record_sending(&mut self, batch: &[Change], now: Duration) {
        for change in batch {
            self.sent.record_sending(change, now);
        }
    }

    pub fn record_results(&mut self, batch: &[Change], results: Vec<ChangeResult>, now: Duration) {
        for (change, result) in batch.iter().zip(results) {
            self.sent.record_result(change, result, now);
        }
    }

    /// Every change that was sent, with its result for the report.
    pub fn into_changes(self) -> Vec<(Change, ChangeResult)> {
        self.sent.into_changes()
    }
}
