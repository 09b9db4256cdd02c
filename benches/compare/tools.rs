//! How each tool is asked the same question.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::project_file;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Floor,
    Gate,
    Kcat,
    Wait4x,
    KafkaTopics,
}

pub const RIVALS: [Tool; 4] = [Tool::Gate, Tool::Kcat, Tool::Wait4x, Tool::KafkaTopics];

pub fn built(name: &str) -> String {
    format!("{}/{name}", std::env::var("BENCH_TOOLS").expect("start the benchmark with benches/run"))
}

impl Tool {
    /// `contract` has its topics between semicolons. Each tool gets as much of it as it can take.
    pub fn command(self, bootstrap: &str, contract: &str, seconds: u32) -> Command {
        let names: Vec<_> = contract.split(';').map(|topic| topic.trim().split([':', ' ']).next().unwrap()).collect();
        let (first_address, limit) = (bootstrap.split(',').next().unwrap(), format!("{seconds}s"));
        let mut command;
        match self {
            Self::Floor => {
                command = Command::new(built("floor"));
                command.arg(first_address).args(names);
            }
            Self::Gate => {
                command = Command::new(built("topic-preflight"));
                command.envs([
                    ("KAFKA_BOOTSTRAP_SERVERS", bootstrap),
                    ("PREFLIGHT_TOPICS", contract),
                    ("PREFLIGHT_TIMEOUT", &limit),
                ]);
            }
            // It takes one topic, or lists them all.
            Self::Kcat => {
                command = Command::new("kcat");
                command.args(["-L", "-m", &seconds.to_string(), "-b", bootstrap]);
                command.args(["-t", names[0]].iter().filter(|_| names.len() <= 3));
            }
            Self::Wait4x => {
                command = Command::new(built("wait4x"));
                command.args(["kafka", &format!("kafka://{first_address}"), "--timeout", &limit]);
            }
            Self::KafkaTopics => {
                command = Command::new("timeout");
                command.args([&limit, &project_file("scripts/kafka-tool"), "topics", "--bootstrap-server", bootstrap]);
                command.args(["--describe", "--topic", &names.join("|")]);
            }
        }
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }
}

/// From the start of the process to its exit, which must be 0.
pub fn time(command: &mut Command) -> Duration {
    time_to_exit(command, 0)
}

pub fn time_to_exit(command: &mut Command, code: i32) -> Duration {
    let began = Instant::now();
    assert_eq!(command.status().unwrap().code(), Some(code), "{command:?}");
    began.elapsed()
}

/// The peak resident set in KiB. GNU time starts it, since a child of this process would inherit a larger peak.
pub fn peak_memory(command: &Command) -> u64 {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut timed = Command::new("/usr/bin/time");
    timed.args(["--quiet", "-f", "%M", "-o"]).arg(file.path()).arg(command.get_program()).args(command.get_args());
    timed.envs(command.get_envs().map(|(name, value)| (name, value.unwrap()))).output().unwrap();
    std::fs::read_to_string(&file).unwrap().trim().parse().unwrap()
}
