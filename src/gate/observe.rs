//! Observes the cluster once: metadata, then configs and the brokers behind the topics side by side, then
//! coordinators, then records, then the topics under the owned prefixes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use tokio::time::Instant;

use super::coordinators::internal_replicas_queries;
use super::listing_cache::{Listed, ListingCache};
use super::sample::SampleCache;
use crate::check::{self, Assessment, Rules};
use crate::contract::{Contract, Topic};
use crate::kafka::{Client, ConfigQuery, MAX_REPLY_SIZE, Scope};
use crate::model::{Cluster, Configs, MIN_ISR_NAME, Observation, Resource, TopicName, TopicState};

/// An observation, or the assessment of an attempt that could not make one.
pub type Observed = Result<Observation, Box<Assessment>>;

#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub client: &'a Client,
    pub contract: &'a Contract,
    pub rules: &'a Rules,
    pub samples: &'a SampleCache,
    /// `None` when warnings fail, since the verdict then rests on a fresh listing.
    pub listings: Option<&'a ListingCache>,
}

impl<'a> Observer<'a> {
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
        let listing = self.listing_for_patterns().await?;
        let names = self.names(listing.as_deref());
        let needs_operations = |topic: &Topic| !topic.access().is_empty() || topic.is_created_by_application();
        let scope = if self.contract.entries().any(needs_operations) {
            Scope::NamedWithOperations(&names)
        } else {
            Scope::Named(&names)
        };
        let mut observation = self.metadata(scope).await?;

        let contract = self.contract.with_matches(&observation.topics);
        let observer = Observer { contract: &contract, ..self };
        let queries = observer.config_queries(&observation);
        let (mut configs, answers) = observer.read_configs_and_dial(&observation, queries).await.map_err(unanswered)?;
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

        observation.listing = listing.map(Ok);
        // This comes last, so that a slow listing takes no time from what the contract requires.
        if observation.listing.is_none() && !self.rules.owned_prefixes.is_empty() {
            observation.listing = Some(self.listing_for_owned_prefixes(&observation.cluster).await);
        }
        Ok(observation)
    }

    /// The cluster's topics, if the contract has a pattern to match them against.
    pub(super) async fn listing_for_patterns(self) -> Result<Option<Arc<[TopicName]>>, Box<Assessment>> {
        if self.contract.patterns.is_empty() {
            return Ok(None);
        }
        let cluster = self.metadata(Scope::Named(&[])).await?.cluster;
        let listing = self.listing(&cluster).await.map_err(|error| Assessment::unanswered(vec![error]))?;
        Ok(Some(listing))
    }

    /// The cluster's topics, asked for so that a failure does not hold up the rest of the run.
    async fn listing_for_owned_prefixes(self, cluster: &Cluster) -> Listed {
        let Some(cache) = self.listings else { return self.listing(cluster).await };
        if let Some(listed) = cache.get(Instant::now()) {
            return listed;
        }
        let listed = self.listing(cluster).await;
        if listed.as_ref().is_err_and(|error| error.kind.is_timeout()) {
            self.client.abandon_listing(cluster).await;
        }
        cache.set(listed.clone(), Instant::now());
        listed
    }

    /// The name of every topic that this principal may describe, in order.
    async fn listing(self, cluster: &Cluster) -> Listed {
        let listed = self.client.topic_names(cluster, MAX_REPLY_SIZE).await?;
        let mut names: Vec<_> = listed.into_iter().filter_map(|name| TopicName::new(&name).ok()).collect();
        names.sort();
        names.dedup();
        Ok(names.into())
    }

    /// The topics that the contract names, and those of the listing that match its patterns.
    pub(super) fn names(self, listing: Option<&[TopicName]>) -> Vec<TopicName> {
        let mut names: Vec<_> = self.contract.names().cloned().collect();
        if let Some(listing) = listing {
            names.extend(listing.iter().filter(|name| self.contract.has_pattern_for(name)).cloned());
            names.sort();
            names.dedup();
        }
        names
    }

    /// Asks for the configs of each topic that is present, and on a small cluster the replica counts of the internal topics.
    fn config_queries(self, observation: &Observation) -> Vec<ConfigQuery<'a>> {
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
        queries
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
