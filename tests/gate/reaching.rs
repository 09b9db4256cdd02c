//! Finding the cluster: dead, silent, late and wrong addresses.

use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::ffi::OsStrExt;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use kafka_protocol::messages::{ApiKey, MetadataResponse};

use crate::support::servers::{ClosedPort, Server};
use crate::support::{Action, Kafka, NAMED, NOWHERE, Proxy, SASL, TLS, gate, main_cluster, other_cluster};

/// With the topic `reach`, which has a leader on every broker.
fn cluster() -> &'static Kafka {
    static READY: LazyLock<()> = LazyLock::new(|| main_cluster().create("reach", 3, 3));
    *READY;
    main_cluster()
}

#[test]
fn one_good_address_is_enough_and_costs_no_wait() {
    let (closed, silent) = (ClosedPort::new(), Server::silent());
    let hosts = tempfile::tempdir().unwrap();
    std::fs::write(hosts.path().join("hosts"), "").unwrap();
    let bootstrap = format!("{}, {} unknown.test:1,{}", closed.address, silent.address, cluster().address(2, 0));
    // With no limit on the silent one, waiting for it would hang the test.
    let gate = gate(&bootstrap, "reach").env("PREFLIGHT_REQUEST_TIMEOUT", "1h").env("PREFLIGHT_TIMEOUT", "forever");
    assert_eq!(gate.with_hosts(&hosts.path().join("hosts")).finds(0, &[]).stderr, "");
}

#[test]
fn a_proxy_that_closes_for_a_while_is_waited_for_even_beside_a_silent_address() {
    let (seen, silent) = (AtomicUsize::new(0), Server::silent());
    let closes_thrice = move |_: &mut crate::support::proxy::Exchange<'_>| match seen.fetch_add(1, Ordering::SeqCst) {
        ..3 => Action::Close,
        _ => Action::Pass,
    };
    let proxy = Proxy::start(cluster(), closes_thrice);
    let gate = gate(&format!("{},{}", silent.address, proxy.first()), "reach");
    gate.env("PREFLIGHT_REQUEST_TIMEOUT", "1h").env("PREFLIGHT_TIMEOUT", "forever").finds(0, &[]);
}

#[test]
fn a_name_is_resolved_on_every_attempt_and_one_of_its_addresses_is_enough() {
    let folder = tempfile::tempdir().unwrap();
    let hosts = folder.path().join("hosts");
    std::fs::write(&hosts, "").unwrap();
    let bootstrap = format!("broker.test:{}", cluster().port(1, NAMED));
    let running = gate(&bootstrap, "reach").with_hosts(&hosts).spawn().logs("the DNS look-up failed");
    std::fs::write(&hosts, "::1 broker.test\n127.0.0.1 broker.test\n").unwrap();
    running.finish().exits(0);
    assert_eq!(gate(&bootstrap, "reach").once().with_hosts(&hosts).finds(0, &[]).stderr, "");
}

#[test]
fn a_closed_advertised_address_names_both_addresses() {
    let kafka = cluster();
    let gate = gate(&kafka.address(1, NOWHERE), "reach").once();
    let ran = gate.finds(3, &["leader-unreachable reach"; 3]);
    ran.says(&kafka.address(1, NOWHERE)).says(&kafka.address(2, 18)).says("broker 2").says("advertised.listeners");
    gate.clone().env("PREFLIGHT_DIAL_LEADERS", "false").finds(0, &[]);
    gate.env("PREFLIGHT_WARN_ONLY", "leader-unreachable").finds(0, &["leader-unreachable reach"; 3]);
}

#[test]
fn an_advertised_address_that_leads_to_another_cluster_fails() {
    let elsewhere = other_cluster().port(1, 0);
    let proxy = Proxy::start(cluster(), move |exchange| {
        exchange.edit(ApiKey::Metadata, |reply: &mut MetadataResponse| {
            reply
                .brokers
                .iter_mut()
                .filter(|broker| broker.node_id == 2)
                .for_each(|broker| broker.port = elsewhere.into());
        })
    });
    let ran = gate(proxy.first(), "reach").finds(3, &["leader-unreachable reach"]);
    ran.says(&format!("another cluster answers there ({})", other_cluster().id)).says("advertised.listeners");
}

#[test]
fn a_closed_port_and_a_silent_one_end_at_the_deadline_with_the_cause() {
    let (closed, silent, closing) = (ClosedPort::new(), Server::silent(), Server::start(drop));
    let cases = [
        (&closed.address, "Connection refused"),
        (&silent.address, "no answer to the first request"),
        (&closing.address, "closed during the first request"),
    ];
    let running = cases.map(|(address, cause)| {
        (
            gate(address, "reach").env("PREFLIGHT_TIMEOUT", "3s").env("PREFLIGHT_REQUEST_TIMEOUT", "1s").json().spawn(),
            cause,
        )
    });
    for (running, cause) in running {
        let ran = running.finish().exits(3);
        assert_eq!(ran.findings(), ["unreachable"]);
        assert!(ran.stdout.contains(cause) && (1..=3).contains(&ran.stderr.lines().count()), "{ran}");
        assert!(ran.elapsed >= Duration::from_secs(3), "gave up early: {ran}");
        assert_eq!(ran.report()["topics"][0]["status"], "unchecked");
    }
}

