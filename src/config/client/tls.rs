//! The `ssl.*` properties: whom to trust, what to check, and the client's own certificate.

use std::path::Path;

use super::lookup::{Given, Lookup, NAME_CHECK, about_file};
use crate::auth::{Passwords, Secret, Store, Wanted};
use crate::config::scalar;
use crate::transport::tls::{Certificate, Identity, Verification};

pub const VERIFICATION: &str = "enable.ssl.certificate.verification";

const TRUST: [&str; 4] = ["ssl.ca.location", "ssl.ca.pem", "ssl.truststore.location", "ssl.truststore.certificates"];
const KEY: [&str; 4] = ["ssl.key.location", "ssl.key.pem", "ssl.keystore.key", "ssl.keystore.location"];
const CERTIFICATE: [&str; 4] =
    ["ssl.certificate.location", "ssl.certificate.pem", "ssl.keystore.certificate.chain", "ssl.keystore.location"];

pub fn signs_of_use() -> Vec<&'static str> {
    [TRUST, KEY, CERTIFICATE].concat()
}

pub fn trusted(lookup: &mut Lookup<'_>) -> Vec<Certificate> {
    authorities(lookup, &TRUST, &["ssl.truststore.password"])
}

/// The certificates in the files or texts that `names` give.
pub fn authorities(lookup: &mut Lookup<'_>, names: &[&str], password: &[&str]) -> Vec<Certificate> {
    let password = lookup.secret(password);
    let mut all = Vec::new();
    // For librdkafka, `probe` means the system's roots.
    for given in lookup.all(names).iter().filter(|given| given.bare() != "probe") {
        let folder = Some(Path::new(given.bare())).filter(|path| is_file_name(given) && path.is_dir());
        let found = match folder {
            Some(_) => Some(rustls_native_certs::load_certs_from_paths(None, folder).certs),
            None => open(lookup, given, Passwords { store: password.as_ref(), key: None }, Wanted::Certificates)
                .map(|store| store.certificates),
        };
        if found.as_ref().is_some_and(Vec::is_empty) {
            refuse_content(lookup, given, "holds no certificate");
        }
        all.extend(found.unwrap_or_default());
    }
    all
}

pub fn checks(lookup: &mut Lookup<'_>) -> Verification {
    let by_name = lookup.read(&[NAME_CHECK], |text| match text {
        "" => Ok(Verification::SkipHostName),
        _ => scalar::choice(text, &[("https", Verification::All), ("none", Verification::SkipHostName)]),
    });
    match lookup.read(&[VERIFICATION], scalar::yes_or_no) {
        Some(false) => Verification::None,
        _ => by_name.unwrap_or(Verification::All),
    }
}

pub fn identity(lookup: &mut Lookup<'_>) -> Option<Identity> {
    let (store, key) = (lookup.secret(&["ssl.keystore.password"]), lookup.secret(&["ssl.key.password"]));
    let passwords = Passwords { store: store.as_ref(), key: key.as_ref() };
    let (key_source, certificate_source) = (lookup.one(&KEY), lookup.one(&CERTIFICATE));
    // One PEM file may hold both, under either name.
    let source = key_source.as_ref().or(certificate_source.as_ref())?;
    let store = open(lookup, source, passwords, Wanted::KeysToo);
    let apart = certificate_source.as_ref().filter(|other| other.name != source.name);
    let apart = apart.map(|other| open(lookup, other, passwords, Wanted::Certificates));
    let Store { keys, certificates } = store?;
    let certificates = match apart {
        Some(store) => store?.certificates,
        None => certificates,
    };
    let identity = match &keys[..] {
        [] if key_source.is_none() => Err("holds no private key, and ssl.key.location is not set"),
        [] => Err("holds no private key"),
        [key] => Identity::new(key, &certificates),
        _ => Err("holds several private keys, so it does not say which principal to test; keep one"),
    };
    identity.map_err(|why| refuse_content(lookup, source, why)).ok()
}

fn is_file_name(given: &Given) -> bool {
    given.name.ends_with(".location")
}

fn open(lookup: &mut Lookup<'_>, given: &Given, passwords: Passwords<'_>, wanted: Wanted) -> Option<Store> {
    let bytes = match is_file_name(given) {
        true => lookup.files.bytes(Path::new(given.bare())).map_err(|error| error.to_string()),
        false => Ok(given.exact().as_bytes().to_vec()),
    };
    let store = bytes.and_then(|bytes| Store::open(&bytes, passwords, wanted));
    let is_wrapped = |password: &&Secret| scalar::bare(password.expose()) != password.expose();
    let aside = match [passwords.store, passwords.key].iter().flatten().any(is_wrapped) {
        true => " (the password has quotes or white space round it, which are kept)",
        false => "",
    };
    store.map_err(|why| refuse_content(lookup, given, &(why + aside))).ok()
}

fn refuse_content(lookup: &mut Lookup<'_>, given: &Given, why: &str) {
    lookup.refuse(given, if is_file_name(given) { about_file(given.bare(), why) } else { why.to_owned() });
}
