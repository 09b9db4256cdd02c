//! A topic that Java's producer and kcat write keys to, and that kcat reads back.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};

use super::{Gate, Kafka, dev, file_with, gate, main_cluster, output_of, project_file};

/// `WriteKeys.java`. It ends with the tests, when its input closes.
static JAVA: LazyLock<Mutex<(Child, BufReader<ChildStdout>)>> = LazyLock::new(|| {
    let jars = output_of(Command::new(project_file("scripts/kafka-jars")).arg("4.4.0"));
    let mut jvm = Command::new("java")
        .args(["-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"])
        .arg("-Dorg.slf4j.simpleLogger.defaultLogLevel=off")
        .args(["-cp", &format!("{}/*", jars.trim_end())])
        .arg(project_file("tests/gate/support/WriteKeys.java"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let answers = BufReader::new(jvm.stdout.take().unwrap());
    Mutex::new((jvm, answers))
});

pub struct KeyedTopic<'a> {
    kafka: &'a Kafka,
    pub name: String,
}

/// A record as kcat reads it.
pub struct StoredRecord {
    pub partition: u32,
    pub key: String,
    pub is_tombstone: bool,
}

impl<'a> KeyedTopic<'a> {
    /// On the main cluster.
    pub fn new(name: &str, partitions: u32) -> Self {
        Self::on(main_cluster(), name, &format!("partitions={partitions}"))
    }

    pub fn on(kafka: &'a Kafka, name: &str, requirements: &str) -> Self {
        let topic = Self { kafka, name: name.to_owned() };
        topic.change(requirements);
        topic
    }

    /// Returns once every broker knows of the change.
    pub fn change(&self, requirements: &str) {
        let contract = format!("{} replicas=1 min.isr=1 {requirements}", self.name);
        dev(&self.kafka.bootstrap, &contract).run().exits(0);
        self.kafka.settle(&contract);
    }

    pub fn audit(&self) -> Gate {
        gate(&self.kafka.bootstrap, "").without("PREFLIGHT_TOPICS").args(&["audit", &self.name])
    }

    pub fn requiring(&self, partitioner: &str) -> Gate {
        gate(&self.kafka.bootstrap, &format!("{} partitioner={partitioner}", self.name))
    }

    /// `WriteKeys.java` lists the settings.
    #[track_caller]
    pub fn write_with_java(&self, keys: Range<u32>, settings: &str) {
        let order = format!("{} {} {} {} {settings}", self.kafka.bootstrap, self.name, keys.start, keys.end);
        let (jvm, answers) = &mut *JAVA.lock().unwrap_or_else(PoisonError::into_inner);
        writeln!(jvm.stdin.as_mut().unwrap(), "{order}").unwrap();
        let mut answer = String::new();
        answers.read_line(&mut answer).unwrap();
        assert_eq!(answer, "ok\n", "{order}");
    }

    pub fn write_with_kcat(&self, keys: Range<u32>, options: &str) {
        self.write_lines(keys.map(key), &format!("-K| {options}"));
    }

    /// Puts each key in the partition that `place` names.
    pub fn write_placed(&self, keys: Range<u32>, place: impl Fn(&str) -> u32) {
        let mut by_partition = BTreeMap::<_, Vec<_>>::new();
        for key in keys.map(key) {
            by_partition.entry(place(&key)).or_default().push(key);
        }
        for (partition, keys) in by_partition {
            self.write_lines(keys.into_iter(), &format!("-K| -p {partition}"));
        }
    }

    pub fn write_without_keys(&self, count: u32) {
        // With no delimiter given, the whole line is the value.
        self.write_lines((0..count).map(key), "");
    }

    fn write_lines(&self, keys: impl Iterator<Item = String>, options: &str) {
        let lines = file_with(keys.map(|key| format!("{key}|{}\n", "x".repeat(200))).collect::<String>());
        output_of(self.kcat("-P").args(options.split_whitespace()).arg("-l").arg(&lines));
    }

    pub fn records(&self) -> Vec<StoredRecord> {
        let record = |line: &str| {
            let words: Vec<_> = line.split(' ').collect();
            StoredRecord { partition: words[0].parse().unwrap(), key: words[1].into(), is_tombstone: words[2] == "-1" }
        };
        output_of(self.consumer().args(["-f", "%p %k %S\n"])).lines().map(record).collect()
    }

    /// How many keys kcat finds in more than one partition.
    pub fn split_keys(&self) -> usize {
        let mut places = BTreeMap::<_, BTreeSet<_>>::new();
        for record in self.records() {
            places.entry(record.key).or_default().insert(record.partition);
        }
        places.values().filter(|partitions| partitions.len() > 1).count()
    }

    /// Whether kcat meets this codec as it reads. A producer may fall back to none in silence.
    pub fn is_compressed_with(&self, codec: &str) -> bool {
        let log = self.consumer().args(["-d", "fetch,msg"]).output().unwrap().stderr;
        let ending = format!(", {codec})");
        String::from_utf8_lossy(&log).lines().any(|line| line.contains("Enqueue") && line.ends_with(&ending))
    }

    fn consumer(&self) -> Command {
        let mut command = self.kcat("-C");
        command.args(["-e", "-X", "fetch.wait.max.ms=10"]);
        command
    }

    fn kcat(&self, mode: &str) -> Command {
        let mut command = Command::new("kcat");
        command.args([mode, "-m", "30", "-b", &self.kafka.bootstrap, "-t", &self.name]);
        command
    }
}

fn key(number: u32) -> String {
    format!("customer:{number}")
}
