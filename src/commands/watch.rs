//! `watch`: the gate as a sidecar. It begins as `check` does, and once the contract has held it only reads.

use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use tokio::sync::watch::Sender;
use tokio::time::{Instant, sleep};

use super::{Run, check};
use crate::contract::Contract;
use crate::credentials::Tokens;
use crate::exit::Exit;
use crate::gate::{Ending, Look, Observer, Timeout};
use crate::kafka::{Endpoint, Reader};
use crate::limits::Limits;
use crate::mistake::{Mistakes, Place};
use crate::net::describe;
use crate::outcome::Outcome;
use crate::report::json;
use crate::report::metrics::{self, Timing};
use crate::server::{self, Pages};

const FAILURES_UNTIL_NOT_READY: u32 = 3;

pub async fn run(run: &Run, mut mistakes: Mistakes) -> Exit {
    run.watchdog.exit_on_signal_with(Exit::Ready);
    run.refuse_dry_run("watch", &mut mistakes);
    let (contract, mut endpoint) = (run.settings.contract(&mut mistakes), run.settings.endpoint(&mut mistakes));
    let listen = run.settings.listen;
    let bind = || listen.bind().map_err(|error| format!("cannot listen on port {}: {}", listen.port, describe(&error)));
    let Some(listener) =
        (mistakes.count() == 0).then(bind).and_then(|bound| mistakes.take(&Place::new("PREFLIGHT_LISTEN"), bound))
    else {
        return run.refuse(mistakes);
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
        let reader = Reader::new(endpoint, self.run.limits());
        let so_far = |look: Look| self.run.outcome(self.contract, &reader, Ending { look, signal: None });
        self.publish(&so_far(Look::default()), None);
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
        let (settings, mut mistakes) = (&self.run.settings, Mistakes::default());
        let longest = settings.policy.timeout.duration().or(Timeout::Once.duration());
        let limits = Limits { deadline: longest.map(|longest| began + longest), ..self.run.limits() };
        let mut endpoint = settings.endpoint_from(limits.files(), &mut mistakes);
        if mistakes.count() > 0 {
            return Outcome { names: self.contract.names().cloned().collect(), ..self.run.refusal(mistakes) };
        }
        if let Some(tokens) = endpoint.tokens() {
            let kept = self.tokens.take().filter(|kept| kept.source == tokens.source);
            *tokens = self.tokens.insert(kept.unwrap_or_else(|| tokens.clone())).clone();
        }
        let reader = Reader::new(endpoint, limits);
        let look = Observer { reader: &reader, contract: self.contract, rules: &settings.rules }.look().await;
        self.run.outcome(self.contract, &reader, Ending { look, signal: None })
    }

    /// `took` is nothing before the first check.
    fn publish(&self, outcome: &Outcome, took: Option<Duration>) {
        let timing = took.map(|took| Timing { ended: UNIX_EPOCH.elapsed().unwrap_or_default(), took });
        let (report, metrics) = (json::render(outcome).into(), metrics::render(outcome, timing).into());
        self.pages.send_modify(|pages| (pages.report, pages.metrics) = (report, metrics));
    }
}
