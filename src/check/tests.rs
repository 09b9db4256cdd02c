//! Judgements on made-up observations, and the builders that other modules' tests share.

use super::*;
use crate::contract::tests::contract;
use crate::model::{Address, Broker, Config, ConfigSource, Configs, Leader, ValueType};

pub fn address() -> Address {
    Address { host: "kafka".to_owned(), port: 9092 }
}

pub fn cluster() -> Cluster {
    let brokers = (1..=3).map(|id| Broker { id, address: address() }).collect();
    Cluster { id: Some("here".to_owned()), brokers, controller: 1, via: address(), caps_min_isr: true }
}

pub fn partition(replicas: i32, in_sync: i32) -> Partition {
    Partition { leader: Leader::Named(1), replicas: (1..=replicas).collect(), in_sync: (1..=in_sync).collect() }
}

pub fn present(partitions: Vec<Partition>, configs: &[(&str, &str)]) -> TopicState {
    let configs = configs.iter().map(|(name, value)| Config {
        name: (*name).to_owned(),
        value: Some((*value).to_owned()),
        source: ConfigSource::Topic,
        value_type: ValueType::Other,
    });
    TopicState::Present(TopicDescription { partitions, operations: None, configs: Configs::Read(configs.collect()) })
}

pub fn healthy(partitions: usize, configs: &[(&str, &str)]) -> TopicState {
    present(vec![partition(3, 3); partitions], configs)
}

/// The contract's topics in these states, in order.
pub fn observed(contract: &Contract, states: Vec<TopicState>) -> Observation {
    Observation::new(cluster(), contract.names().cloned().zip(states).collect())
}

/// The findings for the contract's topics in these states.
pub fn assessed(contract: &Contract, states: Vec<TopicState>) -> Assessment {
    let observation = observed(contract, states);
    let findings = check(contract, &Rules::default(), &observation);
    Assessment::new(observation, findings)
}

/// Each finding's code, with `!` when it blocks.
fn judge(text: &str, topics: Vec<TopicState>) -> String {
    let findings = assessed(&contract(text), topics).findings;
    let mark = |finding: &Finding| if finding.blocks(Strictness::WarningsPass) { "!" } else { "" };
    findings
        .iter()
        .map(|finding| format!("{}{}", finding.problem.code().name(), mark(finding)))
        .collect::<Vec<_>>()
        .join(" ")
}

const MIN_ISR_2: &[(&str, &str)] = &[("min.insync.replicas", "2")];

#[test]
fn replicas_are_judged_on_every_partition() {
    for (odd, expected) in [
        (partition(3, 3), ""),
        (partition(2, 2), "mismatch! no-failure-margin"),
        (partition(4, 4), "mismatch!"),
        (Partition { in_sync: vec![1, 2, 4], ..partition(4, 4) }, "reassigning"),
        // Broker 4 is not listed, so it is stopped.
        (partition(4, 3), "mismatch! under-replicated"),
        (partition(3, 2), "under-replicated"),
        (partition(3, 1), "below-min-isr!"),
        (partition(0, 0), "unverifiable!"),
    ] {
        assert_eq!(judge("t replicas=3", vec![present(vec![partition(3, 3), odd], MIN_ISR_2)]), expected);
    }
}

#[test]
fn an_unread_min_isr_is_assumed_from_the_replica_count() {
    assert_eq!(judge("t", vec![present(vec![partition(3, 1)], &[])]), "below-min-isr!");
    assert_eq!(judge("t", vec![present(vec![partition(2, 1)], &[])]), "under-replicated");
}

#[test]
fn configs_compare_by_type() {
    for (requirement, actual, holds) in [
        ("retention.ms>=7d", "-1", true),
        ("retention.ms<=7d", "-1", false),
        ("retention.bytes=-1", "-5", true),
        ("flush.ms=9223372036854775806", "9223372036854775807", false),
        ("min.cleanable.dirty.ratio=0.0001", "1.0E-4", true),
        ("preallocate=FALSE", "false", true),
        ("cleanup.policy=compact,delete", "delete,compact,delete", true),
        ("cleanup.policy=compact", "delete,compact", false),
        ("vendor.level>=3", "2.5", false),
    ] {
        let key = requirement.split(['=', '<', '>']).next().unwrap();
        let verdict = judge(&format!("t {requirement}"), vec![healthy(1, &[(key, actual)])]);
        assert_eq!(verdict, if holds { "" } else { "mismatch!" }, "{requirement} against {actual}");
    }
}

#[test]
fn a_local_retention_of_minus_two_is_the_topics_retention() {
    let topic = || vec![healthy(1, &[("local.retention.ms", "-2"), ("retention.ms", "1000")])];
    assert_eq!(judge("t local.retention.ms>=1s", topic()), "");
    assert_eq!(judge("t local.retention.ms>=2s", topic()), "mismatch!");
}

