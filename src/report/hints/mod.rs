//! What to do about each finding.

mod connection;

use connection::for_cause;

use crate::check::{Finding, Obstacle, Problem};
use crate::contract::{Key, MIN_ISR};
use crate::model::{Action, ErrorKind, MIN_ISR_NAME, NewTopic, Operation, Principal, Source, collision_form};
use crate::report::Outcome;
use crate::text::shell_word;

const KEYS_MOVE: &str = "adding partitions moves keys to other partitions, so their order is lost across the change";
const DATA_GOES: &str = "this lets the broker discard data that it keeps today";
const WRITES_MAY_STOP: &str = "writes with acks=all are refused whenever fewer replicas than that are in sync";

pub struct Hint {
    pub fix: String,
    /// What the fix costs.
    pub note: Option<&'static str>,
}

pub fn hint(finding: &Finding, outcome: &Outcome) -> Option<Hint> {
    let tools = Tools { outcome, topic: finding.topic.as_ref().map_or("", |name| name.as_str()) };
    let problem = &finding.problem;
    if let Some((_, count)) = problem.growth() {
        let fix = format!("{} --alter --topic {} --partitions {count}", tools.call("topics"), tools.pattern());
        return Some(Hint { fix, note: Some(KEYS_MOVE) });
    }
    let mut note = None;
    let fix = match problem {
        Problem::Settings(_) | Problem::UnderReplicated { .. } | Problem::Reassigning { .. } => return None,
        Problem::ClientError(fault) => for_cause(&fault.cause).to_owned(),
        Problem::WrongCluster { .. } => {
            "check KAFKA_BOOTSTRAP_SERVERS; if the cluster was rebuilt on purpose, update PREFLIGHT_CLUSTER_ID"
                .to_owned()
        }
        Problem::TooFewBrokers { .. } => "start the other brokers, and see their logs if they do not join".to_owned(),
        Problem::Missing { similar: Some(other), .. } if collision_form(other) == collision_form(tools.topic) => {
            format!("use the name {other}: Kafka takes `.` and `_` as the same, and refuses to create both")
        }
        Problem::Missing { wanted, .. } => {
            let brokers = outcome.cluster.as_ref().map_or(0, |cluster| cluster.brokers.len());
            if wanted.replicas.is_some_and(|replicas| replicas as usize > brokers) {
                note = Some("that is more replicas than there are live brokers, so start more first");
            } else if [".txt", ".yaml", ".yml"].iter().any(|extension| tools.topic.ends_with(extension)) {
                note = Some("if this is a file's name, it belongs in PREFLIGHT_TOPICS_FILE");
            }
            tools.create(wanted)
        }
        Problem::Denied { operation, .. } => tools.allow(*operation),
        Problem::ChangeRefused { action, error } if error.is_denial() => tools.allow(action.operation()),
        Problem::ChangeRefused { .. } => return None,
        Problem::Insecure => "drop enable.ssl.certificate.verification=false, and set KAFKA_SSL_CA_LOCATION".to_owned(),
        Problem::StillExists => "if it comes back, a client is creating it again: stop that client first".to_owned(),
        Problem::Unverifiable { why: Obstacle::Error(_), .. } | Problem::Unverifiable { key: None, .. } => {
            "see the broker's log for that error".to_owned()
        }
        Problem::Unverifiable { key: Some(key), .. } => {
            format!(
                "check the key's spelling; if this service never shows it, drop it or set PREFLIGHT_WARN_ONLY={key}"
            )
        }
        Problem::PartitionCount { .. } | Problem::IdleConsumers { .. } | Problem::Copartition { .. } => {
            "Kafka cannot remove partitions: change the contract, or move the data to a new topic".to_owned()
        }
        Problem::Replicas { .. } => {
            format!(
                "write the wanted replicas in plan.json, then {} --reassignment-json-file plan.json --execute",
                tools.call("reassign-partitions")
            )
        }
        Problem::Config { requirement, actual, .. } => {
            let value = requirement.nearest_value(Some(actual));
            note = cost_of_setting(&requirement.key, actual, &value);
            tools.set(requirement.key.name(), &value)
        }
        Problem::NoLeader { .. } | Problem::NotServing { .. } | Problem::BelowMinIsr { .. } => format!(
            "bring back the brokers that hold its replicas; {} --describe --topic {} lists them",
            tools.call("topics"),
            tools.pattern()
        ),
        Problem::LeaderLacksListener { .. } => {
            "give every broker that listener in listeners and advertised.listeners".to_owned()
        }
        Problem::LeaderUnreachable { broker, fault, .. }
            if fault.cause.code().is_refusal() || matches!(fault.cause, ErrorKind::Token { .. }) =>
        {
            format!("on broker {broker}: {}", for_cause(&fault.cause))
        }
        Problem::LeaderUnreachable { broker, .. } => format!(
            "if broker {broker} is down, start it or wait for a new leader; if it is up, set its advertised.listeners to an \
             address that reaches it from here; \
             off the application's network, set PREFLIGHT_DIAL_LEADERS=false"
        ),
        Problem::MinIsrAboveReplicas { source: Source::Topic, .. } => {
            "add replicas, or lower min.insync.replicas on the topic and in the contract".to_owned()
        }
        Problem::MinIsrAboveReplicas { replicas, .. } => {
            note = Some("this overrides the broker's default for this topic alone");
            tools.set(MIN_ISR_NAME, &(replicas - 1).max(1).to_string())
        }
        Problem::NoFailureMargin { .. } => "add a replica, or lower min.insync.replicas by one".to_owned(),
        Problem::OffsetsTopic { brokers, .. } => {
            format!(
                "start more brokers; if there will be no more, set offsets.topic.replication.factor={brokers} on them"
            )
        }
    };
    Some(Hint { fix, note })
}

