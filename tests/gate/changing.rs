//! Dev mode creates and repairs topics, and a dry run only says what it would do.

use std::sync::atomic::{AtomicUsize, Ordering};

use kafka_protocol::messages::{
    ApiKey, ApiVersionsResponse, CreatePartitionsRequest, CreateTopicsRequest, DescribeConfigsResponse,
    IncrementalAlterConfigsRequest,
};

use crate::support::{Action, Proxy, dev, eventually, gate, main_cluster, other_cluster};

#[test]
fn topics_are_created_with_their_configs_and_a_second_run_changes_nothing() {
    let kafka = main_cluster();
    let proxy = Proxy::recording(kafka);
    let gate = dev(proxy.first(), "made.a:4:3:2 retention.ms=1h, made.b:1:3:compact,delete, made.c partitions>=2 rf=3");
    assert_eq!(gate.finds(0, &[]).changes(), ["create made.a true", "create made.b true", "create made.c true"]);
    assert_eq!(proxy.count(ApiKey::CreateTopics), 1);
    assert_eq!(["made.a", "made.b", "made.c"].map(|name| kafka.shape(name)), [(4, 3), (1, 3), (2, 3)]);
    assert_eq!(kafka.overrides("made.a"), ["min.insync.replicas=2", "retention.ms=3600000"]);
    assert_eq!(kafka.overrides("made.b"), ["cleanup.policy=compact,delete"]);
    gate.run().exits(0).says("nothing was changed (dev mode)");
    assert_eq!(proxy.writes(), 1);
}

#[test]
fn growing_and_setting_leave_every_other_override_and_say_what_they_cost() {
    let kafka = main_cluster();
    kafka.create_with("repair", "--partitions 2 --replication-factor 3 --config segment.ms=7777777");
    let gate = dev(&kafka.bootstrap, "repair partitions>=5 retention.ms<=1d max.message.bytes>=1");
    gate.run().exits(0).says("moves keys").says("discard data").says("2 changes made");
    assert_eq!(kafka.shape("repair"), (5, 3));
    assert_eq!(kafka.overrides("repair"), ["retention.ms=86400000", "segment.ms=7777777"]);
}

#[test]
fn fewer_partitions_or_other_replicas_fail_and_change_nothing() {
    main_cluster().create("rigid", 3, 3);
    let proxy = Proxy::recording(main_cluster());
    for contract in ["rigid:2 retention.ms=1h", "rigid:6:2"] {
        assert!(dev(proxy.first(), contract).finds(1, &["mismatch rigid"; 2]).changes().is_empty());
    }
    assert_eq!((proxy.writes(), main_cluster().shape("rigid")), (0, (3, 3)));
}

#[test]
fn one_refused_topic_does_not_stop_the_others_in_its_batch() {
    let kafka = main_cluster();
    let contract = "batch.a:1:3, batch.bad:1:3 vendor.nonsense=1, batch.z:1:3";
    let ran = dev(&kafka.bootstrap, contract).finds(1, &["change-refused batch.bad", "missing batch.bad"]);
    let changes = ran.says("Unknown topic config name: vendor.nonsense").changes();
    assert_eq!(changes, ["create batch.a true", "create batch.bad false", "create batch.z true"]);
    let made: Vec<_> = kafka.listing().into_keys().filter(|name| name.starts_with("batch.")).collect();
    assert_eq!(made, ["batch.a", "batch.z"]);
}

