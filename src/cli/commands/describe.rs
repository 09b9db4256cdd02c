//! `describe`: prints a cluster's topics as a contract file, or as JSON.

use super::Context;
use crate::cli::log;
use crate::contract::{Contract, MAX_TOPICS};
use crate::model::{Cluster, Exit, InputErrors};
use crate::report::{CommandResult, DescribeFormat, Listing, Topics, describe, describe_json};
use crate::text::counted;

/// `words` are names and `/patterns/`. With none, it describes every topic.
pub async fn run(
    context: &Context,
    words: &[String],
    shows_internal: bool,
    format: DescribeFormat,
) -> Result<Exit, InputErrors> {
    let mut errors = InputErrors::default();
    let contract = Contract::of_names_and_patterns(words, &mut errors);
    let listing = if !contract.patterns.is_empty() {
        Listing::Matching { with_internal: shows_internal }
    } else if !words.is_empty() {
        Listing::Named
    } else if shows_internal {
        Listing::Full
    } else {
        Listing::WithoutInternal
    };
    let gate = context.settings.gate_for(errors.into_result(contract))?;
    let outcome = gate.describe(listing, context.control()).await;
    if outcome.is_ready()
        && let (Some(cluster), CommandResult::Describe(topics, listing)) = (&outcome.cluster, &outcome.result)
    {
        for warning in &outcome.findings {
            tracing::warn!("{warning}");
        }
        let text = match format {
            DescribeFormat::Contract => contract_text(cluster, topics, *listing),
            DescribeFormat::Json => describe_json::render(cluster, topics, *listing),
        };
        return Ok(context.print_whole(&text));
    }
    Ok(context.report(&outcome))
}

/// The topics as a contract. It warns of those that a contract has no room for.
fn contract_text(cluster: &Cluster, topics: &Topics, listing: Listing) -> String {
    let file = describe::render(cluster, topics, listing);
    if file.past_limit > 0 {
        let topics = counted(file.past_limit, "topic");
        log::warning(&format!("a contract holds {MAX_TOPICS} topics, so the output leaves out {topics}"));
    }
    file.text
}
