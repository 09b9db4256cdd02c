//! What all commands share: the settings, the clock's start, and the way to the report.

use std::fs::OpenOptions;
use std::io::Write;

use tokio::time::Instant;

use crate::check::{Finding, Problem};
use crate::cli::console::Stream;
use crate::cli::watchdog::Watchdog;
use crate::config::Settings;
use crate::contract::Contract;
use crate::gate;
use crate::gate::{Attempt, WaitResult};
use crate::kafka::Reader;
use crate::model::{Capability, Exit, InputErrors, Location, Mode};
use crate::report::text::Paint;
use crate::report::{Format, Outcome, Purpose, github, json, termination, text};
use crate::transport::Timeouts;

pub struct Run {
    pub started: Instant,
    pub settings: Settings,
    pub watchdog: Watchdog,
    /// Standard output, unless that belongs to the command after `--`.
    pub output: Stream,
}

impl Run {
    pub fn timeouts(&self) -> Timeouts {
        self.settings.policy.timeouts(self.started)
    }

    pub fn capability(&self) -> Capability {
        self.settings.mode.unwrap_or_default().capability()
    }

    pub async fn wait(&self, attempt: impl AsyncFnMut() -> Attempt) -> WaitResult {
        gate::wait(&self.settings.policy, self.started, self.watchdog.signal(), attempt).await
    }

    pub fn outcome(
        &self,
        contract: &Contract,
        reader: &Reader,
        WaitResult { mut look, signal }: WaitResult,
    ) -> Outcome {
        if reader.caller().trusts_anyone && !look.findings.iter().any(|finding| finding.problem.stands_alone()) {
            look.findings.push(Finding::general(Problem::Insecure));
        }
        Outcome {
            caller: reader.caller().clone(),
            cluster: look.cluster,
            names: contract.names().cloned().collect(),
            states: look.topics,
            fixable: look.fixable,
            replica_cap: contract.replica_cap,
            signal,
            ..self.bare_outcome(look.findings)
        }
    }

    pub fn bare_outcome(&self, findings: Vec<Finding>) -> Outcome {
        Outcome {
            mode: self.settings.mode,
            strictness: self.settings.policy.strictness,
            elapsed: self.started.elapsed(),
            findings,
            ..Outcome::default()
        }
    }

    pub fn refuse_dry_run(&self, what: &str, errors: &mut InputErrors) {
        if self.settings.mode == Some(Mode::DryRun) {
            let cause = format!("dry-run passes while the contract does not hold yet, so it cannot go with {what}");
            errors.add(&Location::new("PREFLIGHT_MODE"), cause);
        }
    }

    pub fn refusal(&self, errors: InputErrors) -> Outcome {
        let findings = errors.into_vec().into_iter().map(|error| Finding::general(Problem::Settings(error)));
        self.bare_outcome(findings.collect())
    }

    pub fn refuse(&self, errors: InputErrors) -> Exit {
        self.report(&self.refusal(errors))
    }

    pub fn report(&self, outcome: &Outcome) -> Exit {
        let exit = outcome.exit();
        self.watchdog.set_verdict(exit);
        if exit != Exit::Ready {
            self.leave_reason(&termination::render(outcome));
        }
        self.print(outcome);
        exit
    }

    /// Into the termination log, if there is one. The report has the reason too, so a failure here changes nothing.
    pub fn leave_reason(&self, reason: &str) {
        let log = OpenOptions::new().write(true).truncate(true).open(&self.settings.termination_log);
        let _ = log.and_then(|mut log| log.write_all(reason.as_bytes()));
    }

    pub fn print(&self, outcome: &Outcome) {
        if self.settings.format == Format::Json {
            return self.output.print(&json::render(outcome));
        }
        // What `validate` and `describe` print is saved as a contract, so all else of theirs goes elsewhere.
        self.output.print(&outcome.understood.iter().flatten().flat_map(|line| [line, "\n"]).collect::<String>());
        let is_aside =
            outcome.exit() == Exit::Settings || matches!(outcome.purpose, Purpose::Describe | Purpose::Validate);
        let stream = if is_aside { Stream::Err } else { self.output };
        let paint = if self.settings.allows_colour && stream.is_terminal() { Paint::Colour } else { Paint::Plain };
        stream.print(&text::render(outcome, paint));
        if self.settings.format == Format::Github {
            stream.print(&github::render(outcome));
        }
    }
}