#[test]
fn a_dry_run_is_judged_by_the_broker_and_changes_nothing() {
    let kafka = main_cluster();
    kafka.create("dry.old", 1, 3);
    let proxy = Proxy::recording(kafka);
    let dry = |contract| gate(proxy.first(), contract).env("PREFLIGHT_MODE", "dry-run");
    let good = dry("dry.new:2:3, dry.old:3 retention.ms=1h");
    let ran = good.finds(0, &["missing dry.new", "mismatch dry.old", "mismatch dry.old"]);
    assert_eq!(ran.changes(), ["create dry.new false", "grow dry.old false", "set dry.old false"]);
    assert_eq!(ran.report()["ready"], false);
    good.run().exits(0).says("would be ready").never_says("not judged");
    dry("dry.new:1:3 vendor.nonsense=1").run().exits(1).says("Unknown topic config name");
    dry("dry.old:1:2").finds(1, &["mismatch dry.old"]);

    for request in proxy.requests().iter().filter(|request| request.is_write()) {
        assert!(match request.key {
            ApiKey::CreateTopics => request.decoded::<CreateTopicsRequest>().validate_only,
            ApiKey::CreatePartitions => request.decoded::<CreatePartitionsRequest>().validate_only,
            _ => request.decoded::<IncrementalAlterConfigsRequest>().validate_only,
        });
    }
    assert!(!kafka.listing().contains_key("dry.new") && kafka.overrides("dry.old").is_empty());
    assert_eq!(kafka.shape("dry.old"), (1, 3));
}

#[test]
fn a_broker_that_would_apply_validate_only_is_never_sent_it() {
    let early_kraft = Proxy::start(main_cluster(), |exchange| {
        exchange.edit(ApiKey::ApiVersions, |reply: &mut ApiVersionsResponse| {
            reply.supported_features.clear();
            reply.finalized_features.clear();
        })
    });
    let gate = gate(early_kraft.first(), "dry.early:1:3").env("PREFLIGHT_MODE", "dry-run");
    gate.run().exits(0).says("not judged by the broker");
    assert_eq!(early_kraft.writes(), 0);
}

#[test]
fn a_pinned_cluster_id_protects_another_cluster() {
    let kafka = other_cluster();
    let pinned = |gate: crate::support::Gate| gate.env("PREFLIGHT_CLUSTER_ID", &main_cluster().id);
    kafka.create("pinned.kept", 1, 1);
    pinned(dev(&kafka.bootstrap, "pinned.new")).finds(1, &["wrong-cluster"]);
    pinned(dev(&kafka.bootstrap, "")).args(&["delete", "pinned.kept"]).finds(1, &["wrong-cluster"]);
    let listing = kafka.listing();
    assert!(!listing.contains_key("pinned.new") && listing.contains_key("pinned.kept"));
}

#[test]
fn one_contract_serves_a_single_broker_when_replicas_are_capped() {
    let kafka = other_cluster();
    let gate = dev(&kafka.bootstrap, "laptop:2:3:2");
    gate.clone().once().run().exits(3).says("needs 3 brokers, has 1");
    let capped = gate.env("PREFLIGHT_DEV_MAX_REPLICAS", "1");
    capped.run().exits(0).says("capped replicas and min.insync.replicas at 1");
    assert_eq!((kafka.shape("laptop"), kafka.overrides("laptop")), ((2, 1), vec!["min.insync.replicas=1".into()]));
    capped.env("PREFLIGHT_MODE", "prod").run().exits(1).never_says("capped");
}

#[test]
fn ten_gates_at_once_all_pass() {
    let kafka = main_cluster();
    kafka.create("crowd.old", 1, 3);
    let gate = dev(&kafka.bootstrap, "crowd.a:3:3, crowd.b:2:3, crowd.old:4 retention.ms=1h");
    let running: Vec<_> = (0..10).map(|_| gate.spawn()).collect();
    running.into_iter().for_each(|one| drop(one.finish().exits(0)));
    assert_eq!(["crowd.a", "crowd.b", "crowd.old"].map(|name| kafka.shape(name)), [(3, 3), (2, 3), (4, 3)]);
}

#[test]
fn a_config_that_is_accepted_and_never_shown_is_set_once() {
    main_cluster().create("hidden", 1, 3);
    let proxy = Proxy::start(main_cluster(), |exchange| {
        exchange.edit(ApiKey::DescribeConfigs, |reply: &mut DescribeConfigsResponse| {
            reply.results.iter_mut().for_each(|result| result.configs.clear());
        })
    });
    let ran = dev(proxy.first(), "hidden min.isr=1").finds(1, &["unverifiable hidden"]);
    assert_eq!((ran.changes(), proxy.writes()), (vec!["set hidden true".into()], 1));
}

