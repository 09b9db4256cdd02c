//! `PREFLIGHT_OWNS`: topics that exist, and that the contract does not declare.

use kafka_protocol::messages::{ApiKey, MetadataRequest};
use serde_json::json;

use crate::support::application::Application;
use crate::support::proxy::Request;
use crate::support::secured::secured_cluster;
use crate::support::sidecar::Sidecar;
use crate::support::{Action, Gate, Proxy, dev, eventually, file_with, gate};

const OWNS: &str = "PREFLIGHT_OWNS";
const UNUSED_PREFIX: &str = "no topic of the contract begins with";

fn is_listing(request: &Request) -> bool {
    request.key == ApiKey::Metadata && request.decoded::<MetadataRequest>().topics.is_none()
}

fn listings(proxy: &Proxy) -> usize {
    proxy.requests().iter().filter(|request| is_listing(request)).count()
}

#[test]
fn an_undeclared_topic_warns_and_fails_only_under_strict() {
    let kafka = secured_cluster();
    kafka.create_all(&["own.named", "own.optional", "own.made", "own.log.1", "own.stray", "ownerless"]);
    let contract = r"own.named; own.optional optional=true; own.made access=create; /own\.log\..*/";
    let gate = gate(&kafka.bootstrap, contract).env(OWNS, "own.");
    let ran = gate.finds(0, &["undeclared own.stray"]).says("PREFLIGHT_OWNS sees only").never_says(UNUSED_PREFIX);
    let report = ran.report();
    assert_eq!(report["ready"], true);
    assert_eq!(report["topics"].as_array().unwrap().len(), 4);
    assert_eq!(report["findings"][0]["severity"], "warning");
    assert_eq!(report["findings"][0]["resource"], json!({"type": "topic", "name": "own.stray"}));
    assert_eq!(report["findings"][0]["command"], json!(null));
    gate.run().exits(0).says("fix: declare it").says("ready: 4 topics on 2 brokers, 1 warning");

    let strict = gate.env("PREFLIGHT_STRICT", "true");
    strict.run().exits(1).says("FAIL  own.stray").says("not ready: 1 topic is undeclared (own.stray)");
    strict.clone().env("PREFLIGHT_TOPICS", format!("{contract}; own.stray")).finds(0, &[]);
    strict
        .clone()
        .env("PREFLIGHT_TOPICS", format!("{contract}; own.absent"))
        .run()
        .exits(1)
        .says("not ready: 1 of 5 topics fails (own.absent), and 1 topic is undeclared (own.stray)");

    strict.clone().args(&["audit"]).finds(0, &[]).never_says(OWNS);
    strict.clone().args(&["describe", r"/own\..*/"]).run().exits(0).never_says(OWNS);
    let in_dev = strict.env("PREFLIGHT_MODE", "dev");
    in_dev.clone().args(&["smoke"]).finds(0, &[]).never_says(OWNS);
    in_dev.args(&["delete", "own.made"]).finds(0, &[]).never_says(OWNS);
}

#[test]
fn many_make_a_short_report_and_no_mode_touches_them() {
    let kafka = secured_cluster();
    let strays: Vec<_> = (0..171).map(|number| format!("horde.stray-{number:03}")).collect();
    kafka.create_all(&strays);
    let expected: Vec<_> = strays.iter().map(|name| format!("undeclared {name}")).collect();
    let expected: Vec<_> = expected.iter().map(String::as_str).collect();
    let gate = gate(&kafka.bootstrap, "horde.new:1:1").env(OWNS, "horde.");

    let ran = gate.clone().env("PREFLIGHT_MODE", "dry-run").finds(0, &[&expected[..], &["missing horde.new"]].concat());
    assert_eq!(ran.changes(), ["create horde.new false"]);
    let ran = gate.clone().env("PREFLIGHT_MODE", "dev").finds(0, &expected);
    assert_eq!(ran.changes(), ["create horde.new true"]);
    kafka.settle("horde.new");
    let strict = gate.clone().env("PREFLIGHT_STRICT", "true");
    assert!(strict.clone().env("PREFLIGHT_MODE", "dev").finds(1, &expected).changes().is_empty());
    assert_eq!(kafka.listing().keys().filter(|name| name.starts_with("horde.")).count(), 172);

    strict.run().exits(1).says("not ready: 171 topics are undeclared (horde.stray-000, ");
    let ran = gate.run().exits(0).says("ok    horde.new         1 partition").says("warn  horde.stray-000   exists");
    let ran = ran.says("horde.stray-005 and 165 more").says("171 warnings");
    assert_eq!(ran.stdout.lines().count(), 6, "{ran}");

    let sidecar = Sidecar::start(gate);
    sidecar.comes_to([200, 200, 200]);
    let series = |count| format!("topic_preflight_findings{{code=\"undeclared\",severity=\"warning\"}} {count}\n");
    assert!(sidecar.page("/metrics").contains(&series(171)));
    kafka.create("horde.late", 1, 1);
    eventually("the new topic is counted", || sidecar.page("/metrics").contains(&series(172)));
    assert!(!sidecar.page("/metrics").contains("stray"));
    assert_eq!(sidecar.statuses(), [200, 200, 200]);
}