#[test]
fn what_is_not_shown_never_passes() {
    assert_eq!(judge("t retention.ms=1 access=read", vec![healthy(1, &[])]), "unverifiable! unverifiable!");
    assert_eq!(judge("t", vec![TopicState::Denied]), "denied!");
    assert_eq!(judge("t", vec![TopicState::left_out()]), "no-leader!");
    assert_eq!(judge("t, unobserved", vec![healthy(1, &[])]), "no-leader!");
}

#[test]
fn a_group_is_held_to_its_largest_member() {
    let text = "a copartition=j; b copartition=j; c copartition=j optional=true";
    assert_eq!(judge(text, vec![healthy(2, &[]), healthy(4, &[]), healthy(3, &[])]), "mismatch! mismatch");
    assert_eq!(judge(text, vec![healthy(4, &[]), healthy(4, &[]), TopicState::Missing(None)]), "missing");
}

#[test]
fn a_group_is_judged_by_the_counts_that_it_has() {
    let text = "a partitions>=12 copartition=j optional=true; b copartition=j";
    assert_eq!(judge(text, vec![healthy(3, &[]), healthy(3, &[])]), "mismatch");
    assert_eq!(judge(text, vec![healthy(3, &[]), healthy(12, &[])]), "mismatch mismatch");
    assert_eq!(judge(text, vec![TopicState::Missing(None), healthy(3, &[])]), "missing");
}

#[test]
fn warn_only_for_leaders_does_not_pass_a_topic_that_was_not_seen() {
    let rules = Rules { warn_only: vec![WarnOnly::Code(Code::NoLeader)], ..Rules::default() };
    let contract = contract("t:12");
    let findings = check(&contract, &rules, &observed(&contract, vec![TopicState::left_out()]));
    assert!(findings[0].blocks(Strictness::WarningsPass) && findings[0].problem.is_retriable());
}

#[test]
fn min_isr_is_not_assumed_where_it_matters_and_may_yet_be_read() {
    for (in_sync, expected) in [(3, ""), (2, "under-replicated unverifiable!")] {
        let configs = Configs::Failed(crate::model::BrokerError::left_out());
        let topic = TopicState::Present(TopicDescription {
            partitions: vec![partition(3, in_sync)],
            operations: None,
            configs,
        });
        assert_eq!(judge("t", vec![topic]), expected);
    }
}

#[test]
fn an_optional_topic_never_sets_its_groups_count() {
    let text = "a copartition=j; c copartition=j optional=true";
    let findings = assessed(&contract(text), vec![healthy(4, &[]), healthy(8, &[])]).findings;
    assert_eq!(
        findings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["c: has 8 partitions, needs 4 like a (copartition=j)"]
    );
    assert_eq!(
        judge(&text.replace("a cop", "a optional=true cop"), vec![healthy(4, &[]), healthy(8, &[])]),
        "mismatch"
    );
}

#[test]
fn a_short_in_sync_set_only_warns_for_a_topic_that_is_only_read() {
    for (access, expected) in [("read", "below-min-isr"), ("read,write", "below-min-isr!"), ("write", "below-min-isr!")]
    {
        let TopicState::Present(mut topic) = present(vec![partition(2, 1)], MIN_ISR_2) else { unreachable!() };
        topic.operations = crate::model::AuthorizedOperations::from_bits(3576);
        let verdict = judge(&format!("t access={access}"), vec![TopicState::Present(topic)]);
        assert_eq!(verdict, format!("{expected} no-failure-margin"));
    }
}

#[test]
fn a_negative_amount_meets_no_upper_bound() {
    use crate::contract::holds;
    for key in ["delete.retention.ms", "segment.ms", "flush.ms", "vendor.lag.ms", "vendor.target.bytes"] {
        for shown in ["-1", "-2"] {
            let state = healthy(1, &[(key, shown)]);
            let Configs::Read(configs) = &state.present().unwrap().configs else { panic!("no configs") };
            let requirement =
                |terms: String| contract(&format!("a {terms}")).topics[0].configs().next().unwrap().clone();
            let between = requirement(format!("{key}>=5 {key}<=9"));
            assert_eq!(holds(&between, configs), Some(false), "{key}");
            assert_eq!(between.nearest_value(Some(shown)), "9", "{key}");
            assert_eq!(holds(&requirement(format!("{key}<=9")), configs), Some(false), "{key}");
            assert_eq!(holds(&requirement(format!("{key}>=5")), configs), Some(true), "{key}");
            if key.starts_with("vendor") {
                assert_eq!(holds(&requirement(format!("{key}=-1")), configs), Some(shown == "-1"));
                assert_eq!(holds(&requirement(format!("{key}=-2")), configs), Some(shown == "-2"));
            }
        }
    }
}
