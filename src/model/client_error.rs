//! Why a request got no usable answer, as opposed to an answer about a topic.

use std::fmt;
use std::time::Duration;

use crate::model::{Address, AuthError, BrokerError, TlsError};

#[derive(Clone, Debug)]
pub struct ClientError {
    pub address: Address,
    pub cause: ErrorKind,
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
pub enum ErrorKind {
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
    Tls(TlsError),
    Login(AuthError),
    /// An HTTP status that says to try again.
    Busy(u16),
    /// What went wrong with the service that gives tokens or credentials.
    Token {
        service: String,
        cause: Box<ErrorKind>,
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

impl ErrorKind {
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

impl fmt::Display for ErrorKind {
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

impl fmt::Display for ClientError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.address, self.cause)
    }
}
