//! How soon a broker that comes up is noticed, and what a long `watch` holds on to.

use std::net::TcpListener;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::relay::relay;
use crate::speed::{THREE, create};
use crate::support::Kafka;
use crate::support::servers::{ClosedPort, Server, listener};
use crate::tools::{RIVALS, Tool};
use crate::{median, millis};

pub fn notice() {
    let kafka = Kafka::start(&[]);
    create(&kafka, THREE);
    for tool in RIVALS {
        let rounds = if tool == Tool::Gate { 21 } else { 9 };
        let lags = (0..rounds).map(|round| {
            let port = ClosedPort::shared();
            let mut child = tool.command(&port.address, THREE, 60).spawn().unwrap();
            // Spread over a second, so that no tool's rhythm is favoured.
            sleep(Duration::from_millis(4000 + 1000 * round / rounds));
            let _open = relay(TcpListener::bind(&port.address).unwrap(), kafka.address(1, 0), Duration::default);
            let opened = Instant::now();
            assert!(child.wait().unwrap().success(), "{tool:?}");
            opened.elapsed()
        });
        println!("{:12} notices after {:6.0} ms", format!("{tool:?}"), millis(median(lags.collect())));
    }
    let closing = Server::start(drop);
    let mut child = Tool::Gate.command(&closing.address, THREE, 26).spawn().unwrap();
    let [early, late] = [5, 20].map(|seconds| {
        sleep(Duration::from_secs(seconds));
        closing.connections()
    });
    child.wait().unwrap();
    println!("Gate         makes {:.1} attempts a second after its first 5 seconds", (late - early) as f64 / 20.0);
}

pub fn watch() {
    let kafka = Kafka::start(&[]);
    create(&kafka, THREE);
    // Each check comes through the bootstrap address once.
    let (counter, port) = (relay(listener(), kafka.address(1, 0), Duration::default), ClosedPort::shared());
    let mut command = Tool::Gate.command(&counter.address, THREE, 60);
    let mut child = command
        .arg("watch")
        .env("PREFLIGHT_WATCH_INTERVAL", "1ms")
        .env("PREFLIGHT_LISTEN", &port.address)
        .spawn()
        .unwrap();
    for checks in [100, 1000, 5000, 10_000] {
        while counter.connections() < checks {
            assert!(child.try_wait().unwrap().is_none(), "watch has ended");
            sleep(Duration::from_millis(10));
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap().trim();
        // A check in progress has its connections open, so the least is taken.
        let open = (0..200).map(|_| {
            sleep(Duration::from_micros(300));
            std::fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().count()
        });
        println!("after {checks:6} checks: {resident} resident, {} descriptors between checks", open.min().unwrap());
    }
    child.kill().and_then(|()| child.wait()).unwrap();
}
