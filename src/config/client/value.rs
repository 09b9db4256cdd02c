//! A property's value, and where it was set.

use std::fmt::Display;

use super::table::Property;
use crate::auth::Secret;
use crate::config::scalar::bare;
use crate::model::{CredentialSlip, InputErrors, Location};
use crate::text::Redacted;

/// A text as one source holds it.
#[derive(Clone)]
pub struct SourceText {
    pub text: Secret,
    pub location: Location,
    /// Whether the location alone tells which property is meant, as a variable's name does.
    pub location_names_property: bool,
    /// Whether it was written with backslash escapes.
    pub has_escapes: bool,
}

/// The value of a property, under one of its names.
pub struct Value {
    pub property: &'static Property,
    /// The key or the JAAS option that was used.
    pub name: String,
    /// The position of its source. A higher one wins.
    pub rank: usize,
    pub source: SourceText,
    /// Whether a config provider filled in any of it. It may then be a secret, whatever the property.
    pub is_resolved: bool,
}

impl Value {
    pub fn exact(&self) -> &str {
        self.source.text.expose()
    }

    /// The text without the white space and quotes round it.
    pub fn bare(&self) -> &str {
        bare(self.exact())
    }

    /// The text for an error message.
    pub fn cited(&self) -> Redacted {
        if self.is_resolved { Redacted::withheld("its resolved value") } else { Redacted::word(self.bare()) }
    }

    /// What looks like an accident in a user name or password.
    pub fn slip(&self) -> Option<CredentialSlip> {
        let exact = self.exact();
        if exact.trim() != exact {
            Some(CredentialSlip::EdgeSpace)
        } else if self.bare() != exact {
            Some(CredentialSlip::Quotes)
        } else if self.source.has_escapes {
            Some(CredentialSlip::Backslash)
        } else {
            None
        }
    }

    /// Records an error where the value was set.
    pub fn reject(&self, error: impl Display, errors: &mut InputErrors) {
        if self.source.location_names_property {
            errors.add(&self.source.location, error);
        } else {
            errors.add(&self.source.location, format_args!("{}: {error}", self.name));
        }
    }
}
