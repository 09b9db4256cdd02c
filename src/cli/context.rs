//! What all commands share: the settings, the watchdog, and the way from an outcome to the report.

use std::fs::OpenOptions;
use std::io::Write;

use tokio::time::Instant;
use tracing::Level;

use super::console::Stream;
use super::log;
use super::watchdog::Watchdog;
use crate::config::{JunitFile, Settings};
use crate::gate::Control;
use crate::model::{Exit, InputErrors, Mode};
use crate::report::text::Paint;
use crate::report::{CommandResult, Format, Outcome, github, json, termination, text};
use crate::text::os_message;

pub struct Context {
    pub started: Instant,
    pub settings: Settings,
    pub watchdog: Watchdog,
    /// Where the report goes: standard output, unless that belongs to the command after `--`.
    pub output: Stream,
    /// `None` unless the command writes a JUnit report, and the file could be written when it started.
    pub junit_file: Option<JunitFile>,
}

impl Context {
    /// Counts the deadline from the start of the process, and lets a signal stop the gate.
    pub fn control(&self) -> Control<'_> {
        Control { started: self.started, stop: Box::pin(self.watchdog.signal()), on_attempt: None }
    }

    /// Makes `dry-run` a settings error, for something that follows a pass.
    pub fn reject_dry_run(&mut self, what: &str) {
        if self.settings.mode == Some(Mode::DryRun) {
            let message = format!("dry-run passes while the contract does not hold yet, so it cannot go with {what}");
            self.settings.reject_mode(message);
        }
    }

    pub fn report_errors(&self, errors: InputErrors) -> Exit {
        self.report(&Outcome::not_started(errors, self.settings.mode, self.started.elapsed()))
    }

    pub fn report(&self, outcome: &Outcome) -> Exit {
        let exit = self.conclude(outcome);
        self.print(outcome);
        exit
    }

    /// Fixes the exit code, leaves the reason for a failure in the termination log, and writes the JUnit report.
    pub fn conclude(&self, outcome: &Outcome) -> Exit {
        let exit = outcome.exit();
        self.watchdog.set_verdict(exit);
        if exit != Exit::Ready {
            self.write_termination_log(|| termination::render(outcome));
        }
        self.write_junit_report(outcome);
        exit
    }

    /// Prints what `describe` or `validate` was run for. It may be saved, and a cut contract would later pass.
    pub fn print_whole(&self, text: &str) -> Exit {
        self.watchdog.set_verdict(Exit::OutputFailed);
        let Err(error) = Stream::Out.write(text) else { return Exit::Ready };
        let message = format!("the output could not be written whole, so do not use it: {}", os_message(&error));
        self.write_termination_log(|| format!("error: {message}\n"));
        log::error(&message);
        Exit::OutputFailed
    }

    /// Writes only if the file exists. The report has the reason too, so a failure here changes nothing.
    pub fn write_termination_log(&self, reason: impl FnOnce() -> String) {
        let log = OpenOptions::new().write(true).truncate(true).open(&self.settings.output.termination_log);
        let _ = log.and_then(|mut log| log.write_all(reason().as_bytes()));
    }

    /// Prints the report. A stream that is closed or full never changes the verdict.
    pub fn print(&self, outcome: &Outcome) {
        let settings = &self.settings.output;
        if settings.format == Format::Json {
            return self.output.print(&json::render(outcome));
        }
        // What `validate` and `describe` print is saved as a contract, so their report goes elsewhere.
        let stream = match &outcome.result {
            CommandResult::Check(_) | CommandResult::Delete(_) | CommandResult::Audit(_) | CommandResult::Smoke(..) => {
                self.output
            }
            CommandResult::NotStarted | CommandResult::Describe(..) | CommandResult::Validate => Stream::Err,
        };
        if stream == Stream::Err && log::is_json() {
            let level = if outcome.verdict() == Exit::Ready { Level::INFO } else { Level::ERROR };
            log::report(level, &text::render(outcome, Paint::Plain));
        } else {
            let paint = if settings.allows_colour && stream.is_terminal() { Paint::Colour } else { Paint::Plain };
            stream.print(&text::render(outcome, paint));
        }
        if settings.format == Format::Github {
            stream.print(&github::render(outcome));
            self.write_step_summary(outcome);
        }
    }
}
