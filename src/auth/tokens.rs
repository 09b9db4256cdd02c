//! One bearer token for all connections, renewed before it expires.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{Aws, Oidc, Secret};
use crate::model::{AuthError, ErrorKind};
use crate::transport::Timeouts;
use crate::transport::files::Files;

#[derive(PartialEq)]
pub enum Source {
    File(PathBuf),
    Oidc(Oidc),
    Aws(Aws),
}

pub struct Tokens {
    pub source: Source,
    /// The last answer, and the time up to which it serves those who ask.
    latest: Mutex<Option<(Result<Secret, ErrorKind>, Instant)>>,
}

impl Tokens {
    pub fn new(source: Source) -> Self {
        Self { source, latest: Mutex::default() }
    }

    /// Connections that ask during a fetch share its result, a failure too.
    pub async fn get(&self, timeouts: Timeouts) -> Result<Secret, ErrorKind> {
        const MAX_LIFE: Duration = Duration::from_secs(24 * 3600);
        let asked = Instant::now();
        let mut latest = self.latest.lock().await;
        if let Some((answer, _)) = latest.as_ref().filter(|(_, until)| asked < *until) {
            return answer.clone();
        }
        let fetched = self.fetch(timeouts).await;
        let life = fetched.as_ref().map_or(Duration::ZERO, |(_, life)| MAX_LIFE.min(*life));
        let answer = fetched.map(|(token, _)| token);
        *latest = Some((answer.clone(), Instant::now() + life * 4 / 5));
        answer
    }

    /// After a broker has refused it, the next attempt gets a new one.
    pub async fn forget(&self) {
        if let Some((_, until)) = &mut *self.latest.lock().await {
            *until = Instant::now();
        }
    }

    async fn fetch(&self, timeouts: Timeouts) -> Result<(Secret, Duration), ErrorKind> {
        match &self.source {
            Source::File(path) => match read_token(path, timeouts.files()) {
                Ok(token) => Ok((token, Duration::ZERO)),
                Err(why) => Err(no_token(format!("it {why}")).of_token_service(path.display())),
            },
            Source::Oidc(oidc) => oidc.fetch(timeouts).await,
            Source::Aws(aws) => aws.fetch(timeouts).await,
        }
    }
}

pub fn read_token(path: &Path, files: Files) -> Result<Secret, String> {
    as_token(files.text(path)?.trim()).ok_or_else(|| "does not hold one token and nothing else".to_owned())
}

pub(super) fn as_token(text: &str) -> Option<Secret> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic())).then(|| Secret::new(text))
}

pub(super) fn no_token(why: impl Into<String>) -> ErrorKind {
    ErrorKind::Login(AuthError::NoToken(why.into()))
}
