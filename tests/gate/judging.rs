//! Topics that are right, missing or different, on three healthy brokers.

use serde_json::json;

use crate::support::{eventually, gate, main_cluster, other_cluster};

#[test]
fn a_matching_topic_passes_and_takes_a_write() {
    let kafka = main_cluster();
    kafka.create_with(
        "match",
        "--partitions 6 --config min.insync.replicas=2 --replication-factor 3 --config retention.ms=86400000",
    );
    let contract = "match:6:3:2 retention.ms=1d max.message.bytes>=512KiB consumers=6 access=read,write";
    let report = gate(&kafka.bootstrap, contract).once().finds(0, &[]).report();
    assert_eq!(report["ready"], true);
    assert_eq!(report["cluster"]["id"], kafka.id);
    assert_eq!(report["topics"], json!([{"name": "match", "status": "ok"}]));
    kafka.write_and_read("match", 10);
}

#[test]
fn a_missing_topic_before_a_good_one_fails_and_is_not_created() {
    let kafka = main_cluster();
    kafka.create("ledger.v1", 1, 3);
    kafka.create("follows", 1, 3);
    let ran = gate(&kafka.bootstrap, "ledger, follows").once().finds(1, &["missing ledger"]);
    assert_eq!(ran.says("did you mean ledger.v1?").report()["topics"][1]["status"], "ok");
    gate(&kafka.bootstrap, "ledger").env("PREFLIGHT_TIMEOUT", "2s").run().exits(1);
    assert!(!kafka.listing().contains_key("ledger"));
}

#[test]
fn each_wrong_count_or_config_is_a_mismatch_with_both_values() {
    let kafka = main_cluster();
    kafka.create_with("wrong", "--partitions 3 --replication-factor 3 --config min.insync.replicas=1");
    for (requirement, key, expected, actual) in [
        ("partitions=6", "partitions", "6", "3"),
        ("partitions<=2", "partitions", "<=2", "3"),
        ("consumers=5", "consumers", ">=5", "3"),
        ("replicas=2", "replicas", "2", "3"),
        ("rf>=4", "replicas", ">=4", "3"),
        ("min.isr=2", "min.insync.replicas", "2", "1"),
        ("retention.ms>=8d", "retention.ms", ">=691200000", "604800000"),
    ] {
        let report = gate(&kafka.bootstrap, &format!("wrong {requirement}")).finds(1, &["mismatch wrong"]).report();
        let finding = &report["findings"][0];
        assert_eq!([&finding["key"], &finding["expected"], &finding["actual"]], [key, expected, actual]);
    }
    gate(&kafka.bootstrap, "wrong consumers=5").run().says("2 would idle");
    gate(&kafka.bootstrap, "wrong min.isr=2").run().says("set on the topic");
}

#[test]
fn an_inherited_min_isr_counts_and_is_called_inherited() {
    let kafka = main_cluster();
    kafka.create("heir", 1, 3);
    gate(&kafka.bootstrap, "heir").env("PREFLIGHT_DEFAULTS", "replicas=3 min.isr=2").once().finds(0, &[]);
    let ran = gate(&kafka.bootstrap, "heir min.isr=3").finds(1, &["mismatch heir"]);
    assert_eq!(ran.says("inherited from the broker").report()["findings"][0]["source"], "inherited");
}

#[test]
fn values_compare_by_type() {
    let kafka = main_cluster();
    let configs =
        "--config cleanup.policy=delete,compact --config min.cleanable.dirty.ratio=0 --config retention.ms=-1";
    kafka.create_with("typed", &format!("--replication-factor 3 {configs}"));
    let same = "typed cleanup.policy=compact,delete min.cleanable.dirty.ratio=0 retention.ms>=365d preallocate=FALSE \
                flush.ms=9223372036854775807 local.retention.ms>=1d";
    gate(&kafka.bootstrap, same).once().finds(0, &[]);
    for other in ["cleanup.policy=compact", "retention.ms<=365d", "flush.ms=9223372036854775806"] {
        gate(&kafka.bootstrap, &format!("typed {other}")).finds(1, &["mismatch typed"]);
    }
    gate(&kafka.bootstrap, "typed vendor.tier=gold").finds(1, &["unverifiable typed"]);
}

#[test]
fn a_topic_that_comes_late_is_waited_for() {
    let kafka = main_cluster();
    let running = gate(&kafka.bootstrap, "late:2:3").spawn().logs("late: does not exist");
    kafka.create("late", 2, 3);
    running.finish().exits(0);
}

