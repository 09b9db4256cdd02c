//! Picks the command, and holds what all commands share: the settings, the clock's start and the report.

mod args;
mod check;
mod delete;
mod describe;
mod help;
mod validate;

use std::io;

use tokio::time::Instant;

use args::Command;

use crate::console::{self, Stream};
use crate::contract::Contract;
use crate::exit::Exit;
use crate::finding::{Finding, Problem};
use crate::gate::{self, Ending, Look};
use crate::kafka::Reader;
use crate::limits::Limits;
use crate::mistake::{Mistakes, Place};
use crate::mode::Permit;
use crate::outcome::{Outcome, Purpose};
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
    let command = mistakes.take(&Place::arguments(), command);
    let settings = Settings::read(Environment::new(std::env::vars_os()), started.into_std(), &mut mistakes);
    console::start_logging(settings.log);
    let run = Run { started, settings, watchdog };
    run.watchdog.set_deadline(run.limits().deadline.map(Instant::into_std));

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let exit = match command {
        Some(Command::Check) => runtime.block_on(check::run(&run, mistakes)),
        Some(Command::Validate) => validate::run(&run, mistakes),
        Some(Command::Describe(names, internal)) => runtime.block_on(describe::run(&run, &names, internal, mistakes)),
        Some(Command::Delete(names)) => runtime.block_on(delete::run(&run, &names, mistakes)),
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

    fn permit(&self) -> Permit {
        self.settings.mode.unwrap_or_default().permit()
    }

    async fn wait(&self, attempt: impl AsyncFnMut() -> Look) -> Ending {
        gate::wait(&self.settings.policy, self.started, self.watchdog.signal(), attempt).await
    }

    fn outcome(&self, contract: &Contract, reader: &Reader, Ending { mut look, signal }: Ending) -> Outcome {
        if reader.caller().trusts_anyone && !look.findings.iter().any(|finding| finding.problem.stands_alone()) {
            look.findings.push(Finding::general(Problem::Insecure));
        }
        Outcome {
            caller: reader.caller().clone(),
            cluster: look.cluster,
            names: contract.names().cloned().collect(),
            states: look.topics,
            mendable: look.mendable,
            replica_cap: contract.replica_cap,
            signal,
            ..self.bare_outcome(look.findings)
        }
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
                // What these two print is saved as a contract, so all else goes elsewhere.
                Stream::Out
                    .print(&outcome.understood.iter().flatten().flat_map(|line| [line, "\n"]).collect::<String>());
                let stream =
                    if exit == Exit::Settings || matches!(outcome.purpose, Purpose::Describe | Purpose::Validate) {
                        Stream::Err
                    } else {
                        Stream::Out
                    };
                let paint =
                    if self.settings.allows_colour && stream.is_terminal() { Paint::Colour } else { Paint::Plain };
                stream.print(&report::text::render(outcome, paint));
            }
        }
        exit
    }
}
