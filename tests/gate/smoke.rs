//! `smoke` proves a write and a read on every broker, only in dev mode, and leaves no topic behind.

use kafka_protocol::messages::{ApiKey, CreateTopicsRequest, ProduceResponse};

use crate::support::secured::{
    ODD_PASSWORD, ODD_USER, PASSWORD, made, secured_cluster, signed_token, trusting, with_password,
};
use crate::support::servers::Server;
use crate::support::web::Web;
use crate::support::{Action, Gate, Kafka, Proxy, Ran, eventually, gate, main_cluster};
use crate::tokens::{grant, oidc};

const PREFIX: &str = "topic-preflight-smoke-";

fn smoke(gate: Gate) -> Gate {
    gate.without("PREFLIGHT_TOPICS").env("PREFLIGHT_MODE", "dev").args(&["smoke"])
}

fn smoke_at(bootstrap: &str) -> Gate {
    smoke(gate(bootstrap, ""))
}

fn scratch_topic(ran: &Ran) -> String {
    let topic = ran.report()["changes"][0]["topic"].as_str().unwrap().to_owned();
    assert!(topic.starts_with(PREFIX), "{ran}");
    topic
}

/// The topic was made and deleted, and kcat does not see it.
#[track_caller]
fn assert_cleaned_up(kafka: &Kafka, ran: &Ran) {
    let topic = scratch_topic(ran);
    assert_eq!(ran.changes(), [format!("create {topic} true"), format!("delete {topic} true")], "{ran}");
    assert!(!kafka.listing().contains_key(&topic), "{ran}");
}

fn brokers_that_passed(ran: &Ran) -> Vec<i64> {
    let mut brokers = Vec::new();
    for round_trip in ran.report()["round_trips"].as_array().unwrap() {
        assert!(round_trip["write_ms"].as_f64().unwrap() > 0.0 && round_trip["read_ms"].as_f64().unwrap() > 0.0);
        brokers.push(round_trip["broker"].as_i64().unwrap());
    }
    brokers
}

fn withholding(key: ApiKey) -> Proxy {
    Proxy::start(main_cluster(), move |exchange| {
        if exchange.request.key != key {
            return Action::Pass;
        }
        exchange.reply();
        Action::Withhold
    })
}

#[test]
fn every_broker_takes_a_record_and_gives_it_back() {
    let kafka = main_cluster();
    let proxy = Proxy::recording(kafka);
    let ran = smoke_at(proxy.first()).env("PREFLIGHT_CLUSTER_ID", &kafka.id).finds(0, &[]);
    assert_eq!(brokers_that_passed(&ran), [1, 2, 3]);
    assert_cleaned_up(kafka, &ran);

    let requests = proxy.requests();
    for broker in 1..=3 {
        for key in [ApiKey::Produce, ApiKey::Fetch] {
            assert!(requests.iter().any(|request| request.broker == broker && request.key == key), "{broker} {key:?}");
        }
    }
    let creation = requests.iter().find(|request| request.key == ApiKey::CreateTopics).unwrap();
    let topic = &creation.decoded::<CreateTopicsRequest>().topics[0];
    assert!(topic.assignments.iter().all(|partition| partition.broker_ids.len() == 3));
    assert_eq!((&*topic.configs[0].name, topic.configs[0].value.as_deref()), ("compression.type", Some("producer")));
    // Nothing that could auto-create the topic follows its deletion.
    let mut later = requests.iter().skip_while(|request| request.key != ApiKey::DeleteTopics);
    assert!(later.all(|request| request.key == ApiKey::DeleteTopics || !request.is_write()));

    smoke_at(&kafka.bootstrap)
        .once()
        .run()
        .exits(0)
        .says("ok    broker 3")
        .says("read it back in")
        .says("smoke passed");
}

#[test]
fn it_passes_with_each_kind_of_login_and_logs_no_secret() {
    let token = signed_token();
    let granted = token.clone();
    let service = Web::http(move |_, _| grant(&granted, 3600));
    let mutual = trusting("mutual")
        .env("KAFKA_SSL_CERTIFICATE_LOCATION", made("chain.crt"))
        .env("KAFKA_SSL_KEY_LOCATION", made("client.key"));
    for gate in [
        mutual,
        with_password("login", "PLAIN", "app", PASSWORD),
        with_password("login", "SCRAM-SHA-256", ODD_USER, ODD_PASSWORD),
        with_password("both", "SCRAM-SHA-512", ODD_USER, ODD_PASSWORD),
        oidc(&service.url).env("KAFKA_SASL_OAUTHBEARER_EXTENSIONS", "logicalCluster=lkc-1"),
    ] {
        let ran = smoke(gate).env("PREFLIGHT_LOG", "trace").env("PREFLIGHT_TIMEOUT", "40s").finds(0, &[]);
        let ran = ran.logged("connecting to").never_says("hunter2").never_says(&token).never_says("SASL Mechanism");
        assert_eq!(brokers_that_passed(&ran), [1, 2]);
        assert_cleaned_up(secured_cluster(), &ran);
    }
    assert_eq!(service.requests().len(), 1);
}

