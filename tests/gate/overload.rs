//! Brokers that are slow, and clusters that are wide: how many connections the gate opens.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread::sleep;
use std::time::Duration;

use kafka_protocol::messages::{ApiKey, MetadataResponse};

use crate::support::{Action, Kafka, Proxy, gate, main_cluster, other_cluster};

/// With the topic `busy`, which has a leader on every broker.
fn cluster() -> &'static Kafka {
    static READY: LazyLock<()> = LazyLock::new(|| main_cluster().create("busy", 3, 3));
    *READY;
    main_cluster()
}

/// Holds up every reply of one kind for three seconds.
fn slow_at(key: ApiKey) -> Proxy {
    Proxy::start(cluster(), move |exchange| {
        if exchange.request.key == key {
            sleep(Duration::from_secs(3));
        }
        Action::Pass
    })
}

#[test]
fn a_slow_handshake_is_reported_and_then_taken_over() {
    let proxy = slow_at(ApiKey::ApiVersions);
    let gate = gate(&proxy.every_address(), "busy").env("PREFLIGHT_REQUEST_TIMEOUT", "2s");
    gate.finds(0, &[]).logged("no answer to the first request");
    assert_eq!(proxy.connections(), 3);
}

#[test]
fn a_slow_reply_keeps_its_connection_and_gets_more_time() {
    let proxy = slow_at(ApiKey::ListOffsets);
    gate(proxy.first(), "busy").env("PREFLIGHT_REQUEST_TIMEOUT", "2s").finds(0, &[]);
    assert_eq!(proxy.connections(), 3);
}

#[test]
fn the_losers_of_the_bootstrap_race_are_not_dialled_again() {
    let proxy = Proxy::start(cluster(), |exchange| {
        if exchange.request.broker != 1 {
            sleep(Duration::from_millis(300));
        }
        Action::Pass
    });
    gate(&proxy.every_address(), "busy").finds(0, &[]);
    assert_eq!(proxy.connections(), 3);
}

#[test]
fn a_kept_connection_that_has_gone_silent_does_not_win_the_race() {
    let proxy = Proxy::start(cluster(), |exchange| match (exchange.request.broker, exchange.request.key) {
        (1, ApiKey::DescribeConfigs) => Action::Withhold,
        (2, ApiKey::ApiVersions) => {
            sleep(Duration::from_millis(500));
            Action::Pass
        }
        _ => Action::Pass,
    });
    let gate = gate(&format!("{},{}", proxy.address(1), proxy.address(2)), "busy");
    gate.env("PREFLIGHT_DIAL_LEADERS", "false").env("PREFLIGHT_REQUEST_TIMEOUT", "2s").finds(0, &[]);
    assert_eq!(proxy.connections(), 2);
}

#[test]
fn three_hundred_leaders_need_fewer_than_256_open_files() {
    const LEADERS: usize = 300;
    let kafka = other_cluster();
    kafka.create("wide", LEADERS as i32, 1);
    let leaders: Vec<_> = (0..LEADERS).map(|_| Proxy::recording(kafka)).collect();
    let ports: Vec<i32> =
        leaders.iter().map(|leader| leader.first().rsplit_once(':').unwrap().1.parse().unwrap()).collect();
    let bootstrap = Proxy::start(kafka, move |exchange| {
        exchange.edit(ApiKey::Metadata, |reply: &mut MetadataResponse| {
            let real = reply.brokers[0].clone();
            let listed = (1000..).zip(&ports).map(|(id, port)| real.clone().with_node_id(id.into()).with_port(*port));
            reply.brokers = listed.collect();
            for partition in reply.topics.iter_mut().flat_map(|topic| &mut topic.partitions) {
                partition.leader_id = (1000 + partition.partition_index).into();
                partition.replica_nodes = vec![partition.leader_id];
                partition.isr_nodes = vec![partition.leader_id];
            }
        })
    });
    gate(bootstrap.first(), "wide").once().in_shell("ulimit -n 256 && exec \"$@\"").finds(0, &[]);
    assert!(leaders.iter().all(|leader| leader.count(ApiKey::ListOffsets) == 1));
}

#[test]
fn a_step_that_began_with_no_time_left_does_not_hide_the_cause() {
    let handshakes = Arc::new(AtomicUsize::new(0));
    let seen = handshakes.clone();
    // The second attempt spends nearly all of the run on its handshake.
    let proxy = Proxy::start(cluster(), move |exchange| {
        if exchange.request.key != ApiKey::ApiVersions {
            return Action::Withhold;
        }
        if seen.fetch_add(1, Ordering::SeqCst) == 0 {
            return Action::Close;
        }
        sleep(Duration::from_millis(3400));
        Action::Pass
    });
    let gate = gate(proxy.first(), "busy").env("PREFLIGHT_TIMEOUT", "4s");
    let ran = gate.finds(3, &["unreachable"]).never_says("no answer to the Metadata request");
    assert!(handshakes.load(Ordering::SeqCst) >= 2, "{ran}");
}
