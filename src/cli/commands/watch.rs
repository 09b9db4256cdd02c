//! `watch`: the gate as a sidecar. It begins as `check` does, and once the contract has held it only reads.

use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use tokio::sync::watch::Sender;
use tokio::time::{Instant, sleep};

use super::{Run, check};
use crate::auth::Tokens;
use crate::cli::server;
use crate::cli::server::Pages;
use crate::contract::Contract;
use crate::gate::{Attempt, Observer, Timeout, WaitResult};
use crate::kafka::{Endpoint, Reader};
use crate::model::{Exit, InputErrors, Location};
use crate::report::metrics::Timing;
use crate::report::{Outcome, json, metrics};
use crate::text::os_message;
use crate::transport::Timeouts;

const FAILURES_UNTIL_NOT_READY: u32 = 3;

pub async fn run(run: &Run, mut errors: InputErrors) -> Exit {
    run.watchdog.exit_on_signal_with(Exit::Ready);
    run.refuse_dry_run("watch", &mut errors);
    let (contract, mut endpoint) = (run.settings.contract(&mut errors), run.settings.endpoint(&mut errors));
    let listen = run.settings.listen;
    let bind =
        || listen.bind().map_err(|error| format!("cannot listen on port {}: {}", listen.port, os_message(&error)));
    let Some(listener) =
        (errors.count() == 0).then(bind).and_then(|bound| errors.take(&Location::new("PREFLIGHT_LISTEN"), bound))
    else {
        return run.refuse(errors);
    };
    let mut sidecar =
        Sidecar { run, contract: &contract, pages: Sender::default(), tokens: endpoint.tokens().cloned() };
    tokio::spawn(server::serve(listener, sidecar.pages.subscribe()));

    let outcome = sidecar.start_up(endpoint).await;
    if outcome.signal.is_some() {
        return Exit::Ready;
    }
    let exit = run.report(&outcome);
    if exit != Exit::Ready {
        return exit;
    }
    run.watchdog.set_deadline(None);
    let report = json::render(&outcome).into();
    drop(outcome);
    sidecar.pages.send_modify(|pages| (pages.report, pages.has_held, pages.is_ready) = (report, true, true));
    tokio::select! {
        _ = run.watchdog.signal() => Exit::Ready,
        never = sidecar.keep_checking() => never,
    }
}

struct Sidecar<'a> {
    run: &'a Run,
    contract: &'a Contract,
    pages: Sender<Pages>,
    tokens: Option<Rc<Tokens>>,
}

impl Sidecar<'_> {
    async fn start_up(&self, endpoint: Endpoint) -> Outcome {
        let reader = Reader::new(endpoint, self.run.timeouts());
        let so_far = |look: Attempt| self.run.outcome(self.contract, &reader, WaitResult { look, signal: None });
        self.publish(&so_far(Attempt::default()), None);
        check::pass_gate(self.run, self.contract, &reader, |look, took| self.publish(&so_far(look.clone()), Some(took)))
            .await
    }

    async fn keep_checking(&mut self) -> ! {
        let (mut failures, mut last_state) = (0_u32, None);
        loop {
            sleep(self.run.settings.watch_interval).await;
            let began = Instant::now();
            let mut outcome = self.check(began).await;
            outcome.elapsed = began.elapsed();
            failures = if outcome.is_ready() { 0 } else { failures.saturating_add(1) };
            self.publish(&outcome, Some(outcome.elapsed));
            self.pages.send_modify(|pages| pages.is_ready = failures < FAILURES_UNTIL_NOT_READY);

            let reason = outcome.blocking_findings().next();
            let state = reason.map(|finding| finding.identity());
            match reason {
                _ if state == last_state => {}
                Some(finding) => tracing::warn!("the contract no longer holds: {finding}"),
                None => tracing::info!("the contract holds again"),
            }
            last_state = state;
        }
    }

    /// With the secrets as they are now, on new connections: a kept one would hide a password that no longer works.
    async fn check(&mut self, began: Instant) -> Outcome {
        let (settings, mut errors) = (&self.run.settings, InputErrors::default());
        let longest = settings.policy.timeout.duration().or(Timeout::Once.duration());
        let timeouts = Timeouts { deadline: longest.map(|longest| began + longest), ..self.run.timeouts() };
        let mut endpoint = settings.endpoint_from(timeouts.files(), &mut errors);
        if errors.count() > 0 {
            return Outcome { names: self.contract.names().cloned().collect(), ..self.run.refusal(errors) };
        }
        if let Some(tokens) = endpoint.tokens() {
            let kept = self.tokens.take().filter(|kept| kept.source == tokens.source);
            *tokens = self.tokens.insert(kept.unwrap_or_else(|| tokens.clone())).clone();
        }
        let reader = Reader::new(endpoint, timeouts);
        let look = Observer { reader: &reader, contract: self.contract, rules: &settings.rules }.look().await;
        self.run.outcome(self.contract, &reader, WaitResult { look, signal: None })
    }

    /// `took` is nothing before the first check.
    fn publish(&self, outcome: &Outcome, took: Option<Duration>) {
        let timing = took.map(|took| Timing { ended: UNIX_EPOCH.elapsed().unwrap_or_default(), took });
        let (report, metrics) = (json::render(outcome).into(), metrics::render(outcome, timing).into());
        self.pages.send_modify(|pages| (pages.report, pages.metrics) = (report, metrics));
    }
}
