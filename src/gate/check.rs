//! The check, in each mode.

use tokio::time::Instant;

use super::apply::{DryRun, Reconcile};
use super::create_coordinators::CreateCoordinators;
use super::observe::Observer;
use super::retry::{Attempt, Task, WaitResult, wait};
use super::session::Session;
use super::suggest::suggest_names;
use super::{Control, Gate, Timeout};
use crate::model::Capability;
use crate::report::{CommandResult, Outcome, Reconciliation, Topics};
use crate::transport::Timeouts;

impl Task for Observer<'_> {
    async fn attempt(&mut self) -> Attempt {
        self.assess().await.into()
    }
}

impl Gate {
    /// Waits until the contract holds, with the changes that the mode allows.
    pub(crate) async fn check(&self, mut control: Control<'_>) -> Outcome {
        let session = Session::start(self, control.started).await;
        let (result, changes) = match self.options.mode.capability() {
            Capability::ReadOnly => (wait(&session, &mut control, &mut session.observer()).await, Vec::new()),
            Capability::Validate(token) => {
                let mut task = DryRun::new(&session, token);
                (wait(&session, &mut control, &mut task).await, task.changes)
            }
            Capability::Write(token) => {
                let reconcile = Reconcile::new(&session, session.observer(), token);
                let mut task = CreateCoordinators::new(&session.client, &self.contract, reconcile, token);
                let result = wait(&session, &mut control, &mut task).await;
                let internal_topics = task.changes();
                (result, [task.inner.into_changes(), internal_topics].concat())
            }
        };
        let WaitResult { mut assessment, mut signal, has_had_contact } = result;
        if !has_had_contact {
            self.options.rules.excuse_absence(&mut assessment.findings);
        }
        // An optional topic that is missing must not cost every start a listing of the cluster.
        let fails = assessment.findings.iter().any(|finding| finding.blocks(self.options.retry.strictness));
        if fails && signal.is_none() {
            tokio::select! {
                () = suggest_names(session.observer(), &mut assessment) => {}
                exit = control.stop => signal = Some(exit),
            }
        }
        Outcome { signal, ..session.check_outcome(assessment, changes) }
    }

    /// Checks once and only reads, in every mode.
    ///
    /// It opens new connections, since a kept one would hide a password that no longer works.
    pub(crate) async fn check_once(&self) -> Outcome {
        let started = Instant::now();
        let policy = self.options.retry;
        let time_limit = policy.timeout.duration().or(Timeout::Once.duration());
        let timeouts = Timeouts { deadline: time_limit.map(|limit| started + limit), ..policy.timeouts(started) };
        let session = Session::with_timeouts(self, started, timeouts).await;
        let mut assessment = session.observer().assess().await;
        if !assessment.shows_contact() {
            self.options.rules.excuse_absence(&mut assessment.findings);
        }
        session.check_outcome(assessment, Vec::new())
    }

    /// The outcome of a check that has not seen the cluster.
    pub(crate) fn unchecked(&self) -> Outcome {
        let topics = Topics { names: self.contract.names().cloned().collect(), ..Topics::default() };
        self.outcome(Vec::new(), CommandResult::Check(Reconciliation { topics, ..Reconciliation::default() }))
    }
}
