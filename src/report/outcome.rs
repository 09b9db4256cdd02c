//! What a run came to: all that a report may say.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use crate::check::{Code, Finding, Strictness};
use crate::contract::Contract;
use crate::model::{
    Caller, Change, ChangeResult, Cluster, CoordinatorKey, CoordinatorState, Exit, InputErrors, KeyAnalysis, Mode,
    RoundTrip, TopicDescription, TopicName, TopicState,
};

/// What every command reports, round the result of its own.
#[derive(Debug, Default)]
pub struct Outcome {
    pub caller: Caller,
    pub contract: Arc<Contract>,
    /// `None` when the setting itself is wrong.
    pub mode: Option<Mode>,
    pub strictness: Strictness,
    /// Whether the exit code is 0 whatever the verdict.
    pub is_report_only: bool,
    pub elapsed: Duration,
    /// `None` when no broker answered.
    pub cluster: Option<Cluster>,
    pub findings: Vec<Finding>,
    /// Remarks that qualify the verdict.
    pub notes: Vec<String>,
    /// The signal that ended the run early.
    pub signal: Option<Exit>,
    pub result: CommandResult,
}

#[derive(Debug, Default)]
pub enum CommandResult {
    /// The settings are wrong.
    #[default]
    NotStarted,
    Check(Reconciliation),
    Delete(Reconciliation),
    Describe(Topics, Listing),
    Audit(Topics),
    /// Holds the round trips that worked, by broker id.
    Smoke(Reconciliation, BTreeMap<i32, RoundTrip>),
    /// The result is the contract itself, as it was understood.
    Validate,
}

/// The topics that a command is about.
#[derive(Debug, Default)]
pub struct Topics {
    /// In the order of the report.
    pub names: Vec<TopicName>,
    /// A topic that is absent from this map was not checked.
    pub states: HashMap<TopicName, TopicState>,
    /// What placed the keys of those that were sampled.
    pub keys: HashMap<TopicName, KeyAnalysis>,
}

/// The result of a command that may change topics.
#[derive(Debug, Default)]
pub struct Reconciliation {
    pub topics: Topics,
    pub coordinators: BTreeMap<CoordinatorKey, CoordinatorState>,
    /// In a dry run: what is wrong today, and would not be after the changes.
    pub fixable: Vec<Finding>,
    pub changes: Vec<(Change, ChangeResult)>,
}

/// Which topics `describe` shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Named,
    /// The named topics, and those that match a pattern.
    Matching {
        /// Whether Kafka's own topics may match.
        with_internal: bool,
    },
    Full,
    WithoutInternal,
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
    pub description: Option<&'a TopicDescription>,
    pub findings: Vec<&'a Finding>,
}

impl Outcome {
    pub fn not_started(errors: InputErrors, mode: Option<Mode>, elapsed: Duration) -> Self {
        Self { mode, elapsed, findings: errors.into_vec().into_iter().map(Finding::from).collect(), ..Self::default() }
    }

    /// The exit code of the process.
    pub fn exit(&self) -> Exit {
        let verdict = self.verdict();
        if self.is_report_only && self.signal.is_none() && verdict != Exit::Settings { Exit::Ready } else { verdict }
    }

    /// The exit code that the findings call for.
    pub fn verdict(&self) -> Exit {
        if let Some(signal) = self.signal {
            return signal;
        }
        let exit = Exit::gravest(self.findings.iter().map(|finding| finding.exit(self.strictness)));
        // Before its first answer, a check has no finding, and has not passed either.
        let awaits_answer =
            self.cluster.is_none() && !self.is_absence_excused() && !matches!(self.result, CommandResult::Validate);
        if exit == Exit::Ready && awaits_answer { Exit::Unavailable } else { exit }
    }

    /// Whether the cluster was seen, and everything held as it stands.
    pub fn is_ready(&self) -> bool {
        let needs_changes = self.fixable().iter().any(|finding| finding.blocks(self.strictness));
        self.cluster.is_some() && self.verdict() == Exit::Ready && !needs_changes
    }

    /// Whether Kafka is away, and `PREFLIGHT_WARN_ONLY` lets that pass.
    pub fn is_absence_excused(&self) -> bool {
        self.cluster.is_none()
            && self.findings.iter().any(|finding| finding.code() == Code::Unreachable)
            && self.blocking_findings().next().is_none()
    }

    pub fn blocking_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.blocks(self.strictness))
    }

    fn reconciliation(&self) -> Option<&Reconciliation> {
        match &self.result {
            CommandResult::Check(result) | CommandResult::Delete(result) | CommandResult::Smoke(result, _) => {
                Some(result)
            }
            CommandResult::NotStarted
            | CommandResult::Describe(..)
            | CommandResult::Audit(_)
            | CommandResult::Validate => None,
        }
    }

    pub fn is_check(&self) -> bool {
        matches!(self.result, CommandResult::Check(_))
    }

    pub fn fixable(&self) -> &[Finding] {
        self.reconciliation().map_or(&[], |result| &result.fixable)
    }

    pub fn coordinators(&self) -> impl Iterator<Item = (&CoordinatorKey, &CoordinatorState)> {
        self.reconciliation().into_iter().flat_map(|result| &result.coordinators)
    }

    pub fn changes(&self) -> &[(Change, ChangeResult)] {
        self.reconciliation().map_or(&[], |result| &result.changes)
    }

    fn topics(&self) -> Option<&Topics> {
        match &self.result {
            CommandResult::NotStarted | CommandResult::Validate | CommandResult::Smoke(..) => None,
            CommandResult::Check(result) | CommandResult::Delete(result) => Some(&result.topics),
            CommandResult::Describe(topics, _) | CommandResult::Audit(topics) => Some(topics),
        }
    }

    pub fn description(&self, name: &TopicName) -> Option<&TopicDescription> {
        self.topics()?.states.get(name)?.present()
    }

    pub fn key_analysis(&self, name: &TopicName) -> Option<&KeyAnalysis> {
        self.topics()?.keys.get(name)
    }

    pub fn verdicts(&self) -> Vec<Verdict<'_>> {
        let Some(topics) = self.topics() else { return self.contract.names().map(Verdict::unchecked).collect() };
        let mut findings = Finding::by_topic(&self.findings);
        let mut fixable = Finding::by_topic(self.fixable());
        let verdicts = topics.names.iter().map(|name| {
            let state = topics.states.get(name);
            let findings = findings.remove(name).unwrap_or_default();
            let mut all = fixable.remove(name).unwrap_or_default();
            all.extend(&findings);
            let description = state.and_then(TopicState::present);
            Verdict { name, status: self.status(state, &all), description, findings }
        });
        verdicts.collect()
    }

    fn status(&self, state: Option<&TopicState>, findings: &[&Finding]) -> Status {
        if findings.iter().any(|finding| finding.blocks(self.strictness)) {
            Status::Failed
        } else if matches!(state, None | Some(TopicState::Pending)) {
            Status::Unchecked
        } else if findings.is_empty() {
            Status::Ok
        } else {
            Status::Warning
        }
    }
}

impl<'a> Verdict<'a> {
    fn unchecked(name: &'a TopicName) -> Self {
        Self { name, status: Status::Unchecked, description: None, findings: Vec::new() }
    }
}
