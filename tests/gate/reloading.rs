//! `watch` reads its contract again: when the files change, and on SIGHUP.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::time::UNIX_EPOCH;

use kafka_protocol::messages::ApiKey;
use serde_json::Value;
use tempfile::TempDir;

use crate::sampling::{keyed_records, produce};
use crate::support::servers::{ClosedPort, Server};
use crate::support::sidecar::Sidecar;
use crate::support::{Gate, Proxy, eventually, file_with, gate, main_cluster, output_of};

const KEPT: &str = "could not be reloaded, so the old one stays in use";

/// A mounted ConfigMap, which is updated in the kubelet's steps.
struct ConfigMap {
    mount: TempDir,
    version: u32,
}

impl ConfigMap {
    fn holding(contract: &str) -> Self {
        let mut map = Self { mount: TempDir::new().unwrap(), version: 0 };
        map.set(contract);
        map
    }

    fn path(&self) -> &Path {
        self.mount.path()
    }

    fn set(&mut self, contract: &str) {
        self.set_files(&[("topics.txt", contract)]);
    }

    /// Every file gets the same modification time, so that it cannot give a change away.
    fn set_files(&mut self, files: &[(&str, &str)]) {
        self.version += 1;
        let mount = self.path();
        let old_folder = fs::read_link(mount.join("..data"));
        let folder = format!("..2026_01_02_03_04_05.{}", self.version);
        fs::create_dir(mount.join(&folder)).unwrap();
        for (name, text) in files {
            write_with_old_time(&mount.join(&folder).join(name), text);
        }
        symlink(&folder, mount.join("..data_tmp")).unwrap();
        fs::rename(mount.join("..data_tmp"), mount.join("..data")).unwrap();
        for (name, _) in files {
            if !mount.join(name).is_symlink() {
                symlink(Path::new("..data").join(name), mount.join(name)).unwrap();
            }
        }
        for entry in fs::read_dir(mount).unwrap() {
            let link = entry.unwrap().path();
            if !link.exists() {
                fs::remove_file(link).unwrap();
            }
        }
        if let Ok(old_folder) = old_folder {
            fs::remove_dir_all(mount.join(old_folder)).unwrap();
        }
    }
}

fn write_with_old_time(file: &Path, text: &str) {
    fs::write(file, text).unwrap();
    File::open(file).unwrap().set_modified(UNIX_EPOCH).unwrap();
}

fn reading(bootstrap: &str, path: &Path) -> Gate {
    gate(bootstrap, "").without("PREFLIGHT_TOPICS").env("PREFLIGHT_TOPICS_FILE", path)
}

/// Once it has started, only a reload or a signal makes it check.
fn idle(gate: Gate) -> Sidecar {
    Sidecar::checking_every("1h", gate)
}

/// One that needs no broker, and whose metrics still name the contract's topics.
fn without_kafka(closed: &ClosedPort, path: &Path) -> Gate {
    reading(&closed.address, path).env("PREFLIGHT_ENFORCE", "false")
}

fn hang_up(sidecar: &Sidecar) {
    let id = sidecar.running.id();
    output_of(Command::new("sh").args(["-c", &format!("kill -HUP {id}")]));
}

fn report(sidecar: &Sidecar) -> Value {
    serde_json::from_str(&sidecar.page("/report")).unwrap()
}

fn notes(sidecar: &Sidecar) -> String {
    report(sidecar)["notes"].to_string()
}

fn topics(sidecar: &Sidecar) -> Vec<String> {
    let metrics = sidecar.page("/metrics");
    let series = metrics.lines().filter(|line| line.starts_with("topic_preflight_topic_ok{"));
    series.map(|line| line.split('"').nth(1).unwrap().to_owned()).collect()
}

#[track_caller]
fn comes_to_watch(sidecar: &Sidecar, names: &[&str]) {
    eventually(&format!("its topics are {names:?}"), || topics(sidecar) == names);
}

