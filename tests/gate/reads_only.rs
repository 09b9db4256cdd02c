//! Prod mode never changes a cluster: every request to every broker is recorded, and all are reads.

use std::collections::BTreeSet;

use kafka_protocol::messages::{ApiKey, MetadataRequest};

use crate::support::{Proxy, gate, main_cluster, other_cluster};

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
    assert_eq!(proxy.writes(), 0);
    assert_eq!(proxy.requests().iter().map(|request| request.broker).collect::<BTreeSet<_>>().len(), 3);
    let listing = kafka.listing();
    assert!(!listing.contains_key("unrecorded") && listing["recorded"].len() == 3);
}

#[test]
fn the_look_at_the_offsets_topic_is_a_read_too() {
    let proxy = Proxy::recording(other_cluster());
    gate(proxy.first(), "unrecorded").once().finds(1, &["offsets-topic", "missing unrecorded"]);
    assert_eq!(proxy.writes(), 0);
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
