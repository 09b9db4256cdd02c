//! Text from a broker or a file stays text, wherever it is written.

use kafka_protocol::messages::{ApiKey, DescribeConfigsResponse, MetadataResponse};

use crate::support::sidecar::Sidecar;
use crate::support::{Proxy, eventually, file_with, gate, main_cluster, validate};

const HOSTILE: &str = "x\x1b[2J\r\n::add-mask::a%0A\n##[error]b\"} 1\nup{\u{202e}";

#[test]
fn a_brokers_words_cannot_steer_a_terminal_a_runner_or_prometheus() {
    main_cluster().create("hostile", 1, 3);
    let proxy = Proxy::start(main_cluster(), |exchange| {
        exchange.edit(ApiKey::Metadata, |reply: &mut MetadataResponse| {
            reply.cluster_id = Some(HOSTILE.into());
            reply.brokers.iter_mut().for_each(|broker| broker.host = HOSTILE.into());
        });
        exchange.edit(ApiKey::DescribeConfigs, |reply: &mut DescribeConfigsResponse| {
            let configs = reply.results.iter_mut().flat_map(|result| &mut result.configs);
            configs.for_each(|config| (config.value, config.config_source) = (Some(HOSTILE.into()), 1));
        })
    });
    let gate = gate(proxy.first(), "hostile compression.type=lz4").env("PREFLIGHT_DIAL_LEADERS", "false");
    let stays_text = |text: &str, commands: usize| {
        assert!(
            text.contains("add-mask") && !text.contains(['\x1b', '\r', '\u{202e}']) && !text.contains("##["),
            "{text}"
        );
        assert_eq!(text.lines().filter(|line| line.trim_start().starts_with("::")).count(), commands, "{text}");
    };
    for (format, commands) in [("text", 0), ("json", 0), ("github", 1)] {
        let log = file_with("");
        let gate = gate.clone().env("PREFLIGHT_OUTPUT", format).env("PREFLIGHT_TERMINATION_LOG", &log);
        let ran = gate.env("PREFLIGHT_GRACE", "100ms").run().exits(1);
        stays_text(&ran.stdout, commands);
        stays_text(&ran.stderr, 0);
        stays_text(&std::fs::read_to_string(log).unwrap(), 0);
        match format {
            "json" => assert_eq!(ran.report()["findings"][0]["actual"], HOSTILE),
            "github" => drop(ran.says("\n::error title=topic-preflight mismatch::hostile: has").says("a%250A")),
            _ => {}
        }
    }
    stays_text(&gate.clone().args(&["describe", "hostile"]).run().exits(0).stdout, 0);

    let sidecar = Sidecar::start(gate.env("PREFLIGHT_GRACE", "100s"));
    eventually("it has checked", || sidecar.page("/metrics").contains("mismatch"));
    assert!(
        sidecar.page("/metrics").lines().all(|line| line.contains("topic_preflight_") && !line.contains("add-mask"))
    );
}

#[test]
fn an_annotation_points_at_the_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a,title=b::c"), "\norders:0").unwrap();
    let ran = validate(folder.path()).env("PREFLIGHT_OUTPUT", "github").run().exits(2);
    ran.says_on_stderr(&format!(
        "\n::error file={}/a%2Ctitle=b%3A%3Ac,line=2,title=topic-preflight settings::",
        folder.path().display()
    ));
}

#[test]
fn a_finding_is_annotated_at_its_requirement() {
    let file = file_with("\nnever-annotated");
    let gate =
        gate(&main_cluster().bootstrap, "").env("PREFLIGHT_TOPICS_FILE", &file).env("PREFLIGHT_OUTPUT", "github");
    gate.once().run().exits(1).says(&format!("::error file={},line=2,", file.display())).never_says("[from");
}
