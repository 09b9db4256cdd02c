//! The main verdicts on the oldest KRaft and ZooKeeper releases that are tested.

use crate::support::{Kafka, NOWHERE, dev, eventually, gate};

fn start(version: &str) -> Kafka {
    let options = [
        ["--version", version],
        ["--brokers", "2"],
        ["--listener", "NOWHERE:PLAINTEXT:127.0.0.1:18"],
        ["--set", "offsets.topic.replication.factor=2"],
    ];
    let kafka = Kafka::start(&options.concat());
    gate(&kafka.bootstrap, "").without("PREFLIGHT_TOPICS").env("PREFLIGHT_MIN_BROKERS", "2").run().exits(0);
    kafka
}

#[test]
fn kraft_3_9() {
    let kafka = start("3.9.1");
    verdicts(&kafka);
    changes(&kafka);
    gate(&kafka.bootstrap, "thin").finds(0, &["no-failure-margin thin"]);
    kafka.write_and_read("thin", 10);
    outage(&kafka);
}

#[test]
fn zookeeper_2_8() {
    let kafka = start("2.8.2");
    verdicts(&kafka);
    changes(&kafka);
    gate(&kafka.bootstrap, "thin").finds(3, &["below-min-isr thin"]).says("refuses every write");
    gate(&kafka.address(1, 19), "orders").once().finds(3, &["unreachable"]).says("ZooKeeper");
    outage(&kafka);
}

fn verdicts(kafka: &Kafka) {
    kafka.create_with("orders", "--replica-assignment 1:2,2:1 --config cleanup.policy=delete,compact");
    kafka.create_with("thin", "--replica-assignment 2 --config min.insync.replicas=2");
    kafka.create_with("tight", "--replica-assignment 1:2 --config min.insync.replicas=2");
    gate(&kafka.bootstrap, "orders:2:2:1 cleanup.policy=compact,delete access=read,write").once().finds(0, &[]);
    kafka.write_and_read("orders", 10);
    gate(&kafka.bootstrap, "absent, orders").once().finds(1, &["missing absent"]);
    assert!(!kafka.listing().contains_key("absent"));
    for wrong in ["orders:3", "orders:2:1", "orders:2:2:2"] {
        gate(&kafka.bootstrap, wrong).finds(1, &["mismatch orders"]);
    }
    gate(&kafka.address(1, NOWHERE), "orders").once().finds(3, &["leader-unreachable orders"; 2]);
}

fn changes(kafka: &Kafka) {
    // Under KRaft that is broker 1, whatever Metadata says.
    let is_first_in_control = kafka.id != "-" || kafka.kcat_metadata()["controllerid"] == 1;
    let bootstrap = kafka.address(if is_first_in_control { 2 } else { 1 }, 0);
    let first = dev(&bootstrap, "built:2:2 segment.ms=7777777");
    first.clone().env("PREFLIGHT_MODE", "dry-run").run().exits(0).never_says("not judged");
    assert_eq!(first.finds(0, &[]).changes(), ["create built true"]);
    assert_eq!(
        dev(&bootstrap, "built:4 retention.ms=1h").finds(0, &[]).changes(),
        ["grow built true", "set built true"]
    );
    assert_eq!(kafka.shape("built"), (4, 2));
    assert_eq!(kafka.overrides("built"), ["retention.ms=3600000", "segment.ms=7777777"]);

    let delete = dev(&bootstrap, "").args(&["delete", "built"]);
    for _ in 0..3 {
        assert_eq!(delete.finds(0, &[]).changes(), ["delete built true"]);
        assert_eq!(first.finds(0, &[]).changes(), ["create built true"]);
    }
    kafka.write_and_read("built", 10);
    delete.finds(0, &[]);
    assert!(!kafka.listing().contains_key("built"));
}

fn outage(kafka: &Kafka) {
    kafka.order("stop 2");
    eventually("broker 2 is unlisted", || kafka.kcat_metadata()["brokers"].as_array().unwrap().len() == 1);
    gate(&kafka.bootstrap, "orders:2:2").finds(0, &["under-replicated orders"]);
    let waiting = |topic| gate(&kafka.bootstrap, topic).env("PREFLIGHT_TIMEOUT", "3s").json().run().exits(3).findings();
    assert!(waiting("thin").contains(&"no-leader thin".to_owned()));
    assert!(waiting("tight").contains(&"below-min-isr tight".to_owned()));
}
