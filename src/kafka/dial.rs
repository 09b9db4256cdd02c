//! Opens a connection, up to the point where it takes requests: TCP, TLS, versions and the login.

use std::sync::Arc;

use kafka_protocol::messages::{ApiVersionsRequest, MetadataRequest, SaslHandshakeRequest};
use kafka_protocol::protocol::StrBytes;
use tokio::net::TcpStream;

use super::ClientConfig;
use super::api::{self, Request, malformed};
use super::connection::{Connection, MAX_REPLY_SIZE};
use super::error_code::{self, broker_error};
use super::pending_dial::Progress;
use super::sasl::{self, Login};
use crate::auth::TokenCache;
use crate::model::{Address, ErrorKind, Step};
use crate::transport::tls::{self, Tls};
use crate::transport::{Timeouts, tcp};

/// The key of Vote, which only a KRaft controller offers.
const VOTE: i16 = 52;

pub struct Dialer {
    client_id: String,
    tls: Option<Tls>,
    login: Option<Login>,
    pub timeouts: Timeouts,
}

impl Dialer {
    pub async fn new(config: &ClientConfig, tokens: Arc<TokenCache>, timeouts: Timeouts) -> Self {
        let tls = match &config.tls {
            Some(tls) => Some(Tls::load(tls.clone()).await),
            None => None,
        };
        let login = config.sasl.clone().map(|credentials| Login::new(credentials, tokens));
        Self { client_id: config.client_id.clone(), tls, login, timeouts }
    }

    /// `patient` limits the steps that `progress` lists.
    pub async fn dial(
        &self,
        address: &Address,
        patient: Timeouts,
        progress: &Progress,
    ) -> Result<Connection, ErrorKind> {
        tracing::debug!("connecting to {address}");
        let mut connection = self.connect(address, patient, progress).await?;
        if let Some(login) = &self.login {
            login.log_in(&mut connection, self.timeouts, progress).await?;
        }
        Ok(connection)
    }

    /// The mechanisms that the listener offers, if it needs a login and none is set.
    ///
    /// A SASL listener closes on a client that skips the login, and so does a broker that is stopping.
    /// Asked for no mechanism, only the first lists the ones that it has.
    pub async fn missing_login(&self, address: &Address) -> Option<Vec<String>> {
        if self.login.is_some() {
            return None;
        }
        let mut connection = self.connect(address, self.timeouts, &Progress::default()).await.ok()?;
        let reply = connection.read(&SaslHandshakeRequest::default()).await.ok()?;
        (reply.error_code == error_code::UNSUPPORTED_MECHANISM).then(|| sasl::mechanisms(&reply.mechanisms))
    }

    async fn connect(
        &self,
        address: &Address,
        patient: Timeouts,
        progress: &Progress,
    ) -> Result<Connection, ErrorKind> {
        let handshake = |socket| self.handshake(socket, address, patient, progress);
        let connection = tcp::connect(address, self.timeouts, handshake).await?;
        if connection.offered_range(MetadataRequest::KEY).is_none() && connection.offered_range(VOTE).is_some() {
            return Err(ErrorKind::ControllerPort);
        }
        Ok(connection)
    }

    async fn handshake(
        &self,
        socket: TcpStream,
        address: &Address,
        patient: Timeouts,
        progress: &Progress,
    ) -> Result<Connection, ErrorKind> {
        let stream = progress.during(Step::Tls, tls::secure(socket, address, self.tls.as_ref(), patient)).await?;
        let mut connection = Connection::new(stream, address.clone(), &self.client_id, patient);
        progress.during(Step::ApiVersions, negotiate_versions(&mut connection)).await?;
        Ok(connection)
    }
}

async fn negotiate_versions(connection: &mut Connection) -> Result<(), ErrorKind> {
    let request = ApiVersionsRequest::default()
        .with_client_software_name(StrBytes::from_static_str(env!("CARGO_PKG_NAME")))
        .with_client_software_version(StrBytes::from_static_str(env!("CARGO_PKG_VERSION")));
    let mut version = ApiVersionsRequest::VERSIONS.1;
    let mut frame = connection.read_raw(&request, version, MAX_REPLY_SIZE).await?;
    if frame.starts_with(&error_code::UNSUPPORTED_VERSION.to_be_bytes()) {
        // The refusal has the oldest layout. Before Kafka 2.4 it names no range, and version 0 always works.
        connection.offered = api::decode::<ApiVersionsRequest>(frame, 0)?;
        version = match connection.offered_range(ApiVersionsRequest::KEY) {
            Some(_) => connection.version::<ApiVersionsRequest>()?,
            None => 0,
        };
        frame = connection.read_raw(&request, version, MAX_REPLY_SIZE).await?;
    }
    connection.offered = api::decode::<ApiVersionsRequest>(frame, version)?;
    match connection.offered.error_code {
        0 => Ok(()),
        code => Err(malformed::<ApiVersionsRequest>(broker_error(code, None))),
    }
}
