//! The kinds of finding, as reports name them.

use crate::model::{ErrorKind, ErrorLayer, Exit};

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Code {
    Settings,
    Unreachable,
    WrongProtocol,
    Tls,
    Login,
    Denied,
    WrongCluster,
    TooFewBrokers,
    Missing,
    Mismatch,
    Unverifiable,
    NoLeader,
    LeaderUnreachable,
    BelowMinIsr,
    CoordinatorUnavailable,
    ChangeRefused,
    UnderReplicated,
    ReplicaUnreachable,
    Reassigning,
    NoFailureMargin,
    OffsetsTopic,
    TransactionTopic,
    MixedPartitioners,
    Undeclared,
    Insecure,
}

impl Code {
    /// Its name in reports, and its exit code; `Ready` for what only ever warns.
    fn entry(self) -> (&'static str, Exit) {
        match self {
            Self::Settings => ("settings", Exit::Settings),
            Self::Unreachable => ("unreachable", Exit::Unavailable),
            Self::WrongProtocol => ("wrong-protocol", Exit::Unavailable),
            Self::Tls => ("tls", Exit::Refused),
            Self::Login => ("login", Exit::Refused),
            Self::Denied => ("denied", Exit::Refused),
            Self::WrongCluster => ("wrong-cluster", Exit::Broken),
            Self::TooFewBrokers => ("too-few-brokers", Exit::Unavailable),
            Self::Missing => ("missing", Exit::Broken),
            Self::Mismatch => ("mismatch", Exit::Broken),
            Self::Unverifiable => ("unverifiable", Exit::Broken),
            Self::NoLeader => ("no-leader", Exit::Unavailable),
            Self::LeaderUnreachable => ("leader-unreachable", Exit::Unavailable),
            Self::BelowMinIsr => ("below-min-isr", Exit::Unavailable),
            Self::CoordinatorUnavailable => ("coordinator-unavailable", Exit::Unavailable),
            Self::ChangeRefused => ("change-refused", Exit::Broken),
            Self::UnderReplicated => ("under-replicated", Exit::Ready),
            Self::ReplicaUnreachable => ("replica-unreachable", Exit::Ready),
            Self::Reassigning => ("reassigning", Exit::Ready),
            Self::NoFailureMargin => ("no-failure-margin", Exit::Ready),
            Self::OffsetsTopic => ("offsets-topic", Exit::Ready),
            Self::MixedPartitioners => ("mixed-partitioners", Exit::Ready),
            Self::TransactionTopic => ("transaction-topic", Exit::Ready),
            Self::Undeclared => ("undeclared", Exit::Ready),
            Self::Insecure => ("insecure", Exit::Ready),
        }
    }

    pub fn name(self) -> &'static str {
        self.entry().0
    }

    pub(super) fn exit(self) -> Exit {
        self.entry().1
    }

    /// Whether a certificate, a login or a permission was refused.
    pub fn is_refusal(self) -> bool {
        self.exit() == Exit::Refused
    }

    pub fn only_warns(self) -> bool {
        self.exit() == Exit::Ready
    }
}

impl ErrorKind {
    pub fn code(&self) -> Code {
        match self.layer() {
            ErrorLayer::Network => Code::Unreachable,
            ErrorLayer::Protocol => Code::WrongProtocol,
            ErrorLayer::Tls => Code::Tls,
            ErrorLayer::Login => Code::Login,
        }
    }
}
