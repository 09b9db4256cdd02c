//! Contracts as users have them: Strimzi files, folders and pasted lists.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::servers::Server;
use crate::support::{Gate, dev, file_with, gate, main_cluster, output_of, project_file, validate};

const SHOP: &str = include_str!("fixtures/shop.yaml");
const UNDERSTOOD: &str = "shop_Baskets partitions=4 replicas=3 cleanup.policy=compact,delete \
                          min.cleanable.dirty.ratio=0.0 retention.ms=86400000\nshop-receipts replicas=3\n";
const HEAD: &str = "apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata:\n  name: a\n";

#[track_caller]
fn understood(content: impl AsRef<[u8]>) -> String {
    validate(&file_with(content)).run().exits(0).stdout
}

#[test]
fn dev_builds_a_strimzi_file_and_check_then_passes_it() {
    let (kafka, file) = (main_cluster(), project_file("tests/gate/fixtures/shop.yaml"));
    dev(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", &file).run().exits(0);
    assert_eq!(kafka.shape("shop_Baskets"), (4, 3));
    assert!(kafka.overrides("shop_Baskets").contains(&"retention.ms=86400000".to_owned()));
    kafka.settle("shop_Baskets, shop-receipts");
    gate(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", &file).finds(0, &[]);

    let other = file_with("\nshop-receipts:7");
    let gate = gate(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", format!("{file}, {}", other.display()));
    gate.finds(1, &["mismatch shop-receipts"]).says(&format!("[from {}:2]", other.display()));
}

#[test]
fn validate_needs_no_address_and_contacts_none() {
    let (server, file) = (Server::silent(), file_with(SHOP));
    let gate = validate(&file).env("KAFKA_BOOTSTRAP_SERVERS", &server.address).env("PREFLIGHT_MODE", "dev");
    assert_eq!(gate.run().exits(0).says_on_stderr("valid: 2 topics").stdout, UNDERSTOOD);
    let report = gate.finds(0, &[]).report();
    assert_eq!((&report["ready"], &report["topics"][1]["status"]), (&false.into(), &"unchecked".into()));
    assert_eq!(report["contract"][1], "shop-receipts replicas=3");
    assert_eq!(server.connections(), 0);
    validate(&file).env("KAFKA_SECURITY_PROTOCOL", "SASL_SSL").refuses("KAFKA_SASL_MECHANISM", "is not set");
}

#[test]
fn however_a_file_was_saved_it_reads_the_same() {
    for text in [SHOP, UNDERSTOOD] {
        let wide = |unit: fn(u16) -> [u8; 2], text: String| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
        for content in [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.replace('\n', " \t\n").into_bytes(),
            text.trim_end().into(),
            format!("\u{feff}{text}").into_bytes(),
            wide(u16::to_le_bytes, format!("\u{feff}{text}")),
            wide(u16::to_be_bytes, format!("\u{feff}{text}")),
            format!("\u{feff}# one part\n\u{feff}{text}\x1a").into_bytes(),
            [b"# caf\xe9\n", text.as_bytes()].concat(),
        ] {
            assert_eq!(understood(content), UNDERSTOOD);
        }
    }
}

#[test]
fn utf_16_with_no_byte_order_mark_gets_the_line_that_converts_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("our team's topics.yaml");
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        std::fs::write(&file, SHOP.encode_utf16().flat_map(unit).collect::<Vec<_>>()).unwrap();
        let report = validate(&file).refuses("PREFLIGHT_TOPICS_FILE", "UTF-16 with no byte-order mark").report();
        let (_, line) = report["findings"][0]["message"].as_str().unwrap().split_once("with: ").unwrap();
        output_of(Command::new("sh").args(["-c", line]));
        assert_eq!(validate(folder.path()).run().exits(0).stdout, UNDERSTOOD);
    }
}

#[test]
fn a_latin_1_byte_in_a_value_is_never_taken_for_another_character() {
    let file = file_with(b"a vendor.note=caf\xe9");
    validate(&file).refuses(&format!("{}:1: ", file.display()), "save the file as UTF-8");
}

#[test]
fn lists_json_and_anchors_are_read() {
    let topic = serde_json::json!({
        "apiVersion": "kafka.strimzi.io/v1", "kind": "KafkaTopic", "spec": {"partitions": 2, "config": {"preallocate": true}},
        "metadata": {"name": "a", "uid": "1", "annotations": {"last-applied": "{\"kind\":\"KafkaTopic\",\"metadata\":{}}"}},
        "status": {"conditions": [{"type": "Ready"}], "topicName": "a"},
    });
    let list = serde_json::json!({"apiVersion": "v1", "items": [topic], "kind": "List", "metadata": {}});
    for text in [
        format!("{topic}"),
        format!("{list:#}").replace("  ", "\t"),
        format!("[\n{topic}\n]"),
        format!("apiVersion: v1\nitems:\n- {topic}\nkind: List\n"),
        format!(
            "{HEAD}status: {{x: &base {{partitions: 9, config: {{preallocate: true}}}}}}\nspec:\n  <<: *base\n  partitions: 02"
        ),
    ] {
        assert_eq!(understood(&text), "a partitions=2 preallocate=true\n", "{text}");
    }
    assert_eq!(understood(format!("{HEAD}spec:\n  config:\n")), "a\n");
}

#[test]
fn what_could_drop_a_requirement_is_refused_with_its_line() {
    let indented = HEAD.replace('\n', "\n    ");
    for (text, line, cause) in [
        (format!("{HEAD}spec:\n  partition: 3"), 6, "did you mean partitions?"),
        (format!("{HEAD}spec:\npartitions: 3"), 6, "has no field `partitions`"),
        (format!("{HEAD}  labels:\n    spec:\n      partitions: 3"), 6, "is inside labels"),
        (format!("{HEAD}  labels:\n    partitions: 3"), 6, "is inside labels"),
        (format!("{HEAD}status:\n  spec:\n    partitions: 3"), 6, "is inside status"),
        (format!("{HEAD}spec:\n  config:\n  retention.ms: 1"), 7, "spec has no field"),
        (format!("{HEAD}spec:\n  config:\n    optional: true"), 7, "not a topic config"),
        (format!("{HEAD}spec:\n  config:\n    retention.ms: 9.223372036854776e+18"), 7, "may have been rounded"),
        (format!("{HEAD}spec:\n  partitions:"), 6, "has no value"),
        (format!("{HEAD}spec:\n  partitions: 010"), 6, "octal"),
        (format!("{HEAD}spec:\n  partitions: !Ref n"), 6, "one plain value"),
        (format!("{HEAD}spec:\n  partitions: ${{N}}"), 6, "unexpanded placeholder"),
        (format!("{HEAD}spec:\n  partitions: {{{{ .Values.n }}}}"), 6, "unrendered template"),
        (format!("{{{{- if .Values.on }}}}\n{HEAD}"), 1, "unrendered template"),
        (format!("{HEAD}spec:\n\tpartitions: 3"), 6, "not valid YAML"),
        (format!("{HEAD}{HEAD}"), 5, "stands twice"),
        (HEAD.replace("kafka.strimzi.io", "kafka.example.org"), 1, "which is not read"),
        (HEAD.replace("KafkaTopic", "Topic"), 2, "is not read"),
        (format!("kind: Template\nobjects:\n  - {indented}"), 3, "inside another resource"),
        (format!("kind: ConfigMap\ndata:\n  a: |\n    {indented}"), 4, "inside another resource"),
        (format!("```yaml\n{HEAD}```"), 1, "Markdown fence"),
        ("queues:\n  - name: a".to_owned(), 1, "no `kind`"),
    ] {
        let file = file_with(text);
        validate(&file).refuses(&format!("{}:{line}: ", file.display()), cause);
    }
    // These are reported twice.
    for (text, line, cause) in [
        (format!("{HEAD}  spec:\n    partitions: 3"), 5, "metadata has no field `spec`"),
        (HEAD.replace(": ", ":\u{a0}"), 1, "no-break space"),
    ] {
        let file = file_with(text);
        validate(&file).refuses_with(2, &format!("{}:{line}: ", file.display()), cause);
    }
    let no_topic = file_with("kind: Deployment");
    validate(&no_topic).env("PREFLIGHT_TOPICS", "a").refuses("PREFLIGHT_TOPICS_FILE", "names no topic");
    validate("").env("PREFLIGHT_TOPICS", HEAD).refuses("PREFLIGHT_TOPICS", "holds a manifest");
}

#[test]
fn each_file_of_a_mounted_folder_is_read_once() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    validate(folder.path()).refuses("PREFLIGHT_TOPICS_FILE", "names no topic");
    for (name, content) in [
        ("..new/shop.yaml", SHOP),
        ("..new/team/more", "z"),
        ("..old/shop.yaml", "stale"),
        ("README.md", "Our topics"),
        ("OWNERS", "team"),
    ] {
        std::fs::create_dir_all(at(name).parent().unwrap()).unwrap();
        std::fs::write(at(name), content).unwrap();
    }
    for (link, target) in
        [("..data", "..new"), ("shop.yaml", "..data/shop.yaml"), ("team", "..data/team"), ("loop", ".")]
    {
        symlink(target, at(link)).unwrap();
    }
    assert_eq!(validate(folder.path()).run().exits(0).stdout, format!("{UNDERSTOOD}z\n"));
    std::fs::write(at("team/more"), "z:0").unwrap();
    validate(folder.path()).run().exits(2).says_on_stderr("team/more:1").says_on_stderr("1 mistake");
}

