//! Fetch, for a sample of a topic's keys. It uses no group and no fetch session, and commits nothing.

use std::collections::{BTreeMap, HashMap};

use kafka_protocol::messages::fetch_request::{FetchPartition, FetchTopic};
use kafka_protocol::messages::{FetchRequest, FetchResponse};

use super::IfOffered;
use super::offsets::{CONSUMER, EARLIEST, LATEST, TopicPartitions, list_offsets};
use crate::kafka::Client;
use crate::kafka::api::{self, wire_text};
use crate::kafka::connection::Connection;
use crate::kafka::error_code::broker_error;
use crate::kafka::pool::{Exchange, Target};
use crate::kafka::records::NewestKeys;
use crate::kafka::records::batch::MAX_DECOMPRESSED_MIB;
use crate::model::{BatchError, Broker, BrokerError, Cluster, ErrorKind, Placement, SampleError, TopicName};

/// What a broker is asked to stay within. It sends the first batch whole, however large that is.
const FETCH_SIZE: i32 = 1 << 20;
const FETCH_SIZE_PER_PARTITION: i32 = 256 << 10;
const MAX_REPLY_MIB: usize = 8;
const MAX_PARTITIONS_PER_FETCH: usize = 64;

impl Client {
    /// The keys of the newest `wanted` records in each of the partitions that one broker leads.
    pub async fn sample(
        &self,
        cluster: &Cluster,
        leader: &Broker,
        led: &TopicPartitions,
        wanted: usize,
    ) -> Result<Vec<Placement>, SampleError> {
        let target = Target::broker(cluster, leader);
        let starts = self.offsets(target, led, EARLIEST).await?;
        let ends = self.offsets(target, led, LATEST).await?;
        let mut samples = BTreeMap::new();
        for partition in &led.partitions {
            let (start, end) = starts.get(partition).zip(ends.get(partition)).ok_or_else(left_out)?;
            samples.insert(*partition, NewestKeys::new(*start..*end, wanted));
        }
        let mut partitions_per_fetch = MAX_PARTITIONS_PER_FETCH;
        loop {
            let unfinished = samples.iter().filter_map(|(partition, sample)| Some((*partition, sample.next_offset()?)));
            let offsets: Vec<_> = unfinished.take(partitions_per_fetch).collect();
            let Some(&(first, _)) = offsets.first() else { break };
            match self.pool.read(target, &Fetch { topic: &led.topic, offsets: &offsets }).await {
                Ok(reply) => add_reply(&reply, first, &mut samples)?,
                Err(error) => match error.kind {
                    ErrorKind::NoCommonVersion { .. } => return Err(SampleError::NotOffered),
                    // The batch may be in any of these partitions. Asking for one at a time shows which.
                    ErrorKind::ReplyTooLarge { .. } if offsets.len() > 1 => partitions_per_fetch = 1,
                    ErrorKind::ReplyTooLarge { .. } => {
                        return Err(SampleError::Batch {
                            partition: first,
                            error: BatchError::TooLarge(MAX_REPLY_MIB),
                        });
                    }
                    _ => return Err(error.into()),
                },
            }
        }
        let mut placements = Vec::new();
        for (partition, sample) in samples {
            placements.extend(sample.into_keys().map(|key| Placement { key, partition: partition.cast_unsigned() }));
        }
        Ok(placements)
    }

    /// The first or the last offset, by partition.
    async fn offsets(
        &self,
        target: Target<'_>,
        led: &TopicPartitions,
        which: i64,
    ) -> Result<HashMap<i32, i64>, SampleError> {
        let request = IfOffered(list_offsets(std::slice::from_ref(led), which));
        let reply = self.pool.read(target, &request).await?.ok_or(SampleError::NotOffered)?;
        let mut offsets = HashMap::new();
        for partition in reply.topics.iter().flat_map(|topic| &topic.partitions) {
            check_code(partition.error_code)?;
            offsets.insert(partition.partition_index, partition.offset.max(0));
        }
        Ok(offsets)
    }
}

/// `first` is the first partition that was asked for. A broker never holds its batch back, so it always moves on.
fn add_reply(reply: &FetchResponse, first: i32, samples: &mut BTreeMap<i32, NewestKeys>) -> Result<(), SampleError> {
    check_code(reply.error_code)?;
    let partitions = reply.responses.iter().flat_map(|topic| &topic.partitions);
    let by_number: BTreeMap<_, _> = partitions.map(|data| (data.partition_index, data)).collect();
    if !by_number.contains_key(&first) {
        return Err(if reply.throttle_time_ms > 0 { SampleError::Throttled } else { left_out() });
    }
    let mut size_read = 0;
    for (&partition, data) in by_number.range(first..) {
        check_code(data.error_code)?;
        let Some(sample) = samples.get_mut(&partition) else { continue };
        let before = sample.size_read;
        let records = data.records.as_deref().unwrap_or_default();
        sample.add(records, partition == first).map_err(|error| SampleError::Batch { partition, error })?;
        size_read += sample.size_read - before;
        // The others are fetched again, so that one small reply cannot keep the thread busy for long.
        if size_read > MAX_DECOMPRESSED_MIB << 20 {
            break;
        }
    }
    Ok(())
}

fn check_code(code: i16) -> Result<(), SampleError> {
    const OFFSET_OUT_OF_RANGE: i16 = 1;
    let error = broker_error(code, None);
    match code {
        0 => Ok(()),
        _ if error.is_denial() => Err(SampleError::Denied),
        // Retention has just deleted the offset. The next attempt starts from the new first one.
        OFFSET_OUT_OF_RANGE => Err(SampleError::Failed(BrokerError { is_retriable: true, ..error })),
        _ => Err(SampleError::Failed(error)),
    }
}

fn left_out() -> SampleError {
    SampleError::Failed(BrokerError::left_out())
}

struct Fetch<'a> {
    topic: &'a TopicName,
    /// Each partition, with the offset to read from.
    offsets: &'a [(i32, i64)],
}

impl Exchange for Fetch<'_> {
    type Answer = FetchResponse;

    async fn run(&self, connection: &mut Connection) -> Result<FetchResponse, ErrorKind> {
        let partitions = self.offsets.iter().map(|&(partition, offset)| {
            FetchPartition::default()
                .with_partition(partition)
                .with_fetch_offset(offset)
                .with_partition_max_bytes(FETCH_SIZE_PER_PARTITION)
        });
        let topic = FetchTopic::default()
            .with_topic(wire_text(self.topic.as_str()).into())
            .with_partitions(partitions.collect());
        let request =
            FetchRequest::default().with_replica_id(CONSUMER).with_max_bytes(FETCH_SIZE).with_topics(vec![topic]);
        let version = connection.version::<FetchRequest>()?;
        let frame = connection.read_raw(&request, version, MAX_REPLY_MIB << 20).await?;
        api::decode::<FetchRequest>(frame, version)
    }
}
