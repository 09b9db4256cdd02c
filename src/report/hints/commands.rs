//! Command lines for Kafka's own tools.

use crate::model::{NewTopic, Operation, Principal};
use crate::report::Outcome;
use crate::text::shell_word;

/// Writes the commands for one topic. A topic's name needs no quoting in a shell.
pub struct Commands<'a> {
    pub outcome: &'a Outcome,
    pub topic: &'a str,
}

impl Commands<'_> {
    /// The start of a command: the tool, the cluster and the login.
    pub fn tool(&self, name: &str) -> String {
        let via = self.outcome.cluster.as_ref().map(|cluster| cluster.via.to_string()).unwrap_or_default();
        let login = if self.outcome.caller.is_secured { " --command-config admin.properties" } else { "" };
        format!("kafka-{name}.sh --bootstrap-server {}{login}", shell_word(&via))
    }

    /// The topic as the regular expression that `--alter` and `--describe` take. Unescaped, `a.b` would match `a-b`.
    fn topic_pattern(&self) -> String {
        shell_word(&self.topic.replace('.', r"\.")).into_owned()
    }

    pub fn describe(&self) -> String {
        format!("{} --describe --topic {}", self.tool("topics"), self.topic_pattern())
    }

    pub fn grow(&self, partitions: i32) -> String {
        format!("{} --alter --topic {} --partitions {partitions}", self.tool("topics"), self.topic_pattern())
    }

    pub fn allow(&self, operation: Operation) -> String {
        let topic = self.topic;
        let user = match &self.outcome.caller.principal {
            Principal::Iam => {
                return format!(
                    "allow kafka-cluster:{} on topic {topic} in the role's IAM policy",
                    iam_action(operation)
                );
            }
            Principal::User(name) => name,
            Principal::Unknown => "NAME",
        };
        let principal = shell_word(&format!("User:{user}")).into_owned();
        format!("{} --add --allow-principal {principal} --operation {operation:?} --topic {topic}", self.tool("acls"))
    }

    pub fn create(&self, wanted: &NewTopic) -> String {
        let mut line = format!("{} --create --topic {}", self.tool("topics"), self.topic);
        if let Some(count) = wanted.partitions {
            line += &format!(" --partitions {count}");
        }
        if let Some(count) = wanted.replicas {
            line += &format!(" --replication-factor {count}");
        }
        for (key, value) in &wanted.configs {
            line += &format!(" --config {}", shell_word(&format!("{key}={value}")));
        }
        line
    }

    pub fn set(&self, key: &str, value: &str) -> String {
        let config = if value.contains(',') { format!("{key}=[{value}]") } else { format!("{key}={value}") };
        let target = format!("--entity-type topics --entity-name {}", self.topic);
        format!("{} --alter {target} --add-config {}", self.tool("configs"), shell_word(&config))
    }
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
