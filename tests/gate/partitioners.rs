//! `audit` and `partitioner=`, on records that real clients wrote.

use serde_json::{Value, json};

use crate::support::keyed_topic::KeyedTopic;
use crate::support::{Kafka, Ran, dev, eventually, gate, main_cluster};

const PARTITIONERS: [&str; 5] = ["murmur2", "crc32", "fnv1a", "fnv1a-masked", "kafkajs-legacy"];

/// Checks that the audit passes with this verdict, and finds no key in two partitions.
#[track_caller]
fn is_attributed(topic: &KeyedTopic<'_>, partitioner: impl Into<Value>, sampled: usize) -> Ran {
    let ran = topic.audit().finds(0, &[]);
    let expected = json!([
        {"name": topic.name, "status": "ok", "partitioner": partitioner.into(), "sampled": sampled, "split_keys": 0}
    ]);
    assert_eq!(ran.report()["topics"], expected, "{ran}");
    ran
}

/// Checks that the contract may require this partitioner or `any`, and no other.
#[track_caller]
fn meets_only(topic: &KeyedTopic<'_>, partitioner: &str) {
    topic.requiring(partitioner).finds(0, &[]);
    topic.requiring("any").finds(0, &[]);
    for other in PARTITIONERS.into_iter().filter(|other| *other != partitioner) {
        let ran = topic.requiring(other).finds(1, &[&format!("mismatch {}", topic.name)]);
        let finding = &ran.report()["findings"][0];
        assert_eq!(finding["key"], "partitioner", "{ran}");
        assert_eq!(finding["expected"], other, "{ran}");
        assert_eq!(finding["actual"], partitioner, "{ran}");
    }
}

/// Checks that a note says this, and that no partitioner is refused, even under `PREFLIGHT_STRICT`.
#[track_caller]
fn meets_all_with_a_note(topic: &KeyedTopic<'_>, note: &str) {
    for partitioner in PARTITIONERS.into_iter().chain(["any"]) {
        has_note(&topic.requiring(partitioner).env("PREFLIGHT_STRICT", "true").finds(0, &[]), note);
    }
}

#[track_caller]
fn has_note(ran: &Ran, note: &str) {
    assert!(ran.report()["notes"].to_string().contains(note), "no note says `{note}`:\n{ran}");
}