#[test]
fn a_mismatch_gets_its_grace_and_no_more() {
    let kafka = main_cluster();
    kafka.create("graced", 1, 3);
    let patient = gate(&kafka.bootstrap, "graced:2").env("PREFLIGHT_TIMEOUT", "forever");
    assert!(patient.clone().env("PREFLIGHT_GRACE", "1s").run().exits(1).elapsed.as_secs() >= 1);
    let running = patient.env("PREFLIGHT_GRACE", "2m").spawn().logs("has 1 partition, needs 2");
    kafka.tool("topics", "--alter --topic graced --partitions 2");
    running.finish().exits(0);
}

#[test]
fn one_partition_with_fewer_replicas_fails() {
    let kafka = main_cluster();
    kafka.create("uneven", 3, 3);
    kafka.reassign("uneven", 1, &[1, 2], "");
    kafka.settle("uneven rf>=2");
    eventually("the replica is gone", || kafka.listing()["uneven"][1].len() == 2);
    let ran = gate(&kafka.address(1, 0), "uneven rf=3").finds(1, &["mismatch uneven", "no-failure-margin uneven"]);
    assert_eq!(ran.report()["findings"][0]["partitions"], json!([1]));
}

#[test]
fn a_reassignment_in_progress_only_warns() {
    let kafka = main_cluster();
    kafka.create_with("moving", "--replica-assignment 1:2 --config min.insync.replicas=1");
    (0..6).for_each(|_| kafka.write_and_read("moving", 900_000));
    kafka.reassign("moving", 0, &[1, 3], "--throttle 1024");
    gate(&kafka.address(1, 0), "moving rf=2").finds(0, &["reassigning moving"]);
    let describe = gate(&kafka.address(1, 0), "").args(&["describe", "moving"]);
    describe.run().exits(0).says("\nmoving partitions=1 min.insync.replicas=1\n").says("replicas are left out");
    let dev = gate(&kafka.address(1, 0), "moving:2:2").env("PREFLIGHT_MODE", "dev");
    assert!(dev.finds(1, &["mismatch moving", "reassigning moving"]).changes().is_empty());
}

#[test]
fn joined_topics_need_equal_counts() {
    let kafka = main_cluster();
    [("join-a", 2), ("join-b", 2), ("join-c", 3)].into_iter().for_each(|(name, count)| kafka.create(name, count, 3));
    gate(&kafka.bootstrap, "join-a copartition=j, join-b copartition=j").once().finds(0, &[]);
    gate(&kafka.bootstrap, "join-a copartition=j, join-c copartition=j")
        .finds(1, &["mismatch join-a"])
        .says("like join-c");
}

#[test]
fn what_is_optional_or_excused_warns_unless_strict() {
    let kafka = main_cluster();
    kafka.create("excused", 1, 3);
    let lenient =
        gate(&kafka.bootstrap, "excused:2, never-made optional=true").env("PREFLIGHT_WARN_ONLY", "partitions");
    let findings = ["mismatch excused", "missing never-made"];
    assert_eq!(lenient.finds(0, &findings).report()["topics"][0]["status"], "warning");
    lenient.env("PREFLIGHT_STRICT", "true").finds(1, &findings);
}

#[test]
fn an_inherited_min_isr_above_the_replicas_is_capped() {
    let kafka = main_cluster();
    kafka.create("capped", 1, 1);
    gate(&kafka.bootstrap, "capped").finds(0, &["no-failure-margin capped"]);
    kafka.write_and_read("capped", 10);
}

#[test]
fn one_broker_warns_that_consumer_groups_will_hang() {
    let kafka = other_cluster();
    let brokers_only = gate(&kafka.bootstrap, "").without("PREFLIGHT_TOPICS").env("PREFLIGHT_MIN_BROKERS", "1");
    brokers_only.finds(0, &["offsets-topic"]).says("consumer groups will hang");
    brokers_only.env("PREFLIGHT_MIN_BROKERS", "2").once().finds(3, &["too-few-brokers", "offsets-topic"]);
    assert!(!kafka.listing().contains_key("__consumer_offsets"));
}

#[test]
fn the_wrong_cluster_stands_alone() {
    let kafka = main_cluster();
    kafka.create("pinned", 1, 3);
    gate(&kafka.bootstrap, "pinned").env("PREFLIGHT_CLUSTER_ID", &kafka.id).finds(0, &[]);
    gate(&kafka.bootstrap, "pinned:9, never-made")
        .env("PREFLIGHT_CLUSTER_ID", "elsewhere")
        .finds(1, &["wrong-cluster"]);
}
