//! Groups and transactional ids, on brokers with an authorizer. Each verdict stands beside what Kafka's Java client
//! does with the same login. The steps of a test share one cluster, in order.

use serde_json::{Value, json};

use crate::support::java_clients::Expected::{self, Hangs, Throws, Works};
use crate::support::java_clients::JavaClients;
use crate::support::secured::PASSWORD;
use crate::support::{Gate, Kafka, Ran, eventually, gate};

/// The slot of the listener that takes logins.
const LOGIN: u16 = 1;
const OFFSETS: &str = "__consumer_offsets";
const TRANSACTION_LOG: &str = "__transaction_state";
const GROUP_DENIED: Expected = Throws("GroupAuthorizationException");
const ID_DENIED: Expected = Throws("TransactionalIdAuthorizationException");

/// `service` has an application's ACLs and no more. `inspector` may also see what is behind the coordinators.
const ACLS: [&str; 12] = [
    "service Read group LITERAL billing",
    "service Describe group LITERAL described",
    "service Read group PREFIXED team.",
    "service Write transactional_id LITERAL billing-0",
    "service Describe transactional_id LITERAL described",
    "service Write transactional_id PREFIXED team.",
    "inspector Read group PREFIXED team.",
    "inspector Write transactional_id PREFIXED team.",
    "inspector Describe topic LITERAL __consumer_offsets",
    "inspector Describe_Configs cluster LITERAL kafka-cluster",
    "* Write topic LITERAL orders",
    "* Read topic LITERAL orders",
];

#[test]
fn kraft_4_4() {
    let mut scene = Scene::start("4.4.0", 3, &["classic", "consumer"]);
    scene.start_brokers("1 2", 2);
    scene.prepare();
    a_transaction_log_with_too_few_brokers_fails_until_there_are_enough(&mut scene);
    group_acls(&mut scene);
    transactional_id_acls(&mut scene);
    the_printed_commands_lift_both_denials(&mut scene);
    a_leaderless_offsets_partition_fails(&mut scene);
    an_unreachable_coordinator_fails(&mut scene);
}

#[test]
fn kraft_3_9() {
    let mut scene = Scene::start("3.9.1", 1, &["classic"]);
    scene.start_brokers("1", 1);
    scene.prepare();
    group_acls(&mut scene);
    transactional_id_acls(&mut scene);
}

#[test]
fn zookeeper_2_8() {
    let mut scene = Scene::start("2.8.2", 1, &["classic"]);
    scene.start_brokers("1", 1);
    scene.prepare();
    group_acls(&mut scene);

    // This release has no DescribeTransactions, so the id that works and the one that is denied look the same.
    for (id, expected) in [("billing-0", Works), ("foreign", ID_DENIED)] {
        scene.transact("service", id, expected);
        let gate = scene.id_gate("service", id);
        gate.finds(1, &["unverifiable"]).says("does not offer DescribeTransactions");
        gate.env("PREFLIGHT_WARN_ONLY", "transactional.id").finds(0, &["unverifiable"]);
    }
}

fn group_acls(scene: &mut Scene) {
    // Until the first consumer has made the offsets topic, a denial shows and a lack of Read does not.
    scene.group_gate("service", "foreign").finds(4, &["denied"]);
    scene.group_gate("service", "described").finds(0, &[]).says("only Describe on it was checked, and not Read");
    scene.consume("service", "billing", Works);
    scene.await_coordinators(OFFSETS);

    // A broker describes a group of each protocol in its own way, so the gate looks after each.
    for protocol in scene.protocols {
        for group in ["billing", "team.billing"] {
            scene.clients.consume("service", "orders", group, protocol, Works);
            scene.group_gate("service", group).finds(0, &[]).never_says("no coordinator answered");
        }
    }
    // `team` is one character short of the prefix.
    for group in ["foreign", "team"] {
        scene.consume("service", group, GROUP_DENIED);
        let ran = scene.group_gate("service", group).finds(4, &["denied"]).says("lacks Read and Describe");
        assert_eq!(resource(&ran), json!({"type": "group", "name": group}));
    }
    scene.consume("service", "described", GROUP_DENIED);
    scene.group_gate("service", "described").finds(4, &["denied"]).says("lacks Read on it");
    scene.group_gate("service", "team.never-used").finds(0, &[]).never_says("no coordinator answered");
}

fn transactional_id_acls(scene: &mut Scene) {
    for id in ["billing-0", "team.billing-0"] {
        scene.transact("service", id, Works);
        scene.id_gate("service", id).finds(0, &[]).never_says("no coordinator answered");
    }
    scene.transact("service", "foreign", ID_DENIED);
    let ran = scene.id_gate("service", "foreign").finds(4, &["denied"]).says("lacks Write and Describe");
    assert_eq!(resource(&ran), json!({"type": "transactional-id", "name": "foreign"}));

    // No read tells Describe from Write, and the report has to say so.
    scene.transact("service", "described", ID_DENIED);
    scene.id_gate("service", "described").finds(0, &[]).says("no read can prove Write");
}

