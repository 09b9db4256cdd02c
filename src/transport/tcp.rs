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

/// Resolves the name afresh and tries all its addresses side by side: `localhost` is often two, and
/// the server listens on one. The first to get through `greet` wins, since one may accept and do no more.
pub async fn connect<T, F: Future<Output = Result<T, ErrorKind>>>(
    address: &Address,
    timeouts: Timeouts,
    greet: impl Fn(TcpStream) -> F,
) -> Result<T, ErrorKind> {
    const MAX_ADDRESSES: usize = 16;
    /// Spares the others a handshake when the first to accept is well.
    const HEAD_START: Duration = Duration::from_millis(200);
    let sockets = timeouts.bound(Step::Lookup, resolve(address)).await?;
    let (one_has_accepted, greet) = (&AtomicBool::new(false), &greet);
    let mut attempts = FuturesUnordered::new();
    for socket in sockets.into_iter().take(MAX_ADDRESSES) {
        attempts.push(async move {
            let opened = async { open(socket).await.map_err(|error| ErrorKind::Connect(os_message(&error))) };
            let stream = timeouts.bound(Step::Connect, opened).await?;
            if one_has_accepted.swap(true, Ordering::Relaxed) {
                tokio::time::sleep(HEAD_START).await;
            }
            greet(stream).await
        });
    }
    let mut errors = Vec::new();
    while let Some(attempt) = attempts.next().await {
        match attempt {
            Ok(greeted) => return Ok(greeted),
            Err(kind) => errors.push(kind),
        }
    }
    // The address that got furthest says most.
    let furthest = errors
        .into_iter()
        .min_by_key(|kind| matches!(kind, ErrorKind::Connect(_) | ErrorKind::TimedOut(Step::Connect, _)));
    Err(furthest.unwrap_or_else(|| ErrorKind::Lookup("the name has no address".to_owned())))
}

async fn resolve(Address { host, port }: &Address) -> Result<Vec<SocketAddr>, ErrorKind> {
    if let Ok(ip) = host.parse::<IpAddr>() {
        return Ok(vec![SocketAddr::new(ip, *port)]);
    }
    match lookup_host((host.as_str(), *port)).await.map(Vec::from_iter) {
        Ok(sockets) => Ok(sockets),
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
