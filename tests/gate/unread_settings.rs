//! A properties file that the gate cannot read as its application does is never passed over in silence.

use crate::support::{Gate, file_with};

const FILE: &str = "KAFKA_PROPERTIES_FILE";

fn validating() -> Gate {
    Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "a")
}

#[test]
fn yaml_is_an_error_and_flat_lines_are_not() {
    let nested =
        "# shop\nspring:\n  kafka:\n    properties:\n      security.protocol: SSL\n      sasl.password: hunter2\n";
    let profiles = "security.protocol: SSL\n---\nspring.config.activate.on-profile: test\nsasl.password: hunter2\n";
    for text in [nested, profiles] {
        let file = file_with(text);
        validating().env(FILE, &file).refuses(FILE, "is YAML (see line 2)").never_says("hunter2");
    }
    let flat = file_with("---\nsecurity.protocol: SSL\nssl.endpoint.identification.algorithm:\nacks:\n  linger.ms=5\n");
    validating().env(FILE, &flat).finds(0, &["insecure"]);
}

#[test]
fn prefixed_keys_that_ask_for_more_than_the_gate_would_use_are_an_error() {
    for (prefix, line, lacking) in [
        ("spring.kafka.properties.", "security.protocol=SASL_SSL", "TLS"),
        ("spring.kafka.", "ssl.trust-store-location=file:hunter2.jks", "TLS"),
        ("kafkastore.", "security.protocol=SASL_PLAINTEXT", "a login"),
        ("%prod.kafka.", "sasl.jaas.config=hunter2", "a login"),
    ] {
        let file = file_with(format!("client.id=shop\n{prefix}{line}"));
        let ran = validating().env(FILE, &file).refuses(FILE, &format!("asks for {lacking}"));
        ran.says(&format!("(`{prefix}`)")).never_says("hunter2");
    }
    let file = file_with("kafka.security.protocol=SASL_SSL");
    let with_tls = validating().env(FILE, &file).env("KAFKA_SECURITY_PROTOCOL", "SSL");
    with_tls.refuses(FILE, "asks for a login");
    let with_login = with_tls.env("KAFKA_SECURITY_PROTOCOL", "SASL_SSL").logging_in("PLAIN", "app", "hunter2");
    with_login.finds(0, &[]).says("behind a prefix (`kafka.`)");
}

#[test]
fn prefixed_addresses_are_named_when_the_gate_has_none() {
    let file = file_with("east.bootstrap.servers = localhost:1\nwest.bootstrap.servers = localhost:2\n");
    let gate = Gate::bare().env("PREFLIGHT_TOPICS", "a").env(FILE, &file);
    gate.refuses(FILE, "no address").says("(`east.`, `west.`)").never_says("localhost");
    validating().env(FILE, &file).finds(0, &[]).says("behind a prefix (`east.`, `west.`)");
}

#[test]
fn the_keys_of_other_clients_and_servers_do_not_block() {
    let unrelated = file_with("acks=all\nserver.ssl.key-password=x\nschema.registry.ssl.truststore.location=x\n");
    validating().env(FILE, &unrelated).finds(0, &[]).never_says("prefix");
    let beside = file_with("bootstrap.servers=localhost:1\nmetrics.security.protocol=SSL\n");
    validating().env(FILE, &beside).finds(0, &[]).says("behind a prefix (`metrics.`)");
}
