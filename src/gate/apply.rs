//! Sends what the reconciler decides, and what a dry run asks the broker about.

use super::progress::{PROGRESS_TARGET, show_work};
use super::retry::{Attempt, Retry, Task};
use super::session::Session;
use crate::kafka::{Validator, Writer};
use crate::model::{Change, ChangeResult, ClientError, Cluster, MayValidate, MayWrite};
use crate::plan::{Reconciler, Step, batches, dry_run};
use crate::text::counted;

/// Adds the changes of `dev` to a task that only observes.
pub struct Reconcile<'a, T> {
    session: &'a Session<'a>,
    observe: T,
    writer: Writer<'a>,
    validator: Validator<'a>,
    reconciler: Reconciler<'a>,
}

impl<'a, T: Task> Reconcile<'a, T> {
    pub fn new(session: &'a Session<'a>, observe: T, token: MayWrite) -> Self {
        let writer = Writer::new(&session.client, token);
        let validator = Validator::new(&session.client, token.may_validate());
        Self { session, observe, writer, validator, reconciler: Reconciler::new(&session.gate.contract) }
    }

    pub fn into_changes(self) -> Vec<(Change, ChangeResult)> {
        self.reconciler.into_changes()
    }

    /// Returns whether every request was answered.
    async fn send(&mut self, cluster: &Cluster, mut changes: Vec<Change>) -> bool {
        let validated = validate(&self.validator, cluster, Reconciler::to_validate(&changes)).await;
        let mut is_answered = validated.iter().all(|(_, result)| result.client_error().is_none());
        self.reconciler.record_validation(&mut changes, validated, self.session.elapsed());
        let mut count = 0;
        let mut outage: Option<ClientError> = None;
        for batch in batches(&changes) {
            count += batch.len();
            if outage.is_none() && !batch.iter().all(|change| self.reconciler.has_sent(change)) {
                let (kind, topics) = (batch[0].action.kind().name(), counted(batch.len(), "topic"));
                let work = format!("{kind}: {topics} ({count} of {})", counted(changes.len(), "change"));
                tracing::info!(target: PROGRESS_TARGET, "{work}");
                show_work(&work);
            }
            self.reconciler.record_sending(batch, self.session.elapsed());
            let results = match &outage {
                // Each further batch would cost another timeout.
                Some(error) => vec![ChangeResult::NotSent(error.clone()); batch.len()],
                None => self.writer.apply(cluster, batch).await,
            };
            let first_error = results.iter().find_map(ChangeResult::client_error);
            is_answered &= first_error.is_none();
            outage = first_error.filter(|error| !error.kind.is_an_answer()).cloned();
            self.reconciler.record_results(batch, results, self.session.elapsed());
        }
        is_answered
    }
}

impl<T: Task> Task for Reconcile<'_, T> {
    /// Whatever is sent, the verdict comes from an observation that follows it.
    async fn attempt(&mut self) -> Attempt {
        let mut assessment = self.observe.attempt().await.assessment;
        loop {
            match self.reconciler.step(assessment, self.session.elapsed()) {
                Step::Send { cluster, changes, before } => {
                    let is_answered = self.send(&cluster, changes).await;
                    // With no time left, the next request would fail too, and hide that the change was the cause.
                    let is_out_of_time = !is_answered && self.session.client.timeouts().has_expired();
                    assessment = if is_out_of_time { before } else { self.observe.attempt().await.assessment };
                }
                Step::Wait(assessment) => return Attempt { assessment, retry: Retry::Always },
                Step::Done(assessment) => return Attempt { assessment, retry: Retry::IfBlocked },
            }
        }
    }
}

/// Asks the broker about the changes of `dev`, and makes none.
pub struct DryRun<'a> {
    session: &'a Session<'a>,
    validator: Validator<'a>,
    /// The changes of the latest attempt.
    pub changes: Vec<(Change, ChangeResult)>,
}

impl<'a> DryRun<'a> {
    pub fn new(session: &'a Session<'a>, token: MayValidate) -> Self {
        Self { session, validator: Validator::new(&session.client, token), changes: Vec::new() }
    }
}

impl Task for DryRun<'_> {
    async fn attempt(&mut self) -> Attempt {
        let observer = self.session.observer();
        let mut assessment = observer.assess().await;
        let changes = dry_run::sendable_changes(observer.contract, &mut assessment);
        let validated = match assessment.cluster() {
            Some(cluster) => validate(&self.validator, cluster, changes).await,
            None => Vec::new(),
        };
        self.changes = dry_run::simulate(observer.contract, observer.rules, &mut assessment, validated);
        assessment.into()
    }
}

async fn validate(validator: &Validator<'_>, cluster: &Cluster, changes: Vec<Change>) -> Vec<(Change, ChangeResult)> {
    let mut results = Vec::new();
    for batch in batches(&changes) {
        results.extend(validator.validate(cluster, batch).await);
    }
    changes.into_iter().zip(results).collect()
}
