//! `describe` writes a contract that its cluster passes.

use crate::support::{eventually, file_with, gate, main_cluster};

#[test]
fn what_describe_prints_passes_check() {
    let kafka = main_cluster();
    let overrides = "--config cleanup.policy=delete,compact --config min.cleanable.dirty.ratio=0.0001 \
                     --config retention.ms=-1 --config leader.replication.throttled.replicas=*";
    kafka.create_with("told.rich", &format!("--partitions 2 --replication-factor 3 {overrides}"));
    let odd = ["20261225", "compact", "retention.ms", "_-_"];
    odd.iter().for_each(|name| kafka.create(name, 1, 3));
    kafka.create("told.uneven", 2, 2);
    kafka.reassign("told.uneven", 1, &[1, 2, 3], "");
    for address in kafka.addresses() {
        let in_sync = gate(address, "told.uneven rf>=2").env("PREFLIGHT_GRACE", "60s").json();
        eventually("the new replica is in sync", || {
            !in_sync.run().findings().contains(&"under-replicated told.uneven".to_owned())
        });
    }

    let describe = gate(&kafka.bootstrap, "").without("PREFLIGHT_TOPICS").args(&["describe"]);
    let ran = describe.clone().args(&["told.rich", "told.uneven"]).args(&odd).run().exits(0);
    let file = file_with(&ran.stdout);
    ran.says("told.rich partitions=2 replicas=3 cleanup.policy=compact,delete min.cleanable.dirty.ratio=0.0001 retention.ms=-1\n")
        .says("told.uneven partitions=2 replicas>=2 replicas<=3\n")
        .says(&format!("# cluster {}", kafka.id))
        .says("# partition 1: leader ");
    let check = gate(&kafka.bootstrap, "").env("PREFLIGHT_TOPICS_FILE", &file).env("PREFLIGHT_GRACE", "30s");
    assert_eq!(check.json().run().exits(0).report()["topics"].as_array().unwrap().len(), 6);

    kafka.create("__told", 1, 3);
    describe.run().exits(0).says("\ntold.rich ").says("omits the topics").says("any broker").never_says("__told");
    describe.clone().args(&["--internal"]).run().exits(0).says("\n__told ");
    assert_eq!(describe.args(&["told.never"]).run().exits(1).says_on_stderr("does not exist").stdout, "");
}

#[test]
fn output_that_was_cut_short_is_exit_74() {
    main_cluster().create("told.cut", 1, 3);
    for command in [&["describe", "told.cut"][..], &["validate"]] {
        for format in ["text", "json"] {
            let gate = gate(&main_cluster().bootstrap, "told.cut").args(command).env("PREFLIGHT_OUTPUT", format);
            gate.in_shell(r#"exec "$@" >/dev/full"#).run().exits(74).says_on_stderr("could not be written whole");
        }
    }
}
