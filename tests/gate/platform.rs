//! Signals, and streams that do not work.

use crate::support::servers::Server;
use crate::support::{eventually, gate, main_cluster};

#[test]
fn a_signal_ends_the_run_in_mid_request() {
    for (signal, code) in [("TERM", 143), ("INT", 130)] {
        let server = Server::silent();
        let gate =
            gate(&server.address, "a").env("PREFLIGHT_TIMEOUT", "forever").env("PREFLIGHT_REQUEST_TIMEOUT", "1h");
        let running = gate.spawn();
        eventually("it connects", || server.connections() == 1);
        running.signal(signal).finish().exits(code);
    }
}

#[test]
fn the_verdict_stands_when_output_is_closed_or_full() {
    let kafka = main_cluster();
    kafka.create("unheard", 1, 3);
    for redirection in [">&- 2>&-", ">/dev/full 2>/dev/full"] {
        for (topics, code) in [("unheard", 0), ("unheard:2", 1)] {
            let gate = gate(&kafka.bootstrap, topics).env("PREFLIGHT_LOG", "trace");
            gate.in_shell(&format!("exec \"$@\" {redirection}")).run().exits(code);
        }
    }
}
