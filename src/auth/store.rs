//! Certificates and keys from a file or a text. The content tells the format: keytool writes PKCS#12 into `.jks` files.

use p12_keystore::Pkcs12Archive;
use p12_keystore::error::Error as Pkcs12Error;
use rustls::pki_types::{PrivateKeyDer, PrivatePkcs8KeyDer};
use x509_parser::prelude::{FromDer, X509Certificate};

use super::{Secret, jks, pem};
use crate::text::decode;
use crate::transport::tls::Certificate;

const CONVERT_KEY: &str =
    "give the gate its own copy, made with openssl pkcs8 -topk8 -v2 aes-256-cbc -in OLD.key -out NEW.key";

/// The certificates and private keys in one file or text.
#[derive(Default)]
pub struct Store {
    pub certificates: Vec<Certificate>,
    pub keys: Vec<PrivateKeyDer<'static>>,
    /// Whether it is JKS or PKCS#12.
    pub is_java_store: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Passwords<'a> {
    pub store: Option<&'a Secret>,
    pub key: Option<&'a Secret>,
}

/// What the caller needs from a store.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Certificates,
    CertificatesAndKeys,
}

/// Why a store cannot be opened. The message follows the file's name, and never cites its content.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("does not open: its password is wrong or not set")]
    WrongPassword,
    #[error("holds a key whose password is wrong or not set")]
    WrongKeyPassword,
    #[error("is not PEM, PKCS#12 or JKS")]
    UnknownText,
    #[error("is damaged, or is binary but not PKCS#12, JKS, a certificate or a plain key")]
    UnknownBinary,
    #[error("is a JCEKS store; give the gate its own copy, made with keytool -importkeystore -deststoretype PKCS12")]
    Jceks,
    #[error("is a JKS store that is damaged or cut short")]
    DamagedJks,
    #[error(
        "is PKCS#12 with an unsupported cipher; give the gate its own copy, made with \
         openssl pkcs12 -legacy -in FILE -out client.pem"
    )]
    UnsupportedCipher,
    #[error("has a PEM block that is cut short")]
    TruncatedPem,
    #[error("has a PEM block that is not base64")]
    NotBase64,
    #[error("has a certificate that is damaged")]
    DamagedCertificate,
    #[error("is a key in OpenSSL's legacy encryption; {CONVERT_KEY}")]
    LegacyEncryption,
    #[error("is an encrypted PKCS#8 key that is in neither PBES2 nor PBE-SHA1-3DES; {CONVERT_KEY}")]
    UnsupportedEncryption,
    #[error("holds a DSA, OpenSSH or other key that TLS cannot use here")]
    UnsupportedKey,
}

impl Store {
    /// Opens JKS, PKCS#12, DER or PEM, each of which may be in base64.
    pub fn open(bytes: &[u8], passwords: Passwords<'_>, contents: Contents) -> Result<Self, StoreError> {
        let decoded = pem::decode_body(&decode(bytes)).ok();
        Self::open_decoded(decoded.as_deref().unwrap_or(bytes), passwords, contents)
    }

    fn open_decoded(bytes: &[u8], passwords: Passwords<'_>, contents: Contents) -> Result<Self, StoreError> {
        let key_password = passwords.key.or(passwords.store);
        match bytes {
            [0xfe, 0xed, 0xfe, 0xed, ..] => jks::open(bytes, passwords.store, key_password, contents),
            [0xce, 0xce, 0xce, 0xce, ..] => Err(StoreError::Jceks),
            [0x30, 0x80..=0x84, ..] | [0x30, _, 0x02, ..] => from_der(bytes, passwords),
            _ => pem::open(&decode(bytes), key_password, contents),
        }
    }
}

fn from_der(bytes: &[u8], passwords: Passwords<'_>) -> Result<Store, StoreError> {
    if X509Certificate::from_der(bytes).is_ok() {
        return Ok(Store { certificates: vec![bytes.to_vec().into()], ..Store::default() });
    }
    // PKCS#12 and a plain key both begin with a version, which is 3 in PKCS#12 alone.
    let is_pkcs12 = bytes.windows(3).take(7).any(|field| field == [0x02, 0x01, 0x03]);
    if !is_pkcs12 && let Ok(key) = PrivateKeyDer::try_from(bytes) {
        return Ok(Store { keys: vec![key.clone_key()], ..Store::default() });
    }
    let password = passwords.store.or(passwords.key).map_or("", Secret::expose);
    let archive = Pkcs12Archive::from_pkcs12(bytes, password).map_err(|error| match error {
        Pkcs12Error::MacError(_) => StoreError::WrongPassword,
        Pkcs12Error::UnsupportedEncryptionScheme | Pkcs12Error::UnsupportedMacAlgorithm => {
            StoreError::UnsupportedCipher
        }
        _ => StoreError::UnknownBinary,
    })?;
    Ok(Store {
        certificates: archive.certs.iter().map(|bag| bag.cert.as_der().to_vec().into()).collect(),
        keys: archive.keys.iter().map(|bag| PrivatePkcs8KeyDer::from(bag.key.as_der().to_vec()).into()).collect(),
        is_java_store: true,
    })
}
