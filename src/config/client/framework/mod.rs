//! The Kafka settings of a Spring Boot or Quarkus application, read as its framework would read them.
//!
//! `files` and `document` give flat keys, `settings` ranks them under the variables, and `spring` and `quarkus` know
//! each framework's names. No error here cites a value.

pub(super) mod agreement;
pub mod document;
mod files;
mod placeholders;
mod quarkus;
mod settings;
mod spring;

use std::collections::BTreeSet;
use std::path::Path;

use percent_encoding::percent_decode_str;

use crate::auth::Secret;
use crate::config::variables::Variables;
use crate::config::{Environment, scalar};
use crate::model::{CoordinatorKey, CoordinatorType, InferredId, InputErrors, Location};
use crate::text::{Redacted, listed};
use crate::transport::files::Files;
pub use files::AppFile;
use files::AppFileReader;
pub use settings::Resolved;
use settings::{Layer, Settings};

pub const FRAMEWORK: &str = "PREFLIGHT_FRAMEWORK";
const MAX_FILES: usize = 32;
const MAX_PROFILES: usize = 64;
const MAX_ID_SIZE: usize = 1000;
/// A client that lacks one of these, while another has it, is another principal.
const IDENTITY_KEYS: [&str; 4] = ["security.protocol", "sasl.jaas.config", "ssl.keystore.location", "ssl.keystore.key"];

#[derive(Debug, thiserror::Error)]
enum FrameworkError {
    #[error("needs {FRAMEWORK}: set it to spring or quarkus")]
    NoFramework,
    #[error("is past the limit of {MAX_FILES} files")]
    TooManyFiles,
    #[error("the application has more than {MAX_PROFILES} active profiles")]
    TooManyProfiles,
    #[error("is past the limit of {0} channels")]
    TooManyChannels(usize),
    #[error(
        "{0} can change the connection in a way that the gate cannot follow; unset {FRAMEWORK}, and set the KAFKA_* \
         variables"
    )]
    Unsupported(String),
    #[error("{name} differs from {other} ({location}), and the gate can test only one connection")]
    ClientsDiffer { name: String, other: String, location: Location },
    #[error("{name} is not set for the client under {prefix}*, and the gate can test only one connection")]
    ClientLacks { name: String, prefix: String },
    #[error("{0} is on the class path, which the gate cannot reach; mount the store, and write file:/its/path")]
    ClassPath(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Framework {
    Spring,
    Quarkus,
}

impl Framework {
    fn name(self) -> &'static str {
        match self {
            Self::Spring => "Spring Boot",
            Self::Quarkus => "Quarkus",
        }
    }

    fn canonical(self, key: &str) -> String {
        match self {
            Self::Spring => spring::canonical(key),
            Self::Quarkus => key.to_owned(),
        }
    }

    /// The beginnings of the system properties that bear on the connection.
    fn system_properties(self) -> [&'static str; 3] {
        match self {
            Self::Spring => ["-Dspring.kafka.", "-Dspring.profiles.", "-Dspring.config.import"],
            Self::Quarkus => ["-Dkafka.", "-Dmp.messaging.", "-Dquarkus.profile"],
        }
    }
}

/// One of the application's Kafka clients.
struct Client {
    /// What its keys begin with. The first wins.
    prefixes: Vec<String>,
    /// Whether the application has any key for this client alone.
    is_mentioned: bool,
}

impl Client {
    /// The name of the setting that gives this client Kafka's property `key`.
    fn name_of(&self, key: &str, settings: &Settings<'_>) -> Option<String> {
        let mut names = self.prefixes.iter().flat_map(|prefix| match settings.framework {
            Framework::Spring => spring::names(prefix, key),
            Framework::Quarkus => vec![format!("{prefix}{key}")],
        });
        names.find(|name| settings.raw(name).is_some())
    }

    fn get(&self, key: &str, settings: &Settings<'_>, errors: &mut InputErrors) -> Option<Resolved> {
        settings.get(&self.name_of(key, settings)?, errors)
    }
}

/// An application's settings. A placeholder is resolved only when its key is asked for.
pub struct Application<'a> {
    settings: Settings<'a>,
    clients: Vec<Client>,
}

