//! Reads topics with all that is set on them, for `describe`.

use super::observe::Observer;
use super::retry::{Attempt, Retry, Task, wait};
use super::session::Session;
use super::{Control, Gate};
use crate::check::{Assessment, Finding, RequirementProblem};
use crate::kafka::{Client, ConfigQuery, Scope};
use crate::model::{BrokerError, ClientError, NewTopic, Observation, Resource, TopicName, TopicState};
use crate::report::{CommandResult, Listing, Outcome, Reconciliation};

/// With every key, one topic's answer is over a kilobyte.
const MAX_TOPICS_PER_REQUEST: usize = 500;

impl Gate {
    /// With `Listing::Named` it describes the contract's topics, and otherwise those that the cluster lists.
    pub(crate) async fn describe(&self, listing: Listing, mut control: Control<'_>) -> Outcome {
        let session = Session::start(self, control.started).await;
        let mut task = Describe { observer: session.observer(), listing, names: Vec::new() };
        let result = wait(&session, &mut control, &mut task).await;
        let described = |Reconciliation { mut topics, .. }| {
            topics.names = task.names;
            CommandResult::Describe(topics, listing)
        };
        Outcome { signal: result.signal, ..session.outcome(result.assessment, Vec::new(), described) }
    }
}

struct Describe<'a> {
    observer: Observer<'a>,
    listing: Listing,
    /// The topics that were described, in order.
    names: Vec<TopicName>,
}

impl Task for Describe<'_> {
    async fn attempt(&mut self) -> Attempt {
        let mut names: Vec<_> = self.observer.contract.names().cloned().collect();
        let scope = if self.listing == Listing::Named { Scope::Named(&names) } else { Scope::All };
        let mut observation = match self.observer.metadata(scope).await {
            Ok(observation) => observation,
            Err(assessment) => return Attempt::from(*assessment),
        };
        let findings = names.iter().filter_map(|name| absence(name, &observation)).collect();
        if self.listing != Listing::Named {
            names = observation.topics.keys().cloned().collect();
            names.retain(|name| self.listing == Listing::Full || !name.is_internal());
            names.sort();
        }
        if let Err(error) = read_overrides(self.observer.client, &names, &mut observation).await {
            return Assessment::unanswered(vec![error]).into();
        }
        self.names = names;
        // A person is waiting for this answer, so the cluster is waited for and the topics are not.
        Attempt { assessment: Assessment::new(observation, findings), retry: Retry::Never }
    }
}

/// Why a topic that was asked for by name cannot be described.
pub(super) fn absence(name: &TopicName, observation: &Observation) -> Option<Finding> {
    let problem = match observation.topics.get(name) {
        Some(TopicState::Present(_) | TopicState::Pending) => return None,
        Some(TopicState::Missing(_)) => RequirementProblem::Missing { wanted: NewTopic::default(), similar: None },
        Some(TopicState::Denied) => RequirementProblem::not_visible(),
        Some(TopicState::Failed(error)) => RequirementProblem::not_described(error.clone()),
        None => RequirementProblem::not_described(BrokerError::left_out()),
    };
    Some(Finding::new(name, problem))
}

async fn read_overrides(
    client: &Client,
    names: &[TopicName],
    observation: &mut Observation,
) -> Result<(), ClientError> {
    for names in names.chunks(MAX_TOPICS_PER_REQUEST) {
        let queries = names.iter().map(|name| ConfigQuery { resource: Resource::from(name), keys: Vec::new() });
        let queries = queries.collect();
        for (resource, mut configs) in client.configs(&observation.cluster, queries).await? {
            let state = resource.topic().and_then(|name| observation.topics.get_mut(name));
            if let Some(TopicState::Present(description)) = state {
                configs.keep_overrides();
                description.configs = configs;
            }
        }
    }
    Ok(())
}