#[test]
fn each_missing_permission_is_named_with_its_fix() {
    let kafka = secured_cluster();
    let gate = smoke(with_password("login", "PLAIN", "smoker", PASSWORD));
    let on_prefix = format!("--topic {PREFIX} --resource-pattern-type prefixed");
    let allow = |operations: &str| {
        kafka.tool("acls", &format!("--add --allow-principal User:smoker {operations} {on_prefix}"));
    };
    let ran = gate.clone().json().run().exits(4).says("lacks Create").says(&on_prefix);
    assert_eq!(ran.changes(), [""; 0]);

    allow("--operation Create --operation Read");
    let ran = gate.clone().json().run().exits(4).says("could not be deleted");
    let topic = scratch_topic(&ran);
    ran.says(&format!("--delete --topic {topic}"));
    assert_eq!(kafka.shape(&topic), (2, 2));
    kafka.tool("topics", &format!("--delete --topic {topic}"));

    allow("--operation Delete");
    let ran = gate.finds(4, &["denied", "denied"]).says("could not write a record").says("(error 29)").says(&on_prefix);
    assert_eq!(ran.report()["findings"][1]["resource"], serde_json::json!({"type": "broker", "name": "2"}));
    assert_cleaned_up(kafka, &ran);

    allow("--operation Write");
    gate.env("PREFLIGHT_GRACE", "60s").finds(0, &[]);
}

#[test]
fn it_is_a_settings_error_outside_dev_mode() {
    let server = Server::silent();
    smoke_at(&server.address).without("PREFLIGHT_MODE").refuses("PREFLIGHT_MODE", "needs dev");
    for mode in ["prod", "dry-run"] {
        smoke_at(&server.address).env("PREFLIGHT_MODE", mode).refuses("PREFLIGHT_MODE", "needs dev");
    }
    smoke_at(&server.address).args(&["orders"]).finds(2, &["settings"]);
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_wrong_or_incomplete_cluster_is_not_changed() {
    let proxy = Proxy::recording(main_cluster());
    smoke_at(proxy.first()).env("PREFLIGHT_CLUSTER_ID", "another").finds(1, &["wrong-cluster"]);
    smoke_at(proxy.first()).env("PREFLIGHT_MIN_BROKERS", "4").once().finds(3, &["too-few-brokers"]);
    assert_eq!(proxy.writes(), 0);
}

#[test]
fn one_broker_that_rejects_the_write_fails_alone_and_with_its_reason() {
    let proxy = Proxy::start(main_cluster(), |exchange| {
        if exchange.request.broker != 2 {
            return Action::Pass;
        }
        exchange.edit(ApiKey::Produce, |reply: &mut ProduceResponse| {
            reply.responses[0].partition_responses[0].error_code = 6;
        })
    });
    let ran = smoke_at(proxy.first()).once().finds(3, &["no-leader"]).says("NotLeaderOrFollower (error 6)");
    assert_eq!(ran.report()["findings"][0]["broker"], 2);
    assert_eq!(brokers_that_passed(&ran), [1, 3]);
    assert_cleaned_up(main_cluster(), &ran);
}

#[test]
fn the_topic_is_gone_after_the_deadline() {
    let proxy = withholding(ApiKey::Fetch);
    let ran = smoke_at(proxy.first()).env("PREFLIGHT_TIMEOUT", "16s").finds(3, &["unreachable"; 3]);
    assert_cleaned_up(main_cluster(), &ran.says("could not read the record back"));
}

#[test]
fn the_topic_is_gone_after_sigterm() {
    for key in [ApiKey::Fetch, ApiKey::CreateTopics] {
        let proxy = withholding(key);
        let running = smoke_at(proxy.first()).json().spawn();
        eventually("the request is sent", || proxy.count(key) > 0);
        let ran = running.signal("TERM").finish().exits(143);
        let topic = scratch_topic(&ran);
        assert_eq!(ran.changes()[1], format!("delete {topic} true"), "{ran}");
        assert!(!main_cluster().listing().contains_key(&topic), "{ran}");
    }
}
