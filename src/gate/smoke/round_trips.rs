//! Creates the scratch topic, and makes a round trip through each broker once the leaders serve.

use std::collections::BTreeMap;
use std::slice;

use futures_util::future::join_all;

use crate::check::{
    Assessment, AvailabilityProblem, Brokers, ChangeProblem, ClusterProblem, Finding, Partitions, Problem,
    RequirementProblem, SmokeProblem,
};
use crate::gate::retry::{Attempt, Retry, Task};
use crate::gate::session::Session;
use crate::kafka::{Scope, SmokeClient, Writer};
use crate::model::{
    Action, Change, ChangeResult, Cluster, Leader, MayWrite, NewTopic, Observation, Resource, RoundTrip, TopicName,
    TopicState,
};

/// Enough for acks=all to involve followers, and for the usual min ISR of 2.
const MAX_REPLICAS: usize = 3;

/// A scratch topic that exists, or may.
pub struct Scratch {
    /// The cluster as it was then. Each broker leads the partition whose number is its position.
    pub cluster: Cluster,
    pub creation: Change,
    pub result: ChangeResult,
}

pub struct RoundTrips<'a> {
    session: &'a Session<'a>,
    topic: &'a TopicName,
    writer: Writer<'a>,
    client: SmokeClient<'a>,
    pub scratch: Option<Scratch>,
    /// By broker id. A broker that has passed is not tried again.
    pub passed: BTreeMap<i32, RoundTrip>,
}

impl Task for RoundTrips<'_> {
    async fn attempt(&mut self) -> Attempt {
        let assessment = self.assess().await.unwrap_or_else(|assessment| *assessment);
        let retry = if assessment.findings.iter().any(is_settling) { Retry::Always } else { Retry::IfBlocked };
        Attempt { assessment, retry }
    }
}

impl<'a> RoundTrips<'a> {
    pub async fn new(session: &'a Session<'a>, topic: &'a TopicName, token: MayWrite) -> Self {
        let gate = session.gate;
        let client = SmokeClient::new(&gate.client_config, &gate.tokens, session.client.timeouts(), token).await;
        let writer = Writer::new(&session.client, token);
        Self { session, topic, writer, client, scratch: None, passed: BTreeMap::new() }
    }

    async fn assess(&mut self) -> Result<Assessment, Box<Assessment>> {
        let observer = self.session.observer();
        let names = slice::from_ref(self.topic);
        let mut observation = observer.metadata(Scope::Named(names)).await?;
        if !self.scratch.as_ref().is_some_and(Scratch::is_created) {
            if let Err(finding) = self.create(&observation.cluster).await {
                return Ok(Assessment::new(observation, vec![*finding]));
            }
            observation = observer.metadata(Scope::Named(names)).await?;
        }
        if let Some(TopicState::Denied) = observation.topics.get(self.topic) {
            let problem = RequirementProblem::not_visible();
            return Ok(Assessment::new(observation, vec![Finding::new(self.topic, problem)]));
        }
        observer.dial_brokers(&observation).await.add_to(&mut observation);

        let mut findings = Vec::new();
        let mut serving = Vec::new();
        let brokers = self.scratch.iter().flat_map(|scratch| &scratch.cluster.brokers);
        for (partition, broker) in (0..).zip(brokers) {
            if self.passed.contains_key(&broker.id) {
                continue;
            }
            match leader_problem(broker.id, self.topic, partition, &observation) {
                Some(problem) => findings.push(Finding::new(Resource::Broker(broker.id), problem)),
                None => serving.push((partition, observation.cluster.broker(broker.id).unwrap_or(broker))),
            }
        }
        // A slow round trip could use up the time, and leave a broker blamed that was only a moment late.
        if findings.iter().any(is_settling) {
            return Ok(Assessment::new(observation, findings));
        }
        let round_trips =
            serving.iter().map(|(partition, broker)| self.client.round_trip(&broker.address, self.topic, *partition));
        let results = join_all(round_trips.collect::<Vec<_>>()).await;
        for ((_, broker), result) in serving.into_iter().zip(results) {
            match result {
                Ok(round_trip) => {
                    self.passed.insert(broker.id, round_trip);
                }
                Err(error) => findings.push(Finding::new(Resource::Broker(broker.id), SmokeProblem::RoundTrip(error))),
            }
        }
        Ok(Assessment::new(observation, findings))
    }

