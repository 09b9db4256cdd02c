//! The sidecar: `watch` and `probe`.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kafka_protocol::messages::metadata_response::MetadataResponsePartition;
use kafka_protocol::messages::{ApiKey, BrokerId, MetadataResponse};

use crate::support::secured::{PASSWORD, signed_token, with_password};
use crate::support::servers::{ClosedPort, Server};
use crate::support::sidecar::Sidecar;
use crate::support::web::Web;
use crate::support::{Action, Gate, Proxy, SASL, dev, eventually, file_with, gate, main_cluster};
use crate::tokens::{grant, oidc};

const NOT_YET: [u16; 3] = [200, 503, 503];
const HOLDING: [u16; 3] = [200, 200, 200];
const BROKEN: [u16; 3] = [200, 200, 503];

#[test]
fn each_route_follows_the_contract_from_not_yet_to_holding_again() {
    let (kafka, proxy) = (main_cluster(), Proxy::recording(main_cluster()));
    let sidecar = Sidecar::start(gate(proxy.first(), "watched retention.ms=7d").env("PREFLIGHT_GRACE", "60s"));
    let shows = |ready: u8, finding: Option<&str>| {
        let (report, metrics) = (sidecar.page("/report"), sidecar.page("/metrics"));
        let line = finding.map(|code| format!("topic_preflight_findings{{code=\"{code}\",severity=\"error\"}} 1\n"));
        report.contains(&format!("\"ready\":{}", ready == 1))
            && report.contains(&finding.map_or("\"findings\":[]".to_owned(), |code| format!("\"code\":\"{code}\"")))
            && metrics.contains(&format!("\ntopic_preflight_ready {ready}\n"))
            && metrics.contains(&format!("topic_preflight_topic_ok{{topic=\"watched\"}} {ready}\n"))
            && metrics.contains("\ntopic_preflight_last_check_timestamp_seconds ")
            && metrics.contains(&line.unwrap_or_default())
    };
    eventually("it reports the missing topic", || shows(0, Some("missing")));
    assert_eq!(sidecar.statuses(), NOT_YET);
    sidecar.probe(&[]).exits(1).says_on_stderr("503");
    sidecar.probe(&["live"]).exits(0);

    kafka.create("watched", 1, 3);
    sidecar.comes_to(HOLDING);
    eventually("it reports that it holds", || shows(1, None));
    let alter = |change| kafka.tool("configs", &format!("--alter --entity-type topics --entity-name watched {change}"));
    alter("--add-config retention.ms=1000");
    sidecar.comes_to(BROKEN);
    assert!(shows(0, Some("mismatch")));
    sidecar.probe(&["startup"]).exits(0);
    sidecar.probe(&["ready"]).exits(1);

    alter("--delete-config retention.ms");
    sidecar.comes_to(HOLDING);
    assert!(shows(1, None));
    assert_eq!(proxy.writes(), 0);
    sidecar.running.signal("TERM").finish().exits(0).logged("no longer holds: watched").logged("holds again");
}

#[test]
fn it_takes_three_failed_checks_in_a_row_to_be_not_ready() {
    main_cluster().create("counted", 1, 3);
    // Each check after the first fails, but only as far as the test has allowed it to start.
    let (allowed, started) = (Arc::new(AtomicUsize::new(3)), Arc::new(AtomicUsize::new(0)));
    let (limit, count) = (allowed.clone(), started.clone());
    let proxy = Proxy::start(main_cluster(), move |exchange| {
        if exchange.request.key != ApiKey::DescribeConfigs {
            return Action::Pass;
        }
        let number = count.fetch_add(1, Ordering::SeqCst) + 1;
        eventually("the test goes on", || number <= limit.load(Ordering::SeqCst));
        exchange.reply().truncate(if number == 1 { usize::MAX } else { 5 });
        Action::Pass
    });
    let sidecar = Sidecar::start(gate(proxy.first(), "counted"));
    eventually("two checks have failed", || started.load(Ordering::SeqCst) == 4);
    assert_eq!(sidecar.statuses(), HOLDING);
    allowed.store(4, Ordering::SeqCst);
    eventually("three have", || started.load(Ordering::SeqCst) == 5);
    assert_eq!(sidecar.statuses(), BROKEN);

    let requests = proxy.requests().len();
    assert!((0..20).all(|_| !sidecar.page("/report").is_empty() && !sidecar.page("/metrics").is_empty()));
    assert!(proxy.requests()[requests..].iter().all(|request| request.key != ApiKey::DescribeConfigs));
    allowed.store(usize::MAX, Ordering::SeqCst);
}

