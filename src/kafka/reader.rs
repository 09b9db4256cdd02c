//! The questions that the gate asks, with their answers as plain data. None can change a cluster.

use std::collections::HashMap;

use kafka_protocol::messages::describe_configs_request::DescribeConfigsResource;
use kafka_protocol::messages::describe_configs_response::DescribeConfigsResult;
use kafka_protocol::messages::list_offsets_request::{ListOffsetsPartition, ListOffsetsTopic};
use kafka_protocol::messages::metadata_request::MetadataRequestTopic;
use kafka_protocol::messages::metadata_response::{MetadataResponsePartition, MetadataResponseTopic};
use kafka_protocol::messages::{
    BrokerId, DescribeConfigsRequest, ListOffsetsRequest, MetadataRequest, MetadataResponse,
};

use super::api::{self, Read};
use super::pool::{Pool, Target};
use super::{Endpoint, broker_error, code, wire_text};
use crate::model::{
    Address, AuthorizedOperations, Broker, BrokerError, Caller, ClientError, Cluster, Config, Configs, Leader,
    Partition, Present, Source, TopicState, ValueType,
};
use crate::transport::Timeouts;

/// DescribeTopicPartitions came in Kafka 3.8, so a broker that offers it has the cap on min ISR of 3.7.
const DESCRIBE_TOPIC_PARTITIONS: i16 = 75;
pub(super) const TOPIC_RESOURCE: i8 = 2;
const BROKER_RESOURCE: i8 = 4;

pub struct Reader {
    pub(super) pool: Pool,
}

#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Named(&'a [&'a str]),
    /// With the operations that this principal is allowed on each.
    NamedWithPermits(&'a [&'a str]),
    All,
}

pub enum ConfigQuery<'a> {
    /// With no keys, every config.
    Topic(&'a str, Vec<&'a str>),
    Broker(i32, &'a str),
}

/// Partitions of one topic that one broker leads.
pub struct Led<'a> {
    pub topic: &'a str,
    pub partitions: Vec<i32>,
}

impl Reader {
    pub fn new(endpoint: Endpoint, timeouts: Timeouts) -> Self {
        Self { pool: Pool::new(endpoint, timeouts) }
    }

    pub fn caller(&self) -> &Caller {
        &self.pool.endpoint.caller
    }

    pub fn timeouts(&self) -> Timeouts {
        self.pool.timeouts
    }

    /// The cluster, and the topics by name, with no configs yet.
    pub async fn metadata(&self, scope: Scope<'_>) -> Result<(Cluster, HashMap<String, TopicState>), Vec<ClientError>> {
        let via = self.pool.bootstrap_address().await?;
        let (cluster, topics) =
            self.metadata_at(Target { address: &via, cluster: None }, scope).await.map_err(|fault| vec![fault])?;
        if cluster.brokers.iter().all(|broker| broker.address != via) {
            self.pool.leave_if_long_asked(&via).await;
        }
        Ok((cluster, topics))
    }

    /// The topics as one particular broker knows them.
    pub async fn view_of(
        &self,
        cluster: &Cluster,
        broker: &Broker,
        names: &[&str],
    ) -> Result<HashMap<String, TopicState>, ClientError> {
        let target = Target { address: &broker.address, ..bootstrap_of(cluster) };
        self.metadata_at(target, Scope::Named(names)).await.map(|(_, topics)| topics)
    }

    async fn metadata_at(
        &self,
        target: Target<'_>,
        scope: Scope<'_>,
    ) -> Result<(Cluster, HashMap<String, TopicState>), ClientError> {
        let asked = self.pool.repeatable(target, async |connection| {
            let has_permits = connection.version::<MetadataRequest>()? >= 8;
            let wants_permits = matches!(scope, Scope::NamedWithPermits(_));
            let request =
                metadata_request(scope).with_include_topic_authorized_operations(wants_permits && has_permits);
            let reply = connection.call(&request, self.timeouts()).await?;
            connection.note_cluster(&reply);
            Ok((reply, connection.offered_range(DESCRIBE_TOPIC_PARTITIONS).is_some()))
        });
        let (reply, caps_min_isr) = asked.await?;
        let cluster = cluster(&reply, target.address.clone(), caps_min_isr);
        let topics = reply.topics.into_iter().filter_map(|topic| {
            let name = topic.name.as_ref()?.to_string();
            Some((name, topic_state(topic, &cluster)))
        });
        let topics = topics.collect();
        Ok((cluster, topics))
    }

