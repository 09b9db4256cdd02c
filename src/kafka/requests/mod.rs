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
pub use offsets::{LeaderAnswer, TopicPartitions, Unserved};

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

/// Two such reads that do not depend on each other. The first answer stands even if the second fails.
struct Both<A, B>(IfOffered<A>, IfOffered<B>);

impl<A: ReadRequest, B: ReadRequest> Exchange for Both<A, B> {
    type Answer = (Option<A::Reply>, Result<Option<B::Reply>, ErrorKind>);

    async fn run(&self, connection: &mut Connection) -> Result<Self::Answer, ErrorKind> {
        let Self(first, second) = self;
        if connection.version::<A>().is_err() || connection.version::<B>().is_err() {
            return Ok((first.run(connection).await?, second.run(connection).await));
        }
        let (first_reply, second_reply) = connection.read_both(&first.0, &second.0).await?;
        Ok((Some(first_reply), second_reply.map(Some)))
    }
}
