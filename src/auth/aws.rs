//! AWS credentials, from the sources of the Java SDK's chain and in its order.
//!
//! reqsign's own chain passes over a source that fails, and the gate would then test another principal.
//! Here the first source that is set up decides.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use hyper::{Request, Response, StatusCode};
use reqsign_aws_core::{
    AssumeRoleWithWebIdentityCredentialProvider, Credential, ECSCredentialProvider, EnvCredentialProvider,
    IMDSv2CredentialProvider, ProfileCredentialProvider, SharedConfig,
};
use reqsign_core::{Context, Error, FileRead, HttpSend, ProvideCredential, StaticEnv};

use super::tokens::no_token;
use super::{Secret, error_word, msk};
use crate::model::ErrorKind;
use crate::transport::files::FileError;
use crate::transport::{Timeouts, http};

#[derive(Clone, PartialEq)]
pub struct Aws {
    pub region: String,
    /// A profile that the JAAS line names. It comes before every other source.
    pub profile: Option<String>,
    /// `HOME` and the `AWS_*` variables.
    pub variables: HashMap<String, String>,
}

type Found = Result<Option<Credential>, ErrorKind>;

impl Aws {
    /// The token, and how long it lives.
    pub(super) async fn fetch(&self, timeouts: Timeouts) -> Result<(Secret, Duration), ErrorKind> {
        const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
        let Some(credential) = self.credential(timeouts).await? else {
            let why = "no variable, web identity, profile, container or instance gives credentials";
            return Err(no_token(why).at_token_service("AWS"));
        };
        let now = SystemTime::now();
        let left = credential.expires_in.map(|end| end.as_system_time().duration_since(now).unwrap_or_default());
        Ok((msk::token(&credential, &self.region, now, USER_AGENT), left.map_or(msk::LIFE, |left| left.min(msk::LIFE))))
    }

    async fn credential(&self, timeouts: Timeouts) -> Found {
        let mut envs = self.variables.clone();
        envs.extend(self.profile.clone().map(|profile| ("AWS_PROFILE".to_owned(), profile)));
        envs.entry("AWS_REGION".to_owned()).or_insert_with(|| self.region.clone());
        envs.entry("AWS_STS_REGIONAL_ENDPOINTS".to_owned()).or_insert_with(|| "regional".to_owned());
        let outside = Outside { timeouts, last_answer: Arc::default() };
        let context = Context::new()
            .with_env(StaticEnv { home_dir: envs.get("HOME").map(PathBuf::from), envs })
            .with_file_read(outside.clone())
            .with_http_send(outside.clone());
        let chain = Chain { context, outside };
        if self.profile.is_some() {
            return chain.profile().await;
        }
        if let Some(found) = chain.ask("the AWS variables", EnvCredentialProvider::new()).await? {
            return Ok(Some(found));
        }
        if let Some(found) = chain.ask("AWS STS", AssumeRoleWithWebIdentityCredentialProvider::new()).await? {
            return Ok(Some(found));
        }
        if let Some(found) = chain.profile().await? {
            return Ok(Some(found));
        }
        if let Some(found) = chain.ask("the AWS container endpoint", ECSCredentialProvider::new()).await? {
            return Ok(Some(found));
        }
        chain
            .ask("the EC2 instance metadata, the last source of AWS credentials", IMDSv2CredentialProvider::new())
            .await
    }
}

struct Chain {
    context: Context,
    outside: Outside,
}

impl Chain {
    async fn ask(&self, source: &str, provider: impl ProvideCredential<Credential = Credential>) -> Found {
        let found = provider.provide_credential(&self.context).await;
        found.map_err(|error| self.outside.explain(&error).at_token_service(source))
    }

    async fn profile(&self) -> Found {
        const SOURCE: &str = "the AWS profile";
        const UNSUPPORTED: [&str; 4] = ["role_arn", "credential_process", "sso_session", "sso_start_url"];
        let refuse = |why: &str| no_token(why).at_token_service(SOURCE);
        let profile =
            SharedConfig::new().load(&self.context).await.map_err(|_| refuse("its files cannot be parsed"))?;
        if let Some(Err(unreadable)) = self.outside.take() {
            return Err(unreadable.at_token_service(SOURCE));
        }
        if let Some(key) = UNSUPPORTED.into_iter().find(|key| profile.get(key).is_some()) {
            return Err(refuse(&format!("it uses {key}, which is not supported")));
        }
        match self.ask(SOURCE, ProfileCredentialProvider::new()).await? {
            None if self.context.env_var("AWS_PROFILE").is_some() => Err(refuse("the named profile has no keys")),
            found => Ok(found),
        }
    }
}

/// Files and HTTP for reqsign, within the gate's limits.
#[derive(Clone, Debug)]
struct Outside {
    timeouts: Timeouts,
    last_answer: Arc<Mutex<Option<Result<StatusCode, ErrorKind>>>>,
}

impl Outside {
    fn note(&self, answer: Result<StatusCode, ErrorKind>) {
        *self.last_answer.lock().unwrap_or_else(PoisonError::into_inner) = Some(answer);
    }

    fn take(&self) -> Option<Result<StatusCode, ErrorKind>> {
        self.last_answer.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// reqsign's errors hide why a request failed, and cite the bodies of replies.
    fn explain(&self, error: &Error) -> ErrorKind {
        let message = error.to_string();
        match self.take() {
            None => no_token(message),
            Some(Err(cause)) => cause,
            Some(Ok(status)) if status.is_success() => no_token("its answer holds no credentials"),
            Some(Ok(status)) => match message.split(':').next().and_then(error_word).unwrap_or_default() {
                word if http::is_busy(status) || word == "Throttling" => ErrorKind::Busy(status.as_u16()),
                word => no_token(format!("it answered HTTP {} {word}", status.as_u16()).trim()),
            },
        }
    }
}

impl FileRead for Outside {
    async fn file_read(&self, path: &str) -> Result<Vec<u8>, Error> {
        let error = match self.timeouts.read_text(path.into()).await {
            Ok(text) => return Ok(text.into_bytes()),
            Err(error) => error,
        };
        // reqsign takes any file that it cannot read as an absent one.
        let is_absent = matches!(&error, FileError::Unreadable(error) if error.kind() == std::io::ErrorKind::NotFound);
        if !is_absent {
            self.note(Err(no_token(format!("{path} {error}"))));
        }
        Err(Error::config_invalid(error.to_string()))
    }
}

impl HttpSend for Outside {
    async fn http_send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Error> {
        let answer = http::send(request, &[], self.timeouts).await;
        self.note(answer.as_ref().map(Response::status).map_err(ErrorKind::clone));
        answer.map_err(|cause| Error::unexpected(cause.to_string()))
    }
}
