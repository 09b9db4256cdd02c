//! The application's own client properties, in Java's or librdkafka's names.
//!
//! `sources` lists where properties can be set, and `table` declares each one. `lookup` finds a row's value in the
//! sources, and the other modules turn those values into a plain `ClientConfig`.

pub mod extensions;
mod file_label;
mod file_url;
pub mod framework;
pub mod jaas;
pub mod jaas_file;
mod login;
mod lookup;
mod prefixed;
pub mod properties;
pub mod providers;
mod sources;
mod table;
mod tls;
mod token;
mod value;

use lookup::{Lookup, Parsed, Purpose};
pub use sources::{PROPERTIES_FILE, variable_of};
use table::Property;
pub use table::Section;

use super::scalar::{self, ChoiceError};
use super::{Environment, addresses};
use crate::kafka::{ClientConfig, Credentials};
use crate::model::{Address, ConnectionSources, CoordinatorType, InputErrors, Location};
use crate::text::reject_placeholder;
use crate::transport::files::Files;
use crate::transport::tls::{TlsConfig, Trust, Verification};

/// The first that is set wins.
const ADDRESSES: [&Property; 3] = [table::BOOTSTRAP_SERVERS, table::METADATA_BROKER_LIST, table::BROKERS];
const MAX_CLIENT_ID_SIZE: usize = 255;
const NO_NAME_CHECK: &str =
    "ssl.endpoint.identification.algorithm is empty or none, so the name in the broker's certificate is not checked";

/// Whether a command needs the cluster's address.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Address,
    /// For `validate`.
    NoAddress,
}

#[derive(Debug, thiserror::Error)]
enum ConnectionError {
    #[error("is longer than {MAX_CLIENT_ID_SIZE} bytes")]
    LongClientId,
    #[error("is not a list of host:port")]
    ApplicationAddress,
    #[error("is not set, and {0}")]
    UnreadVariables(String),
    #[error("needs TLS: set security.protocol to SSL or SASL_SSL")]
    NeedsTls,
    #[error("needs a login: set security.protocol to SASL_SSL or SASL_PLAINTEXT")]
    NeedsSasl,
    #[error("has a TLS scheme, but security.protocol is not SSL or SASL_SSL")]
    TlsScheme,
    #[error("has a SASL scheme, but security.protocol is not SASL_SSL or SASL_PLAINTEXT")]
    SaslScheme,
}

/// The value of `security.protocol`.
#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    /// It connects as `Plaintext` does.
    Unset,
    Plaintext,
    Ssl,
    SaslPlaintext,
    SaslSsl,
}

impl Protocol {
    fn parse(text: &str) -> Result<Self, ChoiceError> {
        let names = [
            ("PLAINTEXT", Self::Plaintext),
            ("SSL", Self::Ssl),
            ("SASL_PLAINTEXT", Self::SaslPlaintext),
            ("SASL_SSL", Self::SaslSsl),
        ];
        scalar::choice(text, &names)
    }

    fn has_tls(self) -> bool {
        matches!(self, Self::Ssl | Self::SaslSsl)
    }

    fn has_sasl(self) -> bool {
        matches!(self, Self::SaslPlaintext | Self::SaslSsl)
    }
}

/// Reads the connection's settings, and the files that they name.
pub fn read(environment: &Environment, files: Files, need: Need) -> Result<ClientConfig, InputErrors> {
    let mut lookup = Lookup::new(environment, files);
    if let Some(application) = framework::Application::load(environment, files)? {
        lookup.add_application(application);
    }
    let mut config = client_config(&mut lookup, need);
    config.notes.append(&mut lookup.notes);
    config.sources = connection_sources(&lookup, &config);
    config.notes.extend(lookup.prefixed.note());
    for (kind, property) in
        [(CoordinatorType::Group, table::GROUP_ID), (CoordinatorType::Transaction, table::TRANSACTIONAL_ID)]
    {
        if lookup.is_set(property) {
            config.unchecked_ids.push(kind);
        }
    }
    framework::agreement::apply(&mut lookup, &mut config);
    // After another error, the config may lack TLS or a login that is in fact set.
    if lookup.errors.is_empty() {
        lookup.errors.take(&environment.location(PROPERTIES_FILE), lookup.prefixed.check(&config));
    }
    lookup.errors.into_result(config)
}

