//! In `dev`, makes the brokers create the internal topics behind the contract's groups and transactional ids.
//! The application's first join then works at once.

use std::collections::BTreeMap;

use super::retry::{Attempt, Retry, Task};
use crate::check::{Assessment, Code, CoordinatorCause, CoordinatorProblem, Finding, Problem, Severity};
use crate::contract::Contract;
use crate::kafka::Client;
use crate::model::{
    Action, Change, ChangeResult, CoordinatorKey, CoordinatorState, CoordinatorType, MayWrite, NewTopic, Observation,
};

/// Adds that to another task.
pub struct CreateCoordinators<'a, T> {
    pub inner: T,
    client: &'a Client,
    contract: &'a Contract,
    token: MayWrite,
    /// Whether each internal topic that the gate asked for has come about.
    created: BTreeMap<CoordinatorType, bool>,
}

impl<'a, T> CreateCoordinators<'a, T> {
    pub fn new(client: &'a Client, contract: &'a Contract, inner: T, token: MayWrite) -> Self {
        Self { inner, client, contract, token, created: BTreeMap::new() }
    }

    /// Whether the finding only shows that a new internal topic is not ready, as while its coordinator loads it.
    fn awaits(&self, finding: &Finding) -> bool {
        let Problem::Coordinator(CoordinatorProblem { kind, cause }) = &finding.problem else { return false };
        let is_new = matches!(cause, CoordinatorCause::NotCreatedYet) || self.created.contains_key(kind);
        is_new && finding.problem.is_retriable() && finding.severity == Severity::Error
    }

    pub fn changes(&self) -> Vec<(Change, ChangeResult)> {
        let changes = self.created.iter().map(|(kind, is_created)| {
            let change = Change { topic: kind.internal_topic(), action: Action::Create(NewTopic::default()) };
            (change, if *is_created { ChangeResult::Applied } else { ChangeResult::Unknown(None) })
        });
        changes.collect()
    }
}

impl<T: Task> Task for CreateCoordinators<'_, T> {
    async fn attempt(&mut self) -> Attempt {
        let mut attempt = self.inner.attempt().await;
        let Some(observation) = &attempt.assessment.observation else { return attempt };
        for (key, state) in &observation.coordinators {
            if matches!(state, CoordinatorState::Found { .. }) {
                self.created.entry(key.kind).and_modify(|is_created| *is_created = true);
            }
        }
        for key in wanted(self.contract, &attempt.assessment, observation) {
            match self.client.find_coordinator(&observation.cluster, key, self.token).await {
                Ok(true) => {
                    self.created.entry(key.kind).and_modify(|is_created| *is_created = true);
                }
                Ok(false) => {
                    self.created.entry(key.kind).or_insert(false);
                }
                Err(error) => tracing::debug!("the internal topic was not asked for: {error}"),
            }
        }
        if attempt.assessment.findings.iter().any(|finding| self.awaits(finding)) {
            attempt.retry = Retry::Always;
        }
        attempt
    }
}

/// One key of each type whose internal topic may not exist yet.
fn wanted<'a>(contract: &Contract, assessment: &Assessment, observation: &'a Observation) -> Vec<&'a CoordinatorKey> {
    let mut keys = BTreeMap::new();
    let mentions = contract.coordinator_keys();
    for (key, state) in observation.coordinators.iter().filter(|(key, _)| !mentions[key].is_inferred) {
        let exists = observation.internal_topics.get(&key.kind).is_some_and(|topic| topic.state.present().is_some());
        // Creating the topic does not fix another finding, such as too few brokers for it.
        let has_other_finding = assessment.findings.iter().any(|finding| match &finding.problem {
            Problem::Coordinator(problem) => {
                finding.resource == key.resource() && !matches!(problem.cause, CoordinatorCause::NotCreatedYet)
            }
            _ => finding.code() == Code::TooFewBrokers,
        });
        if matches!(state, CoordinatorState::NotFound { .. }) && !exists && !has_other_finding {
            keys.insert(key.kind, key);
        }
    }
    keys.into_values().collect()
}
