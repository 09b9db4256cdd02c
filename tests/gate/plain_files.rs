//! Topic files that are not Kubernetes resources, and the formats that are only named.

use crate::support::{dev, file_with, gate, main_cluster, validate};

const TOPICCTL: &str = "meta:\n  name: a\n  cluster: east\nspec:\n";
const PASSWORD: &str = "hunter2";

#[track_caller]
fn understood(content: &str) -> String {
    validate(&file_with(content)).run().exits(0).stdout
}

#[track_caller]
fn refused(content: &str, line: usize, cause: &str) {
    let file = file_with(content);
    validate(&file).refuses(&format!("{}:{line}: ", file.display()), cause).never_says(PASSWORD);
}

#[test]
fn dev_builds_the_topics_of_a_values_file_and_check_then_passes_them() {
    let kafka = main_cluster();
    let file = file_with(
        "kafka:\n  provisioning:\n    numPartitions: 5\n    replicationFactor: 3\n    topics:\n      \
         - name: plain-letters\n        config: {retention.ms: 7200000}\n",
    );
    dev(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", &file).run().exits(0);
    assert_eq!(kafka.shape("plain-letters"), (5, 3));
    assert!(kafka.overrides("plain-letters").contains(&"retention.ms=7200000".to_owned()));
    kafka.settle("plain-letters");
    gate(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", &file).finds(0, &[]);
}

#[test]
fn topicctl_topics_are_read_and_its_other_files_passed_over() {
    let content = format!(
        "# only a comment\n---\n{TOPICCTL}  partitions: 4\n  replicationFactor: 2\n  retentionMinutes: 90\n  \
         placement: {{strategy: any}}\n  migration: {{partitionBatchSize: 2}}\n  \
         settings: {{cleanup.policy: [delete, compact]}}\n\
         ---\nmeta: {{name: b}}\nspec: {{retentionMinutes: 0}}\n\
         ---\nmeta: {{name: east}}\nspec: {{bootstrapAddrs: [kafka]}}\n\
         ---\nmeta: {{name: grants}}\nspec: {{acls: []}}\n---\n# another\n"
    );
    let topics = "a partitions=4 replicas=2 cleanup.policy=compact,delete retention.ms=5400000\nb\n";
    assert_eq!(understood(&content), topics);
}

#[test]
fn bitnami_counts_fall_to_those_that_the_file_states() {
    let topics = "topics: [{name: a}, {name: b, partitions: 2, replicationFactor: 1}]";
    let stated = format!("provisioning:\n  numPartitions: 8\n  replicationFactor: 3\n  {topics}");
    assert_eq!(understood(&stated), "a partitions=8 replicas=3\nb partitions=2 replicas=1\n");
    let subchart =
        format!("kind: Deployment\nstore: {{provisioning: {{buckets: [x]}}}}\nbus: {{provisioning: {{{topics}}}}}");
    assert_eq!(understood(&subchart), "a\nb partitions=2 replicas=1\n");
}

#[test]
fn only_a_stated_false_switches_provisioning_off() {
    for (enabled, topics) in [("false", "b\n"), ("no", "b\n"), ("true", "a\nb\n"), ("'false'", "a\nb\n")] {
        let content = format!("provisioning: {{enabled: {enabled}, topics: [{{name: a}}]}}\ntopics: [b]");
        assert_eq!(understood(&content), topics, "{enabled}");
    }
}

#[test]
fn the_default_replication_of_kafka_gitops_fills_a_gap() {
    let content = "settings:\n  topics:\n    defaults: {replication: 3}\n    blacklist: {prefixed: [_]}\n\
                   topics:\n  a: {partitions: 2, configs: {cleanup.policy: compact}}\n  b: {replication: 1}\n\
                   services:\n  till: {type: application, produces: [c]}\n";
    assert_eq!(understood(content), "a partitions=2 replicas=3 cleanup.policy=compact\nb replicas=1\n");
}

#[test]
fn home_made_lists_and_maps_are_read() {
    for content in [
        "version: 1\ntopics:\n- a\n- {name: b, description: Bills, partitions: 2, replicas: 3}",
        "topics:\n  a:\n  b: {partitions: 2, replication_factor: 3}",
        "topics:\n  a: {}\n  bills: {name: b, partitions: 2, replicationFactor: 3}",
        r#"{"topics": ["a", {"name": "b", "partitions": 2, "replication": 3}]}"#,
        "defaults: &usual {partitions: 2}\nreplicas: &n 3\ntopics: [a, {<<: *usual, name: b, replicas: *n}]",
    ] {
        assert_eq!(understood(content), "a\nb partitions=2 replicas=3\n", "{content}");
    }
}

#[test]
fn a_requirement_that_is_not_understood_is_refused_with_its_line() {
    let manifest = "{apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {name: b}}";
    for (content, line, cause) in [
        (format!("{TOPICCTL}  partition: 3").as_str(), 5, "did you mean partitions?"),
        (&format!("{TOPICCTL}  retentionMinutes: -1"), 5, "whole number of minutes"),
        (&format!("{TOPICCTL}  retentionMinutes: 010"), 5, "whole number of minutes"),
        (&format!("{TOPICCTL}  retentionMinutes: 1\n  settings: {{retention.ms: 5}}"), 6, "cannot be both"),
        (&format!("{TOPICCTL}  placement:\n    partitions: 3"), 6, "could be a requirement"),
        ("provisioning:\n  topics:\n  - name: a\n    replicas: 3", 4, "has no field `replicas`"),
        ("provisioning:\n  topics:\n  - name: a\n  partitions: 3", 4, "could be a requirement"),
        ("provisioning:\n  topics: []\n  postScript: kafka-topics.sh --create --topic a", 3, "a command"),
        (&format!("provisioning: {{topics: [{{name: a}}]}}\nextraDeploy: [{manifest}]"), 2, "inside another"),
        ("topics:\n- name: a\n  retention: 7d", 3, "has no field `retention`"),
        ("topics:\n- name: a\n  replicas: 2\n  replication: 3", 4, "cannot be both"),
        ("topics:\n- name: a\n  labels:\n    partitions: 3", 4, "could be a requirement"),
        ("topics:\n- partitions: 3", 2, "has no `name`"),
        ("topics:\n  a: 3", 2, "needs fields"),
        ("topics:\n  a:\n  defaults: {partitions: 3}", 3, "could be a requirement"),
        ("topics: [a]\ndefaults: {partitions: 3}", 2, "could be a requirement"),
        ("topics: [a]\ntopicPrefix: eu", 2, "could be a requirement"),
        ("topics: [a]\nkafka:\n  retention.ms: 5", 3, "could be a requirement"),
        ("topics: [a]\nsettings: {topics: {defaults: {partitions: 3}}}", 2, "has no field `partitions`"),
        ("topics: [a]\nsettings: {files: {topics: more.yaml}}", 2, "is not followed"),
    ] {
        refused(content, line, cause);
    }
}

#[test]
fn no_error_cites_another_value_of_a_values_file() {
    for (content, line, cause) in [
        ("password: hunter2\nprovisioning: {buckets: [x]}", 1, "no `kind`, `topics` or `provisioning.topics`"),
        ("provisioning:\n  topics: hunter2", 2, "needs a list"),
        ("provisioning:\n  topics: []\npassword: *hunter2", 3, "not valid YAML"),
        ("provisioning:\n  topics: []\npassword: \"hunter2", 3, "not valid YAML"),
        ("```yaml\nprovisioning:\n  password: hunter2\n```", 1, "Markdown fence"),
        ("topics: hunter2", 1, "needs a list"),
        ("topics:\n  password: hunter2", 2, "needs fields"),
    ] {
        refused(content, line, cause);
    }
    let file = file_with("provisioning:\n  topics: []\npassword: @hunter2");
    validate(&file).refuses(&format!("{}:3: ", file.display()), "not valid YAML").never_says("@");
    // Its first line looks like contract text.
    let file = file_with("password:hunter2\nprovisioning:\n  topics: []");
    validate(&file).run().exits(2).says_on_stderr(":2: is not valid YAML").never_says(PASSWORD);
}

#[test]
fn a_format_that_is_not_read_gets_one_line_that_names_it() {
    for (content, line, format) in [
        ("// Ours\nresource \"kafka_topic\" \"a\" {\n  name = \"hunter2\"\n}", 2, "Terraform"),
        ("module \"kafka\" {\n  values = <<END\nprovisioning:\nEND\n}", 1, "Terraform"),
        ("locals {\n  password = \"hunter2\"\n}", 1, "Terraform"),
        (r#"{"resource": {"kafka_topic": {"a": {"name": "hunter2"}}}}"#, 1, "Terraform"),
        (r#"{"terraform_version": "1.9.0", "outputs": {"key": "hunter2"}}"#, 1, "Terraform"),
        ("asyncapi: 1.2.0\ntopics: {a: {}}", 1, "AsyncAPI"),
        ("context: shop\nprojects:\n- name: till\n  topics: [{name: a}]", 1, "JulieOps"),
    ] {
        refused(content, line, format);
    }
    let folder = tempfile::tempdir().unwrap();
    let variables = folder.path().join("prod.tfvars");
    std::fs::write(&variables, "password = \"hunter2\"").unwrap();
    validate(&variables).refuses(&format!("{}:1: ", variables.display()), "Terraform").never_says(PASSWORD);
    validate(folder.path()).refuses("PREFLIGHT_TOPICS_FILE", "Terraform").never_says(PASSWORD);
}

#[test]
fn a_kafka_user_is_named_only_when_it_is_alone() {
    let folder = tempfile::tempdir().unwrap();
    let user = "apiVersion: kafka.strimzi.io/v1\nkind: KafkaUser\nmetadata: {name: till}";
    std::fs::write(folder.path().join("user.yaml"), user).unwrap();
    validate(folder.path()).refuses("PREFLIGHT_TOPICS_FILE", "the KafkaUser at").says("user.yaml:1");
    std::fs::write(folder.path().join("topics.yaml"), "topics: [a]").unwrap();
    assert_eq!(validate(folder.path()).run().exits(0).stdout, "a\n");
}

#[test]
fn contract_text_with_the_words_of_other_formats_is_still_text() {
    let content = "topics:2\nprovisioning:3\nresource \"meta\" # {\nterraform x.y=a{b\nasyncapi";
    let topics = "topics partitions=2\nprovisioning partitions=3\nresource\nmeta\nterraform x.y=a{b\nasyncapi\n";
    assert_eq!(understood(content), topics);
}