fn the_printed_commands_lift_both_denials(scene: &mut Scene) {
    let gate = scene.gate("service", "orders group.id=newcomer transactional.id=newcomer-0");
    gate.finds(4, &["denied", "denied"]).run_commands(2);
    scene.await_on_each_broker(&gate);
    scene.consume("service", "newcomer", Works);
    scene.transact("service", "newcomer-0", Works);
}

fn a_transaction_log_with_too_few_brokers_fails_until_there_are_enough(scene: &mut Scene) {
    let gate = scene.id_gate("inspector", "team.early");
    gate.finds(3, &["coordinator-unavailable"]).says("__transaction_state needs 3 brokers");
    scene.transact("inspector", "team.early", Hangs);
    scene.id_gate("service", "team.early").finds(0, &[]).says("whether __transaction_state can be created was not");

    scene.start_brokers("3", 3);
    scene.await_on_each_broker(&gate);
    scene.transact("inspector", "team.early", Works);
    scene.await_coordinators(TRANSACTION_LOG);
    gate.finds(0, &[]).never_says("no coordinator answered");
}

fn a_leaderless_offsets_partition_fails(scene: &mut Scene) {
    let stranded = scene.id_coordinated_by(2, OFFSETS);
    let spared = scene.id_coordinated_by(1, OFFSETS);
    let gate = scene.group_gate("inspector", &stranded);
    scene.consume("inspector", &stranded, Works);
    gate.finds(0, &[]);

    scene.kafka.order("stop 2");
    scene.await_brokers(2);
    scene.consume("inspector", &stranded, Hangs);
    gate.finds(3, &["coordinator-unavailable"]).says("of __consumer_offsets has no leader");
    gate.env("PREFLIGHT_WARN_ONLY", "coordinator-unavailable").finds(0, &["coordinator-unavailable"]);
    scene.group_gate("service", &stranded).finds(0, &[]).says("Describe on that topic tells which");

    scene.consume("inspector", &spared, Works);
    scene.group_gate("inspector", &spared).finds(0, &[]).never_says("no coordinator answered");
}

fn an_unreachable_coordinator_fails(scene: &mut Scene) {
    let group = scene.id_coordinated_by(3, OFFSETS);
    let spared = scene.id_coordinated_by(1, OFFSETS);
    let id = scene.id_coordinated_by(3, TRANSACTION_LOG);
    let gates = [scene.group_gate("service", &group), scene.id_gate("service", &id)];
    scene.consume("service", &group, Works);
    scene.transact("service", &id, Works);
    for gate in &gates {
        gate.finds(0, &[]);
    }

    scene.kafka.order("kill 3");
    scene.consume("service", &group, Hangs);
    scene.transact("service", &id, Hangs);
    for gate in &gates {
        gate.finds(3, &["coordinator-unavailable"]).says("broker 3 does not answer").never_says("does not exist yet");
    }
    scene.group_gate("inspector", &group).finds(3, &["coordinator-unavailable"]).says("its coordinator is broker 3");

    scene.consume("service", &spared, Works);
    scene.group_gate("service", &spared).finds(0, &[]).never_says("no coordinator answered");
}

/// What the first finding is about.
fn resource(ran: &Ran) -> Value {
    ran.report()["findings"][0]["resource"].clone()
}

/// A cluster with an authorizer, and the Java clients that use its topic `orders`.
struct Scene {
    clients: JavaClients,
    kafka: Kafka,
    /// Each `group.protocol` that a consumer is tried with.
    protocols: &'static [&'static str],
}

