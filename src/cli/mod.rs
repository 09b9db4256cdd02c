//! The process: arguments, commands, output, signals, and the server of `watch`.

mod args;
mod ci_files;
mod commands;
mod console;
mod context;
mod live_line;
mod log;
mod server;
mod watchdog;

use std::io;

use tokio::time::Instant;

use args::{Invocation, Request};
use console::Stream;
use context::Context;
use watchdog::Watchdog;

use crate::config::{Environment, Settings};
use crate::model::Exit;
use crate::text::os_message;

pub fn run() -> Exit {
    match args::parse(std::env::args_os().skip(1).collect()) {
        Request::Show(text) => {
            Stream::Out.print(&text);
            Exit::Ready
        }
        Request::Script(script) => match Stream::Out.write(&script) {
            Ok(()) => Exit::Ready,
            Err(error) => {
                log::error(&format!("the script could not be written whole: {}", os_message(&error)));
                Exit::OutputFailed
            }
        },
        Request::Run(invocation) => start(invocation).unwrap_or_else(|error| {
            log::error(&format!("topic-preflight could not start: {error}"));
            Exit::Internal
        }),
    }
}

fn start(Invocation { command, flags, errors, writes_junit }: Invocation) -> io::Result<Exit> {
    let started = Instant::now();
    let watchdog = Watchdog::start()?;
    let environment = Environment::new(std::env::vars_os()).with_flags(flags);
    let settings = Settings::read(environment, started, errors);
    log::start(&settings.output);
    watchdog.set_deadline(settings.timeouts.deadline.map(Instant::into_std));
    let mut context = Context { started, settings, watchdog, output: Stream::Out, junit_file: None };
    if writes_junit {
        context.start_junit_file();
    }

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    if log::has_live_line(&context.settings.output) {
        runtime.spawn(live_line::keep_drawn());
    }
    let result = match command {
        Some(command) => runtime.block_on(commands::run(command, &mut context)),
        None => Err(context.settings.errors()),
    };
    // A DNS look-up that is stuck must not hold up the exit.
    runtime.shutdown_background();
    Ok(result.unwrap_or_else(|errors| context.report_errors(errors)))
}