#[test]
fn prefixes_are_as_on_the_cluster_and_what_only_leaves_out_is_still_declared() {
    let kafka = secured_cluster();
    kafka.create_all(&["qa.mall.cart", "qa.mall.till", "qa.mall.log.1", "qa.mall.stray", "qa.depot.stray"]);
    let file = file_with("mall.cart\nmall.till\nmall.absent\n/mall\\.log\\..*/\n");
    let gate = gate(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", &file);
    let gate = gate.env("PREFLIGHT_TOPIC_PREFIX", "qa.").env("PREFLIGHT_ONLY", "mall.cart");
    let owning = |prefixes| gate.clone().env(OWNS, prefixes);
    owning("qa.mall. qa.mall.log.").finds(0, &["undeclared qa.mall.stray"]).never_says(UNUSED_PREFIX);
    owning("qa.mall.,qa.depot.")
        .finds(0, &["undeclared qa.depot.stray", "undeclared qa.mall.stray"])
        .says(&format!("{UNUSED_PREFIX} `qa.depot.`;"));
    owning("mall.").finds(0, &[]).says(&format!("{UNUSED_PREFIX} `mall.`;"));
}

#[test]
fn neither_kafkas_own_topics_nor_invisible_ones_count() {
    let kafka = secured_cluster();
    dev(&kafka.bootstrap, "safe group.id=landlord").run().exits(0);
    kafka.settle("__consumer_offsets");
    gate(&kafka.bootstrap, "safe").env(OWNS, "__consumer_off").finds(0, &[]);

    kafka.create_all(&["landlord.a", "landlord.seen", "landlord.hidden"]);
    let landlord = Application::new("landlord");
    landlord.allow("--operation Describe --topic landlord.a --topic landlord.seen");
    landlord.comes_to("landlord.a, landlord.seen", &[]);
    let gate = landlord.gate("landlord.a").env(OWNS, "landlord.");
    gate.finds(0, &["undeclared landlord.seen"])
        .says("PREFLIGHT_OWNS sees only topics that this principal may describe");
}

#[test]
fn the_cluster_is_listed_once_at_most() {
    let kafka = secured_cluster();
    kafka.create_all(&["tally.orders", "tally.stray"]);
    for (contract, owns, code, findings, expected) in [
        ("tally.orders", "", 0, &[][..], 0),
        ("tally.orders", "tally.", 0, &["undeclared tally.stray"], 1),
        ("/tally.ord.*/", "tally.", 0, &["undeclared tally.stray"], 1),
        ("tally.orders, tally.strax", "tally.", 1, &["missing tally.strax", "undeclared tally.stray"], 1),
    ] {
        let proxy = Proxy::recording(kafka);
        let ran = gate(proxy.first(), contract).env(OWNS, owns).once().finds(code, findings);
        assert_eq!(listings(&proxy), expected, "{contract}");
        assert_eq!(proxy.writes(), 0);
        assert_eq!(ran.stdout.contains("did you mean"), code == 1, "{ran}");
    }
}

#[test]
fn a_listing_that_fails_is_a_warning() {
    let kafka = secured_cluster();
    let closing =
        Proxy::start(kafka, |exchange| if is_listing(&exchange.request) { Action::Close } else { Action::Pass });
    let gate = gate(closing.first(), "safe").env(OWNS, "safe");
    let ran = gate.finds(0, &["unverifiable"]).says("could not be listed");
    assert_eq!(ran.report()["findings"][0]["severity"], "warning");
    gate.env("PREFLIGHT_STRICT", "true").once().finds(1, &["unverifiable"]);

    let silent =
        Proxy::start(kafka, |exchange| if is_listing(&exchange.request) { Action::Withhold } else { Action::Pass });
    let gate = dev(silent.first(), "unlisted.new:1:1").env(OWNS, "unlisted.").env("PREFLIGHT_REQUEST_TIMEOUT", "5s");
    assert_eq!(gate.finds(0, &["unverifiable"]).changes(), ["create unlisted.new true"]);
    assert_eq!(listings(&silent), 1);
}

#[test]
fn only_the_start_of_a_name_is_a_prefix() {
    let validate = Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "shop.orders");
    for (prefixes, cause) in [
        ("shop.*", "is a pattern"),
        (r"/shop\..+/", "is a pattern"),
        ("shop., sh@p", "may hold only"),
        ("${TEAM}.", "placeholder"),
        (",", "holds no prefix"),
    ] {
        validate.clone().env(OWNS, prefixes).refuses(OWNS, cause);
    }
}