impl Scene {
    /// No broker runs yet. Each internal topic gets a partition for each broker, and the transaction log needs all.
    fn start(version: &str, brokers: usize, protocols: &'static [&'static str]) -> Self {
        let authorizer = if version.starts_with("2.") {
            "kafka.security.authorizer.AclAuthorizer"
        } else {
            "org.apache.kafka.metadata.authorizer.StandardAuthorizer"
        };
        let users = ["app", "service", "inspector"].map(|user| format!("user_{user}=\"{PASSWORD}\"")).join(" ");
        let properties = [
            &format!("authorizer.class.name={authorizer}"),
            "super.users=User:ANONYMOUS;User:app",
            "sasl.enabled.mechanisms=PLAIN",
            &format!(
                "listener.name.login.plain.sasl.jaas.config=\
                 org.apache.kafka.common.security.plain.PlainLoginModule required {users};"
            ),
            &format!("offsets.topic.num.partitions={brokers}"),
            "offsets.topic.replication.factor=1",
            &format!("transaction.state.log.num.partitions={brokers}"),
            &format!("transaction.state.log.replication.factor={brokers}"),
            "transaction.state.log.min.isr=1",
            "group.initial.rebalance.delay.ms=0",
            "group.consumer.min.heartbeat.interval.ms=200",
            "group.consumer.heartbeat.interval.ms=200",
            // A broker that is killed stays listed, and stays a coordinator.
            "broker.session.timeout.ms=600000",
        ];
        let brokers = brokers.to_string();
        let mut options = vec!["--stopped", "--version", version, "--brokers", &brokers];
        options.extend(["--listener", "LOGIN:SASL_PLAINTEXT"]);
        options.extend(properties.into_iter().flat_map(|property| ["--set", property]));
        let kafka = Kafka::start(&options);
        Self { clients: JavaClients::start(&kafka.address(1, LOGIN)), kafka, protocols }
    }

    fn start_brokers(&self, ids: &str, total: usize) {
        self.kafka.order(&format!("start {ids}"));
        self.await_brokers(total);
    }

    fn await_brokers(&self, count: usize) {
        eventually("the brokers are listed", || self.brokers().len() == count);
    }

    fn brokers(&self) -> Vec<u16> {
        let metadata = self.kafka.kcat_metadata();
        let brokers = metadata["brokers"].as_array().unwrap();
        brokers.iter().map(|broker| broker["id"].as_u64().unwrap().try_into().unwrap()).collect()
    }

    /// Makes `orders`, with one record, on the broker that is never stopped, and grants the ACLs.
    fn prepare(&mut self) {
        self.kafka.create_with("orders", "--replica-assignment 1");
        self.kafka.write_and_read("orders", 10);
        for acl in ACLS {
            self.clients.allow(acl);
        }
        // A broker applies ACLs in order, so one that has the last has them all.
        self.await_on_each_broker(&self.gate("service", "orders access=read,write"));
    }

    /// Waits until the gate passes whichever broker it starts from.
    fn await_on_each_broker(&self, gate: &Gate) {
        for broker in self.brokers() {
            let gate = gate.clone().env("KAFKA_BOOTSTRAP_SERVERS", self.kafka.address(broker, LOGIN));
            gate.env("PREFLIGHT_TIMEOUT", "120s").env("PREFLIGHT_GRACE", "60s").finds(0, &[]);
        }
    }

    /// Waits until the coordinator of each partition of an internal topic has loaded it.
    fn await_coordinators(&self, topic: &str) {
        let key = if topic == OFFSETS { "group.id" } else { "transactional.id" };
        for broker in self.brokers() {
            let contract = format!("orders {key}={}", self.id_coordinated_by(broker, topic));
            let gate = self.gate("app", &contract);
            eventually("a coordinator answers", || {
                let ran = gate.run();
                ran.code == Some(0) && !ran.stdout.contains("no coordinator answered")
            });
        }
    }

    /// An id under the prefix `team.` whose partition of the internal topic this broker leads, as kcat lists it.
    fn id_coordinated_by(&self, broker: u16, topic: &str) -> String {
        let metadata = self.kafka.kcat_metadata();
        let listed = metadata["topics"].as_array().unwrap().iter().find(|one| one["topic"] == topic).unwrap();
        let partitions = listed["partitions"].as_array().unwrap();
        let led = partitions.iter().find(|partition| partition["leader"] == broker).unwrap();
        let mut ids = ('a'..='z').map(|letter| format!("team.{letter}"));
        ids.find(|id| led["partition"] == java_hash(id).unsigned_abs() as usize % partitions.len()).unwrap()
    }

    /// A gate that looks once.
    fn gate(&self, user: &str, contract: &str) -> Gate {
        let gate = gate(&self.kafka.address(1, LOGIN), contract).env("KAFKA_SECURITY_PROTOCOL", "SASL_PLAINTEXT");
        gate.logging_in("PLAIN", user, PASSWORD).once()
    }

    fn group_gate(&self, user: &str, group: &str) -> Gate {
        self.gate(user, &format!("orders group.id={group}"))
    }

    fn id_gate(&self, user: &str, id: &str) -> Gate {
        self.gate(user, &format!("orders transactional.id={id}"))
    }

    #[track_caller]
    fn consume(&mut self, user: &str, group: &str, expected: Expected) {
        for protocol in self.protocols {
            self.clients.consume(user, "orders", group, protocol, expected);
        }
    }

    #[track_caller]
    fn transact(&mut self, user: &str, id: &str, expected: Expected) {
        self.clients.transact(user, "orders", id, expected);
    }
}

/// `String.hashCode` of ASCII text.
fn java_hash(text: &str) -> i32 {
    text.bytes().fold(0, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}
