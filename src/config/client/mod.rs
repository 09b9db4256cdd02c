//! The application's own client properties, in Java's or librdkafka's names.

pub mod jaas;
mod login;
mod lookup;
pub mod properties;
mod tls;
mod token;

use lookup::Lookup;
pub use lookup::variable_of;

use super::addresses::{self, Bootstrap};
use super::{Environment, scalar};
use crate::kafka::ClientConfig;
use crate::model::InputErrors;
use crate::text::reject_placeholder;
use crate::transport::files::Files;
use crate::transport::tls::{TlsConfig, Trust};

/// For help and the reference page.
pub const PROPERTIES: [(&str, &[&str]); 6] = [
    ("Where", &["bootstrap.servers", "client.id", "security.protocol"]),
    (
        "Trust",
        &[
            "ssl.ca.location",
            "ssl.ca.pem",
            "ssl.truststore.location",
            "ssl.truststore.password",
            "ssl.truststore.certificates",
        ],
    ),
    ("Checks", &[lookup::NAME_CHECK, tls::VERIFICATION]),
    (
        "Identity",
        &[
            "ssl.certificate.location",
            "ssl.certificate.pem",
            "ssl.key.location",
            "ssl.key.pem",
            "ssl.key.password",
            "ssl.keystore.location",
            "ssl.keystore.password",
            "ssl.keystore.key",
            "ssl.keystore.certificate.chain",
        ],
    ),
    ("Login", &["sasl.mechanism", "sasl.username", "sasl.password", "sasl.jaas.config"]),
    (
        "Tokens",
        &[
            "sasl.oauthbearer.token.endpoint.url",
            "sasl.oauthbearer.client.id",
            "sasl.oauthbearer.client.secret",
            "sasl.oauthbearer.scope",
            "sasl.oauthbearer.extensions",
            "https.ca.location",
        ],
    ),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Address,
    /// For `validate`.
    NoAddress,
}

#[derive(Clone, Copy, Default)]
struct Protocol {
    has_tls: bool,
    has_sasl: bool,
    is_stated: bool,
}

/// Reads the connection's settings, and the files that they name.
pub fn read(environment: &Environment, files: Files, need: Need) -> Result<ClientConfig, InputErrors> {
    let mut errors = InputErrors::default();
    let config = client_config(&mut Lookup::new(environment, files, &mut errors), need);
    errors.into_result(config)
}

fn client_config(lookup: &mut Lookup<'_>, need: Need) -> ClientConfig {
    let before = lookup.errors.count();
    let protocol = lookup.read(&["security.protocol"], protocol);
    // What follows from a protocol that was refused would only mislead.
    let protocol = (lookup.errors.count() == before).then(|| protocol.unwrap_or_default());
    let bootstrap = bootstrap(lookup, protocol, need).addresses;
    let client_id = lookup.read(&["client.id"], |id| match id.len() {
        ..=255 => Ok(id.to_owned()),
        _ => Err("is longer than 255 bytes".to_owned()),
    });
    let client_id = client_id.unwrap_or_else(|| env!("CARGO_PKG_NAME").to_owned());
    let mut config = ClientConfig { bootstrap, client_id, ..ClientConfig::default() };
    let Some(protocol) = protocol else { return config };

    let mut trusted = Vec::new();
    if protocol.has_tls {
        trusted = tls::trusted(lookup);
        let trust = Trust { with_system_roots: trusted.is_empty(), named: trusted.clone() };
        config.tls = Some(TlsConfig { trust, verification: tls::checks(lookup), identity: tls::identity(lookup) });
    } else if !protocol.is_stated {
        refuse_unused(lookup, &tls::signs_of_use(), "needs TLS: set security.protocol to SSL or SASL_SSL");
    }
    if protocol.has_sasl {
        config.sasl = login::login(lookup, &config.bootstrap, trusted);
    } else {
        // A chart's default mechanism often stands beside a protocol that makes no use of it.
        let mechanism: &[_] = if protocol.is_stated { &[] } else { &login::MECHANISM };
        let why = "needs a login: set security.protocol to SASL_SSL or SASL_PLAINTEXT";
        refuse_unused(lookup, &[&login::CREDENTIALS, mechanism].concat(), why);
    }
    config
}

fn protocol(text: &str) -> Result<Protocol, String> {
    let names = [
        ("PLAINTEXT", (false, false)),
        ("SSL", (true, false)),
        ("SASL_PLAINTEXT", (false, true)),
        ("SASL_SSL", (true, true)),
    ];
    let (has_tls, has_sasl) = scalar::choice(text, &names)?;
    Ok(Protocol { has_tls, has_sasl, is_stated: true })
}

/// Ignoring one of these would lead to a connection that is weaker than the application's.
fn refuse_unused(lookup: &mut Lookup<'_>, names: &[&str], why: &str) {
    if let Some(given) = lookup.all(names).first() {
        lookup.refuse(given, why);
    }
}

fn bootstrap(lookup: &mut Lookup<'_>, protocol: Option<Protocol>, need: Need) -> Bootstrap {
    // `brokers` stands for the variable KAFKA_BROKERS.
    let Some(given) =
        ["bootstrap.servers", "metadata.broker.list", "brokers"].iter().find_map(|name| lookup.one(&[name]))
    else {
        if need == Need::Address {
            lookup.lacks("bootstrap.servers", "give one or more of host:port");
        }
        return Bootstrap::default();
    };
    if reject_placeholder(given.exact()).is_err() {
        return Bootstrap::default();
    }
    let bootstrap = addresses::parse(given.exact()).map_err(|why| lookup.refuse(&given, why)).unwrap_or_default();
    if protocol.is_some_and(|protocol| bootstrap.says_tls && !protocol.has_tls) {
        lookup.refuse(&given, "has a TLS scheme, but security.protocol is not SSL or SASL_SSL");
    } else if protocol.is_some_and(|protocol| bootstrap.says_sasl && !protocol.has_sasl) {
        lookup.refuse(&given, "has a SASL scheme, but security.protocol is not SASL_SSL or SASL_PLAINTEXT");
    }
    bootstrap
}
