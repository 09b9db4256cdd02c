//! The one ACL command that gives a principal all that the contract needs on a resource.

use std::collections::BTreeSet;

use super::{Hint, TopicContext};
use crate::contract::Key;
use crate::model::{Mode, Operation, Principal, Resource, SCRATCH_PREFIX, TopicName};
use crate::report::{CommandResult, Outcome};
use crate::text::{listed, shell_word};

const DENY: &str = "if that ACL is there already, look for a DENY ACL, which wins over it: kafka-acls.sh --list";
const MAPPING: &str = "if the broker has ssl.principal.mapping.rules, use the name that they give this certificate";
const UNKNOWN_NAME: &str = "NAME is the principal that the broker derives from this login, often the token's subject";

/// `lacking` is an operation that the broker has denied.
pub fn for_topic(lacking: Operation, topic: &TopicContext<'_>) -> Hint {
    if let CommandResult::Smoke(..) = topic.outcome.result {
        return for_scratch_topics(topic.outcome);
    }
    let name = topic.commands.topic;
    let operations = needed_operations(lacking, topic);
    if topic.outcome.caller.principal == Principal::Iam {
        return allow_in_iam(&operations, name);
    }
    allow(topic.outcome, &operations, &format!("--topic {name}"))
}

/// All that `smoke` needs. It is granted on the prefix, since each run has a topic of its own.
pub fn for_scratch_topics(outcome: &Outcome) -> Hint {
    let mut operations = BTreeSet::from([Operation::Read, Operation::Write, Operation::Create, Operation::Delete]);
    if outcome.caller.principal == Principal::Iam {
        operations.insert(Operation::Describe);
        return allow_in_iam(&operations, &format!("{SCRATCH_PREFIX}*"));
    }
    allow(outcome, &operations, &format!("--topic {SCRATCH_PREFIX} --resource-pattern-type prefixed"))
}

/// For a consumer group or a transactional id.
pub fn for_coordinated(resource: &Resource, outcome: &Outcome) -> Hint {
    let (operation, iam_actions) = match resource {
        Resource::Group(_) => (Operation::Read, "kafka-cluster:DescribeGroup, kafka-cluster:AlterGroup"),
        _ => (Operation::Write, "kafka-cluster:DescribeTransactionalId, kafka-cluster:AlterTransactionalId"),
    };
    let (option, id) = (resource.type_name(), resource.name().unwrap_or_default());
    if outcome.caller.principal == Principal::Iam {
        return Hint::new(format!("allow {iam_actions} on {option} {id} in the role's IAM policy"));
    }
    allow(outcome, &BTreeSet::from([operation]), &format!("--{option} {}", shell_word(&id)))
}

/// The note for topics that the application is to create, where nothing shows whether it may.
pub fn unproven_create_note(outcome: &Outcome, names: &[&TopicName]) -> Option<String> {
    if names.is_empty() {
        return None;
    }
    let fix = if outcome.caller.principal == Principal::Iam {
        "allow kafka-cluster:CreateTopic in the role's IAM policy".to_owned()
    } else {
        let topics: Vec<_> = names.iter().map(|name| format!("--topic {name}")).collect();
        allow(outcome, &BTreeSet::from([Operation::Create]), &topics.join(" ")).fix
    };
    Some(format!(
        "Create is not proven for {}: no ACL on the topic grants it, and those on the cluster show only with \
         Describe on the cluster. If it is not granted there: {fix}",
        listed(names)
    ))
}

fn needed_operations(lacking: Operation, topic: &TopicContext<'_>) -> BTreeSet<Operation> {
    let mut operations = BTreeSet::new();
    if let Some(required) = topic.required {
        let has_configs = required.configs().next().is_some();
        let has_count =
            [Key::Partitions, Key::Consumers, Key::Copartition].iter().any(|key| required.requirement(key).is_some());
        operations.extend(required.access());
        operations.extend(required.is_created_by_application().then_some(Operation::Create));
        operations.extend(has_configs.then_some(Operation::DescribeConfigs));
        let repairs = matches!(topic.outcome.mode, Some(Mode::Dev | Mode::DryRun)) && topic.outcome.is_check();
        if repairs && required.pattern.is_none() {
            operations.extend(topic.description.is_none().then_some(Operation::Create));
            operations.extend(has_count.then_some(Operation::Alter));
            operations.extend(has_configs.then_some(Operation::AlterConfigs));
        }
    }
    if let Some(allowed) = topic.description.and_then(|description| description.operations) {
        operations.retain(|operation| !allowed.allows(*operation));
    }
    operations.insert(lacking);
    operations
}

/// The `kafka-acls.sh` line for a resource, which is given as that tool's options.
fn allow(outcome: &Outcome, operations: &BTreeSet<Operation>, resource: &str) -> Hint {
    let name = outcome.caller.principal.acl_name();
    let note = match outcome.caller.principal {
        Principal::User(_) | Principal::Anonymous => None,
        Principal::Certificate(_) => Some(MAPPING),
        Principal::Unknown | Principal::Iam => Some(UNKNOWN_NAME),
    };
    let principal = shell_word(name.as_deref().unwrap_or("User:NAME"));
    let mut line = format!("{} --add --allow-principal {principal}", super::commands::tool(outcome, "acls"));
    for operation in operations {
        line += &format!(" --operation {operation:?}");
    }
    let hint = Hint { is_command: name.is_some(), ..Hint::new(format!("{line} {resource}")) };
    hint.with_note(note).with_note(DENY)
}

fn allow_in_iam(operations: &BTreeSet<Operation>, topic: &str) -> Hint {
    let actions: Vec<_> =
        operations.iter().map(|operation| format!("kafka-cluster:{}", iam_action(*operation))).collect();
    Hint::new(format!("allow {} on topic {topic} in the role's IAM policy", actions.join(", ")))
}

fn iam_action(operation: Operation) -> &'static str {
    match operation {
        Operation::Describe => "DescribeTopic",
        Operation::DescribeConfigs => "DescribeTopicDynamicConfiguration",
        Operation::Read => "ReadData",
        Operation::Write => "WriteData",
        Operation::Create => "CreateTopic",
        Operation::Alter => "AlterTopic",
        Operation::AlterConfigs => "AlterTopicDynamicConfiguration",
        Operation::Delete => "DeleteTopic",
    }
}
