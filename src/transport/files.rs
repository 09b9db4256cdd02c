//! Reads a file within bounds, and decodes text however it was saved.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::text::os_message;

const MAX_SIZE: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub struct Files {
    pub deadline: Option<Instant>,
}

impl Files {
    /// The error follows the file's name.
    pub fn bytes(self, path: &Path) -> Result<Vec<u8>, String> {
        let kind = path.metadata().map_err(unreadable)?;
        let bytes = if kind.is_file() || kind.is_dir() { read(path) } else { self.read_pipe(path)? };
        match bytes.map_err(unreadable)? {
            bytes if bytes.len() as u64 > MAX_SIZE => Err("is past the limit of 16 MiB for a file".to_owned()),
            bytes => Ok(bytes),
        }
    }

    pub fn text(self, path: &Path) -> Result<String, String> {
        decode(self.bytes(path)?)
    }

    /// A pipe, as from `<(helm template)`, may never be written to or closed.
    fn read_pipe(self, path: &Path) -> Result<io::Result<Vec<u8>>, String> {
        let ((sender, receiver), path) = (mpsc::channel(), path.to_owned());
        std::thread::Builder::new().spawn(move || sender.send(read(&path))).map_err(unreadable)?;
        let left = self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        receiver.recv_timeout(left).or(Err("did not end within PREFLIGHT_TIMEOUT".to_owned()))
    }
}

pub fn unreadable(error: io::Error) -> String {
    format!("cannot be read: {}", os_message(&error))
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SIZE + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// UTF-8 or UTF-16, with or without a byte-order mark. Anything else is taken as Latin-1, as Java does.
pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let text = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => utf16(&bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => utf16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).unwrap_or_else(|error| {
            let bytes = error.as_bytes();
            bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).iter().copied().map(char::from).collect()
        }),
    };
    if text.contains('\0') {
        return Err(NOT_TEXT.to_owned());
    }
    // Files that were joined keep a mark at the start of each part, and DOS ends a file with Ctrl-Z.
    let is_marked = text.contains('\u{feff}') || text.ends_with('\x1a');
    Ok(if is_marked { text.trim_end_matches('\x1a').replace('\u{feff}', "") } else { text })
}

const NOT_TEXT: &str = "is not text in UTF-8, UTF-16 or Latin-1";

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, []) = bytes.as_chunks() else { return Err(NOT_TEXT.to_owned()) };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().or(Err(NOT_TEXT.to_owned()))
}
