//! `check`: the gate, and the program that may follow it.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;

use super::Context;
use crate::cli::console::Stream;
use crate::cli::log;
use crate::model::{Exit, InputErrors};
use crate::text::{Redacted, clipped, os_message, printable};

/// `program` holds the words after `--`, and is empty when there are none.
pub async fn run(context: &mut Context, program: &[OsString]) -> Result<Exit, InputErrors> {
    if !program.is_empty() {
        context.output = Stream::Err;
        context.reject_dry_run("a command after `--`");
    }
    let gate = context.settings.gate()?;
    let outcome = gate.check(context.control()).await;
    if program.is_empty() || outcome.exit() != Exit::Ready {
        return Ok(context.report(&outcome));
    }
    // If printing the report blocks, exit 0 would say that the program had run.
    context.watchdog.set_verdict(Exit::NotRunnable);
    context.print(&outcome);
    context.write_junit_report(&outcome);
    if let Some(signal) = context.watchdog.prepare_exec() {
        context.write_junit_failure("stopped", "a signal came after the check, so the command was not run");
        return Ok(signal);
    }
    Ok(exec(context, program))
}

/// Replaces this process with the program. Returns only if that fails.
fn exec(context: &Context, program: &[OsString]) -> Exit {
    let error = std::process::Command::new(&program[0]).args(&program[1..]).exec();
    let name = Redacted::new(&program[0].to_string_lossy());
    let message = format!("after the check, {name} could not be run: {}", os_message(&error));
    let message = clipped(&message, 400);
    context.write_junit_failure("not-run", &message);
    context.write_termination_log(|| format!("error: {}\n", printable(&message)));
    log::error(&message);
    if error.kind() == ErrorKind::NotFound { Exit::NotFound } else { Exit::NotRunnable }
}
