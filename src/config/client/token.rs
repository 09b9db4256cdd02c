//! The properties of the two mechanisms that present a token: OAUTHBEARER and AWS_MSK_IAM.

use std::collections::HashMap;
use std::path::PathBuf;

use hyper::Uri;
use percent_encoding::percent_decode_str;

use super::extensions;
use super::lookup::{Lookup, Purpose};
use super::table::{self, Property};
use super::tls::authorities;
use super::value::Value;
use crate::auth::{
    Aws, ClientProof, OAuthClient, Oidc, Role, TokenFileError, TokenSource, region_in_custom_name, region_of,
    token_in_file,
};
use crate::config::variables::Variables;
use crate::config::{Environment, scalar};
use crate::kafka::Credentials;
use crate::model::{Address, InputErrors, Location};
use crate::text::{Redacted, reject_placeholder};
use crate::transport::proxy::{Proxy, Route};
use crate::transport::tls::Certificate;

/// The CAs of the token endpoint.
const TRUST: [&Property; 4] = [
    table::HTTPS_CA_LOCATION,
    table::HTTPS_CA_PEM,
    table::JAAS_TRUSTSTORE_LOCATION,
    table::JAAS_TRUSTSTORE_CERTIFICATES,
];
const JWT_ASSERTION_TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
/// The session name of AWS's Java library. It is part of the principal.
const DEFAULT_ROLE_SESSION: &str = "aws-msk-iam-auth";

/// The JAAS options of OAUTHBEARER that cannot change the principal. A store's content tells its type.
const IGNORED_OAUTH_OPTIONS: [&str; 19] = [
    "ssl.protocol",
    "ssl.enabled.protocols",
    "ssl.truststore.type",
    "oauth.ssl.truststore.type",
    "oauth.ssl.endpoint.identification.algorithm",
    "oauth.ssl.secure.random.implementation",
    "oauth.connect.timeout.seconds",
    "oauth.read.timeout.seconds",
    "oauth.http.retries",
    "oauth.http.retry.pause.millis",
    "oauth.username.claim",
    "oauth.username.prefix",
    "oauth.fallback.username.claim",
    "oauth.fallback.username.prefix",
    "oauth.max.token.expiry.seconds",
    "oauth.access.token.is.jwt",
    "oauth.include.accept.header",
    "oauth.enable.metrics",
    "oauth.config.id",
];

#[derive(Debug, thiserror::Error)]
enum TokenSettingError {
    #[error("{0} {1}")]
    File(Redacted, TokenFileError),
    #[error("is not an https:, http: or file: URL, or has credentials in it")]
    Url,
    #[error("asks for an assertion signed by the client, which is not supported; give sasl.oauthbearer.assertion.file")]
    SignedAssertion,
    #[error("is not set, and the broker's name holds no region")]
    NoRegion,
}

pub fn is_oauth_option(option: &str) -> bool {
    let properties = [
        table::TOKEN_URL,
        table::OAUTH_CLIENT_ID,
        table::OAUTH_CLIENT_SECRET,
        table::OAUTH_SCOPE,
        table::JAAS_EXTENSION,
        table::JAAS_TRUSTSTORE_LOCATION,
        table::JAAS_TRUSTSTORE_PASSWORD,
        table::JAAS_TRUSTSTORE_CERTIFICATES,
        table::STRIMZI_ASSERTION_LOCATION,
        table::STRIMZI_ASSERTION_TYPE,
        table::STRIMZI_AUDIENCE,
        table::STRIMZI_TOKEN_LOCATION,
    ];
    table::has_jaas_option(&properties, option) || IGNORED_OAUTH_OPTIONS.contains(&option)
}

pub fn is_iam_option(option: &str) -> bool {
    const IGNORED: [&str; 4] = ["awsDebugCreds", "awsMaxRetries", "awsMaxBackOffTimeMs", "awsStsRegion"];
    let properties =
        [table::AWS_PROFILE_NAME, table::AWS_ROLE_ARN, table::AWS_ROLE_SESSION_NAME, table::AWS_ROLE_EXTERNAL_ID];
    table::has_jaas_option(&properties, option) || IGNORED.contains(&option)
}

