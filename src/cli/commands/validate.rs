//! `validate`: reads every setting and file, and prints the contract as understood. It opens no socket.

use super::Context;
use crate::config::client::Need;
use crate::model::{Exit, InputErrors};
use crate::report::Outcome;

pub fn run(context: &Context) -> Result<Exit, InputErrors> {
    let outcome = context.settings.gate(Need::NoAddress)?.validate();
    Ok(context.report(&Outcome { elapsed: context.started.elapsed(), ..outcome }))
}
