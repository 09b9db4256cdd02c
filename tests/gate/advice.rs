//! A finding's command works as printed, and a topic's commands fit together.

use crate::support::{dev, eventually, file_with, gate, main_cluster, other_cluster};

#[test]
fn a_thin_topic_gets_its_replicas_and_keeps_its_min_isr() {
    let kafka = main_cluster();
    kafka.create("advised.thin", 2, 1);
    let gate = gate(&kafka.address(1, 0), "advised.thin partitions>=3 consumers=4 replicas=3");
    let findings =
        ["mismatch advised.thin", "mismatch advised.thin", "mismatch advised.thin", "no-failure-margin advised.thin"];
    gate.finds(1, &findings).never_says("min.insync.replicas=1").run_commands(2);
    eventually("the reassignment ends", || kafka.listing()["advised.thin"].iter().all(|replicas| replicas.len() == 3));
    gate.env("PREFLIGHT_GRACE", "60s").env("PREFLIGHT_STRICT", "true").finds(0, &[]);
    assert_eq!((kafka.shape("advised.thin"), kafka.overrides("advised.thin")), ((4, 3), Vec::new()));
}

#[test]
fn fewer_replicas_a_joined_count_and_empty_values_are_fixed_too() {
    let kafka = main_cluster();
    kafka.create_with(
        "advised.wide",
        "--partitions 1 --replication-factor 3 --config leader.replication.throttled.replicas=*",
    );
    kafka.create("advised.peer", 2, 3);
    let contract = "advised.wide rf=2 min.isr=1 copartition=j leader.replication.throttled.replicas=''; \
                    advised.peer copartition=j; advised.new:1:3 segment.ms=1d cleanup.policy=''";
    let gate = gate(&kafka.address(1, 0), contract);
    gate.clone().once().json().run().exits(1).run_commands(5);
    gate.env("PREFLIGHT_GRACE", "60s").env("PREFLIGHT_STRICT", "true").finds(0, &[]);
    assert_eq!(kafka.overrides("advised.new"), ["cleanup.policy=", "segment.ms=86400000"]);
}

#[test]
fn a_topic_from_an_operators_resource_is_not_to_be_created_by_hand() {
    let file = file_with("apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata:\n  name: advised-operated\n");
    let gate = gate(&main_cluster().bootstrap, "").env("PREFLIGHT_TOPICS_FILE", &file).once();
    let ran = gate.finds(1, &["missing advised-operated"]).says("apply the resource at").never_says("--create");
    let finding = &ran.report()["findings"][0];
    assert_eq!((finding["file"].as_str(), finding["line"].as_u64()), (file.to_str(), Some(4)));
    assert!(finding["command"].is_null());
}

#[test]
fn a_laptop_and_a_removed_config_get_advice_that_can_work() {
    dev(&other_cluster().bootstrap, "advised:6:3").once().run().exits(3).says("PREFLIGHT_DEV_MAX_REPLICAS=1");
    main_cluster().create("advised.old", 1, 3);
    let ran = gate(&main_cluster().bootstrap, "advised.old message.timestamp.difference.max.ms=1h").run().exits(1);
    ran.says("Kafka 4.0 removed").says("message.timestamp.after.max.ms").never_says("spelling");
}
