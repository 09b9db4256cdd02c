//! Progress: the live line on a terminal, a few lines elsewhere, and the JSON log.

use std::time::Duration;

use kafka_protocol::messages::ApiKey;
use serde_json::Value;

use crate::support::servers::{ClosedPort, Server};
use crate::support::{Action, Gate, Proxy, dev, gate, main_cluster};

const COLUMNS: usize = 70;
const ERASE: &str = "\r\x1b[K";

/// All that the gate writes to a pseudo-terminal, which is its standard output and error.
fn on_terminal(gate: Gate, code: i32) -> String {
    let script = format!(r#"GATE=$1 script -qec 'stty cols {COLUMNS} rows 24; "$GATE"' /dev/null"#);
    gate.env("NO_COLOR", "1").in_shell(&script).run().exits(code).stdout
}

/// Each state of the live line, and the text that stays on the screen.
fn play(written: &str) -> (Vec<String>, String) {
    let written = written.replace("\r\n", "\n").replace("\x1b[?7l", "").replace("\x1b[?7h", "");
    let mut erased = Vec::new();
    let mut screen = String::new();
    for (index, piece) in written.split(ERASE).enumerate() {
        if index > 0 {
            erased.push(screen.split_off(screen.rfind('\n').map_or(0, |end| end + 1)));
        }
        screen += piece;
    }
    erased.retain(|line| !line.is_empty());
    (erased, screen)
}

fn seconds_left(line: &str) -> u32 {
    line[1..].split_once("s left] ").unwrap().0.parse().unwrap()
}

/// The report, up to the time that it took.
fn without_time(report: &str) -> &str {
    report.rsplit_once(" after ").unwrap().0
}

#[test]
fn waiting_is_one_live_line_that_leaves_no_trace() {
    let closed = ClosedPort::new();
    let gate = gate(&closed.address, "a").env("PREFLIGHT_TIMEOUT", "5s");
    let (lines, screen) = play(&on_terminal(gate.clone(), 3));
    assert!(lines.iter().any(|line| line.contains(&format!("s left] waiting: {}", closed.address))), "{lines:?}");
    assert!(lines.iter().all(|line| line.len() < COLUMNS), "{lines:?}");
    let seconds: Vec<_> = lines.iter().map(|line| seconds_left(line)).collect();
    assert!(
        seconds.is_sorted_by(|a, b| a >= b) && seconds[0] <= 5 && seconds[0] > seconds[seconds.len() - 1],
        "{lines:?}"
    );

    let piped = gate.run().exits(3);
    assert_eq!(without_time(&screen), without_time(&piped.stdout));
    assert!(piped.stderr.starts_with("INFO waiting (") && piped.stderr.lines().count() == 1, "{piped}");
    piped.never_says("\r").never_says("\x1b");
}

#[test]
fn the_time_left_is_the_grace_when_that_ends_first() {
    main_cluster().create("counted-down", 1, 3);
    let gate = gate(&main_cluster().bootstrap, "counted-down:2").env("PREFLIGHT_GRACE", "3s");
    let (lines, screen) = play(&on_terminal(gate, 1));
    let waiting: Vec<_> = lines.iter().filter(|line| line.contains("waiting: counted-down: has 1 partition")).collect();
    assert!(!waiting.is_empty() && waiting.iter().all(|line| seconds_left(line) <= 3), "{lines:?}");
    assert!(screen.starts_with("FAIL  counted-down"), "{screen}");
}

#[test]
fn a_silent_broker_is_counted_down_too_and_a_dumb_terminal_gets_lines() {
    let silent = Server::silent();
    let (lines, _) = play(&on_terminal(gate(&silent.address, "a").env("PREFLIGHT_TIMEOUT", "3s"), 3));
    assert!(lines[0].ends_with("s left] asking the cluster"), "{lines:?}");

    let closed = ClosedPort::new();
    let written = on_terminal(gate(&closed.address, "a").env("PREFLIGHT_TIMEOUT", "3s").env("TERM", "dumb"), 3);
    assert!(written.starts_with("INFO waiting") && !written.contains('\x1b'), "{written}");
}

#[test]
fn long_work_shows_its_progress() {
    let kafka = main_cluster();
    // The creation is held up, so that its step stays long enough to be drawn.
    let proxy = Proxy::start(kafka, |exchange| {
        if exchange.request.key == ApiKey::CreateTopics {
            std::thread::sleep(Duration::from_secs(2));
        }
        Action::Pass
    });
    let (lines, screen) = play(&on_terminal(dev(proxy.first(), "progressing:1:3, progressing-too:1:3"), 0));
    assert!(lines.iter().any(|line| line.ends_with("create: 2 topics (2 of 2 changes)")), "{lines:?}");
    assert!(screen.starts_with("done  progressing "), "{screen}");
}

fn json_log(stderr: &str) -> Vec<(String, String)> {
    let entries = stderr.lines().map(|line| {
        let entry: Value = serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"));
        humantime::parse_rfc3339(entry["timestamp"].as_str().unwrap()).unwrap();
        (entry["level"].as_str().unwrap().to_owned(), entry["message"].as_str().unwrap().to_owned())
    });
    entries.collect()
}

#[test]
fn every_line_of_a_json_log_is_an_object() {
    let closed = ClosedPort::new();
    let gate = gate(&closed.address, "a").env("PREFLIGHT_TIMEOUT", "3s").env("PREFLIGHT_LOG_FORMAT", "json");
    let ran = gate.clone().env("PREFLIGHT_LOG", "debug").run().exits(3).says("not ready");
    let log = json_log(&ran.stderr);
    assert_eq!(log[0], ("DEBUG".to_owned(), format!("connecting to {}", closed.address)));
    assert!(log.iter().any(|(level, message)| level == "INFO" && message.starts_with("waiting (")), "{ran}");

    // What else goes to standard error is an object too: a report, and an error of the process.
    let log = json_log(&gate.clone().env("PREFLIGHT_TOPICS", "a\x1b[2J\"").run().exits(2).never_says("\x1b").stderr);
    assert!(log.len() == 1 && log[0].0 == "ERROR" && log[0].1.starts_with("error: PREFLIGHT_TOPICS"), "{log:?}");
    let handing_over = gate.once().env("PREFLIGHT_ENFORCE", "false").args(&["--", "/nowhere"]);
    let log = json_log(&handing_over.run().exits(127).stderr);
    assert!(log.len() == 2 && log[0].1.contains("not ready") && log[1].1.contains("could not be run"), "{log:?}");
}
