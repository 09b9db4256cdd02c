//! The bound on every step that waits for a peer.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use crate::model::{ErrorKind, Step};
use crate::transport::files::Files;

#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    pub request: Duration,
    pub deadline: Option<Instant>,
    /// How soon a failed bootstrap address is tried again, if at all, while an attempt still waits for a silent one.
    pub redial: Option<Duration>,
}

impl Timeouts {
    pub async fn bound<T>(self, step: Step, work: impl Future<Output = Result<T, ErrorKind>>) -> Result<T, ErrorKind> {
        let began = Instant::now();
        timeout_at(self.end_of_step(), work).await.unwrap_or_else(|_| Err(ErrorKind::Silent(step, began.elapsed())))
    }

    /// For a step that begins now.
    fn end_of_step(self) -> Instant {
        let end = Instant::now() + self.request;
        self.deadline.map_or(end, |deadline| deadline.min(end))
    }

    /// For reading a file as one step.
    pub fn files(self) -> Files {
        Files { deadline: Some(self.end_of_step().into_std()) }
    }

    pub fn is_spent(self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
