//! Why a request got no usable answer, as opposed to an answer about a topic.

use std::fmt;
use std::time::Duration;

use crate::cluster::{Address, BrokerError};
use crate::finding::Code;
use crate::refusal::{LoginRefusal, TlsRefusal};

#[derive(Clone, Debug)]
pub struct Fault {
    pub address: Address,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Lookup,
    Connect,
    Tls,
    /// The first request on a connection, which shows whether the peer speaks Kafka at all.
    Greeting,
    Request(&'static str),
}

#[derive(Clone, Debug)]
pub enum Cause {
    Lookup(String),
    Connect(String),
    Silent(Step, Duration),
    Closed(Step),
    OtherCluster(Option<String>),
    /// The broker answered a change without saying whether it was made.
    Undecided(BrokerError),
    WantsTls,
    WantsNoTls,
    WantsNoSasl,
    Tls(TlsRefusal),
    Login(LoginRefusal),
    /// An HTTP status that says to try again.
    Busy(u16),
    /// What went wrong with the service that gives tokens or credentials.
    Token {
        service: String,
        cause: Box<Cause>,
    },
    /// With the mechanisms that the listener offers.
    WantsSasl(Vec<String>),
    Http,
    NotKafka([u8; 4]),
    ControllerPort,
    Malformed {
        request: &'static str,
        why: String,
    },
    NoCommonVersion {
        request: &'static str,
        offered: Option<(i16, i16)>,
        spoken: (i16, i16),
    },
}

impl Cause {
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

    pub fn of_token_service(self, service: impl ToString) -> Self {
        Self::Token { service: service.to_string(), cause: Box::new(self) }
    }

    pub fn is_silence(&self) -> bool {
        match self {
            Self::Token { cause, .. } => cause.is_silence(),
            other => matches!(other, Self::Silent(..)),
        }
    }

    pub fn is_an_answer(&self) -> bool {
        matches!(self, Self::Undecided(_))
    }

    /// Whether a cluster that is still starting commonly looks like this.
    pub fn may_heal(&self) -> bool {
        self.code() == Code::Unreachable && !matches!(self, Self::OtherCluster(_))
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lookup => f.write_str("the DNS look-up"),
            Self::Connect => f.write_str("the TCP connection attempt"),
            Self::Tls => f.write_str("the TLS handshake"),
            Self::Greeting => f.write_str("the first request (ApiVersions)"),
            Self::Request(name) => write!(f, "the {name} request"),
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Lookup(why) => write!(f, "the DNS look-up failed: {why}"),
            Self::Connect(why) => write!(f, "no TCP connection: {why}"),
            Self::Silent(step, waited) => write!(f, "no answer to {step} in {:.1}s", waited.as_secs_f64()),
            Self::Closed(step) => write!(f, "the connection was closed during {step}"),
            Self::OtherCluster(id) => {
                write!(f, "another cluster answers there ({})", id.as_deref().unwrap_or("with no id"))
            }
            Self::Undecided(error) => write!(f, "the broker did not say whether a change was made: {error}"),
            Self::WantsTls => f.write_str("this port speaks TLS, and the gate spoke plaintext"),
            Self::WantsNoTls => f.write_str("this port does not speak TLS"),
            Self::WantsNoSasl => f.write_str("this port takes no SASL login, and one is set"),
            Self::Tls(refusal) => write!(f, "TLS failed: {refusal}"),
            Self::Login(refusal) => write!(f, "the login failed: {refusal}"),
            Self::Busy(status) => write!(f, "it answered HTTP {status}"),
            Self::Token { service, cause } => write!(f, "no token from {service}: {cause}"),
            Self::WantsSasl(offered) => {
                write!(f, "this port needs a SASL login ({}), and none is set", offered.join(", "))
            }
            Self::Http => f.write_str("this port speaks HTTP, not Kafka"),
            Self::NotKafka(first) => {
                write!(f, "this port does not speak Kafka: its answer began \"{}\"", first.escape_ascii())
            }
            Self::ControllerPort => f.write_str("this is a KRaft controller's port, not a broker's"),
            Self::Malformed { request, why } => write!(f, "the reply to {request} is not valid: {why}"),
            Self::NoCommonVersion { request, offered: None, .. } => {
                write!(f, "the broker does not offer {request}")
            }
            Self::NoCommonVersion { request, offered: Some((min, max)), spoken: (low, high) } => {
                write!(f, "the broker offers {request} versions {min} to {max}, and the gate needs {low} to {high}")
            }
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.address, self.cause)
    }
}
