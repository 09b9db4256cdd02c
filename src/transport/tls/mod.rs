//! TLS for brokers and token services.

mod certificate;
mod identity;
mod verifier;

use std::io;
use std::sync::Arc;

use rustls::client::Resumption;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::sign::SingleCertAndKey;
use rustls::{AlertDescription as Alert, CertificateError, ClientConfig, Error};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

pub use identity::{Identity, IdentityError};
pub use verifier::{Trust, Verification};

use super::files::off_thread;
use crate::model::{Address, ErrorKind, Step, TlsError};
use crate::transport::Timeouts;
use crate::transport::tcp::Stream;

pub type Certificate = CertificateDer<'static>;

/// The TLS settings of a connection, as plain data.
#[derive(Clone)]
pub struct TlsConfig {
    pub trust: Trust,
    pub verification: Verification,
    pub identity: Option<Identity>,
}

/// A TLS client, ready to connect.
#[derive(Clone)]
pub struct Tls(TlsConnector);

impl Tls {
    pub async fn load(config: TlsConfig) -> Self {
        // The system's roots are files.
        if config.trust.with_system_roots { off_thread(|| Self::new(config)).await } else { Self::new(config) }
    }

    pub fn rustls_config(&self) -> Arc<ClientConfig> {
        self.0.config().clone()
    }

    fn new(TlsConfig { trust, verification, identity }: TlsConfig) -> Self {
        #[allow(deprecated, reason = "it lacks post-quantum key exchange, but aws-lc would be far larger")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = verifier::Verifier::new(trust, verification, provider.signature_verification_algorithms);
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring has cipher suites for TLS 1.2 and 1.3")
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match identity {
            // Only a resolver takes an X.509 v1 certificate.
            Some(identity) => builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity.key))),
            None => builder.with_no_client_auth(),
        };
        // A resumed session shows no certificate, and each broker's is to be checked.
        config.resumption = Resumption::disabled();
        Self(Arc::new(config).into())
    }
}

/// Does the TLS handshake with `address`. Without `tls`, it returns the socket as it is.
pub async fn secure(
    socket: TcpStream,
    address: &Address,
    tls: Option<&Tls>,
    timeouts: Timeouts,
) -> Result<Box<dyn Stream>, ErrorKind> {
    let Some(Tls(connector)) = tls else { return Ok(Box::new(socket)) };
    let name = ServerName::try_from(address.host.clone())
        .map_err(|_| ErrorKind::Tls(TlsError::Handshake("no certificate can be for such a host name".to_owned())))?;
    let handshake = async { connector.connect(name, socket).await.map_err(|error| error_kind(&error, Step::Tls)) };
    Ok(Box::new(timeouts.bound(Step::Tls, handshake).await?))
}

/// What a failed read means. Under TLS 1.3, a rejected client certificate shows only after the handshake.
pub fn error_kind(error: &io::Error, step: Step) -> ErrorKind {
    let Some(error) = error.get_ref().and_then(|inner| inner.downcast_ref::<Error>()) else {
        return ErrorKind::Closed(step);
    };
    ErrorKind::Tls(match error {
        Error::InvalidCertificate(CertificateError::Other(other)) => match other.0.downcast_ref::<TlsError>() {
            Some(tls_error) => tls_error.clone(),
            None => TlsError::Handshake(error.to_string()),
        },
        Error::AlertReceived(
            alert @ (Alert::BadCertificate
            | Alert::CertificateRequired
            | Alert::CertificateUnknown
            | Alert::CertificateExpired
            | Alert::CertificateRevoked
            | Alert::UnsupportedCertificate
            | Alert::UnknownCA),
        ) => TlsError::ClientCertificate(format!("{alert:?}")),
        Error::InvalidMessage(_) if step == Step::Tls => return ErrorKind::WantsNoTls,
        // A server that is stopping says one of these.
        Error::AlertReceived(Alert::CloseNotify | Alert::UserCanceled) => return ErrorKind::Closed(step),
        _ => TlsError::Handshake(error.to_string()),
    })
}
