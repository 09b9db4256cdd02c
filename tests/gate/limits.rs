//! Input past a limit is refused by name, under a cap on memory and processor time.

use crate::support::{file_with, validate};

#[track_caller]
fn refused(content: String, limit: &str) {
    let file = file_with(content);
    validate(&file).capped(64).run().exits(2).says_on_stderr(limit).says_on_stderr("1 mistake");
}

#[test]
fn twenty_thousand_topics_are_read_and_one_more_is_not() {
    let manifest =
        |number| format!("---\n{{apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {{name: t{number}}}}}\n");
    for topic in [manifest, |number| format!("t{number}:1:1\n")] {
        validate(&file_with((0..20_000).map(topic).collect::<String>()))
            .capped(64)
            .run()
            .exits(0)
            .says_on_stderr("valid: 20000 topics");
        refused((0..100_000).map(topic).collect(), "limit of 20,000 topics");
    }
}

#[test]
fn a_file_past_16_mib_is_refused() {
    refused("#".repeat((16 << 20) + 1), "limit of 16 MiB");
    validate("/dev/zero").capped(64).run().exits(2).says_on_stderr("limit of 16 MiB");
    let properties = validate("").env("PREFLIGHT_TOPICS", "a").env("KAFKA_PROPERTIES_FILE", "/dev/zero");
    properties.capped(64).run().exits(2).says_on_stderr("limit of 16 MiB");
}

#[test]
fn deep_nesting_is_refused() {
    refused(format!("a: {}", "[".repeat(1 << 20)), "64 levels");
    refused(format!("a:\n{}b", "- ".repeat(1 << 20)), "64 levels");
    refused((0..100).map(|level| format!("{}a:\n", " ".repeat(level))).collect(), "64 levels");
    refused(
        (1..100).fold("a0: &a0 x\n".to_owned(), |text, n| text + &format!("a{n}: &a{n} [*a{}]\n", n - 1)),
        "64 levels",
    );
}

#[test]
fn an_alias_bomb_is_refused() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    refused(
        (1..30).map(level).fold("kind: List\na0: &a0 x\n".to_owned(), |text, line| text + &line),
        "aliases expand past",
    );
    refused(format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(100_000)), "aliases expand past");
}

#[test]
fn a_properties_file_takes_memory_only_for_what_is_ours() {
    let with = |content: String| {
        let file = file_with(content);
        validate("").env("PREFLIGHT_TOPICS", "a").env("KAFKA_PROPERTIES_FILE", &file).capped(32).run()
    };
    with("a=b\n".repeat(400_000)).exits(0);
    with((0..400_000).map(|number| format!("ssl.{number}=x\n")).collect()).exits(2).says_on_stderr("limit of 500");
}

#[test]
fn defaults_are_limited_by_their_size_on_all_topics() {
    let file = file_with((0..20_000).map(|number| format!("t{number}\n")).collect::<String>());
    let with = |defaults: String| validate(&file).env("PREFLIGHT_DEFAULTS", defaults);
    let keys = |count| (0..count).map(|number| format!("vendor.key{number}=1 ")).collect::<String>();
    with(keys(12)).capped(96).run().exits(0).says_on_stderr("valid: 20000 topics");
    let items: Vec<_> = (0..100).map(|number| format!("{number}:1")).collect();
    let long_list = format!("leader.replication.throttled.replicas={}", items.join(","));
    for defaults in [keys(256), format!("vendor.note={}", "x".repeat(30_000)), long_list] {
        with(defaults).capped(64).refuses("PREFLIGHT_DEFAULTS", "limit of 320,000 values or 16 MiB");
    }
}
