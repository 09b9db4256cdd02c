//! A finding: one thing that is wrong with one resource.
//!
//! Problems come in families. A family's file has its variants, their classification and their messages.

mod availability;
mod change;
mod cluster;
mod code;
mod coordinator;
mod ownership;
mod partitioning;
mod partitions;
mod requirement;
mod smoke;

use std::collections::HashMap;
use std::fmt;

pub use availability::{AvailabilityProblem, Brokers, MinIsr};
pub use change::ChangeProblem;
pub use cluster::{ClusterProblem, ExpectedCluster};
pub use code::Code;
pub use coordinator::{CoordinatorCause, CoordinatorProblem};
pub use ownership::OwnershipProblem;
pub use partitioning::PartitioningProblem;
pub use partitions::Partitions;
pub use requirement::{Growth, RequirementProblem, WhyUnverifiable};
pub use smoke::SmokeProblem;

use crate::contract::Key;
use crate::model::{
    ClientError, ConfigSource, Exit, InputError, Location, Resource, RoundTripError, SampleError, TopicName,
};

#[derive(Clone, Debug)]
pub struct Finding {
    pub severity: Severity,
    pub resource: Resource,
    pub problem: Problem,
    pub origin: Option<Origin>,
}

/// Where the contract states the requirement, or else the topic.
#[derive(Clone, Debug)]
pub struct Origin {
    pub location: Location,
    /// Whether the message names it, which it does for a requirement in a contract of several sources.
    pub is_in_message: bool,
    /// Whether the requirement is that of a pattern which the topic matches.
    pub is_pattern: bool,
}

/// What makes findings of two attempts the same finding.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct FindingId {
    code: Code,
    resource: Resource,
    key: Option<Key>,
}

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Strictness {
    #[default]
    WarningsPass,
    WarningsFail,
}

#[derive(Clone, Debug)]
pub enum Problem {
    Input(InputError),
    Client(ClientError),
    Cluster(ClusterProblem),
    Requirement(RequirementProblem),
    Availability(AvailabilityProblem),
    Coordinator(CoordinatorProblem),
    Partitioning(PartitioningProblem),
    Ownership(OwnershipProblem),
    Change(ChangeProblem),
    Smoke(SmokeProblem),
}

/// How the gate treats a problem.
struct Class {
    code: Code,
    /// Whether it commonly goes away as a cluster starts, and so is waited for until the deadline.
    /// Anything else is a definite wrong answer, and is waited for only through the grace.
    is_retriable: bool,
    /// The contract key that it is about.
    key: Option<Key>,
}

impl Class {
    fn new(code: Code, is_retriable: bool) -> Self {
        Self { code, is_retriable, key: None }
    }

    fn retriable(code: Code) -> Self {
        Self::new(code, true)
    }

    fn definite(code: Code) -> Self {
        Self::new(code, false)
    }

    fn about(self, key: impl Into<Option<Key>>) -> Self {
        Self { key: key.into(), ..self }
    }
}

/// The values behind a message, for the JSON report.
#[derive(Default)]
pub struct Details<'a> {
    pub partitions: Option<&'a Partitions>,
    pub broker: Option<i32>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub source: Option<ConfigSource>,
}

impl<'a> Details<'a> {
    fn comparing(expected: impl ToString, actual: impl ToString) -> Self {
        Self { expected: Some(expected.to_string()), actual: Some(actual.to_string()), ..Self::default() }
    }

    fn on(self, partitions: &'a Partitions) -> Self {
        Self { partitions: Some(partitions), ..self }
    }
}

/// A family of problems. `Display` gives the message, which follows the resource's name.
trait Family: fmt::Display {
    fn class(&self) -> Class;

    fn details(&self) -> Details<'_> {
        Details::default()
    }

    /// A key that is equal for the findings of different topics that have one cause and one fix.
    /// `None` when each topic needs a fix of its own.
    fn shared_cause(&self) -> Option<String> {
        None
    }
}

impl Family for InputError {
    fn class(&self) -> Class {
        Class::definite(Code::Settings)
    }
}

impl Family for ClientError {
    fn class(&self) -> Class {
        Class::new(self.kind.code(), self.kind.is_retriable())
    }
}

