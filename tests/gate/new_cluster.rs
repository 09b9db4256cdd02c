//! Groups and transactional ids on a cluster where no client has needed a coordinator yet.

use kafka_protocol::messages::metadata_response::MetadataResponseBroker;
use kafka_protocol::messages::{ApiKey, BrokerId, MetadataResponse};

use crate::support::servers::Server;
use crate::support::{Kafka, Proxy, dev, gate};

const CONTRACT: &str = "orders group.id=billing transactional.id=billing-0";

#[test]
fn only_dev_makes_the_internal_topics() {
    let options = [
        ["--brokers", "2"],
        ["--set", "offsets.topic.replication.factor=2"],
        ["--set", "offsets.topic.num.partitions=4"],
        ["--set", "transaction.state.log.replication.factor=2"],
        ["--set", "transaction.state.log.num.partitions=4"],
        ["--set", "transaction.state.log.min.isr=1"],
    ];
    let kafka = Kafka::start(&options.concat());
    kafka.create_with("orders", "--replica-assignment 1:2,2:1");
    prod_and_dry_run_pass_and_create_nothing(&kafka);
    dev_creates_both_and_waits_for_the_coordinators(&kafka);
    a_connected_coordinator_spares_the_other_brokers(&kafka);
}

fn prod_and_dry_run_pass_and_create_nothing(kafka: &Kafka) {
    let proxy = Proxy::recording(kafka);
    for mode in ["prod", "dry-run"] {
        for strict in ["false", "true"] {
            let gate = gate(proxy.first(), CONTRACT).env("PREFLIGHT_MODE", mode).env("PREFLIGHT_STRICT", strict);
            let ran = gate.once().finds(0, &[]).says("\"ready\":true");
            ran.says("__consumer_offsets does not exist until").says("__transaction_state does not exist until");
        }
    }
    assert!(proxy.count(ApiKey::DescribeGroups) > 0 && proxy.count(ApiKey::DescribeTransactions) > 0);
    assert_eq!(proxy.writes(), 0);
    assert_eq!(kafka.tool("topics", "--list").trim(), "orders");
}

fn dev_creates_both_and_waits_for_the_coordinators(kafka: &Kafka) {
    let first = dev(&kafka.bootstrap, CONTRACT).once().finds(0, &[]).never_says("no coordinator answered");
    assert_eq!(first.changes(), ["create __consumer_offsets true", "create __transaction_state true"]);
    let checked = gate(&kafka.bootstrap, CONTRACT).once().run().exits(0).never_says("no coordinator answer");
    checked.says("may read; its coordinator is broker").says("may describe it; its coordinator is broker");
    assert_eq!(kafka.shape("__consumer_offsets"), (4, 2));
    assert_eq!(kafka.shape("__transaction_state"), (4, 2));

    let proxy = Proxy::recording(kafka);
    assert!(dev(proxy.first(), CONTRACT).finds(0, &[]).changes().is_empty());
    assert_eq!(proxy.writes(), 0);
}

fn a_connected_coordinator_spares_the_other_brokers(kafka: &Kafka) {
    let others = Server::start(drop);
    let port = others.address.rsplit_once(':').unwrap().1.parse().unwrap();
    let proxy = Proxy::start(kafka, move |exchange| {
        exchange.edit(ApiKey::Metadata, |metadata: &mut MetadataResponse| {
            let broker = MetadataResponseBroker::default().with_host("127.0.0.1".into()).with_port(port);
            let added = (100..200).map(|id| broker.clone().with_node_id(BrokerId(id)));
            metadata.brokers.splice(..0, added);
        })
    });
    gate(proxy.first(), CONTRACT).once().run().exits(0).says("on 102 brokers").says("may read; its coordinator is");
    assert_eq!(others.connections(), 0);
    assert_eq!(proxy.connections(), 2);
}
