//! A dial that runs as a task of its own, so that it can outlast the attempt that began it.

use std::sync::Arc;

use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::model::{ErrorKind, Step};
use crate::transport::Timeouts;

/// The steps in which a dial is waiting for the broker. A name with several addresses can be in several.
///
/// The DNS look-up, the TCP connection and a token request are not listed. Starting them again costs a
/// broker nothing, so they keep the usual timeout and end the dial themselves.
#[derive(Default)]
pub struct Progress(watch::Sender<Vec<Step>>);

impl Progress {
    /// Lists `step` until `work` is done.
    pub async fn during<T>(&self, step: Step, work: impl Future<Output = T>) -> T {
        self.0.send_modify(|steps| steps.push(step));
        let _listed = Listed { progress: self, step };
        work.await
    }
}

/// Takes a step off the list, also when its work is dropped because another address won.
struct Listed<'a> {
    progress: &'a Progress,
    step: Step,
}

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        self.progress.0.send_modify(|steps| {
            if let Some(index) = steps.iter().position(|step| *step == self.step) {
                steps.remove(index);
            }
        });
    }
}

/// A dial that has been started. Dropping it aborts the dial.
pub struct PendingDial<T> {
    task: JoinHandle<Result<T, ErrorKind>>,
    steps: watch::Receiver<Vec<Step>>,
    /// Keeps the channel open after the task has ended.
    _progress: Arc<Progress>,
}

impl<T: Send + 'static> PendingDial<T> {
    pub fn spawn<F>(dial: impl FnOnce(Arc<Progress>) -> F) -> Self
    where
        F: Future<Output = Result<T, ErrorKind>> + Send + 'static,
    {
        let (sender, steps) = watch::channel(Vec::new());
        let progress = Arc::new(Progress(sender));
        Self { task: tokio::spawn(dial(progress.clone())), steps, _progress: progress }
    }

    pub fn is_finished(&self) -> bool {
        self.task.is_finished()
    }

    /// Waits for the dial's own result. The outer error means that one step outlasted `timeouts`, and that the dial goes on.
    pub async fn wait(&mut self, timeouts: Timeouts) -> Result<Result<T, ErrorKind>, ErrorKind> {
        loop {
            let step = self.steps.borrow_and_update().last().copied();
            let next_event = async {
                tokio::select! {
                    biased;
                    joined = &mut self.task => Ok(Some(joined)),
                    _ = self.steps.changed() => Ok(None),
                }
            };
            let joined = match step {
                Some(step) => timeouts.bound(step, next_event).await?,
                None => next_event.await?,
            };
            match joined {
                None => {}
                Some(Ok(result)) => return Ok(result),
                Some(Err(error)) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
                // The runtime is shutting down.
                Some(Err(_)) => return Ok(Err(ErrorKind::Closed(step.unwrap_or(Step::Connect)))),
            }
        }
    }
}

impl<T> Drop for PendingDial<T> {
    fn drop(&mut self) {
        self.task.abort();
    }
}
