//! The one ACL command that gives a principal all that the contract needs on a topic.

use std::collections::BTreeSet;

use super::{Hint, TopicContext};
use crate::contract::Key;
use crate::model::{Mode, Operation, Principal};
use crate::report::Outcome;
use crate::text::shell_word;

const DENY: &str = "if that ACL is there already, look for a DENY ACL, which wins over it: kafka-acls.sh --list";
const MAPPING: &str = "if the broker has ssl.principal.mapping.rules, use the name that they give this certificate";
const UNKNOWN_NAME: &str = "NAME is the principal that the broker derives from this login, often the token's subject";

/// `lacking` is an operation that the broker has denied.
pub fn for_topic(lacking: Operation, topic: &TopicContext<'_>) -> Hint {
    let name = topic.commands.topic;
    let operations = needed_operations(lacking, topic);
    if topic.outcome.caller.principal == Principal::Iam {
        let actions: Vec<_> =
            operations.iter().map(|operation| format!("kafka-cluster:{}", iam_action(*operation))).collect();
        return Hint::new(format!("allow {} on topic {name} in the role's IAM policy", actions.join(", ")));
    }
    allow(topic.outcome, &operations, &format!("--topic {name}"))
}

fn needed_operations(lacking: Operation, topic: &TopicContext<'_>) -> BTreeSet<Operation> {
    let mut operations = BTreeSet::new();
    if let Some(required) = topic.required {
        let has_configs = required.configs().next().is_some();
        let has_count =
            [Key::Partitions, Key::Consumers, Key::Copartition].iter().any(|key| required.requirement(key).is_some());
        operations.extend(required.access());
        operations.extend(has_configs.then_some(Operation::DescribeConfigs));
        let repairs = matches!(topic.outcome.mode, Some(Mode::Dev | Mode::DryRun)) && topic.outcome.is_check();
        if repairs {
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
    let (user, note) = match &outcome.caller.principal {
        Principal::User(name) => (Some(name.as_str()), None),
        Principal::Certificate(subject) => (Some(subject.as_str()), Some(MAPPING)),
        Principal::Anonymous => (Some("ANONYMOUS"), None),
        Principal::Unknown | Principal::Iam => (None, Some(UNKNOWN_NAME)),
    };
    let principal = shell_word(&format!("User:{}", user.unwrap_or("NAME"))).into_owned();
    let mut line = format!("{} --add --allow-principal {principal}", super::commands::tool(outcome, "acls"));
    for operation in operations {
        line += &format!(" --operation {operation:?}");
    }
    let hint = Hint { is_command: user.is_some(), ..Hint::new(format!("{line} {resource}")) };
    hint.with_note(note).with_note(DENY)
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
