//! Every request that the gate can send: its key, the versions it speaks, and its reply's layout.

use bytes::{Buf, Bytes};
use kafka_protocol::messages as wire;
use kafka_protocol::messages::metadata_request::MetadataRequestTopic;
use kafka_protocol::protocol::{Decodable, Encodable, HeaderVersion, StrBytes};

use super::guard::Field::{self, Blob, Fixed, List, Name, Rows, Since, Tag, Text, Until};
use super::guard::Walk;
use crate::model::{ErrorKind, TopicName};

pub trait Request: Encodable + HeaderVersion + Send + Sync {
    const NAME: &str;
    const KEY: i16;
    /// The oldest and the newest version that the gate speaks.
    const VERSIONS: (i16, i16);
    const REPLY_LAYOUT: &[Field];
    type Reply: Decodable + HeaderVersion + Send;
}

/// A request that cannot change a cluster, and so may be sent in any mode, and sent twice.
pub trait ReadRequest: Request {}

impl ReadRequest for wire::ApiVersionsRequest {}
impl ReadRequest for wire::SaslHandshakeRequest {}
impl ReadRequest for wire::SaslAuthenticateRequest {}
impl ReadRequest for wire::MetadataRequest {}
impl ReadRequest for wire::DescribeConfigsRequest {}
impl ReadRequest for wire::ListOffsetsRequest {}
impl ReadRequest for wire::FetchRequest {}
impl ReadRequest for wire::DescribeGroupsRequest {}
impl ReadRequest for wire::DescribeTransactionsRequest {}
impl ReadRequest for wire::DescribeClusterRequest {}

/// A request that changes a cluster unless it is marked validate-only.
pub trait Validatable: Request {
    fn validate_only(self) -> Self;
}

impl Validatable for wire::CreateTopicsRequest {
    fn validate_only(self) -> Self {
        self.with_validate_only(true)
    }
}

impl Validatable for wire::CreatePartitionsRequest {
    fn validate_only(self) -> Self {
        self.with_validate_only(true)
    }
}

impl Validatable for wire::IncrementalAlterConfigsRequest {
    fn validate_only(self) -> Self {
        self.with_validate_only(true)
    }
}

macro_rules! request {
    ($name:literal = $key:literal, $versions:expr, $request:ident -> $reply:ident, $layout:expr) => {
        impl Request for wire::$request {
            const NAME: &str = $name;
            const KEY: i16 = $key;
            const VERSIONS: (i16, i16) = $versions;
            const REPLY_LAYOUT: &[Field] = $layout;
            type Reply = wire::$reply;
        }
    };
}

const I8: Field = Fixed(1);
const I16: Field = Fixed(2);
const I32: Field = Fixed(4);
const I64: Field = Fixed(8);
const UUID: Field = Fixed(16);
const FEATURES: Field = Rows(&[Text, I16, I16]);

// Not version 4: Event Hubs resets the connection on it.
request!("ApiVersions" = 18, (0, 3), ApiVersionsRequest -> ApiVersionsResponse, &[
    I16,
    Rows(&[I16, I16, I16]),
    Since(1, &I32),
    Tag(0, &FEATURES), Tag(1, &I64), Tag(2, &FEATURES), Tag(3, &I8),
]);

// Below version 4 the request cannot turn auto-creation off.
request!("Metadata" = 3, (4, 12), MetadataRequest -> MetadataResponse, &[
    I32,
    Rows(&[I32, Text, I32, Text]),
    Text,
    I32,
    Rows(&[
        I16, Name, Since(10, &UUID), I8,
        Rows(&[I16, I32, I32, Since(7, &I32), List(&I32), List(&I32), Since(5, &List(&I32))]),
        Since(8, &I32),
    ]),
    Since(8, &Until(10, &I32)),
]);

request!("DescribeConfigs" = 32, (1, 4), DescribeConfigsRequest -> DescribeConfigsResponse, &[
    I32,
    Rows(&[
        I16, Text, I8, Text,
        Rows(&[Text, Text, I8, I8, I8, Rows(&[Text, Text, I8]), Since(3, &I8), Since(3, &Text)]),
    ]),
]);

request!("ListOffsets" = 2, (1, 7), ListOffsetsRequest -> ListOffsetsResponse, &[
    Since(2, &I32),
    Rows(&[Text, Rows(&[I32, I16, I64, I64, Since(4, &I32)])]),
]);

// Version 10 brings zstd. From version 13 on, a topic is named by its id.
request!("Fetch" = 1, (4, 11), FetchRequest -> FetchResponse, &[
    I32, Since(7, &I16), Since(7, &I32),
    Rows(&[Text, Rows(&[I32, I16, I64, I64, Since(5, &I64), Rows(&[I64, I64]), Since(11, &I32), Blob])]),
]);

