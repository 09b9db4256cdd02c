//! A token by OAuth's client credentials grant.

use std::time::{Duration, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use bytes::Bytes;
use hyper::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use hyper::{Request, Response, Uri};
use serde_json::Value;

use super::tokens::{Token, TokenError, as_token};
use super::{Secret, error_code, url_encoded};
use crate::model::ErrorKind;
use crate::transport::tls::Certificate;
use crate::transport::{Timeouts, http};

/// A token endpoint, and the credentials for it.
#[derive(Clone, PartialEq)]
pub struct Oidc {
    pub url: Uri,
    pub client_id: String,
    pub secret: Secret,
    pub scope: Option<String>,
    /// Whether the id and the secret are URL-encoded, as RFC 6749 asks. Kafka's clients do that only when told to.
    pub encodes_credentials: bool,
    pub also_trusted: Vec<Certificate>,
}

impl Oidc {
    pub(super) async fn fetch(&self, timeouts: Timeouts) -> Result<Token, ErrorKind> {
        let service = http::address_of(&self.url);
        tracing::debug!("fetching a token from {service}");
        self.exchange(timeouts).await.map_err(|error| error.at_token_service(service))
    }

    async fn exchange(&self, timeouts: Timeouts) -> Result<Token, ErrorKind> {
        let response = http::send(self.request()?, &self.also_trusted, timeouts).await?;
        if http::is_busy(response.status()) {
            return Err(ErrorKind::Busy(response.status().as_u16()));
        }
        Ok(self.read_token(&response)?)
    }

    fn request(&self) -> Result<Request<Bytes>, TokenError> {
        let credentials = if self.encodes_credentials {
            format!("{}:{}", url_encoded(&self.client_id), url_encoded(self.secret.expose()))
        } else {
            format!("{}:{}", self.client_id, self.secret.expose())
        };
        let mut body = "grant_type=client_credentials".to_owned();
        if let Some(scope) = &self.scope {
            body += &format!("&scope={}", url_encoded(scope));
        }
        Request::post(&self.url)
            .header(AUTHORIZATION, format!("Basic {}", BASE64_STANDARD.encode(credentials)))
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(body.into())
            .map_err(|_| TokenError::InvalidUrl)
    }

    fn read_token(&self, response: &Response<Bytes>) -> Result<Token, TokenError> {
        const DEFAULT_LIFETIME: Duration = Duration::from_secs(60);
        let status = response.status();
        let body: Value = serde_json::from_slice(response.body()).unwrap_or_default();
        if !status.is_success() {
            let code = body["error"].as_str().and_then(error_code).unwrap_or_default();
            return Err(TokenError::Status { status: status.as_u16(), code: self.secret.censor(code).to_owned() });
        }
        let secret = body["access_token"].as_str().and_then(as_token).ok_or(TokenError::NoAccessToken)?;
        let lifetime = seconds(&body["expires_in"]).or_else(|| jwt_lifetime(secret.expose()));
        Ok(Token { secret, lifetime: lifetime.unwrap_or(DEFAULT_LIFETIME) })
    }
}

/// A number of seconds, which some services send as text.
fn seconds(value: &Value) -> Option<Duration> {
    let seconds = match value.as_str() {
        Some(text) => text.parse().ok()?,
        None => value.as_u64()?,
    };
    Some(Duration::from_secs(seconds))
}

/// The time until a JWT's `exp` claim. `None` for any other token.
fn jwt_lifetime(token: &str) -> Option<Duration> {
    let payload = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    let claims: Value = serde_json::from_slice(&payload).ok()?;
    let expiry = Duration::from_secs(claims["exp"].as_u64()?);
    let now = UNIX_EPOCH.elapsed().ok()?;
    Some(expiry.saturating_sub(now))
}
