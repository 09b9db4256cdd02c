//! Deletes the scratch topic, however the round trips ended.

use std::slice;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::time::{Instant, sleep};

use super::CLEAN_UP_TIME;
use super::round_trips::Scratch;
use crate::check::{ExpectedCluster, Finding, SmokeProblem};
use crate::gate::delete::FindRemaining;
use crate::gate::retry::{Attempt, Retry, Task, wait};
use crate::gate::session::Session;
use crate::gate::{Control, Gate, Timeout};
use crate::kafka::Writer;
use crate::model::{Action, Change, ChangeResult, Exit, Location, MayWrite};

pub struct Deletion {
    pub change: Change,
    pub result: ChangeResult,
    /// `None` when the topic is deleted.
    pub finding: Option<Finding>,
}

/// It has the time of three requests, ends by `deadline`, and goes on for `CLEAN_UP_TIME` after `stop`.
pub async fn clean_up(
    gate: &Gate,
    scratch: &Scratch,
    deadline: Option<Instant>,
    stop: BoxFuture<'_, Exit>,
    token: MayWrite,
) -> Deletion {
    let started = Instant::now();
    let mut limit = gate.options.retry.request_timeout.saturating_mul(3).max(CLEAN_UP_TIME);
    if let Some(deadline) = deadline {
        let left = deadline.saturating_duration_since(started);
        // In whole milliseconds, since the log shows it.
        limit = limit.min(Duration::from_millis(left.as_millis() as u64));
    }
    let mut gate = gate.clone();
    gate.options.retry.timeout = Timeout::Within(limit);
    let location = Location::new("the scratch topic's cluster");
    gate.options.rules.expected_cluster = scratch.cluster.id.clone().map(|id| ExpectedCluster { id, location });
    let stop = Box::pin(async {
        let exit = stop.await;
        sleep(CLEAN_UP_TIME).await;
        exit
    });
    // New connections, since the earlier ones may still be waiting for a reply.
    let session = Session::start(&gate, started).await;
    let mut task = Delete {
        remaining: FindRemaining(session.observer()),
        writer: Writer::new(&session.client, token),
        change: Change { topic: scratch.creation.topic.clone(), action: Action::Delete },
        has_existed: scratch.is_created(),
        result: None,
    };
    let waited = wait(&session, &mut Control { started, stop, on_attempt: None }, &mut task).await;

    let is_deleted = task.is_deleted();
    let outage = waited.assessment.findings.iter().find_map(|finding| finding.problem.client_error()).cloned();
    let result = task.result.or(outage.map(ChangeResult::NotSent)).unwrap_or(ChangeResult::Unknown(None));
    let finding = (!is_deleted).then(|| Finding::new(&task.change.topic, SmokeProblem::NotDeleted(result.clone())));
    Deletion { change: task.change, result, finding }
}

struct Delete<'a> {
    remaining: FindRemaining<'a>,
    writer: Writer<'a>,
    change: Change,
    /// Whether the creation is known to be over. Until then, a topic that is missing may still appear.
    has_existed: bool,
    /// `None` until the request is first sent.
    result: Option<ChangeResult>,
}

impl Delete<'_> {
    fn is_deleted(&self) -> bool {
        match self.result {
            Some(ChangeResult::Applied) => true,
            Some(ChangeResult::AlreadyDone) => self.has_existed,
            _ => false,
        }
    }
}

impl Task for Delete<'_> {
    /// It deletes even a topic that no broker lists yet, and goes on until none lists it.
    async fn attempt(&mut self) -> Attempt {
        let assessment = self.remaining.attempt().await.assessment;
        if self.is_deleted() && assessment.findings.is_empty() {
            return Attempt { assessment, retry: Retry::Never };
        }
        let mut retry = Retry::Always;
        if let Some(observation) = &assessment.observation
            && !assessment.findings.iter().any(Finding::stands_alone)
        {
            self.has_existed |= observation.description(&self.change.topic).is_some();
            self.result.get_or_insert(ChangeResult::Unknown(None));
            let result = self.writer.apply(&observation.cluster, slice::from_ref(&self.change)).await.remove(0);
            if matches!(&result, ChangeResult::Rejected(error) if !error.is_retriable) {
                retry = Retry::Never;
            }
            if !self.is_deleted() {
                self.result = Some(result);
            }
        }
        Attempt { assessment, retry }
    }
}
