//! The application behind the gate: writes one record with acks=all and reads it back.
//!
//! Usage: `KAFKA_BOOTSTRAP_SERVERS=host:port app TOPIC`. It uses rskafka, so no code is shared with the gate.
#![allow(clippy::print_stdout, reason = "what it prints is its result")]

use std::collections::BTreeMap;
use std::error::Error;

use rskafka::chrono::DateTime;
use rskafka::client::ClientBuilder;
use rskafka::client::partition::{Compression, UnknownTopicHandling};
use rskafka::record::Record;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let topic = std::env::args().nth(1).ok_or("usage: app TOPIC")?;
    let bootstrap = std::env::var("KAFKA_BOOTSTRAP_SERVERS")?.split(',').map(str::to_owned).collect();
    let client = ClientBuilder::new(bootstrap).build().await?;
    let partition = client.partition_client(&topic, 0, UnknownTopicHandling::Error).await?;

    let record = Record {
        key: None,
        value: Some(b"the first order".to_vec()),
        headers: BTreeMap::new(),
        timestamp: DateTime::UNIX_EPOCH + std::time::UNIX_EPOCH.elapsed()?,
    };
    let offsets = partition.produce(vec![record], Compression::NoCompression).await?;
    let offset = *offsets.first().ok_or("the broker gave no offset")?;
    println!("app: wrote a record to {topic} at offset {offset}");

    let (records, _) = partition.fetch_records(offset, 1..1_000_000, 1_000).await?;
    let value = records.first().and_then(|read| read.record.value.as_deref()).ok_or("the record did not come back")?;
    println!("app: read back \"{}\"", String::from_utf8_lossy(value));
    Ok(())
}
