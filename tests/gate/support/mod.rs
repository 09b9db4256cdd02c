//! The real cluster, the clients that are not ours, the fault proxy, and the way to run the binary.

pub mod application;
mod clients;
mod cluster;
mod gate;
pub mod java_clients;
pub mod keyed_topic;
pub mod proxy;
mod runbook;
pub mod secured;
pub mod servers;
pub mod sidecar;
pub mod web;

use std::time::{Duration, Instant};

pub use cluster::{Kafka, NAMED, NOWHERE, SASL, TLS, main_cluster, other_cluster};
pub use gate::{Gate, Ran, dev, gate, validate};
pub use proxy::{Action, Proxy};

/// Polls until `holds`. The limit is only there so that a broken test ends.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

pub fn project_file(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// The standard output of a program that must succeed.
#[track_caller]
pub fn output_of(command: &mut std::process::Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?}\n{stdout}\n{stderr}");
    stdout.into_owned()
}

/// A file that lasts as long as the value does.
pub fn file_with(content: impl AsRef<[u8]>) -> tempfile::TempPath {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&path, content).unwrap();
    path
}
