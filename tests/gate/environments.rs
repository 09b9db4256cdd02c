//! One contract for every environment: a prefix, overrides and a selection. And what `validate` shows.

use crate::support::{Gate, dev, file_with, main_cluster, validate};

const SHARED: &str = "orders:6:3:2 copartition=j\npayments:6:3 copartition=j\naudit.v1:1:1\n/logs\\..*/ rf=3\n";

fn understood(variables: &[(&str, &str)]) -> String {
    let file = file_with(SHARED);
    let gate = variables.iter().fold(validate(&file), |gate, (name, value)| gate.env(name, value));
    gate.run().exits(0).stdout
}

#[test]
fn an_override_replaces_what_is_stated_and_a_default() {
    let variables = [("PREFLIGHT_OVERRIDES", "rf=2 min.isr=1"), ("PREFLIGHT_DEFAULTS", "min.isr=2 retention.ms=5")];
    let text = understood(&variables);
    assert_eq!(text.lines().count(), 4);
    assert!(
        text.lines().all(|line| line.contains(" replicas=2 ") && line.ends_with("replicas=1 retention.ms=5")),
        "{text}"
    );
    let file = file_with("orders:6:3:2");
    validate(&file).env("PREFLIGHT_OVERRIDES", "rf=1").refuses(file.to_str().unwrap(), "is above replicas of 1");
    validate(&file).env("PREFLIGHT_OVERRIDES", "orders").refuses("PREFLIGHT_OVERRIDES", "is not a requirement");
}

#[test]
fn a_selection_keeps_part_of_the_files_and_all_of_the_variable() {
    let names = |only| {
        let text = understood(&[("PREFLIGHT_ONLY", only), ("PREFLIGHT_TOPICS", "own")]);
        text.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names("orders"), ["own", "orders"]);
    assert_eq!(names(r"/audit\..*/, payments"), ["own", "payments", "audit.v1"]);
    assert_eq!(names(r"/logs\..*/"), ["own", r"/logs\..*/"]);
    let file = file_with(SHARED);
    for (only, cause) in
        [("orders, paymnts", "did you mean"), ("/x.*/", "selects no topic"), ("orders:6", "only names")]
    {
        validate(&file).env("PREFLIGHT_ONLY", only).refuses("PREFLIGHT_ONLY", cause);
    }
    let no_file = Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "a");
    no_file.env("PREFLIGHT_ONLY", "a").refuses("PREFLIGHT_ONLY", "PREFLIGHT_TOPICS_FILE is not set");
}

#[test]
fn a_prefix_goes_before_names_and_whole_patterns_and_not_before_ids() {
    let gate = Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "a group=g; /^b|c/");
    let prefixed = |prefix: &str| gate.clone().env("PREFLIGHT_TOPIC_PREFIX", prefix);
    assert_eq!(prefixed("qa.").run().exits(0).stdout, "qa.a group.id=g\n/qa\\.(?:b|c)/\n");
    for (prefix, cause) in [("qa/", "may hold only"), ("$(ENV).", "placeholder"), (&"x".repeat(249), "249")] {
        prefixed(prefix).refuses("PREFLIGHT_TOPIC_PREFIX", cause);
    }
}

#[test]
fn staging_gets_its_own_smaller_topics_from_the_shared_file() {
    let kafka = main_cluster();
    let file = file_with(SHARED);
    let staging = dev(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", &file).env("PREFLIGHT_ONLY", "orders");
    let staging = staging.env("PREFLIGHT_TOPIC_PREFIX", "staging.").env("PREFLIGHT_OVERRIDES", "rf=2 min.isr=1");
    assert_eq!(staging.finds(0, &[]).changes(), ["create staging.orders true"]);
    kafka.settle("staging.orders");
    assert_eq!(kafka.shape("staging.orders"), (6, 2));
    assert_eq!(kafka.overrides("staging.orders"), ["min.insync.replicas=1"]);
    staging.clone().env("PREFLIGHT_TOPICS", "/x|ord.*/ partitions=6").finds(0, &[]);
    staging.args(&["describe", "staging.orders"]).run().exits(0).says("staging.orders partitions=6");
}

#[test]
fn validate_shows_the_connection_and_where_each_part_came_from() {
    let file = file_with(
        "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.username=shop\nsasl.password=hunter2\n",
    );
    let path = file.to_str().unwrap();
    let gate = Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "a");
    gate.run().exits(0).says_on_stderr("servers    not set\nprotocol   PLAINTEXT\nuser       none\n");
    let gate = gate.env("KAFKA_PROPERTIES_FILE", path).env("KAFKA_BROKERS", "localhost:9");
    let ran = gate.run().exits(0).never_says("hunter2").says_on_stderr("servers    localhost:9   (from KAFKA_BROKERS)");
    assert_eq!(ran.says_on_stderr(&format!("user       shop   (from {path}:3)")).stdout, "a\n");
    let connection = &gate.json().run().exits(0).report()["connection"];
    assert_eq!(connection["principal"], "User:shop");
    assert_eq!(connection["sources"]["sasl_mechanism"], format!("{path}:2"));
}
