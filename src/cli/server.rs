//! The sidecar's HTTP server. It hands out the pages that the last check left, and never asks Kafka.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Response, StatusCode};
use hyper_util::rt::TokioIo;
use socket2::{Domain, Socket, Type};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch::Receiver;
use tokio::task::JoinHandle;

use crate::config::Listen;
use crate::report::metrics::ProcessMetrics;

const MAX_CONNECTIONS: usize = 64;
const MAX_CONNECTION_TIME: Duration = Duration::from_secs(5);
const MAX_REQUEST_SIZE: usize = 16 << 10;

#[derive(Clone, Default)]
pub struct Pages {
    pub has_started: bool,
    pub is_ready: bool,
    pub report: Bytes,
    pub check_metrics: String,
    pub process_metrics: ProcessMetrics,
}

impl Pages {
    fn metrics(&self) -> Bytes {
        [self.check_metrics.as_str(), &self.process_metrics.render()].concat().into()
    }
}

impl Listen {
    pub fn bind(self) -> io::Result<TcpListener> {
        let on = |host: IpAddr| {
            let address = SocketAddr::new(host, self.port);
            let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
            if host.is_ipv6() {
                socket.set_only_v6(false)?;
            }
            socket.set_reuse_address(true)?;
            socket.set_nonblocking(true)?;
            socket.bind(&address.into())?;
            socket.listen(256)?;
            TcpListener::from_std(socket.into())
        };
        match self.host {
            Some(host) => on(host),
            None => on(Ipv6Addr::UNSPECIFIED.into()).or_else(|error| match error.kind() {
                io::ErrorKind::AddrInUse => Err(error),
                // The kernel may have no IPv6.
                _ => on(Ipv4Addr::UNSPECIFIED.into()),
            }),
        }
    }

    /// Where a client on this host finds it.
    pub fn local_address(self) -> SocketAddr {
        SocketAddr::new(
            self.host.filter(|host| !host.is_unspecified()).unwrap_or(Ipv4Addr::LOCALHOST.into()),
            self.port,
        )
    }
}

pub async fn serve(listener: TcpListener, pages: Receiver<Pages>) {
    let mut connections = VecDeque::<JoinHandle<()>>::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        connections.retain(|connection| !connection.is_finished());
        // The oldest makes way, so that clients that only hold a connection cannot lock a probe out.
        if connections.len() == MAX_CONNECTIONS {
            connections.pop_front().inspect(|oldest| oldest.abort());
        }
        connections.push_back(tokio::spawn(serve_connection(stream, pages.clone())));
        tokio::task::yield_now().await;
    }
}

async fn serve_connection(stream: TcpStream, pages: Receiver<Pages>) {
    let service = service_fn(|request| {
        std::future::ready(Ok::<_, Infallible>(answer(request.method(), request.uri().path(), &pages.borrow())))
    });
    let mut server = http1::Builder::new();
    let connection = server
        .keep_alive(false)
        .half_close(true)
        .max_buf_size(MAX_REQUEST_SIZE)
        .serve_connection(TokioIo::new(stream), service);
    // A client's fault is no concern of the gate's.
    let _ = tokio::time::timeout(MAX_CONNECTION_TIME, connection).await;
}

fn answer(method: &Method, path: &str, pages: &Pages) -> Response<Full<Bytes>> {
    const TEXT: &str = "text/plain; charset=utf-8";
    let health = |is_good| {
        if is_good {
            (StatusCode::OK, TEXT, "ok\n".into())
        } else {
            (StatusCode::SERVICE_UNAVAILABLE, TEXT, "not ready; /report says why\n".into())
        }
    };
    let (status, content_type, body) = match path {
        _ if ![Method::GET, Method::HEAD].contains(method) => (StatusCode::METHOD_NOT_ALLOWED, TEXT, Bytes::new()),
        "/live" => health(true),
        "/startup" => health(pages.has_started),
        "/ready" => health(pages.is_ready),
        "/report" => (StatusCode::OK, "application/json", pages.report.clone()),
        "/metrics" => (StatusCode::OK, "text/plain; version=0.0.4; charset=utf-8", pages.metrics()),
        _ => (StatusCode::NOT_FOUND, TEXT, "the routes are /live, /startup, /ready, /report and /metrics\n".into()),
    };
    let mut response = Response::new(Full::new(body));
    *response.status_mut() = status;
    let headers = [(CONTENT_TYPE, content_type), (ALLOW, "GET, HEAD")];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