#[test]
fn a_wrong_port_is_named() {
    let kafka = cluster();
    let (http, ssh) = (Server::answering(b"HTTP/1.1 400 Bad Request\r\n\r\n"), Server::answering(b"SSH-2.0-x\r\n"));
    for (address, diagnosis) in [
        (kafka.address(1, TLS), "this port speaks TLS"),
        (kafka.address(1, SASL), "needs a SASL login (PLAIN)"),
        (kafka.address(1, 19), "controller's port"),
        (http.address.clone(), "speaks HTTP"),
        (ssh.address.clone(), "does not speak Kafka"),
    ] {
        gate(&address, "reach").finds(3, &["wrong-protocol"]).says(diagnosis);
    }
}

#[test]
fn pasted_addresses_equal_the_clean_one() {
    let address = cluster().address(1, 0);
    for form in ["PLAINTEXT://B", "plaintext://B/", "['B']", "\"B\"", "B\r", "B B, B"] {
        gate(&form.replace('B', &address), "reach").once().finds(0, &[]);
    }
    gate("", "reach").env("KAFKA_BROKERS", &address).once().finds(0, &[]);
}

#[test]
fn service_links_and_foreign_variables_are_ignored() {
    let not_utf8 = std::ffi::OsStr::from_bytes(b"\xff\xfe");
    let mut gate = gate(&cluster().bootstrap, "reach").env("OTHER", not_utf8).env(not_utf8, "x");
    for name in [
        "KAFKA_PORT",
        "PREFLIGHT_PORT",
        "PREFLIGHT_PORT_80_TCP_ADDR",
        "PREFLIGHT_SERVICE_HOST",
        "PREFLIGHT_X_SERVICE_PORT_HTTP",
    ] {
        gate = gate.env(name, "tcp://127.0.0.1:1");
    }
    gate.finds(0, &[]);
}

#[test]
fn a_leader_that_answered_is_not_dialled_again() {
    let proxy = Proxy::recording(cluster());
    gate(proxy.first(), "reach, never-made").env("PREFLIGHT_TIMEOUT", "5s").run().exits(1);
    assert!(proxy.count(ApiKey::DescribeConfigs) > 1, "only one attempt was made");
    assert_eq!(proxy.connections(), 3);
}

#[test]
fn the_report_keeps_the_last_findings_when_the_cluster_goes_away() {
    let looks = AtomicUsize::new(0);
    let proxy = Proxy::start(cluster(), move |exchange| {
        let is_look = exchange.request.key == ApiKey::DescribeConfigs;
        if is_look && looks.fetch_add(1, Ordering::SeqCst) > 0 { Action::Close } else { Action::Pass }
    });
    let gate = gate(proxy.first(), "reach, never-made").env("PREFLIGHT_DIAL_LEADERS", "false");
    gate.env("PREFLIGHT_TIMEOUT", "5s").finds(1, &["unreachable", "missing never-made"]);
}

#[test]
fn an_unanswered_request_is_exit_3_and_nothing_is_guessed_from_it() {
    let proxy = Proxy::start(cluster(), |exchange| match exchange.request.key {
        ApiKey::DescribeConfigs => Action::Withhold,
        _ => Action::Pass,
    });
    let gate = gate(proxy.first(), "reach retention.ms=1").once().env("PREFLIGHT_REQUEST_TIMEOUT", "3s");
    gate.finds(3, &["unreachable"]).says("no answer to the DescribeConfigs request");
}

/// Passes a connection on unread.
fn forward(client: &TcpStream, to: &str) {
    let server = TcpStream::connect(to).unwrap();
    let carry = |mut from: &TcpStream, mut to: &TcpStream| {
        drop(std::io::copy(&mut from, &mut to).and(to.shutdown(Shutdown::Both)))
    };
    std::thread::scope(|scope| {
        scope.spawn(|| carry(client, &server));
        carry(&server, client);
    });
}

#[test]
fn of_a_names_addresses_one_that_only_accepts_holds_up_no_other() {
    let (silent, hosts) = (Server::silent(), tempfile::tempdir().unwrap());
    let beside = TcpListener::bind(silent.address.replace("127.0.0.1", "127.0.0.2")).unwrap();
    let _good = Server::on(beside, |client| forward(&client, &cluster().address(1, 0)));
    std::fs::write(hosts.path().join("hosts"), "127.0.0.1 both.test\n127.0.0.2 both.test\n").unwrap();
    let gate = gate(&silent.address.replace("127.0.0.1", "both.test"), "reach").once();
    gate.with_hosts(&hosts.path().join("hosts")).finds(0, &[]);
    assert_eq!(silent.connections(), 1);
}

#[test]
fn one_address_in_front_of_many_brokers_is_not_pinned_to_a_stale_one() {
    let stale = Proxy::start(cluster(), |exchange| {
        exchange.edit(ApiKey::Metadata, |reply: &mut MetadataResponse| {
            reply.topics.iter_mut().for_each(|topic| topic.error_code = 3)
        })
    });
    let (first, seen) = (stale.first().to_owned(), AtomicUsize::new(0));
    let service = Server::start(move |client| match seen.fetch_add(1, Ordering::SeqCst) {
        0 => forward(&client, &first),
        _ => forward(&client, &cluster().address(2, 0)),
    });
    gate(&service.address, "reach").run().exits(0).logged("reach: does not exist");
}

#[test]
fn once_dials_a_failed_address_once_even_beside_a_silent_one() {
    let (closing, silent) = (Server::start(drop), Server::silent());
    let gate = gate(&format!("{},{}", closing.address, silent.address), "reach").env("PREFLIGHT_REQUEST_TIMEOUT", "1s");
    gate.once().finds(3, &["unreachable"; 2]);
    assert_eq!(closing.connections(), 1);
}
