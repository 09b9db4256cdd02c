//! Plans, the reconciler and the dry run, on made-up observations.

use std::time::Duration;

use super::batches::records;
use super::*;
use crate::check::tests::{address, assessed, healthy, observed, partition, present};
use crate::check::{Assessment, Rules, check};
use crate::contract::tests::contract;
use crate::model::{BrokerError, ChangeResult, ErrorKind, Partition, TopicDefaults, TopicState};

const MISSING: TopicState = TopicState::Missing(None);

fn planned(text: &str, topics: Vec<TopicState>) -> Plan {
    let contract = contract(text);
    let Assessment { observation, findings, .. } = assessed(&contract, topics);
    plan(&contract, &findings, &observation.unwrap())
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
        in_words("t partitions>=5 partitions<=9 consumers=6 retention.ms>=1s retention.ms<=2s segment.ms>=7", topic()),
        "grow it from 4 to 6 partitions; set retention.ms=2000 (from -1), segment.ms=7 (from 5)"
    );
}

#[test]
fn a_topic_that_cannot_be_fixed_is_left_alone() {
    for text in [
        "t:2 segment.ms=7",
        "t:8:2 segment.ms=7",
        "t:8:2 segment.ms=7 optional=true",
        "t:8 access=read",
        "t:8 flush.ms>=1",
    ] {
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
    let contract = contract(&text);
    let mut observation = observed(&contract, vec![MISSING; 1501]);
    let mut sizes = Vec::new();
    for _ in 0..3 {
        let plan = plan(&contract, &check(&contract, &Rules::default(), &observation), &observation);
        for batch in batches(&plan.changes) {
            sizes.push(batch.iter().map(|change| records(&change.action)).sum::<usize>());
            for change in batch {
                dry_run::apply(&mut observation, change, TopicDefaults::default());
            }
        }
    }
    assert_eq!(sizes.iter().sum::<usize>(), 1500 * 14 + 12_001);
    assert!(sizes.iter().all(|size| *size < 10_000), "{sizes:?}");
    assert!(check(&contract, &Rules::default(), &observation).is_empty());
}

fn rejected(code: i16, is_retriable: bool) -> ChangeResult {
    ChangeResult::Rejected(BrokerError { code, text: String::new(), is_retriable })
}

fn unanswered() -> ChangeResult {
    ChangeResult::Unknown(Some(ErrorKind::Closed(crate::model::Step::Request("CreateTopics")).at(&address())))
}

fn codes(findings: &[Finding]) -> String {
    findings.iter().map(|finding| format!(" {}", finding.code().name())).collect()
}

/// One step: the second at which it is taken, the topic's state, and the broker's answer if something is sent.
type Row = (u64, TopicState, ChangeResult, &'static str);

/// Checks each step's decision, and returns whether the report calls each change applied.
#[track_caller]
fn reconcile(text: &str, rows: Vec<Row>) -> Vec<Option<bool>> {
    let contract = contract(text);
    let mut reconciler = Reconciler::new(&contract);
    for (index, (second, state, answer, expected)) in rows.into_iter().enumerate() {
        let now = Duration::from_secs(second);
        let decision = match reconciler.step(assessed(&contract, vec![state]), now) {
            Step::Send { changes, .. } => {
                reconciler.record_sending(&changes, now);
                reconciler.record_results(&changes, vec![answer; changes.len()], now);
                changes.iter().fold("send".to_owned(), |text, change| text + " " + change.action.kind().name())
            }
            Step::Wait(assessment) => format!("wait{}", codes(&assessment.findings)),
            Step::Done(assessment) => format!("done{}", codes(&assessment.findings)),
        };
        assert_eq!(decision, expected, "row {index}");
    }
    reconciler.into_changes().iter().map(|(_, result)| result.is_applied()).collect()
}

const APPLIED: ChangeResult = ChangeResult::Applied;

#[test]
fn a_new_topic_is_waited_for_and_created_again_if_it_never_shows() {
    let rows = vec![
        (0, MISSING, APPLIED, "send create"),
        (0, MISSING, APPLIED, "wait missing"),
        (0, MISSING, APPLIED, "wait missing"),
        (1, MISSING, ChangeResult::AlreadyDone, "send create"),
        (1, healthy(1, &[]), APPLIED, "done"),
    ];
    assert_eq!(reconcile("t:1:3", rows), [Some(true)]);
}

#[test]
fn an_applied_repair_is_never_repeated_and_an_old_answer_is_waited_for_briefly() {
    let old = || healthy(1, &[("segment.ms", "5")]);
    let rows = vec![
        (0, old(), APPLIED, "send grow set"),
        (0, old(), APPLIED, "wait mismatch mismatch"),
        (4, old(), APPLIED, "wait mismatch mismatch"),
        (5, old(), APPLIED, "done mismatch mismatch"),
    ];
    assert_eq!(reconcile("t:2 segment.ms=7", rows), [Some(true); 2]);
}

#[test]
fn a_bound_on_a_new_topic_takes_a_second_round() {
    let inherited = || healthy(1, &[("segment.ms", "5")]);
    let rows = vec![
        (0, MISSING, APPLIED, "send create"),
        (9, inherited(), APPLIED, "wait mismatch"),
        (9, inherited(), APPLIED, "send set"),
        (9, healthy(1, &[("segment.ms", "7")]), APPLIED, "done"),
    ];
    assert_eq!(reconcile("t segment.ms>=7", rows), [Some(true); 2]);
}

#[test]
fn a_rejection_is_tried_again_only_if_it_may_pass() {
    for (answer, reported, later) in [
        (rejected(40, false), "done change-refused missing", "done change-refused missing"),
        (rejected(38, true), "done change-refused missing", "send create"),
        (rejected(29, false), "done denied missing", "send create"),
    ] {
        let rows = vec![
            (0, MISSING, answer.clone(), "send create"),
            (0, MISSING, answer.clone(), reported),
            (0, MISSING, answer.clone(), reported),
            (1, MISSING, answer, later),
        ];
        assert_eq!(reconcile("t", rows), [Some(false)]);
    }
}

#[test]
fn an_unanswered_change_stays_unknown_until_one_is_applied() {
    for (second_answer, applied) in
        [(ChangeResult::AlreadyDone, None), (rejected(40, false), None), (APPLIED, Some(true))]
    {
        let rows = vec![
            (0, MISSING, unanswered(), "send create"),
            (0, MISSING, APPLIED, "done unreachable"),
            (1, MISSING, second_answer, "send create"),
        ];
        assert_eq!(reconcile("t", rows), [applied]);
    }
}

#[test]
fn nothing_is_sent_or_reported_that_need_not_be() {
    assert_eq!(reconcile("t:1:5", vec![(0, MISSING, APPLIED, "done too-few-brokers")]), []);
    assert_eq!(reconcile("t:1", vec![(0, healthy(2, &[]), APPLIED, "done mismatch")]), []);
    assert_eq!(reconcile("t", vec![(0, MISSING, ChangeResult::AlreadyDone, "send create")]), []);
    let contract = contract("t");
    assert!(matches!(Reconciler::new(&contract).step(Assessment::default(), Duration::ZERO), Step::Done(_)));
}

#[test]
fn a_dry_run_reports_what_would_remain() {
    let inheriting = || {
        let TopicState::Present(topic) = healthy(1, &[("segment.ms", "5")]) else { unreachable!() };
        let configs = Vec::from_iter(topic.config("segment.ms").cloned());
        ChangeResult::Accepted(TopicDefaults { configs, ..TopicDefaults::default() })
    };
    for (text, state, answer, expected) in [
        ("t:2:3", MISSING, inheriting(), "create; fixes missing; leaves"),
        ("t segment.ms>=7", MISSING, inheriting(), "create set; fixes missing; leaves"),
        ("t:12000", MISSING, ChangeResult::NotValidated, "create grow grow; fixes missing; leaves"),
        ("t", MISSING, rejected(40, false), "create; fixes; leaves change-refused missing"),
        ("t", MISSING, unanswered(), "create; fixes; leaves unreachable"),
        ("t:4", healthy(2, &[]), inheriting(), "grow; fixes mismatch; leaves"),
        ("t vendor.tier=a", healthy(1, &[]), inheriting(), "set; fixes unverifiable; leaves"),
        ("t:1", healthy(2, &[]), inheriting(), "; fixes; leaves mismatch"),
    ] {
        let contract = contract(text);
        let mut assessment = assessed(&contract, vec![state]);
        let first = dry_run::sendable_changes(&contract, &mut assessment);
        let first = first.into_iter().map(|change| (change, answer.clone())).collect();
        let changes = dry_run::simulate(&contract, &Rules::default(), &mut assessment, first);
        assert!(changes.iter().all(|(_, result)| result.is_applied() == Some(false)));
        let kinds: Vec<_> = changes.iter().map(|(change, _)| change.action.kind().name()).collect();
        let (fixed, left) = (codes(&assessment.fixable), codes(&assessment.findings));
        assert_eq!(format!("{}; fixes{fixed}; leaves{left}", kinds.join(" ")), expected, "{text}");
    }
}

#[test]
fn a_topic_whose_replicas_may_be_wrong_is_left_alone() {
    let moving = Partition { in_sync: vec![1, 2], ..partition(3, 3) };
    assert_eq!(in_words("t:8:2 segment.ms=7", present(vec![moving], &[("segment.ms", "5")])), "");
}

#[test]
fn growth_waits_for_as_many_brokers_as_the_topic_has_replicas() {
    let one_broker_stopped = || present(vec![partition(4, 3)], &[("segment.ms", "5")]);
    assert_eq!(planned("t:6", vec![one_broker_stopped()]).brokers_needed, 4);
    assert_eq!(in_words("t:6 segment.ms=7 optional=true", one_broker_stopped()), "");
}

#[test]
fn a_min_isr_that_would_stop_every_write_is_not_set() {
    let contract = contract("t min.isr=4");
    for (caps_min_isr, changes) in [(true, 1), (false, 0)] {
        let Assessment { observation, findings, .. } =
            assessed(&contract, vec![healthy(1, &[("min.insync.replicas", "1")])]);
        let mut observation = observation.unwrap();
        observation.cluster.caps_min_isr = caps_min_isr;
        assert_eq!(plan(&contract, &findings, &observation).changes.len(), changes);
    }
}

#[test]
fn one_rejected_change_holds_up_the_others_to_its_topic() {
    let contract = contract("t:2 segment.ms=7; u:2");
    let assessment = || assessed(&contract, vec![healthy(1, &[("segment.ms", "5")]); 2]);
    let mut reconciler = Reconciler::new(&contract);
    let Step::Send { mut changes, .. } = reconciler.step(assessment(), Duration::ZERO) else { panic!("not sent") };
    let answers = [ChangeResult::Accepted(TopicDefaults::default()), rejected(44, false)];
    let validated = Reconciler::to_validate(&changes).into_iter().zip(answers).collect();
    reconciler.record_validation(&mut changes, validated, Duration::ZERO);
    assert_eq!(changes.iter().map(|change| change.topic.as_str()).collect::<Vec<_>>(), ["u"]);
    reconciler.record_sending(&changes, Duration::ZERO);
    reconciler.record_results(&changes, vec![APPLIED], Duration::ZERO);
    for second in [10, 20] {
        let Step::Done(left) = reconciler.step(assessment(), Duration::from_secs(second)) else { panic!("not done") };
        assert_eq!(codes(&left.findings), " change-refused mismatch mismatch mismatch");
    }
}

#[test]
fn an_old_answer_is_waited_for_from_the_try_that_worked() {
    let rows = vec![
        (0, healthy(1, &[]), rejected(29, false), "send grow"),
        (0, healthy(1, &[]), APPLIED, "done denied mismatch"),
        (9, healthy(1, &[]), APPLIED, "send grow"),
        (9, healthy(1, &[]), APPLIED, "wait mismatch"),
    ];
    assert_eq!(reconcile("t:2", rows), [Some(true)]);
}
