//! Groups and transactional ids.
//!
//! FindCoordinator would create the internal topic, so the gate asks brokers to describe the id instead. Any broker
//! gives a denial. Otherwise the coordinator answers, and every other broker says that it is not the one.

use std::collections::HashMap;

use kafka_protocol::messages::{DescribeGroupsRequest, DescribeTransactionsRequest, FindCoordinatorRequest};

use super::IfOffered;
use crate::kafka::Client;
use crate::kafka::api::wire_text;
use crate::kafka::connection::Connection;
use crate::kafka::error_code::{self, broker_error};
use crate::kafka::pool::{Exchange, Target};
use crate::model::{
    AuthorizedOperations, Broker, BrokerError, ClientError, Cluster, CoordinatorKey, CoordinatorState, CoordinatorType,
    ErrorKind, MayWrite,
};

impl Client {
    /// Asks one broker, or with `None` the bootstrap address, about the keys.
    ///
    /// The answer leaves out those of which that broker is not the coordinator.
    pub async fn describe_coordinated(
        &self,
        cluster: &Cluster,
        broker: Option<&Broker>,
        keys: &[CoordinatorKey],
    ) -> Result<Vec<(CoordinatorKey, CoordinatorState)>, ClientError> {
        let target = broker.map_or(Target::bootstrap(cluster), |broker| Target::broker(cluster, broker));
        self.pool.read(target, &Describe { keys, broker: broker.map(|broker| broker.id) }).await
    }

    /// Makes the brokers create the key's internal topic, unless it exists. Returns whether a coordinator is named.
    pub async fn find_coordinator(
        &self,
        cluster: &Cluster,
        key: &CoordinatorKey,
        token: MayWrite,
    ) -> Result<bool, ClientError> {
        self.pool.send_once(Target::bootstrap(cluster), &Find { key, token }).await
    }
}

struct Describe<'a> {
    keys: &'a [CoordinatorKey],
    broker: Option<i32>,
}

/// One entry of a reply.
struct Described {
    error_code: i16,
    operations: Option<AuthorizedOperations>,
}

impl Exchange for Describe<'_> {
    type Answer = Vec<(CoordinatorKey, CoordinatorState)>;

    async fn run(&self, connection: &mut Connection) -> Result<Self::Answer, ErrorKind> {
        let mut answer = Vec::new();
        for kind in CoordinatorType::ALL {
            let keys: Vec<_> = self.keys.iter().filter(|key| key.kind == kind).collect();
            if keys.is_empty() {
                continue;
            }
            let reply = match kind {
                CoordinatorType::Group => describe_groups(connection, &keys).await?,
                CoordinatorType::Transaction => describe_transactions(connection, &keys).await?,
            };
            for key in keys {
                let state = match &reply {
                    Some(by_id) => self.state(by_id.get(&*key.id)),
                    None => Some(CoordinatorState::NotOffered),
                };
                answer.extend(state.map(|state| (key.clone(), state)));
            }
        }
        Ok(answer)
    }
}

impl Describe<'_> {
    /// `None` when this broker is not the coordinator.
    fn state(&self, described: Option<&Described>) -> Option<CoordinatorState> {
        let Some(&Described { error_code, operations }) = described else {
            return Some(CoordinatorState::Failed(BrokerError::left_out()));
        };
        match error_code {
            0 | error_code::TRANSACTIONAL_ID_NOT_FOUND => {
                Some(CoordinatorState::Found { broker: self.broker, operations })
            }
            error_code::GROUP_DENIED | error_code::TRANSACTIONAL_ID_DENIED => Some(CoordinatorState::Denied),
            error_code::NOT_COORDINATOR | error_code::COORDINATOR_NOT_AVAILABLE => None,
            code => Some(CoordinatorState::Failed(broker_error(code, None))),
        }
    }
}

/// The entries by id. `None` when the broker does not offer the request.
type Reply = Result<Option<HashMap<String, Described>>, ErrorKind>;

async fn describe_groups(connection: &mut Connection, keys: &[&CoordinatorKey]) -> Reply {
    let ids = keys.iter().map(|key| wire_text(&key.id).into()).collect();
    let request = DescribeGroupsRequest::default().with_groups(ids).with_include_authorized_operations(true);
    let Some(reply) = IfOffered(request).run(connection).await? else { return Ok(None) };
    let entries = reply.groups.iter().map(|group| {
        let operations = AuthorizedOperations::from_bits(group.authorized_operations);
        (group.group_id.to_string(), Described { error_code: group.error_code, operations })
    });
    Ok(Some(entries.collect()))
}

async fn describe_transactions(connection: &mut Connection, keys: &[&CoordinatorKey]) -> Reply {
    let ids = keys.iter().map(|key| wire_text(&key.id).into()).collect();
    let request = DescribeTransactionsRequest::default().with_transactional_ids(ids);
    let Some(reply) = IfOffered(request).run(connection).await? else { return Ok(None) };
    let entries = reply.transaction_states.iter().map(|state| {
        (state.transactional_id.to_string(), Described { error_code: state.error_code, operations: None })
    });
    Ok(Some(entries.collect()))
}

struct Find<'a> {
    key: &'a CoordinatorKey,
    token: MayWrite,
}

impl Exchange for Find<'_> {
    type Answer = bool;

    async fn run(&self, connection: &mut Connection) -> Result<bool, ErrorKind> {
        let key_type = match self.key.kind {
            CoordinatorType::Group => 0,
            CoordinatorType::Transaction => 1,
        };
        let request = FindCoordinatorRequest::default().with_key(wire_text(&self.key.id)).with_key_type(key_type);
        Ok(connection.write(&request, self.token).await?.error_code == 0)
    }
}
