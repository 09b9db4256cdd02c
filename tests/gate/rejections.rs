//! Changes that a broker rejects or throttles. A proxy gives the answers of services that cannot be run here.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use kafka_protocol::messages::create_partitions_response::CreatePartitionsTopicResult;
use kafka_protocol::messages::create_topics_response::CreatableTopicResult;
use kafka_protocol::messages::{
    ApiKey, ApiVersionsResponse, CreatePartitionsRequest, CreatePartitionsResponse, CreateTopicsRequest,
    CreateTopicsResponse, ResponseHeader,
};
use kafka_protocol::protocol::{Encodable, HeaderVersion};

use crate::support::proxy::{Exchange, framed};
use crate::support::{Action, Proxy, dev, main_cluster};

thread_local! {
    /// The gate numbers a connection's requests from 1, and the proxy has a thread for each connection.
    static CORRELATION_ID: Cell<i32> = const { Cell::new(0) };
}

/// A proxy before the main cluster, whose rule may use `answer`.
fn answering(rule: impl Fn(&mut Exchange<'_>) -> Action + Send + Sync + 'static) -> Proxy {
    Proxy::start(main_cluster(), move |exchange| {
        CORRELATION_ID.set(CORRELATION_ID.get() + 1);
        rule(exchange)
    })
}

/// Answers in the broker's place, which never sees the request.
fn answer<R: Encodable + HeaderVersion>(exchange: &Exchange<'_>, reply: &R) -> Action {
    let version = exchange.request.version;
    let header = ResponseHeader::default().with_correlation_id(CORRELATION_ID.get());
    let mut bytes = Vec::new();
    header.encode(&mut bytes, R::header_version(version)).unwrap();
    reply.encode(&mut bytes, version).unwrap();
    Action::Send(framed(&bytes))
}

fn reject_creation(exchange: &Exchange<'_>, code: i16, reason: &'static str, throttle_time_ms: i32) -> Action {
    let rejection = CreatableTopicResult::default().with_error_code(code).with_error_message(Some(reason.into()));
    let topics = exchange.request.decoded::<CreateTopicsRequest>().topics;
    let results = topics.into_iter().map(|topic| rejection.clone().with_name(topic.name)).collect();
    answer(exchange, &CreateTopicsResponse::default().with_topics(results).with_throttle_time_ms(throttle_time_ms))
}

#[test]
fn a_growth_with_no_room_shows_the_reason_and_changes_nothing() {
    let kafka = main_cluster();
    kafka.create("no-room", 1, 3);
    let proxy = answering(|exchange| {
        if exchange.request.key != ApiKey::CreatePartitions {
            return Action::Pass;
        }
        let name = exchange.request.decoded::<CreatePartitionsRequest>().topics.remove(0).name;
        let result = CreatePartitionsTopicResult::default().with_name(name).with_error_code(37);
        let result = result.with_error_message(Some("no memory for more".into()));
        answer(exchange, &CreatePartitionsResponse::default().with_results(vec![result]))
    });
    for (mode, contract) in [("dev", "no-room:4"), ("dev", "no-room:4 retention.ms=1h"), ("dry-run", "no-room:4")] {
        let ran = dev(proxy.first(), contract).env("PREFLIGHT_MODE", mode).json().run().exits(1);
        assert_eq!(ran.findings()[0], "change-refused no-room", "{ran}");
        assert_eq!(ran.says("no memory for more").changes(), ["grow no-room false"]);
    }
    assert_eq!((kafka.shape("no-room"), kafka.overrides("no-room")), ((1, 3), vec![]));
}

#[test]
fn a_growth_that_someone_else_made_first_is_silent() {
    let kafka = main_cluster();
    kafka.create("outgrown", 1, 3);
    let is_first = AtomicBool::new(true);
    let proxy = answering(move |exchange| {
        if exchange.request.key == ApiKey::CreatePartitions && is_first.swap(false, Ordering::Relaxed) {
            dev(&kafka.bootstrap, "outgrown:4").run().exits(0);
        }
        exchange.edit(ApiKey::CreatePartitions, |reply: &mut CreatePartitionsResponse| {
            assert_eq!(reply.results[0].error_code, 37);
        })
    });
    assert!(dev(proxy.first(), "outgrown:4").finds(0, &[]).changes().is_empty());
    assert_eq!(kafka.shape("outgrown"), (4, 3));
}

#[test]
fn a_forbidden_replica_count_ends_with_the_grace() {
    let proxy = answering(|exchange| match exchange.request.key {
        ApiKey::CreateTopics => reject_creation(exchange, 38, "odd replica counts only", 0),
        _ => Action::Pass,
    });
    let gate = dev(proxy.first(), "even:1:2").env("PREFLIGHT_TIMEOUT", "20s");
    gate.finds(1, &["change-refused even", "missing even"]).says("odd replica counts only");
    assert_eq!(proxy.count(ApiKey::CreateTopics), 1);
}

#[test]
fn no_change_is_sent_until_a_throttle_has_passed() {
    let arrivals = Arc::new(Mutex::new(Vec::new()));
    let recorded = arrivals.clone();
    let proxy = answering(move |exchange| {
        if exchange.request.key != ApiKey::CreateTopics {
            return Action::Pass;
        }
        let mut arrivals = recorded.lock().unwrap();
        arrivals.push(Instant::now());
        if arrivals.len() == 1 { reject_creation(exchange, 89, "too many changes", 4000) } else { Action::Pass }
    });
    dev(proxy.first(), "throttled:1:3").finds(0, &[]);
    let arrivals = arrivals.lock().unwrap();
    assert!(arrivals[1] - arrivals[0] >= Duration::from_secs(4));
    assert_eq!(main_cluster().shape("throttled"), (1, 3));
}

#[test]
fn a_quota_that_outlasts_the_deadline_shows_its_reason() {
    thread_local! {
        /// The proxy has a thread for each connection.
        static IS_MUTED: Cell<bool> = const { Cell::new(false) };
    }
    let proxy = answering(|exchange| {
        if IS_MUTED.get() {
            return Action::Withhold;
        }
        if exchange.request.key != ApiKey::CreateTopics {
            return Action::Pass;
        }
        IS_MUTED.set(true);
        reject_creation(exchange, 89, "too many changes", 600_000)
    });
    let ran = dev(proxy.first(), "muted:1:3").env("PREFLIGHT_TIMEOUT", "6s").json().run();
    assert_eq!(ran.findings(), ["change-refused muted", "missing muted"], "{ran}");
    ran.exits(1).says("too many changes").never_says("no answer");
    assert_eq!(proxy.count(ApiKey::CreateTopics), 1);
}

#[test]
fn a_broker_with_no_default_counts_is_not_asked_for_them() {
    let proxy = answering(|exchange| {
        exchange.edit(ApiKey::ApiVersions, |reply: &mut ApiVersionsResponse| {
            for api in reply.api_keys.iter_mut().filter(|api| api.api_key == ApiKey::CreateTopics as i16) {
                api.max_version = 3;
            }
        })
    });
    for contract in ["uncounted", "uncounted:2", "uncounted replicas=3; with-counts:1:3"] {
        let ran = dev(proxy.first(), contract).finds(1, &["change-refused uncounted", "missing uncounted"]);
        ran.says("this broker needs both counts");
    }
    // A creation that is slow to show is sent again, so the names are compared and not the number of requests.
    let creations = proxy.requests().into_iter().filter(|request| request.key == ApiKey::CreateTopics);
    let topics = creations.flat_map(|request| request.decoded::<CreateTopicsRequest>().topics);
    let names: BTreeSet<_> = topics.map(|topic| topic.name.to_string()).collect();
    assert_eq!(Vec::from_iter(names), ["with-counts"]);
    let listing = main_cluster().listing();
    assert!(listing.contains_key("with-counts") && !listing.contains_key("uncounted"));
}
