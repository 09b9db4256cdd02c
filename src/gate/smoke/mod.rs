//! Proves that every broker takes a record and gives it back, on a scratch topic that is then deleted.

mod clean_up;
mod round_trips;

use std::sync::Arc;
use std::time::Duration;

use ring::rand::{SystemRandom, generate};

use super::retry::wait;
use super::session::Session;
use super::{Control, Gate, Timeout};
use crate::contract::Contract;
use crate::model::{InputErrors, MayWrite, Resource, SCRATCH_PREFIX, TopicName};
use crate::report::{CommandResult, Outcome, Reconciliation};
use clean_up::clean_up;
use round_trips::RoundTrips;

/// The most time that is kept for deleting the scratch topic: before the deadline, and after a signal.
pub const CLEAN_UP_TIME: Duration = Duration::from_secs(5);

impl Gate {
    pub(crate) async fn smoke(&self, mut control: Control<'_>, token: MayWrite) -> Outcome {
        let started = control.started;
        let topic = scratch_name();
        let gate = self.for_scratch_topic(&topic);
        let session = Session::start(&gate, started).await;
        let mut task = RoundTrips::new(&session, &topic, token).await;
        let result = wait(&session, &mut control, &mut task).await;
        let RoundTrips { scratch, mut passed, .. } = task;

        let mut cluster = result.assessment.cluster().cloned();
        let mut findings = result.assessment.findings;
        passed.retain(|id, _| findings.iter().all(|finding| finding.resource != Resource::Broker(*id)));
        let mut changes = Vec::new();
        if let Some(scratch) = scratch {
            if let Some(signal) = result.signal {
                control.stop = Box::pin(std::future::ready(signal));
            }
            let deadline = self.options.retry.timeouts(started).deadline;
            let deletion = clean_up(&gate, &scratch, deadline, control.stop, token).await;
            changes.push((scratch.creation, scratch.result));
            changes.push((deletion.change, deletion.result));
            findings.extend(deletion.finding);
            cluster.get_or_insert(scratch.cluster);
        }
        let own = CommandResult::Smoke(Reconciliation { changes, ..Reconciliation::default() }, passed);
        Outcome { cluster, elapsed: started.elapsed(), signal: result.signal, ..self.outcome(findings, own) }
    }

    /// A gate whose contract is the scratch topic, and whose deadline leaves time to delete it.
    fn for_scratch_topic(&self, topic: &TopicName) -> Self {
        let mut gate = self.clone();
        gate.contract = Arc::new(Contract::of_names(&[topic.to_string()], &mut InputErrors::default()));
        gate.options.rules.dials_leaders = true;
        let timeout = &mut gate.options.retry.timeout;
        if let Some(whole) = timeout.duration() {
            let shorter = whole - CLEAN_UP_TIME.min(whole / 4);
            *timeout = if timeout.is_once() { Timeout::OnceWithin(shorter) } else { Timeout::Within(shorter) };
        }
        gate
    }
}

fn scratch_name() -> TopicName {
    let random = generate(&SystemRandom::new()).expect("the system has a source of randomness").expose();
    TopicName::new(&format!("{SCRATCH_PREFIX}{:016x}", u64::from_be_bytes(random))).expect("the name is legal")
}
