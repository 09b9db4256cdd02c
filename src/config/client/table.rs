//! Every client property that the gate reads, each declared once. Lookups and the help both use these rows.

use Name::{JaasOption, JaasPrefix, Key};
use Section::{Checks, Identity, Login, Tokens, Trust, Where};

/// One name under which a property can be set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Name {
    /// A key of Java's client or of librdkafka. It also stands for a `KAFKA_*` variable.
    Key(&'static str),
    /// An option in `sasl.jaas.config`.
    JaasOption(&'static str),
    /// Every option in `sasl.jaas.config` that begins with this text.
    JaasPrefix(&'static str),
}

impl Name {
    pub fn as_str(self) -> &'static str {
        match self {
            Key(text) | JaasOption(text) | JaasPrefix(text) => text,
        }
    }

    pub fn matches_jaas_option(self, option: &str) -> bool {
        match self {
            Key(_) => false,
            JaasOption(name) => option == name,
            JaasPrefix(prefix) => option.starts_with(prefix),
        }
    }
}

/// A heading in the help's list of properties.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Section {
    Where,
    Trust,
    Checks,
    Identity,
    Login,
    Tokens,
}

impl Section {
    pub const ALL: [Self; 6] = [Where, Trust, Checks, Identity, Login, Tokens];

    pub fn title(self) -> &'static str {
        match self {
            Where => "Where",
            Trust => "Trust",
            Checks => "Checks",
            Identity => "Identity",
            Login => "Login",
            Tokens => "Tokens",
        }
    }

    /// The names of the properties under this heading.
    pub fn property_names(self) -> impl Iterator<Item = &'static str> {
        let listed = PROPERTIES.iter().filter(move |property| property.section == Some(self));
        listed.map(|property| property.name.as_str())
    }
}

/// One row of the table.
#[derive(Debug, PartialEq)]
pub struct Property {
    pub name: Name,
    /// Other names for the same setting. Two that are set in one source must agree.
    pub aliases: &'static [Name],
    /// Whether the value is a secret or a PEM text, so that no error may cite any part of it.
    pub is_secret: bool,
    /// Whether the value may come from the file that its variable plus `_FILE` names.
    pub has_file_variable: bool,
    /// Whether the value is the path of a key store, a certificate or a folder of certificates.
    pub is_path: bool,
    /// Whether an empty value has a meaning. Otherwise it counts as unset.
    pub may_be_empty: bool,
    /// `None` for a property that the help leaves out.
    pub section: Option<Section>,
}

impl Property {
    /// The name, then the aliases.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    const fn new(name: Name) -> Self {
        Self {
            name,
            aliases: &[],
            is_secret: false,
            has_file_variable: false,
            is_path: false,
            may_be_empty: false,
            section: None,
        }
    }

    const fn aliases(self, aliases: &'static [Name]) -> Self {
        Self { aliases, ..self }
    }

    /// Every secret may also come from a file.
    const fn secret(self) -> Self {
        Self { is_secret: true, ..self.file_variable() }
    }

    const fn file_variable(self) -> Self {
        Self { has_file_variable: true, ..self }
    }

    const fn path(self) -> Self {
        Self { is_path: true, ..self }
    }

    const fn may_be_empty(self) -> Self {
        Self { may_be_empty: true, ..self }
    }

    const fn help(self, section: Section) -> Self {
        Self { section: Some(section), ..self }
    }
}

const fn key(name: &'static str) -> Property {
    Property::new(Key(name))
}

/// Declares a constant for each row, and `PROPERTIES` with all of them.
macro_rules! properties {
    ($($constant:ident = $row:expr;)*) => {
        $(pub const $constant: &Property = &$row;)*
        const PROPERTIES: &[&Property] = &[$($constant),*];
    };
}

