//! A broker that describes a cluster too large to start. It answers ApiVersions, Metadata and DescribeConfigs.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};

use bytes::Bytes;
use kafka_protocol::messages::api_versions_response::ApiVersion;
use kafka_protocol::messages::describe_configs_response::{DescribeConfigsResourceResult, DescribeConfigsResult};
use kafka_protocol::messages::metadata_response::{
    MetadataResponseBroker, MetadataResponsePartition, MetadataResponseTopic,
};
use kafka_protocol::messages::{
    ApiKey, ApiVersionsResponse, BrokerId, DescribeConfigsRequest, DescribeConfigsResponse, MetadataRequest,
    MetadataResponse, RequestHeader, ResponseHeader, TopicName,
};
use kafka_protocol::protocol::{Decodable, Encodable};

use crate::support::proxy::framed;
use crate::support::servers::{ClosedPort, Server};

const UNKNOWN_TOPIC: i16 = 3;

pub struct FakeCluster {
    /// Sorted.
    topics: Vec<String>,
    partitions: i32,
    /// The advertised address of each broker.
    brokers: Vec<ClosedPort>,
}

impl FakeCluster {
    pub fn serve(mut topics: Vec<String>, partitions: i32, brokers: usize) -> Server {
        topics.sort();
        let cluster = Self { topics, partitions, brokers: (0..brokers).map(|_| ClosedPort::new()).collect() };
        Server::start(move |mut client| while cluster.answer(&mut client).is_ok() {})
    }

    fn answer(&self, client: &mut TcpStream) -> io::Result<()> {
        let mut size = [0; 4];
        client.read_exact(&mut size)?;
        let mut frame = vec![0; u32::from_be_bytes(size) as usize];
        client.read_exact(&mut frame)?;
        let key = ApiKey::try_from(i16::from_be_bytes([frame[0], frame[1]])).unwrap();
        let version = i16::from_be_bytes([frame[2], frame[3]]);
        let mut body = Bytes::from(frame);
        let request = RequestHeader::decode(&mut body, key.request_header_version(version)).unwrap();

        let mut reply = Vec::new();
        let header = ResponseHeader::default().with_correlation_id(request.correlation_id);
        header.encode(&mut reply, key.response_header_version(version)).unwrap();
        let encoded = match key {
            ApiKey::ApiVersions => versions().encode(&mut reply, version),
            ApiKey::Metadata => {
                self.metadata(MetadataRequest::decode(&mut body, version).unwrap()).encode(&mut reply, version)
            }
            ApiKey::DescribeConfigs => {
                configs(DescribeConfigsRequest::decode(&mut body, version).unwrap()).encode(&mut reply, version)
            }
            other => panic!("{other:?} was not offered"),
        };
        encoded.unwrap();
        client.write_all(&framed(&reply))
    }

    fn metadata(&self, request: MetadataRequest) -> MetadataResponse {
        let names: Vec<_> = match request.topics {
            Some(asked) => asked.into_iter().filter_map(|topic| topic.name).collect(),
            None => self.topics.iter().map(|name| TopicName(name.clone().into())).collect(),
        };
        let brokers = (0..).zip(&self.brokers).map(|(id, closed)| {
            let port = closed.address.parse::<SocketAddr>().unwrap().port();
            MetadataResponseBroker::default()
                .with_node_id(BrokerId(id))
                .with_host("127.0.0.1".into())
                .with_port(port.into())
        });
        MetadataResponse::default()
            .with_cluster_id(Some("fake".into()))
            .with_controller_id(BrokerId(0))
            .with_brokers(brokers.collect())
            .with_topics(names.into_iter().map(|name| self.topic(name)).collect())
    }

    fn topic(&self, name: TopicName) -> MetadataResponseTopic {
        let exists = self.topics.binary_search(&name.to_string()).is_ok();
        let topic = MetadataResponseTopic::default().with_name(Some(name));
        if !exists {
            return topic.with_error_code(UNKNOWN_TOPIC);
        }
        let brokers = self.brokers.len() as i32;
        let partitions = (0..self.partitions).map(|index| {
            let replicas: Vec<_> = (index..index + 3).map(|id| BrokerId(id % brokers)).collect();
            MetadataResponsePartition::default()
                .with_partition_index(index)
                .with_leader_id(replicas[0])
                .with_isr_nodes(replicas.clone())
                .with_replica_nodes(replicas)
        });
        topic.with_partitions(partitions.collect())
    }
}

fn versions() -> ApiVersionsResponse {
    let offer = |key: ApiKey, newest| ApiVersion::default().with_api_key(key as i16).with_max_version(newest);
    let offered = vec![offer(ApiKey::ApiVersions, 3), offer(ApiKey::Metadata, 12), offer(ApiKey::DescribeConfigs, 4)];
    ApiVersionsResponse::default().with_api_keys(offered)
}

fn configs(request: DescribeConfigsRequest) -> DescribeConfigsResponse {
    let min_isr =
        DescribeConfigsResourceResult::default().with_name("min.insync.replicas".into()).with_value(Some("1".into()));
    let results = request.resources.into_iter().map(|resource| {
        DescribeConfigsResult::default()
            .with_resource_type(resource.resource_type)
            .with_resource_name(resource.resource_name)
            .with_configs(vec![min_isr.clone()])
    });
    DescribeConfigsResponse::default().with_results(results.collect())
}
