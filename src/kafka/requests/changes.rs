//! The requests that change a cluster. A `Writer` sends them, and a `Validator` sends them as validate-only.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use kafka_protocol::messages::create_partitions_request::CreatePartitionsTopic;
use kafka_protocol::messages::create_topics_request::{CreatableTopic, CreatableTopicConfig};
use kafka_protocol::messages::create_topics_response::CreatableTopicResult;
use kafka_protocol::messages::incremental_alter_configs_request::{AlterConfigsResource, AlterableConfig};
use kafka_protocol::messages::{
    CreatePartitionsRequest, CreateTopicsRequest, DeleteTopicsRequest, IncrementalAlterConfigsRequest,
};
use kafka_protocol::protocol::StrBytes;

use super::configs::{TOPIC_RESOURCE, config};
use crate::kafka::Client;
use crate::kafka::api::{Validatable, wire_text};
use crate::kafka::connection::Connection;
use crate::kafka::error_code::{self, broker_error};
use crate::kafka::pool::{Exchange, Target};
use crate::model::{
    Action, ActionKind, Address, BrokerError, Change, ChangeResult, ClientError, Cluster, ErrorKind, MayValidate,
    MayWrite, TopicDefaults,
};

pub struct Writer<'a>(&'a Client, MayWrite);

pub struct Validator<'a>(&'a Client, MayValidate);

impl<'a> Writer<'a> {
    pub fn new(client: &'a Client, token: MayWrite) -> Self {
        Self(client, token)
    }

    /// Sends a batch of changes of one kind. Returns a result for each, in order.
    pub async fn apply(&self, cluster: &Cluster, batch: &[Change]) -> Vec<ChangeResult> {
        submit(self.0, cluster, batch, Effect::Real(self.1)).await
    }
}

impl<'a> Validator<'a> {
    pub fn new(client: &'a Client, token: MayValidate) -> Self {
        Self(client, token)
    }

    /// Asks whether the broker would apply a batch of changes of one kind. Returns a result for each, in order.
    pub async fn validate(&self, cluster: &Cluster, batch: &[Change]) -> Vec<ChangeResult> {
        submit(self.0, cluster, batch, Effect::ValidateOnly(self.1)).await
    }
}

#[derive(Clone, Copy)]
enum Effect {
    Real(MayWrite),
    ValidateOnly(MayValidate),
}

async fn submit(client: &Client, cluster: &Cluster, batch: &[Change], effect: Effect) -> Vec<ChangeResult> {
    let results = submit_to(client, Target::bootstrap(cluster), batch, effect).await;
    let is_misdirected = |result: &ChangeResult| matches!(result, ChangeResult::Rejected(error) if error.code == error_code::NOT_CONTROLLER);
    // With ZooKeeper only the controller takes these. A KRaft broker forwards them.
    if results.iter().all(is_misdirected)
        && let Some(controller) = cluster.broker(cluster.controller)
    {
        return submit_to(client, Target::broker(cluster, controller), batch, effect).await;
    }
    results
}

async fn submit_to(client: &Client, target: Target<'_>, batch: &[Change], effect: Effect) -> Vec<ChangeResult> {
    let submission = Submission { batch, effect, was_sent: AtomicBool::new(false) };
    let result = match client.pool.send_once(target, &submission).await {
        Ok(Some(mut answers)) => {
            let results = batch.iter().map(|change| {
                let answer = answers.remove(change.topic.as_str()).unwrap_or_else(|| Err(BrokerError::left_out()));
                change_result(&change.action, answer, effect, target.address)
            });
            return results.collect();
        }
        Ok(None) => ChangeResult::NotValidated,
        Err(ClientError { kind: kind @ ErrorKind::NoCommonVersion { .. }, .. }) => {
            ChangeResult::Rejected(broker_error(error_code::UNSUPPORTED_VERSION, Some(&kind.to_string())))
        }
        Err(error) if submission.was_sent.load(Ordering::Relaxed) => ChangeResult::Unknown(Some(error)),
        Err(error) => ChangeResult::NotSent(error),
    };
    vec![result; batch.len()]
}

