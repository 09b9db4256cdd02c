//! One bearer token for all connections, renewed before it expires.

use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{Aws, Oidc, Secret};
use crate::model::{AuthError, ErrorKind};
use crate::text::Redacted;
use crate::transport::Timeouts;
use crate::transport::files::FileError;

/// Where bearer tokens come from.
#[derive(Clone, PartialEq)]
pub enum TokenSource {
    File(PathBuf),
    Oidc(Box<Oidc>),
    Aws(Box<Aws>),
}

/// The latest token. It outlives a client, so that the checks of `watch` share one.
#[derive(Default)]
pub struct TokenCache(Mutex<Option<Cached>>);

struct Cached {
    source: TokenSource,
    result: Result<Secret, ErrorKind>,
    valid_until: Instant,
}

impl TokenCache {
    /// The cached token, or a new one. Connections that ask during a fetch share its result, a failure too.
    pub async fn get(&self, source: &TokenSource, timeouts: Timeouts) -> Result<Secret, ErrorKind> {
        const MAX_LIFETIME: Duration = Duration::from_secs(24 * 3600);
        let asked = Instant::now();
        let mut latest = self.0.lock().await;
        if let Some(cached) = &*latest
            && cached.source == *source
            && asked < cached.valid_until
        {
            return cached.result.clone();
        }
        let (result, lifetime) = match source.fetch(timeouts).await {
            Ok(token) => (Ok(token.secret), token.lifetime.min(MAX_LIFETIME)),
            Err(error) => (Err(error), Duration::ZERO),
        };
        let valid_until = Instant::now() + lifetime * 4 / 5;
        *latest = Some(Cached { source: source.clone(), result: result.clone(), valid_until });
        result
    }

    /// Makes the next login fetch a new token, after a broker has rejected this one.
    pub async fn expire(&self) {
        if let Some(cached) = &mut *self.0.lock().await {
            cached.valid_until = Instant::now();
        }
    }
}

impl TokenSource {
    async fn fetch(&self, timeouts: Timeouts) -> Result<Token, ErrorKind> {
        match self {
            Self::File(path) => match token_in_file(timeouts.read_text(path.clone()).await) {
                Ok(secret) => Ok(Token { secret, lifetime: Duration::ZERO }),
                Err(error) => Err(TokenError::TokenFile(error).at(Redacted::new(&path.to_string_lossy()))),
            },
            Self::Oidc(oidc) => oidc.fetch(timeouts).await,
            Self::Aws(aws) => aws.fetch(timeouts).await,
        }
    }
}

/// Why a token file could not be used. The message follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum TokenFileError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("does not hold one token and nothing else")]
    NotOneToken,
}

pub fn token_in_file(text: Result<String, FileError>) -> Result<Secret, TokenFileError> {
    as_token(text?.trim()).ok_or(TokenFileError::NotOneToken)
}

/// Returns `text` as a token. `None` unless it is one word of printable ASCII.
pub(super) fn as_token(text: &str) -> Option<Secret> {
    let is_token = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic());
    is_token.then(|| Secret::new(text))
}

/// A new token, and how long it may be used.
pub(super) struct Token {
    pub secret: Secret,
    pub lifetime: Duration,
}

/// Why a source gave no token. The message follows the source's name.
#[derive(Debug, thiserror::Error)]
pub(super) enum TokenError {
    #[error("it {0}")]
    TokenFile(TokenFileError),
    #[error("its URL is not valid")]
    InvalidUrl,
    #[error("it answered HTTP {status}{}", if code.is_empty() { String::new() } else { format!(" {code}") })]
    Status { status: u16, code: String },
    #[error("its answer has no access_token")]
    NoAccessToken,
    #[error("no variable, web identity, profile, container or instance gives credentials")]
    NoAwsSource,
    #[error("its answer holds no credentials")]
    NoCredentials,
    #[error("its files cannot be parsed")]
    MalformedProfile,
    #[error("it uses {key}, which is not supported")]
    UnsupportedProfile { key: &'static str },
    #[error("the named profile has no keys")]
    ProfileWithoutKeys,
    #[error("its role_arn needs exactly one of source_profile, credential_source and web_identity_token_file")]
    RoleWithoutSource,
    #[error("its credential_source is not Environment, EcsContainer or Ec2InstanceMetadata")]
    UnknownCredentialSource,
    #[error("its credential_source gives no credentials")]
    EmptyCredentialSource,
    #[error("its source_profile settings form a loop, or too long a chain")]
    ProfileLoop,
    #[error("{path} {error}")]
    AwsFile { path: String, error: FileError },
    /// Holds reqsign's own message.
    #[error("{0}")]
    Provider(String),
}

impl TokenError {
    /// The error, under the name of the service or file that was asked.
    pub fn at(self, source: impl std::fmt::Display) -> ErrorKind {
        ErrorKind::from(self).at_token_service(source)
    }
}

impl From<TokenError> for ErrorKind {
    fn from(error: TokenError) -> Self {
        Self::Login(AuthError::NoToken(error.to_string()))
    }
}
