//! The gate itself: it observes a cluster, applies changes, and retries until there is a verdict.
//!
//! Nothing here installs a signal handler, prints or exits.

mod apply;
mod audit;
mod backoff;
mod check;
mod coordinators;
mod create_coordinators;
mod delete;
mod describe;
mod dial_brokers;
mod listing_cache;
mod observe;
mod progress;
mod retry;
mod retry_state;
mod sample;
mod session;
#[cfg(feature = "cli")]
mod smoke;
mod suggest;

use std::fmt;
use std::sync::Arc;

use tokio::sync::watch;

pub use progress::{PROGRESS_TARGET, STATUS_TARGET};
pub use retry::{RetryPolicy, Timeout};
pub use session::Control;
#[cfg(feature = "cli")]
pub use smoke::CLEAN_UP_TIME;

use crate::auth::TokenCache;
use crate::check::{ClusterProblem, Finding, Rules};
use crate::contract::{Contract, Key};
use crate::kafka::ClientConfig;
use crate::model::Mode;
use crate::report::{CommandResult, Outcome, Report};

/// Waits for a Kafka cluster, and checks that it meets a contract.
///
/// Make one with [`Gate::from_env`] or [`Gate::builder`], and then [`run`](Gate::run) it.
#[derive(Clone)]
pub struct Gate {
    options: Options,
    contract: Arc<Contract>,
    client_config: ClientConfig,
    tokens: Arc<TokenCache>,
    /// The mode that was asked for, which reports show. After a reload, `options` has `prod` in its place.
    stated_mode: Mode,
    live_note: Option<watch::Receiver<Option<String>>>,
}

/// How a gate runs.
#[derive(Clone, Debug)]
pub struct Options {
    pub mode: Mode,
    pub retry: RetryPolicy,
    pub rules: Rules,
    /// Whether a check that fails has an exit code other than 0.
    pub enforces: bool,
}

impl Gate {
    pub(crate) fn new(options: Options, contract: Contract, client_config: ClientConfig) -> Self {
        Self {
            stated_mode: options.mode,
            options,
            contract: Arc::new(contract),
            client_config,
            tokens: Arc::default(),
            live_note: None,
        }
    }

    /// Checks the cluster until the contract holds or the timeout has passed, and reports what it found.
    ///
    /// The timeout counts from the first poll. The future is `Send`, and needs a Tokio runtime with I/O and
    /// time enabled. Dropping it closes its connections. In [`Mode::Dev`], a change that was already sent may
    /// still be applied after that.
    pub async fn run(self) -> Report {
        Report(Box::new(self.check(Control::unattended()).await))
    }

    /// Takes connection settings that were read again. A cached token is kept while its source stays the same.
    pub(crate) fn set_client_config(&mut self, client_config: ClientConfig) {
        self.client_config = client_config;
    }

    /// Takes a contract that was read again. From here on the gate only reads, in every mode.
    pub(crate) fn reload(&mut self, mut contract: Contract) {
        contract.inferred_ids.clone_from(&self.client_config.inferred_ids);
        self.contract = Arc::new(contract);
        self.options.mode = Mode::Prod;
        // Only a gate that creates the coordinators' topics may wait for them.
        self.options.rules.awaits_coordinators = false;
    }

    pub(crate) fn may_write(&self) -> bool {
        self.options.mode == Mode::Dev
    }

    /// Adds a note to each later outcome, as it stands at that time. It may change during a run.
    pub(crate) fn follow_note(&mut self, note: watch::Receiver<Option<String>>) {
        self.live_note = Some(note);
    }

    /// The same gate, but it reads no records, and so leaves `partitioner` unchecked.
    pub(crate) fn without_sampling(&self) -> Self {
        let mut gate = self.clone();
        gate.options.rules.sample_size = None;
        gate
    }

    /// The outcome of `validate`, which contacts nothing.
    pub(crate) fn validate(&self) -> Outcome {
        self.outcome(Vec::new(), CommandResult::Validate)
    }

    /// An outcome with these findings, and with all that follows from the settings alone.
    fn outcome(&self, mut findings: Vec<Finding>, result: CommandResult) -> Outcome {
        let caller = self.client_config.caller();
        if !findings.iter().any(Finding::stands_alone) {
            if caller.trusts_anyone {
                findings.push(ClusterProblem::Insecure.into());
            } else if caller.trusts_any_public_name {
                findings.push(ClusterProblem::NameUnchecked.into());
            }
        }
        let mut notes = [&self.contract.notes[..], &self.client_config.notes].concat();
        if let Some(cap) = self.contract.replica_cap {
            notes.push(format!("PREFLIGHT_DEV_MAX_REPLICAS capped replicas and min.insync.replicas at {cap}"));
        }
        for &kind in &self.client_config.unchecked_ids {
            if self.contract.coordinator_keys().keys().all(|key| key.kind != kind) {
                let key = Key::of_coordinator(kind);
                notes.push(format!(
                    "{key} in the client properties was not checked; to check it, put {key}=NAME in the contract"
                ));
            }
        }
        if !self.options.enforces {
            notes.push(
                "PREFLIGHT_ENFORCE=false: this is only a report, and no failure stops the application".to_owned(),
            );
        }
        if self.stated_mode == Mode::Dev && !self.may_write() {
            notes.push("the contract was reloaded, so dev mode only reads; restart watch to make changes".to_owned());
        }
        if let Some(note) = &self.live_note {
            notes.extend(note.borrow().clone());
        }
        let (mode, strictness) = (Some(self.stated_mode), self.options.retry.strictness);
        Outcome {
            is_report_only: !self.options.enforces,
            caller,
            contract: self.contract.clone(),
            mode,
            strictness,
            findings,
            notes,
            result,
            ..Outcome::default()
        }
    }
}

impl fmt::Debug for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gate").field("mode", &self.options.mode).finish_non_exhaustive()
    }
}
