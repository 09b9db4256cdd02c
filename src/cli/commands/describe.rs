//! `describe`: prints a cluster's topics as a contract file.

use super::{Context, named_topics};
use crate::cli::console::Stream;
use crate::config::client::Need;
use crate::model::{Exit, InputErrors};
use crate::report::{CommandResult, Listing, describe};

pub async fn run(context: &Context, names: &[String], shows_internal: bool) -> Result<Exit, InputErrors> {
    let gate = context.settings.gate_for(named_topics(names), Need::Address)?;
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
        context.watchdog.set_verdict(Exit::Ready);
        Stream::Out.print(&describe::render(cluster, topics, *listing));
        return Ok(Exit::Ready);
    }
    Ok(context.report(&outcome))
}
