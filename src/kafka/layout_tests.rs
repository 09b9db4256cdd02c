//! Each reply layout against the encoder: a full reply at every version is walked exactly to its end.

use kafka_protocol::messages::{self as wire, BrokerId};
use kafka_protocol::protocol::{Encodable, StrBytes};

use super::api::Request;
use super::guard::Walk;

fn text() -> StrBytes {
    StrBytes::from_static_str("some text")
}

/// Two items for a list that exists at this version, else none.
fn two_if<T: Clone>(exists: bool, item: T) -> Vec<T> {
    if exists { vec![item; 2] } else { Vec::new() }
}

#[track_caller]
fn assert_walked<R: Request<Reply: Encodable>>(reply_at: impl Fn(i16) -> R::Reply) {
    for version in R::VERSIONS.0..=R::VERSIONS.1 {
        let mut bytes = Vec::new();
        reply_at(version).encode(&mut bytes, version).unwrap();
        let walk = |bytes: &[u8]| {
            let mut walk = Walk::new(bytes, version, R::header_version(version) >= 2);
            walk.structure(R::REPLY_LAYOUT).map(|()| walk.remaining())
        };
        assert_eq!(walk(&bytes), Ok(0), "{} v{version}", R::NAME);
        for end in 0..bytes.len() {
            assert!(walk(&bytes[..end]).is_err(), "{} v{version}, cut at {end}", R::NAME);
        }
    }
}

#[test]
fn replies_that_open_a_connection() {
    use wire::api_versions_response::{ApiVersion, FinalizedFeatureKey, SupportedFeatureKey};
    assert_walked::<wire::ApiVersionsRequest>(|version| {
        wire::ApiVersionsResponse::default()
            .with_api_keys(vec![ApiVersion::default(); 2])
            .with_supported_features(two_if(version >= 3, SupportedFeatureKey::default().with_name(text())))
            .with_finalized_features(two_if(version >= 3, FinalizedFeatureKey::default().with_name(text())))
            .with_finalized_features_epoch(if version >= 3 { 7 } else { -1 })
            .with_zk_migration_ready(version >= 3)
    });
    assert_walked::<wire::SaslHandshakeRequest>(|_| {
        wire::SaslHandshakeResponse::default().with_mechanisms(vec![text(); 2])
    });
    assert_walked::<wire::SaslAuthenticateRequest>(|_| {
        wire::SaslAuthenticateResponse::default().with_error_message(Some(text())).with_auth_bytes("bytes".into())
    });
}

#[test]
fn metadata() {
    use wire::metadata_response::{MetadataResponseBroker, MetadataResponsePartition, MetadataResponseTopic};
    assert_walked::<wire::MetadataRequest>(|version| {
        let broker = MetadataResponseBroker::default().with_host(text()).with_rack(Some(text()));
        let partition = MetadataResponsePartition::default()
            .with_replica_nodes(vec![BrokerId(1); 3])
            .with_isr_nodes(vec![BrokerId(1); 2])
            .with_offline_replicas(two_if(version >= 5, BrokerId(1)));
        let topic = MetadataResponseTopic::default().with_name(Some(text().into())).with_partitions(vec![partition; 2]);
        wire::MetadataResponse::default()
            .with_brokers(vec![broker; 2])
            .with_cluster_id(Some(text()))
            .with_topics(vec![topic; 2])
    });
}

#[test]
fn describe_configs() {
    use wire::describe_configs_response::{
        DescribeConfigsResourceResult, DescribeConfigsResult, DescribeConfigsSynonym,
    };
    assert_walked::<wire::DescribeConfigsRequest>(|_| {
        let synonym = DescribeConfigsSynonym::default().with_name(text()).with_value(Some(text()));
        let config = DescribeConfigsResourceResult::default()
            .with_name(text())
            .with_value(Some(text()))
            .with_synonyms(vec![synonym; 2])
            .with_documentation(Some(text()));
        let result = DescribeConfigsResult::default()
            .with_error_message(Some(text()))
            .with_resource_name(text())
            .with_configs(vec![config; 2]);
        wire::DescribeConfigsResponse::default().with_results(vec![result; 2])
    });
}

