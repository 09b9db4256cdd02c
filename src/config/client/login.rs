//! The `sasl.*` properties. What the gate cannot do is rejected, since ignoring it would test another principal.

use super::lookup::{Lookup, Parsed, Purpose};
use super::table::{self, Property};
use super::value::Value;
use super::{jaas_file, token};
use crate::config::scalar::{self, ChoiceError};
use crate::kafka::{Credentials, Password, ScramHash};
use crate::model::Address;
use crate::text::{Redacted, cited};
use crate::transport::tls::Certificate;

/// The properties that show that the application logs in.
pub const CREDENTIALS: [&Property; 5] =
    [table::USERNAME, table::PASSWORD, table::JAAS_CONFIG, table::TOKEN_URL, table::OAUTH_CLIENT_SECRET];

const CLASS_PROPERTIES: [&Property; 4] =
    [table::LOGIN_CALLBACK_CLASS, table::CLIENT_CALLBACK_CLASS, table::LOGIN_CLASS, table::JWT_RETRIEVER_CLASS];
/// The Java classes whose work the gate does itself.
const OAUTH_CLASSES: [&str; 5] = [
    "OAuthBearerLoginCallbackHandler",
    "JaasClientOauthLoginCallbackHandler",
    "DefaultJwtRetriever",
    "ClientCredentialsJwtRetriever",
    "FileJwtRetriever",
];
const IAM_CLASSES: [&str; 2] = ["IAMClientCallbackHandler", "IAMOAuthBearerLoginCallbackHandler"];

#[derive(Debug, thiserror::Error)]
enum LoginError {
    #[error(transparent)]
    UnknownMechanism(#[from] ChoiceError),
    #[error("asks for GSSAPI (Kerberos), which is not supported")]
    Kerberos,
    #[error("{cited_class} is not supported: the gate cannot run a Java class")]
    JavaClass { cited_class: Redacted },
    #[error("has a login module that is not supported, or is not the one for sasl.mechanism")]
    WrongModule,
    #[error("the option {} is not supported", cited(.0))]
    UnsupportedOption(String),
    #[error("has an option that is not supported; check its spelling and the quotes")]
    UnknownOption,
}

#[derive(Clone, Copy, PartialEq)]
enum Mechanism {
    Plain,
    Scram(ScramHash),
    OAuth,
    Iam,
}

impl Mechanism {
    fn parse(text: &str) -> Result<Self, LoginError> {
        if text.eq_ignore_ascii_case("GSSAPI") {
            return Err(LoginError::Kerberos);
        }
        let names = [
            ("PLAIN", Self::Plain),
            ("SCRAM-SHA-256", Self::Scram(ScramHash::Sha256)),
            ("SCRAM-SHA-512", Self::Scram(ScramHash::Sha512)),
            ("OAUTHBEARER", Self::OAuth),
            ("AWS_MSK_IAM", Self::Iam),
        ];
        Ok(scalar::choice(text, &names)?)
    }

    fn check_login_module(self, module: &str) -> Result<(), LoginError> {
        match (self, simple_name(module)) {
            (Self::Plain | Self::Scram(_), "PlainLoginModule" | "ScramLoginModule")
            | (Self::OAuth, "OAuthBearerLoginModule")
            | (Self::Iam, "IAMLoginModule" | "OAuthBearerLoginModule") => Ok(()),
            (_, "Krb5LoginModule") => Err(LoginError::Kerberos),
            _ => Err(LoginError::WrongModule),
        }
    }

    fn supports_jaas_option(self, option: &str) -> bool {
        match self {
            Self::Plain | Self::Scram(_) => {
                table::has_jaas_option(&[table::USERNAME, table::PASSWORD], option) || option == "serviceName"
            }
            Self::OAuth => token::is_oauth_option(option),
            Self::Iam => token::is_iam_option(option),
        }
    }
}

/// What the login presents. `None` after an error.
pub fn credentials(lookup: &mut Lookup<'_>, bootstrap: &[Address], trusted: Vec<Certificate>) -> Option<Credentials> {
    let mechanism = mechanism(lookup)?;
    if let Some(line) = jaas_file::find(lookup, matches!(mechanism, Mechanism::Iam)) {
        let jaas = lookup.take(&line, jaas_file::parse(&line))?;
        lookup.take(&line, mechanism.check_login_module(&jaas.module))?;
        add_jaas_options(lookup, &line, jaas.options, mechanism);
    }
    match mechanism {
        Mechanism::Plain => Some(Credentials::Plain(password(lookup)?)),
        Mechanism::Scram(hash) => Some(Credentials::Scram(hash, password(lookup)?)),
        Mechanism::OAuth => token::oauth(lookup, trusted),
        Mechanism::Iam => token::iam(lookup, bootstrap),
    }
}

fn password(lookup: &mut Lookup<'_>) -> Option<Password> {
    let user = lookup.require(table::USERNAME, Purpose::PasswordLogin);
    let password = lookup.require(table::PASSWORD, Purpose::PasswordLogin)?;
    let user = user?;
    let slip = password.slip().or(user.slip());
    Some(Password { user: user.exact().to_owned(), secret: password.source.text, slip })
}

/// The mechanism that `sasl.mechanism` names, or IAM if a Java class asks for it.
fn mechanism(lookup: &mut Lookup<'_>) -> Option<Mechanism> {
    let parsed = lookup.parse(table::MECHANISM, Mechanism::parse);
    if matches!(parsed, Parsed::Unset) {
        lookup.report_missing(table::MECHANISM, Purpose::Mechanism);
    }
    let mut mechanism = parsed.value()?;
    for property in CLASS_PROPERTIES {
        let Some(value) = lookup.get(property) else { continue };
        let class = simple_name(value.bare());
        match mechanism {
            Mechanism::OAuth | Mechanism::Iam if IAM_CLASSES.contains(&class) => mechanism = Mechanism::Iam,
            Mechanism::OAuth if OAUTH_CLASSES.contains(&class) => {}
            _ => lookup.reject(&value, LoginError::JavaClass { cited_class: value.cited() }),
        }
    }
    Some(mechanism)
}

/// A Java class's name without its package.
fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or_default()
}

fn add_jaas_options(lookup: &mut Lookup<'_>, line: &Value, options: Vec<(String, String)>, mechanism: Mechanism) {
    // After a misplaced quote, what looks like a name is part of the password. So only these are cited.
    const CITED_PREFIXES: [&str; 8] =
        ["aws", "oauth.", "ssl.", "sasl.", "unsecuredLogin", "tokenauth", "user_", "client"];
    for (name, text) in options {
        if mechanism.supports_jaas_option(&name) {
            lookup.add_jaas_option(line, name, text);
        } else if CITED_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            lookup.reject(line, LoginError::UnsupportedOption(name));
        } else {
            lookup.reject(line, LoginError::UnknownOption);
        }
    }
}
