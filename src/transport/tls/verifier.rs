//! Judges a server's certificate.
//!
//! webpki does the judging. Three things that it rejects, Java accepts and tutorials produce, so they pass
//! under a CA that the user named: a certificate that is itself trusted, an X.509 v1 one that a trusted CA
//! signed directly, and a host name in the CN alone.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, SignatureVerificationAlgorithm, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, OtherError, RootCertStore, SignatureScheme};
use webpki::RawPublicKeyEntity;

use super::Certificate;
use super::certificate::Facts;
use crate::model::TlsError;
use crate::text::clipped;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verification {
    All,
    SkipHostName,
    None,
}

#[derive(Clone)]
pub struct Trust {
    /// The certificates that the user named.
    pub named: Vec<Certificate>,
    pub with_system_roots: bool,
}

#[derive(Debug)]
pub struct Verifier {
    named: Vec<Certificate>,
    roots: RootCertStore,
    allows_common_name: bool,
    checks: Verification,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    pub fn new(
        Trust { named, with_system_roots }: Trust,
        checks: Verification,
        algorithms: WebPkiSupportedAlgorithms,
    ) -> Self {
        let mut roots = RootCertStore::empty();
        if with_system_roots && checks != Verification::None {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            if roots.is_empty() {
                roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
            }
        }
        roots.add_parsable_certificates(named.iter().cloned());
        Self { named, roots, allows_common_name: !with_system_roots, checks, algorithms }
    }

    fn judge(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        now: UnixTime,
    ) -> Result<(), TlsError> {
        if self.checks == Verification::None {
            return Ok(());
        }
        let facts = Facts::of(leaf).ok_or_else(|| TlsError::Unfit("cannot be parsed".to_owned()))?;
        facts.check_dates(now)?;
        if !self.named.contains(leaf) {
            self.check_chain(leaf, &facts, intermediates, now)?;
        }
        match self.checks {
            Verification::All => self.check_name(leaf, &facts, intermediates, host),
            _ => Ok(()),
        }
    }

    fn check_chain(
        &self,
        leaf: &CertificateDer<'_>,
        facts: &Facts<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<(), TlsError> {
        let unknown_issuer = || TlsError::UnknownIssuer(facts.issuer());
        let unfit = |why: &str| TlsError::Unfit(why.to_owned());
        if facts.is_version_1() {
            let (message, signature) = facts.signed();
            let mut issuers = self.named.iter().filter_map(|der| Facts::of(der)).filter(|ca| facts.names_as_issuer(ca));
            if issuers.any(|ca| !ca.constrains_names() && signs(&ca, self.algorithms.all, message, signature)) {
                return Ok(());
            }
            let is_root = |der: &CertificateDer<'_>| Facts::of(der).is_some_and(|ca| ca.names_as_issuer(&ca));
            return Err(match intermediates.iter().all(is_root) {
                true => unknown_issuer(),
                false => unfit("is X.509 v1, which passes only when the CA that signed it is trusted directly"),
            });
        }
        let verified = ParsedCertificate::try_from(leaf).and_then(|parsed| {
            verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, intermediates, now, self.algorithms.all)
        });
        verified.map_err(|error| match error {
            // A CA that was made again keeps its name, so the signature is what fails.
            Error::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::BadSignature) => {
                unknown_issuer()
            }
            _ if facts.names_as_issuer(facts) => unknown_issuer(),
            _ if facts.is_ca() => unfit("is marked CA:TRUE, which passes only when it is itself trusted"),
            _ => match intermediates.iter().find_map(|der| Facts::of(der)?.check_dates(now).err()) {
                Some(out_of_date) => out_of_date,
                None => unfit(&format!("is not acceptable: {error}")),
            },
        })
    }

    fn check_name(
        &self,
        leaf: &CertificateDer<'_>,
        facts: &Facts<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
    ) -> Result<(), TlsError> {
        const MAX_NAMES: usize = 10;
        if ParsedCertificate::try_from(leaf).and_then(|parsed| verify_server_name(&parsed, host)).is_ok() {
            return Ok(());
        }
        let hosts = facts.host_names();
        let common_name = facts.common_name().filter(|_| hosts.is_empty());
        // webpki holds only the alternative names to a CA's name constraints.
        let is_constrained = |der: &CertificateDer<'_>| Facts::of(der).is_some_and(|ca| ca.constrains_names());
        if let (ServerName::DnsName(host), Some(pattern)) = (host, common_name)
            && self.allows_common_name
            && matches(pattern, host.as_ref())
            && !intermediates.iter().chain(&self.named).any(is_constrained)
        {
            return Ok(());
        }
        let names = (hosts.iter().map(|host| clipped(host, 253)))
            .chain(facts.addresses().into_iter().map(|address| address.to_string()))
            .chain(common_name.map(|name| format!("CN={}", clipped(name, 253))));
        Err(TlsError::WrongName { host: host.to_str().into_owned(), names: names.take(MAX_NAMES).collect() })
    }
}

fn signs(
    signer: &Facts<'_>,
    algorithms: &[&dyn SignatureVerificationAlgorithm],
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = signer.public_key();
    RawPublicKeyEntity::try_from(&key).is_ok_and(|key| {
        algorithms.iter().any(|algorithm| key.verify_signature(*algorithm, message, signature).is_ok())
    })
}

/// A `*` stands for exactly one whole label, the first.
fn matches(pattern: &str, host: &str) -> bool {
    let host = host.trim_end_matches('.');
    match (pattern.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((_, rest))) => domain.contains('.') && domain.eq_ignore_ascii_case(rest),
        _ => pattern.eq_ignore_ascii_case(host),
    }
}

/// The handshake's signature is checked against the bare key, since rustls would not parse a v1 certificate.
impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.judge(leaf, intermediates, host, now) {
            Ok(()) => Ok(ServerCertVerified::assertion()),
            Err(refusal) => Err(CertificateError::Other(OtherError(Arc::new(refusal))).into()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let facts = Facts::of(leaf).ok_or(CertificateError::BadEncoding)?;
        let mut of_scheme = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        match of_scheme.any(|(_, algorithms)| signs(&facts, algorithms, message, signed.signature())) {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => Err(CertificateError::BadSignature.into()),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let facts = Facts::of(leaf).ok_or(CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(message, &facts.public_key(), signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[test]
fn a_wildcard_stands_for_one_label() {
    assert!(matches("*.kafka.test", "b1.Kafka.test") && matches("kafka", "KAFKA"));
    for host in ["kafka.test", "a.b1.kafka.test", "b1.kafka.test.other"] {
        assert!(!matches("*.kafka.test", host), "{host}");
    }
    assert!(!matches("*.test", "kafka.test") && !matches("*", "kafka"));
}
