//! Clients that are not ours: Kafka's own tools, kcat and rskafka. They set the scene and confirm results.

use std::collections::BTreeMap;
use std::net::TcpStream;
use std::process::Command;

use rskafka::chrono::DateTime;
use rskafka::client::partition::{Compression, UnknownTopicHandling};
use rskafka::client::{Client, ClientBuilder};
use rskafka::record::Record;
use serde_json::Value;

use super::{Kafka, eventually, file_with, gate, output_of, project_file};

impl Kafka {
    fn live_addresses(&self) -> Vec<&str> {
        self.addresses().filter(|address| TcpStream::connect(address).is_ok()).collect()
    }

    /// `tool("topics", "--list")`.
    #[track_caller]
    pub fn tool(&self, name: &str, arguments: &str) -> String {
        let mut command = Command::new(project_file("scripts/kafka-tool"));
        command.args([name, "--bootstrap-server", self.live_addresses()[0]]).args(arguments.split_whitespace());
        output_of(&mut command)
    }

    fn with_rskafka<T>(&self, work: impl AsyncFnOnce(Client) -> T) -> T {
        let addresses = self.live_addresses().into_iter().map(str::to_owned).collect();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async { work(ClientBuilder::new(addresses).build().await.unwrap()).await })
    }

    pub fn create(&self, topic: &str, partitions: i32, replicas: i16) {
        self.with_rskafka(async |client| {
            client.controller_client().unwrap().create_topic(topic, partitions, replicas, 30_000).await.unwrap();
        });
        self.settle(&format!("\"{topic}\""));
    }

    /// Each with one partition and one replica.
    pub fn create_all(&self, topics: &[impl AsRef<str>]) {
        self.with_rskafka(async |client| {
            let controller = client.controller_client().unwrap();
            for topic in topics {
                controller.create_topic(topic.as_ref(), 1, 1, 30_000).await.unwrap();
            }
        });
        self.settle(&topics.iter().map(|topic| format!("\"{}\"\n", topic.as_ref())).collect::<String>());
    }

    /// With `kafka-topics.sh`, for what rskafka cannot state.
    pub fn create_with(&self, topic: &str, arguments: &str) {
        self.tool("topics", &format!("--create --topic {topic} {arguments}"));
        self.settle(&format!("\"{topic}\""));
    }

    /// Waits until every broker has caught up, so that a test's single look is not stale.
    pub fn settle(&self, contract: &str) {
        for address in self.live_addresses() {
            gate(address, contract)
                .env("PREFLIGHT_WARN_ONLY", "below-min-isr")
                .env("PREFLIGHT_GRACE", "60s")
                .run()
                .exits(0);
        }
    }

    /// Starts moving one partition to these brokers.
    pub fn reassign(&self, topic: &str, partition: i32, replicas: &[i32], options: &str) {
        let moves = serde_json::json!({"partitions": [{"topic": topic, "partition": partition, "replicas": replicas}]});
        let plan = file_with(moves.to_string());
        let file = plan.display();
        self.tool("reassign-partitions", &format!("--execute --additional --reassignment-json-file {file} {options}"));
        eventually("the reassignment shows", || {
            let listed = &self.listing()[topic][partition as usize];
            replicas.iter().all(|broker| listed.contains(&i64::from(*broker)))
        });
    }

    pub fn kcat_metadata(&self) -> Value {
        serde_json::from_str(&output_of(Command::new("kcat").args(["-LJ", "-m", "30", "-b", self.live_addresses()[0]])))
            .unwrap()
    }

    /// Each topic's partitions' replicas, as kcat lists them.
    pub fn listing(&self) -> BTreeMap<String, Vec<Vec<i64>>> {
        let all = |value: &Value| value.as_array().unwrap().clone();
        let topics = all(&self.kcat_metadata()["topics"]).into_iter().map(|topic| {
            let mut partitions = all(&topic["partitions"]);
            partitions.sort_by_key(|partition| partition["partition"].as_i64());
            let ids =
                |partition: &Value| all(&partition["replicas"]).iter().map(|one| one["id"].as_i64().unwrap()).collect();
            (topic["topic"].as_str().unwrap().to_owned(), partitions.iter().map(ids).collect())
        });
        topics.collect()
    }

    /// Partitions, and the replicas of the first.
    pub fn shape(&self, topic: &str) -> (usize, usize) {
        let partitions = &self.listing()[topic];
        (partitions.len(), partitions[0].len())
    }

    /// What is set on the topic, as `kafka-configs.sh` shows it.
    pub fn overrides(&self, topic: &str) -> Vec<String> {
        let shown = self.tool("configs", &format!("--describe --entity-type topics --entity-name {topic}"));
        let settings = shown.lines().skip(1).filter_map(|line| line.split_whitespace().next());
        let mut settings: Vec<_> = settings.map(str::to_owned).collect();
        settings.sort();
        settings
    }

    /// Writes with acks=all through rskafka, which retries, and reads the record back.
    pub fn write_and_read(&self, topic: &str, size: usize) {
        self.with_rskafka(async |client| {
            let partition = client.partition_client(topic, 0, UnknownTopicHandling::Error).await.unwrap();
            let value = Some(vec![b'x'; size]);
            let record = Record {
                key: Some(b"key".to_vec()),
                value: value.clone(),
                headers: BTreeMap::new(),
                timestamp: DateTime::UNIX_EPOCH + std::time::UNIX_EPOCH.elapsed().unwrap(),
            };
            let offsets = partition.produce(vec![record], Compression::NoCompression).await.unwrap();
            let (records, _) = partition.fetch_records(offsets[0], 1..2_000_000, 1000).await.unwrap();
            assert_eq!(records[0].record.value, value);
        });
    }
}
