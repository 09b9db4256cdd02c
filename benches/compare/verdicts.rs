//! Fourteen ordinary start-up situations, and which tools' exit codes get them right.

use std::net::TcpListener;
use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use crate::relay::relay;
use crate::support::servers::ClosedPort;
use crate::support::{Kafka, eventually};
use crate::tools::{RIVALS, Tool};

const LIMIT: u32 = 15;
const LATE: Duration = Duration::from_secs(6);

#[derive(Default)]
struct Score([usize; RIVALS.len()]);

impl Score {
    fn note(&mut self, situation: &str, is_right: impl Fn(Tool) -> bool + Sync) {
        let is_right = &is_right;
        let marks = std::thread::scope(|scope| {
            RIVALS.map(|tool| scope.spawn(move || is_right(tool))).map(|one| one.join().unwrap())
        });
        self.0.iter_mut().zip(marks).for_each(|(count, is_right)| *count += usize::from(is_right));
        row(situation, marks.map(|is_right| if is_right { "right" } else { "WRONG" }));
    }

    fn expect(&mut self, situation: &str, passes: bool, bootstrap: &str, contract: &str) {
        self.note(situation, |tool| start(tool, bootstrap, contract).wait().unwrap().success() == passes);
    }
}

fn row(title: &str, cells: [impl ToString; RIVALS.len()]) {
    println!("{title:48}{}", cells.map(|cell| format!("{:12}", cell.to_string())).concat());
}

/// A missing topic gets a name for each tool, since some create what they ask about.
fn start(tool: Tool, bootstrap: &str, contract: &str) -> Child {
    tool.command(bootstrap, &contract.replace('*', &format!("{tool:?}")), LIMIT).spawn().unwrap()
}

/// Right when the tool waits for `arrive`, and passes after it.
fn waits_for<T>(mut child: Child, arrive: impl FnOnce() -> T) -> bool {
    sleep(LATE);
    child.try_wait().unwrap().is_none() && {
        let _arrived = arrive();
        child.wait().unwrap().success()
    }
}

pub fn fourteen_situations() {
    let kafka = Kafka::start(&["--set", "min.insync.replicas=2", "--listener", "NOWHERE:PLAINTEXT:127.0.0.1:18"]);
    kafka.create_with(
        "good",
        "--replica-assignment 1:2:3,2:3:1,3:1:2 --config min.insync.replicas=2 --config cleanup.policy=delete,compact",
    );
    kafka.create("heir", 3, 3);
    kafka.create_with("theirs", "--replica-assignment 3");
    let (at, dead, mut score) = (&kafka.address(1, 0), ClosedPort::new(), Score::default());
    let brokers_listed = |count| {
        eventually("a broker is unlisted", || kafka.kcat_metadata()["brokers"].as_array().unwrap().len() == count)
    };
    row("", RIVALS.map(|tool| format!("{tool:?}")));

    score.expect("everything matches", true, at, "good:3:3:2");
    score.expect("a missing topic before a good one", false, at, "absent*; good");
    score.expect("wrong partitions", false, at, "good:6");
    score.expect("wrong replicas", false, at, "good:3:2");
    score.expect("wrong min ISR", false, at, "good:3:3:1");
    score.expect("right min ISR, inherited", true, at, "heir:3:3:2");
    score.expect("cleanup.policy in another order", true, at, "good cleanup.policy=compact,delete");
    score.expect("a dead first bootstrap address", true, &format!("{},{at}", dead.address), "good");
    score.expect("an unreachable advertised address", false, &kafka.address(1, 1), "good");
    score.note("a broker that comes late", |tool| {
        let port = ClosedPort::shared();
        waits_for(start(tool, &port.address, "good"), || {
            relay(TcpListener::bind(&port.address).unwrap(), at.clone(), Duration::default)
        })
    });
    score.note("a topic that comes late", |tool| {
        waits_for(start(tool, at, "late*"), || kafka.create(&format!("late{tool:?}"), 1, 3))
    });
    kafka.order("stop 3");
    brokers_listed(2);
    score.expect("a rolling restart, with another topic offline", true, at, "good:3:3:2");
    score.expect("a partition with no leader", false, at, "theirs");
    kafka.order("stop 2");
    brokers_listed(1);
    score.expect("an in-sync set below min ISR", false, at, "good:3:3:2");
    row("right, of 14", score.0);
}
