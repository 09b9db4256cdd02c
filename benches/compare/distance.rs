//! Round trips in a row to a distant cluster, over SASL_SSL.

use std::net::TcpListener;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::relay::relay;
use crate::speed::{THREE, create, many};
use crate::support::Kafka;
use crate::support::secured::{PASSWORD, made};
use crate::support::servers::{Server, listener};
use crate::tools::{Tool, time};
use crate::{median, millis};

const DELAY_MS: u64 = 50;
const RELAY_SLOT: u16 = 17;
const RUNS: usize = 15;
const SCRAM: &str = "SCRAM-SHA-512";

/// A relay at each broker's advertised address, and one more in front of broker 1.
struct Link {
    delay_ms: Arc<AtomicU64>,
    brokers: [Server; 3],
    front: Server,
}

impl Link {
    fn new(kafka: &Kafka) -> Self {
        let delay_ms = Arc::new(AtomicU64::new(0));
        let relay_to = |listener, broker| {
            let delay_ms = delay_ms.clone();
            relay(listener, kafka.address(broker, 1), move || Duration::from_millis(delay_ms.load(Ordering::SeqCst)))
        };
        let advertised = |broker| TcpListener::bind(kafka.address(broker, RELAY_SLOT)).unwrap();
        let brokers = [1, 2, 3].map(|broker| relay_to(advertised(broker), broker));
        Self { brokers, front: relay_to(listener(), 1), delay_ms }
    }

    fn connections(&self) -> usize {
        self.brokers.iter().map(Server::connections).sum::<usize>() + self.front.connections()
    }

    /// The count is the time that the delay adds, over the delay.
    fn measure(&self, title: &str, mut command: Command) {
        let mut median_at = |delay_ms| {
            self.delay_ms.store(delay_ms, Ordering::SeqCst);
            millis(median((0..RUNS).map(|_| time(&mut command)).collect()))
        };
        let _warming = median_at(0);
        let near = median_at(0);
        let connections_before = self.connections();
        // Two distances, since a near run overlaps less of its own work than a far one.
        let (far, farther) = (median_at(DELAY_MS), median_at(2 * DELAY_MS));
        let connections = (self.connections() - connections_before) as f64 / (2 * RUNS) as f64;
        let round_trips = (farther - far) / DELAY_MS as f64;
        println!(
            "{title:48} {near:6.1} ms; {DELAY_MS} ms away {far:6.1} ms; {round_trips:4.1} round trips; \
             {connections:.1} connections"
        );
    }
}

pub fn round_trips() {
    let kafka = cluster();
    kafka.add_scram_user("app", SCRAM, PASSWORD);
    create(&kafka, &format!("{THREE};{}", many(1000)));
    let link = Link::new(&kafka);
    let listed = link.brokers.each_ref().map(|relay| &*relay.address).join(",");
    let front = &link.front.address;
    let with_group = format!("{THREE} group.id=billing");

    link.measure("kcat, PLAIN, every broker listed", kcat(&listed));
    link.measure("PLAIN, every broker listed", gate(&listed, "PLAIN", THREE));
    link.measure("SCRAM, every broker listed", gate(&listed, SCRAM, THREE));
    link.measure("SCRAM, every broker listed, 1,000 topics", gate(&listed, SCRAM, &many(1000)));
    link.measure("SCRAM, one address in front", gate(front, SCRAM, THREE));
    link.measure("SCRAM, in front, a group, no offsets topic yet", gate(front, SCRAM, &with_group));
    // This makes the offsets topic, as the cluster's first consumer would.
    create(&kafka, &with_group);
    link.measure("SCRAM, in front, a group", gate(front, SCRAM, &with_group));
    link.measure("SCRAM, every broker listed, a group", gate(&listed, SCRAM, &with_group));
}

fn cluster() -> Kafka {
    let plain = format!(
        "listener.name.far.plain.sasl.jaas.config=\
         org.apache.kafka.common.security.plain.PlainLoginModule required user_app=\"{PASSWORD}\";"
    );
    let scram = "listener.name.far.scram-sha-512.sasl.jaas.config=\
                 org.apache.kafka.common.security.scram.ScramLoginModule required;";
    let options = [
        ["--listener", &format!("FAR:SASL_SSL:127.0.0.1:{RELAY_SLOT}")],
        ["--set", "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512"],
        ["--set", &plain],
        ["--set", scram],
        ["--set", "ssl.keystore.type=PEM"],
        ["--set", &format!("ssl.keystore.location={}", made("broker.pem"))],
    ];
    Kafka::start(&options.concat())
}

fn gate(bootstrap: &str, mechanism: &str, contract: &str) -> Command {
    let mut command = Tool::Gate.command(bootstrap, contract, 60);
    command.env("KAFKA_SSL_CA_LOCATION", made("ca.crt")).envs([
        ("KAFKA_SECURITY_PROTOCOL", "SASL_SSL"),
        ("KAFKA_SASL_MECHANISM", mechanism),
        ("KAFKA_SASL_USERNAME", "app"),
        ("KAFKA_SASL_PASSWORD", PASSWORD),
    ]);
    command
}

/// With PLAIN, since the SCRAM of kcat 1.7.1 fails against Kafka 4.
fn kcat(bootstrap: &str) -> Command {
    let mut command = Tool::Kcat.command(bootstrap, THREE, 60);
    command.args(["-X", "security.protocol=SASL_SSL", "-X", "sasl.mechanism=PLAIN", "-X", "sasl.username=app"]);
    command.args(["-X", &format!("sasl.password={PASSWORD}"), "-X", &format!("ssl.ca.location={}", made("ca.crt"))]);
    command
}
