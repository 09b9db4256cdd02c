//! Sampling is safe: it is bounded, prints no record, needs Read, and happens only when it is asked for.

use std::io::Write;
use std::process::Command;

use kafka_protocol::messages::{ApiKey, FetchResponse};
use lz4_flex::frame::{BlockSize, FrameEncoder, FrameInfo};

use crate::support::secured::{PASSWORD, secured_cluster, with_password};
use crate::support::sidecar::Sidecar;
use crate::support::{Gate, Kafka, Proxy, eventually, file_with, gate, main_cluster, other_cluster, output_of};

const MIB: usize = 1 << 20;
/// The same as for the other faults.
const MEMORY_CAP_MIB: usize = 48;
/// Every key and value holds it.
const MARK: &str = "private";

/// Lines of `key:value`.
pub fn keyed_records(count: usize) -> String {
    (0..count).map(|number| format!("{MARK}-key-{number}:{MARK}-value-{number}\n")).collect()
}

/// Writes with kcat, whose partitioner is crc32.
pub fn produce(kafka: &Kafka, topic: &str, options: &[&str], records: &str) {
    let file = file_with(records);
    let mut kcat = Command::new("kcat");
    output_of(kcat.args(["-P", "-b", &kafka.bootstrap, "-t", topic, "-K:"]).args(options).arg("-l").arg(&file));
}

fn create_filled(topic: &str, partitions: i32) {
    main_cluster().create(topic, partitions, 3);
    produce(main_cluster(), topic, &[], &keyed_records(100));
}

/// Replaces the records of each partition in a Fetch reply.
fn rewriting(rewrite: impl Fn(&[u8]) -> Vec<u8> + Send + Sync + 'static) -> Proxy {
    Proxy::start(main_cluster(), move |exchange| {
        exchange.edit(ApiKey::Fetch, |reply: &mut FetchResponse| {
            for partition in reply.responses.iter_mut().flat_map(|topic| &mut topic.partitions) {
                partition.records = Some(rewrite(partition.records.as_deref().unwrap_or_default()).into());
            }
        })
    })
}

fn flip_last_byte(records: &[u8]) -> Vec<u8> {
    let mut records = records.to_vec();
    if let Some(last) = records.last_mut() {
        *last ^= 1;
    }
    records
}

/// Both `partitioner=` and `audit` give this cause, under the cap on memory.
#[track_caller]
fn cannot_sample(bootstrap: &str, topic: &str, cause: &str) {
    let check = gate(bootstrap, &format!("{topic} partitioner=crc32")).capped(MEMORY_CAP_MIB);
    for gate in [check.clone(), check.args(&["audit"])] {
        gate.finds(1, &[&format!("unverifiable {topic}")]).says(cause).never_says(MARK);
    }
}

/// A batch at offset 0, with a valid checksum.
fn batch(codec: i16, count: usize, records: &[u8]) -> Vec<u8> {
    let count = count as i32;
    let checked =
        [&codec.to_be_bytes()[..], &(count - 1).to_be_bytes(), &[0; 30], &count.to_be_bytes(), records].concat();
    let (length, checksum) = (checked.len() as u32 + 9, crc32c::crc32c(&checked));
    [&[0; 8][..], &length.to_be_bytes(), &[0, 0, 0, 0, 2], &checksum.to_be_bytes(), &checked].concat()
}

/// The start of a record that 1 MiB of zeros completes: its length, three zero fields, a null key and the value's length.
const RECORD_HEAD: &[u8] = b"\x8e\x80\x80\x01\0\0\0\x01\xfe\xff\x7f";

fn large_record() -> Vec<u8> {
    [RECORD_HEAD, &vec![0; MIB]].concat()
}

fn gzip_bomb(count: usize) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(&large_record()).unwrap();
    batch(1, count, &encoder.finish().unwrap().repeat(count))
}

fn snappy_bomb(count: usize) -> Vec<u8> {
    let block = snap::raw::Encoder::new().compress_vec(&large_record()).unwrap();
    let blocks = crate::support::proxy::framed(&block).repeat(count);
    batch(2, count, &[&b"\x82SNAPPY\0\0\0\0\x01\0\0\0\x01"[..], &blocks].concat())
}

fn lz4_bomb(count: usize) -> Vec<u8> {
    let mut encoder = FrameEncoder::with_frame_info(FrameInfo::new().block_size(BlockSize::Max4MB), Vec::new());
    encoder.write_all(&large_record()).unwrap();
    let frame = encoder.finish().unwrap();
    let (header, rest) = frame.split_at(7);
    let (block, end_mark) = rest.split_at(rest.len() - 4);
    batch(3, count, &[header, &block.repeat(count), end_mark].concat())
}

