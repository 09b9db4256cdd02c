//! The fields of an X.509 certificate, for the rules that go beyond webpki's and for messages.

use std::net::IpAddr;
use std::time::{Duration, UNIX_EPOCH};

use rustls::pki_types::{SubjectPublicKeyInfoDer, UnixTime};
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::der::{Any, Decode, Encode, Tag, Tagged};
use x509_cert::name::RdnSequence;
use x509_parser::prelude::{ASN1Time, FromDer, GeneralName, X509Certificate, X509Name, X509Version};

use crate::model::TlsError;
use crate::text::clipped;

/// A parsed certificate.
pub struct CertificateInfo<'a>(X509Certificate<'a>);

impl<'a> CertificateInfo<'a> {
    pub fn parse(der: &'a [u8]) -> Option<Self> {
        X509Certificate::from_der(der).ok().map(|(_, certificate)| Self(certificate))
    }

    pub fn public_key(&self) -> SubjectPublicKeyInfoDer<'a> {
        self.0.tbs_certificate.subject_pki.raw.into()
    }

    /// The subject as Java's `X500Principal.getName()` spells it, which is how Kafka names the principal.
    pub fn subject(&self) -> String {
        const MAX_CHARACTERS: usize = 2000;
        let Ok(sequence) = RdnSequence::from_der(self.0.subject().as_raw()) else {
            return format_name(self.0.subject());
        };
        let mut parts = Vec::new();
        for part in sequence.iter() {
            let attributes: Vec<_> = part.iter().map(java_attribute).collect();
            parts.push(attributes.join("+"));
        }
        parts.reverse();
        clipped(&parts.join(","), MAX_CHARACTERS)
    }

    pub fn issuer(&self) -> String {
        format_name(self.0.issuer())
    }

    pub fn is_self_issued(&self) -> bool {
        self.has_issuer_name_of(self)
    }

    /// Whether its issuer's name is the subject of `other`. No signature is checked.
    pub fn has_issuer_name_of(&self, other: &CertificateInfo<'_>) -> bool {
        self.0.issuer().as_raw() == other.0.subject().as_raw()
    }

    /// The part that its issuer signed.
    pub fn signed_bytes(&self) -> &[u8] {
        self.0.tbs_certificate.as_ref()
    }

    pub fn signature(&self) -> &[u8] {
        &self.0.signature_value.data
    }

    pub fn is_version_1(&self) -> bool {
        self.0.version() == X509Version::V1
    }

    pub fn is_ca(&self) -> bool {
        self.0.is_ca()
    }

    pub fn constrains_names(&self) -> bool {
        !matches!(self.0.name_constraints(), Ok(None))
    }

    pub fn check_dates(&self, now: UnixTime) -> Result<(), TlsError> {
        let from = self.0.validity().not_before;
        let until = self.0.validity().not_after;
        if (from.timestamp()..=until.timestamp()).contains(&now.as_secs().cast_signed()) {
            return Ok(());
        }
        Err(TlsError::OutOfDate { from: format_time(from), until: format_time(until) })
    }

    fn alternative_names(&self) -> &[GeneralName<'a>] {
        match self.0.subject_alternative_name() {
            Ok(Some(extension)) => &extension.value.general_names,
            _ => &[],
        }
    }

    pub fn host_names(&self) -> Vec<&str> {
        let hosts = self.alternative_names().iter().filter_map(|name| match name {
            GeneralName::DNSName(host) => Some(*host),
            _ => None,
        });
        hosts.collect()
    }

    pub fn addresses(&self) -> Vec<IpAddr> {
        let addresses = self.alternative_names().iter().filter_map(|name| match *name {
            GeneralName::IPAddress(bytes) => {
                <[u8; 4]>::try_from(bytes).map(IpAddr::from).or(<[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()
            }
            _ => None,
        });
        addresses.collect()
    }

    /// The subject's most specific common name.
    pub fn common_name(&self) -> Option<&str> {
        self.0.subject().iter_common_name().last()?.as_str().ok()
    }
}

/// An attribute as RFC 2253 writes it. One that has no keyword there is its OID, and its DER in hex.
fn java_attribute(attribute: &AttributeTypeAndValue) -> String {
    let oid = attribute.oid.to_string();
    let keyword = rfc_2253_keyword(&oid);
    if let Some(keyword) = keyword
        && let Some(text) = attribute_text(&attribute.value)
    {
        return format!("{keyword}={}", java_escaped(&text));
    }
    let der = attribute.value.to_der().unwrap_or_default();
    let hex: String = der.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{}=#{hex}", keyword.unwrap_or(&oid))
}

fn rfc_2253_keyword(oid: &str) -> Option<&'static str> {
    match oid {
        "2.5.4.3" => Some("CN"),
        "2.5.4.6" => Some("C"),
        "2.5.4.7" => Some("L"),
        "2.5.4.8" => Some("ST"),
        "2.5.4.9" => Some("STREET"),
        "2.5.4.10" => Some("O"),
        "2.5.4.11" => Some("OU"),
        "0.9.2342.19200300.100.1.1" => Some("UID"),
        "0.9.2342.19200300.100.1.25" => Some("DC"),
        _ => None,
    }
}

/// The text of an attribute's value. `None` for a type that Java writes in hex.
fn attribute_text(value: &Any) -> Option<String> {
    let bytes = value.value();
    let text = match value.tag() {
        Tag::Utf8String | Tag::PrintableString | Tag::Ia5String => String::from_utf8_lossy(bytes),
        Tag::TeletexString => encoding_rs::mem::decode_latin1(bytes),
        Tag::BmpString => encoding_rs::UTF_16BE.decode_without_bom_handling(bytes).0,
        _ => return None,
    };
    Some(text.into_owned())
}

/// Escapes a value. Unlike the RFC, Java escapes every `=` and `#`, and all the spaces at either end.
fn java_escaped(text: &str) -> String {
    const BLANKS: [char; 2] = [' ', '\r'];
    let start = text.len() - text.trim_start_matches(BLANKS).len();
    let inner = start..text.trim_end_matches(BLANKS).len();
    let mut escaped = String::new();
    for (index, c) in text.char_indices() {
        if c == '\0' {
            escaped.push_str(r"\00");
            continue;
        }
        if ",=+<>#;\"\\".contains(c) || !inner.contains(&index) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Formats a name for a reader, in the order of RFC 2253.
fn format_name(name: &X509Name<'_>) -> String {
    let formatted = x509_cert::name::Name::from_der(name.as_raw()).map(|name| name.to_string());
    clipped(&formatted.unwrap_or_else(|_| name.to_string()), 300)
}

fn format_time(time: ASN1Time) -> String {
    const END_OF_9999: i64 = 253_402_300_799;
    let seconds = time.timestamp().clamp(0, END_OF_9999).cast_unsigned();
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(seconds)).to_string()
}
