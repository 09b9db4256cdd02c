//! The JUnit file and GitHub's step summary, as parsers that are not ours read them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use kafka_protocol::messages::{ApiKey, DescribeConfigsResponse};
use tempfile::TempDir;

use crate::support::servers::{ClosedPort, Server};
use crate::support::sidecar::Sidecar;
use crate::support::{Gate, Proxy, dev, eventually, file_with, gate, main_cluster, output_of, validate};

const HOSTILE: &str = "\x1b\0\u{fffe}\u{ffff}\n]]></failure><img src=x> &amp; \"|\\|\\\\| `a`` *b* ~~c~~ \
                       ![d](http://e.test) www.f.test @g [[ATTACHMENT|h]]";
/// The middle of `HOSTILE`, which every report shows as it is.
const MARKUP: &str = "]]></failure><img src=x> &amp; \"|\\|\\\\| `a`` *b* ~~c~~ ![d](http://e.test) www.f.test @g";
const GREEN: &str = r#"<testsuites><testsuite><testcase name="old"/></testsuite></testsuites>"#;

fn xpath(file: &Path, expression: &str) -> String {
    let value = output_of(Command::new("xmllint").arg("--xpath").arg(format!("string({expression})")).arg(file));
    value.trim_end_matches('\n').to_owned()
}

/// A place for a JUnit file, in a folder that does not exist yet.
struct Junit {
    path: PathBuf,
    _folder: TempDir,
}

impl Junit {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { path: folder.path().join("reports/kafka/junit.xml"), _folder: folder }
    }

    /// Makes the gate write here, over the report of an earlier pass.
    fn of(&self, gate: Gate) -> Gate {
        fs::create_dir_all(self.path.parent().unwrap()).unwrap();
        fs::write(&self.path, GREEN).unwrap();
        gate.env("PREFLIGHT_JUNIT_FILE", &self.path)
    }

    fn value(&self, expression: &str) -> String {
        xpath(&self.path, expression)
    }

    /// Each case as `name: result`, after checking the counts against the cases.
    fn cases(&self) -> Vec<String> {
        for (attribute, elements) in [("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")] {
            let count = self.value(&format!("count(//{elements})"));
            assert_eq!(self.value(&format!("/testsuites/testsuite/@{attribute}")), count);
        }
        let count: usize = self.value("/testsuites/@tests").parse().unwrap();
        let brief = |number| {
            let case = format!("/testsuites/testsuite/testcase[{number}]");
            let brief = self.value(&format!("concat({case}/@name, ': ', {case}/failure/@type, name({case}/skipped))"));
            if brief.ends_with(": ") { brief + "ok" } else { brief }
        };
        (1..=count).map(brief).collect()
    }
}

/// The summary as GitHub's parser renders it, with raw HTML let through.
fn rendered(summary: &Path) -> tempfile::TempPath {
    let options = ["--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"];
    let html = output_of(Command::new("cmark-gfm").args(options).arg(summary));
    file_with(format!("<body>{}</body>", html.replace("<br>", "<br/>")))
}

fn with_summary(gate: Gate, summary: &Path) -> Gate {
    gate.env("PREFLIGHT_OUTPUT", "github").env("GITHUB_STEP_SUMMARY", summary)
}

#[test]
fn each_resource_is_a_case_and_a_row() {
    let cluster = main_cluster();
    cluster.create("ci-good", 1, 3);
    cluster.create("ci-small", 1, 3);
    let contract = file_with("ci-good group.id=ci-group\nci-small partitions>=2\nci-spare optional=true");
    // A fix names the address that answered, so two runs agree only if there is one.
    let check = gate(&cluster.address(1, 0), "").env("PREFLIGHT_TOPICS_FILE", &contract).once();
    let junit = Junit::new();
    let summary = file_with("earlier text");
    with_summary(check.clone(), &summary).env("PREFLIGHT_JUNIT_FILE", &junit.path).run().exits(1);
    let fix = check.clone().json().run().report()["findings"][0]["command"].as_str().unwrap().to_owned();

    let cases = ["ci-good: ok", "ci-small: mismatch", "ci-spare: ok", "group ci-group: ok"];
    assert_eq!(junit.cases(), cases);
    assert_eq!(junit.value("//testcase[2]/@classname"), "topic-preflight.check.topic");
    assert_eq!(
        junit.value("concat(//testcase[2]/@file, ':', //testcase[2]/@line)"),
        format!("{}:2", contract.display())
    );
    assert!(
        junit.value("//failure").starts_with(&format!("mismatch: has 1 partition, needs at least 2\nfix: {fix}\n"))
    );
    assert!(junit.value("//testcase[3]/system-out").starts_with("warning: missing: "));

    let page = rendered(&summary);
    assert_eq!(xpath(&page, "concat(//p, '/', //h3)"), "earlier text/topic-preflight: not ready");
    let rows = [1, 2, 3, 4].map(|row| xpath(&page, &format!("concat(//tr[{row}]/td[1], ' ', //tr[{row}]/td[2])")));
    assert_eq!(rows, ["FAIL ci-small", "warn ci-spare", "ok ci-good", "ok group ci-group"]);
    assert_eq!(xpath(&page, "//tr[1]/td[4]/code[1]"), fix);

    for (name, value) in [("PREFLIGHT_ENFORCE", "false"), ("PREFLIGHT_MODE", "dry-run")] {
        junit.of(check.clone().env(name, value)).run().exits(0);
        assert_eq!(junit.cases()[1], "ci-small: mismatch", "{name}");
    }
    junit.of(check.env("PREFLIGHT_STRICT", "true")).run().exits(1);
    assert_eq!(junit.cases()[2], "ci-spare: missing");
}

