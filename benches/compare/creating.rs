//! From an empty cluster to the first write: `dev` against one `kafka-topics.sh` run for each topic.

use std::process::Command;
use std::time::Instant;

use crate::speed::{THREE, create};
use crate::support::{Kafka, file_with, output_of};
use crate::tools::{Tool, time};

const TOPICS: usize = 100;

pub fn hundred_topics() {
    let kafka = Kafka::start(&["--set", "auto.create.topics.enable=false"]);
    create(&kafka, THREE);
    write_to(&kafka, "a");

    until_first_write(&kafka, "dev", |names| {
        let contract: Vec<_> = names.iter().map(|name| format!("{name}:3:3:2")).collect();
        time(Tool::Gate.command(&kafka.bootstrap, &contract.join(";"), 60).env("PREFLIGHT_MODE", "dev"));
    });
    until_first_write(&kafka, "kafka-topics", |names| {
        for name in names {
            let shape = "--partitions 3 --replication-factor 3 --config min.insync.replicas=2";
            kafka.tool("topics", &format!("--create --topic {name} {shape}"));
        }
    });
}

/// The write goes to the topic that was asked for last.
fn until_first_write(kafka: &Kafka, tool: &str, create_all: impl Fn(&[String])) {
    let names: Vec<_> = (0..TOPICS).map(|number| format!("{tool}-{number}")).collect();
    let began = Instant::now();
    create_all(&names);
    write_to(kafka, &names[TOPICS - 1]);
    println!("{tool:12} {TOPICS} topics, and the first write: {:.1} s", began.elapsed().as_secs_f64());
    let listing = kafka.listing();
    assert!(names.iter().all(|name| listing.contains_key(name)));
}

fn write_to(kafka: &Kafka, topic: &str) {
    let record = file_with("first");
    output_of(Command::new("kcat").args(["-P", "-X", "acks=all", "-b", &kafka.bootstrap, "-t", topic]).arg(&record));
}
