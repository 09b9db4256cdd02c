//! Each kind of fault at each reply of a run, through a proxy in front of real brokers, under a cap on memory.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kafka_protocol::messages::ApiKey;

use crate::support::proxy::{Exchange, framed};
use crate::support::{Action, Gate, Kafka, Proxy, Ran, dev, eventually, gate, main_cluster, other_cluster};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// The broker never gets the request.
    Swallow,
    Cut,
    Withhold,
    Drip,
    SlowDrip,
    Reset,
    WrongCorrelation,
    HugeLength,
    /// Within the limit on a reply, and past the cap on memory.
    LongLength,
    NegativeLength,
    HugeArray,
}

use Fault::*;

const FAULTS: [Fault; 11] = [
    Swallow,
    Cut,
    Withhold,
    Drip,
    SlowDrip,
    Reset,
    WrongCorrelation,
    HugeLength,
    LongLength,
    NegativeLength,
    HugeArray,
];

impl Fault {
    fn spoil(self, exchange: &mut Exchange<'_>) -> Action {
        if self == Swallow {
            return Action::Close;
        }
        let first_array = if exchange.request.key == ApiKey::ApiVersions { 6 } else { 9 };
        let reply = exchange.reply();
        let stating = |size: i32| Action::Send([&size.to_be_bytes(), &reply[..]].concat());
        match self {
            Swallow | Withhold => Action::Withhold,
            Cut => Action::SendAndClose(framed(reply)[..reply.len() / 2].to_vec()),
            Drip => Action::Drip(Duration::from_micros(50)),
            SlowDrip => Action::Drip(Duration::from_millis(500)),
            Reset => Action::Reset,
            WrongCorrelation => Action::Send(framed(&[&[0x7f], &reply[1..]].concat())),
            HugeLength => stating(i32::MAX),
            LongLength => stating(99 << 20),
            NegativeLength => stating(-2),
            HugeArray => Action::Send(framed(
                &[&reply[..first_array], b"\xff\xff\xff\xff\x07", &reply[first_array + 1..]].concat(),
            )),
        }
    }
}

/// A broker, a kind of request, and how many of that kind it had got before.
type Site = (usize, ApiKey, usize);

