//! The reply path on raw bytes: framing, the guard, the decoder, and what is made of a reply.

use std::collections::HashMap;
use std::io::Cursor;
use std::time::Duration;

use bytes::Bytes;
use kafka_protocol::messages as wire;

use super::api::{self, Request};
use super::connection::{Connection, MAX_REPLY_SIZE};
use super::records::NewestKeys;
use super::requests::{configs, metadata};
use crate::model::Address;
use crate::model::{Observation, TopicName, TopicState};
use crate::transport::Timeouts;

/// The first byte picks the request, and the second its version.
/// Returns what a Metadata reply says of its last topic, under the name `a`.
pub fn reply(bytes: &[u8]) -> Option<Observation> {
    let [kind, version, body @ ..] = bytes else { return None };
    match kind % 18 {
        0 => drop(decoded::<wire::ApiVersionsRequest>(*version, body)),
        1 => drop(decoded::<wire::ListOffsetsRequest>(*version, body)),
        2 => drop(decoded::<wire::CreateTopicsRequest>(*version, body)),
        3 => drop(decoded::<wire::CreatePartitionsRequest>(*version, body)),
        4 => drop(decoded::<wire::IncrementalAlterConfigsRequest>(*version, body)),
        5 => drop(decoded::<wire::DeleteTopicsRequest>(*version, body)),
        6 => drop(decoded::<wire::SaslHandshakeRequest>(*version, body)),
        7 => drop(decoded::<wire::SaslAuthenticateRequest>(*version, body)),
        8 => drop(decoded::<wire::DescribeConfigsRequest>(*version, body)),
        9 => drop(api::topic_names(body, 12)),
        10 => frame(body),
        11 => drop(decoded::<wire::DescribeGroupsRequest>(*version, body)),
        12 => drop(decoded::<wire::DescribeTransactionsRequest>(*version, body)),
        13 => drop(decoded::<wire::DescribeClusterRequest>(*version, body)),
        14 => drop(decoded::<wire::FindCoordinatorRequest>(*version, body)),
        15 => drop(decoded::<wire::FetchRequest>(*version, body)),
        _ => return observation(*version, body),
    }
    None
}

/// Reads the bytes as a partition's batches. Then the first two pick a codec and a count, and the rest is read as
/// the records of a batch with a valid checksum, which random bytes would never have.
pub fn batches(bytes: &[u8]) {
    let _ = NewestKeys::new(0..100, 10).add(bytes, true);
    if let [codec, count, records @ ..] = bytes {
        let _ = NewestKeys::new(0..5, 10).add(&sealed_batch(0, i16::from(codec % 5), i32::from(*count), records), true);
    }
}

/// A batch with a valid header and checksum round any bytes.
pub fn sealed_batch(base_offset: i64, attributes: i16, count: i32, records: &[u8]) -> Vec<u8> {
    let last_offset_delta = (count - 1).max(0).to_be_bytes();
    let checked = [&attributes.to_be_bytes()[..], &last_offset_delta, &[0; 30], &count.to_be_bytes(), records].concat();
    let (length, checksum) = (checked.len() as u32 + 9, crc32c::crc32c(&checked));
    [&base_offset.to_be_bytes()[..], &length.to_be_bytes(), &[0, 0, 0, 0, 2], &checksum.to_be_bytes(), &checked]
        .concat()
}

fn decoded<R: Request>(version: u8, body: &[u8]) -> Option<R::Reply> {
    let (oldest, newest) = R::VERSIONS;
    api::decode::<R>(Bytes::copy_from_slice(body), oldest + i16::from(version) % (newest - oldest + 1)).ok()
}

fn frame(bytes: &[u8]) {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().build().expect("a runtime with no I/O starts");
    let timeouts = Timeouts { request: Duration::from_secs(1), deadline: None, redial: None };
    let stream = tokio::io::join(Cursor::new(bytes.to_vec()), tokio::io::sink());
    let mut connection = Connection::new(Box::new(stream), Address { host: String::new(), port: 0 }, "", timeouts);
    let _ = runtime.block_on(connection.read_raw(&api::metadata_request(None), 12, MAX_REPLY_SIZE));
}

/// Reads a Metadata reply, and behind a mark a DescribeConfigs reply.
fn observation(version: u8, body: &[u8]) -> Option<Observation> {
    let mut reply = decoded::<wire::MetadataRequest>(version, body)?;
    let cluster = metadata::cluster(&reply, Address { host: "b".to_owned(), port: 1 }, version.is_multiple_of(2));
    let mut state = metadata::topic_state(reply.topics.pop()?, &cluster);
    if let TopicState::Present(description) = &mut state
        && let Some(rest) = body.split(|byte| *byte == b'|').nth(1)
        && let Some(reply) = decoded::<wire::DescribeConfigsRequest>(3, rest)
        && let Some(result) = reply.results.first()
    {
        description.configs = configs::configs(result);
    }
    Some(Observation::new(cluster, HashMap::from([(TopicName::new("a").ok()?, state)])))
}
