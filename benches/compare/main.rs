//! The comparison with other tools. `benches/run` builds what it needs and starts it.
#![allow(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark reports by printing, and by panicking")]

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/gate/support/mod.rs"]
mod support;

mod creating;
mod crowd;
mod distance;
mod fake_broker;
mod large;
mod relay;
mod sampling;
mod speed;
mod tools;
mod verdicts;
mod waiting;

use std::time::Duration;

fn main() {
    let asked: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let parts: [(&str, fn()); 10] = [
        ("speed", speed::time_and_memory),
        ("round-trips", distance::round_trips),
        ("creating", creating::hundred_topics),
        ("notice", waiting::notice),
        ("watch", waiting::watch),
        ("verdicts", verdicts::fourteen_situations),
        ("crowd", crowd::crowd),
        ("large-failure", large::failure),
        ("suggestions", large::suggestions),
        ("sampling", sampling::audit),
    ];
    for (name, part) in parts.into_iter().filter(|(name, _)| asked.is_empty() || asked.iter().any(|word| word == name))
    {
        println!("\n== {name}");
        part();
    }
}

fn median<T: Ord + Copy>(mut values: Vec<T>) -> T {
    values.sort();
    values[values.len() / 2]
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}
