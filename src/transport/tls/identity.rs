//! The client's certificate and its key.

use rustls::crypto::ring::sign::any_supported_type;
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::CertifiedKey;

use super::Certificate;
use super::certificate::CertificateInfo;

const MAX_CHAIN_LENGTH: usize = 10;

/// A private key and its chain of certificates.
#[derive(Clone)]
pub struct Identity {
    pub(super) key: CertifiedKey,
    pub subject: String,
}

/// Why a key cannot be used. The message follows the name of the key's file.
#[derive(Debug, thiserror::Error)]
pub enum IdentityError {
    #[error("holds a key of an unsupported kind; use RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519")]
    UnsupportedKey,
    #[error("holds a key, but no certificate goes with it; set ssl.certificate.location")]
    NoCertificate,
    #[error("holds a key that does not match the certificate")]
    Mismatch,
}

/// A certificate that may belong in the chain.
struct Candidate<'a> {
    der: &'a Certificate,
    info: CertificateInfo<'a>,
}

impl Identity {
    /// Finds the key's own certificate among `certificates`, and its issuers, in whatever order they came.
    pub fn new(key: &PrivateKeyDer<'_>, certificates: &[Certificate]) -> Result<Self, IdentityError> {
        let key = any_supported_type(key).map_err(|_| IdentityError::UnsupportedKey)?;
        let mut candidates = Vec::new();
        for der in certificates {
            if let Some(info) = CertificateInfo::parse(der) {
                candidates.push(Candidate { der, info });
            }
        }
        if candidates.is_empty() {
            return Err(IdentityError::NoCertificate);
        }
        let leaf_index = candidates.iter().position(|candidate| key.public_key() == Some(candidate.info.public_key()));
        let mut last = candidates.remove(leaf_index.ok_or(IdentityError::Mismatch)?);
        let subject = last.info.subject();
        let mut chain = vec![last.der.clone()];
        while chain.len() < MAX_CHAIN_LENGTH && !last.info.is_self_issued() {
            let issuer_index = candidates.iter().position(|candidate| last.info.has_issuer_name_of(&candidate.info));
            let Some(issuer_index) = issuer_index else { break };
            last = candidates.remove(issuer_index);
            chain.push(last.der.clone());
        }
        Ok(Self { key: CertifiedKey::new(chain, key), subject })
    }
}
