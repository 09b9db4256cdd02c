//! A principal with topic-level ACLs only.

use std::process::Command;

use crate::support::secured::{PASSWORD, made, secured_cluster, trusting, with_password};
use crate::support::{Gate, Ran, file_with, output_of, project_file};

fn as_user(user: &str, topics: &str) -> Gate {
    with_password("login", "PLAIN", user, PASSWORD).env("PREFLIGHT_TOPICS", topics)
}

/// Runs the first finding's `kafka-acls.sh` line as it stands, as an administrator.
fn follow_hint(ran: &Ran) {
    let admin = file_with(format!(
        "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.jaas.config=\
         org.apache.kafka.common.security.plain.PlainLoginModule required username=app password=\"{PASSWORD}\";"
    ));
    let report = ran.report();
    let hints = report["findings"].as_array().unwrap().iter().filter_map(|finding| finding["hint"].as_str());
    let line = hints.filter_map(|hint| hint.strip_prefix("kafka-acls.sh")).next().unwrap();
    let script = format!("\"$0\" acls {}", line.replace("admin.properties", admin.to_str().unwrap()));
    output_of(Command::new("sh").args(["-c", &script, &project_file("scripts/kafka-tool")]));
}

#[test]
fn with_read_alone_counts_pass_and_each_denial_names_what_is_lacking() {
    secured_cluster().tool("acls", "--add --allow-principal User:reader --operation Read --topic safe");
    as_user("reader", "safe:2:2 access=read").env("PREFLIGHT_GRACE", "60s").finds(0, &[]);
    as_user("reader", "safe access=write")
        .finds(4, &["denied safe"])
        .says("User:reader --operation Write --topic safe");
    let gate = as_user("reader", "safe retention.ms>=1");
    follow_hint(&gate.finds(4, &["denied safe"]).says("lacks DescribeConfigs"));
    gate.env("PREFLIGHT_GRACE", "60s").finds(0, &[]);
}

#[test]
fn with_no_acl_a_topic_is_denied_and_never_missing() {
    as_user("nobody", "safe, absent").finds(4, &["denied safe", "denied absent"]).never_says("does not exist");
    let gate = trusting("mutual").env("KAFKA_SSL_CERTIFICATE_LOCATION", made("nobody.crt"));
    let gate = gate.env("KAFKA_SSL_KEY_LOCATION", made("nobody.key"));
    gate.finds(4, &["denied safe"]).says("--allow-principal User:CN=nobody,O=test --operation Describe");
}

#[test]
fn dev_mode_needs_only_the_acls_that_the_manual_lists() {
    let allow = |operations: &str| {
        let operations = operations.replace(' ', " --operation ");
        secured_cluster()
            .tool("acls", &format!("--add --allow-principal User:nobody --topic granted --operation {operations}"));
    };
    let dev = |topics| as_user("nobody", topics).env("PREFLIGHT_MODE", "dev");
    allow("Describe DescribeConfigs");
    let gate = dev("granted:1:1 retention.ms=1h");
    let ran = gate.clone().env("PREFLIGHT_GRACE", "2s").json().run().exits(4).says("lacks Create");
    follow_hint(&ran);
    gate.env("PREFLIGHT_GRACE", "60s").run().exits(0);
    allow("Alter AlterConfigs Delete");
    dev("granted:2:1 retention.ms=2h").env("PREFLIGHT_GRACE", "60s").run().exits(0);
    assert_eq!(secured_cluster().shape("granted"), (2, 1));
    dev("").args(&["delete", "granted"]).run().exits(0);
}
