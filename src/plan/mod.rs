//! From findings to the changes that fix them, and when to send those. Pure.

mod batches;
pub mod dry_run;
mod reconciler;
mod sent_changes;
#[cfg(test)]
mod tests;
mod unmade_changes;

pub use batches::batches;
pub use reconciler::{Reconciler, Step};

use crate::check::{
    ChangeProblem, Finding, Growth, PartitioningProblem, Problem, RequirementProblem, Severity, WhyUnverifiable,
};
use crate::contract::{Contract, Topic};
use crate::model::{Action, Change, Cluster, ConfigChange, MIN_ISR_NAME, NewTopic, Observation, TopicDescription};

/// A topic that needs more partitions is created with this many, and grown in steps of it.
const MAX_PARTITIONS_PER_STEP: i32 = 5_000;

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// The changes, grouped by kind, and within a kind in the contract's order.
    pub changes: Vec<Change>,
    /// How many brokers must be live before anything is sent. KRaft would place replicas on stopped ones.
    pub brokers_needed: usize,
}

pub fn plan(contract: &Contract, findings: &[Finding], observation: &Observation) -> Plan {
    let by_topic = Finding::by_topic(findings);
    let mut plan = Plan::default();
    for topic in contract.topics.iter().filter(|topic| !topic.name.is_managed_by_kafka()) {
        let Some(findings) = by_topic.get(&topic.name) else { continue };
        let description = observation.description(&topic.name);
        let actions = actions(topic, findings);
        if actions.iter().any(|action| stops_writes(action, description, &observation.cluster)) {
            continue;
        }
        let needed = actions.iter().map(|action| brokers_needed(topic, description, action)).max().unwrap_or(0);
        // What only warns is never waited for.
        let is_required = actions.iter().any(|action| severity(action, findings) == Severity::Error);
        if needed <= observation.cluster.brokers.len() || is_required {
            plan.brokers_needed = plan.brokers_needed.max(needed);
            plan.changes.extend(actions.into_iter().map(|action| Change { topic: topic.name.clone(), action }));
        }
    }
    plan.changes.sort_by_key(|change| change.action.kind());
    plan
}

fn brokers_needed(topic: &Topic, description: Option<&TopicDescription>, action: &Action) -> usize {
    match action {
        Action::Create(_) => topic.least_replicas().map_or(1, |count| count as usize),
        // New partitions get as many replicas as the topic has, whatever the contract states.
        Action::Grow { .. } => description.map_or(1, |description| description.partitions[0].replicas.len().max(1)),
        Action::Set(_) | Action::Delete => 1,
    }
}

/// Whether the action sets a min ISR above the topic's replicas, on a broker that then refuses every write.
fn stops_writes(action: &Action, description: Option<&TopicDescription>, cluster: &Cluster) -> bool {
    let (Action::Set(configs), Some(description)) = (action, description) else { return false };
    let (fewest_replicas, _) = description.replica_counts();
    let is_too_high = |config: &ConfigChange| {
        config.key == MIN_ISR_NAME && config.to.parse().is_ok_and(|min_isr: usize| min_isr > fewest_replicas)
    };
    !cluster.caps_min_isr && fewest_replicas > 0 && configs.iter().any(is_too_high)
}

/// What the gate can do about one problem.
enum Fix {
    Create(NewTopic),
    Grow(Growth),
    Set(ConfigChange),
    Delete,
    /// No change is known to make the topic meet this requirement.
    Impossible,
    /// The replicas may be wrong, which will show once a reassignment has ended.
    NotYetKnown,
    /// It is not about anything that the gate changes.
    NotApplicable,
}

