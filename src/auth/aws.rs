//! AWS credentials, from the sources of the Java SDK's chain and in its order.
//!
//! reqsign's own chain passes over a source that fails, and the gate would then test another principal.
//! Here the first source that is set up decides.

use std::collections::HashMap;
use std::time::SystemTime;

use reqsign_aws_core::{
    AssumeRoleCredentialProvider, AssumeRoleWithWebIdentityCredentialProvider, Credential, ECSCredentialProvider,
    EnvCredentialProvider, IMDSv2CredentialProvider, Profile, ProfileCredentialProvider, SharedConfig,
    StaticCredentialProvider,
};
use reqsign_aws_v4::RequestSigner;
use reqsign_core::{ProvideCredential, Signer};

use super::aws_io::BoundedIo;
use super::msk;
use super::tokens::{Token, TokenError};
use crate::model::{ErrorKind, Step};
use crate::transport::Timeouts;
use crate::transport::proxy::Route;

const PROFILE: &str = "the AWS profile";
const STS: &str = "AWS STS";
const MAX_SOURCE_PROFILES: usize = 8;

/// What is needed to find AWS credentials and sign a token.
#[derive(Clone, PartialEq)]
pub struct Aws {
    pub region: String,
    /// A profile that the JAAS line names. It comes before every other source.
    pub profile: Option<String>,
    /// `HOME` and the `AWS_*` variables.
    pub variables: HashMap<String, String>,
    /// A role that the JAAS line names. It is assumed with the credentials of the first source that is set up.
    pub role: Option<Role>,
    /// The way to STS. The container and the instance are always asked directly.
    pub route: Route,
}

/// A role to assume.
#[derive(Clone, PartialEq)]
pub struct Role {
    pub arn: String,
    pub session_name: String,
    pub external_id: Option<String>,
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
        let mut variables = self.variables.clone();
        if let Some(profile) = &self.profile {
            variables.insert("AWS_PROFILE".to_owned(), profile.clone());
        }
        let region = variables.entry("AWS_REGION".to_owned()).or_insert_with(|| self.region.clone()).clone();
        variables.entry("AWS_STS_REGIONAL_ENDPOINTS".to_owned()).or_insert_with(|| "regional".to_owned());
        let chain = Chain { variables, region, timeouts, sts_route: self.route.clone() };
        if self.profile.is_some() {
            return chain.selected_profile().await;
        }
        match (chain.first_source().await?, &self.role) {
            (Some(source), Some(role)) => chain.assume(role, &source).await,
            (found, _) => Ok(found),
        }
    }
}

/// Asks one source of credentials at a time.
struct Chain {
    variables: HashMap<String, String>,
    /// The region whose STS is asked.
    region: String,
    timeouts: Timeouts,
    sts_route: Route,
}

impl Chain {
    async fn first_source(&self) -> SourceResult {
        if let Some(found) = self.environment().await? {
            return Ok(Some(found));
        }
        if let Some(found) = self.ask_sts(AssumeRoleWithWebIdentityCredentialProvider::new()).await? {
            return Ok(Some(found));
        }
        if let Some(found) = self.selected_profile().await? {
            return Ok(Some(found));
        }
        if let Some(found) = self.container().await? {
            return Ok(Some(found));
        }
        self.instance().await
    }

    async fn environment(&self) -> SourceResult {
        self.ask("the AWS variables", EnvCredentialProvider::new()).await
    }

    async fn container(&self) -> SourceResult {
        self.ask("the AWS container endpoint", ECSCredentialProvider::new()).await
    }

    async fn instance(&self) -> SourceResult {
        const SOURCE: &str = "the EC2 instance metadata, the last source of AWS credentials";
        let mut provider = IMDSv2CredentialProvider::new();
        let v1_disabled = self.variables.get("AWS_EC2_METADATA_V1_DISABLED");
        if !v1_disabled.is_some_and(|value| value.eq_ignore_ascii_case("true")) {
            provider = provider.with_imdsv1_fallback();
        }
        self.provide(provider, Route::Direct).await.map_err(|error| match error {
            // Past the hop limit, the connection opens and the answer is dropped on its way.
            ErrorKind::TimedOut(Step::Request(_), _) => {
                error.at_token_service(format!("{SOURCE} (a container needs a metadata hop limit of 2 or more)"))
            }
            _ => error.at_token_service(SOURCE),
        })
    }

    /// The credentials of the profile in `AWS_PROFILE`, or else of the default one.
    async fn selected_profile(&self) -> SourceResult {
        let named = self.variables.get("AWS_PROFILE");
        let mut name = named.map_or("default", String::as_str).to_owned();
        // The roles to assume, the last one first.
        let mut roles = Vec::new();
        let mut found = loop {
            let profile = self.load_profile(&name).await?;
            let Some(role) = role_of(&profile) else { break self.profile_keys(&name).await? };
            match role_source(&profile).map_err(|error| error.at(PROFILE))? {
                RoleSource::WebIdentity(file) => break self.web_identity(role, file).await?,
                RoleSource::Named(source) => {
                    roles.push(role);
                    break self.credential_source(source).await?;
                }
                RoleSource::Profile(source) => {
                    roles.push(role);
                    if source == name {
                        break self.profile_keys(&name).await?;
                    }
                    if roles.len() > MAX_SOURCE_PROFILES {
                        return Err(TokenError::ProfileLoop.at(PROFILE));
                    }
                    name = source.to_owned();
                }
            }
        };
        if found.is_none() && (named.is_some() || !roles.is_empty()) {
            return Err(TokenError::ProfileWithoutKeys.at(PROFILE));
        }
        while let (Some(source), Some(role)) = (&found, roles.pop()) {
            found = self.assume(&role, source).await?;
        }
        Ok(found)
    }