#[test]
fn list_offsets() {
    use wire::list_offsets_response::{ListOffsetsPartitionResponse, ListOffsetsTopicResponse};
    assert_walked::<wire::ListOffsetsRequest>(|_| {
        let partitions = vec![ListOffsetsPartitionResponse::default(); 2];
        let topic = ListOffsetsTopicResponse::default().with_name(text().into()).with_partitions(partitions);
        wire::ListOffsetsResponse::default().with_topics(vec![topic; 2])
    });
}

#[test]
fn replies_to_changes() {
    use wire::create_partitions_response::CreatePartitionsTopicResult;
    use wire::create_topics_response::{CreatableTopicConfigs, CreatableTopicResult};
    use wire::delete_topics_response::DeletableTopicResult;
    use wire::incremental_alter_configs_response::AlterConfigsResourceResponse;
    assert_walked::<wire::CreateTopicsRequest>(|version| {
        let config = CreatableTopicConfigs::default().with_name(text()).with_value(Some(text()));
        let topic = CreatableTopicResult::default()
            .with_name(text().into())
            .with_error_message(Some(text()))
            .with_topic_config_error_code(29)
            .with_configs(Some(two_if(version >= 5, config)));
        wire::CreateTopicsResponse::default().with_topics(vec![topic; 2])
    });
    assert_walked::<wire::CreatePartitionsRequest>(|_| {
        let result = CreatePartitionsTopicResult::default().with_name(text().into()).with_error_message(Some(text()));
        wire::CreatePartitionsResponse::default().with_results(vec![result; 2])
    });
    assert_walked::<wire::IncrementalAlterConfigsRequest>(|_| {
        let result = AlterConfigsResourceResponse::default().with_resource_name(text());
        let results = vec![result.with_error_message(Some(text())); 2];
        wire::IncrementalAlterConfigsResponse::default().with_responses(results)
    });
    assert_walked::<wire::DeleteTopicsRequest>(|_| {
        let result = DeletableTopicResult::default().with_name(Some(text().into())).with_error_message(Some(text()));
        wire::DeleteTopicsResponse::default().with_responses(vec![result; 2])
    });
}

#[test]
fn replies_about_groups_transactions_and_the_cluster() {
    use wire::describe_cluster_response::DescribeClusterBroker;
    use wire::describe_groups_response::{DescribedGroup, DescribedGroupMember};
    use wire::describe_transactions_response::{TopicData, TransactionState};
    assert_walked::<wire::DescribeGroupsRequest>(|_| {
        let member = DescribedGroupMember::default()
            .with_member_id(text())
            .with_group_instance_id(Some(text()))
            .with_member_metadata("bytes".into())
            .with_member_assignment("more bytes".into());
        let group = DescribedGroup::default().with_group_id(text().into()).with_members(vec![member; 2]);
        wire::DescribeGroupsResponse::default().with_groups(vec![group; 2])
    });
    assert_walked::<wire::DescribeTransactionsRequest>(|_| {
        let topic = TopicData::default().with_topic(text().into()).with_partitions(vec![1, 2]);
        let state = TransactionState::default().with_transactional_id(text().into()).with_topics(vec![topic; 2]);
        wire::DescribeTransactionsResponse::default().with_transaction_states(vec![state; 2])
    });
    assert_walked::<wire::DescribeClusterRequest>(|_| {
        let broker = DescribeClusterBroker::default().with_host(text()).with_rack(Some(text()));
        wire::DescribeClusterResponse::default().with_cluster_id(text()).with_brokers(vec![broker; 2])
    });
    assert_walked::<wire::FindCoordinatorRequest>(|_| {
        wire::FindCoordinatorResponse::default().with_error_message(Some(text())).with_host(text())
    });
}

#[test]
fn replies_with_records() {
    use wire::fetch_response::{AbortedTransaction, FetchableTopicResponse, PartitionData};
    assert_walked::<wire::FetchRequest>(|_| {
        let aborted = Some(vec![AbortedTransaction::default(); 2]);
        let full = PartitionData::default().with_aborted_transactions(aborted).with_records(Some("bytes".into()));
        let null = PartitionData::default().with_aborted_transactions(None).with_records(None);
        let topic = FetchableTopicResponse::default().with_topic(text().into()).with_partitions(vec![full, null]);
        wire::FetchResponse::default().with_responses(vec![topic; 2])
    });
}