/// The credentials for OAUTHBEARER. `None` after an error.
pub fn oauth(lookup: &mut Lookup<'_>, trusted: Vec<Certificate>) -> Option<Credentials> {
    let extensions = extensions::read(lookup);
    if let Some(location) = lookup.get(table::STRIMZI_TOKEN_LOCATION) {
        let source = TokenSource::File(token_file(lookup, &location, location.bare())?);
        return Some(Credentials::Bearer { source, extensions });
    }
    // Only one grant is supported, so this is read just to reject the others.
    lookup.parse(table::OAUTH_GRANT_TYPE, |text| scalar::choice(text, &[("client_credentials", ())]));
    let url = lookup.require(table::TOKEN_URL, Purpose::TokenUrl)?;
    // The lookup has already reported a placeholder.
    reject_placeholder(url.exact()).ok()?;
    let source = match url.bare().strip_prefix("file:") {
        Some(rest) => {
            let path = percent_decode_str(rest.strip_prefix("//").unwrap_or(rest)).decode_utf8_lossy();
            TokenSource::File(token_file(lookup, &url, &path)?)
        }
        None => TokenSource::Oidc(Box::new(oidc(lookup, &url, trusted)?)),
    };
    Some(Credentials::Bearer { source, extensions })
}

/// The path `name`, which `value` gives, if that file holds a token now. `None` after an error.
fn token_file(lookup: &mut Lookup<'_>, value: &Value, name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(name);
    let Err(error) = token_in_file(lookup.files.text(&path)) else { return Some(path) };
    lookup.reject(value, TokenSettingError::File(value.cited_path(name), error));
    None
}

fn oidc(lookup: &mut Lookup<'_>, url: &Value, mut also_trusted: Vec<Certificate>) -> Option<Oidc> {
    let url = lookup.take(url, endpoint_url(url.bare()));
    let assertion = assertion_file(lookup);
    let client_id = match assertion {
        Some(_) => lookup.get(table::OAUTH_CLIENT_ID),
        None => lookup.require(table::OAUTH_CLIENT_ID, Purpose::TokenRequest),
    };
    let proof_value = assertion.or_else(|| lookup.require(table::OAUTH_CLIENT_SECRET, Purpose::TokenRequest));
    let proof = proof_value.as_ref().and_then(|value| client_proof(lookup, value));
    also_trusted.extend(authorities(lookup, &TRUST, table::JAAS_TRUSTSTORE_PASSWORD));
    let scope = bare_text(lookup, table::OAUTH_SCOPE);
    let audience = bare_text(lookup, table::STRIMZI_AUDIENCE);
    let encodes_credentials = lookup.parse(table::OAUTH_URLENCODE, scalar::yes_or_no).value().unwrap_or(false);
    let route = route(lookup);
    Some(Oidc {
        url: url?,
        client: client_of(&proof_value?),
        client_id: client_id.map(|id| id.bare().to_owned()),
        proof: proof?,
        scope,
        audience,
        encodes_credentials,
        also_trusted,
        route,
    })
}

/// The setting that names the client assertion, if the application would send one.
fn assertion_file(lookup: &mut Lookup<'_>) -> Option<Value> {
    if let Some(file) = lookup.one_of(&[table::OAUTH_ASSERTION_FILE, table::STRIMZI_ASSERTION_LOCATION]) {
        return Some(file);
    }
    // Java would sign an assertion and pass over the secret.
    if let Some(issuer) = lookup.get(table::OAUTH_ASSERTION_ISSUER) {
        lookup.reject(&issuer, TokenSettingError::SignedAssertion);
    }
    None
}

/// The proof in `value`, which is the client secret or the path of an assertion. `None` after an error.
fn client_proof(lookup: &mut Lookup<'_>, value: &Value) -> Option<ClientProof> {
    if value.property == table::OAUTH_CLIENT_SECRET {
        return Some(ClientProof::Secret(value.source.text.clone()));
    }
    let path = token_file(lookup, value, value.bare())?;
    let assertion_type =
        bare_text(lookup, table::STRIMZI_ASSERTION_TYPE).unwrap_or_else(|| JWT_ASSERTION_TYPE.to_owned());
    Some(ClientProof::AssertionFile { path, assertion_type })
}

