//! The time limit on every step that waits for a peer.

use std::path::PathBuf;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::files::{FileError, Files, off_thread};
use crate::model::{ErrorKind, Step};

#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    /// The limit on one step.
    pub request: Duration,
    /// The end of the whole run.
    pub deadline: Option<Instant>,
    /// How soon a failed bootstrap address is dialled again while the attempt still waits for a silent one.
    /// `None` dials each address once.
    pub redial: Option<Duration>,
}

impl Timeouts {
    /// Runs `work` as one step.
    pub async fn bound<T>(self, step: Step, work: impl Future<Output = Result<T, ErrorKind>>) -> Result<T, ErrorKind> {
        let began = Instant::now();
        match timeout_at(self.end_of_step(), work).await {
            Ok(result) => result,
            Err(_) => Err(ErrorKind::TimedOut(step, began.elapsed())),
        }
    }

    /// The same deadline, with `factor` times as long for each step.
    pub fn times(self, factor: u32) -> Self {
        Self { request: self.request.saturating_mul(factor), ..self }
    }

    /// When a step that begins now must end.
    fn end_of_step(self) -> Instant {
        let end = Instant::now() + self.request;
        self.deadline.map_or(end, |deadline| deadline.min(end))
    }

    /// How long the verdict waits for an answer that cannot change it.
    pub fn optional_work(self) -> Duration {
        self.request / 5
    }

    /// A file reader that has the time of one step.
    pub fn files(self) -> Files {
        Files { deadline: Some(self.end_of_step().into_std()) }
    }

    /// Reads a text file as one step, without blocking the runtime.
    pub async fn read_text(self, path: PathBuf) -> Result<String, FileError> {
        let files = self.files();
        let reading = off_thread(move || files.text(&path));
        timeout_at(self.end_of_step(), reading).await.unwrap_or(Err(FileError::TimedOut))
    }

    pub fn has_expired(self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
