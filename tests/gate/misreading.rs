//! Input that could be taken for another contract than the one that was meant.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{file_with, output_of, project_file, validate};

fn manifest(name: &str, partitions: u32) -> String {
    format!(
        "apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata:\n  name: {name}\nspec:\n  partitions: {partitions}\n"
    )
}

fn config_map(text: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\ndata:\n  file.yaml: |\n    {}\n", text.replace('\n', "\n    "))
}

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        fs::write(folder.path().join(name), content).unwrap();
    }
    folder
}

#[track_caller]
fn understood(content: &str) -> String {
    validate(&file_with(content)).run().exits(0).stdout
}

#[test]
fn a_name_with_a_leading_dash_is_read_in_quotes_and_at_the_start_of_a_line() {
    assert_eq!(understood("-a partitions=1 '-b'\n--c"), "-a partitions=1\n-b\n--c\n");
}

#[test]
fn what_some_broker_accepts_is_accepted_and_reads_back() {
    let printed = "a cleanup.policy=\"\" compression.type=none delete.retention.ms=-1 \
                   leader.replication.throttled.replicas=\"\" segment.bytes=2147483648 segment.ms=-1\n";
    let written = "a cleanup.policy='' leader.replication.throttled.replicas=[] segment.ms=-1 delete.retention.ms=-1 \
                   compression.type=none segment.bytes=2GiB";
    assert_eq!(understood(written), printed);
    assert_eq!(understood(printed), printed);
    for empty in ["\"\"", "[]"] {
        let resource = format!("{}  config:\n    cleanup.policy: {empty}", manifest("a", 1));
        assert_eq!(understood(&resource), "a partitions=1 cleanup.policy=\"\"\n");
    }
}

#[test]
fn stray_files_give_no_topics_and_the_report_says_what_was_read() {
    let folder = folder_with(&[
        ("NOTES.txt", "ask the team"),
        ("VERSION", "v2"),
        ("more", "audit"),
        ("topics.txt", "orders:3"),
        ("topics.txt.orig", "stale"),
    ]);
    let ran = validate(folder.path()).run().exits(0);
    let ran = ran.says_on_stderr("read more, topics.txt; passed over NOTES.txt, VERSION, topics.txt.orig");
    assert_eq!(ran.says_on_stderr("taken as topics: more (audit)\n").stdout, "audit\norders partitions=3\n");
    fs::write(folder.path().join("owners.csv"), "topic,owner\norders,shop").unwrap();
    validate(folder.path()).refuses("PREFLIGHT_TOPICS_FILE", "owners.csv is CSV, not a contract");
}

#[test]
fn a_kustomization_that_can_change_a_topic_must_be_built_first() {
    let with = |field: &str| {
        let kustomization = format!("kind: Kustomization\n{field}");
        let topic = manifest("a", 1);
        let files = [("kustomization.yaml", &*kustomization), ("a.yaml", &topic), ("app.yaml", "kind: Deployment")];
        validate(folder_with(&files).path()).run()
    };
    for field in [
        "namePrefix: prod-",
        "nameSuffix: -v2",
        "components: [../big]",
        "patches: [{path: p.json, target: {kind: KafkaTopic}}]",
        "patches: [{path: p.json, target: {kind: Kafka.*}}]",
        "patchesJson6902: [{path: p.json, target: {name: a}}]",
        "patches: [{patch: 'kind: KafkaTopic'}]",
        "patches: [{path: ../elsewhere.yaml}]",
        "patchesStrategicMerge: [a.yaml]",
        "replacements: [{targets: [{select: {kind: KafkaTopic}}]}]",
        "replacements: [{path: r.yaml}]",
    ] {
        with(field).exits(2).says_on_stderr("kustomization.yaml:2").says_on_stderr("build it first");
    }
    for field in [
        "namePrefix: ''",
        "patches: [{path: p.json, target: {kind: Deployment}}, {path: ./app.yaml}, {patch: 'kind: Service'}]",
        "replacements: [{source: {kind: KafkaTopic}, targets: [{select: {kind: Deployment}}]}]",
    ] {
        assert_eq!(with(field).exits(0).stdout, "a partitions=1\n", "{field}");
    }
    validate(project_file("deploy/kubernetes/strimzi")).run().exits(0).says_on_stderr("valid: 2 topics");
}

#[test]
fn a_config_map_may_mention_or_copy_a_topic_but_not_hide_one() {
    let topic = manifest("a", 1);
    let mention = config_map("spec:\n  watch: {kind: KafkaTopic}\n  label: [metadata, name]");
    for other in [mention, config_map(&topic)] {
        assert_eq!(understood(&format!("{other}---\n{topic}")), "a partitions=1\n");
        assert_eq!(understood(&format!("{topic}---\n{other}")), "a partitions=1\n");
    }
    for hidden in [format!("{topic}---\n{}", manifest("b", 1)), manifest("a", 2), config_map(&manifest("b", 1))] {
        let file = file_with(format!("{}---\n{topic}", config_map(&hidden)));
        validate(&file).run().exits(2).says_on_stderr("inside another resource");
    }
}

#[test]
fn a_managed_resource_stands_in_place_of_an_unmanaged_one() {
    let old = manifest("a\n  annotations: {strimzi.io/managed: \"false\"}", 3);
    let new = format!("{}  topicName: a\n", manifest("renamed", 6));
    for (first, second) in [(&old, &new), (&new, &old)] {
        let folder = folder_with(&[("1.yaml", first), ("2.yaml", second)]);
        let ran = validate(folder.path()).run().exits(0).says_on_stderr("in place of the unmanaged one for a (");
        assert_eq!(ran.stdout, "a partitions=6\n");
    }
    assert_eq!(understood(&old), "a partitions=3\n");
}

#[test]
fn the_strimzi_manifest_trusts_the_whole_mounted_folder() {
    let deployment = fs::read_to_string(project_file("deploy/kubernetes/strimzi/deployment.yaml")).unwrap();
    assert!(deployment.contains("value: /cluster-ca\n"));
    let mount = tempfile::tempdir().unwrap();
    let real = mount.path().join("..2026_01_01");
    fs::create_dir(&real).unwrap();
    let script = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=ca -keyout /dev/null \
                  -out ca.crt && printf example >ca.password && \
                  openssl pkcs12 -export -nokeys -in ca.crt -passout file:ca.password -out ca.p12";
    output_of(Command::new("sh").args(["-c", script]).current_dir(&real));
    symlink("..2026_01_01", mount.path().join("..data")).unwrap();
    for name in ["ca.crt", "ca.p12", "ca.password"] {
        symlink(format!("..data/{name}"), mount.path().join(name)).unwrap();
    }
    let gate = validate("").env("PREFLIGHT_TOPICS", "a").env("KAFKA_SECURITY_PROTOCOL", "SSL");
    gate.env("KAFKA_SSL_CA_LOCATION", mount.path()).run().exits(0);
}
