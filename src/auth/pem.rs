//! PEM, as it arrives in variables and properties: its line ends may be gone, or spelled `\n`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pkcs8::EncryptedPrivateKeyInfoRef;
use rustls::pki_types::PrivateKeyDer;
use x509_parser::prelude::{FromDer, X509Certificate};

use super::Secret;
use super::pbe::TripleDesKey;
use super::store::{Contents, Store, StoreError};
use crate::transport::tls::Certificate;

const BEGIN: &str = "-----BEGIN ";
const CERTIFICATE_LABELS: [&str; 3] = ["CERTIFICATE", "X509 CERTIFICATE", "TRUSTED CERTIFICATE"];

pub fn open(text: &str, password: Option<&Secret>, contents: Contents) -> Result<Store, StoreError> {
    if !text.contains(BEGIN) {
        return Err(StoreError::UnknownText);
    }
    let mut store = Store::default();
    for block in text.split(BEGIN).skip(1) {
        let (label, rest) = block.split_once("-----").ok_or(StoreError::TruncatedPem)?;
        let (body, _) = rest.split_once("-----END ").ok_or(StoreError::TruncatedPem)?;
        if CERTIFICATE_LABELS.contains(&label) {
            store.certificates.push(certificate(body)?);
        } else if contents == Contents::CertificatesAndKeys && label.ends_with("PRIVATE KEY") {
            store.keys.push(private_key(label, body, password)?);
        }
    }
    Ok(store)
}

fn certificate(body: &str) -> Result<Certificate, StoreError> {
    let der = decode_body(body)?;
    // OpenSSL puts its trust settings behind a certificate.
    let (trailing, _) = X509Certificate::from_der(&der).map_err(|_| StoreError::DamagedCertificate)?;
    Ok(der[..der.len() - trailing.len()].to_vec().into())
}

fn private_key(label: &str, body: &str, password: Option<&Secret>) -> Result<PrivateKeyDer<'static>, StoreError> {
    if body.contains("Proc-Type:") {
        return Err(StoreError::LegacyEncryption);
    }
    match label {
        "PRIVATE KEY" => Ok(PrivateKeyDer::Pkcs8(decode_body(body)?.into())),
        "RSA PRIVATE KEY" => Ok(PrivateKeyDer::Pkcs1(decode_body(body)?.into())),
        "EC PRIVATE KEY" => Ok(PrivateKeyDer::Sec1(decode_body(body)?.into())),
        "ENCRYPTED PRIVATE KEY" => decrypt(&decode_body(body)?, password),
        _ => Err(StoreError::UnsupportedKey),
    }
}

/// Decodes base64, whatever its line ends are.
pub fn decode_body(body: &str) -> Result<Vec<u8>, StoreError> {
    let mut digits = body.replace("\\n", "").replace("\\r", "");
    digits.retain(|c| !c.is_whitespace() && c != '\\');
    BASE64_STANDARD.decode(digits).map_err(|_| StoreError::NotBase64)
}

fn decrypt(der: &[u8], password: Option<&Secret>) -> Result<PrivateKeyDer<'static>, StoreError> {
    if let Some(key) = TripleDesKey::parse(der) {
        let plain = password.and_then(|password| key.decrypt(password)).ok_or(StoreError::WrongPassword)?;
        return Ok(PrivateKeyDer::Pkcs8(plain.into()));
    }
    let info = EncryptedPrivateKeyInfoRef::try_from(der).map_err(|_| StoreError::UnsupportedEncryption)?;
    if info.encryption_algorithm.pbes2().is_none() {
        return Err(StoreError::UnsupportedEncryption);
    }
    let password = password.ok_or(StoreError::WrongPassword)?;
    let plain = info.decrypt(password.expose()).map_err(|_| StoreError::WrongPassword)?;
    Ok(PrivateKeyDer::Pkcs8(plain.as_bytes().to_vec().into()))
}