fn sites_of(proxy: &Proxy) -> Vec<Site> {
    let mut counts = HashMap::new();
    let sites = proxy.requests().into_iter().map(|request| {
        let count = counts.entry((request.broker, request.key as i16)).or_insert(0);
        *count += 1;
        (request.broker, request.key, *count - 1)
    });
    sites.collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Lasts {
    Once,
    ForGood,
}

/// With whether the run got as far as the site.
fn run_with(kafka: &Kafka, gate: Gate, (broker, key, nth): Site, fault: Fault, lasts: Lasts) -> (Ran, bool) {
    let seen = Arc::new(AtomicUsize::new(0));
    let count = seen.clone();
    let proxy = Proxy::start(kafka, move |exchange| {
        let is_of_kind = (exchange.request.broker, exchange.request.key) == (broker, key);
        match is_of_kind.then(|| count.fetch_add(1, Ordering::SeqCst)) {
            Some(number) if number == nth || number > nth && lasts == Lasts::ForGood => fault.spoil(exchange),
            _ => Action::Pass,
        }
    });
    let stalls = matches!(fault, Withhold | SlowDrip | LongLength);
    let gate = gate
        .env("KAFKA_BOOTSTRAP_SERVERS", proxy.first())
        .env("PREFLIGHT_REQUEST_TIMEOUT", if stalls { "2s" } else { "30s" });
    // The watchdog says this when the gate itself has missed its deadline.
    let ran = gate.capped(48).run().never_says("PREFLIGHT_TIMEOUT has passed");
    (ran, seen.load(Ordering::SeqCst) > nth)
}

/// Each fault at each site, the sites side by side. `run` gets a number of its own, and says whether the fault struck.
/// Returns how many runs there were.
///
/// Every fault must strike. On a busy machine an earlier request of the run may time out first, so a run whose
/// fault did not strike is repeated, alone and under a new number.
fn sweep(sites: &[Site], run: impl Fn(usize, Site, Fault) -> bool + Sync) -> usize {
    assert!(!sites.is_empty());
    let (numbers, missed) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let strikes = |site, fault| run(numbers.fetch_add(1, Ordering::SeqCst), site, fault);
    std::thread::scope(|scope| {
        for &site in sites {
            let (strikes, missed) = (&strikes, &missed);
            let every_fault = move || {
                let not_struck: Vec<_> = FAULTS.into_iter().filter(|fault| !strikes(site, *fault)).collect();
                missed.lock().unwrap().extend(not_struck.into_iter().map(|fault| (site, fault)));
            };
            std::thread::Builder::new().name(format!("{site:?}")).spawn_scoped(scope, every_fault).unwrap();
        }
    });
    for (site, fault) in missed.into_inner().unwrap() {
        assert!((0..3).any(|_| strikes(site, fault)), "{fault:?} never struck at {site:?}");
    }
    numbers.into_inner()
}

fn prod_sites(topic: &str) -> Vec<Site> {
    main_cluster().create(topic, 3, 3);
    let proxy = Proxy::recording(main_cluster());
    gate(proxy.first(), topic).run().exits(0);
    sites_of(&proxy)
}

#[test]
fn in_prod_a_lasting_fault_never_passes() {
    sweep(&prod_sites("faulted"), |_, site, fault| {
        let run = |topics| run_with(main_cluster(), gate("", topics).once(), site, fault, Lasts::ForGood);
        let ((holding, was_struck), (broken, _)) = (run("faulted:3:3:2"), run("faulted:3:3:2 retention.ms=1"));
        assert_eq!(holding.code, Some(if fault == Drip { 0 } else { 3 }), "{fault:?}: {holding}");
        assert!(matches!(broken.code, Some(1 | 3)), "{fault:?}: {broken}");
        was_struck
    });
}

#[test]
fn in_prod_a_passing_fault_never_blocks() {
    sweep(&prod_sites("shaken"), |_, site, fault| {
        let gate = gate("", "shaken:3:3:2").without("PREFLIGHT_GRACE");
        let (ran, was_struck) = run_with(main_cluster(), gate, site, fault, Lasts::Once);
        assert_eq!(ran.code, Some(0), "{fault:?}: {ran}");
        was_struck
    });
}

/// Contracts that each need a create, a grow and a set, for topics of their own.
struct Work(&'static str);

impl Work {
    /// With the sites of such a run's first two looks, and of the changes between them.
    fn prepare(name: &'static str) -> (Self, Vec<Site>) {
        dev(&other_cluster().bootstrap, &format!("{name}-old-999:1:1")).run().exits(0);
        let (work, proxy) = (Self(name), Proxy::recording(other_cluster()));
        work.gate(999).env("KAFKA_BOOTSTRAP_SERVERS", proxy.first()).run().exits(0);
        let mut sites = sites_of(&proxy);
        let looks: Vec<_> = (0..sites.len()).filter(|at| sites[*at].1 == ApiKey::ListOffsets).collect();
        sites.truncate(looks[1] + 1);
        (work, sites)
    }

    fn make_old_topics(&self, count: usize) {
        let old: String = (0..count).map(|number| format!("{}-old-{number}:1:1,", self.0)).collect();
        dev(&other_cluster().bootstrap, &old).run().exits(0);
    }

    /// For a run that a sweep repeats, whose old topic was not made beforehand.
    fn make_old_topic_from(&self, first_unmade: usize, number: usize) {
        if number >= first_unmade {
            dev(&other_cluster().bootstrap, &format!("{}-old-{number}:1:1", self.0)).run().exits(0);
        }
    }

    fn gate(&self, number: usize) -> Gate {
        let contract = format!("{0}-new-{number}:1:1, {0}-old-{number}:2:1 retention.ms=1h", self.0);
        dev(&other_cluster().bootstrap, &contract).without("PREFLIGHT_GRACE")
    }

    fn confirm(&self, count: usize) {
        let (listing, described) =
            (other_cluster().listing(), other_cluster().tool("topics", "--describe --topics-with-overrides"));
        for number in 0..count {
            let [new, old] = ["new", "old"].map(|age| format!("{}-{age}-{number}", self.0));
            assert_eq!((listing[&new].len(), listing[&old].len()), (1, 2), "{old}");
            assert!(
                described
                    .lines()
                    .any(|line| line.contains(&format!("{old}\t")) && line.contains("retention.ms=3600000")),
                "{old}"
            );
        }
    }
}

#[test]
fn in_dev_a_passing_fault_ends_with_the_contract_met() {
    let (work, sites) = Work::prepare("mended");
    let planned = sites.len() * FAULTS.len();
    work.make_old_topics(planned);
    let runs = sweep(&sites, |number, site, fault| {
        work.make_old_topic_from(planned, number);
        let (ran, was_struck) = run_with(other_cluster(), work.gate(number), site, fault, Lasts::Once);
        assert_eq!(ran.code, Some(0), "{fault:?}: {ran}");
        was_struck
    });
    work.confirm(runs);
}

#[test]
fn in_dev_a_lasting_fault_never_passes_what_cannot_be_mended() {
    let (work, sites) = Work::prepare("stuck");
    let planned = sites.len() * FAULTS.len();
    work.make_old_topics(planned);
    sweep(&sites, |number, site, fault| {
        work.make_old_topic_from(planned, number);
        let contract = format!("stuck-old-999:1:1, stuck-new-{number}:1:1, stuck-old-{number}:2:1 retention.ms=1h");
        let gate = work
            .gate(number)
            .env("PREFLIGHT_TOPICS", contract)
            .env("PREFLIGHT_GRACE", "0")
            .env("PREFLIGHT_TIMEOUT", "3s");
        let (ran, was_struck) = run_with(other_cluster(), gate, site, fault, Lasts::ForGood);
        assert!(matches!(ran.code, Some(1 | 3)), "{fault:?}: {ran}");
        was_struck
    });
}

#[test]
fn a_dev_run_that_is_killed_at_any_request_converges_on_the_next() {
    let (work, sites) = Work::prepare("killed");
    work.make_old_topics(sites.len() * 2);
    for number in 0..sites.len() * 2 {
        let (last, is_forwarded) = (number / 2, number % 2 == 1);
        let seen = AtomicUsize::new(0);
        let proxy = Proxy::start(other_cluster(), move |exchange| match seen.fetch_add(1, Ordering::SeqCst) {
            earlier if earlier < last => Action::Pass,
            _ if is_forwarded => Withhold.spoil(exchange),
            _ => Action::Withhold,
        });
        let running = work.gate(number).env("KAFKA_BOOTSTRAP_SERVERS", proxy.first()).spawn();
        eventually("it is at that request", || proxy.requests().len() > last);
        assert_eq!(running.signal("KILL").finish().code, None);
        work.gate(number).run().exits(0);
    }
    work.confirm(sites.len() * 2);
}

#[test]
fn a_hundred_gates_at_once_all_pass() {
    main_cluster().create("crowded", 6, 3);
    let running: Vec<_> = (0..100).map(|_| gate(&main_cluster().bootstrap, "crowded:6:3:2").spawn()).collect();
    running.into_iter().for_each(|one| drop(one.finish().exits(0)));
}
