//! `watch`: the gate as a sidecar. It begins as `check` does, and once the contract has held it only reads.

use std::time::{Duration, UNIX_EPOCH};

use tokio::sync::watch::Sender;
use tokio::time::{Instant, sleep};

use super::Context;
use crate::check::Finding;
use crate::cli::server::{self, Pages};
use crate::config::WatchSettings;
use crate::gate::{Control, Gate};
use crate::model::{Exit, InputErrors, Location, Mode};
use crate::report::metrics::{self, Timing};
use crate::report::{Outcome, json};
use crate::text::os_message;

const FAILURES_UNTIL_NOT_READY: u32 = 3;

pub async fn run(context: &mut Context) -> Result<Exit, InputErrors> {
    context.watchdog.exit_on_signal_with(Exit::Ready);
    context.reject_dry_run("watch");
    let gate = context.settings.gate()?;
    let WatchSettings { listen, interval } = context.settings.watch()?;
    let listener = listen.bind().map_err(|error| {
        let message = format!("cannot listen on port {}: {}", listen.port, os_message(&error));
        InputErrors::one(&Location::new("PREFLIGHT_LISTEN"), message)
    })?;
    let is_report_only = gate.unchecked().is_report_only;
    let pages = Sender::new(Pages { has_started: is_report_only, is_ready: is_report_only, ..Pages::default() });
    let mut sidecar = Sidecar { context, gate, pages, has_held: false };
    tokio::spawn(server::serve(listener, sidecar.pages.subscribe()));

    let outcome = sidecar.start_up().await;
    if outcome.signal.is_some() {
        return Ok(Exit::Ready);
    }
    let exit = context.report(&outcome);
    if exit != Exit::Ready {
        return Ok(exit);
    }
    context.watchdog.set_deadline(None);
    sidecar.pages.send_modify(|pages| {
        pages.report = json::render(&outcome).into();
        pages.has_started = true;
        pages.is_ready = true;
    });
    sidecar.has_held = outcome.is_ready();
    drop(outcome);
    tokio::select! {
        _ = context.watchdog.signal() => Ok(Exit::Ready),
        never = sidecar.keep_checking(interval) => never,
    }
}

struct Sidecar<'a> {
    context: &'a Context,
    gate: Gate,
    pages: Sender<Pages>,
    /// Whether the contract has held at any time. The application may have been let start without that.
    has_held: bool,
}

impl Sidecar<'_> {
    async fn start_up(&self) -> Outcome {
        self.publish(&self.gate.unchecked(), None);
        let publish = |outcome: &Outcome, took| self.publish(outcome, Some(took));
        self.gate.check(Control { on_attempt: Some(&publish), ..self.context.control() }).await
    }

    async fn keep_checking(&mut self, interval: Duration) -> ! {
        let mut failures = 0_u32;
        let mut last_reason = None;
        loop {
            sleep(interval).await;
            let began = Instant::now();
            let mut outcome = self.check().await;
            outcome.elapsed = began.elapsed();
            let has_held_before = self.has_held;
            self.has_held |= outcome.is_ready();
            let passes = outcome.is_report_only || outcome.exit() == Exit::Ready;
            failures = if passes { 0 } else { failures.saturating_add(1) };
            self.publish(&outcome, Some(outcome.elapsed));
            self.pages.send_modify(|pages| pages.is_ready = failures < FAILURES_UNTIL_NOT_READY);

            let first_failure = if outcome.is_absence_excused() {
                outcome.findings.first()
            } else {
                outcome.blocking_findings().next()
            };
            let reason = first_failure.map(Finding::id);
            match first_failure {
                None if !has_held_before => tracing::info!("the contract holds"),
                _ if reason == last_reason => {}
                None => tracing::info!("the contract holds again"),
                Some(finding) if has_held_before => tracing::warn!("the contract no longer holds: {finding}"),
                Some(finding) => tracing::warn!("the contract does not hold yet: {finding}"),
            }
            last_reason = reason;
        }
    }

    /// Checks with the secrets as they are now.
    async fn check(&mut self) -> Outcome {
        match self.context.settings.reread_client_config().await {
            Ok(client_config) => {
                self.gate.set_client_config(client_config);
                if self.has_held {
                    self.gate.stop_sampling();
                }
                // `dev` goes on repairing until the contract has held once.
                if self.has_held || self.context.settings.mode != Some(Mode::Dev) {
                    self.gate.check_once().await
                } else {
                    self.gate.check(Control::unattended()).await
                }
            }
            Err(errors) => {
                let findings = errors.into_vec().into_iter().map(Finding::from).collect();
                Outcome { findings, ..self.gate.unchecked() }
            }
        }
    }

    /// `took` is `None` before the first check.
    fn publish(&self, outcome: &Outcome, took: Option<Duration>) {
        let timing = took.map(|took| Timing { ended: UNIX_EPOCH.elapsed().unwrap_or_default(), took });
        self.pages.send_modify(|pages| {
            pages.report = json::render(outcome).into();
            pages.metrics = metrics::render(outcome, timing).into();
        });
    }
}
