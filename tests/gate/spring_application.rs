//! The gate beside a real Spring Boot application, with the same variables and the same `application.yml`.

use std::path::Path;
use std::process::Command;

use crate::support::application::Application;
use crate::support::secured::{PASSWORD, address_of, secured_cluster};
use crate::support::{Gate, other_cluster, output_of, project_file};

const CONFIG: &str = r#"
shop:
  user: spring-blue
spring:
  kafka:
    bootstrap-servers: ${BROKERS}
    security:
      protocol: SASL_PLAINTEXT
    properties:
      sasl.mechanism: SCRAM-SHA-256
      "[sasl.jaas.config]": >-
        org.apache.kafka.common.security.scram.ScramLoginModule required
        username="${shop.user}" password="${SHOP_PASSWORD}";
    consumer:
      group-id: spring-blue
---
spring:
  config:
    activate:
      on-profile: green
shop:
  user: spring-green
"#;

const USERS: [&str; 2] = ["spring-blue", "spring-green"];

/// Each user may write only to the topic of its own name, so a write shows whom the broker took it for.
#[test]
fn both_log_in_as_the_same_principal_under_each_profile() {
    for name in USERS {
        secured_cluster().create(name, 1, 1);
        let application = Application::new(name);
        application.allow(&format!("--producer --consumer --topic {name} --group {name}"));
        application.comes_to(&format!("{name} access=write group.id={name}"), &[]);
    }
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("application.yml");
    std::fs::write(&config, CONFIG).unwrap();
    let address = address_of("login");

    for (profile, own, other) in [("blue", USERS[0], USERS[1]), ("green", USERS[1], USERS[0])] {
        let variables = [("BROKERS", &*address), ("SHOP_PASSWORD", PASSWORD), ("SPRING_PROFILES_ACTIVE", profile)];
        let printed = run_application(folder.path(), &variables, &[own, other]);
        assert_eq!(printed, format!("{own} written\n{other} TopicAuthorizationException\n"));

        let gate = variables.iter().fold(Gate::bare(), |gate, (name, value)| gate.env(name, value));
        let gate = gate.env("PREFLIGHT_FRAMEWORK", "spring").env("PREFLIGHT_APP_CONFIG", &config).once();
        // The group is that of the first user, and the framework's group only ever warns.
        let warnings: &[&str] = if own == USERS[0] { &[] } else { &["denied"] };
        let ran = gate.clone().env("PREFLIGHT_TOPICS", format!("{own} access=write")).finds(0, warnings);
        assert_eq!(ran.never_says(PASSWORD).report()["connection"]["principal"], format!("User:{own}"));
        gate.env("PREFLIGHT_TOPICS", format!("{other} access=write")).run().exits(4).says("this principal lacks");
    }
}

/// Spring Boot finds `application.yml` in its working folder. It reads class files, so the source is compiled first.
fn run_application(folder: &Path, variables: &[(&str, &str)], topics: &[&str]) -> String {
    let jars = output_of(Command::new(project_file("scripts/kafka-jars")).args(["3.4.5", "spring"]));
    let class_path = format!("classes:{}/*", jars.trim_end());
    let java = || {
        let mut java = Command::new("java");
        java.args(["-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", &class_path]).current_dir(folder);
        java
    };
    let source = project_file("tests/gate/support/SpringWriter.java");
    output_of(java().args(["com.sun.tools.javac.Main", "-proc:none", "-d", "classes", &source]));
    output_of(java().arg("SpringWriter").args(topics).envs(variables.iter().copied()))
}

#[test]
fn a_transactional_id_of_the_framework_only_warns_of_too_few_brokers() {
    let gate = Gate::bare().env("PREFLIGHT_FRAMEWORK", "spring").env("PREFLIGHT_MIN_BROKERS", "1").once().json();
    let gate = gate.env("SPRING_KAFKA_BOOTSTRAP_SERVERS", &other_cluster().bootstrap);
    let ran = gate.env("SPRING_KAFKA_PRODUCER_TRANSACTION_ID_PREFIX", "tx-").run().exits(0);
    assert!(ran.findings().contains(&"transaction-topic".to_owned()), "{ran}");
}
