//! Metadata: the brokers, and each topic's partitions.

use std::collections::HashMap;

use kafka_protocol::messages::metadata_response::{MetadataResponsePartition, MetadataResponseTopic};
use kafka_protocol::messages::{BrokerId, MetadataRequest, MetadataResponse};

use crate::kafka::Client;
use crate::kafka::api::{self, metadata_request};
use crate::kafka::bootstrap::{AnswerSize, MAX_BOOTSTRAP_AGE};
use crate::kafka::connection::Connection;
use crate::kafka::error_code::{self, broker_error};
use crate::kafka::pool::{Exchange, Target};
use crate::model::{
    Address, AuthorizedOperations, Broker, ClientError, Cluster, Configs, ErrorKind, Leader, Partition,
    TopicDescription, TopicName, TopicState,
};

/// The key of DescribeTopicPartitions. It came in Kafka 3.8, so a broker that offers it caps min ISR as 3.7 does.
const DESCRIBE_TOPIC_PARTITIONS: i16 = 75;

/// The key of DescribeCluster, which came in Kafka 2.8. An older broker creates an internal topic that a Metadata
/// request names, even when the request forbids auto-creation.
const DESCRIBE_CLUSTER: i16 = 60;

const MAX_TOPICS_IN_SMALL_ANSWER: usize = 1000;

/// The topics of one reply. They have no configs yet.
pub type TopicStates = HashMap<TopicName, TopicState>;

/// Which topics to ask about.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Named(&'a [TopicName]),
    /// Also asks for the operations that this principal is allowed on each.
    NamedWithOperations(&'a [TopicName]),
    All,
}

impl Client {
    /// Asks a bootstrap address. If none answers, returns the error of each.
    pub async fn metadata(&self, scope: Scope<'_>) -> Result<(Cluster, TopicStates), Vec<ClientError>> {
        let size = match scope {
            Scope::Named(names) | Scope::NamedWithOperations(names) if names.len() <= MAX_TOPICS_IN_SMALL_ANSWER => {
                AnswerSize::Small
            }
            _ => AnswerSize::Large,
        };
        let (cluster, topics) = self.bootstrap.read(&self.pool, &MetadataQuery { scope }, size).await?;
        // The address may stand for several brokers, as a Kubernetes Service does. A new connection may reach another.
        if cluster.bootstrap_broker().is_none() {
            self.pool.close_if_older(&cluster.via, MAX_BOOTSTRAP_AGE).await;
        }
        Ok((cluster, topics))
    }

    /// The topics as one particular broker knows them.
    pub async fn metadata_of_broker(
        &self,
        cluster: &Cluster,
        broker: &Broker,
        names: &[TopicName],
    ) -> Result<TopicStates, ClientError> {
        let query = MetadataQuery { scope: Scope::Named(names) };
        let (_, topics) = self.pool.read(Target::broker(cluster, broker), &query).await?;
        Ok(topics)
    }

    /// Every name that this principal may see. It fails if the listing is over `max_size` bytes.
    pub async fn topic_names(&self, cluster: &Cluster, max_size: usize) -> Result<Vec<String>, ClientError> {
        self.pool.read(Target::bootstrap(cluster), &NamesQuery { max_size }).await
    }

    /// Gives up on a listing that timed out, so that later requests do not wait behind its reply.
    pub async fn abandon_listing(&self, cluster: &Cluster) {
        self.pool.close(&cluster.via).await;
    }
}

struct MetadataQuery<'a> {
    scope: Scope<'a>,
}

impl Exchange for MetadataQuery<'_> {
    type Answer = (Cluster, TopicStates);

    async fn run(&self, connection: &mut Connection) -> Result<Self::Answer, ErrorKind> {
        let (Scope::Named(names) | Scope::NamedWithOperations(names)) = self.scope else {
            return self.ask(connection, None).await;
        };
        let may_create = connection.offered_range(DESCRIBE_CLUSTER).is_none();
        if may_create && names.iter().any(TopicName::is_managed_by_kafka) {
            return Box::pin(self.ask_without_naming_internal(connection, names)).await;
        }
        self.ask(connection, Some(names)).await
    }
}

