//! Many gates that start at once over SASL_SSL, with the default timeouts.

use std::process::{Command, Stdio};
use std::time::Instant;

use crate::support::Kafka;
use crate::support::secured::{PASSWORD, made};
use crate::tools::Tool;

pub fn crowd() {
    let size: usize = std::env::var("BENCH_CROWD").map_or(400, |size| size.parse().unwrap());
    let kafka = cluster();
    kafka.create("crowd", 3, 3);
    let bootstrap = [1, 2, 3].map(|broker| format!("localhost:{}", kafka.port(broker, 1))).join(",");
    let logs = tempfile::tempdir().unwrap();
    let log_of = |number: usize| logs.path().join(number.to_string());

    let began = Instant::now();
    let mut children = Vec::new();
    for number in 0..size {
        let log = std::fs::File::create(log_of(number)).unwrap();
        children.push(gate(&bootstrap).stderr(Stdio::from(log)).spawn().unwrap());
    }
    let passes = children.into_iter().map(|mut child| child.wait().unwrap()).filter(|status| status.success()).count();
    let seconds = began.elapsed().as_secs_f64();
    let dials_of = |number| std::fs::read_to_string(log_of(number)).unwrap().matches("connecting to ").count();
    let connections: usize = (0..size).map(dials_of).sum();
    println!("{passes} of {size} gates pass, on {connections} connections, in {seconds:.1} s");
}

fn cluster() -> Kafka {
    let key_store = format!("ssl.keystore.location={}", made("broker.pem"));
    let users = format!(
        "listener.name.both.plain.sasl.jaas.config=\
         org.apache.kafka.common.security.plain.PlainLoginModule required user_app=\"{PASSWORD}\";"
    );
    let options = [
        ["--listener", "BOTH:SASL_SSL:localhost"],
        ["--set", "ssl.keystore.type=PEM"],
        ["--set", &key_store],
        ["--set", "sasl.enabled.mechanisms=PLAIN"],
        ["--set", &users],
    ];
    Kafka::start(&options.concat())
}

/// It logs each dial, which is how connections are counted with no proxy in the way.
fn gate(bootstrap: &str) -> Command {
    let mut command = Tool::Gate.command(bootstrap, "crowd:3:3", 60);
    command.env("KAFKA_SSL_CA_LOCATION", made("ca.crt")).envs([
        ("KAFKA_SECURITY_PROTOCOL", "SASL_SSL"),
        ("KAFKA_SASL_MECHANISM", "PLAIN"),
        ("KAFKA_SASL_USERNAME", "app"),
        ("KAFKA_SASL_PASSWORD", PASSWORD),
        ("PREFLIGHT_LOG", "debug"),
    ]);
    command
}