impl Problem {
    fn family(&self) -> &dyn Family {
        match self {
            Self::Input(problem) => problem,
            Self::Client(problem) => problem,
            Self::Cluster(problem) => problem,
            Self::Requirement(problem) => problem,
            Self::Availability(problem) => problem,
            Self::Coordinator(problem) => problem,
            Self::Partitioning(problem) => problem,
            Self::Ownership(problem) => problem,
            Self::Change(problem) => problem,
            Self::Smoke(problem) => problem,
        }
    }

    pub fn code(&self) -> Code {
        self.family().class().code
    }

    pub fn is_retriable(&self) -> bool {
        self.family().class().is_retriable
    }

    pub fn key(&self) -> Option<Key> {
        self.family().class().key
    }

    pub fn details(&self) -> Details<'_> {
        self.family().details()
    }

    pub fn shared_cause(&self) -> Option<String> {
        self.family().shared_cause()
    }

    /// The failed request behind it, if there is one.
    pub fn client_error(&self) -> Option<&ClientError> {
        match self {
            Self::Client(error) | Self::Availability(AvailabilityProblem::LeaderUnreachable { error, .. }) => {
                Some(error)
            }
            Self::Smoke(SmokeProblem::RoundTrip(RoundTripError::Unanswered { error, .. })) => Some(error),
            Self::Partitioning(PartitioningProblem::NotSampled(SampleError::Unanswered(error))) => Some(error),
            Self::Ownership(OwnershipProblem::NotListed(error)) => Some(error),
            Self::Coordinator(CoordinatorProblem { cause: CoordinatorCause::Unreachable { error, .. }, .. }) => {
                Some(error)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.family().fmt(f)
    }
}

impl Finding {
    /// A finding with the severity that its code has by default.
    pub fn new(resource: impl Into<Resource>, problem: impl Into<Problem>) -> Self {
        let problem = problem.into();
        let severity = if problem.code().only_warns() { Severity::Warning } else { Severity::Error };
        Self { severity, resource: resource.into(), problem, origin: None }
    }

    pub fn topic(&self) -> Option<&TopicName> {
        self.resource.topic()
    }

    pub fn code(&self) -> Code {
        self.problem.code()
    }

    pub fn id(&self) -> FindingId {
        let Class { code, key, .. } = self.problem.family().class();
        FindingId { code, resource: self.resource.clone(), key }
    }

    /// Where the bad input or the requirement stands.
    pub fn location(&self) -> Option<&Location> {
        match &self.problem {
            Problem::Input(error) => Some(&error.location),
            _ => self.origin.as_ref().map(|origin| &origin.location),
        }
    }

    /// Whether every other finding would only mislead beside this one.
    pub fn stands_alone(&self) -> bool {
        self.code() == Code::WrongCluster
    }

    pub fn exit(&self, strictness: Strictness) -> Exit {
        match (self.severity, strictness) {
            (Severity::Error, _) if self.code().only_warns() => Exit::Broken,
            (Severity::Error, _) => self.code().exit(),
            (Severity::Warning, Strictness::WarningsFail) => Exit::Broken,
            (Severity::Warning, Strictness::WarningsPass) => Exit::Ready,
        }
    }

    pub fn blocks(&self, strictness: Strictness) -> bool {
        self.exit(strictness) != Exit::Ready
    }

    /// The message, without the resource's name.
    pub fn message(&self) -> String {
        match &self.origin {
            Some(origin) if origin.is_in_message => format!("{} [from {}]", self.problem, origin.location),
            _ => self.problem.to_string(),
        }
    }

    pub fn by_topic(findings: &[Self]) -> HashMap<&TopicName, Vec<&Self>> {
        let mut by_topic = HashMap::<_, Vec<_>>::new();
        for finding in findings {
            if let Some(topic) = finding.topic() {
                by_topic.entry(topic).or_default().push(finding);
            }
        }
        by_topic
    }
}

/// The message, with the resource's name in front.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.resource.label() {
            write!(f, "{name}: ")?;
        }
        f.write_str(&self.message())
    }
}

impl From<ClientError> for Finding {
    fn from(error: ClientError) -> Self {
        Self::new(Resource::Cluster, Problem::Client(error))
    }
}

impl From<InputError> for Finding {
    fn from(error: InputError) -> Self {
        Self::new(Resource::Cluster, Problem::Input(error))
    }
}

impl From<ClusterProblem> for Finding {
    fn from(problem: ClusterProblem) -> Self {
        Self::new(Resource::Cluster, Problem::Cluster(problem))
    }
}
