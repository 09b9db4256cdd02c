//! Picks the command, and holds what all commands share: the settings, the clock's start and the report.

mod args;
mod check;
mod help;

use std::io;

use tokio::time::Instant;

use args::Command;

use crate::console::{self, Stream};
use crate::contract::TopicName;
use crate::exit::Exit;
use crate::finding::{Finding, Problem};
use crate::gate::Ending;
use crate::limits::Limits;
use crate::mistake::{Mistakes, Place};
use crate::outcome::Outcome;
use crate::report::text::Paint;
use crate::report::{self, Format};
use crate::settings::{Environment, Settings};
use crate::watchdog::Watchdog;

pub fn run() -> Exit {
    let command = args::parse(std::env::args_os().skip(1));
    match command {
        Ok(Command::Help) => Stream::Out.print(&help::text()),
        Ok(Command::Version) => Stream::Out.print(help::VERSION),
        _ => {
            return start(command).unwrap_or_else(|error| {
                Stream::Err.print(&format!("error: topic-preflight could not start: {error}\n"));
                Exit::Internal
            });
        }
    }
    Exit::Ready
}

fn start(command: Result<Command, String>) -> io::Result<Exit> {
    let (started, watchdog) = (Instant::now(), Watchdog::start()?);
    let mut mistakes = Mistakes::default();
    let command = mistakes.take(&Place::new("arguments"), command);
    let settings = Settings::read(Environment::new(std::env::vars_os()), &mut mistakes);
    console::start_logging(settings.log);
    let run = Run { started, settings, watchdog };
    run.watchdog.set_deadline(run.limits().deadline.map(Instant::into_std));

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let exit = match command {
        Some(Command::Check) => runtime.block_on(check::run(&run, mistakes)),
        Some(Command::Help | Command::Version) | None => run.refuse(mistakes),
    };
    // A DNS look-up that is stuck must not hold up the exit.
    runtime.shutdown_background();
    Ok(exit)
}

struct Run {
    started: Instant,
    settings: Settings,
    watchdog: Watchdog,
}

impl Run {
    fn limits(&self) -> Limits {
        self.settings.policy.limits(self.started)
    }

    fn outcome(&self, names: Vec<TopicName>, Ending { look, signal }: Ending) -> Outcome {
        Outcome { cluster: look.cluster, names, states: look.topics, signal, ..self.bare_outcome(look.findings) }
    }

    fn bare_outcome(&self, findings: Vec<Finding>) -> Outcome {
        Outcome {
            mode: self.settings.mode,
            strictness: self.settings.policy.strictness,
            elapsed: self.started.elapsed(),
            findings,
            ..Outcome::default()
        }
    }

    fn refuse(&self, mistakes: Mistakes) -> Exit {
        let findings = mistakes.into_vec().into_iter().map(|mistake| Finding::general(Problem::Settings(mistake)));
        self.report(&self.bare_outcome(findings.collect()))
    }

    fn report(&self, outcome: &Outcome) -> Exit {
        let exit = outcome.exit();
        self.watchdog.set_verdict(exit);
        match self.settings.format {
            Format::Json => Stream::Out.print(&report::json::render(outcome)),
            Format::Text => {
                let stream = if exit == Exit::Settings { Stream::Err } else { Stream::Out };
                let paint =
                    if self.settings.allows_colour && stream.is_terminal() { Paint::Colour } else { Paint::Plain };
                stream.print(&report::text::render(outcome, paint));
            }
        }
        exit
    }
}
