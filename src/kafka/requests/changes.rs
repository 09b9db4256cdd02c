//! The requests that change a cluster. A `Writer` sends them, and a `Validator` sends them as validate-only.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use kafka_protocol::messages::create_partitions_request::CreatePartitionsTopic;
use kafka_protocol::messages::create_topics_request::{
    CreatableReplicaAssignment, CreatableTopic, CreatableTopicConfig,
};
use kafka_protocol::messages::create_topics_response::CreatableTopicResult;
use kafka_protocol::messages::incremental_alter_configs_request::{AlterConfigsResource, AlterableConfig};
use kafka_protocol::messages::{
    CreatePartitionsRequest, CreateTopicsRequest, DeleteTopicsRequest, IncrementalAlterConfigsRequest,
};
use kafka_protocol::protocol::StrBytes;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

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

/// The least time that must be left for a change after a wait for a quota.
const MIN_TIME_AFTER_THROTTLE: Duration = Duration::from_secs(1);

pub struct Writer<'a>(Sender<'a>);

pub struct Validator<'a>(Sender<'a>);

impl<'a> Writer<'a> {
    pub fn new(client: &'a Client, token: MayWrite) -> Self {
        Self(Sender::new(client, Effect::Real(token)))
    }

    /// Sends a batch of changes of one kind. Returns a result for each, in order.
    pub async fn apply(&self, cluster: &Cluster, batch: &[Change]) -> Vec<ChangeResult> {
        self.0.submit(cluster, batch).await
    }
}

impl<'a> Validator<'a> {
    pub fn new(client: &'a Client, token: MayValidate) -> Self {
        Self(Sender::new(client, Effect::ValidateOnly(token)))
    }

    /// Asks whether the broker would apply a batch of changes of one kind. Returns a result for each, in order.
    pub async fn validate(&self, cluster: &Cluster, batch: &[Change]) -> Vec<ChangeResult> {
        self.0.submit(cluster, batch).await
    }
}

#[derive(Clone, Copy)]
enum Effect {
    Real(MayWrite),
    ValidateOnly(MayValidate),
}

struct Sender<'a> {
    client: &'a Client,
    effect: Effect,
    throttle: Mutex<Option<Throttle>>,
}

/// A broker's demand that no change be sent for a while.
#[derive(Clone)]
struct Throttle {
    until: Instant,
    reason: BrokerError,
}

impl<'a> Sender<'a> {
    fn new(client: &'a Client, effect: Effect) -> Self {
        Self { client, effect, throttle: Mutex::default() }
    }

    async fn submit(&self, cluster: &Cluster, batch: &[Change]) -> Vec<ChangeResult> {
        let results = self.submit_to(cluster, Target::bootstrap(cluster), batch).await;
        let is_misdirected = |result: &ChangeResult| matches!(result, ChangeResult::Rejected(error) if error.code == error_code::NOT_CONTROLLER);
        // With ZooKeeper only the controller takes these. A KRaft broker forwards them.
        if results.iter().any(is_misdirected)
            && results.iter().all(|result| matches!(result, ChangeResult::Rejected(_)))
            && let Some(controller) = cluster.broker(cluster.controller)
        {
            return self.submit_to(cluster, Target::broker(cluster, controller), batch).await;
        }
        results
    }