/// It has the widest window that the gate accepts.
fn zstd_bomb(count: usize) -> Vec<u8> {
    const FRAME_HEADER: &[u8] = b"\x28\xb5\x2f\xfd\x00\x68";
    const ZEROS_128_KIB: &[u8] = b"\x02\x00\x10\x00";
    const LAST_BLOCK: &[u8] = b"\x01\0\0";
    let raw_block_header = [(RECORD_HEAD.len() as u8) << 3, 0, 0];
    let record = [&raw_block_header, RECORD_HEAD, &ZEROS_128_KIB.repeat(8)].concat();
    batch(4, count, &[FRAME_HEADER, &record.repeat(count), LAST_BLOCK].concat())
}

#[test]
fn a_bomb_in_each_codec_is_refused_under_the_memory_cap() {
    create_filled("bombed", 1);
    for bomb in [gzip_bomb(1024), snappy_bomb(128), lz4_bomb(1024), zstd_bomb(1024)] {
        let proxy = rewriting(move |_| bomb.clone());
        cannot_sample(proxy.first(), "bombed", "partition 0 has a record batch that needs over 64 MiB");
    }
}

#[test]
fn a_batch_with_a_wrong_checksum_or_length_is_damaged() {
    create_filled("damaged", 1);
    cannot_sample(rewriting(flip_last_byte).first(), "damaged", "partition 0 has a record batch that is damaged");
    let too_long = rewriting(|records| [&records[..8], &i32::MAX.to_be_bytes(), &records[12..]].concat());
    cannot_sample(too_long.first(), "damaged", "partition 0 has a record batch that is damaged");
}

#[test]
fn a_batch_over_the_limit_is_named_by_its_partition() {
    let kafka = main_cluster();
    kafka.create_with(
        "oversized",
        "--replica-assignment 1,1 --config max.message.bytes=20000000 --config min.insync.replicas=1",
    );
    let record = format!("{MARK}:{}\n", "v".repeat(9 * MIB));
    produce(kafka, "oversized", &["-p", "1", "-X", "message.max.bytes=20000000"], &record);
    cannot_sample(&kafka.bootstrap, "oversized", "partition 1 has a record batch that is over the limit of 8 MiB");
}

#[test]
fn without_read_it_is_denied_and_the_printed_command_fixes_it() {
    let kafka = secured_cluster();
    kafka.create("unread.full", 3, 1);
    kafka.create("unread.empty", 3, 1);
    produce(kafka, "unread.full", &[], &keyed_records(100));
    kafka.tool(
        "acls",
        "--add --allow-principal User:reader --operation Describe --topic unread.full --topic unread.empty",
    );
    let reader = |contract: &str| with_password("login", "PLAIN", "reader", PASSWORD).env("PREFLIGHT_TOPICS", contract);
    reader("unread.full; unread.empty").env("PREFLIGHT_GRACE", "60s").finds(0, &[]);

    for (topic, fixing_command) in [("unread.full", "check"), ("unread.empty", "audit")] {
        let gate = reader(&format!("{topic} partitioner=crc32"));
        let denied = |command| gate.clone().args(&[command]).finds(4, &[&format!("denied {topic}")]).says("lacks Read");
        assert_eq!(denied("check").commands(), denied("audit").commands());
        denied(fixing_command).run_commands(1);
        gate.clone().env("PREFLIGHT_GRACE", "60s").finds(0, &[]);
        gate.args(&["audit"]).finds(0, &[]);
    }
}

#[track_caller]
fn prints_no_record(gate: &Gate, code: i32) {
    let as_numbers = format!("{:?}", MARK.as_bytes()).replace(['[', ']'], "");
    let as_hex: String = MARK.bytes().map(|byte| format!("{byte:02x}")).collect();
    for format in ["text", "json", "github"] {
        let log = file_with("");
        let gate = gate.clone().env("PREFLIGHT_LOG", "trace").env("PREFLIGHT_OUTPUT", format);
        let mut ran = gate.env("PREFLIGHT_TERMINATION_LOG", &log).run().exits(code).logged("Fetch");
        ran.stderr += &std::fs::read_to_string(log).unwrap();
        ran.never_says(MARK).never_says(&as_numbers).never_says(&as_hex);
    }
}

#[test]
fn no_output_holds_a_key_or_a_value() {
    let kafka = main_cluster();
    create_filled("hushed", 6);
    let check = |bootstrap: &str, partitioner: &str| gate(bootstrap, &format!("hushed partitioner={partitioner}"));
    prints_no_record(&check(&kafka.bootstrap, "crc32"), 0);
    prints_no_record(&check(&kafka.bootstrap, "murmur2"), 1);
    prints_no_record(&check(&kafka.bootstrap, "any").args(&["audit"]), 0);
    prints_no_record(&check(rewriting(flip_last_byte).first(), "any"), 1);

    produce(kafka, "hushed", &["-X", "partitioner=murmur2_random"], &keyed_records(100));
    prints_no_record(&check(&kafka.bootstrap, "any").args(&["audit"]), 1);
}

