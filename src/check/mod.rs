//! Compares a contract with an observation, and gives the findings. Pure.

mod assessment;
mod attribution;
#[cfg(test)]
mod attribution_tests;
mod availability;
mod brokers;
mod coordinators;
mod copartition;
mod finding;
mod notes;
mod ownership;
pub mod partitioning;
mod requirements;
#[cfg(test)]
pub mod tests;

use std::collections::{BTreeMap, HashMap};

pub use assessment::Assessment;
pub use attribution::attribute;
use copartition::CopartitionGroups;
pub use finding::{
    AvailabilityProblem, Brokers, ChangeProblem, ClusterProblem, Code, CoordinatorCause, CoordinatorProblem,
    ExpectedCluster, Finding, FindingId, Growth, MinIsr, Origin, OwnershipProblem, PartitioningProblem, Partitions,
    Problem, RequirementProblem, Severity, SmokeProblem, Strictness, WhyUnverifiable,
};
pub use notes::notes;

use crate::contract::{Contract, IntRange, Key, Topic};
use crate::model::{
    Cluster, NewTopic, Observation, Operation, Partition, Resource, TopicDescription, TopicName, TopicState,
};

/// What is asked of the cluster besides the contract.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub expected_cluster: Option<ExpectedCluster>,
    pub min_brokers: usize,
    pub dials_leaders: bool,
    /// Whether a group or transactional id must have a coordinator already. Only `dev` can bring one about.
    pub awaits_coordinators: bool,
    /// How many records of each partition are sampled. `None` once a sidecar has stopped sampling.
    pub sample_size: Option<usize>,
    pub warn_only: Vec<WarnOnly>,
    /// Every topic whose name begins with one of these should be in the contract.
    pub owned_prefixes: Vec<String>,
}

/// Something that warns where it would otherwise fail.
#[derive(Clone, Debug, PartialEq)]
pub enum WarnOnly {
    Key(Key),
    Code(Code),
    /// Kafka is away: no broker answered at any time before the deadline.
    Unreachable,
}

impl Rules {
    fn only_warn_of(&self, problem: &Problem) -> bool {
        self.warn_only.iter().any(|item| match item {
            WarnOnly::Key(key) => problem.key().as_ref() == Some(key),
            WarnOnly::Code(code) => problem.code() == *code,
            WarnOnly::Unreachable => false,
        })
    }

    /// Takes the findings of a run in which no broker ever answered, and makes them warnings if that is allowed.
    pub fn excuse_absence(&self, findings: &mut [Finding]) {
        if self.warn_only.contains(&WarnOnly::Unreachable) {
            for finding in findings {
                finding.severity = Severity::Warning;
            }
        }
    }
}

/// The finding that makes everything else about this cluster meaningless, if there is one.
pub fn disqualify(rules: &Rules, cluster: &Cluster) -> Option<Finding> {
    if let Some(expected) = &rules.expected_cluster
        && cluster.id.as_ref() != Some(&expected.id)
    {
        return Some(ClusterProblem::WrongCluster { expected: expected.clone(), actual: cluster.id.clone() }.into());
    }
    // A broker that has not yet heard from its controller lists no broker and knows no topic.
    if cluster.brokers.is_empty() {
        return Some(ClusterProblem::TooFewBrokers { needed: rules.min_brokers.max(1), listed: 0 }.into());
    }
    None
}

/// Every finding: those about the cluster, then each topic's in the contract's order, then those of groups and ids,
/// then the undeclared topics.
pub fn check(contract: &Contract, rules: &Rules, observation: &Observation) -> Vec<Finding> {
    let mut findings = Vec::new();
    let listed = observation.cluster.brokers.len();
    if listed < rules.min_brokers {
        findings.push(ClusterProblem::TooFewBrokers { needed: rules.min_brokers, listed }.into());
    }
    findings.extend(coordinators::offsets_topic_warning(rules, observation));

    let with_matches = contract.with_matches(&observation.topics);
    let groups = CopartitionGroups::new(&with_matches, observation);
    let checker = TopicChecker { contract, rules, observation, groups };
    for topic in &with_matches.topics {
        findings.extend(checker.problems(topic).into_iter().map(|problem| checker.finding(topic, problem)));
    }
    for required in &contract.patterns {
        if required.matches(&observation.topics).is_empty() {
            let finding = checker.finding(&required.template, RequirementProblem::NoMatch.into());
            findings.push(Finding { resource: Resource::Pattern(required.pattern.text().clone()), ..finding });
        }
    }
    if !contract.patterns.is_empty() {
        findings = without_repeats(findings);
    }
    findings.extend(coordinators::findings(contract, rules, observation));
    findings.extend(ownership::findings(contract, rules, observation));
    findings
}

/// A topic that matches several patterns, or is named too, is checked several times. Each problem is kept once,
/// with the gravest severity that it got.
fn without_repeats(findings: Vec<Finding>) -> Vec<Finding> {
    let mut kept = Vec::<Finding>::new();
    let mut indexes = HashMap::new();
    for finding in findings {
        let index = *indexes.entry((finding.resource.clone(), finding.problem.to_string())).or_insert(kept.len());
        match kept.get_mut(index) {
            Some(first) => first.severity = first.severity.min(finding.severity),
            None => kept.push(finding),
        }
    }
    kept
}

