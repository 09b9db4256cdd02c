//! Putting the gate in front of a service without being in its way: report only, lower bounds, and Kafka away.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kafka_protocol::messages::ApiKey;
use serde_json::json;

use crate::support::secured::{PASSWORD, address_of, with_password};
use crate::support::servers::{ClosedPort, Server};
use crate::support::sidecar::Sidecar;
use crate::support::{Action, Gate, NOWHERE, Proxy, SASL, dev, eventually, file_with, gate, main_cluster};

const APPLICATION: [&str; 4] = ["--", "sh", "-c", "echo started; exit 7"];

fn report_only(gate: Gate) -> Gate {
    gate.env("PREFLIGHT_ENFORCE", "false")
}

fn excusing(gate: Gate) -> Gate {
    gate.env("PREFLIGHT_WARN_ONLY", "unreachable")
}

/// A gate whose login the main cluster refuses.
fn refused(topics: &str) -> Gate {
    let gate = gate(&main_cluster().address(1, SASL), topics).env("KAFKA_SECURITY_PROTOCOL", "SASL_PLAINTEXT");
    gate.logging_in("PLAIN", "stranger", "wrong-hunter2")
}

/// How many requests of each kind a passing run sends.
fn requests_of(gate: Gate) -> BTreeMap<String, usize> {
    let proxy = Proxy::recording(main_cluster());
    gate.env("KAFKA_BOOTSTRAP_SERVERS", proxy.first()).once().run().exits(0);
    let mut counts = BTreeMap::new();
    for request in proxy.requests() {
        *counts.entry(format!("{:?}", request.key)).or_default() += 1;
    }
    counts
}

#[test]
fn report_only_starts_the_command_whatever_is_wrong_and_says_why() {
    let (kafka, closed, silent) = (main_cluster(), ClosedPort::new(), Server::silent());
    kafka.create("reported", 1, 3);
    let cases = [
        (gate(&closed.address, "reported"), "unreachable", "refused"),
        (gate(&closed.address, "reported").env("PREFLIGHT_GRACE", "1s"), "unreachable", "refused"),
        (gate(&silent.address, "reported").env("PREFLIGHT_GRACE", "1s"), "unreachable", &silent.address),
        (refused("reported"), "login", "stranger"),
        (gate(&kafka.bootstrap, "reported:2"), "mismatch reported", "partitions"),
        (gate(&kafka.bootstrap, "unreported"), "missing unreported", "unreported"),
        (gate(&kafka.bootstrap, "reported").env("PREFLIGHT_CLUSTER_ID", "another"), "wrong-cluster", "another"),
    ];
    for (gate, finding, why) in cases {
        // With no deadline, only the grace can end the wait.
        let gate = report_only(gate).env("PREFLIGHT_TIMEOUT", "forever");
        let report = gate.finds(0, &[finding]).report();
        assert_eq!((&report["ready"], &report["exit_code"]), (&json!(false), &json!(0)), "{report}");
        assert_eq!(report["findings"][0]["severity"], "error");
        let ran = gate.args(&APPLICATION).run().exits(7).never_says("hunter2");
        let ran = ran.says_on_stderr("not ready").says_on_stderr(why).says_on_stderr("PREFLIGHT_ENFORCE=false");
        assert_eq!(ran.stdout, "started\n");
    }
    report_only(gate(&kafka.bootstrap, "reported")).finds(0, &[]).says("\"ready\":true");
}

#[test]
fn report_only_keeps_the_codes_of_settings_errors_and_signals() {
    let closed = ClosedPort::new();
    assert_eq!(report_only(gate(&closed.address, "a:many")).args(&APPLICATION).run().exits(2).stdout, "");
    gate(&closed.address, "a").env("PREFLIGHT_ENFORCE", "perhaps").refuses("PREFLIGHT_ENFORCE", "perhaps");
    for (signal, code) in [("TERM", 143), ("INT", 130)] {
        let waiting = report_only(gate(&closed.address, "a")).env("PREFLIGHT_GRACE", "100s").args(&APPLICATION);
        assert_eq!(waiting.spawn().logs("refused").signal(signal).finish().exits(code).stdout, "");
    }
}

#[test]
fn other_commands_fail_as_ever() {
    let closed = ClosedPort::new();
    for relax in [report_only, excusing] {
        let away = relax(dev(&closed.address, "a")).once();
        away.clone().args(&["describe", "a"]).run().exits(3).never_says("PREFLIGHT_ENFORCE");
        away.args(&["delete", "a"]).run().exits(3).never_says("PREFLIGHT_ENFORCE");
        relax(gate(&closed.address, "a:many")).args(&["validate"]).run().exits(2);
    }
}

