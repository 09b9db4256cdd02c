//! Finds the coordinators of the contract's groups and transactional ids with reads alone, and looks at the
//! internal topics where one is not found.

use std::collections::HashMap;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use super::observe::Observer;
use crate::kafka::{ConfigQuery, Scope};
use crate::model::{
    Broker, ClientError, Cluster, Configs, CoordinatorKey, CoordinatorState, CoordinatorType, InternalTopic,
    Observation, Resource, TopicState,
};

/// How many brokers that the gate is not connected to are asked at a time.
const MAX_NEW_BROKERS_AT_ONCE: usize = 8;

impl Observer<'_> {
    /// `broker_configs` holds the answers to `internal_replicas_queries`, if those were asked.
    pub(super) async fn observe_coordinators(
        self,
        observation: &mut Observation,
        broker_configs: &HashMap<Resource, Configs>,
    ) -> Result<(), Vec<ClientError>> {
        let mut pending: Vec<_> = self.contract.coordinator_keys().into_keys().collect();
        if self.rules.dials_leaders {
            self.ask_brokers(observation, &mut pending).await;
        }
        // Where no listed broker can be asked, the bootstrap address still shows a denial.
        let has_asked =
            self.rules.dials_leaders && observation.unreachable_brokers.len() < observation.cluster.brokers.len();
        if !has_asked && !pending.is_empty() {
            let answer = self.client.describe_coordinated(&observation.cluster, None, &pending).await;
            let mut answer = answer.map_err(|error| vec![error])?;
            // A client would go to the coordinator's advertised address, so an answer here does not count as found.
            answer.retain(|(_, state)| !self.rules.dials_leaders || !matches!(state, CoordinatorState::Found { .. }));
            observation.coordinators.extend(answer);
            pending.retain(|key| !observation.coordinators.contains_key(key));
        }

        let mut kinds: Vec<_> = pending.iter().map(|key| key.kind).collect();
        kinds.dedup();
        let unreachable = observation.unreachable_brokers.first_key_value().map(|(id, error)| (*id, error.clone()));
        for key in pending {
            observation.coordinators.insert(key, CoordinatorState::NotFound { unreachable: unreachable.clone() });
        }
        if !kinds.is_empty() {
            self.observe_internal_topics(observation, &kinds, broker_configs).await?;
        }
        self.predict_offsets_topic(observation, broker_configs).await;
        Ok(())
    }

    /// Asks the brokers that are already connected first, so that a large cluster is not dialled without need.
    /// The keys that get an answer are taken out of `pending`.
    async fn ask_brokers(self, observation: &mut Observation, pending: &mut Vec<CoordinatorKey>) {
        let Observation { cluster, coordinators, unreachable_brokers, .. } = observation;
        let cluster = &*cluster;
        let (connected, others): (Vec<&Broker>, Vec<&Broker>) = (cluster.brokers.iter())
            .filter(|broker| !unreachable_brokers.contains_key(&broker.id))
            .partition(|broker| self.client.is_connected(&broker.address));
        let mut rounds = vec![&connected[..]];
        rounds.extend(others.chunks(MAX_NEW_BROKERS_AT_ONCE));
        for round in rounds {
            let keys = &pending.clone();
            let mut requests = FuturesUnordered::new();
            for &broker in round {
                requests.push(async move {
                    (broker.id, self.client.describe_coordinated(cluster, Some(broker), keys).await)
                });
            }
            // A silent broker is not waited for once every key has its answer.
            while !pending.is_empty()
                && let Some((broker, answer)) = requests.next().await
            {
                match answer {
                    Ok(states) => coordinators.extend(states.into_iter().filter(|(key, _)| pending.contains(key))),
                    Err(error) => {
                        unreachable_brokers.insert(broker, error);
                    }
                }
                pending.retain(|key| !coordinators.contains_key(key));
            }
        }
    }

    async fn observe_internal_topics(
        self,
        observation: &mut Observation,
        kinds: &[CoordinatorType],
        broker_configs: &HashMap<Resource, Configs>,
    ) -> Result<(), Vec<ClientError>> {
        let cluster = &observation.cluster;
        let names: Vec<_> = kinds.iter().map(|kind| kind.internal_topic()).collect();
        let (_, mut states) = self.client.metadata(Scope::NamedWithOperations(&names)).await?;
        let mut broker_configs = broker_configs.clone();
        if broker_configs.is_empty() {
            broker_configs =
                self.client.configs(cluster, internal_replicas_queries(cluster)).await.map_err(|error| vec![error])?;
        }
        for &kind in kinds {
            let state = states.remove(&kind.internal_topic()).unwrap_or_else(TopicState::left_out);
            observation
                .internal_topics
                .insert(kind, InternalTopic { state, replicas: internal_replicas(kind, &broker_configs) });
        }
        Ok(())
    }

    /// On a cluster that is too small for the offsets topic, looks whether that topic exists all the same.
    /// It only ever warns, so a request that fails is passed over.
    async fn predict_offsets_topic(self, observation: &mut Observation, broker_configs: &HashMap<Resource, Configs>) {
        let kind = CoordinatorType::Group;
        let Some(replicas) = internal_replicas(kind, broker_configs) else { return };
        let names_a_group = observation.coordinators.keys().any(|key| key.kind == kind);
        if !names_a_group && replicas > observation.known_brokers().max(self.rules.min_brokers) {
            let _ = self.observe_internal_topics(observation, &[kind], broker_configs).await;
        }
    }
}

/// Asks for the replica counts that the internal topics would be created with.
///
/// A broker describes only itself. Unless the bootstrap address is that of a listed broker, nothing says which of
/// them is behind it, so each is named.
pub fn internal_replicas_queries(cluster: &Cluster) -> Vec<ConfigQuery<'static>> {
    let keys = CoordinatorType::ALL.map(CoordinatorType::replicas_config);
    let is_listed = cluster.bootstrap_broker().is_some();
    let candidates = cluster.brokers.iter().filter(|broker| !is_listed || broker.address == cluster.via);
    candidates.map(|broker| ConfigQuery { resource: Resource::Broker(broker.id), keys: keys.to_vec() }).collect()
}

fn internal_replicas(kind: CoordinatorType, broker_configs: &HashMap<Resource, Configs>) -> Option<usize> {
    broker_configs.values().find_map(|configs| configs.get(kind.replicas_config())?.value.as_ref()?.parse().ok())
}
