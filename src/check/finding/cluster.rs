//! Problems of the cluster as a whole.

use super::{Class, Code, Details, Family};
use crate::model::Location;
use crate::text::counted;

/// The only cluster that the gate may run against.
#[derive(Clone, Debug)]
pub struct ExpectedCluster {
    pub id: String,
    /// The variable or flag that names it.
    pub location: Location,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ClusterProblem {
    #[error("this is cluster {}, but {} is {}", actual.as_deref().unwrap_or("(no id)"), expected.location, expected.id)]
    WrongCluster { expected: ExpectedCluster, actual: Option<String> },
    #[error("needs {}, has {listed}", counted(needed, "broker"))]
    TooFewBrokers { needed: usize, listed: usize },
    #[error(
        "consumer groups will hang: __consumer_offsets needs {replicas} brokers to be created, and the cluster \
         has {brokers}"
    )]
    OffsetsTopic { replicas: usize, brokers: usize },
    #[error(
        "transactions will hang: __transaction_state needs {replicas} brokers to be created, and the cluster has {brokers}"
    )]
    TransactionTopic { replicas: usize, brokers: usize },
    #[error("the broker's certificate is not checked, so anyone on the path can pose as it")]
    Insecure,
    #[error(
        "the broker's name is not checked and no CA is named, so anyone with a certificate from a public CA can pose \
         as it"
    )]
    NameUnchecked,
}

impl Family for ClusterProblem {
    fn class(&self) -> Class {
        match self {
            Self::WrongCluster { .. } => Class::definite(Code::WrongCluster),
            Self::TooFewBrokers { .. } => Class::retriable(Code::TooFewBrokers),
            Self::OffsetsTopic { .. } => Class::retriable(Code::OffsetsTopic),
            Self::TransactionTopic { .. } => Class::retriable(Code::TransactionTopic),
            Self::Insecure | Self::NameUnchecked => Class::retriable(Code::Insecure),
        }
    }

    fn details(&self) -> Details<'_> {
        match self {
            Self::WrongCluster { expected, actual } => {
                Details { expected: Some(expected.id.clone()), actual: actual.clone(), ..Details::default() }
            }
            Self::TooFewBrokers { needed, listed } => Details::comparing(format!(">={needed}"), listed),
            Self::OffsetsTopic { .. } | Self::TransactionTopic { .. } | Self::Insecure | Self::NameUnchecked => {
                Details::default()
            }
        }
    }
}
