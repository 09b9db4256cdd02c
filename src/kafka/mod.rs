//! The Kafka client. Wire types never leave this module.

mod api;
mod connection;
mod dial;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod guard;
#[cfg(test)]
mod layout_tests;
mod pool;
mod reader;
pub mod sasl;
mod writer;

pub use reader::{ConfigQuery, Led, Reader, Scope};
pub use writer::{Validator, Writer};

use std::rc::Rc;

use crate::auth::Tokens;
use crate::model::{Address, BrokerError, Caller};
use crate::transport::tls::Tls;

/// Where the cluster is, and how to present ourselves to it.
#[derive(Default)]
pub struct Endpoint {
    pub bootstrap: Vec<Address>,
    pub client_id: String,
    pub tls: Option<Tls>,
    pub login: Option<sasl::Login>,
    pub caller: Caller,
}

impl Endpoint {
    pub fn tokens(&mut self) -> Option<&mut Rc<Tokens>> {
        match &mut self.login.as_mut()?.method {
            sasl::Method::Bearer { tokens, .. } => Some(tokens),
            _ => None,
        }
    }
}

/// The error codes that have a meaning of their own here.
mod code {
    pub const UNKNOWN_ERROR: i16 = -1;
    pub const UNKNOWN_TOPIC: i16 = 3;
    pub const LEADER_NOT_AVAILABLE: i16 = 5;
    pub const TIMED_OUT: i16 = 7;
    pub const REPLICA_NOT_AVAILABLE: i16 = 9;
    pub const TOPIC_DENIED: i16 = 29;
    pub const UNSUPPORTED_MECHANISM: i16 = 33;
    pub const ILLEGAL_SASL_STATE: i16 = 34;
    pub const UNSUPPORTED_VERSION: i16 = 35;
    pub const TOPIC_EXISTS: i16 = 36;
    pub const INVALID_PARTITIONS: i16 = 37;
    pub const TOO_FEW_BROKERS: i16 = 38;
    pub const NOT_CONTROLLER: i16 = 41;
    pub const REASSIGNING: i16 = 60;
    pub const LISTENER_NOT_FOUND: i16 = 72;
    pub const OFFSET_NOT_AVAILABLE: i16 = 78;
    pub const UNKNOWN_TOPIC_ID: i16 = 100;
}

fn broker_error(code: i16, message: Option<&str>) -> BrokerError {
    let known = kafka_protocol::ResponseError::try_from_code(code);
    let text = match message.map(str::trim).filter(|message| !message.is_empty()) {
        Some(message) => crate::text::clipped(message, 500),
        None => known.map_or_else(String::new, |error| error.to_string()),
    };
    BrokerError { code, text, is_retriable: known.is_some_and(|error| error.is_retriable()) }
}

fn wire_text(text: &str) -> kafka_protocol::protocol::StrBytes {
    kafka_protocol::protocol::StrBytes::from_string(text.to_owned())
}
