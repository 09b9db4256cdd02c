//! What the gate asks of a cluster, with the answers as plain data. Only `changes` can alter one.

mod changes;
pub mod configs;
mod coordinators;
mod describe_cluster;
mod fetch;
pub mod metadata;
mod offsets;

pub use changes::{Validator, Writer};
pub use configs::ConfigQuery;
pub use metadata::Scope;
pub use offsets::{TopicPartitions, Unserved};

use super::api::ReadRequest;
use super::connection::Connection;
use super::pool::Exchange;
use crate::model::ErrorKind;

/// A read that a broker may not offer. The answer is then `None`.
struct IfOffered<R>(R);

impl<R: ReadRequest> Exchange for IfOffered<R> {
    type Answer = Option<R::Reply>;

    async fn run(&self, connection: &mut Connection) -> Result<Self::Answer, ErrorKind> {
        if connection.version::<R>().is_err() {
            return Ok(None);
        }
        connection.read(&self.0).await.map(Some)
    }
}