#[test]
fn a_change_that_went_unanswered_is_unknown() {
    let kafka = main_cluster();
    let sent = AtomicUsize::new(0);
    // The broker gets the change, and from then on the gate hears nothing.
    let proxy = Proxy::start(kafka, move |exchange| {
        if exchange.request.is_write() {
            exchange.reply();
            sent.fetch_add(1, Ordering::SeqCst);
        }
        if sent.load(Ordering::SeqCst) > 0 { Action::Close } else { Action::Pass }
    });
    let ran = dev(proxy.first(), "unheard.a:1:3").once().json().run().exits(3);
    assert_eq!(ran.changes(), ["create unheard.a null"]);
    eventually("the topic shows", || kafka.listing().contains_key("unheard.a"));

    let proxy = Proxy::start(kafka, |exchange| if exchange.request.is_write() { Action::Close } else { Action::Pass });
    let ran = dev(proxy.first(), "unheard.b:1:3").once().run().exits(3);
    ran.says("may have happened").says("1 unknown").never_says("nothing was changed");
}

#[test]
fn a_cap_on_replicas_leaves_a_topic_that_meets_the_whole_contract() {
    main_cluster().create("uncapped", 1, 3);
    let gate = dev(&main_cluster().bootstrap, "uncapped:1:3:2").env("PREFLIGHT_DEV_MAX_REPLICAS", "1");
    assert!(gate.finds(0, &[]).changes().is_empty() && main_cluster().overrides("uncapped").is_empty());
}

#[test]
fn a_topic_gets_all_of_its_changes_or_none() {
    let kafka = main_cluster();
    kafka.create("whole", 1, 3);
    let ran =
        dev(&kafka.bootstrap, "whole:4 vendor.nonsense=1").json().run().exits(1).says("Unknown topic config name");
    assert_eq!((ran.changes(), kafka.shape("whole")), (vec!["set whole false".into()], (1, 3)));
}

#[test]
fn an_optional_topic_never_makes_a_required_one_grow() {
    let kafka = main_cluster();
    kafka.create("joined.needed", 4, 3);
    kafka.create("joined.spare", 8, 3);
    let gate = dev(&kafka.bootstrap, "joined.needed copartition=j; joined.spare copartition=j optional=true");
    assert!(gate.finds(0, &["mismatch joined.spare"]).changes().is_empty());
    assert_eq!(kafka.shape("joined.needed"), (4, 3));
}

#[test]
fn a_key_that_only_warns_is_still_applied() {
    main_cluster().create("lenient", 1, 3);
    let gate = dev(&main_cluster().bootstrap, "lenient retention.ms=1h").env("PREFLIGHT_WARN_ONLY", "retention.ms");
    assert_eq!(gate.finds(0, &[]).changes(), ["set lenient true"]);
}

#[test]
fn a_dry_run_passes_a_config_that_is_shown_only_once_it_is_set() {
    main_cluster().create("shy", 1, 3);
    let proxy = Proxy::start(main_cluster(), |exchange| {
        exchange.edit(ApiKey::DescribeConfigs, |reply: &mut DescribeConfigsResponse| {
            reply.results.iter_mut().for_each(|result| result.configs.retain(|config| config.config_source == 1));
        })
    });
    let gate = dev(proxy.first(), "shy segment.ms=1d");
    gate.clone().env("PREFLIGHT_MODE", "dry-run").finds(0, &["unverifiable shy"]);
    gate.finds(0, &[]);
}

#[test]
fn a_change_that_is_unanswered_at_the_deadline_is_the_cause() {
    let proxy = Proxy::start(
        main_cluster(),
        |exchange| if exchange.request.is_write() { Action::Withhold } else { Action::Pass },
    );
    let gate = dev(&proxy.first().replace("127.0.0.1", "localhost"), "stalled:1:3").env("PREFLIGHT_TIMEOUT", "5s");
    gate.finds(3, &["unreachable"]).says("no answer to the CreateTopics request");
}
