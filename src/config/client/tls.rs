//! The `ssl.*` properties: whom to trust, what to check, and the client's own certificate.

use std::fmt::Display;
use std::path::Path;

use super::file_url;
use super::lookup::Lookup;
use super::table::{self, Property};
use super::value::Value;
use crate::auth::{Contents, Passwords, Secret, Store, StoreError};
use crate::config::scalar::{self, ChoiceError};
use crate::transport::files::FileError;
use crate::transport::tls::{Certificate, Identity, IdentityError, Verification};

const TRUST: [&Property; 4] =
    [table::CA_LOCATION, table::CA_PEM, table::TRUSTSTORE_LOCATION, table::TRUSTSTORE_CERTIFICATES];
pub const KEY: [&Property; 4] = [table::KEY_LOCATION, table::KEY_PEM, table::KEYSTORE_KEY, table::KEYSTORE_LOCATION];
pub const CERTIFICATE: [&Property; 4] =
    [table::CERTIFICATE_LOCATION, table::CERTIFICATE_PEM, table::KEYSTORE_CHAIN, table::KEYSTORE_LOCATION];

const NO_CLIENT_CERTIFICATE: &str = "ssl.keystore.location holds no private key, so no client certificate is sent";

/// What is wrong with the file or the PEM text that a property gives.
#[derive(Debug, thiserror::Error)]
enum ContentError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Identity(#[from] IdentityError),
    #[error("holds no certificate")]
    NoCertificate,
    #[error("holds no private key")]
    NoKey,
    #[error("holds no private key, and ssl.key.location is not set")]
    KeyNotSet,
    #[error("holds several private keys, so it does not say which principal to test; keep one")]
    SeveralKeys,
}

/// The properties that give a certificate or a key, and so show that the application uses TLS.
pub fn store_properties() -> Vec<&'static Property> {
    [TRUST, KEY, CERTIFICATE].concat()
}

/// The CAs that are trusted for brokers.
pub fn trusted(lookup: &mut Lookup<'_>) -> Vec<Certificate> {
    authorities(lookup, &TRUST, table::TRUSTSTORE_PASSWORD)
}

/// The certificates in the files, folders or texts that `properties` give.
pub fn authorities(
    lookup: &mut Lookup<'_>,
    properties: &[&'static Property],
    password: &'static Property,
) -> Vec<Certificate> {
    let password = lookup.secret(password);
    let passwords = Passwords { store: password.as_ref(), key: None };
    let mut all = Vec::new();
    for value in lookup.all_of(properties) {
        // For librdkafka, `probe` means the system's roots.
        if value.bare() == "probe" {
            continue;
        }
        let path = file_url::to_path(value.bare());
        let path = Path::new(&*path);
        let certificates = if value.property.is_path && path.is_dir() {
            rustls_native_certs::load_certs_from_paths(None, Some(path)).certs
        } else {
            let Some(store) = open(lookup, &value, passwords, Contents::Certificates) else { continue };
            store.certificates
        };
        if certificates.is_empty() {
            reject_content(lookup, &value, ContentError::NoCertificate);
        }
        all.extend(certificates);
    }
    all
}

pub fn verification(lookup: &mut Lookup<'_>) -> Verification {
    let identification = lookup.parse(table::ENDPOINT_IDENTIFICATION, endpoint_identification).value();
    let is_enabled = lookup.parse(table::CERTIFICATE_VERIFICATION, scalar::yes_or_no).value().unwrap_or(true);
    if is_enabled { identification.unwrap_or(Verification::All) } else { Verification::None }
}

fn endpoint_identification(text: &str) -> Result<Verification, ChoiceError> {
    if text.is_empty() {
        return Ok(Verification::SkipHostName);
    }
    scalar::choice(text, &[("https", Verification::All), ("none", Verification::SkipHostName)])
}

/// The client's certificate and key. `None` if neither is set, if the key store has no key, and after an error.
pub fn identity(lookup: &mut Lookup<'_>, notes: &mut Vec<String>) -> Option<Identity> {
    let store_password = lookup.secret(table::KEYSTORE_PASSWORD);
    let key_password = lookup.secret(table::KEY_PASSWORD);
    let passwords = Passwords { store: store_password.as_ref(), key: key_password.as_ref() };
    let key_value = lookup.one_of(&KEY);
    let certificate_value = lookup.one_of(&CERTIFICATE);
    // One PEM file may hold both, under either name.
    let value = key_value.as_ref().or(certificate_value.as_ref())?;
    let mut store = open(lookup, value, passwords, Contents::CertificatesAndKeys);
    if let Some(separate) = &certificate_value
        && separate.property != value.property
    {
        let certificates = open(lookup, separate, passwords, Contents::Certificates)?.certificates;
        store.as_mut()?.certificates = certificates;
    }
    let store = store?;
    // Java takes a trust store as the key store, but rejects a PEM file that has no key.
    if value.property == table::KEYSTORE_LOCATION && store.is_java_store && store.keys.is_empty() {
        notes.push(NO_CLIENT_CERTIFICATE.to_owned());
        return None;
    }
    let identity = match &store.keys[..] {
        [] if key_value.is_none() => Err(ContentError::KeyNotSet),
        [] => Err(ContentError::NoKey),
        [key] => Identity::new(key, &store.certificates).map_err(ContentError::from),
        _ => Err(ContentError::SeveralKeys),
    };
    identity.map_err(|error| reject_content(lookup, value, error)).ok()
}

/// Opens the file or the PEM text in `value`. `None` after an error.
fn open(lookup: &mut Lookup<'_>, value: &Value, passwords: Passwords<'_>, contents: Contents) -> Option<Store> {
    let error = match read_store(lookup, value, passwords, contents) {
        Ok(store) => return Some(store),
        Err(error) => error,
    };
    if passwords.store.is_some_and(is_wrapped) || passwords.key.is_some_and(is_wrapped) {
        let note = "the password has quotes or white space round it, which are kept";
        reject_content(lookup, value, format_args!("{error} ({note})"));
    } else {
        reject_content(lookup, value, error);
    }
    None
}

fn read_store(
    lookup: &Lookup<'_>,
    value: &Value,
    passwords: Passwords<'_>,
    contents: Contents,
) -> Result<Store, ContentError> {
    let bytes = if value.property.is_path {
        lookup.files.bytes(Path::new(&*file_url::to_path(value.bare())))?
    } else {
        value.exact().as_bytes().to_vec()
    };
    Ok(Store::open(&bytes, passwords, contents)?)
}

/// Whether the password has quotes or white space round it.
fn is_wrapped(password: &Secret) -> bool {
    scalar::bare(password.expose()) != password.expose()
}

/// Records an error, after the file's name if `value` is a path.
fn reject_content(lookup: &mut Lookup<'_>, value: &Value, error: impl Display) {
    if value.property.is_path && value.is_resolved {
        lookup.reject(value, format_args!("the file that it names {error}"));
    } else if value.property.is_path {
        lookup.reject(value, format_args!("{} {error}", value.cited_path(value.bare())));
    } else {
        lookup.reject(value, error);
    }
}
