//! A running `watch`, and plain requests to it.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use super::gate::Running;
use super::servers::ClosedPort;
use super::{Gate, Ran, eventually};

pub struct Sidecar {
    pub address: String,
    pub running: Running,
    _reserved: ClosedPort,
}

impl Sidecar {
    pub fn start(gate: Gate) -> Self {
        Self::checking_every("50ms", gate)
    }

    pub fn checking_every(interval: &str, gate: Gate) -> Self {
        let reserved = ClosedPort::shared();
        let gate =
            gate.args(&["watch"]).env("PREFLIGHT_LISTEN", &reserved.address).env("PREFLIGHT_WATCH_INTERVAL", interval);
        let sidecar = Self { address: reserved.address.clone(), running: gate.spawn(), _reserved: reserved };
        eventually("it listens", || sidecar.send("GET /live").is_ok());
        sidecar
    }

    pub fn send(&self, request: &str) -> io::Result<String> {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address)?, String::new());
        stream.write_all(format!("{request} HTTP/1.1\r\nHost: test\r\n\r\n").as_bytes())?;
        stream.read_to_string(&mut answer).map(|_| answer)
    }

    pub fn page(&self, route: &str) -> String {
        self.send(&format!("GET {route}")).unwrap().split_once("\r\n\r\n").unwrap().1.to_owned()
    }

    /// Waits until one page of metrics has all these lines, which are given without `topic_preflight_`.
    #[track_caller]
    pub fn shows(&self, lines: &[&str]) {
        eventually(&format!("the metrics have {lines:?}"), || {
            let metrics = self.page("/metrics");
            lines.iter().all(|line| metrics.contains(&format!("\ntopic_preflight_{line}\n")))
        });
    }

    /// How many checks have had this result.
    pub fn checks(&self, result: &str) -> u64 {
        let series = format!("topic_preflight_checks_total{{result=\"{result}\"}} ");
        self.page("/metrics").lines().find_map(|line| line.strip_prefix(&series)).unwrap().parse().unwrap()
    }

    /// Of `/live`, `/startup` and `/ready`.
    pub fn statuses(&self) -> [u16; 3] {
        ["live", "startup", "ready"].map(|route| self.send(&format!("GET /{route}")).unwrap()[9..12].parse().unwrap())
    }

    #[track_caller]
    pub fn comes_to(&self, statuses: [u16; 3]) {
        eventually(&format!("the routes answer {statuses:?}"), || self.statuses() == statuses);
    }

    pub fn probe(&self, arguments: &[&str]) -> Ran {
        Gate::bare().args(&["probe"]).args(arguments).env("PREFLIGHT_LISTEN", &self.address).run()
    }
}