#[test]
fn once_the_contract_has_held_dev_mode_only_reads() {
    let proxy = Proxy::recording(main_cluster());
    let sidecar = Sidecar::start(dev(proxy.first(), "made-once:1:3"));
    sidecar.comes_to(HOLDING);
    let writes = proxy.writes();
    main_cluster().tool("topics", "--delete --topic made-once");
    sidecar.comes_to(BROKEN);
    assert!(writes > 0 && proxy.writes() == writes);
}

#[test]
fn a_rotated_secret_is_read_and_a_token_is_kept() {
    let secret = file_with(PASSWORD);
    let sidecar = Sidecar::start(with_password("both", "PLAIN", "app", "").env("KAFKA_SASL_PASSWORD_FILE", &secret));
    sidecar.comes_to(HOLDING);
    for (content, code, result) in [("stale", "login", "refused"), ("", "settings", "settings")] {
        std::fs::write(&secret, content).unwrap();
        sidecar.comes_to(BROKEN);
        eventually(code, || sidecar.page("/report").contains(&format!("\"code\":\"{code}\"")));
        assert!(sidecar.checks(result) > 0);
        std::fs::write(&secret, PASSWORD).unwrap();
        sidecar.comes_to(HOLDING);
    }

    let service = Web::http(|_, _| grant(&signed_token(), 3600));
    let sidecar = Sidecar::start(oidc(&service.url));
    sidecar.comes_to(HOLDING);
    for _ in 0..3 {
        let seen = sidecar.page("/metrics");
        eventually("another check", || sidecar.page("/metrics") != seen);
    }
    assert_eq!(service.requests().len(), 1);
}

#[test]
fn it_exits_as_check_would_if_the_contract_never_holds() {
    let (port, taken) = (ClosedPort::shared(), Server::silent());
    let gate =
        gate(&main_cluster().bootstrap, "never-watched").once().args(&["watch"]).env("PREFLIGHT_LISTEN", &port.address);
    gate.finds(1, &["missing never-watched"]);
    gate.clone().env("PREFLIGHT_MODE", "dry-run").refuses("PREFLIGHT_MODE", "cannot go with watch");
    gate.clone().env("PREFLIGHT_LISTEN", &taken.address).refuses("PREFLIGHT_LISTEN", "cannot listen");
    gate.env("PREFLIGHT_LISTEN", "here:0").refuses("PREFLIGHT_LISTEN", "is not a port");
    let log = file_with("the reason");
    Gate::bare()
        .args(&["probe", "readyz"])
        .env("PREFLIGHT_TERMINATION_LOG", &log)
        .run()
        .exits(1)
        .says_on_stderr("one of startup");
    assert_eq!(std::fs::read_to_string(&log).unwrap(), "the reason");
    Gate::bare()
        .args(&["probe"])
        .env("PREFLIGHT_LISTEN", &port.address)
        .run()
        .exits(1)
        .says_on_stderr("watch` running?");
}

#[test]
fn slow_and_rude_clients_do_not_lock_a_probe_out() {
    let silent = Server::silent();
    let sidecar = Sidecar::start(gate(&silent.address, "a").env("PREFLIGHT_REQUEST_TIMEOUT", "1h"));
    let connect = || TcpStream::connect(&sidecar.address).unwrap();
    let mut idle: Vec<_> = (0..200).map(|_| connect()).collect();
    assert_eq!(sidecar.statuses(), NOT_YET);
    assert!(std::fs::read_dir(format!("/proc/{}/fd", sidecar.running.id())).unwrap().count() < 90);
    assert!(sidecar.page("/report").contains("\"ready\":false,\"exit_code\":3"));
    assert!(sidecar.send("POST /live").unwrap().starts_with("HTTP/1.1 405"));
    assert!(sidecar.send("GET /other").unwrap().starts_with("HTTP/1.1 404"));
    assert!(!sidecar.send(&format!("GET /live?{}", "x".repeat(40_000))).unwrap_or_default().contains(" 200 "));

    let last = idle.last_mut().unwrap();
    last.write_all(b"GET /li").unwrap();
    assert_eq!(last.read(&mut [0; 64]).unwrap_or(0), 0, "an unfinished request is hung up on");
    assert_eq!(silent.connections(), 1);
    sidecar.running.signal("INT").finish().exits(0);
}