#[test]
fn a_pasted_kafka_create_topics_line_equals_the_clean_one() {
    for text in [
        "a:1:1,b:2:1:compact",
        "a:1:1,\n  b:2:1:compact,\n",
        "a:1:1,\r\nb:2:1:compact\r",
        "\"a:1:1,b:2:1:compact\"",
        "[\"a:1:1\", \"b:2:1:compact\"]",
    ] {
        let ran = Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", text).run().exits(0);
        assert_eq!(
            ran.stdout, "a partitions=1 replicas=1\nb partitions=2 replicas=1 cleanup.policy=compact\n",
            "{text}"
        );
    }
}

#[test]
fn no_file_of_a_folder_is_dropped_or_printed_by_mistake() {
    let beside_a_topic = |name: &str, content: &str| {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in [("orders", "orders"), ("login", "first"), (name, content)] {
            std::fs::write(folder.path().join(name), content).unwrap();
        }
        let named = if name == "login" { folder.path().join(name) } else { "".into() };
        validate(folder.path()).env("KAFKA_OTHER_FILE", named).run()
    };
    for name in ["license.yaml", "readme.json", "license", "password-resets.yaml"] {
        assert!(beside_a_topic(name, HEAD).exits(0).stdout.lines().any(|line| line == "a"), "{name}");
    }
    beside_a_topic("rendered.yaml", "\n").exits(2).says_on_stderr("rendered.yaml is empty");
    for name in ["password", "client.properties", "login"] {
        beside_a_topic(name, "hunter2").exits(2).says_on_stderr("looks like credentials").never_says("hunter2");
    }
}
