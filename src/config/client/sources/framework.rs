//! The application's own settings, under `PREFLIGHT_FRAMEWORK`.

use std::rc::Rc;

use super::{Source, variable_of};
use crate::auth::Secret;
use crate::config::Environment;
use crate::config::client::framework::Application;
use crate::config::client::table::{self, Property};
use crate::config::client::value::SourceText;
use crate::model::InputErrors;

/// The keys of librdkafka. Java's client ignores them, so they say nothing about the application.
const NOT_JAVA_KEYS: [&str; 16] = [
    "brokers",
    "metadata.broker.list",
    "enable.ssl.certificate.verification",
    "https.ca.location",
    "https.ca.pem",
    "sasl.mechanisms",
    "sasl.oauthbearer.client.id",
    "sasl.oauthbearer.client.secret",
    "sasl.password",
    "sasl.username",
    "ssl.ca.location",
    "ssl.ca.pem",
    "ssl.certificate.location",
    "ssl.certificate.pem",
    "ssl.key.location",
    "ssl.key.pem",
];

pub struct FrameworkSource<'a> {
    pub application: Rc<Application<'a>>,
    pub environment: &'a Environment,
}

impl Source for FrameworkSource<'_> {
    fn get(&self, property: &Property, key: &str, errors: &mut InputErrors) -> Option<SourceText> {
        let is_id = [table::GROUP_ID, table::TRANSACTIONAL_ID].contains(&property);
        let is_replaced = property == table::BOOTSTRAP_SERVERS && self.has_own_address();
        let is_unused = key.starts_with("sasl.") && self.states_no_sasl();
        if is_id || is_replaced || is_unused || NOT_JAVA_KEYS.contains(&key) {
            return None;
        }
        let mut own_errors = InputErrors::default();
        let value = self.application.property(key, &mut own_errors);
        if !self.can_do_without(property) {
            errors.extend(own_errors);
        }
        let value = value?;
        // Kafka's clients trim every value.
        let text = value.text.expose().trim();
        if text.is_empty() && !property.may_be_empty {
            return None;
        }
        Some(SourceText {
            text: Secret::new(text),
            location: value.location,
            location_names_property: false,
            has_escapes: false,
            is_from_application: true,
        })
    }
}

impl FrameworkSource<'_> {
    fn has_variable(&self, property: &Property) -> bool {
        self.environment.ambient(&variable_of(property.name.as_str())).is_some()
    }

    /// Whether the gate was given an address that the application does not read.
    fn has_own_address(&self) -> bool {
        let has_flag = self.environment.flag(&variable_of(table::BOOTSTRAP_SERVERS.name.as_str())).is_some();
        has_flag || (self.has_variable(table::BOOTSTRAP_SERVERS) && !self.application.reads_kafka_variables())
    }

    /// A profile for a local broker often changes the protocol alone, and the application then ignores its login.
    fn states_no_sasl(&self) -> bool {
        let protocol = self.application.property(table::SECURITY_PROTOCOL.name.as_str(), &mut InputErrors::default());
        let protocol = protocol.map(|protocol| protocol.text.expose().trim().to_ascii_uppercase());
        matches!(protocol.as_deref(), Some("PLAINTEXT" | "SSL"))
    }

    /// Whether a value that the gate cannot use is only a gap. Neither property bears on the principal.
    fn can_do_without(&self, property: &Property) -> bool {
        let has_own_trust = self.has_variable(table::TRUSTSTORE_LOCATION) || self.has_variable(table::CA_LOCATION);
        property == table::CLIENT_ID || (property == table::TRUSTSTORE_LOCATION && has_own_trust)
    }
}
