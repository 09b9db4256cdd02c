//! The requests that change a cluster. They can be sent only by a `Writer`, or as validate-only by a `Validator`.

use std::cell::Cell;
use std::collections::HashMap;

use kafka_protocol::messages::create_partitions_request::CreatePartitionsTopic;
use kafka_protocol::messages::create_topics_request::{CreatableTopic, CreatableTopicConfig};
use kafka_protocol::messages::create_topics_response::CreatableTopicResult;
use kafka_protocol::messages::incremental_alter_configs_request::{AlterConfigsResource, AlterableConfig};
use kafka_protocol::messages::{
    CreatePartitionsRequest, CreateTopicsRequest, DeleteTopicsRequest, IncrementalAlterConfigsRequest,
};
use kafka_protocol::protocol::StrBytes;

use super::connection::Connection;
use super::pool::{Pool, Target};
use super::reader::{TOPIC_RESOURCE, bootstrap_of, config};
use super::{Reader, broker_error, code, wire_text};
use crate::model::{
    Action, BrokerError, Change, ChangeResult, ClientError, Cluster, Defaults, ErrorKind, MayValidate, MayWrite,
};
use crate::transport::Timeouts;

pub struct Writer<'a>(&'a Pool);

pub struct Validator<'a>(&'a Pool);

impl<'a> Writer<'a> {
    pub fn new(reader: &'a Reader, _: MayWrite) -> Self {
        Self(&reader.pool)
    }

    /// One fate for each change in the batch, which is all of one kind.
    pub async fn apply(&self, cluster: &Cluster, batch: &[Change]) -> Vec<ChangeResult> {
        submit(self.0, cluster, batch, Effect::Real).await
    }
}

impl<'a> Validator<'a> {
    pub fn new(reader: &'a Reader, _: MayValidate) -> Self {
        Self(&reader.pool)
    }