#[test]
fn a_report_only_sidecar_is_ready_at_once_and_its_metrics_tell_the_truth() {
    let silent = Server::silent();
    let unanswered = Sidecar::start(report_only(gate(&silent.address, "a")).env("PREFLIGHT_GRACE", "100s"));
    assert_eq!(unanswered.statuses(), [200; 3]);
    eventually("it has metrics", || unanswered.page("/metrics").contains("\ntopic_preflight_ready 0\n"));

    let (kafka, proxy) = (main_cluster(), Proxy::recording(main_cluster()));
    let sidecar = Sidecar::start(report_only(gate(proxy.first(), "observed")).once());
    eventually("it has failed many checks", || {
        assert_eq!(sidecar.statuses(), [200; 3]);
        proxy.count(ApiKey::Metadata) > 10
    });
    let metrics = sidecar.page("/metrics");
    for line in ["ready 0", "topic_ok{topic=\"observed\"} 0", "findings{code=\"missing\",severity=\"error\"} 1"] {
        assert!(metrics.contains(&format!("\ntopic_preflight_{line}\n")), "{metrics}");
    }
    assert!(sidecar.page("/report").contains("\"ready\":false,\"exit_code\":0"));

    kafka.create("observed", 1, 3);
    eventually("it holds", || sidecar.page("/metrics").contains("\ntopic_preflight_ready 1\n"));
    sidecar.running.signal("TERM").finish().exits(0).logged("the contract holds").never_says("holds again");
}

#[test]
fn a_service_may_start_while_no_broker_answers() {
    let closed = ClosedPort::new();
    let away = excusing(gate(&closed.address, "a group.id=billing")).env("PREFLIGHT_TIMEOUT", "2s");
    let report = away.finds(0, &["unreachable"]).report();
    assert_eq!((&report["ready"], &report["exit_code"]), (&json!(false), &json!(0)));
    assert_eq!(report["findings"][0]["severity"], "warning");
    assert_eq!(report["topics"][0]["status"], "unchecked");
    let ran = away.clone().once().args(&APPLICATION).run().exits(7).says_on_stderr("not checked");
    assert_eq!(ran.stdout, "started\n");

    let sidecar = Sidecar::start(away.once());
    sidecar.comes_to([200; 3]);
    assert!(sidecar.page("/metrics").contains("\ntopic_preflight_ready 0\n"));
}

#[test]
fn a_cluster_that_answered_is_never_excused() {
    let kafka = main_cluster();
    kafka.create("unexcused", 1, 3);
    let elsewhere = gate(&kafka.bootstrap, "unexcused").env("PREFLIGHT_CLUSTER_ID", "another");
    excusing(elsewhere).finds(1, &["wrong-cluster"]);
    excusing(refused("unexcused")).finds(4, &["login"]);
    excusing(gate(&kafka.bootstrap, "unexcused:2")).finds(1, &["mismatch unexcused"]);
    let misadvertised = excusing(gate(&kafka.address(1, NOWHERE), "unexcused")).once();
    misadvertised.json().run().exits(3).says("leader-unreachable");

    let closed = ClosedPort::new();
    let one_of_two = format!("{},{}", closed.address, kafka.address(1, SASL));
    excusing(refused("unexcused")).env("KAFKA_BOOTSTRAP_SERVERS", one_of_two).once().run().exits(4);

    // This broker answers ApiVersions, and nothing after it.
    let proxy = Proxy::start(kafka, |exchange| match exchange.request.key {
        ApiKey::ApiVersions => Action::Pass,
        _ => Action::Close,
    });
    excusing(gate(proxy.first(), "unexcused")).once().run().exits(3);
}

