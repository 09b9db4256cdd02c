//! Adds "did you mean" to missing topics.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::observe::Observer;
use crate::check::{Assessment, Problem, RequirementProblem};
use crate::model::{Observation, TopicName};
use crate::text::similar_topic;

const MAX_SUGGESTIONS: usize = 20;
/// A larger listing is not worth reading for a suggestion.
const MAX_LISTING_SIZE: usize = 2 << 20;
const MAX_SEARCH_TIME: Duration = Duration::from_millis(200);

/// Finds a similar name for the first missing topics. It is a best effort, and costs a listing of the cluster
/// unless the check has made one.
pub async fn suggest_names(observer: Observer<'_>, assessment: &mut Assessment) {
    let Some(observation) = &assessment.observation else { return };
    let mut missing = Vec::new();
    for finding in &mut assessment.findings {
        if let Some(name) = finding.resource.topic()
            && let Problem::Requirement(RequirementProblem::Missing { similar, .. }) = &mut finding.problem
            && missing.len() < MAX_SUGGESTIONS
        {
            missing.push((name, similar));
        }
    }
    let timeouts = observer.client.timeouts();
    if missing.is_empty() || timeouts.has_expired() {
        return;
    }
    let Some(listed) = listed_names(observer, observation).await else { return };
    let required: HashSet<_> = observer.contract.names().map(TopicName::as_str).collect();
    let others: Vec<_> = listed.iter().map(String::as_str).filter(|name| !required.contains(name)).collect();
    let began = Instant::now();
    for (name, similar) in missing {
        *similar = similar_topic(name.as_str(), &others).map(str::to_owned);
        if timeouts.has_expired() || began.elapsed() > MAX_SEARCH_TIME {
            return;
        }
    }
}

/// The names of the cluster's topics. `None` if they cannot be had quickly.
async fn listed_names(observer: Observer<'_>, observation: &Observation) -> Option<Vec<String>> {
    if let Some(listing) = &observation.listing {
        return Some(listing.as_ref().ok()?.iter().map(ToString::to_string).collect());
    }
    let request = observer.client.topic_names(&observation.cluster, MAX_LISTING_SIZE);
    timeout(observer.client.timeouts().optional_work(), request).await.ok()?.ok()
}
