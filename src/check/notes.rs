//! What a check skipped or could not see. These qualify the verdict, and are not findings.

use super::Rules;
use crate::contract::Contract;
use crate::model::Observation;
use crate::text::listed;

pub fn notes(contract: &Contract, rules: &Rules, observation: &Observation) -> Vec<String> {
    let mut notes = Vec::new();
    if !rules.dials_leaders {
        notes.push(
            "PREFLIGHT_DIAL_LEADERS=false: no leader or follower was dialled, so only metadata says that they are up"
                .to_owned(),
        );
    }
    if observation.lacks_list_offsets {
        notes.push(
            "the broker does not offer ListOffsets, so leaders were dialled but not asked whether they serve"
                .to_owned(),
        );
    }
    let mut without_min_isr = Vec::new();
    let mut without_replicas = Vec::new();
    for name in contract.names() {
        let Some(description) = observation.description(name) else { continue };
        if let (0, _) = description.replica_counts() {
            without_replicas.push(name);
        } else if description.min_isr().is_none() {
            without_min_isr.push(name);
        }
    }
    if !without_min_isr.is_empty() {
        notes.push(format!(
            "min.insync.replicas could not be read for {} (that needs DescribeConfigs), so it is assumed to be 2 \
             with three or more replicas, and else 1",
            listed(&without_min_isr)
        ));
    }
    if !without_replicas.is_empty() {
        notes.push(format!(
            "the broker lists no replicas for {}, so the in-sync sets were not checked",
            listed(&without_replicas)
        ));
    }
    notes
}
