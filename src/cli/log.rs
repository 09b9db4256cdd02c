//! The log on standard error: text lines, JSON objects, or on a terminal the live line.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use serde::Serialize;
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

use super::console::Stream;
use super::live_line;
use crate::config::{LogFormat, OutputSettings};
use crate::gate::{PROGRESS_TARGET, STATUS_TARGET};
use crate::report::json;
use crate::text::printable;

static IS_JSON: AtomicBool = AtomicBool::new(false);

/// Whether progress goes to the live line. With more detail in the log, it would only be in the way.
pub fn has_live_line(settings: &OutputSettings) -> bool {
    let is_plain_log = settings.log == LevelFilter::INFO && settings.log_format == LogFormat::Text;
    is_plain_log && settings.allows_cursor_moves && Stream::Err.is_terminal()
}

pub fn start(settings: &OutputSettings) {
    IS_JSON.store(settings.log_format == LogFormat::Json, Ordering::Relaxed);
    // Other crates' events are dropped: rskafka logs a broker's answer to a login, which may repeat the secret.
    let own_events = Targets::new().with_target(env!("CARGO_CRATE_NAME"), settings.log);
    let events = if has_live_line(settings) {
        own_events.with_target(STATUS_TARGET, LevelFilter::TRACE).with_target(PROGRESS_TARGET, LevelFilter::OFF)
    } else {
        own_events.with_target(STATUS_TARGET, LevelFilter::OFF)
    };
    // Only a second call can fail, and the first one's logger then stays.
    let _ = tracing_subscriber::registry().with(Log).with(events).try_init();
}

/// Says why the process fails, whatever the log's level.
pub fn error(message: &str) {
    report(Level::ERROR, &format!("error: {}\n", printable(message)));
}

/// Says what went wrong beside the verdict, whatever the log's level.
pub fn warning(message: &str) {
    report(Level::WARN, &format!("warning: {}\n", printable(message)));
}

/// Prints finished text on standard error, whatever the log's level. In a JSON log it is one object.
pub fn report(level: Level, text: &str) {
    if is_json() {
        print_json(level, text.trim_end());
    } else {
        Stream::Err.print(text);
    }
}

pub fn is_json() -> bool {
    IS_JSON.load(Ordering::Relaxed)
}

fn print_json(level: Level, message: &str) {
    #[derive(Serialize)]
    struct Line<'a> {
        timestamp: String,
        level: &'static str,
        message: &'a str,
    }
    let timestamp = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    Stream::Err.print(&json::line(&Line { timestamp, level: level.as_str(), message }));
}

struct Log;

impl<S: Subscriber> Layer<S> for Log {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        let level = *event.metadata().level();
        if event.metadata().target() == STATUS_TARGET {
            match fields.message {
                Some(text) => live_line::set(text, fields.seconds_left),
                None => live_line::clear(),
            }
        } else if is_json() {
            print_json(level, &fields.message.unwrap_or_default());
        } else {
            // One event is one line, whatever a broker put in it.
            Stream::Err.print(&format!("{level} {}\n", printable(fields.message.unwrap_or_default().trim())));
        }
    }
}

#[derive(Default)]
struct Fields {
    message: Option<String>,
    seconds_left: Option<f64>,
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        if field.name() == "message" {
            self.message = Some(format!("{value:?}"));
        }
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        if field.name() == "seconds_left" {
            self.seconds_left = Some(value);
        }
    }
}
