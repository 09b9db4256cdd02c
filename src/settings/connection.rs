//! The client properties that say where the cluster is.

use super::{Environment, addresses};
use crate::kafka::Endpoint;
use crate::mistake::{Mistakes, Place};

pub fn endpoint(environment: &Environment, mistakes: &mut Mistakes) -> Endpoint {
    refuse_security(environment, mistakes);
    let mut given = |name| Some((Place::new(name), environment.exact(name, mistakes).filter(|text| !text.is_empty())?));
    let client_id = given("KAFKA_CLIENT_ID").map_or(env!("CARGO_PKG_NAME"), |(_, id)| id).to_owned();
    let Some((place, text)) = given("KAFKA_BOOTSTRAP_SERVERS").or_else(|| given("KAFKA_BROKERS")) else {
        mistakes.add(&Place::new("KAFKA_BOOTSTRAP_SERVERS"), "is not set; give one or more of host:port");
        return Endpoint::default();
    };
    let bootstrap = mistakes.take(&place, addresses::parse(text)).unwrap_or_default();
    if bootstrap.says_tls || bootstrap.says_sasl {
        mistakes.add(&place, "has a TLS or SASL scheme, and only plaintext is supported");
    }
    Endpoint { bootstrap: bootstrap.addresses, client_id }
}

/// Ignoring one of these would lead to a plaintext connection.
fn refuse_security(environment: &Environment, mistakes: &mut Mistakes) {
    const PREFIXES: [&str; 5] =
        ["KAFKA_SSL_", "KAFKA_SASL_", "KAFKA_ENABLE_SSL_", "KAFKA_SECURITY_", "KAFKA_PROPERTIES_"];
    for name in environment.names().filter(|name| PREFIXES.iter().any(|prefix| name.starts_with(prefix))) {
        if environment.ambient(name).is_some_and(|value| !value.eq_ignore_ascii_case("plaintext")) {
            mistakes.add(&Place::new(name), "is not supported: the gate speaks only plaintext");
        }
    }
}