properties! {
    BOOTSTRAP_SERVERS = key("bootstrap.servers").help(Where);
    GROUP_ID = key("group.id");
    TRANSACTIONAL_ID = key("transactional.id");
    // These two are fallbacks and not aliases: they may differ from `bootstrap.servers`, which wins.
    METADATA_BROKER_LIST = key("metadata.broker.list");
    BROKERS = key("brokers");
    // It also stands for the keys that begin with it.
    CONFIG_PROVIDERS = key("config.providers");
    CLIENT_ID = key("client.id").help(Where);
    SECURITY_PROTOCOL = key("security.protocol").help(Where);

    CA_LOCATION = key("ssl.ca.location").path().help(Trust);
    CA_PEM = key("ssl.ca.pem").secret().help(Trust);
    TRUSTSTORE_LOCATION = key("ssl.truststore.location").path().help(Trust);
    TRUSTSTORE_PASSWORD = key("ssl.truststore.password").secret().help(Trust);
    TRUSTSTORE_CERTIFICATES = key("ssl.truststore.certificates").secret().help(Trust);

    ENDPOINT_IDENTIFICATION = key("ssl.endpoint.identification.algorithm").may_be_empty().help(Checks);
    CERTIFICATE_VERIFICATION = key("enable.ssl.certificate.verification").help(Checks);

    CERTIFICATE_LOCATION = key("ssl.certificate.location").path().help(Identity);
    CERTIFICATE_PEM = key("ssl.certificate.pem").secret().help(Identity);
    KEY_LOCATION = key("ssl.key.location").path().help(Identity);
    KEY_PEM = key("ssl.key.pem").secret().help(Identity);
    KEY_PASSWORD = key("ssl.key.password").secret().help(Identity);
    KEYSTORE_LOCATION = key("ssl.keystore.location").path().help(Identity);
    KEYSTORE_PASSWORD = key("ssl.keystore.password").secret().help(Identity);
    KEYSTORE_KEY = key("ssl.keystore.key").secret().help(Identity);
    KEYSTORE_CHAIN = key("ssl.keystore.certificate.chain").secret().help(Identity);

    MECHANISM = key("sasl.mechanism").aliases(&[Key("sasl.mechanisms")]).help(Login);
    USERNAME = key("sasl.username").aliases(&[JaasOption("username")]).file_variable().help(Login);
    PASSWORD = key("sasl.password").aliases(&[JaasOption("password")]).secret().help(Login);
    JAAS_CONFIG = key("sasl.jaas.config").secret().help(Login);
    LOGIN_CALLBACK_CLASS = key("sasl.login.callback.handler.class");
    CLIENT_CALLBACK_CLASS = key("sasl.client.callback.handler.class");
    LOGIN_CLASS = key("sasl.login.class");
    JWT_RETRIEVER_CLASS = key("sasl.oauthbearer.jwt.retriever.class");

    // The JAAS options that begin with `oauth.` are Strimzi's.
    TOKEN_URL = key("sasl.oauthbearer.token.endpoint.url")
        .aliases(&[JaasOption("oauth.token.endpoint.uri")])
        .help(Tokens);
    OAUTH_CLIENT_ID = key("sasl.oauthbearer.client.id")
        .aliases(&[
            Key("sasl.oauthbearer.client.credentials.client.id"),
            JaasOption("clientId"),
            JaasOption("oauth.client.id"),
        ])
        .help(Tokens);
    OAUTH_CLIENT_SECRET = key("sasl.oauthbearer.client.secret")
        .aliases(&[
            Key("sasl.oauthbearer.client.credentials.client.secret"),
            JaasOption("clientSecret"),
            JaasOption("oauth.client.secret"),
        ])
        .secret()
        .help(Tokens);
    OAUTH_SCOPE = key("sasl.oauthbearer.scope").aliases(&[JaasOption("scope"), JaasOption("oauth.scope")]).help(Tokens);
    OAUTH_ASSERTION_FILE = key("sasl.oauthbearer.assertion.file").help(Tokens);
    OAUTH_ASSERTION_ISSUER = key("sasl.oauthbearer.assertion.claim.iss");
    STRIMZI_ASSERTION_LOCATION = Property::new(JaasOption("oauth.client.assertion.location"));
    STRIMZI_ASSERTION_TYPE = Property::new(JaasOption("oauth.client.assertion.type"));
    STRIMZI_AUDIENCE = Property::new(JaasOption("oauth.audience"));
    STRIMZI_TOKEN_LOCATION = Property::new(JaasOption("oauth.access.token.location"));
    OAUTH_EXTENSIONS = key("sasl.oauthbearer.extensions").help(Tokens);
    JAAS_EXTENSION = Property::new(JaasPrefix("extension_")).aliases(&[JaasPrefix("oauth.sasl.extension.")]);
    OAUTH_GRANT_TYPE = key("sasl.oauthbearer.grant.type");
    OAUTH_URLENCODE = key("sasl.oauthbearer.header.urlencode");
    HTTPS_CA_LOCATION = key("https.ca.location").path().help(Tokens);
    HTTPS_CA_PEM = key("https.ca.pem").secret();
    JAAS_TRUSTSTORE_LOCATION = Property::new(JaasOption("ssl.truststore.location"))
        .aliases(&[JaasOption("oauth.ssl.truststore.location")])
        .path();
    JAAS_TRUSTSTORE_PASSWORD = Property::new(JaasOption("ssl.truststore.password"))
        .aliases(&[JaasOption("oauth.ssl.truststore.password")])
        .secret();
    JAAS_TRUSTSTORE_CERTIFICATES = Property::new(JaasOption("ssl.truststore.certificates"))
        .aliases(&[JaasOption("oauth.ssl.truststore.certificates")])
        .secret();
    AWS_PROFILE_NAME = Property::new(JaasOption("awsProfileName"));
    AWS_ROLE_ARN = Property::new(JaasOption("awsRoleArn"));
    AWS_ROLE_SESSION_NAME = Property::new(JaasOption("awsRoleSessionName"));
    AWS_ROLE_EXTERNAL_ID = Property::new(JaasOption("awsRoleExternalId")).secret();
}

/// The property that `key` names when case, dots and dashes are ignored, as in Spring's `ssl.trust-store-location`.
pub fn find_relaxed(key: &str) -> Option<&'static Property> {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
    }
    let is_match = |name| matches!(name, Key(known) if letters(known).eq(letters(key)));
    PROPERTIES.iter().copied().find(|property| property.names().any(is_match))
}

/// Whether `option` is a JAAS option of one of `properties`.
pub fn has_jaas_option(properties: &[&Property], option: &str) -> bool {
    let mut names = properties.iter().flat_map(|property| property.names());
    names.any(|name| name.matches_jaas_option(option))
}

#[test]
fn no_name_is_in_two_rows() {
    let names: Vec<_> = PROPERTIES.iter().flat_map(|property| property.names()).collect();
    for (index, name) in names.iter().enumerate() {
        assert!(!names[..index].contains(name), "{name:?}");
    }
}
