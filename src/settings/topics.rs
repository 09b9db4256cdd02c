//! Gathers the contract from the variables that hold it.

use super::variables::Variables;
use crate::contract::{Contract, Draft, Medium};
use crate::mistake::Mistakes;

pub fn contract(variables: &Variables, mistakes: &mut Mistakes) -> Contract {
    let Variables { topics, defaults, min_brokers, .. } = variables;
    let before = mistakes.count();
    let mut draft = Draft::new(mistakes);
    draft.add_defaults(defaults.exact.as_deref().unwrap_or_default(), &defaults.place);
    if topics.given().is_some() {
        draft.add_text(topics.exact.as_deref().unwrap_or_default(), &topics.place, Medium::Variable);
    }
    let contract = draft.finish();
    if contract.topics.is_empty() && mistakes.count() == before {
        // An empty variable is most often a template that rendered nothing, so it never means "no contract".
        if topics.exact.is_some() {
            mistakes.add(&topics.place, "is set, but the contract names no topic");
        } else if min_brokers.given().is_none() {
            mistakes.add(
                &topics.place,
                "is not set; name the topics, or set PREFLIGHT_MIN_BROKERS to wait for brokers alone",
            );
        }
    }
    contract
}
