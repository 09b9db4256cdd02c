//! Observes the cluster once: metadata, then configs and the brokers behind the topics side by side, then
//! coordinators, then records.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::future::join;

use super::coordinators::internal_replicas_queries;
use super::sample::SampleCache;
use crate::check::{self, Assessment, Rules};
use crate::contract::{Contract, Topic};
use crate::kafka::{Client, ConfigQuery, MAX_REPLY_SIZE, Scope};
use crate::model::{ClientError, Configs, MIN_ISR_NAME, Observation, Resource, TopicName, TopicState};

/// An observation, or the assessment of an attempt that could not make one.
pub type Observed = Result<Observation, Box<Assessment>>;

#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub client: &'a Client,
    pub contract: &'a Contract,
    pub rules: &'a Rules,
    pub samples: &'a SampleCache,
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
        let unanswered = |error| Box::new(Assessment::unanswered(vec![error]));
        let names = self.names().await?;
        let templates = self.contract.patterns.iter().map(|pattern| &pattern.template);
        let needs_operations = |topic: &Topic| !topic.access().is_empty() || topic.is_created_by_application();
        let scope = if self.contract.topics.iter().chain(templates).any(needs_operations) {
            Scope::NamedWithOperations(&names)
        } else {
            Scope::Named(&names)
        };
        let mut observation = self.metadata(scope).await?;

        let contract = self.contract.with_matches(&observation.topics);
        let observer = Observer { contract: &contract, ..self };
        let (configs, answers) = join(observer.configs(&observation), observer.dial_brokers(&observation)).await;
        let mut configs = configs.map_err(unanswered)?;
        for (name, state) in &mut observation.topics {
            if let TopicState::Present(description) = state {
                description.configs = configs.remove(&name.into()).unwrap_or(Configs::NotOffered);
            }
        }
        answers.add_to(&mut observation);

        if !check::unproven_creations(self.contract, &observation).is_empty() {
            observation.cluster_operations =
                self.client.cluster_operations(&observation.cluster).await.map_err(unanswered)?;
        }
        self.observe_coordinators(&mut observation, &configs).await.map_err(Assessment::unanswered)?;
        let sampled = contract.topics.iter().filter(|topic| topic.requires_partitioner());
        self.sample_topics(&Vec::from_iter(sampled.map(|topic| &topic.name)), &mut observation).await;
        Ok(observation)
    }

    /// The topics that the contract names, and those that match its patterns now.
    pub(super) async fn names(self) -> Result<Vec<TopicName>, Box<Assessment>> {
        let mut names: Vec<_> = self.contract.names().cloned().collect();
        if self.contract.patterns.is_empty() {
            return Ok(names);
        }
        let cluster = self.metadata(Scope::Named(&[])).await?.cluster;
        let listed = self.client.topic_names(&cluster, MAX_REPLY_SIZE).await;
        let listed = listed.map_err(|error| Assessment::unanswered(vec![error]))?;
        let matches = |name: &TopicName| self.contract.patterns.iter().any(|required| required.pattern.matches(name));
        names.extend(listed.iter().filter_map(|name| TopicName::new(name).ok()).filter(matches));
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// The configs of each topic that is present, and on a small cluster the replica counts of the internal topics.
    async fn configs(self, observation: &Observation) -> Result<HashMap<Resource, Configs>, ClientError> {
        let mut keys_by_topic = BTreeMap::<_, BTreeSet<_>>::new();
        for topic in &self.contract.topics {
            if observation.description(&topic.name).is_some() {
                keys_by_topic.entry(&topic.name).or_default().extend(config_keys(topic));
            }
        }
        let mut queries = Vec::new();
        for (name, keys) in keys_by_topic {
            queries.push(ConfigQuery { resource: Resource::from(name), keys: keys.into_iter().collect() });
        }
        if observation.cluster.brokers.len() < 3 {
            queries.extend(internal_replicas_queries(&observation.cluster));
        }
        self.client.configs(&observation.cluster, queries).await
    }
}

/// The configs to ask for. Naming them makes the reply some twenty times smaller.
fn config_keys(topic: &Topic) -> Vec<&str> {
    let mut keys = vec![MIN_ISR_NAME];
    for requirement in topic.configs() {
        keys.push(requirement.key.name());
        keys.extend(requirement.key.fallback());
    }
    keys
}
