//! `describe`: prints a cluster's topics as a contract file.

use super::{Context, named_topics};
use crate::cli::console::Stream;
use crate::contract::MAX_TOPICS;
use crate::model::{Exit, InputErrors};
use crate::report::{CommandResult, Listing, describe};
use crate::text::counted;

pub async fn run(context: &Context, names: &[String], shows_internal: bool) -> Result<Exit, InputErrors> {
    let gate = context.settings.gate_for(named_topics(names))?;
    let listing = if !names.is_empty() {
        Listing::Named
    } else if shows_internal {
        Listing::Full
    } else {
        Listing::WithoutInternal
    };
    let outcome = gate.describe(listing, context.control()).await;
    if outcome.is_ready()
        && let (Some(cluster), CommandResult::Describe(topics, listing)) = (&outcome.cluster, &outcome.result)
    {
        for warning in &outcome.findings {
            tracing::warn!("{warning}");
        }
        let file = describe::render(cluster, topics, *listing);
        if file.past_limit > 0 {
            let topics = counted(file.past_limit, "topic");
            Stream::Err
                .print(&format!("warning: a contract holds {MAX_TOPICS} topics, so the output leaves out {topics}\n"));
        }
        return Ok(context.print_whole(&file.text));
    }
    Ok(context.report(&outcome))
}
