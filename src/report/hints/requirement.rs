//! What to do about a requirement that does not hold.

use super::change::{KEYS_MOVE, cost_of_config};
use super::{Hint, TopicContext, acl, reassignment};
use crate::check::{RequirementProblem, WhyUnverifiable};
use crate::contract::Key;
use crate::model::{NewTopic, collision_form};

const OPERATOR_UNDOES: &str =
    "an operator manages this topic and would undo this, so change or apply its resource instead";
const BY_ADMIN_CLIENT: &str = "Kafka's tools cannot take this value, so use an admin client or PREFLIGHT_MODE=dev";

/// The topic configs that Kafka 4.0 removed, and what to require in their place.
const REMOVED_IN_4_0: [(&str, &str); 3] = [
    ("message.timestamp.difference.max.ms", "use message.timestamp.before.max.ms and message.timestamp.after.max.ms"),
    ("message.format.version", "drop it, since only one format is left"),
    ("message.downconversion.enable", "drop it, since nothing is converted any more"),
];

/// How the names of client properties begin.
const CLIENT_SETTINGS: [&str; 22] = [
    "auto.commit.",
    "auto.offset.",
    "batch.size",
    "bootstrap.",
    "buffer.",
    "client.",
    "delivery.",
    "enable.",
    "fetch.",
    "group.",
    "heartbeat.",
    "isolation.",
    "key.",
    "linger.",
    "max.in.flight.",
    "max.poll.",
    "request.",
    "sasl.",
    "security.",
    "session.",
    "ssl.",
    "value.",
];

pub fn hint(problem: &RequirementProblem, topic: &TopicContext<'_>) -> Option<Hint> {
    let change = match problem {
        RequirementProblem::Missing { wanted, similar } => return Some(missing(wanted, similar.as_deref(), topic)),
        RequirementProblem::Denied { operation, .. } => return Some(acl::for_topic(*operation, topic)),
        RequirementProblem::Unverifiable { key, why } => return Some(unverifiable(key.as_ref(), why)),
        RequirementProblem::NoMatch => {
            return Some(Hint::new(
                "create a topic that matches the whole pattern, or allow this principal Read on those that do",
            ));
        }
        RequirementProblem::Reassigning { .. } => return None,
        RequirementProblem::PartitionCount { .. }
        | RequirementProblem::IdleConsumers { .. }
        | RequirementProblem::Copartition { .. } => match problem.growth().and(topic.grown_count()) {
            Some(count) => Hint::command(topic.commands.grow(count)).with_note(KEYS_MOVE),
            None => Hint::new("Kafka cannot remove partitions: change the contract, or move the data to a new topic"),
        },
        RequirementProblem::Replicas { expected, .. } => reassignment::hint(*expected, topic),
        RequirementProblem::Config { requirement, actual, .. } => {
            let value = requirement.nearest_value(Some(actual));
            let hint = match topic.commands.set(requirement.key.name(), &value) {
                Some(line) => Hint::command(line),
                None => Hint::new(format!("set {} on the topic; {BY_ADMIN_CLIENT}", requirement.key)),
            };
            hint.with_note(cost_of_config(&requirement.key, actual, &value))
        }
    };
    let would_be_undone = change.is_command && topic.is_managed_by_operator();
    Some(change.with_note(would_be_undone.then_some(OPERATOR_UNDOES)))
}

fn unverifiable(key: Option<&Key>, why: &WhyUnverifiable) -> Hint {
    let (Some(key), false) = (key, matches!(why, WhyUnverifiable::Error(_))) else {
        return Hint::new("see the broker's log for that error");
    };
    let drop_it = format!("drop it or set PREFLIGHT_WARN_ONLY={key}");
    if !matches!(why, WhyUnverifiable::ValueNotShown) {
        return Hint::new(format!("this service cannot show it, so {drop_it}"));
    }
    if CLIENT_SETTINGS.iter().any(|start| key.name().starts_with(start)) {
        return Hint::new(
            "this is a client setting, not a topic config: move it to the application's client properties",
        );
    }
    match REMOVED_IN_4_0.iter().find(|(name, _)| *name == key.name()) {
        Some((_, instead)) => Hint::new(format!("Kafka 4.0 removed this config: {instead}")),
        None if Key::known(key.name()).is_some() => {
            Hint::new(format!("this broker does not have that config, so {drop_it}"))
        }
        None => Hint::new(format!("check the key's spelling; if this service never shows it, {drop_it}")),
    }
}

fn missing(wanted: &NewTopic, similar: Option<&str>, topic: &TopicContext<'_>) -> Hint {
    let name = topic.commands.topic;
    if let Some(other) = similar
        && collision_form(other) == collision_form(name)
    {
        return Hint::new(format!(
            "use the name {other}: Kafka takes `.` and `_` as the same, and refuses to create both"
        ));
    }
    if let Some(required) = topic.required
        && required.is_managed_by_operator
    {
        let location = &required.location;
        return Hint::new(format!(
            "apply the resource at {location}; if it is applied, see its status and its operator's log"
        ));
    }
    if topic.required.is_some_and(|required| required.name.is_managed_by_kafka()) {
        return Hint::new("do not create it: a broker does, when a client first needs it");
    }
    let Some(line) = topic.commands.create(wanted) else {
        return Hint::new(format!("create it; {BY_ADMIN_CLIENT}"));
    };
    let brokers = topic.outcome.cluster.as_ref().map_or(0, |cluster| cluster.brokers.len());
    if wanted.replicas.is_some_and(|replicas| replicas as usize > brokers) {
        Hint::new(line).with_note("that is more replicas than there are live brokers, so start more first")
    } else if [".txt", ".yaml", ".yml"].iter().any(|extension| name.ends_with(extension)) {
        Hint::command(line).with_note("if this is a file's name, it belongs in PREFLIGHT_TOPICS_FILE")
    } else {
        Hint::command(line)
    }
}
