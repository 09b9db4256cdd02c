//! One look at the cluster: metadata, then configs and every leader side by side.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::future::{join, join_all};

use super::Attempt;
use crate::check;
use crate::check::{Finding, Problem, Rules};
use crate::contract::{Contract, Key, Topic};
use crate::kafka::{ConfigQuery, Led, Reader, Scope};
use crate::model::{
    BrokerError, ClientError, Cluster, Configs, Leader, MIN_ISR_NAME, Observation, TopicName, TopicState,
};
use crate::text::similar_topic;

const OFFSETS_TOPIC: &str = "__consumer_offsets";
const OFFSETS_REPLICAS: &str = "offsets.topic.replication.factor";

#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub reader: &'a Reader,
    pub contract: &'a Contract,
    pub rules: &'a Rules,
}

impl Observer<'_> {
    pub async fn look(&self) -> Attempt {
        match self.observe().await {
            Ok(observation) => {
                let findings = check::check(self.contract, self.rules, &observation);
                Attempt::complete(observation, findings)
            }
            Err(cut_short) => *cut_short,
        }
    }

    /// Metadata, from a cluster that is the right one and knows its brokers.
    pub async fn survey(&self, scope: Scope<'_>) -> Result<(Cluster, HashMap<String, TopicState>), Box<Attempt>> {
        let (cluster, by_name) = self.reader.metadata(scope).await.map_err(Attempt::unanswered)?;
        match check::disqualify(self.rules, &cluster) {
            Some(finding) => Err(Attempt::disqualified(cluster, finding)),
            None => Ok((cluster, by_name)),
        }
    }

    /// Metadata alone: the cluster, and a state for each name in order.
    pub async fn named(&self, scope: Scope<'_>, names: &[&str]) -> Result<(Cluster, Vec<TopicState>), Box<Attempt>> {
        let (cluster, mut by_name) = self.survey(scope).await?;
        Ok((cluster, names.iter().map(|name| by_name.remove(*name).unwrap_or_else(TopicState::left_out)).collect()))
    }

    pub(super) async fn observe(&self) -> Result<Observation, Box<Attempt>> {
        let names: Vec<_> = self.contract.names().map(TopicName::as_str).collect();
        let needs_permits = self.contract.topics.iter().any(|topic| topic.requirement(&Key::Access).is_some());
        let scope = if needs_permits { Scope::NamedWithPermits(&names) } else { Scope::Named(&names) };
        let (cluster, mut topics) = self.named(scope, &names).await?;

        let (configs, leaders) = join(self.configs(&cluster, &topics), self.leaders(&cluster, &topics)).await;
        let mut configs = configs.map_err(|fault| Attempt::unanswered(vec![fault]))?.into_iter();
        for state in &mut topics {
            if let TopicState::Present(present) = state {
                present.configs = configs.next().unwrap_or(Configs::NotOffered);
            }
        }
        let mut leader_faults = BTreeMap::new();
        for (broker, answer) in leaders {
            match answer {
                Ok(unserved) => mark_unserved(&mut topics, broker, unserved),
                Err(fault) => drop(leader_faults.insert(broker, fault)),
            }
        }
        let unmet_offsets_replicas = self.unmet_offsets_replicas(&cluster, &topics, configs).await;
        Ok(Observation { cluster, topics, leader_faults, unmet_offsets_replicas })
    }

    /// An answer for each topic that is present, then on a small cluster one for each broker.
    async fn configs(&self, cluster: &Cluster, topics: &[TopicState]) -> Result<Vec<Configs>, ClientError> {
        let present = self.contract.topics.iter().zip(topics).filter(|(_, state)| state.present().is_some());
        let mut queries: Vec<_> =
            present.map(|(topic, _)| ConfigQuery::Topic(topic.name.as_str(), keys(topic))).collect();
        if cluster.brokers.len() < 3 {
            // A broker describes only itself, and nothing says which of them is behind the bootstrap address.
            queries.extend(cluster.brokers.iter().map(|broker| ConfigQuery::Broker(broker.id, OFFSETS_REPLICAS)));
        }
        self.reader.configs(cluster, &queries).await
    }

    async fn leaders(&self, cluster: &Cluster, topics: &[TopicState]) -> Vec<(i32, Result<Unserved, ClientError>)> {
        if !self.rules.dials_leaders {
            return Vec::new();
        }
        let mut shares = BTreeMap::<i32, (Vec<usize>, Vec<Led>)>::new();
        for (at, (topic, state)) in self.contract.topics.iter().zip(topics).enumerate() {
            for (number, partition) in (0..).zip(state.present().map_or(&[][..], |present| &present.partitions)) {
                let Leader::Named(broker) = partition.leader else { continue };
                let (positions, led) = shares.entry(broker).or_default();
                match led.last_mut() {
                    Some(share) if positions.last() == Some(&at) => share.partitions.push(number),
                    _ => {
                        positions.push(at);
                        led.push(Led { topic: topic.name.as_str(), partitions: vec![number] });
                    }
                }
            }
        }
        let asked = cluster.brokers.iter().filter_map(|broker| {
            let (positions, led) = shares.get(&broker.id)?;
            Some(async move {
                let answer = self.reader.unserved(cluster, broker, led).await;
                let in_contract = |(at, number, error): (usize, _, _)| (positions[at], number, error);
                (broker.id, answer.map(|unserved| unserved.into_iter().map(in_contract).collect()))
            })
        });
        join_all(asked).await
    }

    /// Predicted from the broker's setting, because asking for a coordinator would create the topic.
    async fn unmet_offsets_replicas(
        &self,
        cluster: &Cluster,
        topics: &[TopicState],
        mut broker_configs: impl Iterator<Item = Configs>,
    ) -> Option<usize> {
        let needed = broker_configs.find_map(|configs| configs.get(OFFSETS_REPLICAS)?.value.as_ref()?.parse().ok())?;
        // A broker that is only restarting is unlisted, but still shows among the replicas.
        let partitions = topics.iter().filter_map(TopicState::present).flat_map(|present| &present.partitions);
        let replicas = partitions.flat_map(|partition| partition.replicas.iter().copied());
        let known: BTreeSet<_> = replicas.chain(cluster.brokers.iter().map(|broker| broker.id)).collect();
        if known.len().max(self.rules.min_brokers) >= needed {
            return None;
        }
        let (_, offsets) = self.reader.metadata(Scope::Named(&[OFFSETS_TOPIC])).await.ok()?;
        offsets.get(OFFSETS_TOPIC)?.is_missing().then_some(needed)
    }

    /// Adds "did you mean" to the first missing topics. A best effort: it costs a full listing.
    pub async fn suggest(&self, cluster: &Cluster, findings: &mut [Finding]) {
        const MAX_SUGGESTIONS: usize = 20;
        let missing = findings.iter_mut().filter_map(|finding| match (&finding.topic, &mut finding.problem) {
            (Some(name), Problem::Missing { similar, .. }) => Some((name, similar)),
            _ => None,
        });
        let mut missing = missing.take(MAX_SUGGESTIONS).peekable();
        if missing.peek().is_none() || self.reader.timeouts().is_spent() {
            return;
        }
        let Ok(listed) = self.reader.topic_names(cluster).await else { return };
        let required: BTreeSet<_> = self.contract.names().map(TopicName::as_str).collect();
        let others: Vec<_> = listed.iter().map(String::as_str).filter(|name| !required.contains(name)).collect();
        for (name, similar) in missing.take_while(|_| !self.reader.timeouts().is_spent()) {
            *similar = similar_topic(name.as_str(), &others).map(str::to_owned);
        }
    }
}

/// A topic's position in the contract, a partition, and what its leader answered.
type Unserved = Vec<(usize, i32, BrokerError)>;

fn mark_unserved(topics: &mut [TopicState], broker: i32, unserved: Unserved) {
    for (at, number, error) in unserved {
        match &mut topics[at] {
            state if error.is_denial() => *state = TopicState::Denied,
            TopicState::Present(present) => {
                present.partitions[number as usize].leader = Leader::NotServing(broker, error)
            }
            _ => {}
        }
    }
}

/// Asking for these alone makes the reply some twenty times smaller.
fn keys(topic: &Topic) -> Vec<&str> {
    let stated = topic.configs().flat_map(|requirement| [Some(requirement.key.name()), requirement.key.fallback()]);
    let mut keys: Vec<_> = stated.flatten().chain([MIN_ISR_NAME]).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}
