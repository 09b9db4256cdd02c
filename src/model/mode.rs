//! The modes, and the proofs that only they can give.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Prod,
    DryRun,
    Dev,
}

/// What a `Writer` is built from. Its field is private, so only `Mode::capability` can make one.
pub struct MayWrite(());

/// Likewise for a `Validator`.
pub struct MayValidate(());

pub enum Capability {
    ReadOnly,
    Validate(MayValidate),
    Write(MayWrite),
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prod => "prod",
            Self::DryRun => "dry-run",
            Self::Dev => "dev",
        }
    }

    pub fn capability(self) -> Capability {
        match self {
            Self::Prod => Capability::ReadOnly,
            Self::DryRun => Capability::Validate(MayValidate(())),
            Self::Dev => Capability::Write(MayWrite(())),
        }
    }
}
