//! One HTTP request on a connection of its own, within the gate's limits.

use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::header::{HOST, HeaderValue};
use hyper::{Request, Response, StatusCode, Uri};
use hyper_util::rt::TokioIo;

use crate::model::{Address, ErrorKind, Step};
use crate::transport::tls::{Certificate, Checks, Tls, Trust};
use crate::transport::{Timeouts, tcp, tls};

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

/// Follows no redirect, which would hand the request's credentials to another host.
pub async fn send(
    request: Request<Bytes>,
    also_trusted: &[Certificate],
    timeouts: Timeouts,
) -> Result<Response<Bytes>, ErrorKind> {
    let malformed = |why: &str| ErrorKind::Malformed { request: "the HTTP request", why: why.to_owned() };
    let (mut head, body) = request.into_parts();
    let tls = (head.uri.scheme_str() != Some("http"))
        .then(|| Tls::new(Trust { named: also_trusted.to_vec(), with_system_roots: true }, Checks::All, None));
    let address = address_of(&head.uri);
    let stream =
        tcp::connect(&address, timeouts, |socket| tls::secure(socket, &address, tls.as_ref(), timeouts)).await?;
    if let Some(host) = head.uri.authority().and_then(|authority| HeaderValue::from_str(authority.as_str()).ok()) {
        head.headers.insert(HOST, host);
    }
    head.uri = head.uri.path_and_query().cloned().map(Uri::from).unwrap_or_default();

    let failed =
        |error: hyper::Error| if error.is_parse() { malformed("it is not HTTP/1") } else { ErrorKind::Closed(STEP) };
    let exchange = async {
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(failed)?;
        let answer = async move {
            let response = sender.send_request(Request::from_parts(head, Full::new(body))).await.map_err(failed)?;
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
    };
    timeouts.bound(STEP, exchange).await
}
