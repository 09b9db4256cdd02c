//! The bound on every step that waits for a peer.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use crate::fault::{Cause, Step};

#[derive(Clone, Copy)]
pub struct Limits {
    pub request: Duration,
    pub deadline: Option<Instant>,
}

impl Limits {
    pub async fn bound<T>(self, step: Step, work: impl Future<Output = Result<T, Cause>>) -> Result<T, Cause> {
        let began = Instant::now();
        let end = self.deadline.map_or(began + self.request, |deadline| deadline.min(began + self.request));
        timeout_at(end, work).await.unwrap_or_else(|_| Err(Cause::Silent(step, began.elapsed())))
    }

    pub fn is_spent(self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