    async fn submit_to(&self, cluster: &Cluster, target: Target<'_>, batch: &[Change]) -> Vec<ChangeResult> {
        if let Err(reason) = self.wait_for_throttle().await {
            return vec![ChangeResult::Rejected(reason); batch.len()];
        }
        let submission =
            Submission { batch, effect: self.effect, was_sent: AtomicBool::new(false), throttled: OnceLock::new() };
        let mut outcome = self.client.pool.send_once(target, &submission).await;
        if let Some(reply) = submission.throttled.into_inner() {
            *self.throttle.lock().await = Some(reply.throttle());
            outcome = Ok(Some(reply.answers));
        }
        let result = match outcome {
            Ok(Some(mut answers)) => {
                let results = batch.iter().map(|change| {
                    let answer = answers.remove(change.topic.as_str()).unwrap_or_else(|| Err(BrokerError::left_out()));
                    change_result(&change.action, answer, self.effect, cluster, target.address)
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

    /// Waits out a throttle that ends within the time of one step. A longer one is left to the retry loop, so that
    /// no change rests on an old observation, and its reason is the error.
    async fn wait_for_throttle(&self) -> Result<(), BrokerError> {
        let Some(Throttle { until, reason }) = self.throttle.lock().await.clone() else { return Ok(()) };
        let now = Instant::now();
        if until <= now {
            return Ok(());
        }
        let timeouts = self.client.timeouts();
        let ends_too_late = timeouts.deadline.is_some_and(|deadline| until + MIN_TIME_AFTER_THROTTLE > deadline);
        if ends_too_late || until > now + timeouts.request {
            return Err(reason);
        }
        sleep_until(until).await;
        Ok(())
    }
}

type Answer = Result<TopicDefaults, BrokerError>;
/// The broker's answer for each topic, by name.
type Answers = HashMap<String, Answer>;

struct Reply {
    answers: Answers,
    throttle_time_ms: i32,
}

impl Reply {
    fn throttle(&self) -> Throttle {
        let mut errors = self.answers.values().filter_map(|answer| answer.as_ref().err());
        let reason = errors.find(|error| error.code == error_code::QUOTA_EXCEEDED).cloned().unwrap_or_else(|| {
            let text = format!("the broker's quota allows no further change for {} ms", self.throttle_time_ms);
            broker_error(error_code::QUOTA_EXCEEDED, Some(&text))
        });
        Throttle { until: Instant::now() + Duration::from_millis(self.throttle_time_ms.unsigned_abs().into()), reason }
    }
}

/// One request with a batch of changes.
struct Submission<'a> {
    batch: &'a [Change],
    effect: Effect,
    was_sent: AtomicBool,
    /// A reply that came with a throttle. The broker then mutes the connection, so the exchange ends with an error,
    /// which makes the pool open a new one for the next read.
    throttled: OnceLock<Reply>,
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
        let reply = match (first.action.kind(), self.effect) {
            (ActionKind::Create, _) => self.create(connection).await?,
            (ActionKind::Grow, _) => self.grow(connection).await?,
            (ActionKind::Set, _) => self.set(connection).await?,
            (ActionKind::Delete, Effect::Real(token)) => self.delete(connection, token).await?,
            (ActionKind::Delete, Effect::ValidateOnly(_)) => return Ok(None),
        };
        if reply.throttle_time_ms > 0 {
            self.throttled.get_or_init(|| reply);
            return Err(ErrorKind::OutcomeUnknown(broker_error(error_code::QUOTA_EXCEEDED, None)));
        }
        Ok(Some(reply.answers))
    }
}

impl Submission<'_> {
    async fn send<R: Validatable>(&self, connection: &mut Connection, request: R) -> Result<R::Reply, ErrorKind> {
        match self.effect {
            Effect::Real(token) => connection.write(&request, token).await,
            Effect::ValidateOnly(token) => connection.validate(request, token).await,
        }
    }

    async fn create(&self, connection: &mut Connection) -> Result<Reply, ErrorKind> {
        const NEEDS_BOTH_COUNTS: &str = "this broker needs both counts, so state the topic's partitions and replicas";
        let has_default_counts = connection.version::<CreateTopicsRequest>()? >= 4;
        let mut answers = Answers::new();
        let mut topics = Vec::new();
        for topic in self.batch.iter().filter_map(creatable) {
            let has_both_counts = topic.num_partitions > 0 && topic.replication_factor > 0;
            if has_default_counts || has_both_counts || !topic.assignments.is_empty() {
                topics.push(topic);
            } else {
                let error = broker_error(error_code::UNSUPPORTED_VERSION, Some(NEEDS_BOTH_COUNTS));
                answers.insert(topic.name.to_string(), Err(error));
            }
        }
        if topics.is_empty() {
            return Ok(Reply { answers, throttle_time_ms: 0 });
        }
        let request = CreateTopicsRequest::default().with_topics(topics).with_timeout_ms(broker_timeout(connection));
        let reply = self.send(connection, request).await?;
        for topic in &reply.topics {
            let answer = answer(topic.error_code, &topic.error_message).map(|_| defaults(topic));
            answers.insert(topic.name.to_string(), answer);
        }
        Ok(Reply { answers, throttle_time_ms: reply.throttle_time_ms })
    }

    async fn grow(&self, connection: &mut Connection) -> Result<Reply, ErrorKind> {
        let request = CreatePartitionsRequest::default()
            .with_topics(self.batch.iter().filter_map(growable).collect())
            .with_timeout_ms(broker_timeout(connection));
        let reply = self.send(connection, request).await?;
        let answers =
            reply.results.iter().map(|one| (one.name.to_string(), answer(one.error_code, &one.error_message)));
        Ok(Reply { answers: answers.collect(), throttle_time_ms: reply.throttle_time_ms })
    }

    /// Uses IncrementalAlterConfigs, since the older AlterConfigs would drop every override that it does not name.
    async fn set(&self, connection: &mut Connection) -> Result<Reply, ErrorKind> {
        let resources = self.batch.iter().filter_map(alterable).collect();
        let reply = self.send(connection, IncrementalAlterConfigsRequest::default().with_resources(resources)).await?;
        let results = reply.responses.iter();
        let answers = results.map(|one| (one.resource_name.to_string(), answer(one.error_code, &one.error_message)));
        Ok(Reply { answers: answers.collect(), throttle_time_ms: reply.throttle_time_ms })
    }

    async fn delete(&self, connection: &mut Connection, token: MayWrite) -> Result<Reply, ErrorKind> {
        let deletions = self.batch.iter().filter(|change| change.action == Action::Delete);
        let request = DeleteTopicsRequest::default()
            .with_topic_names(deletions.map(|change| wire_text(change.topic.as_str()).into()).collect())
            .with_timeout_ms(broker_timeout(connection));
        let reply = connection.write(&request, token).await?;
        let answers = reply.responses.iter().filter_map(|topic| {
            let name = topic.name.as_ref()?.to_string();
            Some((name, answer(topic.error_code, &topic.error_message)))
        });
        Ok(Reply { answers: answers.collect(), throttle_time_ms: reply.throttle_time_ms })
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
    if new.assignment.is_empty() {
        return Some(topic);
    }
    let assignments = (0..).zip(&new.assignment).map(|(partition, brokers)| {
        CreatableReplicaAssignment::default()
            .with_partition_index(partition)
            .with_broker_ids(brokers.iter().map(|id| (*id).into()).collect())
    });
    // A broker refuses counts beside an assignment.
    let topic = topic.with_num_partitions(BROKERS_DEFAULT.into()).with_replication_factor(BROKERS_DEFAULT);
    Some(topic.with_assignments(assignments.collect()))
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

fn change_result(
    action: &Action,
    answer: Answer,
    effect: Effect,
    cluster: &Cluster,
    address: &Address,
) -> ChangeResult {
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
        | (ActionKind::Delete, error_code::UNKNOWN_TOPIC | error_code::UNKNOWN_TOPIC_ID) => ChangeResult::AlreadyDone,
        (_, error_code::REASSIGNING) => ChangeResult::Rejected(BrokerError { is_retriable: true, ..error }),
        _ if error.is_about_replica_count() => {
            ChangeResult::Rejected(BrokerError { is_retriable: may_lack_brokers(action, cluster), ..error })
        }
        _ => ChangeResult::Rejected(error),
    }
}

/// Whether the action may need more brokers than are listed. A growth is sent only once there are enough.
fn may_lack_brokers(action: &Action, cluster: &Cluster) -> bool {
    let Action::Create(new) = action else { return false };
    new.replicas.is_none_or(|replicas| replicas as usize > cluster.brokers.len())
}
