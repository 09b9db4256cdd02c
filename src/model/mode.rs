//! The modes, and what each may send to a cluster.

/// How much the gate may do to a cluster.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub enum Mode {
    /// Sends only reads.
    #[default]
    Prod,
    /// Asks the broker whether it would accept the changes of `Dev`, and changes nothing.
    DryRun,
    /// Creates topics, adds partitions and sets configs until the contract holds.
    Dev,
}

/// The token that a write request needs. Its field is private, so only `dev` mode can create one.
#[derive(Clone, Copy)]
pub struct MayWrite(());

/// The token that a validate-only request needs. `prod` mode cannot create one.
#[derive(Clone, Copy)]
pub struct MayValidate(());

impl MayWrite {
    /// A mode that may make a change may also ask about it first.
    pub fn may_validate(self) -> MayValidate {
        MayValidate(())
    }
}

#[derive(Clone, Copy)]
pub enum Capability {
    ReadOnly,
    Validate(MayValidate),
    Write(MayWrite),
}

impl Mode {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Prod => "prod",
            Self::DryRun => "dry-run",
            Self::Dev => "dev",
        }
    }

    pub(crate) fn capability(self) -> Capability {
        match self {
            Self::Prod => Capability::ReadOnly,
            Self::DryRun => Capability::Validate(MayValidate(())),
            Self::Dev => Capability::Write(MayWrite(())),
        }
    }
}