type Answer = Result<TopicDefaults, BrokerError>;
/// The broker's answer for each topic, by name.
type Answers = HashMap<String, Answer>;

/// One request with a batch of changes.
struct Submission<'a> {
    batch: &'a [Change],
    effect: Effect,
    was_sent: AtomicBool,
}

impl Exchange for Submission<'_> {
    /// `None` when the broker cannot be asked without making the change.
    type Answer = Option<Answers>;

    async fn run(&self, connection: &mut Connection) -> Result<Self::Answer, ErrorKind> {
        let Some(first) = self.batch.first() else { return Ok(None) };
        if matches!(self.effect, Effect::ValidateOnly(_)) && applies_validate_only(connection) {
            return Ok(None);
        }
        self.was_sent.store(true, Ordering::Relaxed);
        let answers = match (first.action.kind(), self.effect) {
            (ActionKind::Create, _) => self.create(connection).await?,
            (ActionKind::Grow, _) => self.grow(connection).await?,
            (ActionKind::Set, _) => self.set(connection).await?,
            (ActionKind::Delete, Effect::Real(token)) => self.delete(connection, token).await?,
            (ActionKind::Delete, Effect::ValidateOnly(_)) => return Ok(None),
        };
        Ok(Some(answers))
    }
}

impl Submission<'_> {
    async fn send<R: Validatable>(&self, connection: &mut Connection, request: R) -> Result<R::Reply, ErrorKind> {
        match self.effect {
            Effect::Real(token) => connection.write(&request, token).await,
            Effect::ValidateOnly(token) => connection.validate(request, token).await,
        }
    }

    async fn create(&self, connection: &mut Connection) -> Result<Answers, ErrorKind> {
        let request = CreateTopicsRequest::default()
            .with_topics(self.batch.iter().filter_map(creatable).collect())
            .with_timeout_ms(broker_timeout(connection));
        let reply = self.send(connection, request).await?;
        let answers = reply.topics.iter().map(|topic| {
            let answer = answer(topic.error_code, &topic.error_message).map(|_| defaults(topic));
            (topic.name.to_string(), answer)
        });
        Ok(answers.collect())
    }

    async fn grow(&self, connection: &mut Connection) -> Result<Answers, ErrorKind> {
        let request = CreatePartitionsRequest::default()
            .with_topics(self.batch.iter().filter_map(growable).collect())
            .with_timeout_ms(broker_timeout(connection));
        let results = self.send(connection, request).await?.results;
        Ok(results.iter().map(|one| (one.name.to_string(), answer(one.error_code, &one.error_message))).collect())
    }

    /// Uses IncrementalAlterConfigs, since the older AlterConfigs would drop every override that it does not name.
    async fn set(&self, connection: &mut Connection) -> Result<Answers, ErrorKind> {
        let resources = self.batch.iter().filter_map(alterable).collect();
        let reply = self.send(connection, IncrementalAlterConfigsRequest::default().with_resources(resources)).await?;
        let results = reply.responses.iter();
        Ok(results.map(|one| (one.resource_name.to_string(), answer(one.error_code, &one.error_message))).collect())
    }

    async fn delete(&self, connection: &mut Connection, token: MayWrite) -> Result<Answers, ErrorKind> {
        let deletions = self.batch.iter().filter(|change| change.action == Action::Delete);
        let request = DeleteTopicsRequest::default()
            .with_topic_names(deletions.map(|change| wire_text(change.topic.as_str()).into()).collect())
            .with_timeout_ms(broker_timeout(connection));
        let reply = connection.write(&request, token).await?;
        let answers = reply.responses.iter().filter_map(|topic| {
            let name = topic.name.as_ref()?.to_string();
            Some((name, answer(topic.error_code, &topic.error_message)))
        });
        Ok(answers.collect())
    }
}

/// Whether the broker applies a validate-only request, as KRaft before 3.2.1 does.
///
/// Such a broker offers DescribeQuorum, and has no `metadata.version` yet.
fn applies_validate_only(connection: &Connection) -> bool {
    const DESCRIBE_QUORUM: i16 = 55;
    let supported = connection.offered.supported_features.iter().map(|feature| &feature.name);
    let finalized = connection.offered.finalized_features.iter().map(|feature| &feature.name);
    let has_metadata_version = supported.chain(finalized).any(|name| name == "metadata.version");
    connection.offered_range(DESCRIBE_QUORUM).is_some() && !has_metadata_version
}