/// A sidecar that enforces nothing.
fn monitor(gate: Gate) -> Sidecar {
    Sidecar::start(gate.env("PREFLIGHT_ENFORCE", "false"))
}

/// Checks that every check so far has had this result, and that the metrics have these lines.
///
/// The series in `tests/deploy/alerts.yaml` are those that the callers state here.
#[track_caller]
fn only_counts(sidecar: &Sidecar, result: &str, lines: &[&str]) {
    eventually(&format!("it counts {result}"), || sidecar.checks(result) > 2);
    for other in ["ready", "broken", "unavailable", "unreachable", "refused", "settings"] {
        assert!(other == result || sidecar.checks(other) == 0, "{}", sidecar.page("/metrics"));
    }
    sidecar.shows(lines);
    sidecar.shows(&["contract_reload_success 1"]);
    assert_eq!(sidecar.statuses(), HOLDING);
}

#[test]
fn a_monitor_tells_drift_from_an_outage_and_a_refusal() {
    let kafka = main_cluster();
    kafka.create("monitored", 1, 3);
    let version = format!("build_info{{version=\"{}\"}} 1", env!("CARGO_PKG_VERSION"));
    only_counts(&monitor(gate(&kafka.bootstrap, "monitored")), "ready", &["ready 1", "cluster_reachable 1", &version]);

    let drifted = monitor(gate(&kafka.bootstrap, "monitored partitions=2"));
    let mismatch = r#"findings{code="mismatch",severity="error"} 1"#;
    only_counts(&drifted, "broken", &["ready 0", "cluster_reachable 1", mismatch]);

    let closed = ClosedPort::new();
    let unreachable = r#"findings{code="unreachable",severity="error"} 1"#;
    let away = monitor(gate(&closed.address, "monitored"));
    only_counts(&away, "unreachable", &["ready 0", "cluster_reachable 0", unreachable]);

    let with_sasl = gate(&kafka.address(1, SASL), "monitored").env("KAFKA_SECURITY_PROTOCOL", "SASL_PLAINTEXT");
    let refused = monitor(with_sasl.logging_in("PLAIN", "nobody", "wrong"));
    let login = r#"findings{code="login",severity="error"} 1"#;
    only_counts(&refused, "refused", &["ready 0", "cluster_reachable 1", login]);
}

/// The shared cluster's brokers are never stopped, so a proxy shows one as lost.
#[test]
fn a_partial_outage_is_not_drift() {
    let kafka = main_cluster();
    kafka.create("half.lost", 1, 3);
    let editing = |edit: fn(&mut MetadataResponsePartition)| {
        Proxy::start(kafka, move |exchange| {
            exchange.edit(ApiKey::Metadata, |reply: &mut MetadataResponse| {
                reply.topics.iter_mut().flat_map(|topic| &mut topic.partitions).for_each(edit);
            })
        })
    };
    let leaderless = editing(|partition| {
        partition.leader_id = BrokerId(-1);
        partition.error_code = 5;
    });
    let no_leader = r#"findings{code="no-leader",severity="error"} 1"#;
    for contract in ["half.lost:1:3", "half.lost partitioner=any"] {
        let sidecar = monitor(gate(leaderless.first(), contract));
        only_counts(&sidecar, "unavailable", &["ready 0", "cluster_reachable 1", no_leader]);
    }
    only_counts(&monitor(gate(leaderless.first(), "half.lost:2:3")), "broken", &["ready 0", no_leader]);

    let lagging = editing(|partition| {
        partition.isr_nodes.sort_by_key(|broker| *broker != partition.leader_id);
        partition.isr_nodes.truncate(2);
    });
    let strict = monitor(gate(lagging.first(), "half.lost:1:3").env("PREFLIGHT_STRICT", "true"));
    only_counts(&strict, "unavailable", &["ready 0", r#"findings{code="under-replicated",severity="warning"} 1"#]);
}
