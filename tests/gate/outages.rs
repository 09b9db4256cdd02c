//! Brokers that start late, restart and die. The steps share one cluster, in order.

use std::process::Command;

use kafka_protocol::messages::{ApiKey, DescribeConfigsResponse};

use crate::support::{Kafka, Proxy, dev, eventually, gate, output_of};

#[test]
fn brokers_come_and_go() {
    let kafka = Kafka::start(&["--stopped"]);
    a_late_broker_is_waited_for(&kafka);
    dev_mode_waits_for_the_other_brokers(&kafka);
    kafka.create_with("orders", "--replica-assignment 1:2:3,2:3:1,3:1:2 --config min.insync.replicas=2");
    kafka.create_with("pair", "--replica-assignment 1:3 --config min.insync.replicas=2");
    kafka.create_with("theirs", "--replica-assignment 3");

    no_gate_fails_through_a_rolling_restart(&kafka);

    kafka.order("stop 3");
    a_rolling_restart_only_warns(&kafka);
    a_partition_with_no_leader_fails(&kafka);
    a_stopped_broker_is_no_reassignment_and_dev_changes_nothing(&kafka);
    a_reader_is_not_blocked_by_min_isr(&kafka);

    kafka.order("kill 2");
    a_dead_leader_that_metadata_still_names_fails(&kafka);
    a_short_in_sync_set_fails(&kafka);

    let running = gate(&kafka.bootstrap, "orders:3:3:2").spawn().logs("in-sync replica");
    kafka.order("start 3");
    running.finish().exits(0);
    kafka.write_and_read("orders", 10);
    the_first_write_after_a_thousand_new_topics_needs_no_retry(&kafka);
}

fn a_late_broker_is_waited_for(kafka: &Kafka) {
    let gate = gate(&kafka.bootstrap, "").without("PREFLIGHT_TOPICS").env("PREFLIGHT_MIN_BROKERS", "1");
    let running = gate.spawn().logs("Connection refused");
    kafka.order("start 1");
    running.finish().exits(0);
}

fn dev_mode_waits_for_the_other_brokers(kafka: &Kafka) {
    let gate = dev(&kafka.bootstrap, "early:6:3");
    gate.clone().env("PREFLIGHT_TIMEOUT", "3s").run().exits(3).says("needs 3 brokers, has 1");
    assert!(kafka.listing().is_empty());
    let running = gate.spawn().logs("needs 3 brokers");
    kafka.order("start 2 3");
    running.finish().exits(0);
    assert_eq!(kafka.shape("early"), (6, 3));
}

fn no_gate_fails_through_a_rolling_restart(kafka: &Kafka) {
    let gate = gate(&kafka.bootstrap, "orders:3:3:2").without("PREFLIGHT_GRACE").without("PREFLIGHT_REQUEST_TIMEOUT");
    std::thread::scope(|scope| {
        let restart = scope.spawn(|| {
            for broker in 1..=3 {
                kafka.order(&format!("stop {broker}"));
                kafka.order(&format!("start {broker}"));
                eventually("all is in sync", || {
                    kafka.tool("topics", "--describe --under-replicated-partitions").is_empty()
                });
            }
        });
        let mut warned = 0;
        while !restart.is_finished() {
            warned += usize::from(gate.run().exits(0).stdout.contains("still writable"));
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        assert!(warned > 0, "no gate ran while a broker was down");
    });
    // The steps that follow need each broker to lead a partition again.
    kafka.tool("leader-election", "--election-type preferred --all-topic-partitions");
    kafka.settle("orders, theirs");
}

fn a_rolling_restart_only_warns(kafka: &Kafka) {
    eventually("broker 3 is unlisted", || kafka.kcat_metadata()["brokers"].as_array().unwrap().len() == 2);
    let gate = gate(&kafka.bootstrap, "orders:3:3:2");
    gate.finds(0, &["under-replicated orders"]);
    gate.once().env("PREFLIGHT_STRICT", "true").finds(1, &["under-replicated orders"]);
    kafka.write_and_read("orders", 10);
}

fn a_partition_with_no_leader_fails(kafka: &Kafka) {
    let gate = gate(&kafka.address(1, 0), "theirs").once();
    assert!(gate.clone().json().run().exits(3).findings().contains(&"no-leader theirs".to_owned()));
    gate.env("PREFLIGHT_WARN_ONLY", "no-leader").run().exits(0);
}

fn a_stopped_broker_is_no_reassignment_and_dev_changes_nothing(kafka: &Kafka) {
    gate(&kafka.bootstrap, "orders replicas=2").finds(1, &["mismatch orders", "under-replicated orders"]);
    assert!(dev(&kafka.bootstrap, "orders:8:2 retention.ms=1h").json().run().exits(1).changes().is_empty());
    dev(&kafka.bootstrap, "orders partitions=6").once().run().exits(3).says("needs 3 brokers, has 2");
    assert_eq!((kafka.shape("orders"), kafka.overrides("orders")), ((3, 3), vec!["min.insync.replicas=2".into()]));
}

fn a_reader_is_not_blocked_by_min_isr(kafka: &Kafka) {
    let findings = ["below-min-isr pair", "no-failure-margin pair"];
    gate(&kafka.bootstrap, "pair access=read").once().finds(0, &findings);
    output_of(Command::new("kcat").args(["-C", "-e", "-t", "pair", "-b", &kafka.address(1, 0)]));
    gate(&kafka.bootstrap, "pair access=read,write").once().finds(3, &findings);

    let no_configs = Proxy::start(kafka, |exchange| {
        exchange.edit(ApiKey::DescribeConfigs, |reply: &mut DescribeConfigsResponse| {
            reply.results.iter_mut().for_each(|result| result.error_code = 29);
        })
    });
    let ran = gate(no_configs.first(), "pair").run().exits(0).never_says("still writable");
    ran.says("min.insync.replicas is unknown, so writes with acks=all may be rejected");
}

fn a_dead_leader_that_metadata_still_names_fails(kafka: &Kafka) {
    let gate = gate(&kafka.address(1, 0), "orders").once();
    gate.finds(3, &["leader-unreachable orders", "under-replicated orders"]);
}

fn a_short_in_sync_set_fails(kafka: &Kafka) {
    eventually("broker 2 is unlisted", || kafka.kcat_metadata()["brokers"].as_array().unwrap().len() == 1);
    let gate = gate(&kafka.bootstrap, "orders:3:3:2").env("PREFLIGHT_TIMEOUT", "5s");
    gate.finds(3, &["below-min-isr orders"]).says("all 3 partitions");
    gate.env("PREFLIGHT_WARN_ONLY", "below-min-isr").finds(0, &["below-min-isr orders"]);
}

fn the_first_write_after_a_thousand_new_topics_needs_no_retry(kafka: &Kafka) {
    let proxy = Proxy::recording(kafka);
    let contract: String = (0..1000).map(|number| format!("many{number}:1:1 retention.ms=1h; ")).collect();
    dev(&kafka.bootstrap, &contract).run().exits(0).says("1000 changes made").logged("of 1000 changes)");
    // kcat retries whatever it is told, so its requests are counted.
    let write = r#"echo first | kcat -P -X acks=all -b "$0" -t many999"#;
    output_of(Command::new("sh").args(["-c", write, proxy.first()]));
    assert_eq!(proxy.count(ApiKey::Produce), 1);
    assert_eq!(kafka.listing().keys().filter(|name| name.starts_with("many")).count(), 1000);
}
