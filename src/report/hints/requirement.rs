//! What to do about a requirement that does not hold.

use super::change::{KEYS_MOVE, cost_of_config};
use super::{Commands, Hint};
use crate::check::{RequirementProblem, WhyUnverifiable};
use crate::model::{NewTopic, collision_form};

pub fn hint(problem: &RequirementProblem, commands: &Commands<'_>) -> Option<Hint> {
    let hint = match problem {
        RequirementProblem::Missing { wanted, similar } => missing(wanted, similar.as_deref(), commands),
        RequirementProblem::Denied { operation, .. } => Hint::new(commands.allow(*operation)),
        RequirementProblem::Unverifiable { why: WhyUnverifiable::Error(_), .. }
        | RequirementProblem::Unverifiable { key: None, .. } => Hint::new("see the broker's log for that error"),
        RequirementProblem::Unverifiable { key: Some(key), .. } => Hint::new(format!(
            "check the key's spelling; if this service never shows it, drop it or set PREFLIGHT_WARN_ONLY={key}"
        )),
        RequirementProblem::PartitionCount { .. }
        | RequirementProblem::IdleConsumers { .. }
        | RequirementProblem::Copartition { .. } => match problem.growth() {
            Some(growth) => Hint::new(commands.grow(growth.to)).with_note(KEYS_MOVE),
            None => Hint::new("Kafka cannot remove partitions: change the contract, or move the data to a new topic"),
        },
        RequirementProblem::Replicas { .. } => Hint::new(format!(
            "write the wanted replicas in plan.json, then {} --reassignment-json-file plan.json --execute",
            commands.tool("reassign-partitions")
        )),
        RequirementProblem::Reassigning { .. } => return None,
        RequirementProblem::Config { requirement, actual, .. } => {
            let value = requirement.nearest_value(Some(actual));
            let cost = cost_of_config(&requirement.key, actual, &value);
            Hint::new(commands.set(requirement.key.name(), &value)).with_note(cost)
        }
    };
    Some(hint)
}

fn missing(wanted: &NewTopic, similar: Option<&str>, commands: &Commands<'_>) -> Hint {
    if let Some(other) = similar
        && collision_form(other) == collision_form(commands.topic)
    {
        return Hint::new(format!(
            "use the name {other}: Kafka takes `.` and `_` as the same, and refuses to create both"
        ));
    }
    let hint = Hint::new(commands.create(wanted));
    let brokers = commands.outcome.cluster.as_ref().map_or(0, |cluster| cluster.brokers.len());
    if wanted.replicas.is_some_and(|replicas| replicas as usize > brokers) {
        hint.with_note("that is more replicas than there are live brokers, so start more first")
    } else if [".txt", ".yaml", ".yml"].iter().any(|extension| commands.topic.ends_with(extension)) {
        hint.with_note("if this is a file's name, it belongs in PREFLIGHT_TOPICS_FILE")
    } else {
        hint
    }
}
