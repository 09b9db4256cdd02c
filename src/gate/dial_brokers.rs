//! Dials the brokers behind the contract's topics, since metadata can list a dead one for a long time.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::pin::pin;

use futures_util::StreamExt;
use futures_util::future::{join, join_all};
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, sleep};

use super::observe::Observer;
use crate::kafka::{ConfigQuery, LeaderAnswer, TopicPartitions, Unserved};
use crate::model::{Broker, ClientError, Configs, ErrorKind, Leader, Observation, Resource, Step, TopicState};

#[derive(Default)]
pub struct BrokerAnswers {
    /// By broker id.
    leaders: Vec<(i32, LeaderAnswer)>,
    silent_followers: BTreeMap<i32, ClientError>,
}

impl Observer<'_> {
    /// Reads the configs, and dials the brokers meanwhile.
    ///
    /// If the bootstrap address is a leader's own, its two requests go in one write.
    pub(super) async fn read_configs_and_dial(
        self,
        observation: &Observation,
        queries: Vec<ConfigQuery<'_>>,
    ) -> Result<(HashMap<Resource, Configs>, BrokerAnswers), ClientError> {
        let cluster = &observation.cluster;
        if !self.rules.dials_leaders {
            return Ok((self.client.configs(cluster, queries).await?, BrokerAnswers::default()));
        }
        let mut by_leader = self.partitions_by_leader(observation);
        let Some((id, led)) = cluster.bootstrap_broker().and_then(|broker| by_leader.remove_entry(&broker.id)) else {
            let (configs, answers) =
                join(self.client.configs(cluster, queries), self.dial(observation, &by_leader)).await;
            return Ok((configs?, answers));
        };
        let both = self.client.configs_and_unserved(cluster, queries, &led);
        let (both, mut answers) = join(both, self.dial(observation, &by_leader)).await;
        let (configs, answer) = both?;
        answers.leaders.push((id, answer));
        Ok((configs, answers))
    }

    /// Asks every leader whether it serves its partitions, and connects to the other in-sync replicas.
    #[cfg(feature = "cli")]
    pub(super) async fn dial_brokers(self, observation: &Observation) -> BrokerAnswers {
        self.dial(observation, &self.partitions_by_leader(observation)).await
    }

    /// Asks these leaders, and connects to the other in-sync replicas but the one that has just given the metadata.
    async fn dial(self, observation: &Observation, by_leader: &BTreeMap<i32, Vec<TopicPartitions>>) -> BrokerAnswers {
        let began = Instant::now();
        let cluster = &observation.cluster;
        let in_sync = in_sync_replicas(observation);
        let mut leader_requests = Vec::new();
        let mut follower_requests = FuturesUnordered::new();
        let mut unanswered = BTreeMap::<i32, &Broker>::new();
        for broker in &cluster.brokers {
            if let Some(led) = by_leader.get(&broker.id) {
                leader_requests.push(async move { (broker.id, self.client.unserved(cluster, broker, led).await) });
            } else if in_sync.contains(&broker.id) && broker.address != cluster.via {
                follower_requests.push(async move { (broker.id, self.client.ping(cluster, broker).await) });
                unanswered.insert(broker.id, broker);
            }
        }

        let mut answers = BrokerAnswers::default();
        {
            let mut followers = pin!(async {
                while let Some((id, result)) = follower_requests.next().await {
                    unanswered.remove(&id);
                    answers.silent_followers.extend(result.err().map(|error| (id, error)));
                }
            });
            let mut leaders = pin!(join_all(leader_requests));
            answers.leaders = tokio::select! {
                () = &mut followers => leaders.await,
                leaders = &mut leaders => {
                    // A follower only ever warns, so it may not hold the verdict up for long.
                    tokio::select! {
                        () = followers => {}
                        () = sleep(self.client.timeouts().optional_work()) => {}
                    }
                    leaders
                }
            };
        }
        for (id, broker) in unanswered {
            let error = ErrorKind::TimedOut(Step::ApiVersions, began.elapsed()).at(&broker.address);
            answers.silent_followers.insert(id, error);
        }
        answers
    }

    fn partitions_by_leader(self, observation: &Observation) -> BTreeMap<i32, Vec<TopicPartitions>> {
        let mut by_leader = BTreeMap::<i32, Vec<TopicPartitions>>::new();
        for name in self.contract.names() {
            let Some(description) = observation.description(name) else { continue };
            for (number, partition) in (0..).zip(&description.partitions) {
                let Leader::Named(broker) = partition.leader else { continue };
                let led = by_leader.entry(broker).or_default();
                match led.last_mut() {
                    Some(last) if last.topic == *name => last.partitions.push(number),
                    _ => led.push(TopicPartitions { topic: name.clone(), partitions: vec![number] }),
                }
            }
        }
        by_leader
    }
}

fn in_sync_replicas(observation: &Observation) -> BTreeSet<i32> {
    let partitions = observation.topics.values().filter_map(TopicState::present).flat_map(|topic| &topic.partitions);
    partitions
        .filter(|partition| partition.leader != Leader::None)
        .flat_map(|partition| &partition.in_sync)
        .copied()
        .collect()
}

impl BrokerAnswers {
    pub fn add_to(self, observation: &mut Observation) {
        observation.unreachable_brokers = self.silent_followers;
        for (broker, answer) in self.leaders {
            match answer {
                Ok(Some(unserved)) => mark_unserved(observation, broker, unserved),
                Ok(None) => observation.lacks_list_offsets = true,
                Err(error) => {
                    observation.unreachable_brokers.insert(broker, error);
                }
            }
        }
    }
}

fn mark_unserved(observation: &mut Observation, broker: i32, unserved: Vec<Unserved>) {
    for Unserved { topic, partition, error } in unserved {
        let Some(state) = observation.topics.get_mut(&topic) else { continue };
        if error.is_denial() {
            *state = TopicState::Denied;
        } else if let TopicState::Present(description) = state {
            description.partitions[partition as usize].leader = Leader::NotServing(broker, Box::new(error));
        }
    }
}
