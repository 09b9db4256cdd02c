//! The exit codes.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Exit {
    Ready = 0,
    /// The contract does not hold.
    Broken = 1,
    /// Bad settings or arguments; nothing was contacted.
    Settings = 2,
    Unavailable = 3,
    /// A certificate, a login or a permission was refused.
    Refused = 4,
    /// A bug in the gate itself.
    Internal = 70,
    /// The output of `describe` or `validate` could not be written whole.
    OutputFailed = 74,
    /// The command after `--` could not be run.
    NotRunnable = 126,
    NotFound = 127,
    Interrupted = 130,
    Terminated = 143,
}

impl Exit {
    pub fn code(self) -> u8 {
        self as u8
    }

    /// The code that wins when several apply.
    pub fn gravest(all: impl Iterator<Item = Self> + Clone) -> Self {
        [Self::Settings, Self::Refused, Self::Broken, Self::Unavailable]
            .into_iter()
            .find(|exit| all.clone().any(|one| one == *exit))
            .unwrap_or(Self::Ready)
    }
}