fn client_config(lookup: &mut Lookup<'_>, need: Need) -> ClientConfig {
    let protocol = match lookup.parse(table::SECURITY_PROTOCOL, Protocol::parse) {
        Parsed::Unset => Some(Protocol::Unset),
        Parsed::Valid(protocol) => Some(protocol),
        Parsed::Invalid(_) => None,
    };
    let bootstrap = bootstrap(lookup, protocol, need);
    let client_id = lookup.parse(table::CLIENT_ID, client_id).value();
    let client_id = client_id.unwrap_or_else(|| env!("CARGO_PKG_NAME").to_owned());
    let mut config = ClientConfig { bootstrap, client_id, ..ClientConfig::default() };
    // Errors that follow from an invalid protocol would only mislead.
    let Some(protocol) = protocol else { return config };

    let mut trusted = Vec::new();
    if protocol.has_tls() {
        trusted = tls::trusted(lookup);
        let trust = Trust { with_system_roots: trusted.is_empty(), named: trusted.clone() };
        let verification = tls::verification(lookup);
        if verification == Verification::SkipHostName {
            config.notes.push(NO_NAME_CHECK.to_owned());
        }
        let identity = tls::identity(lookup, &mut config.notes);
        config.tls = Some(TlsConfig { trust, verification, identity });
    } else if protocol == Protocol::Unset {
        reject_unused(lookup, &tls::store_properties(), ConnectionError::NeedsTls);
    }
    if protocol.has_sasl() {
        config.sasl = login::credentials(lookup, &config.bootstrap, trusted);
    } else {
        let mut unused = login::CREDENTIALS.to_vec();
        // A chart's default mechanism often stands beside a protocol that makes no use of it.
        if protocol == Protocol::Unset {
            unused.push(table::MECHANISM);
        }
        reject_unused(lookup, &unused, ConnectionError::NeedsSasl);
    }
    config
}

fn connection_sources(lookup: &Lookup<'_>, config: &ClientConfig) -> ConnectionSources {
    let principal = match &config.sasl {
        Some(Credentials::Plain(_) | Credentials::Scram(..)) => lookup.location_of(&[table::USERNAME]),
        Some(Credentials::Bearer { .. }) => None,
        None if config.tls.as_ref().is_none_or(|tls| tls.identity.is_none()) => None,
        None => lookup.location_of(&[&tls::CERTIFICATE[..], &tls::KEY].concat()),
    };
    ConnectionSources {
        bootstrap: lookup.location_of(&ADDRESSES),
        security_protocol: lookup.location_of(&[table::SECURITY_PROTOCOL]),
        sasl_mechanism: config.sasl.as_ref().and_then(|_| lookup.location_of(&[table::MECHANISM])),
        principal,
    }
}

fn client_id(text: &str) -> Result<String, ConnectionError> {
    if text.len() > MAX_CLIENT_ID_SIZE {
        return Err(ConnectionError::LongClientId);
    }
    Ok(text.to_owned())
}

/// Rejects the first of `properties` that is set. Ignoring it would give a weaker connection than the application's.
fn reject_unused(lookup: &mut Lookup<'_>, properties: &[&'static Property], error: ConnectionError) {
    if let Some(value) = lookup.all_of(properties).first() {
        lookup.reject(value, error);
    }
}

/// The bootstrap addresses. `protocol` is `None` if it is invalid.
fn bootstrap(lookup: &mut Lookup<'_>, protocol: Option<Protocol>, need: Need) -> Vec<Address> {
    let Some(value) = ADDRESSES.into_iter().find_map(|property| lookup.get(property)) else {
        if need == Need::Address
            && lookup.application.is_none()
            && let Some(hint) = framework::unread_variables(lookup.environment)
        {
            let variable = variable_of(table::BOOTSTRAP_SERVERS.name.as_str());
            lookup.errors.add(&Location::new(&variable), ConnectionError::UnreadVariables(hint));
        } else if need == Need::Address {
            match lookup.prefixed.missing_address() {
                Some(error) => lookup.errors.add(&lookup.environment.location(PROPERTIES_FILE), error),
                None => lookup.report_missing(table::BOOTSTRAP_SERVERS, Purpose::Address),
            }
        }
        return Vec::new();
    };
    // The lookup has already reported a placeholder.
    if reject_placeholder(value.exact()).is_err() {
        return Vec::new();
    }
    let parsed = addresses::parse(value.exact());
    if parsed.is_err() && value.source.is_from_application {
        lookup.reject(&value, ConnectionError::ApplicationAddress);
        return Vec::new();
    }
    let bootstrap = lookup.take(&value, parsed).unwrap_or_default();
    if let Some(protocol) = protocol {
        if bootstrap.has_tls_scheme && !protocol.has_tls() {
            lookup.reject(&value, ConnectionError::TlsScheme);
        } else if bootstrap.has_sasl_scheme && !protocol.has_sasl() {
            lookup.reject(&value, ConnectionError::SaslScheme);
        }
    }
    bootstrap.addresses
}