fn fix(topic: &Topic, problem: &Problem) -> Fix {
    let problem = match problem {
        Problem::Requirement(problem) => problem,
        Problem::Change(ChangeProblem::StillExists) => return Fix::Delete,
        Problem::Partitioning(PartitioningProblem::Mixed { .. }) => return Fix::NotApplicable,
        Problem::Partitioning(_) => return Fix::Impossible,
        _ => return Fix::NotApplicable,
    };
    match problem {
        RequirementProblem::Missing { wanted, .. } => Fix::Create(wanted.clone()),
        RequirementProblem::PartitionCount { .. }
        | RequirementProblem::IdleConsumers { .. }
        | RequirementProblem::Copartition { .. } => problem.growth().map_or(Fix::Impossible, Fix::Grow),
        RequirementProblem::Replicas { .. } => Fix::Impossible,
        RequirementProblem::Config { requirement, actual, .. } => Fix::Set(ConfigChange {
            key: requirement.key.to_string(),
            from: Some(actual.clone()),
            to: requirement.nearest_value(Some(actual)),
        }),
        // Some services show a config only once it is set, and the others say why they reject it.
        RequirementProblem::Unverifiable { key: Some(key), why: WhyUnverifiable::ValueNotShown } => {
            match topic.requirement(key).and_then(|requirement| requirement.constraint.exact()) {
                Some(to) => Fix::Set(ConfigChange { key: key.to_string(), from: None, to }),
                None => Fix::Impossible,
            }
        }
        RequirementProblem::Unverifiable { .. } | RequirementProblem::Denied { .. } => Fix::Impossible,
        RequirementProblem::NoMatch => Fix::NotApplicable,
        RequirementProblem::Reassigning { .. } => Fix::NotYetKnown,
    }
}

/// The changes to one topic. There are none unless the whole contract for that topic can hold after them:
/// half a repair cannot be undone, and this may not be the topic that the contract means.
fn actions(topic: &Topic, findings: &[&Finding]) -> Vec<Action> {
    let mut actions = Vec::new();
    let mut configs = Vec::new();
    let mut growth = None;
    // Nothing is changed for the sake of a pattern.
    for finding in findings.iter().filter(|finding| !finding.origin.as_ref().is_some_and(|origin| origin.is_pattern)) {
        match fix(topic, &finding.problem) {
            Fix::Create(new) => {
                let partitions = new.partitions.map(|count| count.min(MAX_PARTITIONS_PER_STEP));
                actions.push(Action::Create(NewTopic { partitions, ..new }));
            }
            Fix::Grow(needed) => growth = growth.max(Some(needed)),
            Fix::Set(config) => configs.push(config),
            Fix::Delete => actions.push(Action::Delete),
            // Only PREFLIGHT_WARN_ONLY makes a required topic's finding a warning, and so accepts it as it is.
            Fix::Impossible if finding.severity == Severity::Warning && !topic.is_optional() => {}
            Fix::Impossible | Fix::NotYetKnown => return Vec::new(),
            Fix::NotApplicable => {}
        }
    }
    if let Some(Growth { from, to }) = growth {
        actions.push(Action::Grow { from, to: to.min(from.saturating_add(MAX_PARTITIONS_PER_STEP)) });
    }
    if !configs.is_empty() {
        actions.push(Action::Set(configs));
    }
    actions
}

/// Whether the action was planned for this problem of its topic.
fn fixes(action: &Action, problem: &Problem) -> bool {
    match action {
        Action::Create(_) => matches!(problem, Problem::Requirement(RequirementProblem::Missing { .. })),
        Action::Grow { .. } => matches!(problem, Problem::Requirement(problem) if problem.growth().is_some()),
        Action::Set(configs) => problem.key().is_some_and(|key| configs.iter().any(|config| config.key == key.name())),
        Action::Delete => matches!(problem, Problem::Change(ChangeProblem::StillExists)),
    }
}

/// The gravest severity among those findings of its topic that the action fixes.
fn severity(action: &Action, findings: &[&Finding]) -> Severity {
    let fixed = findings.iter().filter(|finding| fixes(action, &finding.problem));
    fixed.map(|finding| finding.severity).min().unwrap_or(Severity::Error)
}
