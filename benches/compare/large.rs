//! What a failure costs on a very large cluster.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::fake_broker::FakeCluster;
use crate::millis;
use crate::support::eventually;
use crate::support::servers::ClosedPort;
use crate::tools::{Tool, peak_memory};

/// Every advertised address is wrong.
pub fn failure() {
    for width in [12, 30] {
        let names: Vec<_> = (0..1000).map(|number| format!("shop.orders.events-{number:04}")).collect();
        let contract = names.join(";");
        let broker = FakeCluster::serve(names, width, width as usize);
        let gate = || Tool::Gate.command(&broker.address, &contract, 3);
        println!("1,000 topics of {width} partitions on {width} brokers");
        for output in ["text", "json", "github"] {
            println!("  {output:6} {:6} KiB at the peak", peak_memory(gate().env("PREFLIGHT_OUTPUT", output)));
        }
        println!("  watch  {:6} KiB at the peak", peak_of_watch(gate()));
        let text = gate().stdout(Stdio::piped()).output().unwrap();
        assert_eq!(text.status.code(), Some(3));
        println!("  the text is {} bytes", text.stdout.len());
    }
}

/// In KiB, after five seconds of waiting for the contract to hold, with a scrape every second.
fn peak_of_watch(mut gate: Command) -> u64 {
    let port = ClosedPort::shared();
    gate.arg("watch").env("PREFLIGHT_TIMEOUT", "forever").env("PREFLIGHT_LISTEN", &port.address);
    let mut child = gate.spawn().unwrap();
    eventually("it listens", || TcpStream::connect(&port.address).is_ok());
    for _ in 0..5 {
        std::thread::sleep(Duration::from_secs(1));
        let mut stream = TcpStream::connect(&port.address).unwrap();
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse().unwrap()
}

/// "Did you mean" for 20 missing topics.
pub fn suggestions() {
    for (count, length) in [(15_000, 60), (6_500, 240)] {
        let name = |number: usize| format!("{number:t>length$}");
        let broker = FakeCluster::serve((0..count).map(name).collect(), 1, 3);
        let missing: Vec<_> = (count..count + 20).map(name).collect();
        let mut gate = Tool::Gate.command(&broker.address, &missing.join(";"), 60);
        let began = Instant::now();
        let output = gate.env("PREFLIGHT_TIMEOUT", "once").stdout(Stdio::piped()).output().unwrap();
        let time = millis(began.elapsed());
        assert_eq!(output.status.code(), Some(1));
        let suggested = String::from_utf8_lossy(&output.stdout).to_lowercase().matches("did you mean").count();
        println!("20 missing among {count:5} names of {length:3} characters: {time:6.0} ms, {suggested} suggestions");
    }
}
