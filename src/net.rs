//! From a name to an open socket.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, lookup_host};

use crate::cluster::Address;
use crate::fault::{Cause, Step};
use crate::limits::Limits;

/// A socket, with or without TLS on it.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// Resolves the name afresh and tries all its addresses side by side: `localhost` is often two, and
/// the server listens on one. The first to get through `greet` wins, since one may accept and do no more.
pub async fn connect<T, F: Future<Output = Result<T, Cause>>>(
    address: &Address,
    limits: Limits,
    greet: impl Fn(TcpStream) -> F,
) -> Result<T, Cause> {
    const MOST_ADDRESSES: usize = 16;
    /// Spares the others a handshake when the first to accept is well.
    const HEAD_START: Duration = Duration::from_millis(200);
    let sockets = limits.bound(Step::Lookup, resolve(address)).await?;
    let (one_has_accepted, greet) = (&AtomicBool::new(false), &greet);
    let mut attempts = FuturesUnordered::new();
    for socket in sockets.into_iter().take(MOST_ADDRESSES) {
        attempts.push(async move {
            let opened = async { open(socket).await.map_err(|error| Cause::Connect(describe(&error))) };
            let stream = limits.bound(Step::Connect, opened).await?;
            if one_has_accepted.swap(true, Ordering::Relaxed) {
                tokio::time::sleep(HEAD_START).await;
            }
            greet(stream).await
        });
    }
    let mut causes = Vec::new();
    while let Some(attempt) = attempts.next().await {
        match attempt {
            Ok(greeted) => return Ok(greeted),
            Err(cause) => causes.push(cause),
        }
    }
    // The address that got furthest says most.
    let furthest =
        causes.into_iter().min_by_key(|cause| matches!(cause, Cause::Connect(_) | Cause::Silent(Step::Connect, _)));
    Err(furthest.unwrap_or_else(|| Cause::Lookup("the name has no address".to_owned())))
}

async fn resolve(Address { host, port }: &Address) -> Result<Vec<SocketAddr>, Cause> {
    if let Ok(ip) = host.parse::<IpAddr>() {
        return Ok(vec![SocketAddr::new(ip, *port)]);
    }
    match lookup_host((host.as_str(), *port)).await.map(Vec::from_iter) {
        Ok(sockets) => Ok(sockets),
        Err(error) => Err(Cause::Lookup(describe(&error).replace("failed to lookup address information: ", ""))),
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

/// The system's words for an error, without its number.
pub fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}
