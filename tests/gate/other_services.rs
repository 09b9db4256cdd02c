//! What compatible services and old releases are reported to do, imitated by editing a real broker's replies.

use std::sync::LazyLock;

use kafka_protocol::messages::{
    ApiKey, ApiVersionsResponse, DescribeConfigsResponse, ListOffsetsResponse, MetadataResponse,
};

use crate::support::{Action, Kafka, Proxy, gate, main_cluster};

fn cluster() -> &'static Kafka {
    static READY: LazyLock<()> = LazyLock::new(|| main_cluster().create("quirk", 3, 3));
    *READY;
    main_cluster()
}

/// Offers one API in this range only, or not at all.
fn offering(key: ApiKey, range: Option<(i16, i16)>) -> Proxy {
    Proxy::start(cluster(), move |exchange| {
        exchange.edit(ApiKey::ApiVersions, |reply: &mut ApiVersionsResponse| {
            reply.api_keys.retain(|api| api.api_key != key as i16 || range.is_some());
            for api in reply.api_keys.iter_mut().filter(|api| api.api_key == key as i16) {
                (api.min_version, api.max_version) = range.unwrap();
            }
        })
    })
}

#[test]
fn every_version_that_the_gate_speaks_is_read_rightly() {
    for (key, versions) in [(ApiKey::Metadata, 4..=12), (ApiKey::DescribeConfigs, 1..=4), (ApiKey::ListOffsets, 1..=7)]
    {
        for version in versions {
            let proxy = offering(key, Some((version, version)));
            gate(proxy.first(), "quirk:3:3:2").once().finds(0, &[]);
            let used: Vec<_> = proxy.requests().iter().filter(|one| one.key == key).map(|one| one.version).collect();
            assert!(!used.is_empty() && used.iter().all(|used| *used == version), "{key:?} {version}: {used:?}");
        }
    }
}

#[test]
fn metadata_that_could_auto_create_or_is_too_new_is_never_sent() {
    for range in [(0, 3), (13, 13)] {
        let proxy = offering(ApiKey::Metadata, Some(range));
        gate(proxy.first(), "quirk").finds(3, &["wrong-protocol"]).says("needs 4 to 12");
        assert_eq!(proxy.count(ApiKey::Metadata), 0);
    }
}

#[test]
fn a_broker_that_refuses_the_first_greeting_gets_an_older_one() {
    // The second is how releases before 2.4 refuse: with no range.
    for (refusal, version) in [(&b"\0\x23\0\0\0\x01\0\x12\0\x02\0\x02"[..], 2), (b"\0\x23\0\0\0\0", 0)] {
        let proxy = Proxy::start(cluster(), move |exchange| {
            if exchange.request.key == ApiKey::ApiVersions && exchange.request.version == 3 {
                exchange.reply().splice(4.., refusal.iter().copied());
            }
            Action::Pass
        });
        gate(proxy.first(), "quirk").once().finds(0, &[]);
        assert_eq!(proxy.requests()[1].version, version);
    }
}

#[test]
fn what_a_service_does_not_show_is_unverifiable_and_existence_still_passes() {
    let no_replicas = Proxy::start(cluster(), |exchange| {
        exchange.edit(ApiKey::Metadata, |reply: &mut MetadataResponse| {
            for partition in reply.topics.iter_mut().flat_map(|topic| &mut topic.partitions) {
                (partition.replica_nodes, partition.isr_nodes) = (Vec::new(), Vec::new());
            }
        })
    });
    let no_min_isr = Proxy::start(cluster(), |exchange| {
        exchange.edit(ApiKey::DescribeConfigs, |reply: &mut DescribeConfigsResponse| {
            reply.results.iter_mut().for_each(|result| result.configs.clear());
        })
    });
    for (proxy, requirement) in [
        (no_replicas, "replicas<=3"),
        (no_min_isr, "min.isr=2"),
        (offering(ApiKey::DescribeConfigs, None), "retention.ms=7d"),
        (offering(ApiKey::Metadata, Some((4, 7))), "access=read"),
    ] {
        gate(proxy.first(), "quirk:3").once().finds(0, &[]);
        gate(proxy.first(), &format!("quirk {requirement}")).finds(1, &["unverifiable quirk"]);
    }
}

#[test]
fn a_leader_must_serve_where_that_can_be_asked() {
    let not_yet = Proxy::start(cluster(), |exchange| {
        exchange
            .edit(ApiKey::ListOffsets, |reply: &mut ListOffsetsResponse| reply.topics[0].partitions[0].error_code = 6)
    });
    let leaves_out = Proxy::start(cluster(), |exchange| {
        exchange.edit(ApiKey::ListOffsets, |reply: &mut ListOffsetsResponse| reply.topics.clear())
    });
    gate(not_yet.first(), "quirk").once().finds(3, &["no-leader quirk"; 3]);
    gate(leaves_out.first(), "quirk").once().finds(3, &["no-leader quirk"; 3]);
    let not_offered = offering(ApiKey::ListOffsets, None);
    gate(not_offered.first(), "quirk").once().finds(0, &[]).says("does not offer ListOffsets");
    assert_eq!(not_offered.connections(), 3);
}
