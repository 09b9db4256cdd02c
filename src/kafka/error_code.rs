//! The error codes that have a meaning of their own here.

use kafka_protocol::ResponseError;

use crate::model::BrokerError;
use crate::text::clipped;

pub const UNKNOWN_ERROR: i16 = -1;
pub const UNKNOWN_TOPIC: i16 = 3;
pub const LEADER_NOT_AVAILABLE: i16 = 5;
pub const TIMED_OUT: i16 = 7;
pub const REPLICA_NOT_AVAILABLE: i16 = 9;
pub const COORDINATOR_NOT_AVAILABLE: i16 = 15;
pub const NOT_COORDINATOR: i16 = 16;
pub const TOPIC_DENIED: i16 = 29;
pub const GROUP_DENIED: i16 = 30;
pub const UNSUPPORTED_MECHANISM: i16 = 33;
pub const ILLEGAL_SASL_STATE: i16 = 34;
pub const UNSUPPORTED_VERSION: i16 = 35;
pub const TOPIC_EXISTS: i16 = 36;
pub const NOT_CONTROLLER: i16 = 41;
pub const TRANSACTIONAL_ID_DENIED: i16 = 53;
pub const REASSIGNING: i16 = 60;
pub const LISTENER_NOT_FOUND: i16 = 72;
pub const OFFSET_NOT_AVAILABLE: i16 = 78;
pub const QUOTA_EXCEEDED: i16 = 89;
pub const UNKNOWN_TOPIC_ID: i16 = 100;
pub const TRANSACTIONAL_ID_NOT_FOUND: i16 = 105;

/// An error with the broker's message, or else with the code's name.
pub fn broker_error(code: i16, message: Option<&str>) -> BrokerError {
    let known = ResponseError::try_from_code(code);
    let text = match message.map(str::trim) {
        Some(message) if !message.is_empty() => clipped(message, 500),
        _ => known.map_or_else(String::new, |error| error.to_string()),
    };
    BrokerError { code, text, is_retriable: known.is_some_and(|error| error.is_retriable()) }
}
