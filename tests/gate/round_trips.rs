//! Which requests share a connection or a write, and which never do. The benchmark has the times.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use kafka_protocol::messages::{ApiKey, MetadataRequest, MetadataResponse};

use crate::support::proxy::Request;
use crate::support::secured::{PASSWORD, secured_cluster};
use crate::support::{Action, Kafka, NOWHERE, Proxy, dev, gate, main_cluster};

const UNKNOWN_TOPIC: i16 = 3;

/// With the topic `trips`, which has a leader on every broker.
fn cluster() -> &'static Kafka {
    static READY: LazyLock<()> = LazyLock::new(|| main_cluster().create("trips", 3, 3));
    *READY;
    main_cluster()
}

fn names_topics(request: &Request) -> bool {
    request.key == ApiKey::Metadata && request.decoded::<MetadataRequest>().topics.is_some_and(|all| !all.is_empty())
}

/// Each write to one broker, as the requests that it held.
fn writes_to(proxy: &Proxy, broker: usize) -> Vec<Vec<ApiKey>> {
    let requests: Vec<_> = proxy.requests().into_iter().filter(|request| request.broker == broker).collect();
    let writes = requests.split_inclusive(|request| !request.is_followed);
    writes.map(|write| write.iter().map(|request| request.key).collect()).collect()
}

#[test]
fn a_leader_that_is_the_bootstrap_address_gets_both_questions_in_one_write() {
    use ApiKey::{ApiVersions, DescribeConfigs, ListOffsets, Metadata};
    let proxy = Proxy::recording(cluster());
    gate(proxy.first(), "trips:3:3:2").finds(0, &[]);
    assert_eq!(writes_to(&proxy, 1), [&[ApiVersions][..], &[Metadata], &[DescribeConfigs, ListOffsets]]);
    assert_eq!(writes_to(&proxy, 2), [&[ApiVersions][..], &[Metadata, ListOffsets]]);
}

#[test]
fn the_first_listed_broker_to_connect_is_asked_the_real_question_at_once() {
    let proxy = Proxy::recording(cluster());
    gate(&proxy.every_address(), "trips:3:3:2").finds(0, &[]);
    assert_eq!(proxy.connections(), 3);
    let requests = proxy.requests();
    let is_first = |broker| requests.iter().filter(|request| request.broker == broker).nth(1).is_some_and(names_topics);
    assert!([1, 2, 3].into_iter().any(is_first), "every broker was asked something else first");
}

#[test]
fn an_address_that_connects_first_and_then_hangs_or_closes_holds_nothing_up() {
    for hangs in [true, false] {
        let has_struck = AtomicBool::new(false);
        let proxy = Proxy::start(cluster(), move |exchange| {
            if !names_topics(&exchange.request) || has_struck.swap(true, Ordering::SeqCst) {
                Action::Pass
            } else if hangs {
                Action::Withhold
            } else {
                Action::Close
            }
        });
        // With no limit on the request, waiting for it would hang the test.
        let gate = gate(&proxy.every_address(), "trips").env("PREFLIGHT_DIAL_LEADERS", "false");
        gate.env("PREFLIGHT_REQUEST_TIMEOUT", "1h").env("PREFLIGHT_TIMEOUT", "forever").finds(0, &[]);
    }
}

#[test]
fn a_stale_broker_is_left_for_one_that_is_slower_to_answer() {
    let proxy = Proxy::start(cluster(), |exchange| {
        if exchange.request.broker == 1 {
            return exchange.edit(ApiKey::Metadata, |reply: &mut MetadataResponse| {
                reply.topics.iter_mut().for_each(|topic| topic.error_code = UNKNOWN_TOPIC);
            });
        }
        if exchange.request.key == ApiKey::ApiVersions || names_topics(&exchange.request) {
            std::thread::sleep(Duration::from_secs(2));
        }
        Action::Pass
    });
    let gate = gate(&format!("{},{}", proxy.address(1), proxy.address(2)), "trips");
    gate.finds(0, &[]).logged("trips: does not exist");
}

#[test]
fn a_listed_address_stands_for_no_broker_that_advertises_another() {
    let listed = [1, 2, 3].map(|broker| cluster().address(broker, NOWHERE)).join(",");
    gate(&listed, "trips").once().finds(3, &["leader-unreachable trips"; 3]);
}

#[test]
fn the_configs_are_judged_even_if_the_request_behind_them_is_never_answered() {
    let proxy = Proxy::start(cluster(), |exchange| match (exchange.request.broker, exchange.request.key) {
        (1, ApiKey::ListOffsets) => Action::Withhold,
        _ => Action::Pass,
    });
    let gate = |topics| gate(proxy.first(), topics).once().env("PREFLIGHT_REQUEST_TIMEOUT", "5s");
    gate("trips:3:3:2").finds(3, &["leader-unreachable trips"]);
    gate("trips retention.ms=1").finds(1, &["mismatch trips", "leader-unreachable trips"]);
}

#[test]
fn no_login_step_and_no_change_shares_a_write() {
    const LOGIN_SLOT: u16 = 4;
    let proxy = Proxy::on_slot(secured_cluster(), LOGIN_SLOT, |_| Action::Pass);
    let gate = dev(&proxy.every_address(), "safe").env("KAFKA_SECURITY_PROTOCOL", "SASL_PLAINTEXT");
    let gate = gate.env("KAFKA_SASL_MECHANISM", "PLAIN").env("KAFKA_SASL_USERNAME", "app");
    gate.env("KAFKA_SASL_PASSWORD", PASSWORD).run().exits(0);
    for broker in [1, 2] {
        let login = [[ApiKey::ApiVersions], [ApiKey::SaslHandshake], [ApiKey::SaslAuthenticate]];
        assert_eq!(writes_to(&proxy, broker)[..3], login);
    }

    let proxy = Proxy::recording(cluster());
    dev(&proxy.every_address(), "trips-made:3:3").run().exits(0);
    let writes = [1, 2, 3].map(|broker| writes_to(&proxy, broker)).concat();
    let creations: Vec<_> = writes.iter().filter(|write| write.contains(&ApiKey::CreateTopics)).collect();
    assert!(!creations.is_empty() && creations.iter().all(|write| write.len() == 1), "{writes:?}");
}
