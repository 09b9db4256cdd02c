//! A service that checks Kafka at start-up, in its own process.
//!
//! Usage: `KAFKA_BOOTSTRAP_SERVERS=host:port PREFLIGHT_TOPICS=orders:6:3 service`.
#![allow(clippy::print_stdout, reason = "what it prints is its result")]

use std::error::Error;

use topic_preflight::Gate;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let report = Gate::from_env()?.run().await;
    if !report.is_ready() {
        return Err(report.into());
    }
    println!("{report}");
    println!("service: Kafka is ready, so the consumers and producers can start");
    Ok(())
}
