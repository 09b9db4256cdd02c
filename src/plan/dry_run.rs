//! A model of what `dev` would do: applies changes to an observation, and checks the result.

use std::collections::HashSet;

use super::plan;
use super::unmade_changes::add_failures;
pub use super::unmade_changes::sendable_changes;
use crate::check::{Assessment, Finding, Rules, check};
use crate::contract::Contract;
use crate::model::{
    Action, Change, ChangeResult, Config, ConfigSource, Configs, KeyAnalysis, Leader, NewTopic, Observation, Partition,
    TopicDefaults, TopicDescription, TopicState, ValueType,
};

/// Bounds on a new topic take a second round, and every 5,000 partitions one more.
const MAX_ROUNDS: usize = 20;

/// Takes the broker's verdict on the first round of changes, and returns all that `dev` would send.
///
/// The assessment's findings become those that would remain, and the rest move to `fixable`.
pub fn simulate(
    contract: &Contract,
    rules: &Rules,
    assessment: &mut Assessment,
    mut round: Vec<(Change, ChangeResult)>,
) -> Vec<(Change, ChangeResult)> {
    if round.is_empty() {
        return round;
    }
    let Some(mut simulated) = assessment.observation.clone() else { return round };
    let mut changes = Vec::new();
    let mut remaining = Vec::new();
    for _ in 0..MAX_ROUNDS {
        for (change, result) in &mut round {
            match result {
                ChangeResult::Accepted(defaults) => apply(&mut simulated, change, std::mem::take(defaults)),
                ChangeResult::NotValidated => apply(&mut simulated, change, TopicDefaults::default()),
                _ => {}
            }
        }
        changes.append(&mut round);
        remaining = check(contract, rules, &simulated);
        // A later round builds on one that has not happened, so the broker cannot validate it.
        let tried: HashSet<_> = changes.iter().map(|(change, _)| change).collect();
        for change in plan(contract, &remaining, &simulated).changes {
            if !tried.contains(&change) {
                round.push((change, ChangeResult::NotValidated));
            }
        }
        if round.is_empty() {
            break;
        }
    }

    let unfixed: HashSet<_> = remaining.iter().map(Finding::id).collect();
    assessment.fixable = std::mem::replace(&mut assessment.findings, remaining);
    assessment.fixable.retain(|finding| !unfixed.contains(&finding.id()));
    add_failures(assessment, changes.iter().map(|(change, result)| (change, result)));
    for (_, result) in &mut changes {
        // A validate-only request changes nothing, even when it goes unanswered.
        if matches!(result, ChangeResult::Unknown(_)) {
            *result = ChangeResult::NotValidated;
        }
    }
    changes
}

/// Gives the topic the state that it would have after the change, on healthy brokers.
pub(super) fn apply(observation: &mut Observation, change: &Change, defaults: TopicDefaults) {
    let Some(state) = observation.topics.get_mut(&change.topic) else { return };
    match (&change.action, &mut *state) {
        (Action::Create(new), TopicState::Missing(operations)) => {
            *state = TopicState::Present(TopicDescription { operations: *operations, ..created(new, defaults) });
            observation.samples.insert(change.topic.clone(), Ok(KeyAnalysis::default()));
        }
        (Action::Grow { to, .. }, TopicState::Present(description)) => {
            let replicas = description.partitions[0].replicas.len();
            description.partitions.resize(*to as usize, healthy_partition(replicas));
        }
        (Action::Set(changes), TopicState::Present(TopicDescription { configs: Configs::Read(configs), .. })) => {
            for change in changes {
                // Some services show a config only once it is set.
                configs.retain(|config| config.name != change.key);
                configs.push(topic_config(&change.key, &change.to));
            }
        }
        _ => {}
    }
}

fn created(new: &NewTopic, defaults: TopicDefaults) -> TopicDescription {
    let partitions = new.partitions.or(defaults.partitions).unwrap_or(1) as usize;
    let replicas = new.replicas.or(defaults.replicas).unwrap_or(1) as usize;
    let stated = new.configs.iter().map(|(name, value)| topic_config(name, value));
    TopicDescription {
        partitions: vec![healthy_partition(replicas); partitions],
        operations: None,
        configs: Configs::Read(stated.chain(defaults.configs).collect()),
    }
}

fn topic_config(name: &str, value: &str) -> Config {
    let value = Some(value.to_owned());
    Config { name: name.to_owned(), value, source: ConfigSource::Topic, value_type: ValueType::Other }
}

fn healthy_partition(replicas: usize) -> Partition {
    let brokers: Vec<_> = (0..).take(replicas).collect();
    Partition { leader: Leader::Simulated, replicas: brokers.clone(), in_sync: brokers }
}
