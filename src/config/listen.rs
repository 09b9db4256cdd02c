//! Where `watch` listens.

use std::net::IpAddr;

#[derive(Clone, Copy, Debug, Default)]
pub struct Listen {
    /// `None` for every address, of IPv4 and IPv6.
    pub host: Option<IpAddr>,
    pub port: u16,
}
