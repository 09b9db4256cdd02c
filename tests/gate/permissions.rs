//! A principal with topic-level ACLs only.

use crate::support::Gate;
use crate::support::secured::{PASSWORD, made, secured_cluster, trusting, with_password};

fn as_user(user: &str, topics: &str) -> Gate {
    with_password("login", "PLAIN", user, PASSWORD).env("PREFLIGHT_TOPICS", topics)
}

#[test]
fn with_read_alone_counts_pass_and_each_denial_names_what_is_lacking() {
    secured_cluster().tool("acls", "--add --allow-principal User:reader --operation Read --topic safe");
    as_user("reader", "safe:2:2 access=read").env("PREFLIGHT_GRACE", "60s").finds(0, &[]);
    as_user("reader", "safe access=write")
        .finds(4, &["denied safe"])
        .says("User:reader --operation Write --topic safe");
    let gate = as_user("reader", "safe retention.ms>=1");
    gate.finds(4, &["denied safe"]).says("lacks DescribeConfigs").run_commands(1);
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
    assert!(ran.commands()[0].contains("--operation Create"), "{ran}");
    allow("Create");
    gate.env("PREFLIGHT_GRACE", "60s").run().exits(0);
    allow("Alter AlterConfigs Delete");
    dev("granted:2:1 retention.ms=2h").env("PREFLIGHT_GRACE", "60s").run().exits(0);
    assert_eq!(secured_cluster().shape("granted"), (2, 1));
    dev("").args(&["delete", "granted"]).run().exits(0);
}

#[test]
fn a_new_principal_needs_one_acl_command() {
    secured_cluster().create("welcome", 1, 1);
    let gate = as_user("newcomer", "welcome retention.ms=7d access=read,write");
    gate.finds(4, &["denied welcome"]).says("DENY ACL").run_commands(1);
    gate.env("PREFLIGHT_GRACE", "60s").finds(0, &[]);

    let gate = as_user("newcomer", "welcome.new:2:1 retention.ms=1h access=read").env("PREFLIGHT_MODE", "dev");
    gate.finds(4, &["denied welcome.new"]).run_commands(1);
    gate.env("PREFLIGHT_GRACE", "60s").run().exits(0);
    assert_eq!(secured_cluster().shape("welcome.new"), (2, 1));
}

#[test]
fn an_acl_line_for_an_unknown_or_mapped_name_says_so() {
    let gate = trusting("mutual").env("KAFKA_SSL_CERTIFICATE_LOCATION", made("nobody.crt"));
    gate.env("KAFKA_SSL_KEY_LOCATION", made("nobody.key")).run().exits(4).says("ssl.principal.mapping.rules");
}