#[test]
fn watch_stops_fetching_once_the_contract_has_held() {
    create_filled("sampled.once", 3);
    let proxy = Proxy::recording(main_cluster());
    let sidecar = Sidecar::start(gate(proxy.first(), "sampled.once partitioner=crc32"));
    sidecar.comes_to([200, 200, 200]);
    let (fetches, looks) = (proxy.count(ApiKey::Fetch), proxy.count(ApiKey::Metadata));
    assert!(fetches > 0);
    eventually("it has checked several times more", || proxy.count(ApiKey::Metadata) > looks + 10);
    assert_eq!(proxy.count(ApiKey::Fetch), fetches);
    assert_eq!(sidecar.statuses(), [200, 200, 200]);
    assert!(sidecar.page("/report").contains("no longer sampled"));
}

#[test]
fn a_contract_with_no_partitioner_fetches_nothing() {
    create_filled("unsampled", 3);
    let proxy = Proxy::recording(main_cluster());
    let gate = gate(proxy.first(), "unsampled:3:3 access=read,write").env("PREFLIGHT_SAMPLE", "10");
    gate.finds(0, &[]);
    gate.args(&["describe"]).run().exits(0);
    assert_eq!(proxy.count(ApiKey::Fetch), 0);
}

#[test]
fn waiting_for_another_topic_does_not_fetch_again() {
    create_filled("sampled.early", 3);
    let proxy = Proxy::recording(main_cluster());
    gate(proxy.first(), "sampled.early partitioner=crc32").finds(0, &[]);
    let fetches_per_run = proxy.count(ApiKey::Fetch);
    assert!(fetches_per_run > 0);

    let gate = gate(proxy.first(), "sampled.early partitioner=crc32; comes.late").env("PREFLIGHT_GRACE", "120s");
    let waiting = gate.spawn().logs("comes.late");
    main_cluster().create("comes.late", 1, 3);
    waiting.finish().exits(0);
    assert_eq!(proxy.count(ApiKey::Fetch), 2 * fetches_per_run);
}

#[test]
fn the_sample_has_the_size_that_is_asked_for() {
    let kafka = main_cluster();
    kafka.create("sized", 2, 3);
    produce(kafka, "sized", &["-X", "batch.num.messages=1"], &keyed_records(700));
    let audit = gate(&kafka.bootstrap, "sized").args(&["audit"]);
    let sampled = |gate: Gate| gate.finds(0, &[]).report()["topics"][0]["sampled"].clone();
    assert_eq!(sampled(audit.clone()), 400);
    assert_eq!(sampled(audit.clone().env("PREFLIGHT_SAMPLE", "7")), 14);
    assert_eq!(sampled(audit.env("PREFLIGHT_SAMPLE", "1000")), 700);
}

#[test]
fn a_bad_sample_size_is_a_settings_error() {
    for value in ["0", "-1", "many", "1.5", "99999999999999999999"] {
        let gate = Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "orders partitioner=any");
        gate.env("PREFLIGHT_SAMPLE", value).refuses("PREFLIGHT_SAMPLE", "is not a count from 1 to 32767");
    }
}

#[test]
fn with_no_dialling_of_leaders_it_is_unverifiable() {
    create_filled("undialled.keys", 3);
    let proxy = Proxy::recording(main_cluster());
    let check = gate(proxy.first(), "undialled.keys partitioner=crc32").env("PREFLIGHT_DIAL_LEADERS", "false");
    for gate in [check.clone(), check.args(&["audit"])] {
        gate.finds(1, &["unverifiable undialled.keys"]).says("PREFLIGHT_DIAL_LEADERS is false");
    }
    assert_eq!(proxy.count(ApiKey::Fetch), 0);
}

#[test]
fn large_batches_of_a_real_producer_are_read_whole_under_the_memory_cap() {
    let kafka = other_cluster();
    let records = keyed_records(200).replace('\n', &format!("{}\n", "v".repeat(4000)));
    for codec in ["gzip", "snappy", "lz4", "zstd"] {
        let topic = format!("packed.{codec}");
        kafka.create(&topic, 1, 1);
        produce(kafka, &topic, &["-z", codec, "-X", "linger.ms=500"], &records);
        let ran = gate(&kafka.bootstrap, &topic).args(&["audit"]).capped(MEMORY_CAP_MIB).json().run().exits(0);
        assert_eq!(ran.report()["topics"][0]["sampled"], 200, "{ran}");
    }
}