impl<'a> Application<'a> {
    /// `None` if `PREFLIGHT_FRAMEWORK` is unset.
    pub fn load(environment: &'a Environment, files: Files) -> Result<Option<Self>, InputErrors> {
        // What is wrong with the other variables is reported with the gate's own settings.
        let variables = Variables::read(environment, &mut InputErrors::default());
        let paths: Vec<_> = scalar::split_paths(variables.app_config.given().unwrap_or_default()).collect();
        let Some(name) = variables.framework.given() else {
            if paths.is_empty() {
                return Ok(None);
            }
            return Err(InputErrors::one(&variables.app_config.location, FrameworkError::NoFramework));
        };
        let framework = scalar::word(name, &[("spring", Framework::Spring), ("quarkus", Framework::Quarkus)]);
        let framework = framework.map_err(|error| InputErrors::one(&variables.framework.location, error))?;
        if paths.len() > MAX_FILES {
            return Err(InputErrors::one(&variables.app_config.location, FrameworkError::TooManyFiles));
        }
        let reader = AppFileReader { framework, files, location: &variables.app_config.location };
        let named: Result<Vec<_>, _> = paths.iter().map(|path| reader.read(Path::new(path))).collect();
        Self::new(framework, environment, &named?, |file, profiles| reader.profile_files(file, profiles)).map(Some)
    }

    /// `profile_files` gives the files that overlay one of `named` under the active profiles.
    pub fn new(
        framework: Framework,
        environment: &'a Environment,
        named: &[AppFile],
        profile_files: impl Fn(&AppFile, &[String]) -> Result<Vec<AppFile>, InputErrors>,
    ) -> Result<Self, InputErrors> {
        // The keys that apply under every profile say which profiles are active.
        let mut errors = InputErrors::default();
        let mut settings = Settings::new(framework, environment);
        settings.layers = named.iter().flat_map(|file| layers(file, &settings, &mut errors)).collect();
        settings.profiles = match framework {
            Framework::Spring => spring::profiles(&settings, &mut errors),
            Framework::Quarkus => quarkus::profiles(&settings, &mut errors),
        };
        if settings.profiles.len() > MAX_PROFILES {
            errors.add(&Location::new(FRAMEWORK), FrameworkError::TooManyProfiles);
        }
        if !errors.is_empty() {
            return Err(errors);
        }

        let mut active = Vec::new();
        for file in named {
            active.extend(layers(file, &settings, &mut errors));
            for overlay in profile_files(file, &settings.profiles)? {
                active.extend(layers(&overlay, &settings, &mut errors));
            }
        }
        settings.layers = active;

        let clients = match framework {
            Framework::Spring => spring::clients(&settings),
            Framework::Quarkus => quarkus::clients(&settings, &mut errors),
        };
        match framework {
            Framework::Spring => spring::reject_unsupported(&settings, &clients, !named.is_empty(), &mut errors),
            Framework::Quarkus => quarkus::reject_unsupported(&settings, &clients, !named.is_empty(), &mut errors),
        }
        reject_system_properties(&settings, &mut errors);
        errors.into_result(Self { settings, clients })
    }

    /// The value that the clients share for Kafka's property `key`. `None` if it is unset, and after an error.
    pub fn property(&self, key: &str, errors: &mut InputErrors) -> Option<Resolved> {
        let mut names = BTreeSet::new();
        let mut lacking = None;
        for client in &self.clients {
            match client.name_of(key, &self.settings) {
                Some(name) => names.extend([name]),
                None if client.is_mentioned => lacking = Some(client),
                None => {}
            }
        }
        let values: Vec<_> = names.iter().filter_map(|name| self.settings.get(name, errors)).collect();
        let first = values.first()?;
        if let Some(value) = values.iter().find(|value| value.text.expose().trim() != first.text.expose().trim()) {
            let (other, location) = (first.name.clone(), first.location.clone());
            errors.add(&value.location, FrameworkError::ClientsDiffer { name: value.name.clone(), other, location });
            return None;
        }
        if let Some(client) = lacking
            && IDENTITY_KEYS.contains(&key)
            && !["", "PLAINTEXT"].contains(&first.text.expose())
        {
            let error = FrameworkError::ClientLacks { name: first.name.clone(), prefix: client.prefixes[0].clone() };
            errors.add(&first.location, error);
            return None;
        }
        if spring::is_resource(first) && !first.text.expose().is_empty() {
            return errors.take(&first.location, as_path(first));
        }
        Some(first.clone())
    }

