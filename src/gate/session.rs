//! One run of a command: its connections, its clock, and the way from its last assessment to an outcome.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::time::Instant;

use super::Gate;
use super::listing_cache::ListingCache;
use super::observe::Observer;
use super::sample::SampleCache;
use crate::check::{self, Assessment, Strictness};
use crate::kafka::Client;
use crate::model::{Change, ChangeResult, Exit};
use crate::report::{self, CommandResult, Outcome, Reconciliation};
use crate::transport::Timeouts;

type OnAttempt<'a> = dyn Fn(&Outcome, Duration) + Sync + 'a;

/// The caller's hold on a run.
pub struct Control<'a> {
    /// The moment that the deadline counts from.
    pub started: Instant,
    /// Ends the run early, with the exit code that it gives.
    pub stop: BoxFuture<'a, Exit>,
    /// Is shown the outcome so far after each attempt, with the time that the attempt took.
    pub on_attempt: Option<&'a OnAttempt<'a>>,
}

impl Control<'_> {
    /// For a run that starts now, and that only the deadline or a drop ends.
    pub fn unattended() -> Self {
        Self { started: Instant::now(), stop: Box::pin(std::future::pending()), on_attempt: None }
    }
}

pub struct Session<'a> {
    pub gate: &'a Gate,
    pub client: Client,
    pub started: Instant,
    samples: SampleCache,
    listings: ListingCache,
}

impl<'a> Session<'a> {
    pub async fn start(gate: &'a Gate, started: Instant) -> Self {
        Self::with_timeouts(gate, started, gate.options.retry.timeouts(started)).await
    }

    pub async fn with_timeouts(gate: &'a Gate, started: Instant, timeouts: Timeouts) -> Self {
        let client = Client::new(&gate.client_config, gate.tokens.clone(), timeouts).await;
        Self { gate, client, started, samples: SampleCache::default(), listings: ListingCache::default() }
    }

    pub fn observer(&self) -> Observer<'_> {
        Observer {
            client: &self.client,
            contract: &self.gate.contract,
            rules: &self.gate.options.rules,
            samples: &self.samples,
            listings: match self.gate.options.retry.strictness {
                Strictness::WarningsPass => Some(&self.listings),
                Strictness::WarningsFail => None,
            },
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// The outcome of a check, with notes on what it skipped or could not see.
    pub fn check_outcome(&self, assessment: Assessment, changes: Vec<(Change, ChangeResult)>) -> Outcome {
        let contract = &self.gate.contract;
        let Some(observation) = &assessment.observation else {
            return self.outcome(assessment, changes, CommandResult::Check);
        };
        let with_matches = match contract.with_matches(&observation.topics) {
            Cow::Borrowed(_) => contract.clone(),
            Cow::Owned(with_matches) => Arc::new(with_matches),
        };
        let notes = check::notes(&with_matches, &self.gate.options.rules, observation);
        let unproven_creations = check::unproven_creations(contract, observation);
        let result = |mut result: Reconciliation| {
            result.topics.names = with_matches.names().cloned().collect();
            CommandResult::Check(result)
        };
        let mut outcome = self.outcome(assessment, changes, result);
        outcome.contract = with_matches;
        outcome.notes.extend(notes);
        outcome.notes.extend(report::unproven_create_note(&outcome, &unproven_creations));
        outcome
    }

    /// `result` makes the command's own result from what the run did to the contract's topics.
    pub fn outcome(
        &self,
        assessment: Assessment,
        changes: Vec<(Change, ChangeResult)>,
        result: impl FnOnce(Reconciliation) -> CommandResult,
    ) -> Outcome {
        let Assessment { observation, findings, fixable } = assessment;
        let mut own = Reconciliation { fixable, changes, ..Reconciliation::default() };
        own.topics.names = self.gate.contract.names().cloned().collect();
        let mut cluster = None;
        if let Some(observation) = observation {
            own.topics.states = observation.topics;
            own.topics.keys =
                observation.samples.into_iter().filter_map(|(name, sample)| Some((name, sample.ok()?))).collect();
            own.coordinators = observation.coordinators;
            cluster = Some(observation.cluster);
        }
        let result = result(own);
        Outcome { cluster, elapsed: self.elapsed(), ..self.gate.outcome(findings, result) }
    }
}
