//! What a change costs, and what to do when one fails.

use super::{Hint, TopicContext, acl};
use crate::check::ChangeProblem;
use crate::contract::{Key, MIN_ISR};
use crate::model::Action;

pub const KEYS_MOVE: &str =
    "adding partitions moves keys to other partitions, so their order is lost across the change";
const DATA_GOES: &str = "this lets the broker discard data that it keeps today";
const WRITES_MAY_STOP: &str = "writes with acks=all are refused whenever fewer replicas than that are in sync";

pub fn hint(problem: &ChangeProblem, topic: &TopicContext<'_>) -> Option<Hint> {
    match problem {
        ChangeProblem::Rejected { .. } => None,
        ChangeProblem::Denied { action } => Some(acl::for_topic(action.kind().operation(), topic)),
        ChangeProblem::StillExists => {
            Some(Hint::new("if it comes back, a client is creating it again: stop that client first"))
        }
    }
}

/// The gravest cost of a change, if it has one.
pub fn cost(action: &Action) -> Option<&'static str> {
    match action {
        Action::Grow { .. } => Some(KEYS_MOVE),
        Action::Set(configs) => {
            let costs: Vec<_> = configs
                .iter()
                .filter_map(|config| cost_of_config(&Key::known(&config.key)?, config.from.as_ref()?, &config.to))
                .collect();
            if costs.contains(&DATA_GOES) { Some(DATA_GOES) } else { costs.first().copied() }
        }
        Action::Create(_) | Action::Delete => None,
    }
}

pub fn cost_of_config(key: &Key, from: &str, to: &str) -> Option<&'static str> {
    if key.discards_data(from, to) {
        return Some(DATA_GOES);
    }
    let raises_min_isr = *key == MIN_ISR && to.parse::<i32>().ok() > from.parse().ok();
    raises_min_isr.then_some(WRITES_MAY_STOP)
}
