//! On a terminal, one line that says what the gate is doing and how much time is left. It is redrawn in place.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use terminal_size::{Width, terminal_size_of};

use crate::text::{clipped, printable};

/// A run that is shorter than this draws no line.
const REDRAW_INTERVAL: Duration = Duration::from_millis(250);
const DEFAULT_COLUMNS: u16 = 80;
const ERASE: &str = "\r\x1b[K";
/// A line that wrapped, as one with wide characters could, would not be erased whole.
const WRAP_OFF: &str = "\x1b[?7l";
const WRAP_ON: &str = "\x1b[?7h";

struct Status {
    text: String,
    /// When the gate gives up. `None` if it never does.
    ends: Option<Instant>,
}

/// `None` while the gate has nothing in hand.
static STATUS: Mutex<Option<Status>> = Mutex::new(None);
/// It is apart from `STATUS`, so that the watchdog and the panic hook can print without a lock.
static IS_DRAWN: AtomicBool = AtomicBool::new(false);

fn status() -> MutexGuard<'static, Option<Status>> {
    STATUS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sets the text. `seconds_left` may be infinite. With `None`, the countdown goes on as it was.
pub fn set(text: String, seconds_left: Option<f64>) {
    let mut status = status();
    let ends = match seconds_left {
        Some(seconds) => Duration::try_from_secs_f64(seconds).ok().map(|left| Instant::now() + left),
        None => status.as_ref().and_then(|status| status.ends),
    };
    *status = Some(Status { text, ends });
}

/// Takes the line away until the next `set`.
pub fn clear() {
    *status() = None;
    erase();
}

/// Takes the line off the screen, until it is next drawn.
pub fn erase() {
    if IS_DRAWN.swap(false, Ordering::SeqCst) {
        let _ = io::stderr().write_all(ERASE.as_bytes());
    }
}

/// Draws the line whenever it has changed. It runs on the main thread, so it never cuts into a report.
pub async fn keep_drawn() {
    let mut drawn = String::new();
    loop {
        tokio::time::sleep(REDRAW_INTERVAL).await;
        let Some(line) = status().as_ref().map(line) else { continue };
        let was_drawn = IS_DRAWN.swap(true, Ordering::SeqCst);
        if !was_drawn || line != drawn {
            let _ = io::stderr().write_all(format!("{ERASE}{WRAP_OFF}{line}{WRAP_ON}").as_bytes());
            drawn = line;
        }
    }
}

fn line(status: &Status) -> String {
    let mut line = String::new();
    if let Some(ends) = status.ends {
        let seconds = ends.saturating_duration_since(Instant::now()).as_secs_f64().ceil();
        line += &format!("[{seconds}s left] ");
    }
    line += &printable(&status.text);
    let columns = terminal_size_of(io::stderr()).map_or(DEFAULT_COLUMNS, |(Width(columns), _)| columns);
    // That leaves room for the mark of a cut, and for the cursor.
    clipped(&line, usize::from(columns).saturating_sub(4))
}