impl MetadataQuery<'_> {
    /// Finds the internal topics in a full listing. The others are still named, since a listing does not tell
    /// a missing topic from a denied one.
    async fn ask_without_naming_internal(
        &self,
        connection: &mut Connection,
        names: &[TopicName],
    ) -> Result<(Cluster, TopicStates), ErrorKind> {
        let (internal, ordinary): (Vec<_>, Vec<_>) = names.iter().cloned().partition(TopicName::is_managed_by_kafka);
        let (_, mut listed) = self.ask(connection, None).await?;
        let (cluster, mut topics) = self.ask(connection, Some(&ordinary)).await?;
        for name in internal {
            let state = listed.remove(&name).unwrap_or(TopicState::Missing(None));
            topics.insert(name, state);
        }
        Ok((cluster, topics))
    }

    /// Sends one request, for these topics or for all.
    async fn ask(
        &self,
        connection: &mut Connection,
        names: Option<&[TopicName]>,
    ) -> Result<(Cluster, TopicStates), ErrorKind> {
        let has_operations = connection.version::<MetadataRequest>()? >= 8;
        let wants_operations = matches!(self.scope, Scope::NamedWithOperations(_));
        let request =
            metadata_request(names).with_include_topic_authorized_operations(wants_operations && has_operations);
        let reply = connection.read(&request).await?;
        connection.note_cluster(&reply);
        let caps_min_isr = connection.offered_range(DESCRIBE_TOPIC_PARTITIONS).is_some();
        let cluster = cluster(&reply, connection.address.clone(), caps_min_isr);
        let mut topics = TopicStates::with_capacity(reply.topics.len());
        for topic in reply.topics {
            // Kafka has no topic with an illegal name, and no contract could state one.
            if let Some(name) = topic.name.as_ref().and_then(|name| TopicName::new(name).ok()) {
                topics.insert(name, topic_state(topic, &cluster));
            }
        }
        Ok((cluster, topics))
    }
}

struct NamesQuery {
    max_size: usize,
}

impl Exchange for NamesQuery {
    type Answer = Vec<String>;

    async fn run(&self, connection: &mut Connection) -> Result<Vec<String>, ErrorKind> {
        let version = connection.version::<MetadataRequest>()?;
        let frame = connection.read_raw(&metadata_request(None), version, self.max_size).await?;
        api::topic_names(&frame, version)
    }
}

pub fn cluster(reply: &MetadataResponse, via: Address, caps_min_isr: bool) -> Cluster {
    let mut brokers = Vec::new();
    for broker in &reply.brokers {
        let address = Address { host: broker.host.to_string(), port: u16::try_from(broker.port).unwrap_or(0) };
        brokers.push(Broker { id: broker.node_id.0, address });
    }
    brokers.sort_by_key(|broker| broker.id);
    brokers.dedup_by_key(|broker| broker.id);
    let id = reply.cluster_id.as_ref().map(ToString::to_string);
    Cluster { id, brokers, controller: reply.controller_id.0, via, caps_min_isr }
}

pub fn topic_state(mut topic: MetadataResponseTopic, cluster: &Cluster) -> TopicState {
    let operations = AuthorizedOperations::from_bits(topic.topic_authorized_operations);
    match topic.error_code {
        0 => {}
        error_code::UNKNOWN_TOPIC => return TopicState::Missing(operations),
        error_code::TOPIC_DENIED => return TopicState::Denied,
        code => return TopicState::Failed(broker_error(code, None)),
    }
    topic.partitions.sort_unstable_by_key(|partition| partition.partition_index);
    let has_every_partition = (0..).zip(&topic.partitions).all(|(index, partition)| partition.partition_index == index);
    if topic.partitions.is_empty() || !has_every_partition {
        return TopicState::left_out();
    }
    TopicState::Present(TopicDescription {
        operations,
        partitions: topic.partitions.iter().map(|wire| partition(wire, cluster)).collect(),
        configs: Configs::NotOffered,
    })
}

fn partition(partition: &MetadataResponsePartition, cluster: &Cluster) -> Partition {
    let id = partition.leader_id.0;
    let leader = match partition.error_code {
        error_code::LISTENER_NOT_FOUND => Leader::LacksListener,
        error_code::LEADER_NOT_AVAILABLE => Leader::None,
        _ if id < 0 || cluster.broker(id).is_none() => Leader::None,
        0 | error_code::REPLICA_NOT_AVAILABLE => Leader::Named(id),
        code => Leader::NotServing(id, Box::new(broker_error(code, None))),
    };
    let ids = |brokers: &[BrokerId]| brokers.iter().map(|broker| broker.0).collect();
    Partition { leader, replicas: ids(&partition.replica_nodes), in_sync: ids(&partition.isr_nodes) }
}
