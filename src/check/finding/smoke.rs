//! Problems that `smoke` meets.

use super::{Class, Code, Family, Problem};
use crate::model::{BrokerError, ChangeResult, RoundTripError};

#[derive(Clone, Debug, thiserror::Error)]
pub enum SmokeProblem {
    #[error("does not serve as the leader of its partition of the scratch topic{}", reason(.0.as_ref()))]
    NotLeading(Option<BrokerError>),
    #[error(transparent)]
    RoundTrip(RoundTripError),
    /// Holds the result of the last attempt to delete the scratch topic.
    #[error("{}", explain_leftover(.0))]
    NotDeleted(ChangeResult),
}

fn reason(error: Option<impl std::fmt::Display>) -> String {
    error.map(|error| format!(": {error}")).unwrap_or_default()
}

fn explain_leftover(result: &ChangeResult) -> String {
    match result {
        ChangeResult::Rejected(error) => format!("the scratch topic could not be deleted: {error}"),
        ChangeResult::AlreadyDone => "the scratch topic may still appear, since its creation got no answer".to_owned(),
        other => format!("the scratch topic could not be deleted in time{}", reason(other.client_error())),
    }
}

impl Family for SmokeProblem {
    fn class(&self) -> Class {
        match self {
            Self::NotLeading(_) => Class::retriable(Code::NoLeader),
            Self::RoundTrip(RoundTripError::Rejected { error, .. }) if error.is_about_min_isr() => {
                Class::retriable(Code::BelowMinIsr)
            }
            Self::RoundTrip(RoundTripError::Rejected { error, .. })
            | Self::NotDeleted(ChangeResult::Rejected(error))
                if error.is_denial() =>
            {
                Class::definite(Code::Denied)
            }
            Self::RoundTrip(RoundTripError::Rejected { error, .. }) if error.is_retriable => {
                Class::retriable(Code::NoLeader)
            }
            Self::RoundTrip(RoundTripError::Rejected { .. }) => Class::definite(Code::ChangeRefused),
            Self::RoundTrip(RoundTripError::Unanswered { error, .. }) => error.class(),
            Self::RoundTrip(RoundTripError::Failed { .. }) => Class::retriable(Code::LeaderUnreachable),
            Self::RoundTrip(RoundTripError::NotReadBack { .. }) => Class::definite(Code::Mismatch),
            Self::NotDeleted(ChangeResult::Rejected(error)) => Class::new(Code::ChangeRefused, error.is_retriable),
            Self::NotDeleted(_) => Class::retriable(Code::Unreachable),
        }
    }
}

impl From<SmokeProblem> for Problem {
    fn from(problem: SmokeProblem) -> Self {
        Self::Smoke(problem)
    }
}
