//! The Kafka client. Wire types never leave this module.

mod api;
mod bootstrap;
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

use bootstrap::Bootstrap;
pub use config::{ClientConfig, Credentials, Password, ScramHash};
pub use connection::MAX_REPLY_SIZE;
use dial::Dialer;
use pool::Pool;
pub use requests::{ConfigQuery, LeaderAnswer, Scope, TopicPartitions, Unserved, Validator, Writer};
#[cfg(feature = "cli")]
pub use smoke::SmokeClient;

use crate::auth::TokenCache;
use crate::model::Address;
use crate::transport::Timeouts;

/// Connections to one cluster. Its own methods only read; changes need a `Writer`.
pub struct Client {
    pool: Pool,
    bootstrap: Bootstrap,
}

impl Client {
    /// Opens no connection yet.
    pub async fn new(config: &ClientConfig, tokens: Arc<TokenCache>, timeouts: Timeouts) -> Self {
        let dialer = Dialer::new(config, tokens, timeouts).await;
        Self { pool: Pool::new(dialer), bootstrap: Bootstrap::new(config.bootstrap.clone()) }
    }

    /// Whether a connection to this address is open now, in use or idle.
    pub fn is_connected(&self, address: &Address) -> bool {
        self.pool.is_connected(address)
    }

    pub fn timeouts(&self) -> Timeouts {
        self.pool.timeouts()
    }
}
