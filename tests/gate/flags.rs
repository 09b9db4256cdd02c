//! Flags and contract words on the command line.

use crate::support::servers::{ClosedPort, Server};
use crate::support::{Gate, file_with, gate, main_cluster};

fn with(words: &[&str]) -> Gate {
    Gate::bare().args(words)
}

#[test]
fn flags_alone_check_a_cluster_and_create_its_topics() {
    let kafka = main_cluster();
    let properties = file_with(format!("bootstrap.servers={}\n", kafka.bootstrap));
    let contract = file_with("flagged-too:1:3\n");
    let (properties, contract) = (properties.to_str().unwrap(), contract.to_str().unwrap());

    let check = with(&["-b", &kafka.bootstrap, "check", "flagged", "partitions>=2", "--timeout=once", "-f", contract]);
    check.finds(1, &["missing flagged", "missing flagged-too"]);
    check.clone().args(&["--enforce", "false"]).finds(0, &["missing flagged", "missing flagged-too"]);
    check.clone().args(&["--cluster-id", "other"]).run().exits(1).says("but --cluster-id is other");
    assert!(!kafka.listing().contains_key("flagged"));

    let dev = with(&["--command-config", properties, "--mode", "dev", "--topics", "flagged:2:3", "-f", contract]);
    let ran = dev.args(&["-ojson", "--request-timeout", "30s"]).run().exits(0);
    assert_eq!(ran.changes(), ["create flagged true", "create flagged-too true"]);
    assert_eq!((kafka.shape("flagged"), kafka.shape("flagged-too")), ((2, 3), (1, 3)));
}

#[test]
fn a_flag_wins_over_its_variable_and_the_program_gets_only_the_variable() {
    let (kafka, closed) = (main_cluster(), ClosedPort::new());
    kafka.create("flag-wins", 1, 3);
    let variables = gate(&closed.address, "flag-loses").env("PREFLIGHT_MODE", "staging");
    let words = ["check", "flag-wins", "-b", &kafka.bootstrap, "--mode", "prod"];
    let program = ["--", "sh", "-c", "echo $PREFLIGHT_TOPICS $PREFLIGHT_MODE \"$@\"", "sh", "-b", "--mode", "-h"];
    let ran = variables.args(&words).args(&program).run().exits(0);
    assert_eq!(ran.stdout, "flag-loses staging -b --mode -h\n");
}

#[test]
fn lists_add_up_on_both_sides_of_the_command() {
    let (first, second) = (file_with("a\n"), file_with("b\n"));
    let ran = with(&["-f", first.to_str().unwrap(), "validate", "c", "-f", second.to_str().unwrap()]).run().exits(0);
    assert_eq!(ran.stdout, "c\na\nb\n");
}

#[test]
fn a_switch_takes_no_topic_for_its_value() {
    assert_eq!(with(&["--strict", "validate", "--strict=no", "a"]).run().exits(2).stdout, "");
    assert_eq!(with(&["validate", "--strict", "a", "--dial-leaders", "false", "b"]).run().exits(0).stdout, "a\nb\n");
}

#[test]
fn an_error_names_the_flag_that_was_used() {
    let server = Server::silent();
    let good = gate(&server.address, "a");
    for (words, place, cause) in [
        (&["--timeout", "5000"][..], "--timeout:", "seconds or milliseconds"),
        (&["--mode=staging"], "--mode:", "not one of"),
        (&["--strict=maybe"], "--strict:", "not one of true, false"),
        (&["--cluster-id="], "--cluster-id:", "is empty"),
        (&["-b", "127.0.0.1:99999"], "--bootstrap-server:", "no port"),
        (&["-b", ""], "--bootstrap-server:", "is not set"),
        (&["-f", "/nowhere"], "--topics-file:", "cannot be read"),
        (&["--command-config", "/nowhere"], "--command-config:", "cannot be read"),
        (&["--framework", "rails"], "--framework:", "not one of"),
        (&["--framework=spring", "--app-config=/nowhere"], "--app-config:", "cannot be read"),
        (&["check", "a:0"], "arguments", "below 1"),
        (&["--mode", "prod", "delete", "a"], "--mode:", "never changes"),
        (&["smoke", "--mode", "dry-run"], "--mode:", "needs dev"),
        (&["watch", "--listen", &server.address], "--listen:", "cannot listen"),
    ] {
        good.clone().args(words).refuses(place, cause);
    }
    assert_eq!(server.connections(), 0);
    let closed = ClosedPort::new();
    with(&["-b", &closed.address, "--timeout", "once", "check", "a"]).run().exits(3).says("port in --bootstrap-server");
}

