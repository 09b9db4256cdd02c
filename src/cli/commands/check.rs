//! `check`: the gate, and the command that may follow it.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use super::Run;
use crate::cli::console::Stream;
use crate::contract::Contract;
use crate::gate;
use crate::gate::{Attempt, Observer, Reconciler};
use crate::kafka::{Reader, Validator, Writer};
use crate::model::{Capability, Exit, InputErrors};
use crate::report::Outcome;
use crate::text::{os_message, printable};

/// `then` is the command after `--`, if there is one.
pub async fn run(run: &Run, then: &[OsString], mut errors: InputErrors) -> Exit {
    if !then.is_empty() {
        run.refuse_dry_run("a command after `--`", &mut errors);
    }
    let (contract, endpoint) = (run.settings.contract(&mut errors), run.settings.endpoint(&mut errors));
    if errors.count() > 0 {
        return run.refuse(errors);
    }
    let outcome = pass_gate(run, &contract, &Reader::new(endpoint, run.timeouts()), |_, _| {}).await;
    if !then.is_empty() && outcome.is_ready() {
        // If the report blocks, exit 0 would say that the command had run.
        run.watchdog.set_verdict(Exit::NotRunnable);
        run.print(&outcome);
        return run.watchdog.leave().unwrap_or_else(|| hand_over(run, then));
    }
    run.report(&outcome)
}

/// Returns only if the command could not take this process's place.
fn hand_over(run: &Run, command: &[OsString]) -> Exit {
    let error = std::process::Command::new(&command[0]).args(&command[1..]).exec();
    let message = format!("the gate passed, but {} could not be run: {}", command[0].display(), os_message(&error));
    let message = format!("error: {}\n", printable(&crate::text::clipped(&message, 400)));
    run.leave_reason(&message);
    Stream::Err.print(&message);
    if error.kind() == ErrorKind::NotFound { Exit::NotFound } else { Exit::NotRunnable }
}

/// `note` is shown each attempt, and how long it took.
pub async fn pass_gate(run: &Run, contract: &Contract, reader: &Reader, note: impl Fn(&Attempt, Duration)) -> Outcome {
    let observer = Observer { reader, contract, rules: &run.settings.rules };
    let mut changes = Vec::new();
    let mut ending = match run.capability() {
        Capability::ReadOnly => run.wait(async || noted(&note, observer.look()).await).await,
        Capability::Validate(capability) => {
            let validator = Validator::new(reader, capability);
            let attempt = async || {
                let (look, judged) = gate::dry_run(&observer, &validator).await;
                changes = judged;
                look
            };
            run.wait(attempt).await
        }
        Capability::Write(capability) => {
            let mut reconciler = Reconciler::new(contract, Writer::new(reader, capability));
            let ending =
                run.wait(async || noted(&note, reconciler.attempt(async || observer.look().await)).await).await;
            changes = reconciler.into_changes();
            ending
        }
    };
    // An optional topic that is missing must not cost every start a listing of the cluster.
    let fails = ending.look.findings.iter().any(|finding| finding.blocks(run.settings.policy.strictness));
    if let Some(cluster) = ending.look.cluster.as_ref().filter(|_| fails && ending.signal.is_none()) {
        tokio::select! {
            () = observer.suggest(cluster, &mut ending.look.findings) => {}
            exit = run.watchdog.signal() => ending.signal = Some(exit),
        }
    }
    Outcome { changes, ..run.outcome(contract, reader, ending) }
}

async fn noted(note: &impl Fn(&Attempt, Duration), attempt: impl Future<Output = Attempt>) -> Attempt {
    let began = Instant::now();
    let look = attempt.await;
    note(&look, began.elapsed());
    look
}
