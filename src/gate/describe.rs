//! Reads topics with all that is set on them, for `describe`.

use std::collections::HashSet;

use super::observe::Observer;
use super::progress::show_work;
use super::retry::{Attempt, Retry, Task, wait};
use super::session::Session;
use super::{Control, Gate};
use crate::check::{Assessment, Finding, RequirementProblem};
use crate::contract::RequiredPattern;
use crate::kafka::{Client, ConfigQuery, Scope};
use crate::model::{BrokerError, ClientError, NewTopic, Observation, Resource, TopicName, TopicState};
use crate::report::{CommandResult, Listing, Outcome, Reconciliation};

/// With every key, one topic's answer is over a kilobyte.
const MAX_TOPICS_PER_REQUEST: usize = 500;

impl Gate {
    /// Describes the contract's topics and the matches of its patterns, or all that the cluster lists.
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
        let selected = match self.listing {
            Listing::Named | Listing::Matching { .. } => self.select_asked_for().await,
            Listing::Full | Listing::WithoutInternal => self.select_all().await,
        };
        let Selected { names, mut observation, findings } = match selected {
            Ok(selected) => selected,
            Err(assessment) => return Attempt::from(*assessment),
        };
        if let Err(error) = read_overrides(self.observer.client, &names, &mut observation).await {
            return Assessment::unanswered(vec![error]).into();
        }
        self.names = names;
        // A person is waiting for this answer, so the cluster is waited for and the topics are not.
        Attempt { assessment: Assessment::new(observation, findings), retry: Retry::Never }
    }
}

/// The topics to describe, with their metadata.
struct Selected {
    names: Vec<TopicName>,
    observation: Observation,
    /// One for each name or pattern that gave no topic.
    findings: Vec<Finding>,
}

impl Describe<'_> {
    async fn select_all(&self) -> Result<Selected, Box<Assessment>> {
        let observation = self.observer.metadata(Scope::All).await?;
        let mut names: Vec<_> = observation.topics.keys().cloned().collect();
        names.retain(|name| self.listing == Listing::Full || !name.is_internal());
        names.sort();
        Ok(Selected { names, observation, findings: Vec::new() })
    }

    /// The named topics in the order given, and then the other matches in order of name.
    async fn select_asked_for(&self) -> Result<Selected, Box<Assessment>> {
        let contract = self.observer.contract;
        let named: HashSet<_> = contract.names().collect();
        let mut names: Vec<_> = contract.names().cloned().collect();
        let listing = self.observer.listing_for_patterns().await?.unwrap_or_default();
        for name in listing.iter().filter(|name| !named.contains(name)) {
            if contract.patterns.iter().any(|required| self.matches(required, name)) {
                names.push(name.clone());
            }
        }
        let observation = self.observer.metadata(Scope::Named(&names)).await?;

        // A match may have been deleted since it was listed.
        let is_gone = |name: &TopicName| observation.topics.get(name).is_some_and(TopicState::is_missing);
        names.retain(|name| named.contains(name) || !is_gone(name));
        let mut findings: Vec<_> = names.iter().filter_map(|name| absence(name, &observation)).collect();
        for required in &contract.patterns {
            if !names.iter().any(|name| self.matches(required, name) && !is_gone(name)) {
                let pattern = Resource::Pattern(required.pattern.text().clone());
                findings.push(Finding::new(pattern, RequirementProblem::NoMatch));
            }
        }
        Ok(Selected { names, observation, findings })
    }

    fn matches(&self, required: &RequiredPattern, name: &TopicName) -> bool {
        match self.listing {
            Listing::Matching { with_internal: true } => required.pattern.matches_even_internal(name),
            _ => required.pattern.matches(name),
        }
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
    let total = names.len();
    for (index, names) in names.chunks(MAX_TOPICS_PER_REQUEST).enumerate() {
        show_work(&format!("reading configs; {} of {total} topics are done", index * MAX_TOPICS_PER_REQUEST));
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
