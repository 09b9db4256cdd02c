//! The gate's verdict beside the truth: a write with acks=all to every partition, by kcat.

use std::process::Command;

use serde_json::Value;

use crate::support::{Kafka, eventually, file_with, gate, output_of};

const PARTITIONS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Write {
    Works,
    Fails,
}

#[test]
fn the_verdict_agrees_with_a_real_write() {
    let kafka = Kafka::start(&["--set", "auto.leader.rebalance.enable=false"]);
    kafka.create_with("truth", "--replica-assignment 2:3:1,2:3:1 --config min.insync.replicas=2");
    kafka.create_with("lonely", "--replica-assignment 3,3");
    let through = |broker| View { address: kafka.address(broker, 0), topic: "truth" };
    through(1).shows(0, &[], Write::Works);

    for (broker, other) in [(1, 2), (3, 1), (2, 1)] {
        kafka.order(&format!("stop {broker}"));
        through(other).await_in_sync(2);
        through(other).shows(0, &["under-replicated"], Write::Works);
        if broker == 3 {
            let lonely = View { topic: "lonely", ..through(other) };
            lonely.shows(3, &["no-leader"], Write::Fails);
        }
        kafka.order(&format!("start {broker}"));
        through(other).await_in_sync(3);
    }
    kafka.settle("truth");
    through(1).shows(0, &[], Write::Works);

    // Broker 3 leads now. A frozen or killed broker keeps its place until its session ends.
    kafka.order("freeze 2");
    through(1).shows(0, &["replica-unreachable"], Write::Fails);
    kafka.order("thaw 2");
    through(1).await_clean_pass();
    through(1).shows(0, &[], Write::Works);

    kafka.order("kill 3");
    through(1).shows(3, &["leader-unreachable"], Write::Fails);
    through(1).await_in_sync(2);
    kafka.settle("truth");
    through(1).shows(0, &["under-replicated"], Write::Works);
    kafka.order("start 3");
    through(2).await_clean_pass();
    through(2).shows(0, &[], Write::Works);

    // With no controller, the in-sync set can never shrink.
    kafka.order("kill 1");
    through(2).shows(0, &["replica-unreachable"], Write::Fails);
}

/// One topic, as a client with one bootstrap address sees it.
struct View {
    address: String,
    topic: &'static str,
}

impl View {
    /// Runs the gate and the writes side by side, so that both meet the same state.
    #[track_caller]
    fn shows(&self, exit: i32, codes: &[&str], expected: Write) {
        let running = gate(&self.address, self.topic).once().without("PREFLIGHT_REQUEST_TIMEOUT").json().spawn();
        // A write that should work gets time for a busy machine. Any other must end before a broker's session does.
        let write = self.write(if expected == Write::Works { 20_000 } else { 3_000 });
        let ran = running.finish();
        if ran.code != Some(0) {
            assert_eq!(write, Write::Fails, "a false block: {ran}");
        } else if ran.findings().is_empty() {
            assert_eq!(write, Write::Works, "a false pass: {ran}");
        }
        let findings: Vec<_> = codes.iter().map(|code| format!("{code} {}", self.topic)).collect();
        assert_eq!((ran.code, ran.findings(), write), (Some(exit), findings, expected), "{ran}");
    }

    fn write(&self, timeout_ms: u32) -> Write {
        let record = file_with("record");
        let spawn = |partition: usize| {
            let mut kcat = Command::new("kcat");
            kcat.args(["-P", "-b", &self.address, "-t", self.topic, "-p", &partition.to_string()]);
            kcat.args(["-X", "acks=all", "-X", &format!("message.timeout.ms={timeout_ms}")]);
            kcat.args(["-X", &format!("request.timeout.ms={timeout_ms}")]).arg(&record);
            kcat.stderr(std::process::Stdio::piped()).spawn().unwrap()
        };
        let writers: Vec<_> = (0..PARTITIONS).map(spawn).collect();
        let outputs: Vec<_> = writers.into_iter().map(|writer| writer.wait_with_output().unwrap()).collect();
        if outputs.iter().all(|output| output.status.success()) { Write::Works } else { Write::Fails }
    }

    /// Waits until kcat shows this many in-sync replicas for every partition.
    #[track_caller]
    fn await_in_sync(&self, count: usize) {
        eventually(&format!("{count} replicas are in sync"), || {
            let listing =
                output_of(Command::new("kcat").args(["-LJ", "-m", "30", "-b", &self.address, "-t", self.topic]));
            let listing: Value = serde_json::from_str(&listing).unwrap();
            let partitions = listing["topics"][0]["partitions"].as_array().unwrap();
            partitions.iter().filter(|partition| partition["isrs"].as_array().unwrap().len() == count).count()
                == PARTITIONS
        });
    }

    #[track_caller]
    fn await_clean_pass(&self) {
        let gate = gate(&self.address, self.topic).once().json();
        eventually("the gate finds nothing", || gate.run().findings().is_empty());
    }
}
