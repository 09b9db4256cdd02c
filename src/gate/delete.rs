//! Deletes the contract's topics, and waits until every broker agrees that they are gone.

use futures_util::future::join_all;

use super::apply::Reconcile;
use super::observe::Observer;
use super::retry::{Attempt, Task, wait};
use super::session::Session;
use super::{Control, Gate};
use crate::check::{Assessment, ChangeProblem, Finding, Problem, RequirementProblem};
use crate::kafka::Scope;
use crate::model::{Capability, ChangeResult, Observation, TopicName, TopicState};
use crate::plan::plan;
use crate::report::{CommandResult, Outcome};

impl Gate {
    /// In any mode but `dev`, it only lists what it would delete.
    pub(crate) async fn delete(&self, mut control: Control<'_>) -> Outcome {
        let session = Session::start(self, control.started).await;
        let remaining = FindRemaining(session.observer());
        let (result, changes) = if let Capability::Write(token) = self.options.mode.capability() {
            let mut task = Reconcile::new(&session, remaining, token);
            (wait(&session, &mut control, &mut task).await, task.into_changes())
        } else {
            let result = wait(&session, &mut control, &mut ListOnly(remaining)).await;
            let Assessment { observation, fixable, .. } = &result.assessment;
            let changes: Vec<_> =
                observation.iter().flat_map(|seen| plan(&self.contract, fixable, seen).changes).collect();
            (result, changes.into_iter().map(|change| (change, ChangeResult::NotValidated)).collect())
        };
        Outcome { signal: result.signal, ..session.outcome(result.assessment, changes, CommandResult::Delete) }
    }
}

/// Gives a finding for each topic that is not known to be gone.
pub(super) struct FindRemaining<'a>(pub Observer<'a>);

impl Task for FindRemaining<'_> {
    async fn attempt(&mut self) -> Attempt {
        let observer = self.0;
        let names: Vec<_> = observer.contract.names().cloned().collect();
        let mut observation = match observer.metadata(Scope::Named(&names)).await {
            Ok(observation) => observation,
            Err(assessment) => return Attempt::from(*assessment),
        };
        if observer.rules.dials_leaders && observation.topics.values().all(TopicState::is_missing) {
            add_lingering(observer, &names, &mut observation).await;
        }
        let mut findings = Vec::new();
        for name in &names {
            match observation.topics.get(name) {
                Some(TopicState::Missing(_)) => {}
                Some(TopicState::Denied) => findings.push(Finding::new(name, RequirementProblem::not_visible())),
                _ => findings.push(Finding::new(name, ChangeProblem::StillExists)),
            }
        }
        Assessment::new(observation, findings).into()
    }
}

/// Adds the topics that some broker still lists. A broker that cannot be reached has no client to mislead.
async fn add_lingering(observer: Observer<'_>, names: &[TopicName], observation: &mut Observation) {
    let cluster = &observation.cluster;
    let requests = cluster.brokers.iter().map(|broker| observer.client.metadata_of_broker(cluster, broker, names));
    let views = join_all(requests.collect::<Vec<_>>()).await;
    for view in views.into_iter().flatten() {
        observation.topics.extend(view.into_iter().filter(|(_, state)| state.present().is_some()));
    }
}

/// Counts a topic that still exists as something that `dev` would fix.
struct ListOnly<'a>(FindRemaining<'a>);

impl Task for ListOnly<'_> {
    async fn attempt(&mut self) -> Attempt {
        let Assessment { observation, findings, .. } = self.0.attempt().await.assessment;
        let still_exists = |finding: &Finding| matches!(finding.problem, Problem::Change(ChangeProblem::StillExists));
        let (fixable, findings) = findings.into_iter().partition(still_exists);
        Assessment { observation, findings, fixable }.into()
    }
}