/// What a change costs.
pub fn cost(action: &Action) -> Option<&'static str> {
    match action {
        Action::Grow { .. } => Some(KEYS_MOVE),
        Action::Set(settings) => {
            let costs: Vec<_> = settings
                .iter()
                .filter_map(|one| cost_of_setting(&Key::known(&one.key)?, one.from.as_ref()?, &one.to))
                .collect();
            costs.iter().find(|cost| **cost == DATA_GOES).or(costs.first()).copied()
        }
        Action::Create(_) | Action::Delete => None,
    }
}

fn cost_of_setting(key: &Key, from: &str, to: &str) -> Option<&'static str> {
    let raises_min_isr = *key == MIN_ISR && to.parse::<i32>().ok() > from.parse().ok();
    key.discards_data(from, to).then_some(DATA_GOES).or(raises_min_isr.then_some(WRITES_MAY_STOP))
}

/// Writes command lines for Kafka's own tools. A topic name needs no quoting in a shell.
struct Tools<'a> {
    outcome: &'a Outcome,
    topic: &'a str,
}

impl Tools<'_> {
    fn call(&self, tool: &str) -> String {
        let via = self.outcome.cluster.as_ref().map(|cluster| cluster.via.to_string()).unwrap_or_default();
        let login = if self.outcome.caller.is_secured { " --command-config admin.properties" } else { "" };
        format!("kafka-{tool}.sh --bootstrap-server {}{login}", shell_word(&via))
    }

    /// `--alter` and `--describe` take a regular expression, in which `a.b` would match `a-b` too.
    fn pattern(&self) -> String {
        shell_word(&self.topic.replace('.', r"\.")).into_owned()
    }

    fn allow(&self, operation: Operation) -> String {
        let user = match &self.outcome.caller.principal {
            Principal::Iam => {
                return format!(
                    "allow kafka-cluster:{} on topic {} in the role's IAM policy",
                    iam_action(operation),
                    self.topic
                );
            }
            Principal::User(name) => name,
            Principal::Unknown => "NAME",
        };
        let (call, principal) = (self.call("acls"), format!("User:{user}"));
        format!(
            "{call} --add --allow-principal {} --operation {operation:?} --topic {}",
            shell_word(&principal),
            self.topic
        )
    }

    fn create(&self, wanted: &NewTopic) -> String {
        let mut line = format!("{} --create --topic {}", self.call("topics"), self.topic);
        line.extend(wanted.partitions.map(|count| format!(" --partitions {count}")));
        line.extend(wanted.replicas.map(|count| format!(" --replication-factor {count}")));
        line.extend(
            wanted.configs.iter().map(|(key, value)| format!(" --config {}", shell_word(&format!("{key}={value}")))),
        );
        line
    }

    fn set(&self, key: &str, value: &str) -> String {
        let setting = if value.contains(',') { format!("{key}=[{value}]") } else { format!("{key}={value}") };
        let target = format!("--entity-type topics --entity-name {}", self.topic);
        format!("{} --alter {target} --add-config {}", self.call("configs"), shell_word(&setting))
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
