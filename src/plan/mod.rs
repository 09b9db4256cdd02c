//! From findings to the changes that mend them. Pure: no socket, clock, file or environment.

use crate::check::{Code, Finding, Obstacle, Problem, Severity};
use crate::contract::{Contract, Topic};
use crate::model::{
    Action, Change, Config, Configs, Defaults, Leader, NewTopic, Partition, Present, Setting, Source, TopicState,
    ValueType,
};

/// A KRaft controller fails a whole request that needs over 10,000 records, and 3.9.1 half applies
/// such a growth. Small batches also answer within the request timeout, and let progress show.
const RECORDS_IN_A_BATCH: usize = 2_000;
/// A topic that needs more is created with this many, and grown in steps of it.
const PARTITIONS_IN_A_STEP: i32 = 5_000;

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// Grouped by kind, and within a kind in the contract's order.
    pub changes: Vec<Change>,
    /// KRaft would place replicas on stopped brokers, so nothing is sent until this many are live.
    pub brokers_needed: usize,
}

pub fn plan(contract: &Contract, findings: &[Finding], live_brokers: usize) -> Plan {
    let by_topic = Finding::by_topic(findings);
    let mut plan = Plan::default();
    for topic in contract.topics.iter().filter(|topic| !topic.name.is_managed_by_kafka()) {
        let Some(findings) = by_topic.get(&topic.name) else { continue };
        for action in actions(topic, findings) {
            let places_replicas = matches!(action, Action::Create(_) | Action::Grow { .. });
            let needed = topic.least_replicas().filter(|_| places_replicas).map_or(1, |count| count as usize);
            // What only warns is never waited for.
            if needed <= live_brokers || severity(&action, findings.iter().copied()) == Severity::Error {
                plan.brokers_needed = plan.brokers_needed.max(needed);
                plan.changes.push(Change { topic: topic.name.clone(), action });
            }
        }
    }
    plan.changes.sort_by_key(|change| change.action.name());
    plan
}

fn actions(topic: &Topic, findings: &[&Finding]) -> Vec<Action> {
    let (mut actions, mut settings, mut growth) = (Vec::new(), Vec::new(), None);
    for finding in findings {
        match &finding.problem {
            Problem::Missing { wanted, .. } => {
                let partitions = wanted.partitions.map(|count| count.min(PARTITIONS_IN_A_STEP));
                actions.push(Action::Create(NewTopic { partitions, ..wanted.clone() }));
            }
            Problem::StillExists => actions.push(Action::Delete),
            Problem::Config { requirement, actual, .. } => {
                let to = requirement.nearest_value(Some(actual));
                settings.push(Setting { key: requirement.key.to_string(), from: Some(actual.clone()), to });
            }
            // Some services show a config only once it is set, and the others say why they refuse it.
            Problem::Unverifiable { key: Some(key), why: Obstacle::ValueNotShown } => {
                let exact = topic.requirement(key).and_then(|requirement| requirement.constraint.exact());
                settings.extend(exact.map(|to| Setting { key: key.to_string(), from: None, to }));
            }
            problem => match problem.growth() {
                Some(counts) => growth = growth.max(Some(counts)),
                // This is not the topic that the contract means, and half a repair would only hide that.
                None if problem.code() == Code::Mismatch && finding.severity == Severity::Error => return Vec::new(),
                None => {}
            },
        }
    }
    actions
        .extend(growth.map(|(from, to)| Action::Grow { from, to: to.min(from.saturating_add(PARTITIONS_IN_A_STEP)) }));
    actions.extend((!settings.is_empty()).then_some(Action::Set(settings)));
    actions
}

/// Whether the action is there because of this problem of its topic.
pub fn fixes(action: &Action, problem: &Problem) -> bool {
    match action {
        Action::Create(_) => matches!(problem, Problem::Missing { .. }),
        Action::Grow { .. } => problem.growth().is_some(),
        Action::Set(settings) => {
            settings.iter().any(|setting| problem.key().is_some_and(|key| key.name() == setting.key))
        }
        Action::Delete => matches!(problem, Problem::StillExists),
    }
}

/// The gravest among its topic's findings that the action mends.
pub fn severity<'a>(action: &Action, findings: impl Iterator<Item = &'a Finding>) -> Severity {
    let mended = findings.filter(|finding| fixes(action, &finding.problem));
    mended.map(|finding| finding.severity).min().unwrap_or(Severity::Error)
}

/// Runs of one kind of change, each small enough for one request.
pub fn batches(mut changes: &[Change]) -> impl Iterator<Item = &[Change]> {
    std::iter::from_fn(move || {
        let (kind, mut total) = (changes.first()?.action.name(), 0);
        let fitting = changes.iter().take_while(|change| {
            total += records(&change.action);
            change.action.name() == kind && total <= RECORDS_IN_A_BATCH
        });
        let size = fitting.count().max(1);
        changes.split_off(..size)
    })
}

