//! Verifies a server's certificate.
//!
//! webpki does most of it. Three things that it rejects, Java accepts and tutorials produce, so they pass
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
use super::certificate::CertificateInfo;
use crate::model::TlsError;
use crate::text::clipped;

/// How much of a server's certificate is checked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verification {
    All,
    SkipHostName,
    None,
}

/// The CAs that are trusted.
#[derive(Clone)]
pub struct Trust {
    /// The certificates that the user named.
    pub named: Vec<Certificate>,
    pub with_system_roots: bool,
}

/// The rule that a server's certificate breaks.
#[derive(Debug, thiserror::Error)]
enum UnfitCertificate {
    #[error("cannot be parsed")]
    Malformed,
    #[error("is X.509 v1, which passes only when the CA that signed it is trusted directly")]
    Version1,
    #[error("is marked CA:TRUE, which passes only when it is itself trusted")]
    MarkedCa,
    #[error("is not acceptable: {0}")]
    Other(Error),
}

impl From<UnfitCertificate> for TlsError {
    fn from(error: UnfitCertificate) -> Self {
        Self::Unfit(error.to_string())
    }
}

#[derive(Debug)]
pub struct Verifier {
    named: Vec<Certificate>,
    roots: RootCertStore,
    allows_common_name: bool,
    verification: Verification,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    pub fn new(
        Trust { named, with_system_roots }: Trust,
        verification: Verification,
        algorithms: WebPkiSupportedAlgorithms,
    ) -> Self {
        let mut roots = RootCertStore::empty();
        if with_system_roots && verification != Verification::None {
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            if roots.is_empty() {
                roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
            }
        }
        roots.add_parsable_certificates(named.iter().cloned());
        Self { named, roots, allows_common_name: !with_system_roots, verification, algorithms }
    }

    fn verify(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        now: UnixTime,
    ) -> Result<(), TlsError> {
        if self.verification == Verification::None {
            return Ok(());
        }
        let info = CertificateInfo::parse(leaf).ok_or(UnfitCertificate::Malformed)?;
        info.check_dates(now)?;
        if !self.named.contains(leaf) {
            self.check_chain(leaf, &info, intermediates, now)?;
        }
        match self.verification {
            Verification::All => self.check_name(leaf, &info, intermediates, host),
            _ => Ok(()),
        }
    }

    fn check_chain(
        &self,
        leaf: &CertificateDer<'_>,
        info: &CertificateInfo<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<(), TlsError> {
        if info.is_version_1() {
            return self.check_version_1_chain(info, intermediates);
        }
        let verified = ParsedCertificate::try_from(leaf).and_then(|parsed| {
            verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, intermediates, now, self.algorithms.all)
        });
        let Err(error) = verified else { return Ok(()) };
        // A CA that was made again keeps its name, so the signature is what fails.
        let is_untrusted = matches!(
            error,
            Error::InvalidCertificate(CertificateError::UnknownIssuer | CertificateError::BadSignature)
        );
        if is_untrusted || info.is_self_issued() {
            return Err(TlsError::UnknownIssuer(info.issuer()));
        }
        if info.is_ca() {
            return Err(UnfitCertificate::MarkedCa.into());
        }
        for intermediate in intermediates.iter().filter_map(|der| CertificateInfo::parse(der)) {
            intermediate.check_dates(now)?;
        }
        Err(UnfitCertificate::Other(error).into())
    }

    /// Accepts an X.509 v1 certificate only if a CA that the user named signed it directly.
    fn check_version_1_chain(
        &self,
        info: &CertificateInfo<'_>,
        intermediates: &[CertificateDer<'_>],
    ) -> Result<(), TlsError> {
        for ca in self.named.iter().filter_map(|der| CertificateInfo::parse(der)) {
            if info.has_issuer_name_of(&ca)
                && !ca.constrains_names()
                && is_signed_by(&ca, self.algorithms.all, info.signed_bytes(), info.signature())
            {
                return Ok(());
            }
        }
        let is_root = |der: &CertificateDer<'_>| CertificateInfo::parse(der).is_some_and(|ca| ca.is_self_issued());
        if intermediates.iter().all(is_root) {
            return Err(TlsError::UnknownIssuer(info.issuer()));
        }
        Err(UnfitCertificate::Version1.into())
    }

    fn check_name(
        &self,
        leaf: &CertificateDer<'_>,
        info: &CertificateInfo<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
    ) -> Result<(), TlsError> {
        const MAX_NAMES: usize = 10;
        if ParsedCertificate::try_from(leaf).and_then(|parsed| verify_server_name(&parsed, host)).is_ok() {
            return Ok(());
        }
        let hosts = info.host_names();
        let common_name = if hosts.is_empty() { info.common_name() } else { None };
        // webpki holds only the alternative names to a CA's name constraints.
        let is_constrained =
            |der: &CertificateDer<'_>| CertificateInfo::parse(der).is_some_and(|ca| ca.constrains_names());
        if let (ServerName::DnsName(host), Some(pattern)) = (host, common_name)
            && self.allows_common_name
            && matches_host(pattern, host.as_ref())
            && !intermediates.iter().chain(&self.named).any(is_constrained)
        {
            return Ok(());
        }
        let mut names: Vec<_> = hosts.iter().map(|host| clipped(host, 253)).collect();
        names.extend(info.addresses().iter().map(ToString::to_string));
        names.extend(common_name.map(|name| format!("CN={}", clipped(name, 253))));
        names.truncate(MAX_NAMES);
        Err(TlsError::WrongName { host: host.to_str().into_owned(), names })
    }
}

fn is_signed_by(
    signer: &CertificateInfo<'_>,
    algorithms: &[&dyn SignatureVerificationAlgorithm],
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = signer.public_key();
    RawPublicKeyEntity::try_from(&key).is_ok_and(|key| {
        algorithms.iter().any(|algorithm| key.verify_signature(*algorithm, message, signature).is_ok())
    })
}

/// Whether a name in a certificate covers `host`. A `*` stands for exactly one whole label, the first.
fn matches_host(pattern: &str, host: &str) -> bool {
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
        match self.verify(leaf, intermediates, host, now) {
            Ok(()) => Ok(ServerCertVerified::assertion()),
            Err(error) => Err(CertificateError::Other(OtherError(Arc::new(error))).into()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let info = CertificateInfo::parse(leaf).ok_or(CertificateError::BadEncoding)?;
        let mut of_scheme = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        if of_scheme.any(|(_, algorithms)| is_signed_by(&info, algorithms, message, signed.signature())) {
            return Ok(HandshakeSignatureValid::assertion());
        }
        Err(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let info = CertificateInfo::parse(leaf).ok_or(CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(message, &info.public_key(), signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[test]
fn a_wildcard_stands_for_one_label() {
    assert!(matches_host("*.kafka.test", "b1.Kafka.test") && matches_host("kafka", "KAFKA"));
    for host in ["kafka.test", "a.b1.kafka.test", "b1.kafka.test.other"] {
        assert!(!matches_host("*.kafka.test", host), "{host}");
    }
    assert!(!matches_host("*.test", "kafka.test") && !matches_host("*", "kafka"));
}