    pub async fn judge(&self, cluster: &Cluster, batch: &[Change]) -> Vec<ChangeResult> {
        submit(self.0, cluster, batch, Effect::ValidateOnly).await
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Real,
    ValidateOnly,
}

async fn submit(pool: &Pool, cluster: &Cluster, batch: &[Change], effect: Effect) -> Vec<ChangeResult> {
    let fates = submit_to(pool, bootstrap_of(cluster), batch, effect).await;
    let is_misdirected =
        |fate: &ChangeResult| matches!(fate, ChangeResult::Refused(error) if error.code == code::NOT_CONTROLLER);
    // With ZooKeeper only the controller takes these. A KRaft broker forwards them.
    match cluster.broker(cluster.controller).filter(|_| fates.iter().all(is_misdirected)) {
        Some(controller) => {
            submit_to(pool, Target { address: &controller.address, ..bootstrap_of(cluster) }, batch, effect).await
        }
        None => fates,
    }
}

async fn submit_to(pool: &Pool, target: Target<'_>, batch: &[Change], effect: Effect) -> Vec<ChangeResult> {
    let was_sent = Cell::new(false);
    let answered = pool.once(target, async |connection| {
        if effect == Effect::ValidateOnly && applies_validate_only(connection) {
            return Ok(None);
        }
        was_sent.set(true);
        send(connection, batch, effect, pool.timeouts).await
    });
    let fate = match answered.await {
        Ok(Some(mut answers)) => {
            let fate_of = |change: &Change| fate(&change.action, answers.remove(change.topic.as_str()), effect, target);
            return batch.iter().map(fate_of).collect();
        }
        Ok(None) => ChangeResult::NotJudged,
        Err(ClientError { cause: cause @ ErrorKind::NoCommonVersion { .. }, .. }) => {
            ChangeResult::Refused(broker_error(code::UNSUPPORTED_VERSION, Some(&cause.to_string())))
        }
        Err(fault) if was_sent.get() => ChangeResult::Unknown(Some(fault)),
        Err(fault) => ChangeResult::NotSent(fault),
    };
    vec![fate; batch.len()]
}

/// KRaft before 3.2.1 does. It offers DescribeQuorum, and has no `metadata.version` yet.
fn applies_validate_only(connection: &Connection) -> bool {
    const DESCRIBE_QUORUM: i16 = 55;
    let supported = connection.offered.supported_features.iter().map(|feature| &feature.name);
    let finalized = connection.offered.finalized_features.iter().map(|feature| &feature.name);
    connection.offered_range(DESCRIBE_QUORUM).is_some()
        && !supported.chain(finalized).any(|name| name == "metadata.version")
}

type Answer = Result<Defaults, BrokerError>;

/// The broker's answer for each topic, or nothing where the request has no validate-only form.
async fn send(
    connection: &mut Connection,
    batch: &[Change],
    effect: Effect,
    timeouts: Timeouts,
) -> Result<Option<HashMap<String, Answer>>, ErrorKind> {
    let validate_only = effect == Effect::ValidateOnly;
    // Short of our own limit, so that the broker's answer comes first. At 0, ZooKeeper mode would report failure yet act.
    let timeout = i32::try_from(timeouts.request.as_millis() * 4 / 5).unwrap_or(i32::MAX).max(1);
    let answer = |name: &str, code, message: &Option<StrBytes>, defaults| {
        (name.to_owned(), if code == 0 { Ok(defaults) } else { Err(broker_error(code, message.as_deref())) })
    };
    let plain = |name: &str, code, message: &Option<StrBytes>| answer(name, code, message, Defaults::default());
    let answers = match batch.first().map(|change| &change.action) {
        Some(Action::Create(_)) => {
            let request = CreateTopicsRequest::default().with_topics(batch.iter().filter_map(creatable).collect());
            let reply =
                connection.call(&request.with_timeout_ms(timeout).with_validate_only(validate_only), timeouts).await?;
            reply
                .topics
                .iter()
                .map(|one| answer(&one.name, one.error_code, &one.error_message, defaults(one)))
                .collect()
        }
        Some(Action::Grow { .. }) => {
            let request = CreatePartitionsRequest::default().with_topics(batch.iter().filter_map(growable).collect());
            let reply =
                connection.call(&request.with_timeout_ms(timeout).with_validate_only(validate_only), timeouts).await?;
            reply.results.iter().map(|one| plain(&one.name, one.error_code, &one.error_message)).collect()
        }
        // The older AlterConfigs would drop every override that it does not name.
        Some(Action::Set(_)) => {
            let request =
                IncrementalAlterConfigsRequest::default().with_resources(batch.iter().filter_map(alterable).collect());
            let reply = connection.call(&request.with_validate_only(validate_only), timeouts).await?;
            reply.responses.iter().map(|one| plain(&one.resource_name, one.error_code, &one.error_message)).collect()
        }
        Some(Action::Delete) if !validate_only => {
            let doomed = batch.iter().filter(|change| change.action == Action::Delete);
            let names = doomed.map(|change| wire_text(change.topic.as_str()).into()).collect();
            let reply = connection
                .call(&DeleteTopicsRequest::default().with_topic_names(names).with_timeout_ms(timeout), timeouts)
                .await?;
            let named = reply.responses.iter().filter_map(|one| Some((one.name.as_ref()?, one)));
            named.map(|(name, one)| plain(name, one.error_code, &one.error_message)).collect()
        }
        Some(Action::Delete) | None => return Ok(None),
    };
    Ok(Some(answers))
}

fn creatable(change: &Change) -> Option<CreatableTopic> {
    const BROKERS_DEFAULT: i16 = -1;
    let Action::Create(new) = &change.action else { return None };
    let config = |(key, value): &(String, String)| {
        CreatableTopicConfig::default().with_name(wire_text(key)).with_value(Some(wire_text(value)))
    };
    let topic = CreatableTopic::default()
        .with_name(wire_text(change.topic.as_str()).into())
        .with_num_partitions(new.partitions.unwrap_or(BROKERS_DEFAULT.into()))
        .with_replication_factor(
            new.replicas.map_or(BROKERS_DEFAULT, |count| i16::try_from(count).unwrap_or(i16::MAX)),
        );
    Some(topic.with_configs(new.configs.iter().map(config).collect()))
}

fn growable(change: &Change) -> Option<CreatePartitionsTopic> {
    let Action::Grow { to, .. } = change.action else { return None };
    Some(
        CreatePartitionsTopic::default()
            .with_name(wire_text(change.topic.as_str()).into())
            .with_count(to)
            .with_assignments(None),
    )
}

fn alterable(change: &Change) -> Option<AlterConfigsResource> {
    const SET: i8 = 0;
    let Action::Set(settings) = &change.action else { return None };
    let configs = settings.iter().map(|setting| {
        let config = AlterableConfig::default().with_name(wire_text(&setting.key));
        config.with_config_operation(SET).with_value(Some(wire_text(&setting.to)))
    });
    let resource = AlterConfigsResource::default().with_resource_type(TOPIC_RESOURCE);
    Some(resource.with_resource_name(wire_text(change.topic.as_str())).with_configs(configs.collect()))
}

fn defaults(result: &CreatableTopicResult) -> Defaults {
    let plausible = |count: i32, most: i32| (1..=most).contains(&count).then_some(count);
    let configs = result.configs.iter().flatten();
    Defaults {
        partitions: plausible(result.num_partitions, 10_000),
        replicas: plausible(result.replication_factor.into(), 100),
        configs: configs.map(|one| config(&one.name, one.value.as_deref(), one.config_source, 0)).collect(),
    }
}

fn fate(action: &Action, answer: Option<Answer>, effect: Effect, target: Target<'_>) -> ChangeResult {
    let error = match answer.unwrap_or_else(|| Err(BrokerError::left_out())) {
        Ok(defaults) if effect == Effect::ValidateOnly => return ChangeResult::Accepted(defaults),
        Ok(_) => return ChangeResult::Applied,
        Err(error) => error,
    };
    match (action, error.code) {
        // Both have been seen with the change made, in whole or in part.
        (_, code::UNKNOWN_ERROR | code::TIMED_OUT) => ChangeResult::Unknown(Some(ClientError {
            address: target.address.clone(),
            cause: ErrorKind::Undecided(error),
        })),
        (Action::Create(_), code::TOPIC_EXISTS)
        | (Action::Grow { .. }, code::INVALID_PARTITIONS)
        | (Action::Delete, code::UNKNOWN_TOPIC | code::UNKNOWN_TOPIC_ID) => ChangeResult::Needless,
        (_, code::TOO_FEW_BROKERS | code::REASSIGNING) => {
            ChangeResult::Refused(BrokerError { is_retriable: true, ..error })
        }
        _ => ChangeResult::Refused(error),
    }
}
