//! Text from users and brokers: reading it, citing it, and keeping it harmless. Pure.

mod encoding;
mod escape;
mod phrase;
mod placeholder;
mod redacted;
mod suggest;

pub use encoding::decode;
pub use escape::{defuse, is_unprintable, printable, shell_word};
pub use phrase::{clipped, counted, listed, os_message};
pub use placeholder::{PlaceholderError, placeholder_length, reject_placeholder};
pub use redacted::{Redacted, cited};
pub use suggest::{did_you_mean, nearest, similar_topic};
