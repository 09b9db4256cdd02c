//! A token by OAuth's client credentials grant.

use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use bytes::Bytes;
use hyper::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use hyper::{Request, Response, Uri};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::tokens::{Token, TokenError, as_token, token_in_file};
use super::{Secret, error_code, url_encoded};
use crate::model::ErrorKind;
use crate::text::Redacted;
use crate::transport::proxy::Route;
use crate::transport::tls::Certificate;
use crate::transport::{Timeouts, http};

/// A token endpoint, and the credentials for it.
#[derive(Clone, PartialEq)]
pub struct Oidc {
    pub url: Uri,
    pub client: OAuthClient,
    /// `None` only beside an assertion, which names the client itself.
    pub client_id: Option<String>,
    pub proof: ClientProof,
    pub scope: Option<String>,
    pub audience: Option<String>,
    /// Whether the id, the secret and the scope are URL-encoded, as RFC 6749 asks. Kafka does that only when told to.
    pub encodes_credentials: bool,
    pub also_trusted: Vec<Certificate>,
    pub route: Route,
}

/// The library that the application gets its token with. The gate sends what that one would.
#[derive(Clone, Copy, PartialEq)]
pub enum OAuthClient {
    Java,
    Strimzi,
    Librdkafka,
}

/// How the client proves who it is to the token endpoint.
#[derive(Clone, PartialEq)]
pub enum ClientProof {
    Secret(Secret),
    /// A client assertion (RFC 7523). The platform rotates the file, so it is read for each request.
    AssertionFile {
        path: PathBuf,
        assertion_type: String,
    },
}

impl Oidc {
    pub(super) async fn fetch(&self, timeouts: Timeouts) -> Result<Token, ErrorKind> {
        let proof = match &self.proof {
            ClientProof::Secret(secret) if self.client == OAuthClient::Java => Secret::new(secret.expose().trim()),
            ClientProof::Secret(secret) => secret.clone(),
            ClientProof::AssertionFile { path, .. } => token_in_file(timeouts.read_text(path.clone()).await)
                .map_err(|error| TokenError::TokenFile(error).at(Redacted::new(&path.to_string_lossy())))?,
        };
        tracing::debug!("fetching a token from {}", http::address_of(&self.url));
        self.exchange(&proof, timeouts).await.map_err(|error| self.route.explain(&self.url, error))
    }

    /// `proof` is the secret or the assertion.
    async fn exchange(&self, proof: &Secret, timeouts: Timeouts) -> Result<Token, ErrorKind> {
        let response = http::send(self.request(proof)?, &self.also_trusted, &self.route, timeouts).await?;
        if http::is_busy(response.status()) {
            return Err(ErrorKind::Busy(response.status().as_u16()));
        }
        Ok(self.read_token(&response, proof)?)
    }

    fn request(&self, proof: &Secret) -> Result<Request<Bytes>, TokenError> {
        let mut request = Request::post(&self.url)
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let mut body = "grant_type=client_credentials".to_owned();
        match &self.proof {
            ClientProof::Secret(_) => request = request.header(AUTHORIZATION, self.basic_authorization(proof)),
            ClientProof::AssertionFile { assertion_type, .. } => {
                if let Some(id) = &self.client_id {
                    body += &format!("&client_id={}", url_encoded(id));
                }
                body += &format!("&client_assertion={}", url_encoded(proof.expose()));
                body += &format!("&client_assertion_type={}", url_encoded(assertion_type));
            }
        }
        if let Some(scope) = &self.scope {
            body += &format!("&scope={}", self.encoded_scope(scope));
        }
        if let Some(audience) = &self.audience {
            body += &format!("&audience={}", url_encoded(audience));
        }
        request.body(body.into()).map_err(|_| TokenError::InvalidUrl)
    }

    fn basic_authorization(&self, secret: &Secret) -> String {
        let id = self.client_id.as_deref().unwrap_or_default();
        let credentials = if self.encodes_credentials {
            format!("{}:{}", url_encoded(id), url_encoded(secret.expose()))
        } else {
            format!("{id}:{}", secret.expose())
        };
        format!("Basic {}", BASE64_STANDARD.encode(credentials))
    }

    /// Beside a secret, Java and librdkafka send the scope as it is written, so it may be encoded already.
    fn encoded_scope(&self, scope: &str) -> String {
        /// What a service decodes to the same text whether it was encoded or not.
        const WHITE_SPACE: &AsciiSet = &CONTROLS.add(b' ');
        let has_assertion = matches!(self.proof, ClientProof::AssertionFile { .. });
        if self.encodes_credentials || has_assertion || self.client == OAuthClient::Strimzi {
            return url_encoded(scope);
        }
        utf8_percent_encode(scope, WHITE_SPACE).to_string()
    }

    fn read_token(&self, response: &Response<Bytes>, proof: &Secret) -> Result<Token, TokenError> {
        const DEFAULT_LIFETIME: Duration = Duration::from_secs(60);
        let status = response.status();
        let body: Value = serde_json::from_slice(response.body()).unwrap_or_default();
        if !status.is_success() {
            let code = body["error"].as_str().and_then(error_code).unwrap_or_default();
            return Err(TokenError::Status { status: status.as_u16(), code: proof.censor(code).to_owned() });
        }
        let mut secret = body["access_token"].as_str().and_then(as_token);
        if secret.is_none() && self.client == OAuthClient::Java {
            secret = body["id_token"].as_str().and_then(as_token);
        }
        let secret = secret.ok_or(TokenError::NoAccessToken)?;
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
