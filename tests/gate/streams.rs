//! `access=create`, beside a real Kafka Streams application with a store and a repartition topic.

use crate::support::application::Application;
use crate::support::secured::secured_cluster;
use crate::support::{Gate, Ran, dev, eventually};

const UNPROVEN: &str = "Create is not proven";

/// `CountValues.java`, before its first deployment.
struct Streams {
    application: Application,
    repartition: String,
    changelog: String,
    contract: String,
}

impl Streams {
    /// It may use its group, and read and write its topics. Its input has two partitions and one record.
    fn new(name: &'static str) -> Self {
        let input = format!("{name}-input");
        let repartition = format!("{name}-values-repartition");
        let changelog = format!("{name}-counts-changelog");
        let contract = format!(
            "{input} group.id={name} copartition=j
             {repartition} access=read,write,create copartition=j
             {changelog} access=read,write,create copartition=j"
        );
        secured_cluster().create(&input, 2, 1);
        secured_cluster().write_and_read(&input, 3);
        let application = Application::new(name);
        application.allow(&format!("--operation Read --topic {name}- --group {name} --resource-pattern-type prefixed"));
        application.allow(&format!("--operation Write --topic {name}- --resource-pattern-type prefixed"));
        application.comes_to(&contract, &[]);
        Self { application, repartition, changelog, contract }
    }

    fn allow_create_on_its_topics(&self) {
        let name = self.application.name;
        self.application.allow(&format!("--operation Create --topic {name}- --resource-pattern-type prefixed"));
        self.comes_to_prove_create();
    }

    fn comes_to_prove_create(&self) {
        eventually("Create is proven", || {
            let ran = self.strict_gate().run();
            ran.code == Some(0) && !ran.stdout.contains(UNPROVEN)
        });
    }

    fn gate(&self) -> Gate {
        self.application.gate(&self.contract)
    }

    fn strict_gate(&self) -> Gate {
        self.gate().env("PREFLIGHT_STRICT", "true")
    }

    fn run(&self) -> String {
        let state = tempfile::tempdir().unwrap();
        self.application.run("CountValues", &[self.application.name, state.path().to_str().unwrap()])
    }

    #[track_caller]
    fn fails_with(&self, cause: &str) {
        let printed = self.run();
        assert!(printed.starts_with("failed") && printed.contains(cause), "{printed}");
    }

    #[track_caller]
    fn has_no_internal_topic(&self) {
        let listing = secured_cluster().listing();
        assert!(!listing.contains_key(&self.repartition) && !listing.contains_key(&self.changelog), "{listing:?}");
    }

    #[track_caller]
    fn creates_its_topics_and_counts(&self) {
        self.has_no_internal_topic();
        assert_eq!(self.run(), "counted xxx=1\n");
        assert_eq!(secured_cluster().shape(&self.repartition), (2, 1));
        assert_eq!(secured_cluster().shape(&self.changelog), (2, 1));
    }
}

#[track_caller]
fn note_on_create(ran: &Ran) -> String {
    let report = ran.report();
    let mut notes = report["notes"].as_array().unwrap().iter().map(|note| note.as_str().unwrap());
    notes.find(|note| note.starts_with(UNPROVEN)).unwrap_or_else(|| panic!("no note on Create:\n{ran}")).to_owned()
}

#[test]
fn the_first_deployment_passes_and_so_does_the_next() {
    let streams = Streams::new("debut");
    streams.allow_create_on_its_topics();
    streams.gate().finds(0, &[]);
    streams.strict_gate().finds(0, &[]);
    streams.creates_its_topics_and_counts();
    streams.strict_gate().finds(0, &[]).never_says(UNPROVEN);
}

#[test]
fn a_changelog_with_the_wrong_partition_count_fails() {
    let streams = Streams::new("resized");
    streams.allow_create_on_its_topics();
    secured_cluster().create(&streams.changelog, 1, 1);
    streams.gate().finds(1, &["mismatch resized-counts-changelog"]).says("needs 2 like resized-input");
    streams.fails_with("resized-counts-changelog has invalid partitions");
}

#[test]
fn a_missing_create_acl_is_a_note_until_the_cluster_shows_its_operations() {
    let streams = Streams::new("barred");
    let note = note_on_create(&streams.strict_gate().finds(0, &[]));
    let acl = "--add --allow-principal User:barred --operation Create \
               --topic barred-values-repartition --topic barred-counts-changelog";
    assert!(note.contains("kafka-acls.sh") && note.contains(acl), "{note}");

    streams.application.allow("--operation Describe --cluster");
    let denials = ["denied barred-values-repartition", "denied barred-counts-changelog"];
    streams.application.comes_to(&streams.contract, &denials);
    let ran = streams.gate().finds(4, &denials).says("lacks Create").never_says(UNPROVEN);
    streams.fails_with("TopicAuthorizationException");
    streams.has_no_internal_topic();

    ran.run_commands(2);
    streams.comes_to_prove_create();
}

#[test]
fn create_on_the_cluster_is_never_a_failure() {
    let streams = Streams::new("trusted");
    streams.application.allow("--operation Create --cluster");
    streams.strict_gate().finds(0, &[]).says(UNPROVEN);

    streams.application.allow("--operation Describe --cluster");
    eventually("the cluster's operations show", || !streams.strict_gate().finds(0, &[]).stdout.contains(UNPROVEN));
    streams.creates_its_topics_and_counts();
}

#[test]
fn dev_leaves_a_topic_for_the_application_to_create() {
    let kafka = secured_cluster();
    let contract = "left-input:2 copartition=j; left-changelog access=read,write,create copartition=j retention.ms=1h";
    assert_eq!(dev(&kafka.bootstrap, contract).finds(0, &[]).changes(), ["create left-input true"]);
    assert_eq!(kafka.shape("left-input"), (2, 1));
    assert!(!kafka.listing().contains_key("left-changelog"));
}
