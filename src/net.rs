//! From a name to an open socket.

use std::io;
use std::net::{IpAddr, SocketAddr};

use futures_util::future::select_ok;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, lookup_host};

use crate::cluster::Address;
use crate::fault::{Cause, Step};
use crate::limits::Limits;

/// A socket, with or without TLS on it.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// Resolves the name afresh and tries all its addresses side by side: `localhost` is often two, and
/// the server listens on one.
pub async fn connect(address: &Address, limits: Limits) -> Result<TcpStream, Cause> {
    const MOST_ADDRESSES: usize = 16;
    let sockets = limits.bound(Step::Lookup, resolve(address)).await?;
    let attempts = sockets.into_iter().take(MOST_ADDRESSES).map(|socket| Box::pin(open(socket)));
    let first = async { select_ok(attempts).await.map_err(|error| Cause::Connect(describe(&error))) };
    limits.bound(Step::Connect, first).await.map(|(stream, _)| stream)
}

/// Never an empty list.
async fn resolve(Address { host, port }: &Address) -> Result<Vec<SocketAddr>, Cause> {
    if let Ok(ip) = host.parse::<IpAddr>() {
        return Ok(vec![SocketAddr::new(ip, *port)]);
    }
    match lookup_host((host.as_str(), *port)).await.map(Vec::from_iter) {
        Ok(sockets) if sockets.is_empty() => Err(Cause::Lookup("the name has no address".to_owned())),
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
