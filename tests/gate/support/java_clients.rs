//! Kafka's Java consumer, producer and admin client, run by `JavaClients.java` in one JVM.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::secured::PASSWORD;
use super::{output_of, project_file};

/// What a client is expected to do.
#[derive(Clone, Copy)]
pub enum Expected {
    Works,
    /// Fails with this exception.
    Throws(&'static str),
    /// Gets nowhere, and is told no reason.
    Hangs,
}

impl Expected {
    fn answer(self) -> &'static str {
        match self {
            Self::Works => "ok",
            Self::Throws(exception) => exception,
            Self::Hangs => "TimeoutException",
        }
    }

    /// Only a client that hangs uses up its limit, so the others get one that a busy machine does not reach.
    fn seconds(self) -> u32 {
        match self {
            Self::Works | Self::Throws(_) => 90,
            Self::Hangs => 3,
        }
    }
}

pub struct JavaClients {
    jvm: Child,
    answers: BufReader<ChildStdout>,
}

impl JavaClients {
    /// `address` takes PLAIN logins, and `app` is a super user there.
    pub fn start(address: &str) -> Self {
        let jars = output_of(Command::new(project_file("scripts/kafka-jars")).arg("4.4.0"));
        let mut jvm = Command::new("java")
            .args(["-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"])
            .arg("-Dorg.slf4j.simpleLogger.defaultLogLevel=off")
            .args(["-cp", &format!("{}/*", jars.trim_end())])
            .args([&project_file("tests/gate/support/JavaClients.java"), address, PASSWORD])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let answers = BufReader::new(jvm.stdout.take().unwrap());
        Self { jvm, answers }
    }

    /// `allow("service Read group LITERAL billing")`.
    #[track_caller]
    pub fn allow(&mut self, acl: &str) {
        self.expect(&format!("app allow {acl}"), Expected::Works);
    }

    /// Joins the group with this `group.protocol`, and reads a record.
    #[track_caller]
    pub fn consume(&mut self, user: &str, topic: &str, group: &str, protocol: &str, expected: Expected) {
        self.expect(&format!("{user} consume {topic} {group} {protocol} {}", expected.seconds()), expected);
    }

    /// Calls `initTransactions`, writes a record and commits.
    #[track_caller]
    pub fn transact(&mut self, user: &str, topic: &str, id: &str, expected: Expected) {
        self.expect(&format!("{user} transact {topic} {id} {}", expected.seconds()), expected);
    }

    #[track_caller]
    fn expect(&mut self, order: &str, expected: Expected) {
        writeln!(self.jvm.stdin.as_mut().unwrap(), "{order}").unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        assert_eq!(answer.trim_end(), expected.answer(), "{order}");
    }
}

impl Drop for JavaClients {
    fn drop(&mut self) {
        let _ = self.jvm.kill().and_then(|()| self.jvm.wait());
    }
}
