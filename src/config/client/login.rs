//! The `sasl.*` properties. What the gate cannot do is refused, since ignoring it would test another principal.

use super::lookup::Lookup;
use super::{jaas, token};
use crate::auth::Secret;
use crate::config::scalar;
use crate::kafka::{Credentials, Password, ScramHash};
use crate::model::Address;
use crate::text::cited;
use crate::transport::tls::Certificate;

pub const MECHANISM: [&str; 2] = ["sasl.mechanism", "sasl.mechanisms"];
pub const CREDENTIALS: [&str; 6] = [
    "sasl.username",
    "sasl.password",
    "sasl.jaas.config",
    "sasl.oauthbearer.token.endpoint.url",
    "sasl.oauthbearer.client.secret",
    "sasl.oauthbearer.client.credentials.client.secret",
];

#[derive(Clone, Copy, PartialEq)]
enum Mechanism {
    Plain,
    Scram(ScramHash),
    OAuth,
    Iam,
}

const MECHANISMS: [(&str, Mechanism); 5] = [
    ("PLAIN", Mechanism::Plain),
    ("SCRAM-SHA-256", Mechanism::Scram(ScramHash::Sha256)),
    ("SCRAM-SHA-512", Mechanism::Scram(ScramHash::Sha512)),
    ("OAUTHBEARER", Mechanism::OAuth),
    ("AWS_MSK_IAM", Mechanism::Iam),
];
const NO_KERBEROS: &str = "asks for GSSAPI (Kerberos), which is not supported";

pub fn login(lookup: &mut Lookup<'_>, bootstrap: &[Address], trusted: Vec<Certificate>) -> Option<Credentials> {
    let before = lookup.errors.count();
    let mechanism = mechanism(lookup);
    if mechanism.is_none() && lookup.errors.count() == before {
        lookup.lacks("sasl.mechanism", "Kafka's default is GSSAPI (Kerberos), which is not supported");
    }
    let mechanism = mechanism?;
    add_jaas_options(lookup, mechanism)?;
    let (user, password) = match mechanism {
        Mechanism::OAuth => return token::oauth(lookup, trusted),
        Mechanism::Iam => return token::iam(lookup, bootstrap),
        _ => {
            const WHY: &str = "this mechanism needs it, here or in sasl.jaas.config";
            (
                lookup.required(&["sasl.username", "jaas:username"], WHY),
                lookup.required(&["sasl.password", "jaas:password"], WHY),
            )
        }
    };
    let (user, password) = (user?, password?);
    let slip = password.slip().or(user.slip());
    let password = Password { user: user.exact().to_owned(), secret: Secret::new(password.exact()), slip };
    match mechanism {
        Mechanism::Scram(hash) => Some(Credentials::Scram(hash, password)),
        _ => Some(Credentials::Plain(password)),
    }
}

fn mechanism(lookup: &mut Lookup<'_>) -> Option<Mechanism> {
    const OAUTH_CLASSES: [&str; 5] = [
        "OAuthBearerLoginCallbackHandler",
        "JaasClientOauthLoginCallbackHandler",
        "DefaultJwtRetriever",
        "ClientCredentialsJwtRetriever",
        "FileJwtRetriever",
    ];
    const IAM_CLASSES: [&str; 2] = ["IAMClientCallbackHandler", "IAMOAuthBearerLoginCallbackHandler"];
    let mut mechanism = lookup.read(&MECHANISM, |text| match text.eq_ignore_ascii_case("GSSAPI") {
        true => Err(NO_KERBEROS.to_owned()),
        false => scalar::choice(text, &MECHANISMS),
    })?;
    for name in [
        "sasl.login.callback.handler.class",
        "sasl.client.callback.handler.class",
        "sasl.login.class",
        "sasl.oauthbearer.jwt.retriever.class",
    ] {
        let Some(given) = lookup.one(&[name]) else { continue };
        match (mechanism, simple_name(given.bare())) {
            (Mechanism::OAuth | Mechanism::Iam, class) if IAM_CLASSES.contains(&class) => mechanism = Mechanism::Iam,
            (Mechanism::OAuth, class) if OAUTH_CLASSES.contains(&class) => {}
            _ => lookup.refuse(&given, format!("{} is not supported: the gate cannot run a Java class", given.cited())),
        }
    }
    Some(mechanism)
}

fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or_default()
}

/// Nothing when the line was refused.
fn add_jaas_options(lookup: &mut Lookup<'_>, mechanism: Mechanism) -> Option<()> {
    let Some(line) = lookup.one(&["sasl.jaas.config"]) else { return Some(()) };
    let jaas = jaas::parse(line.exact()).map_err(|why| lookup.refuse(&line, why)).ok()?;
    let supports: fn(&str) -> bool = match (mechanism, simple_name(&jaas.module)) {
        (Mechanism::Plain | Mechanism::Scram(_), "PlainLoginModule" | "ScramLoginModule") => {
            |key| ["username", "password", "serviceName"].contains(&key)
        }
        (Mechanism::OAuth, "OAuthBearerLoginModule") => token::is_oauth_option,
        (Mechanism::Iam, "IAMLoginModule" | "OAuthBearerLoginModule") => token::is_iam_option,
        (_, module) => {
            let fits_not = "has a login module that is not supported, or is not the one for sasl.mechanism";
            lookup.refuse(&line, if module == "Krb5LoginModule" { NO_KERBEROS } else { fits_not });
            return None;
        }
    };
    for (key, value) in jaas.options {
        // After a quote in the wrong place, what looks like a key is part of the password.
        let families = ["aws", "oauth.", "ssl.", "sasl.", "unsecuredLogin", "tokenauth", "user_", "client"];
        match supports(&key) {
            true => lookup.add_option(&line, &key, value),
            false if families.iter().any(|family| key.starts_with(family)) => {
                lookup.refuse(&line, format!("the option {} is not supported", cited(&key)));
            }
            false => lookup.refuse(&line, "has an option that is not supported; check its spelling and the quotes"),
        }
    }
    Some(())
}
