//! `Gate` in a service's own process, on a multi-threaded runtime.

use std::time::Duration;

use kafka_protocol::messages::ApiKey;
use tokio::runtime::Runtime;
use topic_preflight::{Gate, GateBuilder, Mode, Report};

use crate::support::secured::{ODD_PASSWORD, ODD_USER, address_of, made};
use crate::support::servers::Server;
use crate::support::{Proxy, eventually, main_cluster};

fn builder(bootstrap: &str, contract: &str) -> GateBuilder {
    Gate::builder().bootstrap_servers(bootstrap).contract(contract).timeout(Duration::from_secs(120))
}

fn spawned(builder: GateBuilder) -> Report {
    let runtime = Runtime::new().unwrap();
    runtime.block_on(runtime.spawn(builder.build().unwrap().run())).unwrap()
}

#[test]
fn a_spawned_gate_fails_then_creates_then_passes() {
    let kafka = main_cluster();
    let gate = builder(&kafka.bootstrap, "embedded:2:3");
    let report = spawned(gate.clone().timeout(Duration::from_secs(5)));
    assert_eq!((report.is_ready(), report.exit_code()), (false, 1), "{report}");
    assert!(report.to_json().contains(r#""code":"missing""#));
    let error: Box<dyn std::error::Error + Send + Sync> = report.into();
    assert!(error.to_string().contains("--create --topic embedded"), "{error}");
    assert!(!kafka.listing().contains_key("embedded"));

    assert!(spawned(gate.clone().mode(Mode::Dev)).is_ready());
    assert_eq!(kafka.shape("embedded"), (2, 3));
    let report = spawned(gate);
    assert_eq!((report.is_ready(), report.exit_code()), (true, 0), "{report}");
}

#[test]
fn client_properties_log_it_in_and_are_never_shown() {
    let gate = builder(&address_of("both"), "safe")
        .property("security.protocol", "SASL_SSL")
        .property("ssl.ca.location", made("ca.crt"))
        .property("sasl.mechanism", "SCRAM-SHA-512")
        .property("sasl.username", ODD_USER)
        .property("sasl.password", ODD_PASSWORD)
        .property("acks", "all");
    assert!(!format!("{gate:?} {:?}", gate.clone().build().unwrap()).contains("hunter2"));
    assert!(spawned(gate.clone()).is_ready());
    let errors = gate.contract("a:0").property("sasl.mechanism", "").build().unwrap_err().to_string();
    assert_eq!(errors.lines().count(), 2, "{errors}");
}

#[test]
fn a_gate_that_is_dropped_in_mid_wait_closes_its_connections() {
    let silent = Server::silent();
    let proxy = Proxy::recording(main_cluster());
    let runtime = Runtime::new().unwrap();
    let waiting = [proxy.first(), &silent.address]
        .map(|address| runtime.spawn(builder(address, "never-embedded").build().unwrap().run()));
    eventually("both are waiting", || proxy.count(ApiKey::Metadata) >= 3 && silent.connections() >= 1);
    for task in waiting {
        task.abort();
        assert!(runtime.block_on(task).unwrap_err().is_cancelled());
    }
    // The runtime is still running, so nothing but the drop closes them.
    eventually("the connections are closed", || silent.open_connections() + proxy.open_connections() == 0);
}
