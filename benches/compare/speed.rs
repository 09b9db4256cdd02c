//! Time to a verdict, peak memory, size and round trips.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::relay::relay;
use crate::support::secured::made;
use crate::support::{Kafka, dev, file_with};
use crate::tools::{Tool, built, peak_memory, time, time_to_exit};
use crate::{median, millis};

pub const THREE: &str = "a:6:3:2 access=read,write; b:6:3:2 retention.ms=7d; c:6:3:2 cleanup.policy=delete";

fn many(count: usize) -> String {
    (0..count).map(|number| format!("many{number}:1:1:1")).collect::<Vec<_>>().join(";")
}

pub fn create(kafka: &Kafka, contract: &str) {
    dev(&kafka.bootstrap, contract).run().exits(0);
}

pub fn time_and_memory() {
    println!("static binary: {:.2} MB", std::fs::metadata(built("topic-preflight")).unwrap().len() as f64 / 1e6);
    let kafka = Kafka::start(&[]);
    let quick = [Tool::Floor, Tool::Gate, Tool::Kcat];
    create(&kafka, THREE);
    // A broker that has just started is slower than one in service, most of all at taking connections.
    let mut warm_up = Tool::Gate.command(&kafka.address(1, 0), THREE, 60);
    for _ in 0..3000 {
        time(&mut warm_up);
    }
    compare(&kafka, "3 topics", THREE, &quick, 201);
    compare(&kafka, "3 topics", THREE, &[Tool::Wait4x, Tool::KafkaTopics], 9);
    create(&kafka, &many(1000));
    compare(&kafka, "3 topics beside 1,000 others", THREE, &quick, 201);
    compare(&kafka, "100 topics", &many(100), &quick[..2], 101);
    compare(&kafka, "1,000 topics", &many(1000), &quick, 101);
    for count in [2000, 20_000] {
        let file =
            file_with((0..count).map(|number| format!("many.{number}:6:3 retention.ms=7d\n")).collect::<String>());
        let mut gate = Tool::Gate.command(&kafka.address(1, 0), "", 60);
        gate.env("PREFLIGHT_TOPICS_FILE", &file).env("PREFLIGHT_TIMEOUT", "once");
        let time = millis(median((0..21).map(|_| time_to_exit(&mut gate, 1)).collect()));
        println!(
            "{count} missing topics, with suggestions: {time:.1} ms {:.1} MiB",
            peak_memory(&gate) as f64 / 1024.0
        );
    }
}

/// The tools take turns. As many rounds again come first, unmeasured, while the brokers' code is compiled.
fn compare(kafka: &Kafka, title: &str, contract: &str, tools: &[Tool], rounds: usize) {
    let mut commands: Vec<_> = tools.iter().map(|tool| tool.command(&kafka.address(1, 0), contract, 60)).collect();
    let mut times = vec![Vec::new(); tools.len()];
    for round in 0..2 * rounds {
        for at in (0..tools.len()).map(|turn| (turn + round) % tools.len()) {
            let time = time(&mut commands[at]);
            times[at].extend((round >= rounds).then_some(time));
        }
    }
    for ((tool, command), times) in tools.iter().zip(&commands).zip(times) {
        let memory = median((0..5).map(|_| peak_memory(command)).collect()) as f64 / 1024.0;
        println!("{title:30} {:12} {:8.1} ms {memory:6.1} MiB", format!("{tool:?}"), millis(median(times)));
    }
}

pub fn round_trips() {
    const DELAY: u64 = 50;
    const RELAY_SLOT: u16 = 17;
    let kafka = Kafka::start(
        &[
            ["--listener", &format!("FAR:SASL_SSL:127.0.0.1:{RELAY_SLOT}")],
            ["--set", "sasl.enabled.mechanisms=SCRAM-SHA-512"],
            ["--set", "listener.name.far.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;"],
            ["--set", "ssl.keystore.type=PEM"],
            ["--set", &format!("ssl.keystore.location={}", made("broker.pem"))],
        ]
        .concat(),
    );
    kafka.add_scram_user("app", "SCRAM-SHA-512", "secret");
    kafka.create_with("lone", "--replica-assignment 2");
    create(&kafka, &format!("{THREE};{}", many(1000)));
    let delay = Arc::new(AtomicU64::new(0));
    let _relays = [1, 2, 3].map(|broker| {
        let (listener, delay) = (TcpListener::bind(kafka.address(broker, RELAY_SLOT)).unwrap(), delay.clone());
        relay(listener, kafka.address(broker, 1), move || Duration::from_millis(delay.load(Ordering::SeqCst)))
    });
    for (title, contract) in
        [("1 topic, 1 leader", "lone"), ("3 topics, 3 leaders", THREE), ("1,000 topics, 3 leaders", &many(1000))]
    {
        let mut gate = Tool::Gate.command(&kafka.address(1, RELAY_SLOT), contract, 60);
        gate.envs([("KAFKA_SECURITY_PROTOCOL", "SASL_SSL"), ("KAFKA_SSL_CA_LOCATION", &made("ca.crt"))]);
        gate.envs([
            ("KAFKA_SASL_MECHANISM", "SCRAM-SHA-512"),
            ("KAFKA_SASL_USERNAME", "app"),
            ("KAFKA_SASL_PASSWORD", "secret"),
        ]);
        let [_warming, near, far] = [0, 0, DELAY].map(|millis| {
            delay.store(millis, Ordering::SeqCst);
            median((0..15).map(|_| time(&mut gate)).collect())
        });
        let (trips, memory) = (millis(far - near) / DELAY as f64, peak_memory(&gate) as f64 / 1024.0);
        println!(
            "SASL_SSL, {title:24} {:6.1} ms; {DELAY} ms away {:6.1} ms: {trips:.1} round trips in a row; {memory:.1} MiB",
            millis(near),
            millis(far)
        );
    }
}
