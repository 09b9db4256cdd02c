//! `PREFLIGHT_OWNS`: topics that exist under an owned prefix, and that the contract does not declare.

use std::collections::HashSet;

use super::{Finding, OwnershipProblem, Problem, Rules, Severity};
use crate::contract::Contract;
use crate::model::{Observation, Resource, TopicName};
use crate::text::listed;

/// A warning for each undeclared topic, or one warning if the topics could not be listed.
pub fn findings(contract: &Contract, rules: &Rules, observation: &Observation) -> Vec<Finding> {
    if rules.owned_prefixes.is_empty() {
        return Vec::new();
    }
    let listing = match &observation.listing {
        Some(Ok(listing)) => listing,
        Some(Err(error)) => {
            let problem = Problem::Ownership(OwnershipProblem::NotListed(error.clone()));
            return vec![Finding { severity: Severity::Warning, ..Finding::new(Resource::Cluster, problem) }];
        }
        None => return Vec::new(),
    };
    let named: HashSet<_> = contract.names().collect();
    let mut findings = Vec::new();
    for name in listing.iter().filter(|name| !name.is_managed_by_kafka()) {
        let Some(prefix) = rules.owned_prefixes.iter().find(|prefix| is_under(name, prefix)) else { continue };
        let is_declared = named.contains(name) || contract.has_pattern_for(name) || contract.unselected.contains(name);
        if !is_declared {
            let problem = Problem::Ownership(OwnershipProblem::Undeclared { prefix: prefix.clone() });
            findings.push(Finding::new(name, problem));
        }
    }
    findings
}

/// What the search could not see, and the prefixes that are most likely a mistake.
///
/// `contract` holds the matches of its patterns.
pub fn notes(contract: &Contract, rules: &Rules, observation: &Observation) -> Vec<String> {
    let Some(Ok(listing)) = &observation.listing else { return Vec::new() };
    if rules.owned_prefixes.is_empty() {
        return Vec::new();
    }
    let mut notes = vec!["PREFLIGHT_OWNS sees only topics that this principal may describe".to_owned()];
    let mut unused = Vec::new();
    for prefix in &rules.owned_prefixes {
        let has_named = contract.names().chain(&contract.unselected.names).any(|name| is_under(name, prefix));
        let is_unselected_match = |name| is_under(name, prefix) && contract.unselected.contains(name);
        if !has_named && !listing.iter().any(is_unselected_match) {
            unused.push(format!("`{prefix}`"));
        }
    }
    if !unused.is_empty() {
        notes.push(format!(
            "no topic of the contract begins with {}; PREFLIGHT_OWNS takes the start of the names as they are on the \
             cluster, with any PREFLIGHT_TOPIC_PREFIX",
            listed(&unused)
        ));
    }
    notes
}

fn is_under(name: &TopicName, prefix: &str) -> bool {
    name.as_str().starts_with(prefix)
}
