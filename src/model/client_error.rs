//! Why a request got no usable answer. An answer that reports an error is a `BrokerError`.

use std::fmt;
use std::time::Duration;

use super::{Address, AuthError, BrokerError, TlsError};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{address}: {kind}")]
pub struct ClientError {
    pub address: Address,
    pub kind: ErrorKind,
}

/// One step of talking to a peer. Each has a timeout of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Lookup,
    Connect,
    Tls,
    /// The first request on a connection, which shows whether the peer speaks Kafka at all.
    ApiVersions,
    Request(&'static str),
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ErrorKind {
    #[error("the DNS look-up failed: {0}")]
    Lookup(String),
    #[error("no TCP connection: {0}")]
    Connect(String),
    #[error("no answer to {} in {:.1}s", .0, .1.as_secs_f64())]
    TimedOut(Step, Duration),
    #[error("the connection was closed during {0}")]
    Closed(Step),
    #[error("another cluster answers there ({})", .0.as_deref().unwrap_or("with no id"))]
    OtherCluster(Option<String>),
    #[error("the broker did not say whether a change was made: {0}")]
    OutcomeUnknown(BrokerError),
    #[error("this port speaks TLS, and the gate spoke plaintext")]
    WantsTls,
    #[error("this port does not speak TLS")]
    WantsNoTls,
    /// Holds the mechanisms that the listener offers.
    #[error("this port needs a SASL login ({}), and none is set", .0.join(", "))]
    WantsSasl(Vec<String>),
    #[error("this port takes no SASL login, and one is set")]
    WantsNoSasl,
    #[error("TLS failed: {0}")]
    Tls(TlsError),
    #[error("the login failed: {0}")]
    Login(AuthError),
    /// Holds the broker's message.
    #[error("the broker is limiting new connections: {0}")]
    RateLimited(String),
    /// An HTTP status that says to try again.
    #[error("it answered HTTP {0}")]
    Busy(u16),
    /// An error of the service that gives tokens or credentials.
    #[error("no token from {service}: {kind}")]
    Token { service: String, kind: Box<ErrorKind> },
    #[error("this port speaks HTTP, not Kafka")]
    Http,
    /// Holds the first bytes of the answer.
    #[error("this port does not speak Kafka: its answer began \"{}\"", .0.escape_ascii())]
    NotKafka([u8; 4]),
    #[error("this is a KRaft controller's port, not a broker's")]
    ControllerPort,
    #[error("the reply to {request} is not valid: {why}")]
    Malformed { request: &'static str, why: String },
    /// Past the lower limit of one request. A size past that of all replies is `Malformed`.
    #[error("the reply to {request} is over its limit of {max_mib} MiB")]
    ReplyTooLarge { request: &'static str, max_mib: usize },
    #[error("{}", explain_versions(request, *offered, *spoken))]
    NoCommonVersion { request: &'static str, offered: Option<(i16, i16)>, spoken: (i16, i16) },
}

fn explain_versions(request: &str, offered: Option<(i16, i16)>, (oldest, newest): (i16, i16)) -> String {
    match offered {
        None => format!("the broker does not offer {request}"),
        Some((min, max)) => {
            format!("the broker offers {request} versions {min} to {max}, and the gate needs {oldest} to {newest}")
        }
    }
}

/// The layer at which a request failed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ErrorLayer {
    Network,
    Protocol,
    Tls,
    Login,
}

impl ErrorKind {
    pub fn at(self, address: &Address) -> ClientError {
        ClientError { address: address.clone(), kind: self }
    }

    pub fn at_token_service(self, service: impl ToString) -> Self {
        Self::Token { service: service.to_string(), kind: Box::new(self) }
    }

    pub fn layer(&self) -> ErrorLayer {
        match self {
            Self::Lookup(_)
            | Self::Connect(_)
            | Self::TimedOut(..)
            | Self::Closed(_)
            | Self::OtherCluster(_)
            | Self::RateLimited(_)
            | Self::Busy(_)
            | Self::OutcomeUnknown(_) => ErrorLayer::Network,
            Self::WantsTls
            | Self::WantsNoTls
            | Self::WantsSasl(_)
            | Self::WantsNoSasl
            | Self::Http
            | Self::NotKafka(_)
            | Self::ControllerPort
            | Self::Malformed { .. }
            | Self::ReplyTooLarge { .. }
            | Self::NoCommonVersion { .. } => ErrorLayer::Protocol,
            Self::Tls(_) => ErrorLayer::Tls,
            Self::Login(_) => ErrorLayer::Login,
            Self::Token { kind, .. } => kind.layer(),
        }
    }

    /// Whether a cluster that is still starting commonly looks like this.
    pub fn is_retriable(&self) -> bool {
        self.layer() == ErrorLayer::Network && !matches!(self, Self::OtherCluster(_))
    }

    /// Whether nothing at the address has said a word, as when Kafka is away.
    pub fn is_no_contact(&self) -> bool {
        match self {
            Self::Lookup(_) | Self::Connect(_) => true,
            Self::TimedOut(step, _) | Self::Closed(step) => !matches!(step, Step::Request(_)),
            _ => false,
        }
    }

    pub fn is_timeout(&self) -> bool {
        self.time_waited().is_some()
    }

    /// How long the step had been waited for, if this is a timeout.
    pub fn time_waited(&self) -> Option<Duration> {
        match self {
            Self::Token { kind, .. } => kind.time_waited(),
            Self::TimedOut(_, waited) => Some(*waited),
            _ => None,
        }
    }

    pub fn is_rate_limit(&self) -> bool {
        matches!(self, Self::RateLimited(_))
    }

    /// Whether the broker did answer, so that the next request may well be answered too.
    pub fn is_an_answer(&self) -> bool {
        matches!(self, Self::OutcomeUnknown(_))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lookup => f.write_str("the DNS look-up"),
            Self::Connect => f.write_str("the TCP connection attempt"),
            Self::Tls => f.write_str("the TLS handshake"),
            Self::ApiVersions => f.write_str("the first request (ApiVersions)"),
            Self::Request(name) => write!(f, "the {name} request"),
        }
    }
}
