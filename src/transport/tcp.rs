//! From a name to an open socket.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, lookup_host};

use crate::model::{Address, ErrorKind, Step};
use crate::text::os_message;
use crate::transport::Timeouts;

/// A socket, with or without TLS on it.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// Resolves the name and connects to all its addresses at once. The first to complete `handshake` wins.
///
/// `localhost` is often two addresses of which the server listens on one, and an address may accept but never answer.
pub async fn connect<T, F: Future<Output = Result<T, ErrorKind>>>(
    address: &Address,
    timeouts: Timeouts,
    handshake: impl Fn(TcpStream) -> F,
) -> Result<T, ErrorKind> {
    const MAX_ADDRESSES: usize = 16;
    /// How long the others wait after the first has accepted, which usually spares them a handshake.
    const HEAD_START: Duration = Duration::from_millis(200);
    let sockets = timeouts.bound(Step::Lookup, resolve(address)).await?;
    let one_has_accepted = &AtomicBool::new(false);
    let handshake = &handshake;
    let mut attempts = FuturesUnordered::new();
    for socket in sockets.into_iter().take(MAX_ADDRESSES) {
        attempts.push(async move {
            let opened = async { open(socket).await.map_err(|error| ErrorKind::Connect(os_message(&error))) };
            let stream = timeouts.bound(Step::Connect, opened).await?;
            if one_has_accepted.swap(true, Ordering::Relaxed) {
                tokio::time::sleep(HEAD_START).await;
            }
            handshake(stream).await
        });
    }
    let mut errors = Vec::new();
    while let Some(attempt) = attempts.next().await {
        match attempt {
            Ok(connection) => return Ok(connection),
            Err(kind) => errors.push(kind),
        }
    }
    // An error from after the connection was accepted tells more than a failure to connect.
    let furthest = errors
        .into_iter()
        .min_by_key(|kind| matches!(kind, ErrorKind::Connect(_) | ErrorKind::TimedOut(Step::Connect, _)));
    Err(furthest.unwrap_or_else(|| ErrorKind::Lookup("the name has no address".to_owned())))
}

async fn resolve(Address { host, port }: &Address) -> Result<Vec<SocketAddr>, ErrorKind> {
    if let Ok(ip) = host.parse::<IpAddr>() {
        return Ok(vec![SocketAddr::new(ip, *port)]);
    }
    match lookup_host((host.as_str(), *port)).await {
        Ok(sockets) => Ok(sockets.collect()),
        Err(error) => Err(ErrorKind::Lookup(os_message(&error).replace("failed to lookup address information: ", ""))),
    }
}

async fn open(socket: SocketAddr) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(socket).await?;
    // Dialling a closed local port again and again can end with a socket that is connected to itself.
    if stream.local_addr()? == socket {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    stream.set_nodelay(true)?;
    Ok(stream)
}
