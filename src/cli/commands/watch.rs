//! `watch`: the gate as a sidecar. It begins as `check` does, and once the contract has held it only reads.

use std::time::{Duration, UNIX_EPOCH};

use tokio::sync::watch::Sender;
use tokio::time::{Instant, sleep};

use super::Context;
use crate::check::Finding;
use crate::cli::server::{self, Pages};
use crate::config::WatchSettings;
use crate::config::client::Need;
use crate::gate::{Control, Gate};
use crate::model::{Exit, InputErrors, Location};
use crate::report::metrics::{self, Timing};
use crate::report::{Outcome, json};
use crate::text::os_message;

const FAILURES_UNTIL_NOT_READY: u32 = 3;

pub async fn run(context: &mut Context) -> Result<Exit, InputErrors> {
    context.watchdog.exit_on_signal_with(Exit::Ready);
    context.reject_dry_run("watch");
    let gate = context.settings.gate(Need::Address)?;
    let WatchSettings { listen, interval } = context.settings.watch()?;
    let listener = listen.bind().map_err(|error| {
        let message = format!("cannot listen on port {}: {}", listen.port, os_message(&error));
        InputErrors::one(&Location::new("PREFLIGHT_LISTEN"), message)
    })?;
    let mut sidecar = Sidecar { context, gate, pages: Sender::default() };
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
        pages.has_held = true;
        pages.is_ready = true;
    });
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
            failures = if outcome.is_ready() { 0 } else { failures.saturating_add(1) };
            self.publish(&outcome, Some(outcome.elapsed));
            self.pages.send_modify(|pages| pages.is_ready = failures < FAILURES_UNTIL_NOT_READY);

            let first_failure = outcome.blocking_findings().next();
            let reason = first_failure.map(Finding::id);
            if reason != last_reason {
                match first_failure {
                    Some(finding) => tracing::warn!("the contract no longer holds: {finding}"),
                    None => tracing::info!("the contract holds again"),
                }
            }
            last_reason = reason;
        }
    }

    /// Checks with the secrets as they are now.
    async fn check(&mut self) -> Outcome {
        match self.context.settings.reread_client_config().await {
            Ok(client_config) => {
                self.gate.set_client_config(client_config);
                self.gate.check_once().await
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
