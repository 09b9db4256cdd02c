//! Standard output and standard error.

use std::io::{self, IsTerminal, Write};

use super::live_line;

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

    /// Writes something that is to stay, so the live line makes way for it.
    pub fn write(self, text: &str) -> io::Result<()> {
        live_line::erase();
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
