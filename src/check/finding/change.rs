//! Problems of a change that the gate wants to make.

use super::{Class, Code, Family, Problem};
use crate::model::{Action, BrokerError};

#[derive(Clone, Debug, thiserror::Error)]
pub enum ChangeProblem {
    #[error("could not {action}: {error}")]
    Rejected { action: Action, error: BrokerError },
    #[error("could not {action}: this principal lacks {:?} on it", action.kind().operation())]
    Denied { action: Action },
    /// A topic that is to be deleted.
    #[error("still exists")]
    StillExists,
}

impl ChangeProblem {
    pub fn from_rejection(action: Action, error: BrokerError) -> Self {
        if error.is_denial() { Self::Denied { action } } else { Self::Rejected { action, error } }
    }
}

impl Family for ChangeProblem {
    fn class(&self) -> Class {
        match self {
            Self::Rejected { error, .. } => Class::new(Code::ChangeRefused, error.is_retriable),
            Self::Denied { .. } => Class::definite(Code::Denied),
            Self::StillExists => Class::retriable(Code::Mismatch),
        }
    }
}

impl From<ChangeProblem> for Problem {
    fn from(problem: ChangeProblem) -> Self {
        Self::Change(problem)
    }
}
