//! Command lines for Kafka's own tools.

use crate::contract::Key;
use crate::model::NewTopic;
use crate::report::Outcome;
use crate::text::{printable, shell_word};

/// The start of a command: the tool, the cluster and the login.
pub fn tool(outcome: &Outcome, name: &str) -> String {
    let via = outcome.cluster.as_ref().map(|cluster| cluster.via.to_string()).unwrap_or_default();
    let login = if outcome.caller.is_secured { " --command-config admin.properties" } else { "" };
    format!("kafka-{name}.sh --bootstrap-server {}{login}", shell_word(&via))
}

/// Writes the commands for one topic. A topic's name needs no quoting in a shell.
pub struct Commands<'a> {
    pub outcome: &'a Outcome,
    pub topic: &'a str,
}

impl Commands<'_> {
    /// The topic as the regular expression that `--alter` and `--describe` take. Unescaped, `a.b` would match `a-b`.
    fn topic_pattern(&self) -> String {
        shell_word(&self.topic.replace('.', r"\.")).into_owned()
    }

    pub fn describe(&self) -> String {
        format!("{} --describe --topic {}", tool(self.outcome, "topics"), self.topic_pattern())
    }

    pub fn delete(&self) -> String {
        format!("{} --delete --topic {}", tool(self.outcome, "topics"), self.topic_pattern())
    }

    pub fn grow(&self, partitions: i32) -> String {
        format!("{} --alter --topic {} --partitions {partitions}", tool(self.outcome, "topics"), self.topic_pattern())
    }

    /// `None` when Kafka's tools cannot take one of the values.
    pub fn create(&self, wanted: &NewTopic) -> Option<String> {
        let mut line = format!("{} --create --topic {}", tool(self.outcome, "topics"), self.topic);
        if let Some(count) = wanted.partitions {
            line += &format!(" --partitions {count}");
        }
        if let Some(count) = wanted.replicas {
            line += &format!(" --replication-factor {count}");
        }
        let mut set_afterwards = Vec::new();
        for (key, value) in &wanted.configs {
            // kafka-topics.sh checks each config against Apache Kafka's own, and takes no empty value.
            if Key::known(key).is_some_and(|key| key.is_apache_value(value)) && !value.is_empty() && is_plain(value) {
                line += &format!(" --config {}", shell_word(&format!("{key}={value}")));
            } else {
                set_afterwards.push(config_argument(key, value)?);
            }
        }
        if !set_afterwards.is_empty() {
            line += &format!(" && {}", self.add_config(&set_afterwards.join(",")));
        }
        Some(line)
    }

    /// `None` when Kafka's tools cannot take the value.
    pub fn set(&self, key: &str, value: &str) -> Option<String> {
        Some(self.add_config(&config_argument(key, value)?))
    }

    fn add_config(&self, configs: &str) -> String {
        let target = format!("--entity-type topics --entity-name {}", self.topic);
        format!("{} --alter {target} --add-config {}", tool(self.outcome, "configs"), shell_word(configs))
    }
}

/// Whether the value reaches the broker as it is. The tools split at `=` and drop brackets, with no way to escape
/// either, and a report spells out what a terminal would act on.
fn is_plain(value: &str) -> bool {
    !value.contains(['[', ']', '=']) && printable(value) == value
}

fn config_argument(key: &str, value: &str) -> Option<String> {
    if !is_plain(value) {
        return None;
    }
    let needs_brackets = value.is_empty() || value.contains(',');
    Some(if needs_brackets { format!("{key}=[{value}]") } else { format!("{key}={value}") })
}
