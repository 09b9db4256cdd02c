//! The client's certificate and its key.

use rustls::crypto::ring::sign::any_supported_type;
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::CertifiedKey;

use super::Certificate;
use super::certificate::Facts;

#[derive(Clone)]
pub struct Identity {
    pub(super) key: CertifiedKey,
    pub subject: String,
}

impl Identity {
    /// Finds the key's own certificate among `certificates`, and its issuers, in whatever order they came.
    pub fn new(key: &PrivateKeyDer<'_>, certificates: &[Certificate]) -> Result<Self, &'static str> {
        const MAX_CHAIN_LENGTH: usize = 10;
        let key = any_supported_type(key)
            .or(Err("holds a key of an unsupported kind; use RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519"))?;
        let mut rest: Vec<_> = certificates.iter().filter_map(|der| Some((der, Facts::of(der)?))).collect();
        if rest.is_empty() {
            return Err("holds a key, but no certificate goes with it; set ssl.certificate.location");
        }
        let own = rest.iter().position(|(_, facts)| key.public_key() == Some(facts.public_key()));
        let (leaf, mut last) = rest.remove(own.ok_or("holds a key that does not match the certificate")?);
        let (subject, mut chain) = (last.subject(), vec![leaf.clone()]);
        while chain.len() < MAX_CHAIN_LENGTH
            && !last.names_as_issuer(&last)
            && let Some(at) = rest.iter().position(|(_, facts)| last.names_as_issuer(facts))
        {
            let (issuer, facts) = rest.remove(at);
            chain.push(issuer.clone());
            last = facts;
        }
        Ok(Self { key: CertifiedKey::new(chain, key), subject })
    }
}