#[test]
fn a_cluster_that_answered_and_then_went_away_is_not_excused() {
    let is_away = Arc::new(AtomicBool::new(false));
    let closes = is_away.clone();
    let proxy =
        Proxy::start(main_cluster(), move |_| if closes.load(Ordering::SeqCst) { Action::Close } else { Action::Pass });
    let waiting = excusing(gate(proxy.first(), "never-there")).env("PREFLIGHT_GRACE", "100s");
    let running = waiting.env("PREFLIGHT_TIMEOUT", "5s").args(&APPLICATION).spawn().logs("never-there");
    is_away.store(true, Ordering::SeqCst);
    let ran = running.finish().says_on_stderr("not ready");
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_grown_topic_passes_its_old_strimzi_file_with_lower_bounds() {
    let kafka = main_cluster();
    let file = |partitions: u8| {
        let head = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata: {name: since-grown}";
        file_with(format!("{head}\nspec: {{partitions: {partitions}, replicas: 2}}\n"))
    };
    let (old, too_large) = (file(2), file(5));
    kafka.create("since-grown", 4, 3);
    let exact = gate(&kafka.bootstrap, "").without("PREFLIGHT_TOPICS").env("PREFLIGHT_TOPICS_FILE", &old);
    let at_least = |counts| exact.clone().env("PREFLIGHT_AT_LEAST", counts);
    exact.finds(1, &["mismatch since-grown"; 2]);
    at_least("partitions").finds(1, &["mismatch since-grown"]).says("\"key\":\"replicas\"");
    at_least("replicas").finds(1, &["mismatch since-grown"]).says("\"key\":\"partitions\"");
    let both = at_least("partitions,replicas");
    both.finds(0, &[]);
    assert!(both.clone().env("PREFLIGHT_MODE", "dev").finds(0, &[]).changes().is_empty());
    both.clone().args(&["validate"]).run().exits(0).says("since-grown partitions>=2 replicas>=2");
    both.env("PREFLIGHT_TOPICS_FILE", &too_large).finds(1, &["mismatch since-grown"]);
    at_least("min.isr").refuses("PREFLIGHT_AT_LEAST", "min.isr");
}

#[test]
fn ids_in_the_client_properties_get_a_note_and_cost_no_request() {
    let kafka = main_cluster();
    kafka.create("noted", 3, 3);
    let plain = gate(&kafka.bootstrap, "noted").env("PREFLIGHT_STRICT", "true");
    for content in ["group.id=billing\ntransactional.id=billing-0\n", "group.id=${GROUP}\ntransactional.id=${ID}\n"] {
        let properties = file_with(content);
        let with_ids = plain.clone().env("KAFKA_PROPERTIES_FILE", &properties);
        let ran = with_ids.finds(0, &[]).says("group.id in the client properties was not checked");
        ran.says("transactional.id in the client properties was not checked");
        assert_eq!(requests_of(with_ids), requests_of(plain.clone()));
    }
    let properties = file_with("group.id=billing\n");
    let differing = plain.clone().env("KAFKA_PROPERTIES_FILE", &properties).env("KAFKA_GROUP_ID", "other");
    differing.finds(0, &[]).says("group.id in the client properties was not checked");
    plain.finds(0, &[]).never_says("client properties");
}

#[test]
fn an_id_is_not_taken_for_a_connection_property() {
    let closed = ClosedPort::new();
    let validate = gate(&closed.address, "a").args(&["validate"]);
    let prefixed_id = file_with("spring.kafka.consumer.group-id=billing\n");
    validate.clone().env("KAFKA_PROPERTIES_FILE", &prefixed_id).run().exits(0).never_says("behind a prefix");
    let prefixed_tls = file_with("group.id=billing\nspring.kafka.security.protocol=SSL\n");
    validate.env("KAFKA_PROPERTIES_FILE", &prefixed_tls).refuses("KAFKA_PROPERTIES_FILE", "asks for TLS");
}

#[test]
fn the_report_says_what_was_checked_and_as_whom() {
    let gate = with_password("both", "PLAIN", "app", PASSWORD).env("PREFLIGHT_TOPICS", "safe:2 access=read,write");
    let ran = gate.run().exits(0).says("2 partitions, 2 replicas, min.insync.replicas=1, may read and write");
    ran.says("(prod mode, as User:app)");
    let connection = json!({
        "bootstrap_servers": [address_of("both")],
        "security_protocol": "SASL_SSL",
        "sasl_mechanism": "PLAIN",
        "principal": "User:app",
    });
    assert_eq!(gate.finds(0, &[]).never_says(PASSWORD).report()["connection"], connection);
}

#[test]
fn a_contract_of_topics_alone_sends_only_these_requests() {
    main_cluster().create("frugal", 3, 3);
    for contract in ["frugal", "frugal:3:3:2 access=read,write retention.ms=7d"] {
        let expected = json!({"ApiVersions": 3, "Metadata": 3, "DescribeConfigs": 1, "ListOffsets": 3});
        assert_eq!(json!(requests_of(gate("", contract))), expected, "{contract}");
    }
}
