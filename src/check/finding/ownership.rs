//! Problems with the topics under the prefixes of `PREFLIGHT_OWNS`.

use super::{Class, Code, Family};
use crate::model::ClientError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum OwnershipProblem {
    #[error("exists under the owned prefix `{prefix}`, but the contract does not name it")]
    Undeclared { prefix: String },
    #[error("undeclared topics cannot be checked, because the topics could not be listed: {0}")]
    NotListed(ClientError),
}

impl Family for OwnershipProblem {
    fn class(&self) -> Class {
        match self {
            Self::Undeclared { .. } => Class::definite(Code::Undeclared),
            Self::NotListed(error) => Class::new(Code::Unverifiable, error.kind.is_retriable()),
        }
    }

    fn shared_cause(&self) -> Option<String> {
        match self {
            Self::Undeclared { prefix } => Some(prefix.clone()),
            Self::NotListed(_) => None,
        }
    }
}
