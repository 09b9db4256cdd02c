//! Java applications on the secured cluster, each with a principal of its own that the gate shares.

use std::process::Command;

use super::secured::{PASSWORD, address_of, secured_cluster, slot_of, with_password};
use super::{Gate, eventually, file_with, output_of, project_file};

const MECHANISM: &str = "SCRAM-SHA-256";

/// A principal. Its name is also its consumer group, and the start of its topics' names.
pub struct Application {
    pub name: &'static str,
}

impl Application {
    /// Makes the principal, with no ACL, and waits until it can log in to every broker.
    pub fn new(name: &'static str) -> Self {
        secured_cluster().add_scram_user(name, MECHANISM, PASSWORD);
        let application = Self { name };
        application.comes_to("safe", &["denied safe"]);
        application
    }

    /// `arguments` are the operations and resources, as `kafka-acls.sh` takes them.
    pub fn allow(&self, arguments: &str) {
        secured_cluster().tool("acls", &format!("--add --allow-principal User:{} {arguments}", self.name));
    }

    pub fn gate(&self, contract: &str) -> Gate {
        with_password("login", MECHANISM, self.name, PASSWORD).env("PREFLIGHT_TOPICS", contract)
    }

    /// Waits until the gate has these findings through each broker, since brokers learn of an ACL one by one.
    #[track_caller]
    pub fn comes_to(&self, contract: &str, findings: &[&str]) {
        for broker in [1, 2] {
            let address = secured_cluster().address(broker, slot_of("login"));
            let gate = self.gate(contract).env("KAFKA_BOOTSTRAP_SERVERS", address).once().json();
            eventually(&format!("the gate finds {findings:?}"), || gate.run().findings() == findings);
        }
    }

    /// Runs a program of this folder, and gives what it printed. Its arguments follow a client properties file.
    #[track_caller]
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        let properties = file_with(format!(
            "bootstrap.servers={}\nsecurity.protocol=SASL_PLAINTEXT\nsasl.mechanism={MECHANISM}\nsasl.jaas.config=\
             org.apache.kafka.common.security.scram.ScramLoginModule required username=\"{}\" password=\"{PASSWORD}\";",
            address_of("login"),
            self.name
        ));
        let jars = output_of(Command::new(project_file("scripts/kafka-jars")).args(["4.4.0", "streams"]));
        let mut java = Command::new("java");
        java.args(["-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]);
        java.args(["-Dorg.slf4j.simpleLogger.defaultLogLevel=error", "-cp", &format!("{}/*", jars.trim_end())]);
        java.arg(project_file(&format!("tests/gate/support/{program}.java"))).arg(&properties).args(arguments);
        output_of(&mut java)
    }
}
