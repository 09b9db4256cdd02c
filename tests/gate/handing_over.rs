//! `-- CMD`: the gate, then the application in its place.

use std::process::Command;

use crate::support::{file_with, gate, main_cluster, output_of};

#[test]
fn the_command_takes_the_gates_place_only_after_a_pass() {
    main_cluster().create("handed", 1, 3);
    let gate = |topics| gate(&main_cluster().bootstrap, topics);
    let command = ["--", "sh", "-c", "echo $$ \"$@\" $PREFLIGHT_TOPICS; ls /proc/$$/fd; exit 7", "sh", "--help", "--"];
    let running = gate("handed").json().args(&command).spawn();
    let inherited = output_of(Command::new("sh").args(["-c", "ls /proc/$$/fd; exit 0"]));
    let expected = format!("{} --help -- handed\n{inherited}", running.id());
    assert_eq!(running.finish().exits(7).says_on_stderr("\"ready\":true").stdout, expected);
    assert_eq!(gate("handed:2").args(&["check"]).args(&command).run().exits(1).says_on_stderr("not ready").stdout, "");
    gate("handed").env("PREFLIGHT_MODE", "dry-run").args(&command).run().exits(2).says_on_stderr("cannot go with");

    let log = file_with("");
    gate("handed").env("PREFLIGHT_TERMINATION_LOG", &log).args(&["--", "/no/such/program"]).run().exits(127);
    assert!(std::fs::read_to_string(&log).unwrap().contains("/no/such/program could not be run"));
    gate("handed").args(&["--", log.to_str().unwrap()]).run().exits(126);
    gate("handed").args(&["--"]).refuses("arguments", "needs a command");
    gate("handed").args(&["watch", "--", "true"]).refuses("arguments", "only check");

    // The gate ignores SIGPIPE, and must not pass that on.
    assert_eq!(gate("handed").args(&["--", "sh", "-c", "kill -PIPE $$"]).run().code, None);
}
