//! Picks the command, and sets up what it runs in.

mod args;
mod commands;
mod console;
mod help;
mod run;
mod server;
mod watchdog;

use std::io;

use tokio::time::Instant;

use args::Command;
use commands::{check, delete, describe, probe, validate, watch};
use run::Run;

use crate::cli::console::Stream;
use crate::cli::watchdog::Watchdog;
use crate::config::{Environment, Settings};
use crate::model::{Exit, InputErrors, Location};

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
    let mut errors = InputErrors::default();
    let command = errors.take(&Location::arguments(), command);
    let settings = Settings::read(Environment::new(std::env::vars_os()), started.into_std(), &mut errors);
    console::start_logging(settings.log);
    let hands_over = matches!(&command, Some(Command::Check(then)) if !then.is_empty());
    let run = Run { started, settings, watchdog, output: if hands_over { Stream::Err } else { Stream::Out } };
    run.watchdog.set_deadline(run.timeouts().deadline.map(Instant::into_std));

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let exit = match command {
        Some(Command::Check(then)) => runtime.block_on(check::run(&run, &then, errors)),
        Some(Command::Watch) => runtime.block_on(watch::run(&run, errors)),
        Some(Command::Probe(route)) => runtime.block_on(probe::run(&run, route, errors)),
        Some(Command::Validate) => validate::run(&run, errors),
        Some(Command::Describe(names, internal)) => runtime.block_on(describe::run(&run, &names, internal, errors)),
        Some(Command::Delete(names)) => runtime.block_on(delete::run(&run, &names, errors)),
        Some(Command::Help | Command::Version) | None => run.refuse(errors),
    };
    // A DNS look-up that is stuck must not hold up the exit.
    runtime.shutdown_background();
    Ok(exit)
}
