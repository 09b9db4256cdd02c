//! Time to a verdict, peak memory and size.

use crate::support::{Kafka, dev, file_with};
use crate::tools::{Tool, built, peak_memory, time, time_to_exit};
use crate::{median, millis};

pub const THREE: &str = "a:6:3:2 access=read,write; b:6:3:2 retention.ms=7d; c:6:3:2 cleanup.policy=delete";

pub fn many(count: usize) -> String {
    (0..count).map(|number| format!("many{number}:1:1:1")).collect::<Vec<_>>().join(";")
}

pub fn create(kafka: &Kafka, contract: &str) {
    dev(&kafka.bootstrap, contract).run().exits(0);
}

pub fn time_and_memory() {
    println!("static binary: {:.2} MB", std::fs::metadata(built("topic-preflight")).unwrap().len() as f64 / 1e6);
    let kafka = Kafka::start(&[]);
    let quick = [Tool::Floor, Tool::Gate, Tool::Kcat];
    create(&kafka, THREE);
    // A broker that has just started is slower than one in service, most of all at taking connections.
    let mut warm_up = Tool::Gate.command(&kafka.address(1, 0), THREE, 60);
    for _ in 0..3000 {
        time(&mut warm_up);
    }
    compare(&kafka, "3 topics", THREE, &quick, 201);
    compare(&kafka, "3 topics", THREE, &[Tool::Wait4x, Tool::KafkaTopics], 9);
    create(&kafka, &many(1000));
    compare(&kafka, "3 topics beside 1,000 others", THREE, &quick, 201);
    compare(&kafka, "100 topics", &many(100), &quick[..2], 101);
    compare(&kafka, "1,000 topics", &many(1000), &quick, 101);
    for count in [2000, 20_000] {
        let file =
            file_with((0..count).map(|number| format!("many.{number}:6:3 retention.ms=7d\n")).collect::<String>());
        let mut gate = Tool::Gate.command(&kafka.address(1, 0), "", 60);
        gate.env("PREFLIGHT_TOPICS_FILE", &file).env("PREFLIGHT_TIMEOUT", "once");
        let time = millis(median((0..21).map(|_| time_to_exit(&mut gate, 1)).collect()));
        println!(
            "{count} missing topics, with suggestions: {time:.1} ms {:.1} MiB",
            peak_memory(&gate) as f64 / 1024.0
        );
    }
}

/// The tools take turns. As many rounds again come first, unmeasured, while the brokers' code is compiled.
fn compare(kafka: &Kafka, title: &str, contract: &str, tools: &[Tool], rounds: usize) {
    let mut commands: Vec<_> = tools.iter().map(|tool| tool.command(&kafka.address(1, 0), contract, 60)).collect();
    let mut times = vec![Vec::new(); tools.len()];
    for round in 0..2 * rounds {
        for at in (0..tools.len()).map(|turn| (turn + round) % tools.len()) {
            let time = time(&mut commands[at]);
            times[at].extend((round >= rounds).then_some(time));
        }
    }
    for ((tool, command), times) in tools.iter().zip(&commands).zip(times) {
        let memory = median((0..5).map(|_| peak_memory(command)).collect()) as f64 / 1024.0;
        println!("{title:30} {:12} {:8.1} ms {memory:6.1} MiB", format!("{tool:?}"), millis(median(times)));
    }
}
