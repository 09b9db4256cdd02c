//! The Kafka client. Wire types never leave this module.

mod api;
mod config;
mod connection;
mod dial;
mod error_code;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod guard;
#[cfg(test)]
mod layout_tests;
mod pending_dial;
mod pool;
mod records;
mod requests;
pub mod sasl;
mod slots;
#[cfg(feature = "cli")]
mod smoke;

use std::sync::Arc;

pub use config::{ClientConfig, Credentials, Password, ScramHash};
pub use connection::MAX_REPLY_SIZE;
use dial::Dialer;
use pool::Pool;
pub use requests::{ConfigQuery, Scope, TopicPartitions, Unserved, Validator, Writer};
#[cfg(feature = "cli")]
pub use smoke::SmokeClient;

use crate::auth::TokenCache;
use crate::model::Address;
use crate::transport::Timeouts;

/// Connections to one cluster. Its own methods only read; changes need a `Writer`.
pub struct Client {
    pool: Pool,
}

impl Client {
    /// Opens no connection yet.
    pub async fn new(config: &ClientConfig, tokens: Arc<TokenCache>, timeouts: Timeouts) -> Self {
        Self { pool: Pool::new(config.bootstrap.clone(), Dialer::new(config, tokens, timeouts).await) }
    }

    /// Whether a connection to this address is open now, in use or idle.
    pub fn is_connected(&self, address: &Address) -> bool {
        self.pool.is_connected(address)
    }

    pub fn timeouts(&self) -> Timeouts {
        self.pool.timeouts()
    }
}
