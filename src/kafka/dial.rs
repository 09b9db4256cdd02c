//! Opens a connection, up to the point where it takes requests: TCP, TLS, versions and the login.

use kafka_protocol::messages::{ApiVersionsRequest, MetadataRequest, SaslHandshakeRequest};
use kafka_protocol::protocol::StrBytes;

use super::api::{self, Request, malformed};
use super::connection::{Connection, MAX_REPLY_SIZE};
use super::{Endpoint, broker_error, code, sasl};
use crate::model::{Address, ErrorKind};
use crate::transport::{Timeouts, tcp, tls};

/// Only a KRaft controller offers Vote.
const VOTE: i16 = 52;

pub async fn dial(endpoint: &Endpoint, address: &Address, timeouts: Timeouts) -> Result<Connection, ErrorKind> {
    tracing::debug!("connecting to {address}");
    let mut connection = greet(endpoint, address, timeouts).await?;
    if let Some(login) = &endpoint.login {
        login.perform(&mut connection, timeouts).await?;
    }
    Ok(connection)
}

async fn greet(endpoint: &Endpoint, address: &Address, timeouts: Timeouts) -> Result<Connection, ErrorKind> {
    let greeted = tcp::connect(address, timeouts, |socket| async move {
        let stream = tls::secure(socket, address, endpoint.tls.as_ref(), timeouts).await?;
        let mut connection = Connection::new(stream, &endpoint.client_id);
        negotiate(&mut connection, timeouts).await.map(|()| connection)
    });
    let connection = greeted.await?;
    if connection.offered_range(MetadataRequest::KEY).is_none() && connection.offered_range(VOTE).is_some() {
        return Err(ErrorKind::ControllerPort);
    }
    Ok(connection)
}

async fn negotiate(connection: &mut Connection, timeouts: Timeouts) -> Result<(), ErrorKind> {
    let request = ApiVersionsRequest::default()
        .with_client_software_name(StrBytes::from_static_str(env!("CARGO_PKG_NAME")))
        .with_client_software_version(StrBytes::from_static_str(env!("CARGO_PKG_VERSION")));
    let mut version = ApiVersionsRequest::VERSIONS.1;
    let mut frame = connection.exchange(&request, version, MAX_REPLY_SIZE, timeouts).await?;
    if frame.starts_with(&code::UNSUPPORTED_VERSION.to_be_bytes()) {
        // The refusal has the oldest layout. Before Kafka 2.4 it names no range, and version 0 always works.
        connection.offered = api::decode::<ApiVersionsRequest>(frame, 0)?;
        version = match connection.offered_range(ApiVersionsRequest::KEY) {
            Some(_) => connection.version::<ApiVersionsRequest>()?,
            None => 0,
        };
        frame = connection.exchange(&request, version, MAX_REPLY_SIZE, timeouts).await?;
    }
    connection.offered = api::decode::<ApiVersionsRequest>(frame, version)?;
    match connection.offered.error_code {
        0 => Ok(()),
        error => Err(malformed::<ApiVersionsRequest>(broker_error(error, None))),
    }
}

/// A SASL listener closes on a client that skips the login, and so does a broker that is stopping.
/// Asked for no mechanism, only the first lists the ones that it has.
pub async fn wanted_mechanisms(endpoint: &Endpoint, address: &Address, timeouts: Timeouts) -> Option<Vec<String>> {
    let mut connection = greet(endpoint, address, timeouts).await.ok()?;
    let reply = connection.call(&SaslHandshakeRequest::default(), timeouts).await.ok()?;
    (reply.error_code == code::UNSUPPORTED_MECHANISM).then(|| sasl::mechanisms(&reply.mechanisms))
}
