//! Seeded property tests: what is printed reads back the same.

use proptest::prelude::*;
use proptest::sample::select;

use super::tests::read;
use super::{Contract, Medium};
use crate::test_support::seeded;

fn requirement() -> impl Strategy<Value = String> {
    let operator = || select(&["=", ">=", "<="][..]);
    let number = |keys: &'static [&str], value: &'static str| {
        (select(keys), operator(), value).prop_map(|(key, operator, value)| format!("{key}{operator}{value}"))
    };
    prop_oneof![
        number(&["partitions", "RF", "min.isr"], "[1-9]"),
        number(
            &["retention.ms", "local.retention.ms", "vendor.lag.ms"],
            "-1|-2|[0-9]{1,18}|[1-9](d|h|m|s)|8\\.64e\\+07"
        ),
        number(&["retention.bytes", "segment.bytes"], "[0-9]{1,9}|[1-9](KiB|MiB)"),
        number(&["min.cleanable.dirty.ratio", "vendor.level"], "0|1|0\\.[0-9]{1,20}|1e-[0-9]"),
        "vendor\\.note=('[ -&(-~é]{1,9}'|\\[[ -Z]{1,9}\\]|[!-~]{1,9})",
        "follower\\.replication\\.throttled\\.replicas=\\[[0-9:*' #;=]{1,4}(,[0-9:\"]{1,3})?\\]",
        "cleanup\\.policy=(compact|delete|delete,compact)|access=(read|write)|optional=(true|FALSE)|consumers=[1-9]",
    ]
}

fn text() -> impl Strategy<Value = String> {
    let name = "[a-zA-Z0-9._-]{1,6}|compact|rf|d|days|123|-|---|retention\\.ms";
    let topic = (name, prop::collection::vec(requirement(), 0..4))
        .prop_map(|(name, all)| format!("'{name}' {}", all.join(" ")));
    prop::collection::vec(topic, 1..4).prop_map(|topics| topics.join("\n"))
}

fn meaning(contract: &Contract) -> Vec<impl PartialEq + std::fmt::Debug> {
    let topics = contract.topics.iter().map(|topic| {
        (&topic.name, topic.requirements.iter().map(|one| (&one.key, &one.constraint)).collect::<Vec<_>>())
    });
    topics.collect()
}

#[test]
fn what_validate_prints_parses_back_to_the_same_contract() {
    let accepted = std::cell::Cell::new(0);
    seeded::check(3000, text(), |text| {
        let Ok(contract) = read(&text, "", Medium::File) else { return };
        accepted.set(accepted.get() + 1);
        let printed: String = contract.topics.iter().map(|topic| format!("{topic}\n")).collect();
        for medium in [Medium::File, Medium::Variable] {
            assert_eq!(meaning(&read(&printed, "", medium).unwrap()), meaning(&contract), "{printed}");
        }
    });
    assert!(accepted.get() > 1000, "only {} inputs were contracts", accepted.get());
}
