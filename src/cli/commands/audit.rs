//! `audit`: shows which partitioner placed each topic's keys.

use super::Context;
use crate::contract::Contract;
use crate::model::{Exit, InputErrors};

/// With no `words`, it audits the contract's topics.
pub async fn run(context: &Context, words: &[String]) -> Result<Exit, InputErrors> {
    let contract = if words.is_empty() {
        context.settings.contract()
    } else {
        let mut errors = InputErrors::default();
        let contract = Contract::of_names_and_patterns(words, &mut errors);
        errors.into_result(contract)
    };
    let outcome = context.settings.gate_for(contract)?.audit(context.control()).await;
    Ok(context.report(&outcome))
}
