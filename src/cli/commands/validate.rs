//! `validate`: reads every setting and file, and prints the contract as understood. It opens no socket.

use super::Context;
use crate::model::{Exit, InputErrors};
use crate::report::{Format, Outcome, json};

pub fn run(context: &Context) -> Result<Exit, InputErrors> {
    let outcome = context.settings.gate_to_validate()?.validate();
    let outcome = Outcome { elapsed: context.started.elapsed(), ..outcome };
    let is_json = context.settings.output.format == Format::Json;
    let text = if is_json {
        json::render(&outcome)
    } else {
        outcome.contract.lines().iter().map(|line| format!("{line}\n")).collect()
    };
    if context.print_whole(&text) == Exit::OutputFailed {
        return Ok(Exit::OutputFailed);
    }
    Ok(if is_json { context.conclude(&outcome) } else { context.report(&outcome) })
}
