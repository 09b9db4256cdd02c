//! One HTTP request on a connection of its own, within the gate's limits.

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::client::conn::http1;
use hyper::header::{HOST, HeaderValue};
use hyper::{Request, Response, StatusCode, Uri};
use hyper_util::rt::TokioIo;

use super::Timeouts;
use super::tcp::{self, Stream};
use super::tls::{self, Certificate, Tls, TlsConfig, Trust, Verification};
use crate::model::{Address, ErrorKind, Step};

const MAX_BODY_SIZE: usize = 1 << 20;
const STEP: Step = Step::Request("HTTP");

/// The part of a URL that a message may show: a path or a query could hold a secret.
pub fn address_of(url: &Uri) -> Address {
    let usual_port = if url.scheme_str() == Some("http") { 80 } else { 443 };
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
    Address { host, port: url.port_u16().unwrap_or(usual_port) }
}

/// Whether the status means that the same request may work later.
pub fn is_busy(status: StatusCode) -> bool {
    status.is_server_error() || [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_MANY_REQUESTS].contains(&status)
}

/// Sends one request. It follows no redirect, which would hand the request's credentials to another host.
pub async fn send(
    request: Request<Bytes>,
    also_trusted: &[Certificate],
    timeouts: Timeouts,
) -> Result<Response<Bytes>, ErrorKind> {
    let (mut head, body) = request.into_parts();
    let tls = match head.uri.scheme_str() {
        Some("http") => None,
        _ => {
            let trust = Trust { named: also_trusted.to_vec(), with_system_roots: true };
            Some(Tls::load(TlsConfig { trust, verification: Verification::All, identity: None }).await)
        }
    };
    let address = address_of(&head.uri);
    let secure = |socket| tls::secure(socket, &address, tls.as_ref(), timeouts);
    let stream = tcp::connect(&address, timeouts, secure).await?;
    if let Some(host) = head.uri.authority().and_then(|authority| HeaderValue::from_str(authority.as_str()).ok()) {
        head.headers.insert(HOST, host);
    }
    head.uri = head.uri.path_and_query().cloned().map(Uri::from).unwrap_or_default();
    timeouts.bound(STEP, exchange(stream, Request::from_parts(head, Full::new(body)))).await
}

async fn exchange(stream: Box<dyn Stream>, request: Request<Full<Bytes>>) -> Result<Response<Bytes>, ErrorKind> {
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await.map_err(error_kind)?;
    let answer = async move {
        let response = sender.send_request(request).await.map_err(error_kind)?;
        let (head, body) = response.into_parts();
        match Limited::new(body, MAX_BODY_SIZE).collect().await {
            Ok(body) => Ok(Response::from_parts(head, body.to_bytes())),
            Err(error) if error.is::<hyper::Error>() => Err(ErrorKind::Closed(STEP)),
            Err(_) => Err(malformed("it is past the limit of 1 MiB")),
        }
    };
    let drive = async {
        // Its error reaches `answer` too.
        let _ = connection.await;
        std::future::pending().await
    };
    tokio::select! {
        answer = answer => answer,
        never = drive => never,
    }
}

fn error_kind(error: hyper::Error) -> ErrorKind {
    if error.is_parse() { malformed("it is not HTTP/1") } else { ErrorKind::Closed(STEP) }
}

fn malformed(why: &str) -> ErrorKind {
    ErrorKind::Malformed { request: "the HTTP request", why: why.to_owned() }
}
