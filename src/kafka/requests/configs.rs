//! DescribeConfigs, for topics and for brokers.

use std::collections::HashMap;

use kafka_protocol::messages::describe_configs_request::DescribeConfigsResource;
use kafka_protocol::messages::describe_configs_response::DescribeConfigsResult;
use kafka_protocol::messages::{DescribeConfigsRequest, DescribeConfigsResponse};

use super::offsets::{LATEST, LeaderAnswer, TopicPartitions, list_offsets, unserved_in};
use super::{Both, IfOffered};
use crate::kafka::Client;
use crate::kafka::api::wire_text;
use crate::kafka::error_code::{self, broker_error};
use crate::kafka::pool::Target;
use crate::model::{BrokerError, ClientError, Cluster, Config, ConfigSource, Configs, ErrorKind, Resource, ValueType};

pub const TOPIC_RESOURCE: i8 = 2;
const BROKER_RESOURCE: i8 = 4;

pub struct ConfigQuery<'a> {
    /// A topic or a broker.
    pub resource: Resource,
    /// No keys means every config.
    pub keys: Vec<&'a str>,
}

impl Client {
    /// An answer for the resource of each query, from one request.
    pub async fn configs(
        &self,
        cluster: &Cluster,
        queries: Vec<ConfigQuery<'_>>,
    ) -> Result<HashMap<Resource, Configs>, ClientError> {
        if queries.is_empty() {
            return Ok(HashMap::new());
        }
        let reply = self.pool.read(Target::bootstrap(cluster), &IfOffered(request(&queries))).await?;
        Ok(answers(queries, reply))
    }

    /// Both `configs` and `unserved` in one round trip, where the bootstrap address is that of the leader of `led`.
    pub async fn configs_and_unserved(
        &self,
        cluster: &Cluster,
        queries: Vec<ConfigQuery<'_>>,
        led: &[TopicPartitions],
    ) -> Result<(HashMap<Resource, Configs>, LeaderAnswer), ClientError> {
        let target = Target::bootstrap(cluster);
        let both = Both(IfOffered(request(&queries)), IfOffered(list_offsets(led, LATEST)));
        let (configs, offsets) = self.pool.read(target, &both).await?;
        let offsets = match offsets {
            // As for any read on a kept connection, a new one is tried.
            Err(ErrorKind::Closed(_)) => self.pool.read(target, &both.1).await,
            offsets => offsets.map_err(|kind| kind.at(target.address)),
        };
        let unserved = offsets.map(|reply| reply.map(|reply| unserved_in(&reply, led)));
        Ok((answers(queries, configs), unserved))
    }
}

fn request(queries: &[ConfigQuery<'_>]) -> DescribeConfigsRequest {
    DescribeConfigsRequest::default().with_resources(queries.iter().map(wire_resource).collect())
}

/// `reply` is `None` if the broker does not offer the request.
fn answers(queries: Vec<ConfigQuery<'_>>, reply: Option<DescribeConfigsResponse>) -> HashMap<Resource, Configs> {
    let Some(reply) = reply else {
        return queries.into_iter().map(|query| (query.resource, Configs::NotOffered)).collect();
    };
    let results: HashMap<_, _> =
        reply.results.iter().map(|result| ((result.resource_type, result.resource_name.as_str()), result)).collect();
    let mut answers = HashMap::with_capacity(queries.len());
    for ConfigQuery { resource, .. } in queries {
        let answer = match results.get(&(resource_type(&resource), &*resource.name().unwrap_or_default())) {
            Some(result) => configs(result),
            None => Configs::Failed(BrokerError::left_out()),
        };
        answers.insert(resource, answer);
    }
    answers
}

fn resource_type(resource: &Resource) -> i8 {
    if matches!(resource, Resource::Broker(_)) { BROKER_RESOURCE } else { TOPIC_RESOURCE }
}

fn wire_resource(ConfigQuery { resource, keys }: &ConfigQuery<'_>) -> DescribeConfigsResource {
    let keys = (!keys.is_empty()).then(|| keys.iter().map(|key| wire_text(key)).collect());
    DescribeConfigsResource::default()
        .with_resource_type(resource_type(resource))
        .with_resource_name(wire_text(&resource.name().unwrap_or_default()))
        .with_configuration_keys(keys)
}

pub fn configs(result: &DescribeConfigsResult) -> Configs {
    match result.error_code {
        0 => {}
        error_code::TOPIC_DENIED => return Configs::Denied,
        code => return Configs::Failed(broker_error(code, result.error_message.as_deref())),
    }
    let mut configs = Vec::with_capacity(result.configs.len());
    for entry in &result.configs {
        configs.push(config(&entry.name, entry.value.as_deref(), entry.config_source, entry.config_type));
    }
    Configs::Read(configs)
}

pub fn config(name: &str, value: Option<&str>, source: i8, value_type: i8) -> Config {
    const SET_ON_THE_TOPIC: i8 = 1;
    Config {
        name: name.to_owned(),
        value: value.map(str::to_owned),
        source: if source == SET_ON_THE_TOPIC { ConfigSource::Topic } else { ConfigSource::Inherited },
        value_type: match value_type {
            1 => ValueType::Boolean,
            3..=5 => ValueType::Whole,
            6 => ValueType::Double,
            7 => ValueType::List,
            _ => ValueType::Other,
        },
    }
}
