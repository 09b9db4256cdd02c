//! `describe` writes a contract that its cluster passes, or the same topics as JSON.

use serde_json::{Value, json};

use crate::support::application::Application;
use crate::support::secured::secured_cluster;
use crate::support::{Gate, Ran, dev, eventually, file_with, gate, main_cluster};

fn as_json(gate: Gate, words: &[&str]) -> Ran {
    gate.args(&["describe", "--format", "json"]).args(words).run()
}

/// The field of each item of a JSON array.
fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn what_describe_prints_passes_check() {
    let kafka = main_cluster();
    let overrides = "--config cleanup.policy=delete,compact --config min.cleanable.dirty.ratio=0.0001 \
                     --config retention.ms=-1 --config leader.replication.throttled.replicas=*";
    kafka.create_with("told.rich", &format!("--partitions 2 --replication-factor 3 {overrides}"));
    let odd = ["20261225", "compact", "retention.ms", "_-_"];
    odd.iter().for_each(|name| kafka.create(name, 1, 3));
    kafka.create("told.uneven", 2, 2);
    kafka.reassign("told.uneven", 1, &[1, 2, 3], "");
    for address in kafka.addresses() {
        let in_sync = gate(address, "told.uneven rf>=2").env("PREFLIGHT_GRACE", "60s").json();
        eventually("the new replica is in sync", || {
            !in_sync.run().findings().contains(&"under-replicated told.uneven".to_owned())
        });
    }

    let describe = gate(&kafka.bootstrap, "").without("PREFLIGHT_TOPICS").args(&["describe"]);
    let ran = describe.clone().args(&["told.rich", "told.uneven"]).args(&odd).run().exits(0);
    let file = file_with(&ran.stdout);
    ran.says("told.rich partitions=2 replicas=3 cleanup.policy=compact,delete min.cleanable.dirty.ratio=0.0001 retention.ms=-1\n")
        .says("told.uneven partitions=2 replicas>=2 replicas<=3\n")
        .says(&format!("# cluster {}", kafka.id))
        .says("# partition 1: leader ");
    let check = gate(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", &file).env("PREFLIGHT_GRACE", "30s");
    assert_eq!(check.json().run().exits(0).report()["topics"].as_array().unwrap().len(), 6);

    kafka.create("__told", 1, 3);
    describe.run().exits(0).says("\ntold.rich ").says("omits the topics").says("any broker").never_says("__told");
    describe.clone().args(&["--internal"]).run().exits(0).says("\n__told ");
    assert_eq!(describe.args(&["told.never"]).run().exits(1).says_on_stderr("does not exist").stdout, "");
}

#[test]
fn output_that_was_cut_short_is_exit_74() {
    main_cluster().create("told.cut", 1, 3);
    for command in [&["describe", "told.cut"][..], &["describe", "--format", "json", "told.cut"], &["validate"]] {
        for format in ["text", "json"] {
            let gate = gate(&main_cluster().bootstrap, "told.cut").args(command).env("PREFLIGHT_OUTPUT", format);
            gate.in_shell(r#"exec "$@" >/dev/full"#).run().exits(74).says_on_stderr("could not be written whole");
        }
    }
}

#[test]
fn json_agrees_with_kcat_and_with_kafkas_tools() {
    let kafka = secured_cluster();
    kafka.create_with("shown.rich", "--partitions 3 --replication-factor 2 --config retention.ms=1000");
    kafka.create("shown.plain", 1, 1);
    let document = as_json(gate(&kafka.bootstrap, ""), &["shown.rich", "shown.plain"]).exits(0).report();
    assert_eq!(document["schema"], 1);
    assert_eq!(document["cluster"]["id"], kafka.id);
    assert_eq!(each(&document["cluster"]["brokers"], "address"), json!(kafka.addresses().collect::<Vec<_>>()));
    assert_eq!(document["notes"], json!([]));

    let topics = &document["topics"];
    assert_eq!(each(topics, "name"), json!(["shown.rich", "shown.plain"]));
    assert_eq!(each(topics, "partition_count"), json!([3, 1]));
    assert_eq!(each(topics, "replica_count"), json!([2, 1]));
    assert_eq!(kafka.overrides("shown.rich"), ["retention.ms=1000"]);
    assert_eq!(each(topics, "overrides"), json!([{"retention.ms": "1000"}, {}]));

    let kcat = kafka.kcat_metadata();
    let listed = kcat["topics"].as_array().unwrap().iter().find(|topic| topic["topic"] == "shown.rich").unwrap();
    let expected = listed["partitions"].as_array().unwrap().iter().map(|one| {
        let (replicas, in_sync) = (each(&one["replicas"], "id"), each(&one["isrs"], "id"));
        json!({"id": one["partition"], "leader": one["leader"], "replicas": replicas, "in_sync": in_sync})
    });
    assert_eq!(topics[0]["partitions"], expected.collect::<Value>());

    let all = as_json(gate(&kafka.bootstrap, ""), &[]).exits(0).says("\"shown.plain\"").report();
    assert!(all["notes"][0].as_str().unwrap().contains("may not describe"), "{all}");
    gate(&kafka.bootstrap, "")
        .json()
        .args(&["describe", "shown.plain"])
        .run()
        .exits(0)
        .says("\nshown.plain partitions=1");
}

#[test]
fn overrides_that_may_not_be_read_are_null_with_the_reason() {
    secured_cluster().create_with("peeker.a", "--partitions 1 --replication-factor 1 --config retention.ms=1000");
    secured_cluster().create("peeker.hidden", 1, 1);
    let peeker = Application::new("peeker");
    peeker.allow("--operation Describe --topic peeker.a");
    peeker.comes_to("peeker.a", &[]);
    let document = as_json(peeker.gate(""), &[r"/peeker\..*/"]).exits(0).report();
    assert_eq!(each(&document["topics"], "overrides"), json!([null]));
    assert_eq!(each(&document["topics"], "overrides_error"), json!(["this principal lacks DescribeConfigs"]));
    assert_eq!(document["notes"][0], "A pattern matches only topics that this principal may describe.");
}

#[test]
fn names_and_patterns_mix_and_each_must_give_a_topic() {
    let kafka = secured_cluster();
    for topic in ["picked.b", "picked.a", "picked.c", "picked_too"] {
        kafka.create(topic, 1, 1);
    }
    let gate = gate(&kafka.bootstrap, "");
    let words = [r"/picked\..*/", "picked_too", "picked.c", "/picked.a/"];
    let document = as_json(gate.clone(), &words).exits(0).report();
    assert_eq!(each(&document["topics"], "name"), json!(["picked_too", "picked.c", "picked.a", "picked.b"]));
    let contract = file_with(gate.clone().args(&["describe"]).args(&words).run().exits(0).stdout);
    let checked = gate.clone().env("PREFLIGHT_TOPICS_FILE", &contract).finds(0, &[]).report();
    assert_eq!(each(&checked["topics"], "name"), each(&document["topics"], "name"));

    for output in ["text", "github"] {
        let ran = as_json(gate.clone().env("PREFLIGHT_OUTPUT", output), &["picked.a", "/picked/"]).exits(1);
        assert_eq!(ran.says_on_stderr("matches no topic").says_on_stderr("/picked/ fails").stdout, "");
    }
    assert_eq!(as_json(gate.clone().json(), &["picked.a", "/picked/"]).exits(1).findings(), ["missing"]);
    assert_eq!(as_json(gate, &["/(/"]).exits(2).says_on_stderr("not a valid pattern").stdout, "");
}

#[test]
fn kafkas_own_topics_match_a_pattern_only_with_internal() {
    let kafka = secured_cluster();
    kafka.create("__consumer_lookalike", 1, 1);
    dev(&kafka.bootstrap, "safe group.id=lookalike").run().exits(0);
    kafka.settle("__consumer_offsets");
    let names = |words| each(&as_json(gate(&kafka.bootstrap, ""), words).exits(0).report()["topics"], "name");
    assert_eq!(names(&["/__consumer_.*/"]), json!(["__consumer_lookalike"]));
    assert_eq!(names(&["/__consumer_.*/", "--internal"]), json!(["__consumer_lookalike", "__consumer_offsets"]));
}
