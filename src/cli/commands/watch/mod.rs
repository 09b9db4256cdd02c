//! `watch`: the gate as a sidecar. It begins as `check` does, and once the contract has held it only reads.

mod reload;

use std::time::{Duration, UNIX_EPOCH};

use tokio::sync::watch::Sender;
use tokio::sync::{Notify, mpsc};
use tokio::time::{Instant, sleep};

use super::Context;
use crate::check::{Finding, FindingId};
use crate::cli::server::{self, Pages};
use crate::config::{ContractWatcher, WatchSettings};
use crate::contract::Contract;
use crate::gate::{Control, Gate};
use crate::model::{Exit, InputErrors};
use crate::report::metrics::{self, Timing};
use crate::report::{Outcome, json};
use crate::text::os_message;
use reload::Reloader;

const FAILURES_UNTIL_NOT_READY: u32 = 3;

pub async fn run(context: &mut Context) -> Result<Exit, InputErrors> {
    if let Err(error) = context.watchdog.handle_hang_ups() {
        tracing::warn!("SIGHUP will not reload the contract: {}", os_message(&error));
    }
    context.watchdog.exit_on_signal_with(Exit::Ready);
    context.reject_dry_run("watch");
    // Before the contract is read, so that no change falls between the two.
    let watcher = ContractWatcher::new(&context.settings);
    let mut gate = context.settings.gate()?;
    let WatchSettings { listen, interval } = context.settings.watch()?;
    let listener = listen.bind().map_err(|error| {
        let message = format!("cannot listen on port {}: {}", listen.port, os_message(&error));
        InputErrors::one(context.settings.listen_location(), message)
    })?;
    let is_report_only = gate.unchecked().is_report_only;
    let pages = Sender::new(Pages { has_started: is_report_only, is_ready: is_report_only, ..Pages::default() });
    tokio::spawn(server::serve(listener, pages.subscribe()));

    let note = Sender::new(None);
    gate.follow_note(note.subscribe());
    let check_now = Notify::new();
    let (sender, contracts) = mpsc::channel(1);
    let reloader = Reloader { watcher, pages: &pages, note, contracts: sender, check_now: &check_now };
    let sidecar = Sidecar {
        context,
        gate,
        pages: &pages,
        check_now: &check_now,
        has_held: false,
        failures: 0,
        last_reason: None,
    };
    tokio::select! {
        exit = sidecar.run(contracts, interval) => Ok(exit),
        never = reloader.run(&context.watchdog) => never,
    }
}

struct Sidecar<'a> {
    context: &'a Context,
    gate: Gate,
    pages: &'a Sender<Pages>,
    /// Ends the pause between two checks.
    check_now: &'a Notify,
    /// Whether the present contract has held at any time. The application may have been let start without that.
    has_held: bool,
    /// The checks in a row that have failed.
    failures: u32,
    /// The failure that was last logged. `None` after a pass or a reload.
    last_reason: Option<FindingId>,
}