/// The absent topics that the application is to create, and on which nothing shows that it may.
pub fn unproven_creations<'a>(contract: &'a Contract, observation: &Observation) -> Vec<&'a TopicName> {
    let is_unproven = |topic: &&Topic| match observation.topics.get(&topic.name) {
        Some(TopicState::Missing(operations)) => requirements::may_create(*operations, observation).is_none(),
        _ => false,
    };
    let created = contract.topics.iter().filter(|topic| topic.is_created_by_application());
    created.filter(is_unproven).map(|topic| &topic.name).collect()
}

struct TopicChecker<'a> {
    contract: &'a Contract,
    rules: &'a Rules,
    observation: &'a Observation,
    groups: CopartitionGroups<'a>,
}

impl TopicChecker<'_> {
    fn problems(&self, topic: &Topic) -> Vec<Problem> {
        let Some(state) = self.observation.topics.get(&topic.name) else {
            return self.problems_in_state(topic, &TopicState::left_out());
        };
        self.problems_in_state(topic, state)
    }

    fn problems_in_state(&self, topic: &Topic, state: &TopicState) -> Vec<Problem> {
        // Nothing of a failed topic was seen, so a rule that lets its leaders only warn must not pass it.
        let leaders_only_warn = self.rules.warn_only.contains(&WarnOnly::Code(Code::NoLeader));
        match state {
            TopicState::Present(description) => {
                // Counts come first, because the fixes are run in this order and a reassignment covers new partitions.
                let mut unmet = Vec::from_iter(self.groups.inequality(topic, description));
                unmet.extend(requirements::unmet(topic, description, &self.observation.cluster));
                let mut problems: Vec<_> = unmet.into_iter().map(Problem::from).collect();
                problems.extend(partitioning::problem(topic, self.rules, self.observation).map(Problem::from));
                problems.extend(availability::problems(topic, description, self.observation));
                problems
            }
            TopicState::Pending => Vec::new(),
            TopicState::Missing(operations) => {
                let mut problems = Vec::new();
                if !topic.is_created_by_application() {
                    problems.push(RequirementProblem::Missing { wanted: self.new_topic(topic), similar: None });
                } else if requirements::may_create(*operations, self.observation) == Some(false) {
                    problems.push(RequirementProblem::Denied { operation: Operation::Create, key: Some(Key::Access) });
                }
                // Reported now, so that creating the topic does not only uncover the next failure.
                if operations.is_some() || topic.is_created_by_application() {
                    problems.extend(requirements::access(topic, *operations));
                }
                problems.into_iter().map(Problem::from).collect()
            }
            TopicState::Denied => vec![RequirementProblem::not_visible().into()],
            TopicState::Failed(error) if error.is_retriable && !leaders_only_warn => {
                vec![AvailabilityProblem::NoLeader { partitions: Partitions { numbers: Vec::new(), out_of: 0 } }.into()]
            }
            TopicState::Failed(error) => vec![RequirementProblem::not_described(error.clone()).into()],
        }
    }

    fn finding(&self, topic: &Topic, problem: Problem) -> Finding {
        let mut finding = Finding::new(&topic.name, problem);
        let only_stops_writes = finding.code() == Code::BelowMinIsr && topic.is_only_read();
        if topic.is_optional() || only_stops_writes || self.rules.only_warn_of(&finding.problem) {
            finding.severity = Severity::Warning;
        }
        let requirement = finding.problem.key().and_then(|key| topic.requirement(&key));
        let location = requirement.map_or(&topic.location, |requirement| &requirement.location).clone();
        let is_stated_there = requirement.is_some() || finding.code() == Code::Missing;
        finding.origin = Some(Origin {
            location,
            is_in_message: is_stated_there && self.contract.has_several_sources,
            is_pattern: topic.pattern.is_some(),
        });
        finding
    }

    fn new_topic(&self, topic: &Topic) -> NewTopic {
        // A bound is left out: what the topic inherits may well satisfy it, and the next attempt tells.
        let exact_configs = topic
            .configs()
            .filter_map(|requirement| Some((requirement.key.to_string(), requirement.constraint.exact()?)));
        NewTopic {
            partitions: self.groups.count_for(topic).or(topic.partition_counts().map(IntRange::least_count)),
            replicas: topic.least_replicas(),
            assignment: Vec::new(),
            configs: exact_configs.collect(),
        }
    }
}

/// Groups a topic's partitions by `key_of`, so that many with one problem make one finding.
/// Those for which it returns `None` are left out.
fn group_partitions<K: Ord>(
    description: &TopicDescription,
    key_of: impl Fn(&Partition) -> Option<K>,
) -> impl Iterator<Item = (K, Partitions)> {
    let mut groups = BTreeMap::<K, Vec<i32>>::new();
    for (number, partition) in (0..).zip(&description.partitions) {
        if let Some(key) = key_of(partition) {
            groups.entry(key).or_default().push(number);
        }
    }
    let out_of = description.partitions.len();
    groups.into_iter().map(move |(key, numbers)| (key, Partitions { numbers, out_of }))
}
