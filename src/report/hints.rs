//! What to do about each finding.

use crate::change::Action;
use crate::cluster::Source;
use crate::escape::shell_word;
use crate::fault::{Cause, Step};
use crate::finding::{Finding, NewTopic, Obstacle, Operation, Problem};
use crate::outcome::Outcome;

const KEYS_MOVE: &str = "adding partitions moves keys to other partitions, so their order is lost across the change";
const DATA_GOES: &str = "this lets the broker discard data that it keeps today";

pub struct Hint {
    pub fix: String,
    /// What the fix costs.
    pub note: Option<&'static str>,
}

pub fn hint(finding: &Finding, outcome: &Outcome) -> Option<Hint> {
    let tools = Tools { outcome, topic: finding.topic.as_ref().map_or("", |name| name.as_str()) };
    let problem = &finding.problem;
    if let Some((_, count)) = problem.mending_growth() {
        let fix = format!("{} --alter --topic {} --partitions {count}", tools.call("topics"), tools.pattern());
        return Some(Hint { fix, note: Some(KEYS_MOVE) });
    }
    let mut note = None;
    let fix = match problem {
        Problem::Settings(_) | Problem::UnderReplicated { .. } | Problem::Reassigning { .. } => return None,
        Problem::Fault(fault) => for_cause(&fault.cause).to_owned(),
        Problem::WrongCluster { .. } => {
            "check KAFKA_BOOTSTRAP_SERVERS; if the cluster was rebuilt on purpose, update PREFLIGHT_CLUSTER_ID"
                .to_owned()
        }
        Problem::TooFewBrokers { .. } => "start the other brokers, and see their logs if they do not join".to_owned(),
        Problem::Missing { wanted, .. } => tools.create(wanted),
        Problem::Denied { operation, .. } => tools.allow(*operation),
        Problem::ChangeRefused { action, error } if error.is_denial() => tools.allow(action.operation()),
        Problem::ChangeRefused { .. } => return None,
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
            note = requirement.key.discards_data(actual, &value).then_some(DATA_GOES);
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
        Problem::LeaderUnreachable { broker, fault, .. } if fault.cause.code().is_refusal() => {
            format!("on broker {broker}: {}", for_cause(&fault.cause))
        }
        Problem::LeaderUnreachable { broker, .. } => format!(
            "if broker {broker} is up, set its advertised.listeners to an address that reaches it from here; \
             off the application's network, set PREFLIGHT_DIAL_LEADERS=false"
        ),
        Problem::MinIsrAboveReplicas { replicas, source, .. } => {
            note = (*source == Source::Inherited).then_some("this overrides the broker's default for this topic alone");
            tools.set(crate::contract::MIN_ISR_NAME, &(replicas - 1).max(1).to_string())
        }
        Problem::NoFailureMargin { .. } => "add a replica, or lower min.insync.replicas by one".to_owned(),
        Problem::OffsetsTopic { brokers, .. } => {
            format!("set offsets.topic.replication.factor={brokers} on the brokers, or start more of them")
        }
    };
    Some(Hint { fix, note })
}

/// What a change costs.
pub fn cost(action: &Action) -> Option<&'static str> {
    match action {
        Action::Grow { .. } => Some(KEYS_MOVE),
        Action::Set(settings) => {
            let discards =
                settings.iter().any(|one| one.from.as_ref().is_some_and(|from| one.key.discards_data(from, &one.to)));
            discards.then_some(DATA_GOES)
        }
        Action::Create(_) | Action::Delete => None,
    }
}

fn for_cause(cause: &Cause) -> &'static str {
    match cause {
        Cause::Lookup(_) | Cause::Silent(Step::Lookup, _) => {
            "check the host name in KAFKA_BOOTSTRAP_SERVERS, and DNS from here"
        }
        Cause::Connect(_) => "check that the broker is running, and the host and port in KAFKA_BOOTSTRAP_SERVERS",
        Cause::Silent(Step::Connect, _) => "check firewalls and network policies between here and the broker",
        Cause::Silent(Step::Greeting, _) | Cause::Closed(Step::Greeting) => {
            "check that this is a Kafka port (not HTTP or ZooKeeper), and that a proxy or mesh in front has a broker behind it"
        }
        Cause::Silent(..) => "check the broker's load and log; if it is only slow, raise PREFLIGHT_REQUEST_TIMEOUT",
        Cause::Undecided(_) => "check that the controller is up, then run again: the change may still happen",
        Cause::Closed(_) => "see the broker's log, and any proxy in front of it",
        Cause::OtherCluster(_) => "make this address lead to one cluster only",
        Cause::WantsTls => "set KAFKA_SECURITY_PROTOCOL to SSL or SASL_SSL, or use the plaintext port",
        Cause::WantsSasl(_) => {
            "set KAFKA_SECURITY_PROTOCOL to SASL_PLAINTEXT or SASL_SSL, with KAFKA_SASL_MECHANISM and its credentials"
        }
        Cause::Http | Cause::NotKafka(_) | Cause::ControllerPort | Cause::Malformed { .. } => {
            "point KAFKA_BOOTSTRAP_SERVERS at a broker's client port, which is often 9092"
        }
        Cause::NoCommonVersion { .. } => "use a broker that speaks the protocol of Kafka 2.2 or later",
    }
}

/// Writes command lines for Kafka's own tools. A topic name needs no quoting in a shell.
struct Tools<'a> {
    outcome: &'a Outcome,
    topic: &'a str,
}

impl Tools<'_> {
    fn call(&self, tool: &str) -> String {
        let via = self.outcome.cluster.as_ref().map(|cluster| cluster.via.to_string()).unwrap_or_default();
        format!("kafka-{tool}.sh --bootstrap-server {}", shell_word(&via))
    }

    /// `--alter` and `--describe` take a regular expression, in which `a.b` would match `a-b` too.
    fn pattern(&self) -> String {
        shell_word(&self.topic.replace('.', r"\.")).into_owned()
    }

    fn allow(&self, operation: Operation) -> String {
        format!(
            "{} --add --allow-principal User:NAME --operation {operation:?} --topic {}",
            self.call("acls"),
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
