//! What an assessment says about changes that are wanted and have not been made.

use std::collections::HashMap;

use super::{Plan, fixes, plan, severity};
use crate::check::{Assessment, ChangeProblem, ClusterProblem, Finding, Problem};
use crate::contract::Contract;
use crate::model::{Change, ChangeResult, TopicState};

/// The changes that may be sent now. While brokers are lacking there are none, and the assessment then
/// reports the lack of brokers in place of what follows from it.
pub fn sendable_changes(contract: &Contract, assessment: &mut Assessment) -> Vec<Change> {
    let Some(observation) = &assessment.observation else { return Vec::new() };
    let listed = observation.cluster.brokers.len();
    let Plan { changes, brokers_needed: mut needed } = plan(contract, &assessment.findings, observation);
    assessment.findings.retain(|finding| {
        let Problem::Cluster(ClusterProblem::TooFewBrokers { needed: asked_for, .. }) = finding.problem else {
            return true;
        };
        needed = needed.max(asked_for);
        false
    });
    if listed >= needed {
        return changes;
    }
    postpone(assessment, changes.iter());
    assessment.findings.insert(0, ClusterProblem::TooFewBrokers { needed, listed }.into());
    Vec::new()
}

/// Adds a finding for each change that the broker rejected, and one for all that got no answer.
pub fn add_failures<'a>(assessment: &mut Assessment, results: impl Iterator<Item = (&'a Change, &'a ChangeResult)>) {
    let by_topic = Finding::by_topic(&assessment.findings);
    let mut failures = Vec::new();
    let mut unanswered = Vec::new();
    for (change, result) in results {
        if let ChangeResult::Rejected(error) = result {
            let problem = ChangeProblem::from_rejection(change.action.clone(), error.clone());
            let severity = severity(&change.action, by_topic.get(&change.topic).map_or(&[], Vec::as_slice));
            failures.push(Finding { severity, ..Finding::new(&change.topic, problem) });
        } else if let Some(error) = result.client_error() {
            if unanswered.is_empty() {
                failures.push(Finding::from(error.clone()));
            }
            unanswered.push(change);
        }
    }
    postpone(assessment, unanswered.into_iter());
    assessment.findings.splice(..0, failures);
}

/// Drops the findings that these changes would have fixed, and leaves their topics with no verdict.
fn postpone<'a>(assessment: &mut Assessment, changes: impl Iterator<Item = &'a Change>) {
    let mut actions = HashMap::<_, Vec<_>>::new();
    for change in changes {
        actions.entry(&change.topic).or_default().push(&change.action);
    }
    assessment.findings.retain(|finding| {
        let Some(actions) = finding.topic().and_then(|topic| actions.get(topic)) else { return true };
        !actions.iter().any(|action| fixes(action, &finding.problem))
    });
    if let Some(observation) = &mut assessment.observation {
        observation.topics.extend(actions.into_keys().map(|topic| (topic.clone(), TopicState::Pending)));
    }
}
