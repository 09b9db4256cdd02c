//! Refused input exits 2 with its place and cause, before any connection.

use std::os::unix::ffi::OsStrExt;

use crate::support::gate;
use crate::support::servers::Server;

#[test]
fn a_bad_contract_is_refused() {
    let server = Server::silent();
    for (contract, cause) in [
        ("partitions=6", "belongs to no topic"),
        ("a; partitions=6", "belongs to no topic"),
        ("a\npartitions=6", "belongs to no topic"),
        ("a cleanup.policy=compact,delte", "did you mean delete?"),
        ("a:1:1:compact,delte", "did you mean delete?"),
        ("a max.message.bytes=1,048,576", "not a whole number"),
        ("a partitions=", "has no value"),
        ("a cleanup.policy=", "has no value"),
        ("a partitions=''", "has no value"),
        ("a access=[]", "has no value"),
        ("orders:3:1:delete --config retention.ms=600000", "looks like a command-line option"),
        ("orders\n  --if-not-exists", "looks like a command-line option"),
        ("- orders", "has no letter"),
        ("a cleanup.policy=compact, delete", "is a list word"),
        ("a retention.ms=7 days", "looks like a unit"),
        ("a # note", "only in a file"),
        ("a/b", "not a legal topic name"),
        ("'..'", "Kafka reserves it"),
        (&"x".repeat(250), "1 to 249"),
        ("a.b, a_b", "collides with"),
        ("a partitions>=6 partitions<=3", "cannot be both"),
        ("a:3 consumers=4", "nothing can satisfy"),
        ("a:2 copartition=j, b:3 copartition=j", "cannot be equal"),
        ("a copartition=j", "on no other topic"),
        ("a colour=red", "unknown key"),
        ("a retention.sm=1", "did you mean retention.ms?"),
        ("a:0", "below 1"),
        ("a max.message.bytes=2GiB", "above 2147483647"),
        ("a retention.ms=9223372036854775808", "above 9223372036854775807"),
        ("a:1:2:3", "is above replicas"),
        ("a leader.replication.throttled.replicas=[a'b,c\"d]", "a quote inside an item"),
        ("a partitions>6", "not one of =, >= and <="),
        ("a:1:1:1:1", "does not fit"),
        ("${TOPIC}", "unexpanded placeholder"),
        ("a partitions=$(N)", "unexpanded placeholder"),
        ("{{ .Values.topic }}", "unexpanded placeholder"),
        ("", "names no topic"),
        (" , ;", "names no topic"),
    ] {
        gate(&server.address, contract).refuses("PREFLIGHT_TOPICS", cause);
    }
    // Each stray word is an error of its own.
    for (contract, count, cause) in [
        ("a partitions= 6", 2, "has no value"),
        ("a partitions = 6", 3, "is a key"),
        ("orders 6 3", 2, "has no letter"),
        ("orders partitions 6", 2, "is a key"),
    ] {
        gate(&server.address, contract).refuses_with(count, "PREFLIGHT_TOPICS", cause);
    }
    gate(&server.address, "").env("PREFLIGHT_MIN_BROKERS", "1").refuses("PREFLIGHT_TOPICS", "names no topic");
    gate(&server.address, "").without("PREFLIGHT_TOPICS").refuses("PREFLIGHT_TOPICS", "is not set");
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_bad_setting_is_refused() {
    let server = Server::silent();
    let good = gate(&server.address, "a");
    for (name, value, cause) in [
        ("PREFLIGHT_MODE", "staging", "not one of"),
        ("PREFLIGHT_MODE", "ci", "wants `prod`, and a throwaway"),
        ("PREFLIGHT_TIMEOUT", "0", "tools disagree"),
        ("PREFLIGHT_TIMEOUT", "5000", "seconds or milliseconds"),
        ("PREFLIGHT_TIMEOUT", "${WAIT}", "unexpanded placeholder"),
        ("PREFLIGHT_REQUEST_TIMEOUT", "0s", "tools disagree"),
        ("PREFLIGHT_GRACE", "soon", "not a duration"),
        ("PREFLIGHT_RETRY_INTERVAL", "-1", "not a duration"),
        ("PREFLIGHT_MIN_BROKERS", "0", "not a count"),
        ("PREFLIGHT_CLUSTER_ID", "", "is empty"),
        ("PREFLIGHT_STRICT", "maybe", "not one of true, false"),
        ("PREFLIGHT_WARN_ONLY", "missing", "unknown key"),
        ("PREFLIGHT_LOG", "loud", "not one of"),
        ("PREFLIGHT_DEFAULTS", "orders", "is not a requirement"),
        ("PREFLIGHT_TIMEOTU", "1s", "did you mean PREFLIGHT_TIMEOUT?"),
        ("KAFKA_BOOTSTRAP_SERVERS", "", "is not set"),
        ("KAFKA_BOOTSTRAP_SERVERS", "127.0.0.1:99999", "no port from 1 to 65535"),
        ("KAFKA_BOOTSTRAP_SERVERS", &format!("SSL://{}", server.address), "TLS"),
        ("KAFKA_SASL_PASSWORD", "x", "needs a login"),
        ("KAFKA_SSL_CA_LOCATION", "/nowhere", "needs TLS"),
    ] {
        good.clone().env(name, value).refuses(name, cause);
    }
    good.clone().env("PREFLIGHT_GRACE", std::ffi::OsStr::from_bytes(b"\xff")).refuses("PREFLIGHT_GRACE", "UTF-8");
    good.clone().args(&["chekc"]).refuses("arguments", "did you mean check?");
    good.args(&["--password=hunter2"]).run().exits(2).never_says("hunter2");
    assert_eq!(server.connections(), 0);
}

#[test]
fn all_mistakes_come_at_once() {
    let gate = gate("user:hunter2@127.0.0.1:1", "a:0\nb retention.sm=1\n\nc/d").env("PREFLIGHT_GRACE", "soon");
    insta::assert_snapshot!(gate.run());
}
