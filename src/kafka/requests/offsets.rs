//! ListOffsets, which shows whether a leader serves its partitions.

use std::collections::HashMap;

use kafka_protocol::messages::list_offsets_request::{ListOffsetsPartition, ListOffsetsTopic};
use kafka_protocol::messages::{BrokerId, ListOffsetsRequest, ListOffsetsResponse};

use super::IfOffered;
use crate::kafka::Client;
use crate::kafka::api::wire_text;
use crate::kafka::error_code::{self, broker_error};
use crate::kafka::pool::Target;
use crate::model::{Broker, BrokerError, ClientError, Cluster, TopicName};

pub const LATEST: i64 = -1;
pub const EARLIEST: i64 = -2;
pub const CONSUMER: BrokerId = BrokerId(-1);

/// Some partitions of one topic.
pub struct TopicPartitions {
    pub topic: TopicName,
    pub partitions: Vec<i32>,
}

/// A partition that its leader does not serve.
pub struct Unserved {
    pub topic: TopicName,
    pub partition: i32,
    pub error: BrokerError,
}

/// Those of its partitions that a leader does not serve. `None` from one that does not offer ListOffsets.
pub type LeaderAnswer = Result<Option<Vec<Unserved>>, ClientError>;

impl Client {
    /// Dials a leader at its advertised address, and asks it about its partitions.
    pub async fn unserved(&self, cluster: &Cluster, leader: &Broker, led: &[TopicPartitions]) -> LeaderAnswer {
        let reply = self.pool.read(Target::broker(cluster, leader), &IfOffered(list_offsets(led, LATEST))).await?;
        Ok(reply.map(|reply| unserved_in(&reply, led)))
    }

    /// Dials a broker at its advertised address, and waits for one answer from it.
    pub async fn ping(&self, cluster: &Cluster, broker: &Broker) -> Result<(), ClientError> {
        self.metadata_of_broker(cluster, broker, &[]).await.map(drop)
    }
}

pub fn unserved_in(reply: &ListOffsetsResponse, led: &[TopicPartitions]) -> Vec<Unserved> {
    let mut codes = HashMap::new();
    for topic in &reply.topics {
        for partition in &topic.partitions {
            codes.insert((topic.name.as_str(), partition.partition_index), partition.error_code);
        }
    }
    let mut unserved = Vec::new();
    for TopicPartitions { topic, partitions } in led {
        for &partition in partitions {
            let error = match codes.get(&(topic.as_str(), partition)) {
                // A new leader takes writes before it can vouch for its high watermark.
                Some(0 | &error_code::OFFSET_NOT_AVAILABLE) => continue,
                Some(code) => broker_error(*code, None),
                None => BrokerError::left_out(),
            };
            unserved.push(Unserved { topic: topic.clone(), partition, error });
        }
    }
    unserved
}

pub fn list_offsets(topics: &[TopicPartitions], timestamp: i64) -> ListOffsetsRequest {
    let partition =
        |index: &i32| ListOffsetsPartition::default().with_partition_index(*index).with_timestamp(timestamp);
    let topics = topics.iter().map(|TopicPartitions { topic, partitions }| {
        ListOffsetsTopic::default()
            .with_name(wire_text(topic.as_str()).into())
            .with_partitions(partitions.iter().map(partition).collect())
    });
    ListOffsetsRequest::default().with_replica_id(CONSUMER).with_topics(topics.collect())
}
