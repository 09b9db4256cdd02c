//! AWS credentials, from the sources of the Java SDK's chain and in its order.
//!
//! reqsign's own chain passes over a source that fails, and the gate would then test another principal.
//! Here the first source that is set up decides.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use bytes::Bytes;
use hyper::{Request, Response, StatusCode};
use reqsign_aws_core::{
    AssumeRoleWithWebIdentityCredentialProvider, Credential, ECSCredentialProvider, EnvCredentialProvider,
    IMDSv2CredentialProvider, ProfileCredentialProvider, SharedConfig,
};
use reqsign_core::{Context, Error, FileRead, HttpSend, ProvideCredential, StaticEnv};

use super::tokens::{Token, TokenError};
use super::{error_code, msk};
use crate::model::ErrorKind;
use crate::transport::files::FileError;
use crate::transport::{Timeouts, http};

/// What is needed to find AWS credentials and sign a token.
#[derive(Clone, PartialEq)]
pub struct Aws {
    pub region: String,
    /// A profile that the JAAS line names. It comes before every other source.
    pub profile: Option<String>,
    /// `HOME` and the `AWS_*` variables.
    pub variables: HashMap<String, String>,
}

/// The result of asking a source. `Ok(None)` means that it is not set up.
type SourceResult = Result<Option<Credential>, ErrorKind>;

impl Aws {
    pub(super) async fn fetch(&self, timeouts: Timeouts) -> Result<Token, ErrorKind> {
        const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
        let Some(credential) = self.credential(timeouts).await? else {
            return Err(TokenError::NoAwsSource.at("AWS"));
        };
        let now = SystemTime::now();
        let mut lifetime = msk::LIFETIME;
        if let Some(expiry) = credential.expires_in {
            let time_left = expiry.as_system_time().duration_since(now).unwrap_or_default();
            lifetime = lifetime.min(time_left);
        }
        Ok(Token { secret: msk::token(&credential, &self.region, now, USER_AGENT), lifetime })
    }

    async fn credential(&self, timeouts: Timeouts) -> SourceResult {
        let mut envs = self.variables.clone();
        if let Some(profile) = &self.profile {
            envs.insert("AWS_PROFILE".to_owned(), profile.clone());
        }
        envs.entry("AWS_REGION".to_owned()).or_insert_with(|| self.region.clone());
        envs.entry("AWS_STS_REGIONAL_ENDPOINTS".to_owned()).or_insert_with(|| "regional".to_owned());
        let io = BoundedIo { timeouts, last_result: Arc::default() };
        let context = Context::new()
            .with_env(StaticEnv { home_dir: envs.get("HOME").map(PathBuf::from), envs })
            .with_file_read(io.clone())
            .with_http_send(io.clone());
        let chain = Chain { context, io };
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

/// Asks one source of credentials at a time.
struct Chain {
    context: Context,
    io: BoundedIo,
}

impl Chain {
    async fn ask(&self, source: &str, provider: impl ProvideCredential<Credential = Credential>) -> SourceResult {
        let found = provider.provide_credential(&self.context).await;
        found.map_err(|error| self.io.explain(&error).at_token_service(source))
    }

    async fn profile(&self) -> SourceResult {
        const SOURCE: &str = "the AWS profile";
        const UNSUPPORTED: [&str; 4] = ["role_arn", "credential_process", "sso_session", "sso_start_url"];
        let profile =
            SharedConfig::new().load(&self.context).await.map_err(|_| TokenError::MalformedProfile.at(SOURCE))?;
        if let Some(Err(unreadable)) = self.io.take_last_result() {
            return Err(unreadable.at_token_service(SOURCE));
        }
        if let Some(key) = UNSUPPORTED.into_iter().find(|key| profile.get(key).is_some()) {
            return Err(TokenError::UnsupportedProfile { key }.at(SOURCE));
        }
        match self.ask(SOURCE, ProfileCredentialProvider::new()).await? {
            None if self.context.env_var("AWS_PROFILE").is_some() => Err(TokenError::ProfileWithoutKeys.at(SOURCE)),
            found => Ok(found),
        }
    }
}

/// Files and HTTP for reqsign, within the gate's limits.
#[derive(Clone, Debug)]
struct BoundedIo {
    timeouts: Timeouts,
    last_result: Arc<Mutex<Option<Result<StatusCode, ErrorKind>>>>,
}

impl BoundedIo {
    fn record(&self, result: Result<StatusCode, ErrorKind>) {
        *self.last_result.lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    }

    fn take_last_result(&self) -> Option<Result<StatusCode, ErrorKind>> {
        self.last_result.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// The reason behind one of reqsign's errors, which hide why a request failed and cite the bodies of replies.
    fn explain(&self, error: &Error) -> ErrorKind {
        let message = error.to_string();
        let status = match self.take_last_result() {
            None => return TokenError::Provider(message).into(),
            Some(Err(kind)) => return kind,
            Some(Ok(status)) => status,
        };
        if status.is_success() {
            return TokenError::NoCredentials.into();
        }
        let code = message.split(':').next().and_then(error_code).unwrap_or_default();
        if http::is_busy(status) || code == "Throttling" {
            return ErrorKind::Busy(status.as_u16());
        }
        TokenError::Status { status: status.as_u16(), code: code.to_owned() }.into()
    }
}

impl FileRead for BoundedIo {
    async fn file_read(&self, path: &str) -> Result<Vec<u8>, Error> {
        let error = match self.timeouts.read_text(path.into()).await {
            Ok(text) => return Ok(text.into_bytes()),
            Err(error) => error,
        };
        // reqsign takes any file that it cannot read as an absent one.
        let is_absent = matches!(&error, FileError::Unreadable(error) if error.kind() == std::io::ErrorKind::NotFound);
        let message = error.to_string();
        if !is_absent {
            self.record(Err(TokenError::AwsFile { path: path.to_owned(), error }.into()));
        }
        Err(Error::config_invalid(message))
    }
}

impl HttpSend for BoundedIo {
    async fn http_send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Error> {
        let answer = http::send(request, &[], self.timeouts).await;
        self.record(answer.as_ref().map(Response::status).map_err(ErrorKind::clone));
        answer.map_err(|cause| Error::unexpected(cause.to_string()))
    }
}
