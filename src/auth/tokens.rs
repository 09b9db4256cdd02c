//! One bearer token for all connections, renewed before it expires.

use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{Aws, Oidc, Secret};
use crate::model::{AuthError, ErrorKind};
use crate::transport::Timeouts;
use crate::transport::files::FileError;

/// Where bearer tokens come from.
#[derive(Clone, PartialEq)]
pub enum TokenSource {
    File(PathBuf),
    Oidc(Oidc),
    Aws(Aws),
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
        const MAX_LIFE: Duration = Duration::from_secs(24 * 3600);
        let asked = Instant::now();
        let mut latest = self.0.lock().await;
        if let Some(cached) = &*latest
            && cached.source == *source
            && asked < cached.valid_until
        {
            return cached.result.clone();
        }
        let (result, life) = match source.fetch(timeouts).await {
            Ok((token, life)) => (Ok(token), life.min(MAX_LIFE)),
            Err(error) => (Err(error), Duration::ZERO),
        };
        let valid_until = Instant::now() + life * 4 / 5;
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
    /// A token, and how long it lives.
    async fn fetch(&self, timeouts: Timeouts) -> Result<(Secret, Duration), ErrorKind> {
        match self {
            Self::File(path) => match token_in_file(timeouts.read_text(path.clone()).await) {
                Ok(token) => Ok((token, Duration::ZERO)),
                Err(error) => Err(no_token(format!("it {error}")).at_token_service(path.display())),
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

pub(super) fn as_token(text: &str) -> Option<Secret> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())).then(|| Secret::new(text))
}

pub(super) fn no_token(why: impl Into<String>) -> ErrorKind {
    ErrorKind::Login(AuthError::NoToken(why.into()))
}