#[test]
fn a_bad_command_line_is_exit_2_and_a_json_report() {
    let server = Server::silent();
    let good = gate(&server.address, "a");
    let file = tempfile::Builder::new().suffix(".txt").tempfile().unwrap();
    for (words, place, cause) in [
        (&["--timeuot", "5s"][..], "arguments", "unknown flag `--timeuot` (did you mean --timeout?)"),
        (&["describe", "--bootstrap-servers", "b"], "arguments", "did you mean --bootstrap-server?"),
        (&["check", "--min-broker=3"], "arguments", "did you mean --min-brokers?"),
        (&["-x"], "arguments", "unknown flag `-x`"),
        (&["orders"], "arguments", "topics go after `check`"),
        (&["dev"], "arguments", "--mode dev"),
        (&["delete", "a", "--dry-run"], "arguments", "--mode dry-run"),
        (&["watch", "orders"], "arguments", "unexpected `orders`"),
        (&["delete"], "arguments", "exact name"),
        (&["delete", "-"], "arguments", "unknown flag"),
        (&["completions"], "arguments", "bash, zsh or fish"),
        (&["completions", "csh"], "arguments", "bash, zsh, fish"),
        (&["validate", file.path().to_str().unwrap()], "arguments", "write -f before it"),
        (&["validate", "missing.yaml"], "arguments", "write -f before it"),
        (&["validate", "src"], "arguments", "write -f before it"),
        (&["--no-enforce"], "arguments", "did you mean --enforce=false?"),
        (&["check", "a", "--enforce", "flase"], "--enforce:", "not one of true, false"),
        (&["--cluster-id", "-abc"], "--cluster-id:", "join it to the flag with ="),
        (&["-f", ""], "--topics-file:", "is empty"),
        (&["--command-config", ""], "--command-config:", "is empty"),
        (&["--timeout"], "--timeout:", "needs a value"),
        (&["--mode"], "--mode:", "takes one of prod, dev, dry-run"),
        (&["describe", "--format", "yaml"], "--format:", "takes one of contract, json"),
        (&["describe", "--internal=yes"], "--internal:", "takes no value"),
        (&["--mode", "prod", "check", "--mode", "dev"], "--mode:", "more than once"),
        (&["check", "a", "--topics", "b"], "--topics:", "use one of them"),
        (&["delete", "--mode=dev", "--topic-prefix=staging.", "a"], "--topic-prefix:", "does not read"),
    ] {
        good.clone().args(words).refuses(place, cause);
    }
    assert_eq!(server.connections(), 0);
    for words in [&["--nope", "-o", "json"][..], &["check", "--output=json", "--nope"], &["--nope", "-ojson"]] {
        assert_eq!(with(words).run().exits(2).findings(), ["settings"]);
    }
    with(&["--nope"]).run().exits(2).says_on_stderr("error: arguments: unknown flag `--nope`");
    // Docker reserves exit code 2 of a health check.
    with(&["--log", "off", "probe", "--nope"]).run().exits(1).says_on_stderr("unknown flag");
}

#[test]
fn a_bad_command_line_fails_the_junit_report_and_never_puts_it_over_an_input() {
    let (input, report) = (file_with("orders\n"), file_with("an earlier pass"));
    let (input_path, report_path) = (input.to_str().unwrap(), report.to_str().unwrap());
    for flag in ["-f", "--command-config", "--app-config"] {
        with(&["validate", "--nope", flag, "other", flag, input_path, "--junit-file", input_path]).run().exits(2);
        assert_eq!(std::fs::read_to_string(&input).unwrap(), "orders\n", "{flag}");
    }
    with(&["describe", "--nope", "--junit-file", report_path]).run().exits(2);
    assert_eq!(std::fs::read_to_string(&report).unwrap(), "an earlier pass");
    with(&["validate", "--nope", "--junit-file", report_path]).run().exits(2);
    assert!(std::fs::read_to_string(&report).unwrap().contains("unknown flag"));
}

#[test]
fn no_flag_takes_a_secret_and_no_error_repeats_one() {
    let good = with(&["validate", "a"]);
    good.clone()
        .args(&["--http-proxy", "http://app:hunter2@proxy:3128"])
        .refuses("--http-proxy:", "holds a login")
        .never_says("hunter2");
    good.clone().args(&["--http-proxy", "http://proxy:3128"]).run().exits(0);
    good.clone().env("PREFLIGHT_HTTP_PROXY", "http://app:hunter2@proxy:3128").run().exits(0).never_says("hunter2");
    good.env("PREFLIGHT_HTTP_PROXY", "socks5://proxy").refuses("PREFLIGHT_HTTP_PROXY", "is not http://");
    for words in [
        &["--sasl-password", "hunter2"][..],
        &["--sasl-password=hunter2"],
        &["-phunter2"],
        &["app:hunter2@kafka:9092"],
        &["watch", "password=hunter2"],
        &["check", "a", "-b", "app:hunter2@kafka:9092"],
        &["describe", "--format", "hunter2"],
        &["describe", "--internal=hunter2"],
    ] {
        with(words).run().exits(2).never_says("hunter2");
    }
}

#[test]
fn the_address_flag_replaces_a_frameworks_address_with_a_note() {
    let gate = with(&["validate", "a", "--framework", "quarkus", "-b", "flag.invalid:1"]);
    let ran = gate.env("KAFKA_BOOTSTRAP_SERVERS", "own.invalid:1").run().exits(0);
    let ran = ran.says_on_stderr("flag.invalid:1   (from --bootstrap-server)");
    ran.says_on_stderr("--bootstrap-server replaces the application's address");
}
