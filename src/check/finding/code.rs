//! The kinds of finding, as reports name them.

use crate::model::{ErrorKind, Exit};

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
    ChangeRefused,
    UnderReplicated,
    Reassigning,
    NoFailureMargin,
    OffsetsTopic,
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
            Self::ChangeRefused => ("change-refused", Exit::Broken),
            Self::UnderReplicated => ("under-replicated", Exit::Ready),
            Self::Reassigning => ("reassigning", Exit::Ready),
            Self::NoFailureMargin => ("no-failure-margin", Exit::Ready),
            Self::OffsetsTopic => ("offsets-topic", Exit::Ready),
            Self::Insecure => ("insecure", Exit::Ready),
        }
    }

    pub fn name(self) -> &'static str {
        self.entry().0
    }

    pub(super) fn exit(self) -> Exit {
        self.entry().1
    }

    pub fn is_refusal(self) -> bool {
        self.exit() == Exit::Refused
    }

    pub fn only_warns(self) -> bool {
        self.exit() == Exit::Ready
    }
}

impl ErrorKind {
    pub fn code(&self) -> Code {
        match self {
            Self::Lookup(_)
            | Self::Connect(_)
            | Self::Silent(..)
            | Self::Closed(_)
            | Self::OtherCluster(_)
            | Self::Busy(_)
            | Self::Undecided(_) => Code::Unreachable,
            Self::Tls(_) => Code::Tls,
            Self::Login(_) => Code::Login,
            Self::Token { cause, .. } => cause.code(),
            Self::WantsTls
            | Self::WantsNoTls
            | Self::WantsNoSasl
            | Self::WantsSasl(_)
            | Self::Http
            | Self::NotKafka(_)
            | Self::ControllerPort
            | Self::Malformed { .. }
            | Self::NoCommonVersion { .. } => Code::WrongProtocol,
        }
    }

    /// Whether a cluster that is still starting commonly looks like this.
    pub fn is_retriable(&self) -> bool {
        self.code() == Code::Unreachable && !matches!(self, Self::OtherCluster(_))
    }
}
