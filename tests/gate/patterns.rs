//! `/regex/` in place of a topic's name, and the words that did not become reserved with it.

use crate::support::application::Application;
use crate::support::secured::secured_cluster;
use crate::support::sidecar::Sidecar;
use crate::support::{Ran, dev, eventually, file_with, gate, validate};

/// The topics of the JSON report, each as `name status`.
fn topics(ran: &Ran) -> Vec<String> {
    let report = ran.report();
    let topics = report["topics"].as_array().unwrap().iter();
    topics.map(|topic| format!("{} {}", topic["name"], topic["status"]).replace('"', "")).collect()
}

#[test]
fn a_match_that_may_be_described_and_not_read_stops_the_gate_and_the_consumer() {
    let kafka = secured_cluster();
    for topic in ["trail.open", "trail.closed", "trail.hidden"] {
        kafka.create(topic, 1, 1);
        kafka.write_and_read(topic, 1);
    }
    let auditor = Application::new("auditor");
    let contract = r"/trail\..*/ group.id=auditor";
    let consume = || auditor.run("ReadPattern", &["auditor", r"trail\..*"]);

    auditor.allow("--operation Read --topic trail.open --group auditor");
    auditor.comes_to(contract, &[]);
    let ran = auditor.gate(contract).finds(0, &[]).says("only topics that this principal may describe");
    assert_eq!(topics(&ran), ["trail.open ok"]);
    assert_eq!(consume(), "read [trail.open]\n");

    auditor.allow("--operation Describe --topic trail.closed");
    auditor.comes_to(contract, &["denied trail.closed"]);
    let ran = auditor.gate(contract).finds(4, &["denied trail.closed"]).says("--operation Read --topic trail.closed");
    assert_eq!(topics(&ran), ["trail.closed failed", "trail.open ok"]);
    assert_eq!(consume(), "denied [trail.closed]\n");

    ran.run_commands(1);
    auditor.comes_to(contract, &[]);
}

#[test]
fn a_pattern_must_match_a_whole_name() {
    let kafka = secured_cluster();
    kafka.create("whole.name", 1, 1);
    gate(&kafka.bootstrap, r"/whole\.n.*/").finds(0, &[]);
    for pattern in ["/whole/", r"/hole\.name/", "/whole|name/"] {
        gate(&kafka.bootstrap, pattern).once().finds(1, &["missing"]);
        gate(&kafka.bootstrap, pattern).once().run().exits(1).says(pattern).says("matches no topic");
    }
}

#[test]
fn an_internal_topic_never_matches() {
    let kafka = secured_cluster();
    kafka.create("plain_offsets", 1, 1);
    dev(&kafka.bootstrap, "plain_offsets group.id=plain").run().exits(0);
    kafka.settle("__consumer_offsets");
    assert!(kafka.listing().contains_key("__consumer_offsets"));

    assert_eq!(topics(&gate(&kafka.bootstrap, "/.*_offsets/").finds(0, &[])), ["plain_offsets ok"]);
    gate(&kafka.bootstrap, "/__consumer_offsets/").once().finds(1, &["missing"]);
}

#[test]
fn json_and_metrics_list_each_match_once() {
    let kafka = secured_cluster();
    kafka.create("listed.a", 1, 1);
    kafka.create("listed.b", 2, 1);
    let contract = r"listed.a partitions>=2; /listed\..*/ partitions>=2; /listed\.[ab]/ partitions>=2";
    let ran = gate(&kafka.bootstrap, contract).finds(1, &["mismatch listed.a"]);
    assert_eq!(topics(&ran), ["listed.a failed", "listed.b ok"]);

    let sidecar = Sidecar::start(gate(&kafka.bootstrap, &contract.replace(">=2", ">=1")));
    sidecar.comes_to([200, 200, 200]);
    let series = || -> Vec<String> {
        let metrics = sidecar.page("/metrics");
        metrics.lines().filter_map(|line| line.strip_prefix("topic_preflight_topic_ok")).map(str::to_owned).collect()
    };
    let expected = [r#"{topic="listed.a"} 1"#, r#"{topic="listed.b"} 1"#, r#"{topic="listed.c"} 1"#];
    assert_eq!(series(), expected[..2]);
    kafka.create("listed.c", 1, 1);
    eventually("a new match has its series", || series() == expected);
}

#[test]
fn dev_neither_creates_nor_changes_a_topic_for_a_pattern() {
    let kafka = secured_cluster();
    kafka.create("untouched.a", 1, 1);
    let ran = dev(&kafka.bootstrap, "/unmade/ partitions=2").once().finds(1, &["missing"]);
    assert!(ran.changes().is_empty(), "{ran}");
    for name in ["", "untouched.a;"] {
        let contract = format!(r"{name} /untouched\..*/ partitions=2 retention.ms=1h");
        let ran = dev(&kafka.bootstrap, &contract).finds(1, &["mismatch untouched.a"; 2]);
        assert!(ran.changes().is_empty(), "{ran}");
    }
    let listing = kafka.listing();
    assert!(!listing.contains_key("unmade") && !listing.contains_key("pattern"), "{listing:?}");
    assert_eq!(kafka.shape("untouched.a"), (1, 1));
    assert!(kafka.overrides("untouched.a").is_empty());
}

#[test]
fn validate_prints_patterns_so_that_they_read_back() {
    let written = "/audit\\..*/ rf=3 # all of them\n/(a|b){1,2}[#;, ]?/ group=g, orders\n/x\\/?y/\n";
    let understood = "orders\n/audit\\..*/ replicas=3\n/(a|b){1,2}[#;, ]?/ group.id=g\n/x\\/?y/\n";
    for contract in [written, understood] {
        assert_eq!(validate(&file_with(contract)).run().exits(0).stdout, understood);
    }
}

#[test]
fn a_stored_contract_may_name_topics_like_the_newer_words() {
    let kafka = secured_cluster();
    for topic in ["group", "create", "partitioner"] {
        kafka.create(topic, 1, 1);
    }
    for contract in [
        "group, create, partitioner",
        "group create partitioner",
        "group:1\ncreate partitions=1\npartitioner replicas=1",
        "group access=read, create, partitioner",
        "group access=read create partitioner",
    ] {
        let ran = gate(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", &file_with(contract)).finds(0, &[]);
        assert_eq!(topics(&ran), ["group ok", "create ok", "partitioner ok"], "{contract}");
    }
}
