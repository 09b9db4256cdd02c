//! Real Apache Kafka, run by `scripts/kafka-cluster`. A cluster that does not start fails the test.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use super::project_file;

/// The main cluster's extra listeners, by slot.
pub const NOWHERE: u16 = 1;
pub const NAMED: u16 = 2;
pub const SASL: u16 = 3;
pub const TLS: u16 = 4;

/// Three brokers that no test stops. Every topic inherits min.insync.replicas=2.
pub fn main_cluster() -> &'static Kafka {
    static CLUSTER: LazyLock<Kafka> = LazyLock::new(|| {
        Kafka::start(&[
            ["--set", "min.insync.replicas=2"],
            ["--listener", "NOWHERE:PLAINTEXT:127.0.0.1:18"],
            ["--listener", "NAMED:PLAINTEXT:broker.test"],
            ["--listener", "LOGIN:SASL_PLAINTEXT"],
            ["--listener", "TLS:SSL"],
            ["--set", "sasl.enabled.mechanisms=PLAIN"],
            ["--set", "listener.name.login.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required;"],
        ].concat())
    });
    &CLUSTER
}

/// One broker with default settings.
pub fn other_cluster() -> &'static Kafka {
    static CLUSTER: LazyLock<Kafka> = LazyLock::new(|| Kafka::start(&["--brokers", "1"]));
    &CLUSTER
}

pub struct Kafka {
    launcher: Mutex<(Child, BufReader<ChildStdout>)>,
    base: u16,
    pub id: String,
    pub bootstrap: String,
}

impl Kafka {
    pub fn start(options: &[&str]) -> Self {
        let mut command = Command::new(project_file("scripts/kafka-cluster"));
        let mut child = command.args(options).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap());
        let mut line = String::new();
        answers.read_line(&mut line).unwrap();
        let launcher = Mutex::new((child, answers));
        let ["ready", base, id, bootstrap] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("Kafka did not start with {options:?}");
        };
        Self { launcher, base: base.parse().unwrap(), id: id.to_owned(), bootstrap: bootstrap.to_owned() }
    }

    /// `start 2 3`, `stop 3`, `kill 2`, `freeze 2` or `thaw 2`.
    pub fn order(&self, order: &str) {
        let (child, answers) = &mut *self.launcher.lock().unwrap();
        writeln!(child.stdin.as_mut().unwrap(), "{order}").unwrap();
        let mut line = String::new();
        answers.read_line(&mut line).unwrap();
        assert_eq!(line, "ok\n", "{order}");
    }

    pub fn port(&self, broker: u16, slot: u16) -> u16 {
        self.base + 20 * broker + slot
    }

    pub fn address(&self, broker: u16, slot: u16) -> String {
        format!("127.0.0.1:{}", self.port(broker, slot))
    }

    /// Each broker's plaintext address.
    pub fn addresses(&self) -> impl Iterator<Item = &str> {
        self.bootstrap.split(',')
    }
}

impl Drop for Kafka {
    /// Waiting closes the launcher's input, which is what ends it.
    fn drop(&mut self) {
        let (child, _) = self.launcher.get_mut().unwrap_or_else(|poisoned| poisoned.into_inner());
        let _ = child.wait();
    }
}