    /// The group ids and transactional ids. One that cannot be resolved gets a note.
    pub fn ids(&self, notes: &mut Vec<String>) -> Vec<InferredId> {
        let mut errors = InputErrors::default();
        let ids = match self.settings.framework {
            Framework::Spring => spring::ids(&self.settings, &mut errors),
            Framework::Quarkus => quarkus::ids(&self.settings, &self.clients, &mut errors),
        };
        if let Some(error) = errors.into_vec().first() {
            notes.push(format!("an id of the application is not checked: {error}"));
        }
        ids
    }

    /// Whether the application itself reads the `KAFKA_*` variables.
    pub fn reads_kafka_variables(&self) -> bool {
        self.settings.framework == Framework::Quarkus
    }

    /// The note that names the framework and its active profiles.
    fn note(&self) -> String {
        let profiles: Vec<_> = self.settings.profiles.iter().map(|profile| Redacted::word(profile)).collect();
        format!("settings are read as {} would, with {} active", self.settings.framework.name(), listed(&profiles))
    }
}

fn layers(file: &AppFile, settings: &Settings<'_>, errors: &mut InputErrors) -> Vec<Layer> {
    match settings.framework {
        Framework::Spring => spring::layers(&file.documents, settings, errors),
        Framework::Quarkus => vec![quarkus::layer(&file.documents, &settings.profiles)],
    }
}

/// A `file:` URL as a path.
fn as_path(resource: &Resolved) -> Result<Resolved, FrameworkError> {
    let path = resource.text.expose().trim().strip_prefix("file:");
    let path = path.ok_or_else(|| FrameworkError::ClassPath(resource.name.clone()))?;
    let path = percent_decode_str(path.strip_prefix("//").unwrap_or(path)).decode_utf8_lossy();
    Ok(Resolved { text: Secret::new(path.into_owned()), ..resource.clone() })
}

/// `None` for a value that cannot be an id.
fn inferred_id(kind: CoordinatorType, value: Resolved, suffix: &str) -> Option<InferredId> {
    let id = value.text.expose().trim();
    if id.is_empty() || id.len() > MAX_ID_SIZE {
        return None;
    }
    Some(InferredId { key: CoordinatorKey { kind, id: format!("{id}{suffix}").into() }, location: value.location })
}

fn reject_if_set(settings: &Settings<'_>, names: BTreeSet<String>, errors: &mut InputErrors) {
    for name in names {
        if let Some(setting) = settings.raw(&name)
            && !setting.text.is_ok_and(|text| text.expose().is_empty())
        {
            errors.add(&setting.location, FrameworkError::Unsupported(name));
        }
    }
}

/// A system property wins over every variable and file.
fn reject_system_properties(settings: &Settings<'_>, errors: &mut InputErrors) {
    for variable in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS", "JAVA_OPTS_APPEND"] {
        let options = settings.environment.ambient(variable).unwrap_or_default();
        if let Some(option) = settings.framework.system_properties().iter().find(|option| options.contains(**option)) {
            errors.add(&Location::new(variable), FrameworkError::Unsupported(format!("{option}*")));
        }
    }
}

/// What to say when a framework's variables are set and `PREFLIGHT_FRAMEWORK` is not. `None` if there are none.
pub fn unread_variables(environment: &Environment) -> Option<String> {
    [("SPRING_KAFKA_", "spring"), ("MP_MESSAGING_", "quarkus")].into_iter().find_map(|(prefix, framework)| {
        environment.names().find(|name| name.starts_with(prefix))?;
        Some(format!("the {prefix}* variables are not read; set {FRAMEWORK}={framework} to read them"))
    })
}
