//! A token by OAuth's client credentials grant.

use std::time::{Duration, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use bytes::Bytes;
use hyper::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use hyper::{Request, Response, Uri};
use serde_json::Value;

use super::tokens::{as_token, no_token};
use super::{Secret, error_word, url_encoded};
use crate::model::ErrorKind;
use crate::transport::tls::Certificate;
use crate::transport::{Timeouts, http};

#[derive(Clone, PartialEq)]
pub struct Oidc {
    pub url: Uri,
    pub client_id: String,
    pub secret: Secret,
    pub scope: Option<String>,
    /// RFC 6749 has the id and the secret URL-encoded. Kafka's clients do that only when told to.
    pub encodes_credentials: bool,
    pub also_trusted: Vec<Certificate>,
}

impl Oidc {
    /// The token, and how long it lives.
    pub(super) async fn fetch(&self, timeouts: Timeouts) -> Result<(Secret, Duration), ErrorKind> {
        let service = http::address_of(&self.url);
        tracing::debug!("fetching a token from {service}");
        let answer = async { self.read(&http::send(self.request()?, &self.also_trusted, timeouts).await?) };
        answer.await.map_err(|cause| cause.at_token_service(service))
    }

    fn request(&self) -> Result<Request<Bytes>, ErrorKind> {
        let parts = [&self.client_id, self.secret.expose()];
        let parts = parts.map(|part| if self.encodes_credentials { url_encoded(part) } else { part.to_owned() });
        let scope = self.scope.as_ref().map(|scope| format!("&scope={}", url_encoded(scope))).unwrap_or_default();
        Request::post(&self.url)
            .header(AUTHORIZATION, format!("Basic {}", BASE64_STANDARD.encode(parts.join(":"))))
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(format!("grant_type=client_credentials{scope}").into())
            .map_err(|_| no_token("its URL is not valid"))
    }

    fn read(&self, response: &Response<Bytes>) -> Result<(Secret, Duration), ErrorKind> {
        const UNSTATED_LIFE: Duration = Duration::from_secs(60);
        let status = response.status();
        if http::is_busy(status) {
            return Err(ErrorKind::Busy(status.as_u16()));
        }
        let body: Value = serde_json::from_slice(response.body()).unwrap_or_default();
        if !status.is_success() {
            let word = body["error"].as_str().and_then(error_word).map(|word| self.secret.censor(word));
            return Err(no_token(format!("it answered HTTP {} {}", status.as_u16(), word.unwrap_or_default()).trim()));
        }
        let token = body["access_token"].as_str().and_then(as_token);
        let token = token.ok_or_else(|| no_token("its answer has no access_token"))?;
        // Some services send the number as text.
        let stated = body["expires_in"].as_u64().or_else(|| body["expires_in"].as_str()?.parse().ok());
        let life = stated.map(Duration::from_secs).or_else(|| life_of_jwt(token.expose())).unwrap_or(UNSTATED_LIFE);
        Ok((token, life))
    }
}

fn life_of_jwt(token: &str) -> Option<Duration> {
    let claims: Value = serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok()?;
    Some(Duration::from_secs(claims["exp"].as_u64()?).saturating_sub(UNIX_EPOCH.elapsed().ok()?))
}
