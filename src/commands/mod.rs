//! Picks the command, and sets up what it runs in.

mod args;
mod check;
mod delete;
mod describe;
mod help;
mod probe;
mod run;
mod validate;
mod watch;

use std::io;

use tokio::time::Instant;

use args::Command;
use run::Run;

use crate::console::{self, Stream};
use crate::exit::Exit;
use crate::mistake::{Mistakes, Place};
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
    let hands_over = matches!(&command, Some(Command::Check(then)) if !then.is_empty());
    let run = Run { started, settings, watchdog, output: if hands_over { Stream::Err } else { Stream::Out } };
    run.watchdog.set_deadline(run.limits().deadline.map(Instant::into_std));

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let exit = match command {
        Some(Command::Check(then)) => runtime.block_on(check::run(&run, &then, mistakes)),
        Some(Command::Watch) => runtime.block_on(watch::run(&run, mistakes)),
        Some(Command::Probe(route)) => runtime.block_on(probe::run(&run, route, mistakes)),
        Some(Command::Validate) => validate::run(&run, mistakes),
        Some(Command::Describe(names, internal)) => runtime.block_on(describe::run(&run, &names, internal, mistakes)),
        Some(Command::Delete(names)) => runtime.block_on(delete::run(&run, &names, mistakes)),
        Some(Command::Help | Command::Version) | None => run.refuse(mistakes),
    };
    // A DNS look-up that is stuck must not hold up the exit.
    runtime.shutdown_background();
    Ok(exit)
}
