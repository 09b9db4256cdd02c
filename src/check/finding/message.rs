//! Each finding in words. A message about a topic follows the topic's name.

use std::fmt;

use super::{Finding, MinIsr, Obstacle, Partitions, Problem};
use crate::contract::Constraint;
use crate::model::{Operation, Source};
use crate::text::{clipped, counted, did_you_mean};

impl Finding {
    pub fn message(&self) -> String {
        match &self.origin {
            Some(origin) if origin.is_one_of_several => format!("{} [from {}]", self.problem, origin.location),
            _ => self.problem.to_string(),
        }
    }
}

/// The message on its own, with the topic in front.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(topic) = &self.topic {
            write!(f, "{topic}: ")?;
        }
        f.write_str(&self.message())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Settings(error) => write!(f, "{error}"),
            Self::ClientError(fault) => write!(f, "{fault}"),
            Self::WrongCluster { expected, actual } => write!(
                f,
                "this is cluster {}, but PREFLIGHT_CLUSTER_ID is {expected}",
                actual.as_deref().unwrap_or("(no id)")
            ),
            Self::TooFewBrokers { needed, listed } => {
                write!(f, "needs {}, has {listed}", counted(needed, "broker"))
            }
            Self::Missing { similar, .. } => write!(f, "does not exist{}", did_you_mean(similar.as_deref())),
            Self::Denied { operation: Operation::Describe, .. } => {
                f.write_str("this principal lacks Describe on it, so the broker does not say whether it exists")
            }
            Self::Denied { operation: Operation::DescribeConfigs, key: Some(key) } => {
                write!(f, "{key} cannot be checked: this principal lacks DescribeConfigs on the topic")
            }
            Self::Denied { operation, .. } => write!(f, "this principal lacks {operation:?} on it"),
            Self::Unverifiable { key: Some(key), why } => write!(f, "{key} cannot be checked: {why}"),
            Self::Unverifiable { key: None, why } => write!(f, "cannot be checked: {why}"),
            Self::PartitionCount { expected, actual } => {
                write!(f, "has {}, needs {}", counted(actual, "partition"), Constraint::Whole(*expected))
            }
            Self::IdleConsumers { consumers, actual } => write!(
                f,
                "has {} for {consumers} consumers, so {} would idle",
                counted(actual, "partition"),
                consumers - actual
            ),
            Self::Copartition { label, peer, expected, actual, .. } => {
                write!(f, "has {}, needs {expected} like {peer} (copartition={label})", counted(actual, "partition"))
            }
            Self::Replicas { expected, actual, partitions } => {
                write!(f, "has {} on {partitions}, needs {}", counted(actual, "replica"), Constraint::Whole(*expected))
            }
            Self::Config { requirement, actual, source } => {
                write!(
                    f,
                    "has {}={} ({source}), needs {}",
                    requirement.key,
                    clipped(actual, 200),
                    requirement.constraint
                )
            }
            Self::NoLeader { partitions } => write!(f, "has no leader for {partitions}"),
            Self::LeaderLacksListener { partitions } => {
                write!(f, "the leader of {partitions} lacks the listener that the gate came in by")
            }
            Self::NotServing { broker, error, partitions } => {
                write!(f, "broker {broker} is named leader of {partitions}, but is not serving yet: {error}")
            }
            Self::LeaderUnreachable { broker, via, fault, partitions } => write!(
                f,
                "broker {broker} leads {partitions}; {via} gives its address as {}, but {}",
                fault.address, fault.cause
            ),
            Self::BelowMinIsr { in_sync, min_isr, partitions } => write!(
                f,
                "has {} on {partitions}, below {min_isr}, so writes with acks=all are refused",
                counted(in_sync, "in-sync replica")
            ),
            Self::MinIsrAboveReplicas { min_isr, replicas, source, is_capped } => write!(
                f,
                "has min.insync.replicas={min_isr} ({source}) but only {}, so {}",
                counted(replicas, "replica"),
                if *is_capped {
                    "the broker caps it, and no broker may fail"
                } else {
                    "a broker before Kafka 3.7 refuses every write with acks=all"
                }
            ),
            Self::UnderReplicated { in_sync, replicas, min_isr, partitions } => {
                write!(f, "has {in_sync} of {replicas} replicas in sync on {partitions}; still writable with {min_isr}")
            }
            Self::Reassigning { expected, actual, partitions } => write!(
                f,
                "has {actual} replicas on {partitions}, needs {}; some are out of sync, as in a reassignment or while a broker is down",
                Constraint::Whole(*expected)
            ),
            Self::NoFailureMargin { replicas } => write!(
                f,
                "has min.insync.replicas={replicas} with {replicas} replicas, so writes with acks=all stop \
                 when any one broker does"
            ),
            Self::ChangeRefused { action, error } if error.is_denial() => {
                write!(f, "could not {action}: this principal lacks {:?} on it", action.operation())
            }
            Self::ChangeRefused { action, error } => write!(f, "could not {action}: {error}"),
            Self::Insecure => {
                f.write_str("the broker's certificate is not checked, so anyone on the path can pose as it")
            }
            Self::StillExists => f.write_str("still exists"),
            Self::OffsetsTopic { replicas, brokers } => write!(
                f,
                "consumer groups will hang: __consumer_offsets needs {replicas} brokers to be created, and \
                 the cluster has {brokers}"
            ),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ConfigsNotOffered => f.write_str("the broker does not offer DescribeConfigs"),
            Self::ValueNotShown => f.write_str("the broker does not show this config"),
            Self::ReplicasNotShown => f.write_str("the broker lists no replicas"),
            Self::PermitsNotShown => f.write_str("the broker does not report this principal's operations"),
            Self::Error(error) => write!(f, "the broker answered {error}"),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Topic => "set on the topic",
            Self::Inherited => "inherited from the broker",
        })
    }
}

impl fmt::Display for MinIsr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(value) => write!(f, "min.insync.replicas={value}"),
            Self::Assumed(value) => write!(f, "an assumed min.insync.replicas={value} (it could not be read)"),
        }
    }
}

/// "partition 3", "partitions 0-2, 7", "all 12 partitions": short however many there are.
impl fmt::Display for Partitions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_RUNS: usize = 6;
        match self.numbers.as_slice() {
            [] => return f.write_str("its partitions"),
            [only] => return write!(f, "partition {only}"),
            all if all.len() == self.out_of => return write!(f, "all {} partitions", all.len()),
            _ => f.write_str("partitions")?,
        }
        let mut shown = 0;
        for run in self.numbers.chunk_by(|a, b| a + 1 == *b).take(MAX_RUNS) {
            write!(f, "{} {}", if shown == 0 { "" } else { "," }, run[0])?;
            if let [_, .., last] = run {
                write!(f, "-{last}")?;
            }
            shown += run.len();
        }
        match self.numbers.len() - shown {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

#[test]
fn many_partitions_are_one_short_phrase() {
    let phrase = |numbers: Vec<i32>| Partitions { numbers, out_of: 100 }.to_string();
    assert_eq!(phrase(vec![3]), "partition 3");
    assert_eq!(phrase(vec![0, 1, 2, 7]), "partitions 0-2, 7");
    assert_eq!(phrase((0..100).collect()), "all 100 partitions");
    assert_eq!(phrase((0..100).step_by(2).collect()), "partitions 0, 2, 4, 6, 8, 10 and 44 more");
}
