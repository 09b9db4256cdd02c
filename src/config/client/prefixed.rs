//! Connection properties behind a prefix, such as `spring.kafka.`. The gate does not read them, and says so.

use std::collections::BTreeMap;

use super::properties::Entry;
use super::sources::PROPERTIES_FILE;
use super::table::{self, Property};
use super::{login, tls};
use crate::kafka::ClientConfig;
use crate::text::{Redacted, listed};

const MAX_KEY_SIZE: usize = 200;
const MAX_PREFIXES: usize = 500;
const FIX: &str = "give the keys with no prefix, or set the KAFKA_* variables";
const FRAMEWORK_FIX: &str =
    "For Spring Boot or Quarkus, set PREFLIGHT_FRAMEWORK and name the file in PREFLIGHT_APP_CONFIG";

/// What the gate lacks because it does not read prefixed keys. Each variant holds the list of prefixes.
#[derive(Debug, thiserror::Error)]
pub enum PrefixError {
    #[error(
        "asks for TLS, but the gate would use none, since it reads no key behind a prefix ({0}); {FIX}. {FRAMEWORK_FIX}"
    )]
    Tls(String),
    #[error(
        "asks for a login, but the gate would use none, since it reads no key behind a prefix ({0}); {FIX}. {FRAMEWORK_FIX}"
    )]
    Login(String),
    #[error("gives the gate no address, since it reads no key behind a prefix ({0}); {FIX}. {FRAMEWORK_FIX}")]
    Address(String),
}

/// What the keys behind one prefix say.
#[derive(Clone, Default)]
struct Group {
    has_address: bool,
    has_store: bool,
    has_credentials: bool,
    /// `None` if `security.protocol` is not among them.
    protocol: Option<Security>,
}

#[derive(Clone, Copy)]
struct Security {
    tls: bool,
    login: bool,
}

impl Group {
    fn security(&self) -> Security {
        self.protocol.unwrap_or(Security { tls: self.has_store, login: self.has_credentials })
    }

    /// A web server or a schema registry's client has `ssl.*` keys too, so those alone do not show a Kafka client.
    fn is_for_kafka(&self, prefix: &str) -> bool {
        let names_kafka = prefix.contains("kafka") && !prefix.contains("registry");
        self.has_address || self.has_credentials || self.protocol.is_some() || names_kafka
    }
}

/// The prefixed connection keys of a properties file. It holds none of their values.
#[derive(Clone, Default)]
pub struct PrefixedKeys {
    groups: BTreeMap<String, Group>,
    /// Whether the file also has connection keys that the gate reads. The prefixed ones are then another client's.
    pub has_plain_keys: bool,
}

impl PrefixedKeys {
    /// Takes note of `entry` if it is a connection property behind a prefix.
    pub fn add(&mut self, entry: &Entry) {
        if entry.key.len() > MAX_KEY_SIZE || self.groups.len() == MAX_PREFIXES {
            return;
        }
        let Some((prefix, property)) = split_prefix(&entry.key) else { return };
        let value = entry.value.as_ref().map(|value| value.expose().to_ascii_uppercase()).unwrap_or_default();
        if value.is_empty() {
            return;
        }
        let group = self.groups.entry(prefix.to_owned()).or_default();
        group.has_address |= [table::BOOTSTRAP_SERVERS, table::METADATA_BROKER_LIST].contains(&property);
        group.has_store |= tls::store_properties().contains(&property);
        group.has_credentials |= login::CREDENTIALS.contains(&property);
        if property == table::SECURITY_PROTOCOL {
            let security = Security { tls: value.contains("SSL"), login: value.contains("SASL") };
            // A placeholder with no default tells nothing, so the other keys decide.
            if security.tls || security.login || value.contains("PLAINTEXT") {
                group.protocol = Some(security);
            }
        }
    }

    /// The note for the report. `None` if there is no such key.
    pub fn note(&self) -> Option<String> {
        let note =
            format!("{PROPERTIES_FILE} has connection keys behind a prefix ({}), which are not read", self.list()?);
        let is_framework =
            |prefix: &String| ["spring.", "kafka.", "mp.", "%"].iter().any(|start| prefix.starts_with(start));
        Some(if self.groups.keys().any(is_framework) { format!("{note}. {FRAMEWORK_FIX}") } else { note })
    }

    /// The error for a gate that has no address. `None` if no prefix explains that.
    pub fn missing_address(&self) -> Option<PrefixError> {
        self.list().map(PrefixError::Address)
    }

    /// Rejects a connection that is weaker than the one that the file asks for.
    pub fn check(&self, config: &ClientConfig) -> Result<(), PrefixError> {
        let Some(list) = self.list() else { return Ok(()) };
        if self.has_plain_keys {
            return Ok(());
        }
        if config.tls.is_none() && self.kafka_groups().any(|(_, group)| group.security().tls) {
            return Err(PrefixError::Tls(list));
        }
        if config.sasl.is_none() && self.kafka_groups().any(|(_, group)| group.security().login) {
            return Err(PrefixError::Login(list));
        }
        Ok(())
    }

    fn kafka_groups(&self) -> impl Iterator<Item = (&String, &Group)> {
        self.groups.iter().filter(|(prefix, group)| group.is_for_kafka(prefix))
    }

    fn list(&self) -> Option<String> {
        let prefixes: Vec<_> = self.kafka_groups().map(|(prefix, _)| Redacted::quoted(prefix)).collect();
        if prefixes.is_empty() { None } else { Some(listed(&prefixes)) }
    }
}

/// The shortest prefix, with its dot, behind which `key` names a connection property.
fn split_prefix(key: &str) -> Option<(&str, &'static Property)> {
    for (dot, _) in key.match_indices('.') {
        let (prefix, name) = key.split_at(dot + 1);
        // The first two names are common outside Kafka's clients, and the ids are not about the connection.
        if let Some(property) = table::find_relaxed(name)
            && ![table::CLIENT_ID, table::BROKERS, table::GROUP_ID, table::TRANSACTIONAL_ID].contains(&property)
        {
            return Some((prefix, property));
        }
    }
    None
}
