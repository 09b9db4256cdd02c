//! One file for each command. A command returns its exit code, or the errors that kept it from starting.

mod audit;
mod check;
mod delete;
mod describe;
pub mod probe;
mod smoke;
mod validate;
mod watch;

use super::Context;
use super::args::Command;
use crate::contract::Contract;
use crate::model::{Exit, InputErrors};

pub async fn run(command: Command, context: &mut Context) -> Result<Exit, InputErrors> {
    match command {
        Command::Check { program } => check::run(context, &program).await,
        Command::Watch => watch::run(context).await,
        Command::Probe { route } => Ok(probe::run(context, route.as_deref()).await),
        Command::Validate => validate::run(context),
        Command::Describe { words, shows_internal, format } => {
            describe::run(context, &words, shows_internal, format).await
        }
        Command::Audit { words } => audit::run(context, &words).await,
        Command::Smoke => smoke::run(context).await,
        Command::Delete { names } => delete::run(context, &names).await,
    }
}

/// The topics that a command line names, with no requirements.
fn named_topics(names: &[String]) -> Result<Contract, InputErrors> {
    let mut errors = InputErrors::default();
    let contract = Contract::of_names(names, &mut errors);
    errors.into_result(contract)
}