    /// Every name that this principal may see, unless the listing is too large to be worth reading.
    pub async fn topic_names(&self, cluster: &Cluster) -> Result<Vec<String>, ClientError> {
        const MAX_LISTING_SIZE: usize = 2 << 20;
        let listing = self.pool.repeatable(bootstrap_of(cluster), async |connection| {
            let version = connection.version::<MetadataRequest>()?;
            let request = metadata_request(Scope::All);
            api::topic_names(&connection.exchange(&request, version, MAX_LISTING_SIZE, self.timeouts()).await?, version)
        });
        listing.await
    }

    /// One answer for each query, in the same order.
    pub async fn configs(&self, cluster: &Cluster, queries: &[ConfigQuery<'_>]) -> Result<Vec<Configs>, ClientError> {
        if queries.is_empty() {
            return Ok(Vec::new());
        }
        let request = DescribeConfigsRequest::default().with_resources(queries.iter().map(resource).collect());
        let Some(reply) = self.ask_if_offered(bootstrap_of(cluster), &request).await? else {
            return Ok(vec![Configs::NotOffered; queries.len()]);
        };
        let results: HashMap<_, _> =
            reply.results.iter().map(|result| ((result.resource_type, &result.resource_name), result)).collect();
        let answers = request.resources.iter().map(|asked| {
            let result = results.get(&(asked.resource_type, &asked.resource_name));
            result.map_or_else(|| Configs::Failed(BrokerError::left_out()), |result| configs(result))
        });
        Ok(answers.collect())
    }

    /// Dials a leader at its advertised address. Gives the partitions that it does not serve, each
    /// with the position of its topic in `led`.
    pub async fn unserved(
        &self,
        cluster: &Cluster,
        leader: &Broker,
        led: &[Led<'_>],
    ) -> Result<Vec<(usize, i32, BrokerError)>, ClientError> {
        const LATEST: i64 = -1;
        const CONSUMER: BrokerId = BrokerId(-1);
        let topics = led.iter().map(|Led { topic, partitions }| {
            let latest =
                |number: &i32| ListOffsetsPartition::default().with_partition_index(*number).with_timestamp(LATEST);
            ListOffsetsTopic::default()
                .with_name(wire_text(topic).into())
                .with_partitions(partitions.iter().map(latest).collect())
        });
        let request = ListOffsetsRequest::default().with_replica_id(CONSUMER).with_topics(topics.collect());
        let target = Target { address: &leader.address, ..bootstrap_of(cluster) };
        let Some(reply) = self.ask_if_offered(target, &request).await? else { return Ok(Vec::new()) };
        let errors: HashMap<_, _> = (reply.topics.iter())
            .flat_map(|topic| {
                topic.partitions.iter().map(|one| ((topic.name.as_str(), one.partition_index), one.error_code))
            })
            .collect();
        let mut unserved = Vec::new();
        for (at, Led { topic, partitions }) in led.iter().enumerate() {
            for &number in partitions {
                match errors.get(&(*topic, number)) {
                    // A new leader takes writes before it can vouch for its high watermark.
                    Some(0 | &code::OFFSET_NOT_AVAILABLE) => {}
                    Some(error) => unserved.push((at, number, broker_error(*error, None))),
                    None => unserved.push((at, number, BrokerError::left_out())),
                }
            }
        }
        Ok(unserved)
    }

    async fn ask_if_offered<R: Read>(&self, target: Target<'_>, request: &R) -> Result<Option<R::Reply>, ClientError> {
        let asked = self.pool.repeatable(target, async |connection| match connection.version::<R>() {
            Ok(_) => connection.call(request, self.timeouts()).await.map(Some),
            Err(_) => Ok(None),
        });
        asked.await
    }
}

pub(super) fn bootstrap_of(cluster: &Cluster) -> Target<'_> {
    Target { address: &cluster.via, cluster: Some(&cluster.id) }
}

/// The only place that builds this request, whose default would create every topic that it names.
pub(super) fn metadata_request(scope: Scope<'_>) -> MetadataRequest {
    let topic = |name: &&str| MetadataRequestTopic::default().with_name(Some(wire_text(name).into()));
    let topics = match scope {
        Scope::Named(names) | Scope::NamedWithPermits(names) => Some(names.iter().map(topic).collect()),
        Scope::All => None,
    };
    MetadataRequest::default().with_allow_auto_topic_creation(false).with_topics(topics)
}

pub(super) fn cluster(reply: &MetadataResponse, via: Address, caps_min_isr: bool) -> Cluster {
    let brokers = reply.brokers.iter().map(|broker| Broker {
        id: broker.node_id.0,
        address: Address { host: broker.host.to_string(), port: u16::try_from(broker.port).unwrap_or(0) },
    });
    let mut brokers: Vec<_> = brokers.collect();
    brokers.sort_by_key(|broker| broker.id);
    brokers.dedup_by_key(|broker| broker.id);
    let id = reply.cluster_id.as_ref().map(ToString::to_string);
    Cluster { id, brokers, controller: reply.controller_id.0, via, caps_min_isr }
}

pub(super) fn topic_state(mut topic: MetadataResponseTopic, cluster: &Cluster) -> TopicState {
    let operations = topic.topic_authorized_operations;
    let allows = |bit: u32| operations & (1 << bit) != 0;
    let permits = (operations != i32::MIN).then(|| AuthorizedOperations { read: allows(3), write: allows(4) });
    match topic.error_code {
        0 => {}
        code::UNKNOWN_TOPIC => return TopicState::Missing(permits),
        code::TOPIC_DENIED => return TopicState::Denied,
        error => return TopicState::Failed(broker_error(error, None)),
    }
    topic.partitions.sort_unstable_by_key(|partition| partition.partition_index);
    let is_whole = (0..).zip(&topic.partitions).all(|(number, partition)| partition.partition_index == number);
    if topic.partitions.is_empty() || !is_whole {
        return TopicState::left_out();
    }
    TopicState::Present(Present {
        permits,
        partitions: topic.partitions.iter().map(|one| partition(one, cluster)).collect(),
        configs: Configs::NotOffered,
    })
}

fn partition(partition: &MetadataResponsePartition, cluster: &Cluster) -> Partition {
    let id = partition.leader_id.0;
    let leader = match partition.error_code {
        code::LISTENER_NOT_FOUND => Leader::LacksListener,
        code::LEADER_NOT_AVAILABLE => Leader::None,
        _ if id < 0 || cluster.broker(id).is_none() => Leader::None,
        0 | code::REPLICA_NOT_AVAILABLE => Leader::Named(id),
        error => Leader::NotServing(id, broker_error(error, None)),
    };
    let ids = |brokers: &[BrokerId]| brokers.iter().map(|broker| broker.0).collect();
    Partition { leader, replicas: ids(&partition.replica_nodes), in_sync: ids(&partition.isr_nodes) }
}

fn resource(query: &ConfigQuery<'_>) -> DescribeConfigsResource {
    let (kind, name, keys) = match query {
        ConfigQuery::Topic(name, keys) => (TOPIC_RESOURCE, wire_text(name), &keys[..]),
        ConfigQuery::Broker(id, key) => (BROKER_RESOURCE, wire_text(&id.to_string()), std::slice::from_ref(key)),
    };
    DescribeConfigsResource::default()
        .with_resource_type(kind)
        .with_resource_name(name)
        .with_configuration_keys((!keys.is_empty()).then(|| keys.iter().map(|key| wire_text(key)).collect()))
}

pub(super) fn configs(result: &DescribeConfigsResult) -> Configs {
    match result.error_code {
        0 => {}
        code::TOPIC_DENIED => return Configs::Denied,
        error => return Configs::Failed(broker_error(error, result.error_message.as_deref())),
    }
    let configs = result.configs.iter();
    Configs::Read(
        configs.map(|one| config(&one.name, one.value.as_deref(), one.config_source, one.config_type)).collect(),
    )
}

pub(super) fn config(name: &str, value: Option<&str>, source: i8, value_type: i8) -> Config {
    Config {
        name: name.to_owned(),
        value: value.map(str::to_owned),
        source: if source == 1 { Source::Topic } else { Source::Inherited },
        value_type: match value_type {
            1 => ValueType::Boolean,
            3..=5 => ValueType::Whole,
            6 => ValueType::Double,
            7 => ValueType::List,
            _ => ValueType::Other,
        },
    }
}
