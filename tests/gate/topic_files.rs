//! The Kubernetes resources of other products as contracts.

use std::fs;

use crate::support::{dev, file_with, gate, main_cluster, validate};

const JIKKOU_LIST: &str = "apiVersion: kafka.jikkou.io/v1\nkind: KafkaTopicList\n";

/// A resource named `a`, whose `spec` begins on line 5.
fn resource(group: &str, kind: &str, spec: &str) -> String {
    format!("apiVersion: {group}/v1\nkind: {kind}\nmetadata: {{name: a}}\nspec:\n  {}\n", spec.replace('\n', "\n  "))
}

fn jikkou(spec: &str) -> String {
    resource("kafka.jikkou.io", "KafkaTopic", spec)
}

fn redpanda(spec: &str) -> String {
    resource("cluster.redpanda.com", "Topic", spec)
}

fn config_map(name: &str, data: &str) -> String {
    format!("---\napiVersion: core.jikkou.io/v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata: {{{data}}}\n")
}

#[track_caller]
fn understood(content: &str) -> String {
    validate(&file_with(content)).run().exits(0).stdout
}

#[test]
fn each_product_states_the_same_topic_in_its_own_fields() {
    let crossplane = |group| {
        let spec =
            "deletionPolicy: Orphan\nforProvider: {partitions: 4, replicationFactor: 2, config: {segment.ms: 9}}";
        resource(group, "Topic", spec).replace("name: a", "name: a, annotations: {crossplane.io/external-name: B}")
    };
    let kafka_topic = |group, spec| resource(group, "KafkaTopic", spec);
    for text in [
        kafka_topic("eventstreams.ibm.com", "topicName: B\npartitions: 4\nreplicas: 2\nconfig: {segment.ms: '9'}"),
        kafka_topic(
            "platform.confluent.io",
            "name: B\npartitionCount: 4\nreplicas: 2\nconfigs: {segment.ms: '9'}\nkafkaRest: {endpoint: <url>}",
        ) + "status: {partitionCount: 1, replicas: 1}",
        redpanda(
            "overwriteTopicName: B\npartitions: 4\nreplicationFactor: 2\nadditionalConfig: {segment.ms: '9'}\n\
             cluster: {clusterRef: {name: main}}",
        ),
        kafka_topic("aiven.io", "project: p\ntopicName: B\npartitions: 4\nreplication: 2\nconfig: {segment_ms: 9}"),
        kafka_topic(
            "kafka.banzaicloud.io",
            "clusterRef: {name: main}\nname: B\npartitions: 4\nreplicationFactor: 2\nconfig: {segment.ms: '9'}",
        ),
        crossplane("topic.kafka.crossplane.io"),
        crossplane("topic.kafka.m.crossplane.io"),
        jikkou("partitions: 4\nreplicas: 2\nconfigs: {segment.ms: 9}").replace("name: a", "name: B"),
    ] {
        assert_eq!(understood(&text), "B partitions=4 replicas=2 segment.ms=9\n", "{text}");
    }
}

#[test]
fn a_count_of_minus_one_requires_nothing_where_the_product_says_so() {
    assert_eq!(understood(&jikkou("partitions: 2\nreplicas: -1")), "a partitions=2\n");
    assert_eq!(understood(&resource("kafka.banzaicloud.io", "KafkaTopic", "partitions: -1")), "a\n");
    let file = file_with(resource("kafka.strimzi.io", "KafkaTopic", "partitions: -1"));
    validate(&file).refuses(&format!("{}:5: ", file.display()), "partitions");
}

#[test]
fn a_config_map_wins_over_a_topics_own_configs_wherever_it_stands() {
    let topic = jikkou("configMapRefs: [brief]\nconfigs: {retention.ms: 1, segment.ms: 2}");
    let brief = config_map("brief", "retention.ms: 3, cleanup.policy: [compact]");
    let expected = "a cleanup.policy=compact retention.ms=3 segment.ms=2\n";
    assert_eq!(understood(&format!("{topic}{brief}")), expected);
    assert_eq!(understood(&format!("{brief}{brief}---\n{topic}")), expected);

    let folder = tempfile::tempdir().unwrap();
    let (first, second) = (folder.path().join("a.yaml"), folder.path().join("b.yaml"));
    fs::write(&first, topic).unwrap();
    fs::write(&second, brief).unwrap();
    assert_eq!(validate(folder.path()).run().exits(0).stdout, expected);
    let both = format!("{},{}", first.display(), second.display());
    assert_eq!(validate(&both).run().exits(0).stdout, expected);
    validate(&second).run().exits(2);
}

#[test]
fn what_is_not_a_topics_own_is_never_printed() {
    let unused = config_map("login", "password: hunter2, pin: 01234567, nested: {a: hunter2}");
    let ran = validate(&file_with(jikkou("partitions: 1") + &unused)).run().exits(0);
    assert!(!ran.to_string().contains("hunter2"), "{ran}");
    let file = file_with(redpanda("kafkaApiSpec: {password: hunter2, partitions: 3}\ntoken: hunter2"));
    let ran = validate(&file).refuses_with(2, &format!("{}:", file.display()), "check its indentation");
    assert!(!ran.to_string().contains("hunter2"), "{ran}");
}

#[test]
fn a_topic_that_jikkou_deletes_is_not_required() {
    let item = |name, delete| format!("- metadata: {{name: {name}, annotations: {{jikkou.io/delete: {delete}}}}}\n");
    let items = format!("items:\n{}{}- metadata: {{name: c}}\n", item("a", "'true'"), item("b", "false"));
    assert_eq!(understood(&format!("{JIKKOU_LIST}{items}")), "b\nc\n");
    let deleted = "metadata: {annotations: {jikkou.io/delete: true}}\n";
    assert_eq!(understood(&format!("{JIKKOU_LIST}{deleted}{items}")), "b\n");
    validate(&file_with(format!("{JIKKOU_LIST}items:\n{}", item("a", "true")))).run().exits(2);
}

