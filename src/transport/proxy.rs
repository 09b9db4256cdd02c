//! The HTTP proxy through which HTTPS token services are reached.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hyper::Uri;
use hyper::header::HeaderValue;
use percent_encoding::percent_decode_str;

use super::http::address_of;
use crate::model::{Address, ErrorKind, ErrorLayer};

/// A proxy that takes CONNECT requests.
#[derive(Clone, Debug, PartialEq)]
pub struct Proxy {
    pub address: Address,
    /// The `Proxy-Authorization` header. It is marked as sensitive, so `Debug` hides it.
    pub authorization: Option<HeaderValue>,
}

/// The message never cites the URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("is not http://HOST:PORT or http://USER:PASSWORD@HOST:PORT, with the user and password URL-encoded")]
pub struct ProxyUrlError;

impl Proxy {
    pub fn parse(text: &str) -> Result<Self, ProxyUrlError> {
        let url: Uri = text.parse().map_err(|_| ProxyUrlError)?;
        let authority = url.authority().ok_or(ProxyUrlError)?.as_str();
        let (login, host_and_port) = authority.rsplit_once('@').unwrap_or(("", authority));
        let host = url.host().unwrap_or_default();
        let has_valid_port = host_and_port == host || url.port_u16().is_some();
        let has_more = url.path() != "/" || url.query().is_some() || text.contains('#');
        if url.scheme_str() != Some("http") || host.is_empty() || !has_valid_port || has_more {
            return Err(ProxyUrlError);
        }
        let mut authorization = None;
        if !login.is_empty() {
            let login: Vec<u8> = percent_decode_str(login).collect();
            let header = format!("Basic {}", BASE64_STANDARD.encode(login));
            let mut header = HeaderValue::try_from(header).map_err(|_| ProxyUrlError)?;
            header.set_sensitive(true);
            authorization = Some(header);
        }
        Ok(Self { address: address_of(&url), authorization })
    }
}

/// How an HTTPS service is reached. Plain HTTP never goes through a proxy.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    Direct,
    /// Direct, although `HTTPS_PROXY` is set. Java ignores that variable too.
    IgnoringHttpsProxy,
    Through(Proxy),
}

impl Route {
    pub fn proxy_for(&self, url: &Uri) -> Option<&Proxy> {
        match self {
            Self::Through(proxy) if is_https(url) => Some(proxy),
            _ => None,
        }
    }

    /// The error of a request, under the service's address and the way that the request took.
    pub fn explain(&self, url: &Uri, error: ErrorKind) -> ErrorKind {
        let service = address_of(url);
        if let Some(proxy) = self.proxy_for(url) {
            return error.at_token_service(format!("{service} through the proxy {}", proxy.address));
        }
        if *self == Self::IgnoringHttpsProxy && is_https(url) && error.layer() != ErrorLayer::Login {
            let note = "HTTPS_PROXY is not used; set PREFLIGHT_HTTP_PROXY to use a proxy";
            return error.at_token_service(format!("{service} ({note})"));
        }
        error.at_token_service(service)
    }
}

fn is_https(url: &Uri) -> bool {
    url.scheme_str() == Some("https")
}
