//! The only place that prints.

use std::io::{self, IsTerminal, Write};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::text::printable;

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Out,
    Err,
}

impl Stream {
    /// Writes as much as it can, and ignores a failure.
    pub fn print(self, text: &str) {
        let _ = self.write(text);
    }

    pub fn write(self, text: &str) -> io::Result<()> {
        match self {
            Self::Out => io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()),
            Self::Err => io::stderr().write_all(text.as_bytes()),
        }
    }

    pub fn is_terminal(self) -> bool {
        match self {
            Self::Out => io::stdout().is_terminal(),
            Self::Err => io::stderr().is_terminal(),
        }
    }
}

pub fn start_logging(level: LevelFilter) {
    let subscriber = tracing_subscriber::fmt().with_max_level(level).with_target(false).without_time();
    let subscriber = subscriber.log_internal_errors(false).with_writer(|| LogLine).finish();
    // Other crates' events are dropped: rskafka logs a broker's answer to a login, which may repeat the secret.
    let own_events = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    // Only a second call can fail, and the first one's logger then stays.
    let _ = subscriber.with(own_events).try_init();
}

/// Takes one whole event for each write, and keeps it to one line whatever a broker put in it.
struct LogLine;

impl Write for LogLine {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        Stream::Err.print(&format!("{}\n", printable(String::from_utf8_lossy(event).trim())));
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
