//! Decides what `dev` sends, and when it has finished. Time is an argument, counted from the start of the run.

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
    Send { cluster: Cluster, changes: Vec<Change> },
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
        let may_send = !std::mem::take(&mut self.has_just_sent);
        if may_send && let Some(cluster) = assessment.cluster() {
            let due: Vec<_> = wanted.iter().filter(|change| self.sent.is_due(change, now)).cloned().collect();
            if !due.is_empty() {
                self.has_just_sent = true;
                return Step::Send { cluster: cluster.clone(), changes: due };
            }
        }

        add_failures(&mut assessment, wanted.iter().filter_map(|change| Some((change, self.sent.latest(change)?))));
        let has_unsent = wanted.iter().any(|change| !self.has_sent(change));
        let is_settling = assessment.findings.iter().any(|finding| self.sent.explains(finding, now));
        if has_unsent || is_settling { Step::Wait(assessment) } else { Step::Done(assessment) }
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
