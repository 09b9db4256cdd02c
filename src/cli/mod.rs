//! The process: arguments, commands, output, signals, and the server of `watch`.

mod args;
mod commands;
mod console;
mod context;
mod help;
mod server;
mod watchdog;

use std::io;

use tokio::time::Instant;

use args::{ArgumentError, Command};
use console::Stream;
use context::Context;
use watchdog::Watchdog;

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

fn start(command: Result<Command, ArgumentError>) -> io::Result<Exit> {
    let started = Instant::now();
    let watchdog = Watchdog::start()?;
    let mut errors = InputErrors::default();
    let command = errors.take(&Location::arguments(), command);
    let settings = Settings::read(Environment::new(std::env::vars_os()), started, errors);
    console::start_logging(settings.output.log);
    watchdog.set_deadline(settings.timeouts.deadline.map(Instant::into_std));
    let mut context = Context { started, settings, watchdog, output: Stream::Out };

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = match command {
        Some(command) => runtime.block_on(commands::run(command, &mut context)),
        None => Err(context.settings.errors()),
    };
    // A DNS look-up that is stuck must not hold up the exit.
    runtime.shutdown_background();
    Ok(result.unwrap_or_else(|errors| context.report_errors(errors)))
}
