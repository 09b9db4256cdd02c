//! Observes the cluster once: metadata, then configs and the brokers behind the topics side by side.

use std::collections::{BTreeSet, HashMap};

use futures_util::future::join;

use crate::check::{self, Assessment, Rules};
use crate::contract::{Contract, Key, Topic};
use crate::kafka::{Client, ConfigQuery, Scope};
use crate::model::{ClientError, Configs, MIN_ISR_NAME, Observation, Resource, TopicName, TopicState};

const OFFSETS_TOPIC: &str = "__consumer_offsets";
const OFFSETS_REPLICAS: &str = "offsets.topic.replication.factor";

/// An observation, or the assessment of an attempt that could not make one.
pub type Observed = Result<Observation, Box<Assessment>>;

#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub client: &'a Client,
    pub contract: &'a Contract,
    pub rules: &'a Rules,
}

impl Observer<'_> {
    /// Observes the cluster, and checks the contract against it.
    pub async fn assess(self) -> Assessment {
        match self.observe().await {
            Ok(observation) => {
                let findings = check::check(self.contract, self.rules, &observation);
                Assessment::new(observation, findings)
            }
            Err(assessment) => *assessment,
        }
    }

    /// Metadata alone, from a cluster that is the right one and knows its brokers.
    pub async fn metadata(self, scope: Scope<'_>) -> Observed {
        let (cluster, topics) = self.client.metadata(scope).await.map_err(Assessment::unanswered)?;
        match check::disqualify(self.rules, &cluster) {
            Some(finding) => Err(Box::new(Assessment::new(Observation::new(cluster, HashMap::new()), vec![finding]))),
            None => Ok(Observation::new(cluster, topics)),
        }
    }

    async fn observe(self) -> Observed {
        let names: Vec<_> = self.contract.names().cloned().collect();
        let needs_operations = self.contract.topics.iter().any(|topic| topic.requirement(&Key::Access).is_some());
        let scope = if needs_operations { Scope::NamedWithOperations(&names) } else { Scope::Named(&names) };
        let mut observation = self.metadata(scope).await?;

        let (configs, answers) = join(self.configs(&observation), self.dial_brokers(&observation)).await;
        let mut configs = configs.map_err(|error| Assessment::unanswered(vec![error]))?;
        for (name, state) in &mut observation.topics {
            if let TopicState::Present(description) = state {
                description.configs = configs.remove(&name.into()).unwrap_or(Configs::NotOffered);
            }
        }
        answers.add_to(&mut observation);
        observation.unmet_offsets_replicas = self.unmet_offsets_replicas(&observation, &configs).await;
        Ok(observation)
    }

    /// The configs of each topic that is present, and on a small cluster one config of each broker.
    async fn configs(self, observation: &Observation) -> Result<HashMap<Resource, Configs>, ClientError> {
        let mut queries = Vec::new();
        for topic in &self.contract.topics {
            if observation.description(&topic.name).is_some() {
                queries.push(ConfigQuery { resource: Resource::from(&topic.name), keys: config_keys(topic) });
            }
        }
        let brokers = &observation.cluster.brokers;
        if brokers.len() < 3 {
            // A broker describes only itself, and nothing says which of them is behind the bootstrap address.
            for broker in brokers {
                queries.push(ConfigQuery { resource: Resource::Broker(broker.id), keys: vec![OFFSETS_REPLICAS] });
            }
        }
        self.client.configs(&observation.cluster, queries).await
    }

    /// Predicts from the broker's setting whether the offsets topic can be created.
    /// Asking for a coordinator would create it.
    async fn unmet_offsets_replicas(
        self,
        observation: &Observation,
        configs: &HashMap<Resource, Configs>,
    ) -> Option<usize> {
        let brokers = &observation.cluster.brokers;
        let needed = brokers.iter().find_map(|broker| {
            let config = configs.get(&Resource::Broker(broker.id))?.get(OFFSETS_REPLICAS)?;
            config.value.as_ref()?.parse().ok()
        })?;
        // A broker that is only restarting is unlisted, but still shows among the replicas.
        let mut known: BTreeSet<_> = brokers.iter().map(|broker| broker.id).collect();
        for description in observation.topics.values().filter_map(TopicState::present) {
            known.extend(description.partitions.iter().flat_map(|partition| &partition.replicas));
        }
        if known.len().max(self.rules.min_brokers) >= needed {
            return None;
        }
        let names = [TopicName::new(OFFSETS_TOPIC).ok()?];
        let (_, topics) = self.client.metadata(Scope::Named(&names)).await.ok()?;
        topics.get(OFFSETS_TOPIC)?.is_missing().then_some(needed)
    }
}

/// The configs to ask for. Naming them makes the reply some twenty times smaller.
fn config_keys(topic: &Topic) -> Vec<&str> {
    let mut keys = vec![MIN_ISR_NAME];
    for requirement in topic.configs() {
        keys.push(requirement.key.name());
        keys.extend(requirement.key.fallback());
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}
