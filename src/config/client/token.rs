//! The properties of the two mechanisms that present a token: OAUTHBEARER and AWS_MSK_IAM.

use std::collections::HashMap;
use std::path::PathBuf;

use hyper::Uri;
use percent_encoding::percent_decode_str;

use super::file_label;
use super::lookup::{Lookup, Purpose};
use super::table::{self, Property};
use super::tls::authorities;
use super::value::Value;
use crate::auth::{Aws, Oidc, TokenFileError, TokenSource, region_of, token_in_file};
use crate::config::{Environment, scalar};
use crate::kafka::Credentials;
use crate::model::{Address, Location};
use crate::text::{Redacted, reject_placeholder};
use crate::transport::files::Files;
use crate::transport::tls::Certificate;

/// The CAs of the token endpoint.
const TRUST: [&Property; 3] = [table::HTTPS_CA_LOCATION, table::HTTPS_CA_PEM, table::JAAS_TRUSTSTORE_LOCATION];

#[derive(Debug, thiserror::Error)]
enum TokenSettingError {
    #[error("{0} {1}")]
    File(Redacted, TokenFileError),
    #[error("is not an https:, http: or file: URL, or has credentials in it")]
    Url,
    #[error("an extension is key=value, with letters alone in the key and ASCII in the value")]
    Extension,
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
    ];
    // A store's type is accepted and not read: its content tells the format.
    table::has_jaas_option(&properties, option) || option.ends_with("ssl.truststore.type")
}

pub fn is_iam_option(option: &str) -> bool {
    const IGNORED: [&str; 3] = ["awsDebugCreds", "awsMaxRetries", "awsMaxBackOffTimeMs"];
    table::has_jaas_option(&[table::AWS_PROFILE_NAME], option) || IGNORED.contains(&option)
}

/// The credentials for OAUTHBEARER. `None` after an error.
pub fn oauth(lookup: &mut Lookup<'_>, trusted: Vec<Certificate>) -> Option<Credentials> {
    let extensions = extensions(lookup);
    // Only one grant is supported, so this is read just to reject the others.
    lookup.parse(table::OAUTH_GRANT_TYPE, |text| scalar::choice(text, &[("client_credentials", ())]));
    let url = lookup.require(table::TOKEN_URL, Purpose::TokenUrl)?;
    // The lookup has already reported a placeholder.
    reject_placeholder(url.exact()).ok()?;
    let source = match url.bare().strip_prefix("file:") {
        Some(rest) => {
            let path = token_file(rest.strip_prefix("//").unwrap_or(rest), lookup.files);
            TokenSource::File(lookup.take(&url, path)?)
        }
        None => TokenSource::Oidc(oidc(lookup, &url, trusted)?),
    };
    Some(Credentials::Bearer { source, extensions })
}

/// The path in a `file:` URL, if that file holds a token now.
fn token_file(encoded_path: &str, files: Files) -> Result<PathBuf, TokenSettingError> {
    let name = percent_decode_str(encoded_path).decode_utf8_lossy();
    let path = PathBuf::from(&*name);
    let Err(error) = token_in_file(files.text(&path)) else { return Ok(path) };
    Err(TokenSettingError::File(file_label::for_path(&name), error))
}

fn oidc(lookup: &mut Lookup<'_>, url: &Value, mut also_trusted: Vec<Certificate>) -> Option<Oidc> {
    let url = lookup.take(url, endpoint_url(url.bare()));
    let client_id = lookup.require(table::OAUTH_CLIENT_ID, Purpose::TokenRequest);
    let secret = lookup.require(table::OAUTH_CLIENT_SECRET, Purpose::TokenRequest);
    also_trusted.extend(authorities(lookup, &TRUST, table::JAAS_TRUSTSTORE_PASSWORD));
    let scope = lookup.get(table::OAUTH_SCOPE).map(|scope| scope.bare().to_owned());
    let encodes_credentials = lookup.parse(table::OAUTH_URLENCODE, scalar::yes_or_no).value().unwrap_or(false);
    Some(Oidc {
        url: url?,
        client_id: client_id?.bare().to_owned(),
        secret: secret?.source.text,
        scope,
        encodes_credentials,
        also_trusted,
    })
}

fn endpoint_url(text: &str) -> Result<Uri, TokenSettingError> {
    let url: Uri = text.parse().map_err(|_| TokenSettingError::Url)?;
    let is_http = matches!(url.scheme_str(), Some("http" | "https"));
    let has_plain_host = url.authority().is_some_and(|authority| !authority.as_str().contains('@'));
    if is_http && has_plain_host { Ok(url) } else { Err(TokenSettingError::Url) }
}

/// The SASL extensions, as keys and values.
fn extensions(lookup: &mut Lookup<'_>) -> Vec<(String, String)> {
    let mut extensions = Vec::new();
    for value in lookup.all_of(&[table::JAAS_EXTENSION, table::OAUTH_EXTENSIONS]) {
        for (key, text) in extension_pairs(&value) {
            let key = key.trim();
            let text = text.trim();
            if !is_valid_extension(key, text) {
                lookup.reject(&value, TokenSettingError::Extension);
            }
            extensions.push((key.to_owned(), text.to_owned()));
        }
    }
    extensions
}

/// The one pair of a JAAS option, or each pair of `a=1,b=2`.
fn extension_pairs(value: &Value) -> Vec<(&str, &str)> {
    match value.name.strip_prefix(table::JAAS_EXTENSION.name.as_str()) {
        Some(key) => vec![(key, value.exact())],
        None => value.bare().split_terminator(',').map(|pair| pair.split_once('=').unwrap_or_default()).collect(),
    }
}

fn is_valid_extension(key: &str, text: &str) -> bool {
    let is_valid_key = !key.is_empty() && key != "auth" && key.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_valid_text = !text.is_empty() && text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    is_valid_key && is_valid_text
}

/// The credentials for Amazon MSK. `None` if no region is known.
pub fn iam(lookup: &mut Lookup<'_>, bootstrap: &[Address]) -> Option<Credentials> {
    let region = aws_region(lookup.environment, bootstrap);
    if region.is_none() && !bootstrap.is_empty() {
        lookup.errors.add(&Location::new("AWS_REGION"), TokenSettingError::NoRegion);
    }
    let profile = lookup.get(table::AWS_PROFILE_NAME).map(|name| name.bare().to_owned());
    let aws = Aws { region: region?, profile, variables: aws_variables(lookup.environment) };
    Some(Credentials::Bearer { source: TokenSource::Aws(aws), extensions: Vec::new() })
}

/// The region in a broker's name, or else the one in the variables.
fn aws_region(environment: &Environment, bootstrap: &[Address]) -> Option<String> {
    if let Some(region) = bootstrap.iter().find_map(|address| region_of(&address.host)) {
        return Some(region);
    }
    let region = environment.ambient("AWS_REGION").or(environment.ambient("AWS_DEFAULT_REGION"))?;
    Some(scalar::bare(region).to_owned())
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