#[test]
fn each_command_writes_the_file() {
    let bootstrap = &main_cluster().bootstrap;
    main_cluster().create("ci-commands", 1, 3);
    let junit = Junit::new();
    let gate = dev(bootstrap, "ci-commands");
    for command in ["check", "validate", "audit"] {
        junit.of(gate.clone()).args(&[command]).run().exits(0);
        assert_eq!(junit.cases(), ["ci-commands: ok"]);
        assert_eq!(junit.value("//testsuite/@name"), format!("topic-preflight.{command}"));
    }
    let path = junit.path.to_str().unwrap();
    junit.of(gate.clone()).args(&["--", "cat", path]).run().exits(0).says(r#"name="ci-commands""#);
    junit.of(gate.clone()).args(&["--", "no-such-program"]).run().exits(127);
    assert_eq!(junit.cases(), ["run: not-run"]);

    let sidecar = Sidecar::start(junit.of(gate.clone()));
    sidecar.comes_to([200, 200, 200]);
    let probe = Gate::bare().args(&["probe"]).env("PREFLIGHT_LISTEN", &sidecar.address);
    probe.clone().env("PREFLIGHT_JUNIT_FILE", path).run().exits(0);
    probe.env("PREFLIGHT_JUNIT_FILE", "${UNSET}/").run().exits(0);
    assert_eq!(junit.cases(), ["ci-commands: ok"]);
    drop(sidecar);

    junit.of(gate.clone()).args(&["delete", "ci-commands"]).run().exits(0);
    assert_eq!(junit.cases(), ["ci-commands: ok"]);
    assert!(junit.value("//testcase/system-out").starts_with("done: "));
    junit.of(gate).args(&["smoke"]).run().exits(0);
    assert_eq!(junit.cases(), ["broker 1: ok", "broker 2: ok", "broker 3: ok"]);
}

#[test]
fn a_run_that_checked_nothing_does_not_look_green() {
    let junit = Junit::new();
    let closed = ClosedPort::new();
    let away = gate(&closed.address, "orders group.id=billing, /audit.*/").once();
    let skipped = ["orders: skipped", "/audit.*/: skipped", "group billing: skipped"];
    junit.of(away.clone()).run().exits(3);
    assert_eq!(junit.cases(), [&skipped[..], &["cluster: unreachable"]].concat());
    junit.of(away.clone().env("PREFLIGHT_WARN_ONLY", "unreachable")).run().exits(0);
    assert_eq!(junit.cases(), [&skipped[..], &["cluster: skipped"]].concat());
    for wrong in [away.clone().env("PREFLIGHT_GRACE", "soon"), away.args(&["--no-such-flag"])] {
        junit.of(wrong).run().exits(2);
        assert_eq!(junit.cases(), ["settings: settings"]);
    }
    for signal in ["TERM", "KILL"] {
        let silent = Server::silent();
        let running = junit.of(gate(&silent.address, "orders")).spawn();
        eventually("it has dialled", || silent.connections() > 0);
        running.signal(signal).finish();
        assert_eq!(junit.value("count(//testcase[@name='run']/failure)"), "1", "{signal}");
    }
}

#[test]
fn a_path_that_cannot_take_the_report_is_refused_before_any_contact() {
    let server = Server::silent();
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::create_dir(path("topics")).unwrap();
    fs::write(path("topics/a.txt"), "orders").unwrap();
    fs::write(path("client.properties"), "client.id=a").unwrap();
    fs::hard_link(path("topics/a.txt"), path("link.xml")).unwrap();
    let gate = dev(&server.address, "").env("PREFLIGHT_TOPICS_FILE", path("topics"));
    let gate = gate.env("KAFKA_PROPERTIES_FILE", path("client.properties"));
    for (name, cause) in [
        ("topics", "not a regular file"),
        ("link.xml/a.xml", "cannot be written"),
        ("client.properties", "KAFKA_PROPERTIES_FILE"),
        ("new/../client.properties", "KAFKA_PROPERTIES_FILE"),
        ("topics/a.txt", "PREFLIGHT_TOPICS_FILE"),
        ("topics/new/junit.xml", "PREFLIGHT_TOPICS_FILE"),
        ("link.xml", "PREFLIGHT_TOPICS_FILE"),
    ] {
        gate.clone().env("PREFLIGHT_JUNIT_FILE", path(name)).refuses("PREFLIGHT_JUNIT_FILE", cause);
    }
    assert_eq!(server.connections(), 0);
    assert_eq!(fs::read_to_string(path("topics/a.txt")).unwrap(), "orders");
    assert_eq!(fs::read_to_string(path("client.properties")).unwrap(), "client.id=a");
}

#[test]
fn an_earlier_report_that_cannot_be_rewritten_is_removed() {
    let junit = Junit::new();
    let contract = file_with("orders");
    // In a user namespace of its own, even root obeys a file's mode.
    let gate = junit.of(validate(&contract)).under(&["unshare", "--user"]);
    output_of(Command::new("chmod").arg("444").arg(&junit.path));
    gate.refuses("PREFLIGHT_JUNIT_FILE", "cannot be written");
    assert!(!junit.path.exists());
}

#[test]
fn a_late_write_failure_keeps_the_exit_code() {
    let junit = Junit::new();
    let path = junit.path.clone();
    // It puts a folder in the file's place, and then hangs up.
    let server = Server::start(move |_stream| {
        if fs::remove_file(&path).is_ok() {
            fs::create_dir(&path).unwrap();
        }
    });
    let ran = junit.of(gate(&server.address, "orders")).once().run();
    ran.exits(3).says_on_stderr("PREFLIGHT_JUNIT_FILE: the report was not written");

    let contract = file_with("orders");
    let valid = with_summary(validate(&contract), &junit.path);
    valid.run().exits(0).says_on_stderr("GITHUB_STEP_SUMMARY: the table was not written");
}

#[test]
fn a_brokers_words_stay_text() {
    main_cluster().create("ci-hostile", 1, 3);
    let proxy = Proxy::start(main_cluster(), |exchange| {
        exchange.edit(ApiKey::DescribeConfigs, |reply: &mut DescribeConfigsResponse| {
            let configs = reply.results.iter_mut().flat_map(|result| &mut result.configs);
            configs.for_each(|config| (config.value, config.config_source) = (Some(HOSTILE.into()), 1));
        })
    });
    let gate = gate(proxy.first(), "ci-hostile compression.type=lz4").env("PREFLIGHT_DIAL_LEADERS", "false");
    let junit = Junit::new();
    let summary = file_with("");
    with_summary(junit.of(gate), &summary).once().run().exits(1);

    assert_eq!(junit.cases(), ["ci-hostile: mismatch"]);
    for place in ["//failure", "//failure/@message"] {
        let text = junit.value(place);
        assert!(text.contains(&format!(r"\u{{1b}}\u{{0}}\u{{fffe}}\u{{ffff}}\n{MARKUP}")), "{text}");
    }
    assert!(!junit.value("//failure").contains("[[ATTACHMENT|"));

    let page = rendered(&summary);
    let text = xpath(&page, "//td[3]/code");
    assert!(text.contains(MARKUP), "{text}");
    assert_eq!(xpath(&page, "count(//td)"), "4");
    assert_eq!(xpath(&page, "count(//a | //img | //em | //del | //code/*)"), "0");
    assert!(xpath(&page, "//td[4]/code").ends_with("compression.type=lz4"));
}

#[test]
fn the_summary_keeps_within_githubs_limit() {
    let names: Vec<_> = (0..5000).map(|number| format!("topic-{number}")).collect();
    let contract = file_with(names.join("\n"));
    let summary = file_with("");
    for _ in 0..6 {
        with_summary(validate(&contract), &summary).run().exits(0);
    }
    assert!(fs::metadata(&summary).unwrap().len() <= 1 << 20);
    let page = rendered(&summary);
    let shown: usize = xpath(&page, "count(//table[1]/tbody/tr)").parse().unwrap();
    let last_line = xpath(&page, "//table[1]/following-sibling::p[1]");
    assert!(shown > 1000 && last_line.starts_with(&format!("{} rows left out", 5000 - shown)), "{shown} {last_line}");

    let untouched = file_with("");
    validate(&contract).env("GITHUB_STEP_SUMMARY", &untouched).run().exits(0);
    assert_eq!(fs::read_to_string(&untouched).unwrap(), "");
}
