//! Prod mode never changes a cluster: every request to every broker is recorded, and all are reads.

use std::collections::BTreeSet;

use kafka_protocol::messages::{ApiKey, DescribeConfigsResponse, FetchRequest, MetadataRequest};

use crate::sampling::{keyed_records, produce};
use crate::support::{Kafka, Proxy, eventually, gate, main_cluster, other_cluster};

#[test]
fn passing_and_failing_runs_send_only_reads() {
    let kafka = main_cluster();
    kafka.create("recorded", 3, 3);
    let proxy = Proxy::recording(kafka);
    let gate = |topics| gate(proxy.first(), topics);
    gate("recorded:3:3:2 access=read,write").run().exits(0);
    gate("recorded:9:2:1 retention.ms=1").run().exits(1);
    gate("unrecorded:1:1, recorded").env("PREFLIGHT_TIMEOUT", "3s").run().exits(1);
    for (arguments, code) in [(&["describe"][..], 0), (&["describe", "unrecorded"], 1), (&["delete", "recorded"], 2)] {
        gate("recorded").args(arguments).run().exits(code);
    }
    gate("recorded").args(&["--", "true"]).run().exits(0);
    gate("recorded").args(&["validate"]).run().exits(0);
    let application = "recorded group.id=recorders transactional.id=recorder-0; /record.d/ access=read
        unrecorded access=read,write,create";
    gate(application).run().exits(0);
    assert!(proxy.count(ApiKey::DescribeGroups) > 0 && proxy.count(ApiKey::DescribeTransactions) > 0);
    assert_eq!(proxy.writes(), 0);
    assert_eq!(proxy.requests().iter().map(|request| request.broker).collect::<BTreeSet<_>>().len(), 3);
    let listing = kafka.listing();
    assert!(!listing.contains_key("unrecorded") && listing["recorded"].len() == 3);
}

#[test]
fn sampling_sends_only_reads_and_uses_no_group() {
    let kafka = main_cluster();
    kafka.create("recorded.keys", 3, 3);
    produce(kafka, "recorded.keys", &[], &keyed_records(100));
    let proxy = Proxy::recording(kafka);
    let gate = |topics| gate(proxy.first(), topics);
    gate("recorded.keys partitioner=crc32").finds(0, &[]);
    gate("recorded.keys partitioner=murmur2").finds(1, &["mismatch recorded.keys"]);
    gate("recorded.keys").args(&["audit"]).run().exits(0).says("crc32: the default of librdkafka");
    gate("recorded.keys").args(&["audit", "unrecorded.keys"]).run().exits(1);

    assert_eq!(proxy.writes(), 0);
    let expected = [ApiKey::ApiVersions, ApiKey::Metadata, ApiKey::DescribeConfigs, ApiKey::ListOffsets, ApiKey::Fetch];
    let mut fetched_from = BTreeSet::new();
    for request in proxy.requests() {
        assert!(expected.contains(&request.key), "{:?}", request.key);
        if request.key == ApiKey::Fetch {
            // A follower's fetch would move the high watermark, and a session would take a slot on the broker.
            let fetch = request.decoded::<FetchRequest>();
            assert_eq!((fetch.replica_id.0, fetch.session_id, fetch.session_epoch), (-1, 0, -1));
            fetched_from.insert(request.broker);
        }
    }
    assert_eq!(fetched_from.len(), 3);
    assert!(!kafka.listing().contains_key("unrecorded.keys"));
}

#[test]
fn the_look_at_the_offsets_topic_is_a_read_too() {
    let proxy = Proxy::recording(other_cluster());
    gate(proxy.first(), "unrecorded").once().finds(1, &["offsets-topic", "missing unrecorded"]);
    assert_eq!(proxy.writes(), 0);
}

/// This release creates an internal topic that a Metadata request names, whatever the request allows.
#[test]
fn kafka_2_7_is_not_made_to_create_its_internal_topics() {
    let kafka = Kafka::start(
        &[
            ["--version", "2.7.2"],
            ["--brokers", "1"],
            ["--set", "offsets.topic.replication.factor=1"],
            ["--set", "offsets.topic.num.partitions=1"],
            ["--set", "transaction.state.log.replication.factor=1"],
            ["--set", "transaction.state.log.min.isr=1"],
        ]
        .concat(),
    );
    eventually("the broker is listed", || kafka.kcat_metadata()["brokers"].as_array().unwrap().len() == 1);
    kafka.create("plain", 1, 1);
    // The gate looks for the offsets topic only where the setting asks for more brokers than there are.
    let proxy = Proxy::start(&kafka, |exchange| {
        exchange.edit(ApiKey::DescribeConfigs, |reply: &mut DescribeConfigsResponse| {
            let configs = reply.results.iter_mut().flat_map(|result| &mut result.configs);
            for config in configs.filter(|config| config.name.as_str() == "offsets.topic.replication.factor") {
                config.value = Some("3".into());
            }
        })
    });
    let gate = |topics| gate(proxy.first(), topics).once();
    gate("plain").args(&["describe", "__consumer_offsets"]).run().exits(1);
    gate("plain").finds(0, &["offsets-topic"]);
    let findings = ["offsets-topic", "missing __consumer_offsets", "missing __transaction_state", "missing absent"];
    gate("__consumer_offsets; __transaction_state; absent; plain access=read").finds(1, &findings);
    let unedited = Proxy::recording(&kafka);
    let with_group = gate("plain group.id=billing").env("KAFKA_BOOTSTRAP_SERVERS", unedited.first());
    with_group.env("PREFLIGHT_STRICT", "true").finds(0, &[]).says("no coordinator answered for group billing");
    assert_eq!(unedited.writes(), 0);
    assert_eq!(kafka.listing().into_keys().collect::<Vec<_>>(), ["plain"]);

    kafka.create("__consumer_offsets", 1, 1);
    gate("__consumer_offsets:1:1 access=read; plain").finds(0, &[]);
    assert_eq!(proxy.writes(), 0);
    let metadata = proxy.requests().into_iter().filter(|request| request.key == ApiKey::Metadata);
    let topics = metadata.flat_map(|request| request.decoded::<MetadataRequest>().topics.unwrap_or_default());
    let named: BTreeSet<_> = topics.map(|topic| topic.name.unwrap().to_string()).collect();
    assert_eq!(Vec::from_iter(named), ["absent", "plain"]);
}

#[test]
fn a_passing_run_asks_only_about_the_required_topics() {
    main_cluster().create("asked", 1, 3);
    let proxy = Proxy::recording(main_cluster());
    gate(proxy.first(), "asked").run().exits(0);
    let metadata = proxy.requests().into_iter().filter(|request| request.key == ApiKey::Metadata);
    let topics = metadata.flat_map(|request| request.decoded::<MetadataRequest>().topics.expect("a full listing"));
    assert_eq!(topics.map(|topic| topic.name.unwrap().to_string()).collect::<Vec<_>>(), ["asked"]);
}
