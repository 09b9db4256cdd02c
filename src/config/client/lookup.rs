//! Finds a client property: in its variable, in the file that its `_FILE` variable names, or in the properties file.

use std::collections::BTreeMap;
use std::path::Path;

use super::properties;
use crate::auth::Secret;
use crate::config::Environment;
use crate::config::scalar::bare;
use crate::model::{CredentialSlip, InputErrors, Location};
use crate::text::{cited, placeholder_length, reject_placeholder};
use crate::transport::files::Files;

pub const PROPERTIES_FILE: &str = "KAFKA_PROPERTIES_FILE";
/// The one property whose empty value means something.
pub const NAME_CHECK: &str = "ssl.endpoint.identification.algorithm";
/// What a JAAS option's name has in front, among the properties.
pub const JAAS: &str = "jaas:";

const MAX_PROPERTIES: usize = 500;

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Layer {
    File,
    Variable,
}

#[derive(Clone)]
pub struct Given {
    pub name: String,
    pub location: Location,
    value: Secret,
    layer: Layer,
    has_escapes: bool,
}

impl Given {
    pub fn exact(&self) -> &str {
        self.value.expose()
    }

    pub fn bare(&self) -> &str {
        bare(self.exact())
    }

    /// The value, if it is one plain word. Anything else may be a secret in the wrong place.
    pub fn cited(&self) -> String {
        let is_plain = self.bare().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        if is_plain { cited(self.bare()) } else { "its value".to_owned() }
    }

    pub fn slip(&self) -> Option<CredentialSlip> {
        match self.exact() {
            exact if exact.trim() != exact => Some(CredentialSlip::EdgeSpace),
            exact if self.bare() != exact => Some(CredentialSlip::Quotes),
            _ => self.has_escapes.then_some(CredentialSlip::Backslash),
        }
    }
}

pub struct Lookup<'a> {
    pub environment: &'a Environment,
    pub files: Files,
    pub errors: &'a mut InputErrors,
    /// From the properties file and the JAAS line. An error stands for a value that could not be decoded.
    stated: BTreeMap<String, Result<Given, Location>>,
}

impl<'a> Lookup<'a> {
    pub fn new(environment: &'a Environment, files: Files, errors: &'a mut InputErrors) -> Self {
        let mut lookup = Self { environment, files, errors, stated: BTreeMap::new() };
        let Some(path) = environment.exact(PROPERTIES_FILE, lookup.errors).map(bare).filter(|path| !path.is_empty())
        else {
            return lookup;
        };
        let text = reject_placeholder(path)
            .map_err(|error| error.to_string())
            .and_then(|()| files.text(Path::new(path)).map_err(|why| about_file(path, &why.to_string())));
        let source = Location::file(path);
        for entry in properties::parse(&lookup.errors.take(&Location::new(PROPERTIES_FILE), text).unwrap_or_default()) {
            let location = source.at_line(entry.line);
            let name = entry.key.to_ascii_lowercase();
            if !is_ours(&name) {
                continue;
            }
            if lookup.stated.len() == MAX_PROPERTIES {
                lookup.errors.add(&location, format!("is past the limit of {MAX_PROPERTIES} connection properties"));
                break;
            }
            if name != entry.key {
                lookup.errors.add(&location, "has capitals in its property's name, so a Kafka client would ignore it");
            }
            let given = entry.value.map_err(|()| location.clone()).map(|value| Given {
                name: name.clone(),
                location,
                value: Secret::new(value),
                layer: Layer::File,
                has_escapes: entry.has_escapes,
            });
            lookup.stated.insert(name, given);
        }
        lookup
    }

    /// Makes a JAAS option a property, of the same rank as the line that holds it.
    pub fn add_option(&mut self, line: &Given, key: &str, value: String) {
        let (name, has_escapes) = (format!("{JAAS}{key}"), line.has_escapes || line.exact().contains('\\'));
        self.stated.insert(name.clone(), Ok(Given { name, value: Secret::new(value), has_escapes, ..line.clone() }));
    }

    pub fn options_starting(&self, start: &str) -> Vec<String> {
        let start = format!("{JAAS}{start}");
        self.stated.keys().filter(|name| name.starts_with(&start)).cloned().collect()
    }

    pub fn refuse(&mut self, given: &Given, cause: impl AsRef<str>) {
        let cause = cause.as_ref();
        match given.layer == Layer::Variable && !given.name.starts_with(JAAS) {
            true => self.errors.add(&given.location, cause),
            false => self.errors.add(&given.location, format!("{}: {cause}", given.name.trim_start_matches(JAAS))),
        }
    }

    pub fn lacks(&mut self, name: &str, why: &str) {
        let variable = variable_of(name);
        let was_refused = self.errors.mentions(&variable) || self.errors.mentions(PROPERTIES_FILE);
        if !was_refused {
            self.errors.add(&Location::new(&variable), format!("is not set, nor {name} in {PROPERTIES_FILE}; {why}"));
        }
    }

