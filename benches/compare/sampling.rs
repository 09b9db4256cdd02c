//! What `audit` costs on a wide topic of large batches.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{Kafka, file_with, output_of};
use crate::tools::{Tool, peak_memory, time};
use crate::{median, millis};

const PARTITIONS: i32 = 100;
/// With their keys, this many values nearly fill the 1 MiB that a broker allows a batch.
const RECORDS_PER_BATCH: i32 = 200;
const VALUE_SIZE: usize = 5200;
const MAX_PEAK_MIB: f64 = 32.0;

pub fn audit() {
    let kafka = Kafka::start(&[]);
    kafka.create("wide", PARTITIONS, 1);
    let value = "v".repeat(VALUE_SIZE);
    for partition in 0..PARTITIONS {
        let lines = (0..RECORDS_PER_BATCH).map(|number| format!("{partition}-{number}:{value}\n"));
        let records = file_with(lines.collect::<String>());
        let mut kcat = Command::new("kcat");
        kcat.args(["-P", "-b", &kafka.bootstrap, "-t", "wide", "-K:", "-p", &partition.to_string()]);
        kcat.args(["-X", "batch.size=1048576", "-X", "message.max.bytes=1048576", "-X", "linger.ms=10000"]);
        output_of(kcat.args(["-X", &format!("batch.num.messages={RECORDS_PER_BATCH}"), "-l"]).arg(&records));
    }
    let mut gate = Tool::Gate.command(&kafka.bootstrap, "wide", 120);
    gate.arg("audit").env("PREFLIGHT_OUTPUT", "json");
    let report: Value = serde_json::from_str(&output_of(gate.stdout(Stdio::piped()))).unwrap();
    assert_eq!(report["topics"][0]["sampled"], PARTITIONS * RECORDS_PER_BATCH, "{report}");

    gate.stdout(Stdio::null());
    let time = millis(median((0..5).map(|_| time(&mut gate)).collect()));
    let peak = (0..3).map(|_| peak_memory(&gate)).max().unwrap() as f64 / 1024.0;
    println!("audit of {PARTITIONS} partitions, each with a batch of 1 MiB: {time:.0} ms, {peak:.1} MiB at the peak");
    assert!(peak < MAX_PEAK_MIB);
}
