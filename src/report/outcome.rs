//! What a run came to: all that a report may say.

use std::time::Duration;

use crate::check::{Finding, Strictness};
use crate::model::{Caller, Change, ChangeResult, Cluster, Exit, Mode, Present, TopicName, TopicState};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Check,
    Validate,
    Describe,
    Delete,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub purpose: Purpose,
    pub caller: Caller,
    /// Nothing when the setting was refused.
    pub mode: Option<Mode>,
    pub strictness: Strictness,
    pub elapsed: Duration,
    pub cluster: Option<Cluster>,
    pub names: Vec<TopicName>,
    /// From `validate`: each topic as a line of contract text.
    pub understood: Option<Vec<String>>,
    /// One for each name, or none at all when the topics were not reached.
    pub states: Vec<TopicState>,
    pub findings: Vec<Finding>,
    /// In a dry run: what is wrong today, and would not be after the changes.
    pub fixable: Vec<Finding>,
    pub changes: Vec<(Change, ChangeResult)>,
    pub replica_cap: Option<usize>,
    /// The signal that ended the run early.
    pub signal: Option<Exit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Ok,
    Warning,
    Failed,
    Unchecked,
}

/// One topic's part of the outcome.
pub struct Verdict<'a> {
    pub name: &'a TopicName,
    pub status: Status,
    pub present: Option<&'a Present>,
    pub findings: Vec<&'a Finding>,
}

impl Outcome {
    pub fn exit(&self) -> Exit {
        let by_findings = || Exit::gravest(self.findings.iter().map(|finding| finding.exit(self.strictness)));
        match self.signal.unwrap_or_else(by_findings) {
            // Before its first answer, a check has no finding, and has not passed either.
            Exit::Ready if self.cluster.is_none() && self.purpose != Purpose::Validate => Exit::Unavailable,
            exit => exit,
        }
    }

    /// Only after a look at the cluster in which everything held.
    pub fn is_ready(&self) -> bool {
        self.cluster.is_some()
            && self.exit() == Exit::Ready
            && !self.fixable.iter().any(|one| one.blocks(self.strictness))
    }

    pub fn blocking_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.blocks(self.strictness))
    }

    pub fn general_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.topic.is_none())
    }

    pub fn verdicts(&self) -> Vec<Verdict<'_>> {
        let (mut by_topic, fixable) = (Finding::by_topic(&self.findings), Finding::by_topic(&self.fixable));
        let verdicts = self.names.iter().enumerate().map(|(at, name)| {
            let (state, findings) = (self.states.get(at), by_topic.remove(name).unwrap_or_default());
            let all = || findings.iter().chain(fixable.get(name).into_iter().flatten());
            let status = match state {
                _ if all().any(|finding| finding.blocks(self.strictness)) => Status::Failed,
                None | Some(TopicState::Pending) => Status::Unchecked,
                Some(_) if all().next().is_some() => Status::Warning,
                Some(_) => Status::Ok,
            };
            Verdict { name, status, present: state.and_then(TopicState::present), findings }
        });
        verdicts.collect()
    }

    /// Remarks that qualify the verdict.
    pub fn notes(&self) -> Vec<String> {
        let capped = |cap| format!("PREFLIGHT_DEV_MAX_REPLICAS capped replicas and min.insync.replicas at {cap}");
        self.replica_cap.map(capped).into_iter().collect()
    }
}
