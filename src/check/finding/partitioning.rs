//! Problems with where a topic's keys are.

use super::{Class, Code, Details, Family, Problem};
use crate::contract::Key;
use crate::model::{KeyAnalysis, Partitioner, SampleError, TopicName};

#[derive(Clone, Debug, thiserror::Error)]
pub enum PartitioningProblem {
    #[error("{}% of {} sampled keys are where {actual} puts them, and it needs {expected}", .analysis.percent(*.actual), .analysis.keys)]
    OtherPartitioner { expected: Partitioner, actual: Partitioner, analysis: Box<KeyAnalysis> },
    #[error("{}", explain_mixture(.partitioners, *.has_unknown, .analysis))]
    Mixed { partitioners: Vec<Partitioner>, has_unknown: bool, analysis: Box<KeyAnalysis> },
    /// Found by `audit`, within a `copartition` group.
    #[error("has its keys placed by {actual}, and {peer} in copartition={label} by {expected}, so a join misses keys")]
    UnlikePeer { label: String, peer: TopicName, expected: Partitioner, actual: Partitioner },
    #[error("its keys cannot be sampled: {0}")]
    NotSampled(SampleError),
}

fn explain_mixture(partitioners: &[Partitioner], has_unknown: bool, analysis: &KeyAnalysis) -> String {
    let mut shares: Vec<_> =
        partitioners.iter().map(|one| format!("{one} explains {}%", analysis.percent(*one))).collect();
    if has_unknown {
        shares.push(format!("no known one explains {}%", analysis.strays * 100 / analysis.placements));
    }
    format!("has its keys placed in several ways: of {} sampled keys, {}", analysis.keys, shares.join(" and "))
}

impl Family for PartitioningProblem {
    fn class(&self) -> Class {
        let class = match self {
            Self::OtherPartitioner { .. } | Self::UnlikePeer { .. } => Class::definite(Code::Mismatch),
            Self::Mixed { .. } => Class::definite(Code::MixedPartitioners),
            Self::NotSampled(SampleError::Denied) => Class::definite(Code::Denied),
            Self::NotSampled(SampleError::Unanswered(error)) => error.class(),
            Self::NotSampled(error) => Class::new(Code::Unverifiable, error.is_retriable()),
        };
        class.about(Key::Partitioner)
    }

    fn details(&self) -> Details<'_> {
        match self {
            Self::OtherPartitioner { expected, actual, .. } | Self::UnlikePeer { expected, actual, .. } => {
                Details::comparing(expected, actual)
            }
            Self::Mixed { .. } | Self::NotSampled(_) => Details::default(),
        }
    }

    fn shared_cause(&self) -> Option<String> {
        match self {
            Self::NotSampled(SampleError::Denied | SampleError::Batch { .. }) => None,
            Self::NotSampled(error) => Some(error.to_string()),
            Self::OtherPartitioner { .. } | Self::Mixed { .. } | Self::UnlikePeer { .. } => None,
        }
    }
}

impl From<PartitioningProblem> for Problem {
    fn from(problem: PartitioningProblem) -> Self {
        Self::Partitioning(problem)
    }
}
