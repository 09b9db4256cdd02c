//! A property's value, and where it was set.

use std::fmt::Display;

use super::file_label;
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
    /// Whether it is from a framework's settings, of which no error cites a value.
    pub is_from_application: bool,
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
        if self.is_resolved {
            return Redacted::withheld("its resolved value");
        }
        if self.source.is_from_application { Redacted::withheld("its value") } else { Redacted::word(self.bare()) }
    }

    /// The name for an error message of `path`, which is the value or a part of it.
    pub fn cited_path(&self, path: &str) -> Redacted {
        if self.is_private() { file_label::withheld() } else { file_label::for_path(path) }
    }

    /// Whether it came through a config provider or from an application's config, so that no error may cite it.
    pub fn is_private(&self) -> bool {
        self.is_resolved || self.source.is_from_application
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