    async fn create(&mut self, cluster: &Cluster) -> Result<(), Box<Finding>> {
        let (needed, listed) = (self.session.gate.options.rules.min_brokers, cluster.brokers.len());
        if listed < needed {
            return Err(Box::new(ClusterProblem::TooFewBrokers { needed, listed }.into()));
        }
        // It is noted before it is sent, since a signal may end the wait for the answer.
        // After a request with no answer, the same one is sent again.
        let is_first = self.scratch.is_none();
        let scratch = self.scratch.get_or_insert_with(|| Scratch::new(self.topic, cluster));
        let result = self.writer.apply(cluster, slice::from_ref(&scratch.creation)).await.remove(0);
        let finding = match &result {
            ChangeResult::Rejected(error) => {
                Finding::new(self.topic, ChangeProblem::from_rejection(scratch.creation.action.clone(), error.clone()))
            }
            ChangeResult::NotSent(error) | ChangeResult::Unknown(Some(error)) => error.clone().into(),
            _ => {
                scratch.result = ChangeResult::Applied;
                return Ok(());
            }
        };
        if is_first && result.is_applied() == Some(false) {
            self.scratch = None;
        }
        Err(Box::new(finding))
    }
}

/// Why the broker does not serve its partition. `None` when it does.
fn leader_problem(broker: i32, topic: &TopicName, partition: i32, observation: &Observation) -> Option<Problem> {
    let partitions = observation.description(topic).map_or(&[][..], |topic| &topic.partitions);
    if let Some(error) = observation.unreachable_brokers.get(&broker) {
        let problem = AvailabilityProblem::LeaderUnreachable {
            brokers: Brokers { first: broker, others: 0 },
            via: observation.cluster.via.clone(),
            error: error.clone(),
            partitions: Partitions { numbers: vec![partition], out_of: partitions.len() },
        };
        return Some(problem.into());
    }
    match partitions.get(partition as usize).map(|partition| &partition.leader) {
        Some(Leader::Named(leader)) if *leader == broker => None,
        Some(Leader::NotServing(_, error)) => Some(SmokeProblem::NotLeading(Some((**error).clone())).into()),
        _ => Some(SmokeProblem::NotLeading(None).into()),
    }
}

/// Whether the finding shows only that the new topic has not yet reached a broker.
fn is_settling(finding: &Finding) -> bool {
    matches!(finding.problem, Problem::Smoke(SmokeProblem::NotLeading(_)))
}

impl Scratch {
    fn new(topic: &TopicName, cluster: &Cluster) -> Self {
        let ids: Vec<_> = cluster.brokers.iter().map(|broker| broker.id).collect();
        let replicas = ids.len().min(MAX_REPLICAS);
        let replicas_from = |leader| ids.iter().copied().cycle().skip(leader).take(replicas).collect();
        let new = NewTopic {
            partitions: i32::try_from(ids.len()).ok(),
            replicas: i32::try_from(replicas).ok(),
            assignment: (0..ids.len()).map(replicas_from).collect(),
            // rskafka is built with no codec, so the broker must not compress the record.
            configs: vec![("compression.type".to_owned(), "producer".to_owned())],
        };
        let creation = Change { topic: topic.clone(), action: Action::Create(new) };
        Self { cluster: cluster.clone(), creation, result: ChangeResult::Unknown(None) }
    }

    pub fn is_created(&self) -> bool {
        matches!(self.result, ChangeResult::Applied)
    }
}
