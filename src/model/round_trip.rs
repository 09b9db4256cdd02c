//! One record's way into a broker and out again.

use std::fmt;
use std::time::Duration;

use super::{BrokerError, ClientError};

/// How the name of every scratch topic of `smoke` begins.
pub const SCRATCH_PREFIX: &str = "topic-preflight-smoke-";

/// A record that one broker took and gave back. The times leave out connecting and the login.
#[derive(Clone, Copy, Debug)]
pub struct RoundTrip {
    pub write: Duration,
    pub read: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RoundTripStep {
    Connect,
    Write,
    Read,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum RoundTripError {
    #[error("could not {step}: {error}")]
    Rejected { step: RoundTripStep, error: BrokerError },
    #[error("could not {step}: {error}")]
    Unanswered { step: RoundTripStep, error: ClientError },
    /// `reason` is rskafka's own message.
    #[error("rskafka could not {step}: {reason}")]
    Failed { step: RoundTripStep, reason: String },
    #[error("accepted a record at offset {offset}, and did not give it back")]
    NotReadBack { offset: i64 },
}

/// The words that follow "could not".
impl fmt::Display for RoundTripStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Connect => "connect",
            Self::Write => "write a record",
            Self::Read => "read the record back",
        })
    }
}