// Version 3 brings the authorized operations. From version 6 on, a group that was never used has none.
request!("DescribeGroups" = 15, (3, 5), DescribeGroupsRequest -> DescribeGroupsResponse, &[
    I32,
    Rows(&[I16, Text, Text, Text, Text, Rows(&[Text, Since(4, &Text), Text, Text, Blob, Blob]), I32]),
]);

request!("DescribeTransactions" = 65, (0, 0), DescribeTransactionsRequest -> DescribeTransactionsResponse, &[
    I32,
    Rows(&[I16, Text, Text, I32, I64, I64, I16, Rows(&[Text, List(&I32)])]),
]);

request!("DescribeCluster" = 60, (0, 0), DescribeClusterRequest -> DescribeClusterResponse, &[
    I32, I16, Text, Text, I32, Rows(&[I32, Text, I32, Text]), I32,
]);

// Not a read: it makes the broker create the internal topic.
request!("FindCoordinator" = 10, (1, 3), FindCoordinatorRequest -> FindCoordinatorResponse, &[
    I32, I16, Text, I32, Text, I32,
]);

request!("CreateTopics" = 19, (2, 7), CreateTopicsRequest -> CreateTopicsResponse, &[
    I32,
    Rows(&[
        Text, Since(7, &UUID), I16, Text, Tag(0, &I16),
        Since(5, &I32), Since(5, &I16), Since(5, &Rows(&[Text, Text, I8, I8, I8])),
    ]),
]);

request!("CreatePartitions" = 37, (0, 3), CreatePartitionsRequest -> CreatePartitionsResponse, &[
    I32,
    Rows(&[Text, I16, Text]),
]);

request!("IncrementalAlterConfigs" = 44, (0, 1), IncrementalAlterConfigsRequest -> IncrementalAlterConfigsResponse, &[
    I32,
    Rows(&[I16, Text, I8, Text]),
]);

request!("DeleteTopics" = 20, (1, 5), DeleteTopicsRequest -> DeleteTopicsResponse, &[
    I32,
    Rows(&[Text, I16, Since(5, &Text)]),
]);

request!("SaslHandshake" = 17, (1, 1), SaslHandshakeRequest -> SaslHandshakeResponse, &[I16, List(&Text)]);

request!("SaslAuthenticate" = 36, (0, 2), SaslAuthenticateRequest -> SaslAuthenticateResponse, &[
    I16, Text, Blob, Since(1, &I64),
]);

/// Asks for the named topics, or with `None` for all.
///
/// This is the only place that builds the request, whose default would create every topic that it names.
pub fn metadata_request(names: Option<&[TopicName]>) -> wire::MetadataRequest {
    let topic = |name: &TopicName| MetadataRequestTopic::default().with_name(Some(wire_text(name.as_str()).into()));
    let topics = names.map(|names| names.iter().map(topic).collect());
    wire::MetadataRequest::default().with_allow_auto_topic_creation(false).with_topics(topics)
}

pub fn wire_text(text: &str) -> StrBytes {
    StrBytes::from_string(text.to_owned())
}

pub fn malformed<R: Request>(why: impl ToString) -> ErrorKind {
    ErrorKind::Malformed { request: R::NAME, why: why.to_string() }
}

/// Walks what follows the correlation id. Gives the size of the rest of the header, and the names.
fn walk<R: Request>(frame: &[u8], version: i16) -> Result<(usize, Vec<&[u8]>), ErrorKind> {
    let mut header = Walk::new(frame, version, R::Reply::header_version(version) >= 1);
    header.structure(&[]).map_err(malformed::<R>)?;
    let header_size = frame.len() - header.remaining();
    let mut body = Walk::new(&frame[header_size..], version, R::header_version(version) >= 2);
    body.structure(R::REPLY_LAYOUT).map_err(malformed::<R>)?;
    Ok((header_size, body.into_names()))
}

/// The only way from a peer's bytes to a reply.
pub fn decode<R: Request>(mut frame: Bytes, version: i16) -> Result<R::Reply, ErrorKind> {
    let (header_size, _) = walk::<R>(&frame, version)?;
    frame.advance(header_size);
    R::Reply::decode(&mut frame, version).map_err(malformed::<R>)
}

/// The topic names in a Metadata reply, without the cost of decoding every partition of the cluster.
pub fn topic_names(frame: &[u8], version: i16) -> Result<Vec<String>, ErrorKind> {
    let (_, names) = walk::<wire::MetadataRequest>(frame, version)?;
    Ok(names.into_iter().map(|name| String::from_utf8_lossy(name).into_owned()).collect())
}
