//! Certificates and keys from a file or a text. The content tells the format: keytool writes PKCS#12 into `.jks` files.

use p12_keystore::Pkcs12Archive;
use p12_keystore::error::Error as Pkcs12Error;
use rustls::pki_types::{PrivateKeyDer, PrivatePkcs8KeyDer};
use x509_parser::prelude::{FromDer, X509Certificate};

use super::{Secret, jks, pem};
use crate::text::decode;
use crate::transport::tls::Certificate;

#[derive(Default)]
pub struct Store {
    pub certificates: Vec<Certificate>,
    pub keys: Vec<PrivateKeyDer<'static>>,
}

#[derive(Clone, Copy, Default)]
pub struct Passwords<'a> {
    pub store: Option<&'a Secret>,
    pub key: Option<&'a Secret>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Certificates,
    KeysToo,
}

pub(super) const WRONG_PASSWORD: &str = "does not open: its password is wrong or not set";

impl Store {
    /// The error follows the name of the file, and never cites its content.
    pub fn open(bytes: &[u8], passwords: Passwords<'_>, wanted: Wanted) -> Result<Self, String> {
        let key_password = passwords.key.or(passwords.store);
        match bytes {
            [0xfe, 0xed, 0xfe, 0xed, ..] => Ok(jks::open(bytes, passwords.store, key_password, wanted)?),
            [0xce, 0xce, 0xce, 0xce, ..] => {
                Err("is a JCEKS store; convert it with keytool -importkeystore -deststoretype PKCS12".to_owned())
            }
            [0x30, 0x80..=0x84, ..] | [0x30, _, 0x02, ..] => from_der(bytes, passwords),
            _ => pem::open(&decode(bytes), key_password, wanted),
        }
    }
}

fn from_der(bytes: &[u8], passwords: Passwords<'_>) -> Result<Store, String> {
    if X509Certificate::from_der(bytes).is_ok() {
        return Ok(Store { certificates: vec![bytes.to_vec().into()], keys: Vec::new() });
    }
    // Both begin with a version, which is 3 in PKCS#12 alone.
    let is_pkcs12 = bytes.windows(3).take(7).any(|field| field == [0x02, 0x01, 0x03]);
    if !is_pkcs12 && let Ok(key) = PrivateKeyDer::try_from(bytes) {
        return Ok(Store { certificates: Vec::new(), keys: vec![key.clone_key()] });
    }
    let password = passwords.store.or(passwords.key).map_or("", Secret::expose);
    let archive = Pkcs12Archive::from_pkcs12(bytes, password).map_err(|error| match error {
        Pkcs12Error::MacError(_) => WRONG_PASSWORD,
        Pkcs12Error::UnsupportedEncryptionScheme | Pkcs12Error::UnsupportedMacAlgorithm => {
            "is PKCS#12 with an unsupported cipher; convert it with openssl pkcs12 -legacy -in FILE -out client.pem"
        }
        _ => "is damaged, or is binary but not PKCS#12, JKS, a certificate or a plain key",
    })?;
    Ok(Store {
        certificates: archive.certs.iter().map(|bag| bag.cert.as_der().to_vec().into()).collect(),
        keys: archive.keys.iter().map(|bag| PrivatePkcs8KeyDer::from(bag.key.as_der().to_vec()).into()).collect(),
    })
}
