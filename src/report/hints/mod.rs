//! What to do about each finding. There is one file for each family of problems.
//!
//! A hint sees the other findings of its topic, so that the topic's fixes fit together.

mod acl;
mod availability;
mod change;
mod cluster;
mod commands;
mod connection;
mod coordinator;
mod ownership;
mod partitioning;
mod reassignment;
mod requirement;
mod smoke;

use std::collections::HashMap;

pub use acl::unproven_create_note;
pub use change::cost;
use commands::Commands;
pub use partitioning::{clients_using, settings_for};

use super::Outcome;
use crate::check::{Finding, Problem, RequirementProblem};
use crate::contract::Topic;
use crate::model::{TopicDescription, TopicName};

pub struct Hint {
    pub fix: String,
    /// Whether `fix` is a shell command that can be run as it stands.
    pub is_command: bool,
    /// What the fix costs, and when it cannot work.
    pub notes: Vec<&'static str>,
}

impl Hint {
    fn new(fix: impl Into<String>) -> Self {
        Self { fix: fix.into(), is_command: false, notes: Vec::new() }
    }

    fn command(line: String) -> Self {
        Self { is_command: true, ..Self::new(line) }
    }

    fn with_note(mut self, note: impl Into<Option<&'static str>>) -> Self {
        self.notes.extend(note.into());
        self
    }
}

/// Gives the hints for the findings of one outcome.
pub struct Hints<'a> {
    outcome: &'a Outcome,
    findings: HashMap<&'a TopicName, Vec<&'a Finding>>,
    topics: HashMap<&'a TopicName, &'a Topic>,
}

/// All that is known of the topic that a finding is about.
struct TopicContext<'a> {
    outcome: &'a Outcome,
    commands: Commands<'a>,
    /// What the contract requires of it.
    required: Option<&'a Topic>,
    description: Option<&'a TopicDescription>,
    findings: &'a [&'a Finding],
}

impl<'a> Hints<'a> {
    pub fn new(outcome: &'a Outcome) -> Self {
        let mut findings = Finding::by_topic(&outcome.findings);
        for (name, fixable) in Finding::by_topic(outcome.fixable()) {
            findings.entry(name).or_default().extend(fixable);
        }
        // Reversed below, so that a topic's own entry wins over those of the patterns that it matches.
        let with_findings = outcome.contract.topics.iter().filter(|topic| findings.contains_key(&topic.name));
        Self { outcome, topics: with_findings.rev().map(|topic| (&topic.name, topic)).collect(), findings }
    }

    /// `None` when the message says all, or there is nothing to do.
    pub fn of(&self, finding: &Finding) -> Option<Hint> {
        let name = finding.topic();
        let topic = TopicContext {
            outcome: self.outcome,
            commands: Commands { outcome: self.outcome, topic: name.map_or("", TopicName::as_str) },
            required: name.and_then(|name| self.topics.get(name).copied()),
            description: name.and_then(|name| self.outcome.description(name)),
            findings: name.and_then(|name| self.findings.get(name)).map_or(&[], Vec::as_slice),
        };
        match &finding.problem {
            Problem::Input(_) => None,
            Problem::Client(error) => Some(Hint::new(connection::for_error(&error.kind, &self.outcome.caller))),
            Problem::Cluster(problem) => Some(cluster::hint(problem, self.outcome)),
            Problem::Requirement(problem) => requirement::hint(problem, &topic),
            Problem::Availability(problem) => availability::hint(problem, &topic),
            Problem::Coordinator(problem) => Some(coordinator::hint(problem, &finding.resource, self.outcome)),
            Problem::Partitioning(problem) => Some(partitioning::hint(problem, &topic)),
            Problem::Ownership(problem) => Some(ownership::hint(problem)),
            Problem::Smoke(problem) => Some(smoke::hint(problem, &topic)),
            Problem::Change(problem) => change::hint(problem, &topic),
        }
    }
}

impl TopicContext<'_> {
    fn unmet_requirements(&self) -> impl Iterator<Item = &RequirementProblem> {
        self.findings.iter().filter_map(|finding| match &finding.problem {
            Problem::Requirement(problem) => Some(problem),
            _ => None,
        })
    }

    /// The partition count that meets all of its requirements at once. `None` when it need not grow.
    fn grown_count(&self) -> Option<i32> {
        self.unmet_requirements().filter_map(RequirementProblem::growth).map(|growth| growth.to).max()
    }

    fn is_managed_by_operator(&self) -> bool {
        self.required.is_some_and(|topic| topic.is_managed_by_operator)
    }
}
