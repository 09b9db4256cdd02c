//! The properties of the two mechanisms that present a token.

use std::path::PathBuf;

use hyper::Uri;
use percent_encoding::percent_decode_str;

use super::lookup::{Given, JAAS, Lookup, about_file};
use super::tls::authorities;
use crate::auth::{Aws, Oidc, TokenSource, region_of, token_in_file};
use crate::config::scalar;
use crate::kafka::Credentials;
use crate::model::{Address, Location};
use crate::transport::tls::Certificate;

// Each setting under librdkafka's, Java's and Strimzi's names.
const URL: &[&str] = &["sasl.oauthbearer.token.endpoint.url", "jaas:oauth.token.endpoint.uri"];
const CLIENT_ID: &[&str] = &[
    "sasl.oauthbearer.client.id",
    "sasl.oauthbearer.client.credentials.client.id",
    "jaas:clientId",
    "jaas:oauth.client.id",
];
const SECRET: &[&str] = &[
    "sasl.oauthbearer.client.secret",
    "sasl.oauthbearer.client.credentials.client.secret",
    "jaas:clientSecret",
    "jaas:oauth.client.secret",
];
const SCOPE: &[&str] = &["sasl.oauthbearer.scope", "jaas:scope", "jaas:oauth.scope"];
const TRUST: &[&str] =
    &["https.ca.location", "https.ca.pem", "jaas:ssl.truststore.location", "jaas:oauth.ssl.truststore.location"];
const TRUST_PASSWORD: &[&str] = &["jaas:ssl.truststore.password", "jaas:oauth.ssl.truststore.password"];
const EXTENSION: &str = "extension_";

pub fn is_oauth_option(key: &str) -> bool {
    let mut known = [URL, CLIENT_ID, SECRET, SCOPE, TRUST, TRUST_PASSWORD].into_iter().flatten();
    known.any(|name| name.strip_prefix(JAAS) == Some(key))
        || key.starts_with(EXTENSION)
        || key.ends_with("ssl.truststore.type")
}

pub fn is_iam_option(key: &str) -> bool {
    ["awsProfileName", "awsDebugCreds", "awsMaxRetries", "awsMaxBackOffTimeMs"].contains(&key)
}

pub fn oauth(lookup: &mut Lookup<'_>, trusted: Vec<Certificate>) -> Option<Credentials> {
    let extensions = extensions(lookup);
    lookup.read(&["sasl.oauthbearer.grant.type"], |text| scalar::choice(text, &[("client_credentials", ())]));
    let url = lookup.required(URL, "OAUTHBEARER needs an https:, http: or file: URL to get its token from")?;
    let source = match url.bare().strip_prefix("file:") {
        Some(rest) => token_file(lookup, &url, rest.strip_prefix("//").unwrap_or(rest))?,
        None => TokenSource::Oidc(oidc(lookup, &url, trusted)?),
    };
    Some(Credentials::Bearer { source, extensions })
}

fn token_file(lookup: &mut Lookup<'_>, url: &Given, path: &str) -> Option<TokenSource> {
    let name = percent_decode_str(path).decode_utf8_lossy();
    let path = PathBuf::from(&*name);
    // A JWT has dots in it, like a file's name.
    let name = if name.starts_with("eyJ") { "" } else { &name };
    token_in_file(lookup.files.text(&path))
        .map_err(|why| lookup.refuse(url, about_file(name, &why.to_string())))
        .ok()?;
    Some(TokenSource::File(path))
}

fn oidc(lookup: &mut Lookup<'_>, url: &Given, mut also_trusted: Vec<Certificate>) -> Option<Oidc> {
    const WHY: &str = "the token endpoint needs it";
    let parsed = url.bare().parse::<Uri>().ok().filter(|url| {
        matches!(url.scheme_str(), Some("http" | "https"))
            && url.authority().is_some_and(|at| !at.as_str().contains('@'))
    });
    if parsed.is_none() {
        lookup.refuse(url, "is not an https:, http: or file: URL, or has credentials in it");
    }
    let (client_id, secret) = (lookup.required(CLIENT_ID, WHY), lookup.required(SECRET, WHY));
    also_trusted.extend(authorities(lookup, TRUST, TRUST_PASSWORD));
    Some(Oidc {
        scope: lookup.one(SCOPE).map(|scope| scope.bare().to_owned()),
        encodes_credentials: lookup.read(&["sasl.oauthbearer.header.urlencode"], scalar::yes_or_no).unwrap_or(false),
        url: parsed?,
        client_id: client_id?.bare().to_owned(),
        secret: crate::auth::Secret::new(secret?.exact()),
        also_trusted,
    })
}

fn extensions(lookup: &mut Lookup<'_>) -> Vec<(String, String)> {
    let options = lookup.options_starting(EXTENSION);
    let names: Vec<_> = options.iter().map(String::as_str).chain(["sasl.oauthbearer.extensions"]).collect();
    let mut extensions = Vec::new();
    for given in lookup.all(&names) {
        let pairs: Vec<_> = match given.name.strip_prefix(JAAS) {
            Some(option) => vec![(&option[EXTENSION.len()..], given.exact())],
            None => given.bare().split_terminator(',').map(|pair| pair.split_once('=').unwrap_or_default()).collect(),
        };
        for (key, value) in pairs.into_iter().map(|(key, value)| (key.trim(), value.trim())) {
            let is_key = !key.is_empty() && key != "auth" && key.bytes().all(|byte| byte.is_ascii_alphabetic());
            if !is_key || value.is_empty() || !value.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
                lookup
                    .refuse(&given, "an extension is key=value, with letters alone in the key and ASCII in the value");
            }
            extensions.push((key.to_owned(), value.to_owned()));
        }
    }
    extensions
}

pub fn iam(lookup: &mut Lookup<'_>, bootstrap: &[Address]) -> Option<Credentials> {
    let environment = lookup.environment;
    let names = environment.names().filter(|name| name.starts_with("AWS_") || *name == "HOME");
    let variables = names.filter_map(|name| Some((name.to_owned(), environment.ambient(name)?.to_owned()))).collect();
    let stated = || ["AWS_REGION", "AWS_DEFAULT_REGION"].iter().find_map(|name| environment.ambient(name));
    let region = bootstrap
        .iter()
        .find_map(|address| region_of(&address.host))
        .or_else(|| Some(scalar::bare(stated()?).to_owned()));
    if region.is_none() && !bootstrap.is_empty() {
        lookup.errors.add(&Location::new("AWS_REGION"), "is not set, and the broker's name holds no region");
    }
    let profile = lookup.one(&["jaas:awsProfileName"]).map(|name| name.bare().to_owned());
    let source = TokenSource::Aws(Aws { region: region?, profile, variables });
    Some(Credentials::Bearer { source, extensions: Vec::new() })
}
