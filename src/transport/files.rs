//! Reads a file within bounds on its size and on time.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::text::{decode, os_message, shell_word};

const MAX_SIZE: u64 = 16 << 20;

/// Why a file could not be used. The message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot be read: {}", os_message(.0))]
    Unreadable(#[from] io::Error),
    #[error("is past the limit of 16 MiB for a file")]
    TooLarge,
    #[error("did not end within PREFLIGHT_TIMEOUT")]
    TimedOut,
    /// Holds the command that converts it.
    #[error("is not text, or is UTF-16 with no byte-order mark; convert that with: {0}")]
    NotText(String),
    /// Holds the command that converts it.
    #[error("is not UTF-8; if it is Latin-1, convert it with: {0}")]
    NotUtf8(String),
}

/// Reads files. Every method blocks, so async code goes through `off_thread`.
#[derive(Clone, Copy)]
pub struct Files {
    pub deadline: Option<Instant>,
}

impl Files {
    pub fn bytes(self, path: &Path) -> Result<Vec<u8>, FileError> {
        let metadata = path.metadata()?;
        let bytes = if metadata.is_file() || metadata.is_dir() { read(path)? } else { self.read_pipe(path)? };
        if bytes.len() as u64 > MAX_SIZE {
            return Err(FileError::TooLarge);
        }
        Ok(bytes)
    }

    /// The text of a file. A byte that is not UTF-8, as in a Latin-1 comment, becomes U+FFFD.
    pub fn text(self, path: &Path) -> Result<String, FileError> {
        as_text(path, &self.bytes(path)?)
    }

    /// The text of a file in which every byte counts, such as a password's.
    pub fn exact_text(self, path: &Path) -> Result<String, FileError> {
        let text = self.text(path)?;
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(FileError::NotUtf8(conversion(path, "ISO-8859-1")));
        }
        Ok(text)
    }

    /// A pipe, as from `<(helm template)`, may never be written to or closed.
    fn read_pipe(self, path: &Path) -> Result<Vec<u8>, FileError> {
        let (sender, receiver) = mpsc::channel();
        let path = path.to_owned();
        std::thread::Builder::new().spawn(move || sender.send(read(&path)))?;
        let time_left = match self.deadline {
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None => Duration::MAX,
        };
        let bytes = receiver.recv_timeout(time_left).map_err(|_| FileError::TimedOut)?;
        Ok(bytes?)
    }
}

/// Decodes the bytes that were read from `path`.
pub fn as_text(path: &Path, bytes: &[u8]) -> Result<String, FileError> {
    let text = decode(bytes);
    if text.contains('\0') {
        let encoding = if text.starts_with('\0') { "UTF-16BE" } else { "UTF-16LE" };
        return Err(FileError::NotText(conversion(path, encoding)));
    }
    Ok(text.into_owned())
}

/// The shell command that converts a file to UTF-8 in place.
fn conversion(path: &Path, encoding: &str) -> String {
    let old = path.display().to_string();
    let new = format!("{old}.new");
    let (old, new) = (shell_word(&old), shell_word(&new));
    format!("iconv -f {encoding} -t UTF-8 <{old} >{new} && mv -- {new} {old}")
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SIZE + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Runs work that reads files on another thread, so that a slow disk never blocks the runtime.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // The runtime is shutting down, and is about to drop the caller too.
        Err(_) => std::future::pending().await,
    }
}