#[test]
fn what_is_not_understood_is_refused_with_its_line() {
    let crossplane = |spec| resource("topic.kafka.crossplane.io", "Topic", spec);
    let nested = redpanda("partitions: 3").replace('\n', "\n    ");
    let refers = jikkou("configMapRefs: [m]");
    for (text, line, cause) in [
        (resource("platform.confluent.io", "KafkaTopic", "partitions: 3"), 5, "spec has no field `partitions`"),
        (resource("aiven.io", "KafkaTopic", "authSecretRef:\n  topicName: b"), 6, "is inside authSecretRef"),
        (resource("aiven.io", "KafkaTopic", "config: {retension_ms: 1}"), 5, "did you mean retention.ms?"),
        (resource("pubsub.example.org", "Topic", "region: north"), 2, "Redpanda"),
        (redpanda("cluster:\n  clusterRef:\n    partitions: '3'"), 7, "is inside cluster"),
        (crossplane("partitions: 3"), 5, "spec has no field"),
        (crossplane("forProvider:\n  replicas: 3"), 6, "forProvider has no field"),
        (format!("kind: Composition\nresources:\n  - {nested}"), 3, "inside another resource"),
        (format!("kind: ConfigMap\ndata:\n  a: |\n    {nested}"), 4, "inside another resource"),
        (format!("kind: Template\nobjects:\n- {{{}items: []}}", JIKKOU_LIST.replace('\n', ", ")), 3, "inside another"),
        ("kind: Kustomization\npatches:\n- {path: p.yaml, target: {kind: Topic}}".to_owned(), 3, "build it first"),
        (refers.clone(), 5, "no file has a core.jikkou.io ConfigMap named `m`"),
        (refers.clone() + &config_map("m", "x.y: 1") + &config_map("m", "x.y: 2"), 5, "has other data"),
        (refers.clone() + &config_map("m", "x.y: {a: 1}"), 10, "one plain value"),
        (refers.clone() + &config_map("m", "partitions: 1"), 10, "not a topic config"),
        (refers + &config_map("m", "") + "x.y: 1", 11, "a ConfigMap has no field"),
        (jikkou("configMapRefs: [m, n]") + &config_map("m", "x.y: 1") + &config_map("n", "x.y: 2"), 15, "both"),
        (jikkou("configs: {x.y: '{% if big %}1{% endif %}'}"), 5, "unrendered"),
        (JIKKOU_LIST.replace("List", "list") + "items: [{metadata: {name: a}}]", 2, "is not read"),
        (jikkou("configMapRefs: m"), 5, "needs a list"),
        (jikkou("").replace("name: a", "name: a, annotations: {jikkou.io/delete: maybe}"), 3, "true or false"),
        (format!("{JIKKOU_LIST}spec: {{topics: []}}"), 3, "has no field `spec`"),
        (format!("{JIKKOU_LIST}items:\n- spec: {{partitions: 1}}"), 4, "has no metadata.name"),
        (format!("{JIKKOU_LIST}items:\n- kind: KafkaUser"), 4, "a document of its own"),
        (format!("{JIKKOU_LIST}items:\n{{% for a in b %}}\n- metadata: {{name: a}}\n{{% endfor %}}"), 4, "unrendered"),
        (format!("{{% set n = 3 %}}\n{}", jikkou("partitions: 1")), 1, "unrendered"),
        (jikkou("partitions: 1\n{% if big %}\nreplicas: 3\n{% endif %}"), 6, "unrendered"),
    ] {
        let file = file_with(text);
        validate(&file).refuses(&format!("{}:{line}: ", file.display()), cause);
    }
    validate("").env("PREFLIGHT_TOPICS", redpanda("partitions: 3")).refuses("PREFLIGHT_TOPICS", "holds a manifest");
}

#[test]
fn references_cannot_multiply_a_config_map_past_the_limit() {
    let item = |number| format!("- {{metadata: {{name: t{number}}}, spec: {{configMapRefs: [m]}}}}\n");
    let items: String = (0..2000).map(item).collect();
    let data = format!("leader.replication.throttled.replicas: '{}'", ["0:1"; 200].join(","));
    let file = file_with(format!("{JIKKOU_LIST}items:\n{items}{}", config_map("m", &data)));
    validate(&file).refuses(&format!("{}:1604: ", file.display()), "limit of 320,000 values");
}

#[test]
fn dev_builds_a_jikkou_topic_and_a_redpanda_resource_is_checked_against_it() {
    let kafka = main_cluster();
    let topic = jikkou("partitions: 2\nreplicas: 3\nconfigMapRefs: [hour]\nconfigs: {retention.ms: 1}");
    let file = file_with(topic.replace("name: a", "name: jikkou-made") + &config_map("hour", "retention.ms: 3600000"));
    dev(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", file.display().to_string()).run().exits(0);
    assert_eq!(kafka.shape("jikkou-made"), (2, 3));
    assert!(kafka.overrides("jikkou-made").contains(&"retention.ms=3600000".to_owned()));
    kafka.settle("jikkou-made");

    let other = file_with(redpanda("overwriteTopicName: jikkou-made\npartitions: 5"));
    let gate = gate(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", other.display().to_string());
    gate.finds(1, &["mismatch jikkou-made"]);
}