    async fn load_profile(&self, name: &str) -> Result<Profile, ErrorKind> {
        const UNSUPPORTED: [&str; 4] = ["credential_process", "sso_session", "sso_start_url", "mfa_serial"];
        let io = BoundedIo::new(self.timeouts, Route::Direct);
        let loaded = SharedConfig::new().with_profile(name).load(&io.context(&self.variables)).await;
        let profile = loaded.map_err(|_| TokenError::MalformedProfile.at(PROFILE))?;
        if let Some(Err(unreadable)) = io.take_last_result() {
            return Err(unreadable.at_token_service(PROFILE));
        }
        if let Some(key) = UNSUPPORTED.into_iter().find(|key| profile.get(key).is_some()) {
            return Err(TokenError::UnsupportedProfile { key }.at(PROFILE));
        }
        Ok(profile)
    }

    async fn profile_keys(&self, name: &str) -> SourceResult {
        self.ask(PROFILE, ProfileCredentialProvider::new().with_profile(name)).await
    }

    /// The credentials that a profile's `credential_source` names. It is an error if there are none.
    async fn credential_source(&self, source: &str) -> SourceResult {
        let found = match source {
            "Environment" => self.environment().await?,
            "EcsContainer" => self.container().await?,
            "Ec2InstanceMetadata" => self.instance().await?,
            _ => return Err(TokenError::UnknownCredentialSource.at(PROFILE)),
        };
        if found.is_none() {
            return Err(TokenError::EmptyCredentialSource.at(PROFILE));
        }
        Ok(found)
    }

    async fn web_identity(&self, role: Role, token_file: &str) -> SourceResult {
        let provider = AssumeRoleWithWebIdentityCredentialProvider::with_config(role.arn, token_file.into());
        self.ask_sts(provider.with_role_session_name(role.session_name)).await
    }

    async fn assume(&self, role: &Role, source: &Credential) -> SourceResult {
        let mut keys = StaticCredentialProvider::new(&source.access_key_id, &source.secret_access_key);
        if let Some(token) = &source.session_token {
            keys = keys.with_session_token(token);
        }
        let context = BoundedIo::new(self.timeouts, Route::Direct).context(&self.variables);
        let signer = Signer::new(context, keys, RequestSigner::new("sts", &self.region));
        let mut provider = AssumeRoleCredentialProvider::new(role.arn.clone(), signer)
            .with_role_session_name(role.session_name.clone())
            .with_region(self.region.clone())
            .with_regional_sts_endpoint();
        if let Some(id) = &role.external_id {
            provider = provider.with_external_id(id.clone());
        }
        self.ask_sts(provider).await
    }

    async fn ask(&self, source: &str, provider: impl ProvideCredential<Credential = Credential>) -> SourceResult {
        self.provide(provider, Route::Direct).await.map_err(|error| error.at_token_service(source))
    }

    async fn ask_sts(&self, provider: impl ProvideCredential<Credential = Credential>) -> SourceResult {
        self.provide(provider, self.sts_route.clone()).await.map_err(|error| match error {
            // The route has named the service already.
            ErrorKind::Token { .. } => error,
            _ => error.at_token_service(STS),
        })
    }

    async fn provide(&self, provider: impl ProvideCredential<Credential = Credential>, route: Route) -> SourceResult {
        let io = BoundedIo::new(self.timeouts, route);
        let found = provider.provide_credential(&io.context(&self.variables)).await;
        found.map_err(|error| io.explain(&error))
    }
}

/// What a profile's role is assumed with.
enum RoleSource<'a> {
    Profile(&'a str),
    /// The value of `credential_source`.
    Named(&'a str),
    /// The path of the token.
    WebIdentity(&'a str),
}

fn role_source(profile: &Profile) -> Result<RoleSource<'_>, TokenError> {
    match ["source_profile", "credential_source", "web_identity_token_file"].map(|key| profile.get(key)) {
        [Some(name), None, None] => Ok(RoleSource::Profile(name)),
        [None, Some(source), None] => Ok(RoleSource::Named(source)),
        [None, None, Some(file)] => Ok(RoleSource::WebIdentity(file)),
        _ => Err(TokenError::RoleWithoutSource),
    }
}

fn role_of(profile: &Profile) -> Option<Role> {
    Some(Role {
        arn: profile.get("role_arn")?.to_owned(),
        session_name: profile.get("role_session_name").unwrap_or(env!("CARGO_PKG_NAME")).to_owned(),
        external_id: profile.get("external_id").map(str::to_owned),
    })
}