    /// The parsed value. `parse` gives what follows the value in an error.
    pub fn read<T>(&mut self, names: &[&str], parse: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        let given = self.one(names)?;
        parse(given.bare()).map_err(|why| self.refuse(&given, format!("{} {why}", given.cited()))).ok()
    }

    /// One setting that has several names.
    pub fn one(&mut self, names: &[&str]) -> Option<Given> {
        let mut all = self.all(names).into_iter();
        let first = all.next()?;
        if let Some(other) = all.find(|other| other.value != first.value) {
            self.refuse(
                &other,
                format!(
                    "says something else than {} ({}); set only one",
                    first.name.trim_start_matches(JAAS),
                    first.location
                ),
            );
        }
        Some(first)
    }

    pub fn required(&mut self, names: &[&str], why: &str) -> Option<Given> {
        self.one(names).or_else(|| {
            self.lacks(names[0], why);
            None
        })
    }

    pub fn secret(&mut self, names: &[&str]) -> Option<Secret> {
        self.one(names).map(|given| given.value)
    }

    /// Those that are set by variables, or if none is, those in the file.
    pub fn all(&mut self, names: &[&str]) -> Vec<Given> {
        let mut found: Vec<_> = names.iter().filter_map(|name| self.find(name)).collect();
        let top = found.iter().map(|given| given.layer).max();
        found.retain(|given| Some(given.layer) == top);
        for given in &found {
            // A real secret may hold `${`, so it is refused only as a whole, and never cited.
            let is_placeholder =
                placeholder_length(given.bare()) == Some(given.bare().len()) && given.bare().ends_with(['}', ')']);
            match is_secret(&given.name) {
                true if is_placeholder => self.refuse(given, "is an unexpanded placeholder: fill it in first"),
                true => {}
                false => reject_placeholder(given.exact()).unwrap_or_else(|why| self.refuse(given, why.to_string())),
            }
        }
        found
    }

    fn find(&mut self, name: &str) -> Option<Given> {
        let given = match self.variable(name) {
            Some(given) => given,
            None => (self.stated.get(name)?.clone())
                .map_err(|location| {
                    self.errors.add(&location, format!("{name}: `\\u` needs four hex digits; double a plain backslash"))
                })
                .ok()?,
        };
        (name == NAME_CHECK || !given.exact().is_empty()).then_some(given)
    }

    fn variable(&mut self, name: &str) -> Option<Given> {
        let (variable, environment) = (variable_of(name), self.environment);
        let given = |variable: &str, value: &str| Given {
            name: name.to_owned(),
            location: Location::new(variable),
            value: Secret::new(value),
            layer: Layer::Variable,
            has_escapes: false,
        };
        let direct = environment.exact(&variable, self.errors).filter(|value| !value.is_empty() || name == NAME_CHECK);
        let indirect = format!("{variable}_FILE");
        let path =
            (is_secret(name) || name == "sasl.username").then(|| environment.exact(&indirect, self.errors)).flatten();
        let Some(path) = path.map(bare).filter(|path| !path.is_empty()) else {
            return direct.map(|value| given(&variable, value));
        };
        let text = match self.files.exact_text(Path::new(path)) {
            _ if direct.is_some() => Err(format!("is set beside {variable}; set only one")),
            Ok(text) if text.trim().is_empty() => Err(format!("{path} is empty")),
            Ok(text) => Ok(text),
            // What was given may be the secret itself.
            Err(why) if !has_folder(path) => Err(format!("the file that it names {why}")),
            Err(why) => Err(format!("{path} {why}")),
        };
        let text = self.errors.take(&Location::new(&indirect), text)?;
        Some(given(&indirect, text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(&text)))
    }
}

pub fn variable_of(name: &str) -> String {
    format!("KAFKA_{}", name.to_ascii_uppercase().replace('.', "_"))
}

fn is_ours(name: &str) -> bool {
    ["bootstrap.", "metadata.broker.", "client.id", "security.", "ssl.", "sasl.", "enable.ssl.", "https."]
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

/// A secret or a PEM text.
fn is_secret(name: &str) -> bool {
    ["password", "ecret", ".pem", ".key", ".chain", ".certificates", "jaas.config"]
        .iter()
        .any(|end| name.ends_with(end))
}

fn has_folder(path: &str) -> bool {
    Path::new(path).parent().is_some_and(|folder| folder.parent().is_some() && folder.is_dir())
}

/// `why`, after the file's name, unless a key or a file's content was given in the place of a name.
pub fn about_file(path: &str, why: &str) -> String {
    let is_name = !path.contains(['=', '\n']) && !path.contains("-----") && (path.contains('.') || has_folder(path));
    if is_name { format!("{path} {why}") } else { format!("the file that it names {why}") }
}
