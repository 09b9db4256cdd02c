//! The reply path on raw bytes: framing, the guard, the decoder, and what is made of a reply.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::time::Duration;

use bytes::Bytes;
use kafka_protocol::messages as wire;

use super::api::{self, Request};
use super::connection::{Connection, MAX_REPLY_SIZE};
use super::reader;
use crate::check::{Rules, check};
use crate::contract::{Contract, Topic};
use crate::model::{Address, Observation, TopicState};
use crate::report::Outcome;
use crate::report::description::Listing;
use crate::report::text::Paint;
use crate::transport::Timeouts;
use crate::{plan, report};

/// The first byte picks the request, and the second its version.
pub fn reply(bytes: &[u8]) {
    let [kind, version, body @ ..] = bytes else { return };
    match kind % 13 {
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
        _ => drop(judge(*version, body)),
    }
}

fn decoded<R: Request>(version: u8, body: &[u8]) -> Option<R::Reply> {
    let (oldest, newest) = R::VERSIONS;
    api::decode::<R>(Bytes::copy_from_slice(body), oldest + i16::from(version) % (newest - oldest + 1)).ok()
}

fn frame(bytes: &[u8]) {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().build().expect("a runtime with no I/O starts");
    let mut connection = Connection::new(Box::new(tokio::io::join(Cursor::new(bytes.to_vec()), tokio::io::sink())), "");
    let timeouts = Timeouts { request: Duration::from_secs(1), deadline: None, redial: None };
    let _ = runtime.block_on(connection.exchange(&wire::MetadataRequest::default(), 12, MAX_REPLY_SIZE, timeouts));
}

/// A Metadata reply, and behind a mark a DescribeConfigs reply, as far as every report.
fn judge(version: u8, body: &[u8]) -> Option<()> {
    const CONTRACT: &str = "a:2:3:2 consumers=2 access=read local.retention.ms>=1 cleanup.policy=compact x.y<=0.5";
    let configs =
        body.split(|byte| *byte == b'|').nth(1).and_then(|rest| decoded::<wire::DescribeConfigsRequest>(3, rest));
    let mut metadata = decoded::<wire::MetadataRequest>(version, body)?;
    let cluster = reader::cluster(&metadata, Address { host: "b".to_owned(), port: 1 }, version.is_multiple_of(2));
    let mut state = reader::topic_state(metadata.topics.pop()?, &cluster);
    if let (TopicState::Present(present), Some(result)) =
        (&mut state, configs.as_ref().and_then(|all| all.results.first()))
    {
        present.configs = reader::configs(result);
    }
    let contract = Contract { topics: vec![Topic::parse(CONTRACT)?], ..Contract::default() };
    let observation =
        Observation { cluster, topics: vec![state], leader_faults: BTreeMap::new(), unmet_offsets_replicas: None };
    let findings = check(&contract, &Rules::default(), &observation);
    plan::plan(&contract, &findings, observation.cluster.brokers.len());
    let (cluster, names) = (Some(observation.cluster), contract.names().cloned().collect());
    let outcome = Outcome { cluster, names, states: observation.topics, findings, ..Outcome::default() };
    let described = report::description::render(&outcome, Listing::Named);
    let reports = [
        report::text::render(&outcome, Paint::Plain),
        report::json::render(&outcome),
        report::github::render(&outcome),
    ];
    assert!(reports.iter().chain([&described]).all(|text| !text.contains(['\x1b', '\r'])));
    assert!(report::termination::render(&outcome).len() <= 4096);
    Some(())
}