/// The broker's time for a change, in milliseconds. It is short of our own limit, so that its answer comes first.
/// It is never 0, at which ZooKeeper mode reports a failure and still acts.
fn broker_timeout(connection: &Connection) -> i32 {
    i32::try_from(connection.timeouts.request.as_millis() * 4 / 5).unwrap_or(i32::MAX).max(1)
}

fn answer(code: i16, message: &Option<StrBytes>) -> Answer {
    if code == 0 { Ok(TopicDefaults::default()) } else { Err(broker_error(code, message.as_deref())) }
}

fn creatable(change: &Change) -> Option<CreatableTopic> {
    const BROKERS_DEFAULT: i16 = -1;
    let Action::Create(new) = &change.action else { return None };
    let replicas = new.replicas.map_or(BROKERS_DEFAULT, |count| i16::try_from(count).unwrap_or(i16::MAX));
    let configs = new.configs.iter().map(|(key, value)| {
        CreatableTopicConfig::default().with_name(wire_text(key)).with_value(Some(wire_text(value)))
    });
    let topic = CreatableTopic::default()
        .with_name(wire_text(change.topic.as_str()).into())
        .with_num_partitions(new.partitions.unwrap_or(BROKERS_DEFAULT.into()))
        .with_replication_factor(replicas)
        .with_configs(configs.collect());
    Some(topic)
}

fn growable(change: &Change) -> Option<CreatePartitionsTopic> {
    let Action::Grow { to, .. } = change.action else { return None };
    let name = wire_text(change.topic.as_str());
    Some(CreatePartitionsTopic::default().with_name(name.into()).with_count(to).with_assignments(None))
}

fn alterable(change: &Change) -> Option<AlterConfigsResource> {
    const SET: i8 = 0;
    let Action::Set(configs) = &change.action else { return None };
    let configs = configs.iter().map(|config| {
        AlterableConfig::default()
            .with_name(wire_text(&config.key))
            .with_config_operation(SET)
            .with_value(Some(wire_text(&config.to)))
    });
    let resource = AlterConfigsResource::default()
        .with_resource_type(TOPIC_RESOURCE)
        .with_resource_name(wire_text(change.topic.as_str()))
        .with_configs(configs.collect());
    Some(resource)
}

fn defaults(result: &CreatableTopicResult) -> TopicDefaults {
    let plausible = |count: i32, max: i32| (1..=max).contains(&count).then_some(count);
    let configs = result.configs.iter().flatten();
    TopicDefaults {
        partitions: plausible(result.num_partitions, 10_000),
        replicas: plausible(result.replication_factor.into(), 100),
        configs: configs.map(|entry| config(&entry.name, entry.value.as_deref(), entry.config_source, 0)).collect(),
    }
}

fn change_result(action: &Action, answer: Answer, effect: Effect, address: &Address) -> ChangeResult {
    let error = match (answer, effect) {
        (Ok(_), Effect::Real(_)) => return ChangeResult::Applied,
        (Ok(defaults), Effect::ValidateOnly(_)) => return ChangeResult::Accepted(defaults),
        (Err(error), _) => error,
    };
    match (action.kind(), error.code) {
        // Both have been seen with the change made, in whole or in part.
        (_, error_code::UNKNOWN_ERROR | error_code::TIMED_OUT) => {
            ChangeResult::Unknown(Some(ErrorKind::OutcomeUnknown(error).at(address)))
        }
        (ActionKind::Create, error_code::TOPIC_EXISTS)
        | (ActionKind::Grow, error_code::INVALID_PARTITIONS)
        | (ActionKind::Delete, error_code::UNKNOWN_TOPIC | error_code::UNKNOWN_TOPIC_ID) => ChangeResult::AlreadyDone,
        (_, error_code::TOO_FEW_BROKERS | error_code::REASSIGNING) => {
            ChangeResult::Rejected(BrokerError { is_retriable: true, ..error })
        }
        _ => ChangeResult::Rejected(error),
    }
}
