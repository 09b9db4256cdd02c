//! Signals, PID 1, and streams and look-ups that do not work.

use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::support::servers::{ClosedPort, Server, listener};
use crate::support::{Gate, eventually, gate, main_cluster, output_of};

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

#[test]
fn the_verdict_stands_when_nobody_reads_the_output() {
    let (folder, closed) = (tempfile::tempdir().unwrap(), ClosedPort::new());
    main_cluster().create("unread", 1, 3);
    for (number, (address, code)) in [(&main_cluster().bootstrap, 1), (&closed.address, 3)].into_iter().enumerate() {
        let gate = gate(address, "unread:2")
            .env("PREFLIGHT_TIMEOUT", "4s")
            .env("PIPE", folder.path().join(number.to_string()));
        let fill = r#"mkfifo "$PIPE" && exec 3<>"$PIPE" && head -c 65536 /dev/zero >&3 && exec "$@" >&3 2>&3"#;
        gate.in_shell(fill).run().exits(code);
    }
}

/// Its hosts file is a pipe that nobody writes to.
fn with_stuck_lookup(folder: &Path) -> Gate {
    output_of(Command::new("mkfifo").arg(folder.join("hosts")));
    gate("broker.test:1", "a").with_hosts(&folder.join("hosts"))
}

#[test]
fn a_look_up_that_never_returns_does_not_hold_up_the_end() {
    let folder = tempfile::tempdir().unwrap();
    let gate =
        with_stuck_lookup(folder.path()).env("PREFLIGHT_TIMEOUT", "2s").env("PREFLIGHT_REQUEST_TIMEOUT", "200ms");
    gate.capped(48).finds(3, &["unreachable"]).says("no answer to the DNS look-up").never_says("has passed");
}

#[test]
fn as_pid_1_a_signal_ends_it_in_mid_look_up_and_in_mid_connect() {
    // Once its backlog is full, a listener answers no further connection attempt.
    let (folder, full) = (tempfile::tempdir().unwrap(), listener());
    socket2::SockRef::from(&full).listen(0).unwrap();
    let address = full.local_addr().unwrap();
    let _waiting: Vec<_> =
        std::iter::from_fn(|| TcpStream::connect_timeout(&address, Duration::from_millis(300)).ok()).collect();
    for gate in [with_stuck_lookup(folder.path()), gate(&address.to_string(), "a")] {
        let gate = gate
            .env("PREFLIGHT_TIMEOUT", "forever")
            .env("PREFLIGHT_REQUEST_TIMEOUT", "1h")
            .env("PREFLIGHT_LOG", "debug");
        let gate =
            gate.in_shell(r#"[ $$ = 1 ] && exec "$@""#).under(&["unshare", "--map-root-user", "--pid", "--kill-child"]);
        let running = gate.spawn().logs("connecting to");
        output_of(Command::new("pkill").args(["-TERM", "-P", &running.id().to_string()]));
        running.finish().exits(143);
    }
}