/// The library that reads the secret or the assertion under the name that was used.
fn client_of(proof: &Value) -> OAuthClient {
    match proof.name.as_str() {
        "sasl.oauthbearer.client.secret" => OAuthClient::Librdkafka,
        name if name.starts_with("oauth.") => OAuthClient::Strimzi,
        _ => OAuthClient::Java,
    }
}

fn bare_text(lookup: &mut Lookup<'_>, property: &'static Property) -> Option<String> {
    lookup.get(property).map(|value| value.bare().to_owned())
}

/// The way to HTTPS token services.
fn route(lookup: &Lookup<'_>) -> Route {
    // The gate's settings have already reported what is wrong with the variables.
    let variables = Variables::read(lookup.environment, &mut InputErrors::default());
    if let Some(proxy) = variables.http_proxy.try_read(&mut InputErrors::default(), Proxy::parse) {
        return Route::Through(proxy);
    }
    let has_https_proxy = ["HTTPS_PROXY", "https_proxy"].iter().any(|name| lookup.environment.ambient(name).is_some());
    if has_https_proxy { Route::IgnoringHttpsProxy } else { Route::Direct }
}

fn endpoint_url(text: &str) -> Result<Uri, TokenSettingError> {
    let url: Uri = text.parse().map_err(|_| TokenSettingError::Url)?;
    let is_http = matches!(url.scheme_str(), Some("http" | "https"));
    let has_plain_host = url.authority().is_some_and(|authority| !authority.as_str().contains('@'));
    if is_http && has_plain_host { Ok(url) } else { Err(TokenSettingError::Url) }
}

/// The credentials for Amazon MSK. `None` if no region is known.
pub fn iam(lookup: &mut Lookup<'_>, bootstrap: &[Address]) -> Option<Credentials> {
    let region = aws_region(lookup.environment, bootstrap);
    if region.is_none() && !bootstrap.is_empty() {
        lookup.errors.add(&Location::new("AWS_REGION"), TokenSettingError::NoRegion);
    }
    let profile = bare_text(lookup, table::AWS_PROFILE_NAME);
    let role = aws_role(lookup);
    let route = route(lookup);
    let aws = Aws { region: region?, profile, variables: aws_variables(lookup.environment), role, route };
    Some(Credentials::Bearer { source: TokenSource::Aws(Box::new(aws)), extensions: Vec::new() })
}

fn aws_role(lookup: &mut Lookup<'_>) -> Option<Role> {
    let arn = bare_text(lookup, table::AWS_ROLE_ARN)?;
    let session_name =
        bare_text(lookup, table::AWS_ROLE_SESSION_NAME).unwrap_or_else(|| DEFAULT_ROLE_SESSION.to_owned());
    Some(Role { arn, session_name, external_id: bare_text(lookup, table::AWS_ROLE_EXTERNAL_ID) })
}

/// The region in an Amazon broker's name, or else in the variables. A custom name is only a guess, and comes last.
fn aws_region(environment: &Environment, bootstrap: &[Address]) -> Option<String> {
    if let Some(region) = bootstrap.iter().find_map(|address| region_of(&address.host)) {
        return Some(region);
    }
    match environment.ambient("AWS_REGION").or(environment.ambient("AWS_DEFAULT_REGION")) {
        Some(region) => Some(scalar::bare(region).to_owned()),
        None => bootstrap.iter().find_map(|address| region_in_custom_name(&address.host)),
    }
}

fn aws_variables(environment: &Environment) -> HashMap<String, String> {
    let mut variables = HashMap::new();
    for name in environment.names().filter(|name| name.starts_with("AWS_") || *name == "HOME") {
        if let Some(text) = environment.ambient(name) {
            variables.insert(name.to_owned(), text.to_owned());
        }
    }
    variables
}
