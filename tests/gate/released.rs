//! What a release has read and written, every later release reads and writes too.
//!
//! The files in `fixtures/0.1.0/` were written by that release. They are never edited.

use std::sync::LazyLock;

use serde_json::Value;

use crate::support::sidecar::Sidecar;
use crate::support::{Gate, Kafka, dev, gate, main_cluster, project_file, validate};

fn fixture(name: &str) -> String {
    project_file(&format!("tests/gate/fixtures/0.1.0/{name}"))
}

fn text_of(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

fn cluster() -> &'static Kafka {
    static READY: LazyLock<()> = LazyLock::new(|| {
        let configs = "--config cleanup.policy=delete,compact --config retention.ms=-1";
        main_cluster().create_with("kept.orders", &format!("--replica-assignment 1:2:3,2:3:1 {configs}"));
        main_cluster().create_with("010", "--replica-assignment 3:1");
    });
    *READY;
    main_cluster()
}

/// Without what differs from one cluster to the next.
fn masked(text: &str) -> String {
    let text = text.replace(&cluster().id, "CLUSTER");
    (1..=3).fold(text, |text, broker| text.replace(&cluster().address(broker, 0), &format!("kafka-{broker}:9092")))
}

/// Every released field is there with its value. Sentences may be reworded, and fields may be added.
#[track_caller]
fn assert_has_fields(released: &Value, current: &Value, path: &str) {
    const FREE: [&str; 5] = [".message", ".hint", ".detail", ".note", ".elapsed_ms"];
    match (released, current) {
        _ if path == ".notes" => assert!(current.as_array().unwrap().len() >= released.as_array().unwrap().len()),
        (Value::Object(released), Value::Object(current)) => {
            for (name, value) in released {
                let path = format!("{path}.{name}");
                assert_has_fields(value, current.get(name).unwrap_or_else(|| panic!("{path} is gone")), &path);
            }
        }
        (Value::Array(released), Value::Array(current)) => {
            assert_eq!(current.len(), released.len(), "{path}: {current:?}");
            for (released, current) in released.iter().zip(current) {
                assert_has_fields(released, current, path);
            }
        }
        (Value::String(_), Value::String(_)) | (Value::Number(_), Value::Number(_))
            if FREE.iter().any(|name| path.ends_with(name)) => {}
        _ => assert_eq!(current, released, "{path}"),
    }
}

#[test]
fn stored_contracts_open_whole() {
    for name in ["contract.txt", "strimzi.yaml", "described.txt"] {
        let understood = validate(fixture(name)).run().exits(0).stdout;
        assert_eq!(understood, text_of(&format!("{name}.understood")), "{name}");
    }
}

#[test]
fn describe_states_the_same_requirements_and_the_stored_ones_pass() {
    let described = gate(&cluster().address(1, 0), "").args(&["describe", "kept.orders", "010"]).run().exits(0);
    let requirements = |text: &str| -> Vec<String> {
        text.lines().filter(|line| !line.trim_start().starts_with('#')).map(str::to_owned).collect()
    };
    assert_eq!(requirements(&described.stdout), requirements(&text_of("described.txt")));
    gate(&cluster().bootstrap, "").env("PREFLIGHT_TOPICS_FILE", fixture("described.txt")).run().exits(0);
}

#[test]
fn json_reports_keep_their_fields() {
    let address = cluster().address(1, 0);
    let failing = "kept.orders partitions>=4 rf=2 retention.ms=1h vendor.tier=a; '010'; kept.absent:1:3";
    let changing = "kept.new:2:3 retention.ms=1h; kept.orders:3 segment.ms=1d";
    for (name, gate) in [
        ("passing", gate(&address, "kept.orders:2:3:2 access=read,write")),
        ("failing", gate(&address, failing).once()),
        ("dry-run", gate(&address, changing).env("PREFLIGHT_MODE", "dry-run")),
        ("dev", dev(&address, "kept.made:1:4").env("PREFLIGHT_DEV_MAX_REPLICAS", "3")),
        ("delete", dev(&address, "").args(&["delete", "kept.made"])),
        ("wrong-cluster", gate(&address, "kept.orders").env("PREFLIGHT_CLUSTER_ID", "other")),
        ("validate", Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "a:1:3, b")),
        ("settings", gate(&address, "a:0").env("PREFLIGHT_MODE", "staging")),
    ] {
        let current: Value = serde_json::from_str(&masked(&gate.json().run().stdout)).unwrap();
        assert_has_fields(&serde_json::from_str(&text_of(&format!("{name}.json"))).unwrap(), &current, "");
    }
}

#[test]
fn metrics_keep_their_names_labels_and_values() {
    let sidecar = Sidecar::start(gate(&cluster().bootstrap, "kept.orders, kept.absent optional=true"));
    sidecar.comes_to([200, 200, 200]);
    let current = sidecar.page("/metrics");
    for line in text_of("metrics.txt").lines().filter(|line| !line.starts_with("# HELP")) {
        let is_kept = match line.split_once("_seconds ") {
            Some((name, _)) => current.contains(&format!("\n{name}_seconds ")),
            None => current.lines().any(|other| other == line),
        };
        assert!(is_kept, "`{line}` is not in:\n{current}");
    }
}
