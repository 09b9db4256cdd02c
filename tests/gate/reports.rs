//! What a person and a program get back.

use serde_json::json;

use crate::support::{Gate, NOWHERE, Ran, file_with, gate, main_cluster};

fn masked(ran: &Ran) -> String {
    let text = ran.to_string().replace(&main_cluster().address(1, 0), "BROKER");
    match text.split_once(" after ") {
        Some((before, rest)) => format!("{before}{}", &rest[rest.find(';').unwrap()..]),
        None => text,
    }
}

#[test]
fn the_text_report_says_what_is_wrong_and_how_to_fix_it() {
    let kafka = main_cluster();
    [("orders", 6), ("payments", 3), ("audit.v1", 1)]
        .into_iter()
        .for_each(|(name, count)| kafka.create(name, count, 3));
    let gate = |topics| gate(&kafka.address(1, 0), topics).once();
    insta::assert_snapshot!(
        "failing",
        masked(&gate("orders:6:3:2, payments partitions>=12 retention.ms=1d, audit:1:3").run())
    );
    insta::assert_snapshot!("passing", masked(&gate("orders:6:3:2, payments").run()));
}

#[test]
fn the_json_report_has_every_field() {
    let kafka = main_cluster();
    kafka.create("fields", 3, 3);
    let mut report = gate(&kafka.address(1, 0), "fields partitions>=12").finds(1, &["mismatch fields"]).report();
    assert!(report["elapsed_ms"].take().is_u64());
    for field in ["hint", "command"] {
        assert!(report["findings"][0][field].take().as_str().unwrap().contains("--partitions 12"));
    }
    let brokers: Vec<_> = (1..=3).map(|id| json!({"id": id, "address": kafka.address(id, 0)})).collect();
    let expected = json!({
        "schema": 1, "ready": false, "exit_code": 1, "mode": "prod", "elapsed_ms": null,
        "cluster": {"id": kafka.id, "brokers": brokers},
        "topics": [{"name": "fields", "status": "failed"}],
        "findings": [{"severity": "error", "code": "mismatch", "topic": "fields", "partitions": null, "broker": null,
            "key": "partitions", "expected": ">=12", "actual": "3", "source": null,
            "message": "has 3 partitions, needs at least 12", "hint": null,
            "resource": {"type": "topic", "name": "fields"}, "command": null, "file": null, "line": null}],
        "changes": [], "notes": [], "contract": null,
        "connection": {"bootstrap_servers": [kafka.address(1, 0)], "security_protocol": "PLAINTEXT",
            "sasl_mechanism": null, "principal": "User:ANONYMOUS"},
    });
    assert_eq!(report, expected);
}

#[test]
fn the_suggested_commands_fix_what_they_are_for_and_nothing_else() {
    let kafka = main_cluster();
    kafka.create("mend.me", 1, 3);
    kafka.create("mend-me", 1, 3);
    let gate = gate(&kafka.bootstrap, "mend.me:2 cleanup.policy=compact,delete; mend.new:2:3 retention.ms=1h");
    gate.clone().once().finds(1, &["mismatch mend.me", "mismatch mend.me", "missing mend.new"]).run_commands(3);
    gate.env("PREFLIGHT_GRACE", "30s").finds(0, &[]);
    assert_eq!(kafka.listing()["mend-me"].len(), 1);
}

#[test]
fn colour_is_for_terminals_and_honours_no_color() {
    let on_terminal = Gate::bare().in_shell(r#"GATE=$1 script -qec '"$GATE"' /dev/null"#);
    on_terminal.run().exits(2).says("\x1b[1;31merror\x1b[0m");
    on_terminal.env("NO_COLOR", "1").run().exits(2).never_says("\x1b");
    Gate::bare().run().exits(2).never_says("\x1b");
}

#[test]
fn a_failure_of_500_topics_leaves_a_useful_termination_log() {
    main_cluster().create("last", 1, 3);
    let contract: String = (0..499).map(|number| format!("absent{number}:1:3,")).chain(["last:2".to_owned()]).collect();
    let log = file_with("old ".repeat(2000));
    let with_log = |topics| gate(&main_cluster().bootstrap, topics).once().env("PREFLIGHT_TERMINATION_LOG", &log);
    with_log(&contract).run().exits(1);
    let text = std::fs::read_to_string(&log).unwrap();
    assert!((3500..=4096).contains(&text.len()) && text.starts_with("not ready: 500 of 500 topics fail"), "{text}");
    for part in
        ["499 missing, 1 mismatch", "--create --topic absent0", "last: has 1 partition, needs 2", "more, in the"]
    {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    std::fs::write(&log, "").unwrap();
    with_log("last").run().exits(0);
    assert_eq!(std::fs::read_to_string(&log).unwrap(), "");
    std::fs::remove_file(&log).unwrap();
    with_log("last:2").run().exits(1);
    assert!(!log.exists());
}

#[test]
fn a_fix_says_what_it_costs_and_when_it_cannot_work() {
    main_cluster().create("costly.one", 1, 3);
    let contract = "costly.one retention.ms=1h retention.bytes=1GiB min.isr=3; costly-wide:1:5; costly.txt";
    let gate = |topics| gate(&main_cluster().bootstrap, topics).once();
    let ran = gate(contract).env("PREFLIGHT_OUTPUT", "github").run().exits(1);
    assert_eq!(ran.stdout.matches("note: this lets the broker discard data").count(), 4, "{ran}");
    ran.says("acks=all are refused whenever").says("more replicas than there are live").says("PREFLIGHT_TOPICS_FILE");
    gate("costly_one").run().exits(1).says("use the name costly.one").never_says("--create");
    gate("").env("PREFLIGHT_MODE", "dev").args(&["delete", "costly"]).run().exits(0).says("was not there");
}

#[test]
fn one_cause_is_one_entry_and_failures_come_last() {
    let kafka = main_cluster();
    let names: Vec<_> = (0..8).map(|number| format!("alike{number}")).collect();
    for name in &names {
        kafka.create(name, 3, 3);
    }
    let contract = format!("alike-absent, {}, alike-spare optional=true", names.join(", "));
    let ran = gate(&kafka.address(1, NOWHERE), &contract).once().run().exits(1);
    let labels: Vec<_> =
        ran.stdout.lines().filter_map(|line| line.split(' ').next()).filter(|label| !label.is_empty()).collect();
    assert_eq!(labels, ["warn", "FAIL", "FAIL", "FAIL", "FAIL", "not"], "{ran}");
    ran.says("also: alike1, alike2, alike3, alike4, alike5 and 2 more")
        .says("9 of 10 topics fail (alike-absent, alike0, ");
}

#[test]
fn what_was_not_dialled_is_noted() {
    main_cluster().create("undialled", 1, 3);
    let gate = gate(&main_cluster().bootstrap, "undialled").env("PREFLIGHT_DIAL_LEADERS", "false");
    gate.run().exits(0).says("note: PREFLIGHT_DIAL_LEADERS=false: no leader or follower was dialled");
}