fn records(action: &Action) -> usize {
    /// The broker's default is not known here. At this guess, one of 50 still fits the controller's limit.
    const DEFAULT_PARTITIONS: i32 = 10;
    match action {
        Action::Create(new) => 1 + new.partitions.unwrap_or(DEFAULT_PARTITIONS) as usize + new.configs.len(),
        Action::Grow { from, to } => (to - from) as usize,
        Action::Set(settings) => settings.len(),
        Action::Delete => 10,
    }
}

/// The state that a topic would have after a change, on healthy brokers.
pub fn simulate(state: &mut TopicState, action: &Action, defaults: Defaults) {
    let healthy = |replicas: usize| {
        let brokers: Vec<_> = (0..).take(replicas).collect();
        Partition { leader: Leader::Simulated, replicas: brokers.clone(), in_sync: brokers }
    };
    match (action, &mut *state) {
        (Action::Create(new), TopicState::Missing(permits)) => {
            let count = |stated: Option<i32>, default: Option<i32>| stated.or(default).unwrap_or(1) as usize;
            let partition = healthy(count(new.replicas, defaults.replicas));
            let stated = new.configs.iter().map(|(name, value)| Config {
                name: name.clone(),
                value: Some(value.clone()),
                source: Source::Topic,
                value_type: ValueType::Other,
            });
            *state = TopicState::Present(Present {
                partitions: vec![partition; count(new.partitions, defaults.partitions)],
                permits: *permits,
                configs: Configs::Read(stated.chain(defaults.configs).collect()),
            });
        }
        (Action::Grow { to, .. }, TopicState::Present(present)) => {
            present.partitions.resize(*to as usize, healthy(present.partitions[0].replicas.len()));
        }
        (Action::Set(settings), TopicState::Present(Present { configs: Configs::Read(configs), .. })) => {
            for config in configs {
                if let Some(setting) = settings.iter().find(|setting| setting.key == config.name) {
                    (config.value, config.source) = (Some(setting.to.clone()), Source::Topic);
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::tests::{healthy, observed};
    use crate::check::{Rules, check};
    use crate::contract::tests::contract;

    const MISSING: TopicState = TopicState::Missing(None);

    fn planned(text: &str, topics: Vec<TopicState>) -> Plan {
        let contract = contract(text);
        plan(&contract, &check(&contract, &Rules::default(), &observed(topics)), 3)
    }

    fn in_words(text: &str, topic: TopicState) -> String {
        planned(text, vec![topic]).changes.iter().map(|change| change.action.to_string()).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn a_new_topic_gets_the_least_that_is_allowed() {
        assert_eq!(in_words("t", MISSING), "create it with the default partitions, the default replicas");
        assert_eq!(
            in_words("t partitions>=3 consumers=4 rf<=3 min.isr=2 retention.ms>=1d", MISSING),
            "create it with 4 partitions, 2 replicas, min.insync.replicas=2"
        );
        assert_eq!(in_words("__consumer_offsets", MISSING), "");
    }

    #[test]
    fn only_a_broken_bound_moves_and_to_its_nearest_value() {
        let topic = || healthy(4, &[("retention.ms", "-1"), ("segment.ms", "5")]);
        assert_eq!(in_words("t partitions>=2 retention.ms>=1s segment.ms<=9", topic()), "");
        assert_eq!(
            in_words(
                "t partitions>=5 partitions<=9 consumers=6 retention.ms>=1s retention.ms<=2s segment.ms>=7",
                topic()
            ),
            "grow it from 4 to 6 partitions; set retention.ms=2000 (from -1), segment.ms=7 (from 5)"
        );
    }

    #[test]
    fn a_topic_that_cannot_be_mended_is_left_alone() {
        for text in ["t:2 segment.ms=7", "t:8:2 segment.ms=7"] {
            assert_eq!(in_words(text, healthy(4, &[("segment.ms", "5")])), "");
        }
    }

    #[test]
    fn an_optional_topic_never_makes_the_others_wait_for_brokers() {
        let plan = planned("t:1:2, u:1:5 optional=true", vec![MISSING; 2]);
        assert_eq!((plan.changes.len(), plan.brokers_needed), (1, 2));
        assert_eq!(planned("t:1:2, u:1:5", vec![MISSING; 2]).brokers_needed, 5);
    }

    #[test]
    fn a_large_contract_is_split_below_the_controllers_limit_and_converges() {
        let text = (0..1500).map(|number| format!("t{number}:12 segment.ms=1; ")).collect::<String>() + "huge:12000";
        let (contract, mut observation) = (contract(&text), observed(vec![MISSING; 1501]));
        let mut sizes = Vec::new();
        for _ in 0..3 {
            let plan = plan(&contract, &check(&contract, &Rules::default(), &observation), 3);
            for batch in batches(&plan.changes) {
                sizes.push(batch.iter().map(|change| records(&change.action)).sum::<usize>());
                for change in batch {
                    let at = contract.topics.iter().position(|topic| topic.name == change.topic).unwrap();
                    simulate(&mut observation.topics[at], &change.action, Defaults::default());
                }
            }
        }
        assert_eq!(sizes.iter().sum::<usize>(), 1500 * 14 + 12_001);
        assert!(sizes.iter().all(|size| *size < 10_000), "{sizes:?}");
        assert!(check(&contract, &Rules::default(), &observation).is_empty());
    }
}