/// Each topic as `name partitioner`.
fn verdicts(ran: &Ran) -> Vec<String> {
    let brief = |topic: &Value| format!("{} {}", topic["name"], topic["partitioner"]).replace('"', "");
    ran.report()["topics"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn javas_producer_is_murmur2() {
    let topic = KeyedTopic::new("keys-java", 6);
    topic.write_with_java(0..200, "");
    is_attributed(&topic, "murmur2", 200);
    meets_only(&topic, "murmur2");
    topic.requiring("java").finds(0, &[]);
    topic.requiring("librdkafka").finds(1, &["mismatch keys-java"]);
}

#[test]
fn kcat_is_crc32() {
    let topic = KeyedTopic::new("keys-kcat", 6);
    topic.write_with_kcat(0..200, "");
    is_attributed(&topic, "crc32", 200);
    meets_only(&topic, "crc32");
    topic.requiring("librdkafka").finds(0, &[]);
    topic.requiring("sarama").finds(1, &["mismatch keys-kcat"]);
}

#[test]
fn kcat_set_to_agree_with_sarama_is_fnv1a() {
    let topic = KeyedTopic::new("keys-fnv1a", 6);
    topic.write_with_kcat(0..300, "-X partitioner=fnv1a_random");
    is_attributed(&topic, "fnv1a", 300);
    meets_only(&topic, "fnv1a");
    topic.requiring("sarama").finds(0, &[]);
    topic.requiring("java").finds(1, &["mismatch keys-fnv1a"]);
}

/// Writes keys by `hash`, once that gives the partitions out of 1009 that the real library gave for five keys.
fn is_recognised(partitioner: &str, hash: fn(&[u8]) -> u32, by_the_library: [u32; 5]) {
    let keys = ["a", "abc", "abcd", "customer:1001", "заказ-7"];
    assert_eq!(keys.map(|key| hash(key.as_bytes()) % 1009), by_the_library);
    let topic = KeyedTopic::new(&format!("keys-{partitioner}"), 6);
    topic.write_placed(0..300, |key| hash(key.as_bytes()) % 6);
    is_attributed(&topic, partitioner, 300);
    meets_only(&topic, partitioner);
}

#[test]
fn saramas_reference_partitioner_is_fnv1a_masked() {
    fn hash(key: &[u8]) -> u32 {
        let mut hash = 2_166_136_261_u64;
        for &byte in key {
            hash = (hash ^ u64::from(byte)) * 16_777_619 % (1 << 32);
        }
        (hash % (1 << 31)) as u32
    }
    is_recognised("fnv1a-masked", hash, [658, 448, 663, 756, 612]);
}

#[test]
fn kafkajs_1_is_kafkajs_legacy() {
    fn hash(key: &[u8]) -> u32 {
        // The exact product, rounded to a double and cut to 32 bits.
        let scramble = |value: i32| (i64::from(value) * 1_540_483_477) as f64 as i64 as i32;
        let fold = |value: i32, bits: u32| value ^ (value.cast_unsigned() >> bits).cast_signed();
        let mut hash = -1_756_908_916 ^ key.len() as i32;
        for chunk in key.chunks(4) {
            let mut padded = [0; 4];
            padded[..chunk.len()].copy_from_slice(chunk);
            let word = i32::from_le_bytes(padded);
            hash = scramble(hash) ^ scramble(fold(scramble(word), 24));
            if chunk.len() < 4 {
                hash = scramble(hash ^ word);
            }
        }
        (fold(scramble(fold(hash, 13)), 15) & i32::MAX).cast_unsigned()
    }
    is_recognised("kafkajs-legacy", hash, [821, 987, 873, 550, 415]);
}

#[test]
fn a_corrected_producer_can_start_and_its_newer_records_then_pass() {
    let topic = KeyedTopic::new("keys-corrected", 3);
    topic.write_with_kcat(0..200, "");
    let gate = topic.requiring("murmur2");
    gate.run().exits(1).says("PREFLIGHT_WARN_ONLY=partitioner").says("partitioner=murmur2_random");
    let ran = gate.clone().env("PREFLIGHT_WARN_ONLY", "partitioner").finds(0, &["mismatch keys-corrected"]);
    assert_eq!(ran.report()["findings"][0]["severity"], "warning");

    topic.write_with_kcat(0..900, "-X partitioner=murmur2_random");
    gate.finds(0, &[]);
    is_attributed(&topic, "murmur2", 3 * 200);
    assert_eq!(
        verdicts(&topic.audit().env("PREFLIGHT_SAMPLE", "1000").json().run().exits(1)),
        ["keys-corrected mixed"]
    );
}

#[test]
fn a_mixture_fails_an_audit_and_only_warns_a_contract() {
    let topic = KeyedTopic::new("keys-mixed", 6);
    topic.write_with_java(0..100, "");
    topic.write_with_kcat(0..100, "");
    let report = topic.audit().finds(1, &["mixed-partitioners keys-mixed"]).report();
    assert_eq!(report["topics"][0]["partitioner"], "mixed");
    assert_eq!(report["topics"][0]["sampled"], 200);
    assert_eq!(report["topics"][0]["split_keys"], topic.split_keys());
    for partitioner in ["murmur2", "crc32", "fnv1a", "any"] {
        topic.requiring(partitioner).finds(0, &["mixed-partitioners keys-mixed"]);
    }
}

#[test]
fn a_grown_topic_gets_a_note_and_is_not_mixed() {
    for (before, after) in [(4, 6), (3, 6), (1, 4)] {
        let topic = KeyedTopic::new(&format!("keys-grown-from-{before}"), before);
        topic.write_with_java(0..120, "");
        topic.change(&format!("partitions={after}"));
        let note = format!("partition count of {before}, so the topic was grown");
        // Keys that are all in one partition fit no partitioner better than another.
        let first_note = if before == 1 { "no known partitioner explains the keys" } else { &note };
        has_note(&topic.requiring("murmur2").finds(0, &[]), first_note);

        topic.write_with_java(0..120, "");
        let ran = topic.audit().finds(0, &[]);
        assert_eq!(verdicts(&ran), [format!("{} murmur2", topic.name)]);
        assert_eq!(ran.report()["topics"][0]["split_keys"], topic.split_keys());
        has_note(&ran, &note);
        has_note(&topic.requiring("murmur2").env("PREFLIGHT_STRICT", "true").finds(0, &[]), &note);
        topic.requiring("crc32").finds(1, &[&format!("mismatch {}", topic.name)]);
    }
}

#[test]
fn a_compacted_topic_is_read_across_its_gaps_and_its_tombstones_count() {
    let requirements = "partitions=3 cleanup.policy=compact segment.ms=10m min.cleanable.dirty.ratio=0";
    let topic = KeyedTopic::on(main_cluster(), "keys-compacted", requirements);
    topic.write_with_java(0..120, "age.ms=3600000");
    topic.write_with_java(0..60, "age.ms=3600000 tombstones=true");
    // These leave a gap that is wider than the sample.
    topic.write_with_java(120..150, "age.ms=3600000 rounds=60");
    // These are an hour newer, so each partition starts a segment, and the one before it can be compacted.
    topic.write_with_java(150..180, "");
    eventually("the topic is compacted", || topic.records().len() == 180);
    assert_eq!(topic.records().iter().filter(|record| record.is_tombstone).count(), 60);
    is_attributed(&topic, "murmur2", 180);
}

#[test]
fn transaction_markers_are_not_taken_for_keys() {
    let topic = KeyedTopic::new("keys-transactional", 3);
    topic.write_with_java(0..60, "transactional.id=keys-transactional rounds=4");
    assert_eq!(topic.records().len(), 240);
    is_attributed(&topic, "murmur2", 240).never_says("stray");
}

#[test]
fn each_codec_is_read_as_java_writes_it() {
    for codec in ["gzip", "snappy", "lz4", "zstd"] {
        let topic = KeyedTopic::new(&format!("keys-java-{codec}"), 2);
        // Large batches, so that snappy and lz4 need several blocks for one.
        topic.write_with_java(0..1000, &format!("compression.type={codec} batch.size=500000 linger.ms=5000"));
        assert!(topic.is_compressed_with(codec), "{codec}");
        is_attributed(&topic, "murmur2", 2 * 200);
    }
}

#[test]
fn each_codec_is_read_as_kcat_writes_it() {
    for codec in ["gzip", "snappy", "lz4", "zstd"] {
        let topic = KeyedTopic::new(&format!("keys-kcat-{codec}"), 2);
        topic.write_with_kcat(0..1000, &format!("-X compression.codec={codec}"));
        assert!(topic.is_compressed_with(codec), "{codec}");
        is_attributed(&topic, "crc32", 2 * 200);
    }
}

#[test]
fn round_robin_is_unknown() {
    let topic = KeyedTopic::new("keys-round-robin", 5);
    topic.write_with_java(0..300, "partitioner.class=org.apache.kafka.clients.producer.RoundRobinPartitioner");
    is_attributed(&topic, "unknown", 300);
    meets_all_with_a_note(&topic, "no known partitioner explains the keys");
}

#[test]
fn one_partition_tells_nothing() {
    let topic = KeyedTopic::new("keys-one-partition", 1);
    topic.write_with_kcat(0..100, "");
    is_attributed(&topic, Value::Null, 100);
    meets_all_with_a_note(&topic, "every partitioner agrees");
}

#[test]
fn an_empty_topic_no_keys_and_a_few_keys_all_pass_with_a_note() {
    let topic = KeyedTopic::new("keys-few", 3);
    is_attributed(&topic, Value::Null, 0);
    meets_all_with_a_note(&topic, "nothing to compare");

    topic.write_without_keys(100);
    assert_eq!(topic.records().len(), 100);
    is_attributed(&topic, Value::Null, 0);
    meets_all_with_a_note(&topic, "nothing to compare");

    topic.write_with_java(0..3, "rounds=20");
    is_attributed(&topic, Value::Null, 60);
    meets_all_with_a_note(&topic, "too few different keys");
}

#[test]
fn an_audit_of_the_contract_compares_the_topics_of_a_copartition_group() {
    KeyedTopic::new("joined-java", 3).write_with_java(0..150, "");
    KeyedTopic::new("joined-agreeing", 3).write_with_kcat(0..150, "-X partitioner=murmur2_random");
    KeyedTopic::new("joined-kcat", 3).write_with_kcat(0..150, "");
    let audit = |contract| gate(&main_cluster().bootstrap, contract).args(&["audit"]);

    let ran = audit("joined-agreeing copartition=j, joined-java copartition=j, joined-kcat").finds(0, &[]);
    assert_eq!(verdicts(&ran), ["joined-agreeing murmur2", "joined-java murmur2", "joined-kcat crc32"]);
    audit("joined-java copartition=j, joined-kcat copartition=j").finds(1, &["mismatch joined-kcat"]);
    audit("joined-java copartition=j, /joined-k.*/ copartition=j").finds(1, &["mismatch joined-kcat"]);
}

#[test]
fn an_audit_of_a_pattern_prints_a_row_for_each_match() {
    KeyedTopic::new("till.empty", 2);
    KeyedTopic::new("till.invoices", 6).write_with_java(0..100, "");
    let orders = KeyedTopic::new("till.orders", 6);
    orders.write_with_java(0..100, "");
    orders.write_with_kcat(0..100, "");
    let address = main_cluster().address(1, 0);
    let audit = |name| gate(&address, "not-audited").args(&["audit", name]);

    let ran = audit(r"/till\..*/").finds(1, &["mixed-partitioners till.orders"]);
    assert_eq!(verdicts(&ran), ["till.empty null", "till.invoices murmur2", "till.orders mixed"]);
    let text = audit(r"/till\..*/").run().exits(1).stdout.replace(&address, "BROKER");
    // A run of a second or more gives its time next.
    let before_the_time = text.split_inclusive("(till.orders)").next().unwrap();
    insta::assert_snapshot!("table", before_the_time);

    audit("till.absent").finds(1, &["missing till.absent"]);
    audit("/till-nothing.*/").run().exits(1);
    assert!(!main_cluster().listing().contains_key("till.absent"));
}

#[test]
fn dry_run_and_dev_plan_a_missing_topic_that_requires_a_partitioner() {
    let kafka = main_cluster();
    let dev = dev(&kafka.bootstrap, "keys-planned:3:3 partitioner=murmur2");
    let ran = dev.clone().env("PREFLIGHT_MODE", "dry-run").json().run().exits(0);
    assert_eq!(ran.changes(), ["create keys-planned false"]);
    assert!(!kafka.listing().contains_key("keys-planned"));

    let ran = dev.finds(0, &[]);
    assert_eq!(ran.changes(), ["create keys-planned true"]);
    has_note(&ran, "nothing to compare");
    kafka.settle("keys-planned");
    assert_eq!(kafka.shape("keys-planned"), (3, 3));
}

#[test]
fn zookeeper_2_8_is_sampled_too() {
    let kafka = Kafka::start(&["--version", "2.8.2", "--brokers", "1", "--set", "offsets.topic.replication.factor=1"]);
    let topic = KeyedTopic::on(&kafka, "orders", "partitions=6");
    is_attributed(&topic, Value::Null, 0);
    topic.write_with_java(0..200, "compression.type=zstd");
    is_attributed(&topic, "murmur2", 200);
    meets_only(&topic, "murmur2");
    topic.write_with_kcat(0..200, "-z lz4");
    topic.audit().finds(1, &["mixed-partitioners orders"]);
}
