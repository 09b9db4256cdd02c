//! Ends the process on time, whatever the main thread is stuck in: a full pipe, a dead mount.
//!
//! The kernel gives PID 1 no default signal handling, so the handlers are always installed.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::low_level::{exit, pipe};
use tokio::sync::Notify;

use super::log;
use crate::model::Exit;

/// How long the main thread gets to report, after a signal and after the deadline.
const AFTER_SIGNAL: Duration = Duration::from_millis(120);
const AFTER_DEADLINE: Duration = Duration::from_secs(2);

pub struct Watchdog {
    shared: Arc<Shared>,
    waker: UnixStream,
}

#[derive(Default)]
struct Shared {
    interrupted: Arc<AtomicBool>,
    terminated: Arc<AtomicBool>,
    is_about_to_exec: Arc<AtomicBool>,
    has_hung_up: Arc<AtomicBool>,
    signalled: Notify,
    hung_up: Notify,
    limits: Mutex<Limits>,
}

#[derive(Clone, Copy, Default)]
struct Limits {
    deadline: Option<Instant>,
    verdict: Option<Exit>,
    on_signal: Option<Exit>,
    clean_up_time: Duration,
}

impl Watchdog {
    pub fn start() -> io::Result<Self> {
        std::panic::set_hook(Box::new(|panic| {
            // Not the panic's message, which could cite a secret.
            let location = panic.location().map(ToString::to_string).unwrap_or_default();
            log::error(&format!("a fault in topic-preflight itself, at {location}; please report it"));
            exit(Exit::Internal.code().into());
        }));
        let (waker, wake_ups) = UnixStream::pair()?;
        let shared = Arc::<Shared>::default();
        for (signal, flag) in [(SIGINT, &shared.interrupted), (SIGTERM, &shared.terminated)] {
            signal_hook::flag::register_conditional_shutdown(signal, 128 + signal, shared.is_about_to_exec.clone())?;
            signal_hook::flag::register(signal, flag.clone())?;
            pipe::register(signal, waker.try_clone()?)?;
        }
        let for_thread = shared.clone();
        thread::Builder::new().stack_size(128 << 10).spawn(move || for_thread.run(&wake_ups))?;
        Ok(Self { shared, waker })
    }

    /// Makes SIGHUP wake `hang_up`. Not for a command that runs a program, which must inherit an ignored SIGHUP.
    pub fn handle_hang_ups(&self) -> io::Result<()> {
        signal_hook::flag::register(SIGHUP, self.shared.has_hung_up.clone())?;
        pipe::register(SIGHUP, self.waker.try_clone()?)?;
        // For a signal that came between the two.
        (&self.waker).write_all(b"!")
    }

    /// Waits for SIGHUP. Those that come while nothing waits count as one.
    pub async fn hang_up(&self) {
        self.shared.hung_up.notified().await;
    }

    pub fn set_deadline(&self, deadline: Option<Instant>) {
        self.shared.limits().deadline = deadline;
        let _ = (&self.waker).write(b"!");
    }

    /// Sets the exit code. From here on it stands, even if the report cannot be written.
    pub fn set_verdict(&self, verdict: Exit) {
        self.shared.limits().verdict = Some(verdict);
    }

    /// Sets the exit code after a signal, for a command whose normal end is a signal.
    pub fn exit_on_signal_with(&self, exit: Exit) {
        self.shared.limits().on_signal = Some(exit);
    }

    /// Gives the main thread this much longer after a signal, for a command that has something to undo.
    pub fn allow_after_signal(&self, clean_up_time: Duration) {
        self.shared.limits().clean_up_time = clean_up_time;
    }

    /// Call this before `exec`, which would lose a signal that was only noted. It returns one that has already
    /// come. From here on, the handler itself ends the process.
    pub fn prepare_exec(&self) -> Option<Exit> {
        self.shared.is_about_to_exec.store(true, Ordering::SeqCst);
        self.shared.signal()
    }

    pub async fn signal(&self) -> Exit {
        loop {
            match self.shared.signal() {
                Some(exit) => return exit,
                None => self.shared.signalled.notified().await,
            }
        }
    }
}

impl Shared {
    fn limits(&self) -> MutexGuard<'_, Limits> {
        self.limits.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn signal(&self) -> Option<Exit> {
        [(&self.terminated, Exit::Terminated), (&self.interrupted, Exit::Interrupted)]
            .into_iter()
            .find_map(|(flag, exit)| flag.load(Ordering::SeqCst).then_some(exit))
    }

    fn run(&self, mut wake_ups: &UnixStream) -> ! {
        loop {
            if let Some(signal) = self.signal() {
                self.signalled.notify_one();
                let clean_up_time = self.limits().clean_up_time;
                thread::sleep(clean_up_time + AFTER_SIGNAL);
                exit(self.limits().on_signal.unwrap_or(signal).code().into());
            }
            if self.has_hung_up.swap(false, Ordering::SeqCst) {
                self.hung_up.notify_one();
            }
            let Limits { deadline, verdict, .. } = *self.limits();
            let left = deadline.map(|deadline| (deadline + AFTER_DEADLINE).saturating_duration_since(Instant::now()));
            if left == Some(Duration::ZERO) {
                end_overrun(verdict);
            }
            let _ = wake_ups.set_read_timeout(left).and_then(|()| wake_ups.read(&mut [0; 16]));
        }
    }
}

fn end_overrun(verdict: Option<Exit>) -> ! {
    // On a thread of its own, since standard error may be the very thing that is stuck.
    let _ = thread::Builder::new().spawn(|| {
        log::error("PREFLIGHT_TIMEOUT has passed, and a file or an output stream is still blocked");
    });
    thread::sleep(Duration::from_millis(50));
    exit(verdict.unwrap_or(Exit::Unavailable).code().into())
}
