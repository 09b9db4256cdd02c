//! One HTTP request on a connection of its own, within the gate's limits.

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::client::conn::http1;
use hyper::header::{HOST, HeaderValue, PROXY_AUTHORIZATION};
use hyper::{Request, Response, StatusCode, Uri};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

use super::Timeouts;
use super::proxy::{Proxy, Route};
use super::tcp;
use super::tls::{self, Certificate, Tls, TlsConfig, Trust, Verification};
use crate::model::{Address, AuthError, ErrorKind, Step};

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
    route: &Route,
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
    let address = &address_of(&head.uri);
    let tls = tls.as_ref();
    let proxy = route.proxy_for(&head.uri);
    let handshake = |mut socket: TcpStream| async move {
        if let Some(proxy) = proxy {
            timeouts.bound(Step::Request("CONNECT"), open_tunnel(&mut socket, proxy, address)).await?;
        }
        tls::secure(socket, address, tls, timeouts).await
    };
    let first_hop = proxy.map_or(address, |proxy| &proxy.address);
    let stream = tcp::connect(first_hop, timeouts, handshake).await?;
    if let Some(host) = head.uri.authority().and_then(|authority| HeaderValue::from_str(authority.as_str()).ok()) {
        head.headers.insert(HOST, host);
    }
    head.uri = head.uri.path_and_query().cloned().map(Uri::from).unwrap_or_default();
    timeouts.bound(STEP, exchange(stream, Request::from_parts(head, Full::new(body)))).await
}

/// Asks the proxy at the other end of `socket` to pass all further bytes on to `target`.
async fn open_tunnel(socket: &mut TcpStream, proxy: &Proxy, target: &Address) -> Result<(), ErrorKind> {
    let target = target.to_string();
    let mut request = Request::connect(&target).header(HOST, &target);
    if let Some(authorization) = &proxy.authorization {
        request = request.header(PROXY_AUTHORIZATION, authorization);
    }
    let request = request.body(Full::default()).map_err(|error| ErrorKind::Connect(error.to_string()))?;
    let status = exchange(socket, request).await?.status();
    if is_busy(status) {
        return Err(ErrorKind::Busy(status.as_u16()));
    }
    if !status.is_success() {
        return Err(ErrorKind::Login(AuthError::ProxyRefused(status.as_u16())));
    }
    Ok(())
}

async fn exchange(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    request: Request<Full<Bytes>>,
) -> Result<Response<Bytes>, ErrorKind> {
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