#[test]
fn a_good_config_map_takes_effect_and_a_bad_one_keeps_the_old() {
    let kafka = main_cluster();
    kafka.create("swapped.a", 1, 3);
    let mut map = ConfigMap::holding("swapped.a");
    let sidecar = idle(reading(&kafka.bootstrap, map.path()));
    sidecar.comes_to([200; 3]);
    sidecar.shows(&["ready 1", "contract_reload_success 1"]);

    map.set("swapped.b");
    sidecar.shows(&["ready 0", r#"topic_ok{topic="swapped.b"} 0"#, r#"checks_total{result="broken"} 1"#]);
    assert_eq!(topics(&sidecar), ["swapped.b"]);
    assert_eq!(sidecar.statuses()[1], 200);

    map.set("swapped.a partitions=1");
    sidecar.shows(&["ready 1", r#"checks_total{result="ready"} 2"#]);
    map.set("swapped.c\nswapped.d partitions=many");
    sidecar.shows(&["ready 1", "contract_reload_success 0", r#"checks_total{result="ready"} 3"#]);
    assert_eq!(topics(&sidecar), ["swapped.a"]);
    assert!(notes(&sidecar).contains(KEPT) && notes(&sidecar).contains("topics.txt:2"), "{}", notes(&sidecar));

    map.set("swapped.a partitions>=1");
    sidecar.shows(&["ready 1", "contract_reload_success 1", r#"checks_total{result="ready"} 4"#]);
    assert!(!notes(&sidecar).contains(KEPT));
    let ran = sidecar.running.signal("TERM").finish().exits(0);
    assert_eq!(ran.stderr.matches(KEPT).count(), 1, "{ran}");
    assert_eq!(ran.stderr.matches("the contract was reloaded").count(), 3, "{ran}");
}

#[test]
fn each_kind_of_change_is_noticed() {
    let closed = ClosedPort::new();
    let mut map = ConfigMap::holding("a");
    let of_folder = idle(without_kafka(&closed, map.path()));
    let of_file = idle(without_kafka(&closed, &map.path().join("topics.txt")));
    map.set_files(&[("topics.txt", "b"), ("more.txt", "c")]);
    comes_to_watch(&of_folder, &["c", "b"]);
    comes_to_watch(&of_file, &["b"]);
    map.set("b");
    comes_to_watch(&of_folder, &["b"]);

    write_with_old_time(&map.path().join("topics.txt"), "d");
    comes_to_watch(&of_folder, &["d"]);
    comes_to_watch(&of_file, &["d"]);
}

#[test]
fn each_kind_of_bad_file_keeps_the_old_contract() {
    let closed = ClosedPort::new();
    let file = file_with("a");
    let sidecar = idle(without_kafka(&closed, &file).env("PREFLIGHT_TOPIC_PREFIX", "staging."));
    let is_rejected_for = |cause: &str| {
        eventually(cause, || notes(&sidecar).contains(cause));
        sidecar.shows(&["contract_reload_success 0"]);
        assert_eq!(topics(&sidecar), ["staging.a"]);
    };
    fs::write(&file, "").unwrap();
    is_rejected_for("is empty");
    fs::write(&file, "b partitions>=").unwrap();
    is_rejected_for(":1: ");
    fs::remove_file(&file).unwrap();
    is_rejected_for("cannot be read");
    output_of(Command::new("mkfifo").arg(&file));
    is_rejected_for("is a pipe");

    fs::remove_file(&file).unwrap();
    fs::write(&file, "b").unwrap();
    comes_to_watch(&sidecar, &["staging.b"]);
    sidecar.shows(&["contract_reload_success 1"]);
}

#[test]
fn sighup_reloads_and_checks_at_once() {
    let kafka = main_cluster();
    kafka.create("hung.up", 1, 3);
    let file = file_with("hung.up");
    let sidecar = idle(reading(&kafka.bootstrap, &file));
    sidecar.comes_to([200; 3]);
    sidecar.shows(&[r#"checks_total{result="ready"} 1"#]);
    hang_up(&sidecar);
    sidecar.shows(&[r#"checks_total{result="ready"} 2"#]);
    sidecar.running.signal("TERM").finish().exits(0).logged("the contract was reloaded");
}

#[test]
fn sighup_only_checks_a_contract_from_a_pipe_or_a_variable() {
    let closed = ClosedPort::new();
    let piped = without_kafka(&closed, Path::new("/dev/stdin")).under(&["bash", "-c", r#"exec "$@" < <(echo a)"#, "-"]);
    let stated = gate(&closed.address, "a").env("PREFLIGHT_ENFORCE", "false");
    for (gate, reason) in [(piped, "came from a pipe"), (stated, "is not in a file")] {
        let sidecar = idle(gate);
        sidecar.shows(&[r#"checks_total{result="unreachable"} 1"#]);
        hang_up(&sidecar);
        sidecar.shows(&[r#"checks_total{result="unreachable"} 2"#, "contract_reload_success 1"]);
        assert_eq!(topics(&sidecar), ["a"]);
        sidecar.running.signal("TERM").finish().exits(0).logged(reason).never_says("reloaded");
    }
}

#[test]
fn a_program_after_check_inherits_what_sighup_does() {
    let closed = ClosedPort::new();
    let program = ["--", "sh", "-c", "kill -HUP $$; echo survived"];
    let gate = gate(&closed.address, "a").env("PREFLIGHT_ENFORCE", "false").args(&program);
    gate.clone().under(&["env", "--ignore-signal=HUP"]).run().exits(0).says("survived");
    assert_eq!(gate.under(&["env", "--default-signal=HUP"]).run().code, None);
}

#[test]
fn fixing_the_config_map_lets_a_waiting_sidecar_start() {
    let kafka = main_cluster();
    kafka.create("respelled", 1, 3);
    let mut map = ConfigMap::holding("respeled");
    let sidecar = idle(reading(&kafka.bootstrap, map.path()));
    sidecar.shows(&[r#"findings{code="missing",severity="error"} 1"#]);
    map.set("respelled partitions=");
    eventually("the report says why", || notes(&sidecar).contains(KEPT));
    assert_eq!(sidecar.statuses(), [200, 503, 503]);
    map.set("respelled");
    sidecar.comes_to([200; 3]);
}

#[test]
fn reloads_do_not_move_the_start_up_deadline() {
    let silent = Server::silent();
    let file = file_with("a");
    let sidecar = idle(reading(&silent.address, &file).env("PREFLIGHT_TIMEOUT", "3s"));
    eventually("it gives up", || {
        hang_up(&sidecar);
        sidecar.send("GET /live").is_err()
    });
    sidecar.running.finish().exits(3).logged("the contract was reloaded").never_says("still blocked");
}

#[test]
fn in_dev_a_reload_changes_nothing_on_the_cluster() {
    let kafka = main_cluster();
    let proxy = Proxy::recording(kafka);
    let start = |map: &ConfigMap| Sidecar::start(reading(proxy.first(), map.path()).env("PREFLIGHT_MODE", "dev"));
    let mut held_map = ConfigMap::holding("redone.a:1:3");
    let held = start(&held_map);
    held.comes_to([200; 3]);
    // This one is still allowed to write, and waits for brokers that never come.
    let mut waiting_map = ConfigMap::holding("redone.c:1:9");
    let waiting = start(&waiting_map);
    eventually("it waits", || waiting.page("/report").contains("needs 9 brokers"));
    let writes = proxy.writes();

    held_map.set("redone.a:2:3 retention.ms=1h; redone.b:1:3");
    waiting_map.set("redone.d:1:3");
    held.comes_to([200, 200, 503]);
    comes_to_watch(&waiting, &["redone.d"]);
    for sidecar in [held, waiting] {
        let checks = sidecar.checks("broken");
        eventually("it has checked again", || sidecar.checks("broken") > checks + 2);
        assert_eq!(report(&sidecar)["mode"], "dev");
        assert!(notes(&sidecar).contains("dev mode only reads"));
        sidecar.running.signal("TERM").finish().exits(0).logged("watch now only reads");
    }
    assert_eq!(proxy.writes(), writes);
    let names: Vec<_> = kafka.listing().into_keys().filter(|name| name.starts_with("redone.")).collect();
    assert_eq!(names, ["redone.a"]);
    assert_eq!(kafka.shape("redone.a"), (1, 3));
    assert_eq!(kafka.overrides("redone.a"), [""; 0]);
}

#[test]
fn a_reloaded_contract_is_sampled_until_it_holds() {
    let kafka = main_cluster();
    kafka.create("resampled", 3, 3);
    produce(kafka, "resampled", &[], &keyed_records(100));
    let proxy = Proxy::recording(kafka);
    let mut map = ConfigMap::holding("resampled partitioner=crc32");
    let sidecar = Sidecar::start(reading(proxy.first(), map.path()));
    eventually("it stops sampling", || notes(&sidecar).contains("no longer sampled"));

    map.set("resampled partitioner=murmur2");
    sidecar.comes_to([200, 200, 503]);
    sidecar.shows(&[r#"findings{code="mismatch",severity="error"} 1"#]);
    map.set("resampled partitioner=any");
    eventually("it stops sampling again", || notes(&sidecar).contains("no longer sampled"));
    let (fetches, checks) = (proxy.count(ApiKey::Fetch), sidecar.checks("ready"));
    eventually("it has checked again", || sidecar.checks("ready") > checks + 2);
    assert_eq!(proxy.count(ApiKey::Fetch), fetches);
}

#[test]
fn the_frameworks_group_is_still_checked_after_a_reload() {
    let kafka = main_cluster();
    kafka.create("reframed", 1, 3);
    let proxy = Proxy::recording(kafka);
    let file = file_with("reframed");
    let spring = reading(proxy.first(), &file)
        .env("PREFLIGHT_FRAMEWORK", "spring")
        .env("SPRING_KAFKA_BOOTSTRAP_SERVERS", proxy.first())
        .env("SPRING_KAFKA_CONSUMER_GROUP_ID", "reframed-readers");
    let sidecar = idle(spring);
    sidecar.comes_to([200; 3]);
    let described = proxy.count(ApiKey::DescribeGroups);
    hang_up(&sidecar);
    sidecar.shows(&[r#"checks_total{result="ready"} 2"#]);
    assert!(proxy.count(ApiKey::DescribeGroups) > described);
}
