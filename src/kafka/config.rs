//! Where the cluster is and how to log in to it, as plain data.

use crate::auth::{Secret, TokenSource};
use crate::model::{Address, Caller, ConnectionSources, CoordinatorType, CredentialSlip, InferredId, Principal};
use crate::transport::tls::{TlsConfig, Verification};

#[derive(Clone, Default)]
pub struct ClientConfig {
    pub bootstrap: Vec<Address>,
    pub client_id: String,
    pub tls: Option<TlsConfig>,
    pub sasl: Option<Credentials>,
    /// Remarks on how the settings were read, for the report.
    pub notes: Vec<String>,
    /// The kinds of id that the client properties set. The gate checks only those of the contract.
    pub unchecked_ids: Vec<CoordinatorType>,
    /// The ids in a framework's settings, which are checked too.
    pub inferred_ids: Vec<InferredId>,
    pub sources: ConnectionSources,
}

/// What a SASL login presents.
#[derive(Clone)]
pub enum Credentials {
    Plain(Password),
    Scram(ScramHash, Password),
    /// OAUTHBEARER. MSK takes its IAM tokens this way too.
    Bearer {
        source: TokenSource,
        extensions: Vec<(String, String)>,
    },
}

#[derive(Clone)]
pub struct Password {
    pub user: String,
    pub secret: Secret,
    pub slip: Option<CredentialSlip>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ScramHash {
    Sha256,
    Sha512,
}

impl ClientConfig {
    /// What a report may say about it. That holds no secret.
    pub fn caller(&self) -> Caller {
        Caller {
            principal: self.principal(),
            bootstrap: self.bootstrap.clone(),
            sources: self.sources.clone(),
            security_protocol: match (&self.sasl, &self.tls) {
                (None, None) => "PLAINTEXT",
                (None, Some(_)) => "SSL",
                (Some(_), None) => "SASL_PLAINTEXT",
                (Some(_), Some(_)) => "SASL_SSL",
            },
            sasl_mechanism: match &self.sasl {
                Some(Credentials::Bearer { source: TokenSource::Aws(_), .. }) => Some("AWS_MSK_IAM"),
                other => other.as_ref().map(Credentials::mechanism),
            },
            is_secured: self.tls.is_some() || self.sasl.is_some(),
            trusts_anyone: self.tls.as_ref().is_some_and(|tls| tls.verification == Verification::None),
            trusts_any_public_name: self
                .tls
                .as_ref()
                .is_some_and(|tls| tls.verification == Verification::SkipHostName && tls.trust.with_system_roots),
        }
    }

    fn principal(&self) -> Principal {
        match &self.sasl {
            Some(Credentials::Plain(password) | Credentials::Scram(_, password)) => {
                let holds_the_secret = password.secret.censor(&password.user) != password.user;
                if holds_the_secret { Principal::Unknown } else { Principal::User(password.user.clone()) }
            }
            Some(Credentials::Bearer { source: TokenSource::Aws(_), .. }) => Principal::Iam,
            Some(Credentials::Bearer { .. }) => Principal::Unknown,
            None => match self.tls.as_ref().and_then(|tls| tls.identity.as_ref()) {
                Some(identity) => Principal::Certificate(identity.subject.clone()),
                None => Principal::Anonymous,
            },
        }
    }
}

impl Credentials {
    /// The mechanism's name on the wire.
    pub fn mechanism(&self) -> &'static str {
        match self {
            Self::Plain(_) => "PLAIN",
            Self::Scram(ScramHash::Sha256, _) => "SCRAM-SHA-256",
            Self::Scram(ScramHash::Sha512, _) => "SCRAM-SHA-512",
            Self::Bearer { .. } => "OAUTHBEARER",
        }
    }
}