impl Sidecar<'_> {
    /// `contracts` gives each contract that is reloaded. One that comes during a check ends that check.
    async fn run(mut self, mut contracts: mpsc::Receiver<Contract>, interval: Duration) -> Exit {
        let context = self.context;
        let outcome = self.start_up(&mut contracts).await;
        if outcome.signal.is_some() {
            return Exit::Ready;
        }
        let exit = context.report(&outcome);
        if exit != Exit::Ready {
            return exit;
        }
        context.watchdog.set_deadline(None);
        self.pages.send_modify(|pages| {
            pages.report = json::render(&outcome).into();
            pages.has_started = true;
            pages.is_ready = true;
        });
        self.has_held = outcome.is_ready();
        drop(outcome);
        tokio::select! {
            _ = context.watchdog.signal() => Exit::Ready,
            never = self.keep_checking(&mut contracts, interval) => never,
        }
    }

    /// Waits as `check` does. The deadline counts from the start of the process, whatever is reloaded.
    async fn start_up(&mut self, contracts: &mut mpsc::Receiver<Contract>) -> Outcome {
        loop {
            self.publish(&self.gate.unchecked(), None);
            tokio::select! {
                biased;
                Some(contract) = contracts.recv() => self.adopt(contract),
                outcome = self.wait_for_pass() => return outcome,
            }
        }
    }

    async fn wait_for_pass(&self) -> Outcome {
        let publish = |outcome: &Outcome, took| self.publish(outcome, Some(took));
        self.gate.check(Control { on_attempt: Some(&publish), ..self.context.control() }).await
    }

    async fn keep_checking(&mut self, contracts: &mut mpsc::Receiver<Contract>, interval: Duration) -> ! {
        let mut pause = interval;
        loop {
            tokio::select! {
                biased;
                Some(contract) = contracts.recv() => {
                    self.adopt(contract);
                    pause = Duration::ZERO;
                }
                outcome = self.check_after(pause) => {
                    self.record(&outcome);
                    pause = interval;
                }
            }
        }
    }

    /// Puts a reloaded contract in the old one's place.
    fn adopt(&mut self, contract: Contract) {
        tracing::info!("the contract was reloaded");
        if self.gate.may_write() {
            tracing::info!(
                "a reload changes nothing on the cluster, so watch now only reads; restart it to make changes"
            );
        }
        self.gate.reload(contract);
        self.has_held = false;
        self.last_reason = None;
    }

    async fn check_after(&mut self, pause: Duration) -> Outcome {
        tokio::select! {
            () = sleep(pause) => {}
            () = self.check_now.notified() => {}
        }
        let began = Instant::now();
        let outcome = self.check().await;
        Outcome { elapsed: began.elapsed(), ..outcome }
    }

    /// Checks with the secrets as they are now.
    async fn check(&mut self) -> Outcome {
        match self.context.settings.reread_client_config().await {
            Ok(client_config) => self.gate.set_client_config(client_config),
            Err(errors) => {
                let findings = errors.into_vec().into_iter().map(Finding::from).collect();
                return Outcome { findings, ..self.gate.unchecked() };
            }
        }
        if self.has_held {
            self.gate.without_sampling().check_once().await
        } else if self.gate.may_write() {
            // `dev` goes on repairing until the contract has held once.
            self.gate.check(Control::unattended()).await
        } else {
            self.gate.check_once().await
        }
    }

    fn record(&mut self, outcome: &Outcome) {
        let passes = outcome.is_report_only || outcome.exit() == Exit::Ready;
        self.failures = if passes { 0 } else { self.failures.saturating_add(1) };
        self.publish(outcome, Some(outcome.elapsed));
        self.pages.send_modify(|pages| pages.is_ready = self.failures < FAILURES_UNTIL_NOT_READY);
        self.log_change(outcome);
        self.has_held |= outcome.is_ready();
    }

    fn log_change(&mut self, outcome: &Outcome) {
        let first_failure =
            if outcome.is_absence_excused() { outcome.findings.first() } else { outcome.blocking_findings().next() };
        let reason = first_failure.map(Finding::id);
        match first_failure {
            None if !self.has_held => tracing::info!("the contract holds"),
            _ if reason == self.last_reason => {}
            None => tracing::info!("the contract holds again"),
            Some(finding) if self.has_held => tracing::warn!("the contract no longer holds: {finding}"),
            Some(finding) => tracing::warn!("the contract does not hold yet: {finding}"),
        }
        self.last_reason = reason;
    }

    /// `took` is `None` when nothing has been checked yet.
    fn publish(&self, outcome: &Outcome, took: Option<Duration>) {
        let timing = took.map(|took| Timing { ended: UNIX_EPOCH.elapsed().unwrap_or_default(), took });
        self.pages.send_modify(|pages| {
            pages.report = json::render(outcome).into();
            pages.check_metrics = metrics::render(outcome, timing);
            if timing.is_some() {
                pages.process_metrics.count_check(outcome);
            }
        });
    }
}
