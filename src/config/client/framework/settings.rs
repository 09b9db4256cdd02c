//! An application's settings under its active profiles: its variables, over the documents of its files.

use std::collections::BTreeMap;

use super::document::{Setting, TextError};
use super::placeholders::{self, ResolveError};
use super::{Framework, spring};
use crate::auth::Secret;
use crate::config::Environment;
use crate::model::{InputErrors, Location};

/// The settings of one document, by canonical key.
pub type Layer = BTreeMap<String, Setting>;

/// A value with its placeholders filled in.
#[derive(Clone)]
pub struct Resolved {
    pub name: String,
    pub text: Secret,
    pub location: Location,
}

pub struct Settings<'a> {
    pub framework: Framework,
    pub environment: &'a Environment,
    /// A later one wins.
    pub profiles: Vec<String>,
    /// A later one wins.
    pub layers: Vec<Layer>,
}

impl<'a> Settings<'a> {
    pub fn new(framework: Framework, environment: &'a Environment) -> Self {
        Self { framework, environment, profiles: Vec::new(), layers: Vec::new() }
    }

    /// The setting as it was written. `name` is in its usual form, such as `spring.kafka.bootstrap-servers`.
    pub fn raw(&self, name: &str) -> Option<Setting> {
        let key = self.framework.canonical(name);
        let in_layer = |layer: &Layer| value_or_list(&key, |key| layer.get(key).cloned());
        value_or_list(name, |name| self.variable(name)).or_else(|| self.layers.iter().rev().find_map(in_layer))
    }

    /// The value of `name`. `None` if it is unset, or if it cannot be resolved and an error was recorded.
    pub fn get(&self, name: &str, errors: &mut InputErrors) -> Option<Resolved> {
        let setting = self.raw(name)?;
        self.resolve(name, &setting, errors)
    }

    pub fn resolve(&self, name: &str, setting: &Setting, errors: &mut InputErrors) -> Option<Resolved> {
        let referenced = |name: &str| {
            let Some(setting) = self.raw(name) else { return Ok(None) };
            let text = self.text_of(&setting)?;
            // In Spring an empty value is a value, and in Quarkus it is unset.
            if text.is_empty() && self.framework == Framework::Quarkus { Ok(None) } else { Ok(Some(text)) }
        };
        let text = self.text_of(setting).map_err(ResolveError::from);
        match text.and_then(|text| placeholders::resolve(&text, &referenced)) {
            Ok(text) => {
                Some(Resolved { name: name.to_owned(), text: Secret::new(text), location: setting.location.clone() })
            }
            Err(error) => {
                errors.add(&setting.location, format_args!("{name}: {error}"));
                None
            }
        }
    }

    /// The items of a comma-separated value. It is empty if the value is unset.
    pub fn list(&self, name: &str, errors: &mut InputErrors) -> Vec<String> {
        let Some(value) = self.get(name, errors) else { return Vec::new() };
        value.text.expose().split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    /// Where a key that begins with `prefix` is set. `None` if there is no such key.
    pub fn any_under(&self, prefix: &str) -> Option<Location> {
        let variable_prefix = variable_name(prefix);
        if let Some(name) = self.environment.names().find(|name| name.starts_with(&variable_prefix)) {
            return Some(Location::new(name));
        }
        let mut settings = self.layers.iter().flatten();
        settings.find(|(key, _)| key.starts_with(prefix)).map(|(_, setting)| setting.location.clone())
    }

    fn text_of(&self, setting: &Setting) -> Result<String, TextError> {
        let text = setting.text.as_ref().map_err(|error| *error)?.expose();
        if setting.is_plain_yaml && self.framework == Framework::Spring {
            return spring::plain_scalar(text).map(str::to_owned);
        }
        Ok(text.to_owned())
    }

    fn variable(&self, name: &str) -> Option<Setting> {
        let mut candidates = Vec::new();
        match self.framework {
            Framework::Spring => candidates.push(variable_name(&name.replace('-', ""))),
            Framework::Quarkus => {
                let profiles = self.profiles.iter().rev();
                candidates.extend(profiles.map(|profile| variable_name(&format!("%{profile}.{name}"))));
            }
        }
        candidates.extend([name.to_owned(), variable_name(name), variable_name(name).to_ascii_lowercase()]);
        candidates.iter().find_map(|variable| {
            let mut errors = InputErrors::default();
            let text = match self.environment.exact(variable, &mut errors) {
                Some(text) => Ok(Secret::new(text)),
                None if errors.is_empty() => return None,
                None => Err(TextError::NotUtf8),
            };
            Some(Setting { text, location: Location::new(variable), is_plain_yaml: false })
        })
    }
}

/// `SPRING_KAFKA_CLIENT_ID` for `spring.kafka.client-id`.
pub fn variable_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_ascii_uppercase()
}

/// The setting under `name`, or else those under `name.0`, `name.1` and so on, joined by commas.
pub fn value_or_list(name: &str, find: impl Fn(&str) -> Option<Setting>) -> Option<Setting> {
    if let Some(setting) = find(name) {
        return Some(setting);
    }
    let items: Vec<_> = (0..).map_while(|index| find(&format!("{name}.{index}"))).collect();
    let location = items.first()?.location.clone();
    let texts: Result<Vec<_>, _> = items.iter().map(|item| item.text.as_ref().map(Secret::expose)).collect();
    let text = texts.map(|texts| Secret::new(texts.join(","))).map_err(|error| *error);
    Some(Setting { text, location, is_plain_yaml: false })
}
