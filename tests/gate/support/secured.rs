//! A real cluster with an authorizer and a listener for each kind of certificate and login.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::time::UNIX_EPOCH;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ring::rsa::{KeyPair, PublicKeyComponents};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::json;

use super::{Gate, Kafka, file_with, gate, output_of, project_file};

pub const STORE_PASSWORD: &str = "store-hunter2";
/// Of `app` and `reader`, for PLAIN.
pub const PASSWORD: &str = "plain-hunter2";
pub const ODD_USER: &str = "svc=a,b";
pub const ODD_PASSWORD: &str = r#"hunter2,="\$; é"#;

/// Each listener's name, protocol, advertised host and certificate.
const LISTENERS: [(&str, &str, &str, &str); 11] = [
    ("tls", "SSL", "127.0.0.1", "broker"),
    ("mutual", "SSL", "localhost", "broker"),
    ("mutual12", "SSL", "localhost", "broker"),
    ("login", "SASL_PLAINTEXT", "127.0.0.1", ""),
    ("both", "SASL_SSL", "localhost", "broker"),
    ("misnamed", "SSL", "localhost", "misnamed"),
    ("expired", "SSL", "localhost", "expired"),
    ("common", "SSL", "localhost", "common"),
    ("first", "SSL", "localhost", "first"),
    ("remote", "SSL", "localhost", "remote"),
    ("alone", "SSL", "localhost", "alone"),
];

/// One of the files that `make-certificates` makes.
pub fn made(name: &str) -> String {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("certificates");
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        output_of(
            Command::new(project_file("tests/gate/support/make-certificates")).arg(STORE_PASSWORD).current_dir(&folder),
        );
        folder
    });
    FOLDER.join(name).display().to_string()
}

pub fn text_of_made(name: &str) -> String {
    std::fs::read_to_string(made(name)).unwrap()
}

/// Two brokers and the topic `safe`, which has a leader on each.
pub fn secured_cluster() -> &'static Kafka {
    static CLUSTER: LazyLock<Kafka> = LazyLock::new(|| {
        let options = options();
        let kafka = Kafka::start(&options.iter().map(String::as_str).collect::<Vec<_>>());
        kafka.create("safe", 2, 2);
        for mechanism in ["SCRAM-SHA-256", "SCRAM-SHA-512"] {
            kafka.add_scram_user(ODD_USER, mechanism, ODD_PASSWORD);
        }
        let login = gate(&address_on(&kafka, "login"), "safe").env("KAFKA_SECURITY_PROTOCOL", "SASL_PLAINTEXT");
        login.logging_in("SCRAM-SHA-512", ODD_USER, ODD_PASSWORD).env("PREFLIGHT_GRACE", "60s").run().exits(0);
        kafka
    });
    &CLUSTER
}

fn options() -> Vec<String> {
    const SECURITY: &str = "org.apache.kafka.common.security";
    let key = signer();
    let PublicKeyComponents::<Vec<u8>> { n, e } = key.public().into();
    let keys =
        json!({"keys": [{"kty": "RSA", "kid": "test", "alg": "RS256", "n": BASE64.encode(n), "e": BASE64.encode(e)}]});
    std::fs::write(made("keys.json"), keys.to_string()).unwrap();
    let keys_url = format!("file:{}", made("keys.json"));

    let users =
        ["app", "reader", "nobody", "newcomer", "smoker"].map(|user| format!("user_{user}=\"{PASSWORD}\"")).join(" ");
    let odd = java_escaped(&format!("user_odd=\"{}\"", jaas_escaped(ODD_PASSWORD)));
    let mut properties = vec![
        "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer".to_owned(),
        format!("super.users=User:ANONYMOUS;User:app;User:odd;User:late;User:{ODD_USER};User:CN=client,O=test"),
        "offsets.topic.replication.factor=1".to_owned(),
        "ssl.keystore.type=PEM".to_owned(),
        "ssl.truststore.type=PEM".to_owned(),
        format!("ssl.truststore.location={}", made("ca.crt")),
        "listener.name.mutual.ssl.client.auth=required".to_owned(),
        "listener.name.mutual12.ssl.client.auth=required".to_owned(),
        "listener.name.mutual12.ssl.enabled.protocols=TLSv1.2".to_owned(),
        "listener.name.login.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER".to_owned(),
        "listener.name.both.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512".to_owned(),
        format!(
            "listener.name.login.oauthbearer.sasl.jaas.config={SECURITY}.oauthbearer.OAuthBearerLoginModule required;"
        ),
        format!(
            "listener.name.login.oauthbearer.sasl.server.callback.handler.class={SECURITY}.oauthbearer.OAuthBearerValidatorCallbackHandler"
        ),
        format!("sasl.oauthbearer.jwks.endpoint.url={keys_url}"),
        "sasl.oauthbearer.expected.audience=kafka".to_owned(),
        "sasl.oauthbearer.expected.issuer=tests".to_owned(),
    ];
    for listener in ["login", "both"] {
        let module =
            |mechanism, line| format!("listener.name.{listener}.{mechanism}.sasl.jaas.config={SECURITY}.{line};");
        properties.push(module("plain", format!("plain.PlainLoginModule required {users} {odd}")));
        properties.extend(
            ["scram-sha-256", "scram-sha-512"].map(|name| module(name, "scram.ScramLoginModule required".into())),
        );
    }
    let mut options = vec!["--brokers".into(), "2".into(), "--jvm".into()];
    options.push(format!("-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={keys_url}"));
    for (name, protocol, host, certificate) in LISTENERS {
        options.extend(["--listener".to_owned(), format!("{}:{protocol}:{host}", name.to_uppercase())]);
        if !certificate.is_empty() {
            properties
                .push(format!("listener.name.{name}.ssl.keystore.location={}", made(&format!("{certificate}.pem"))));
        }
    }
    options.extend(properties.into_iter().flat_map(|property| ["--set".to_owned(), property]));
    options
}

pub fn jaas_escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"")
}

pub fn java_escaped(text: &str) -> String {
    text.replace('\\', r"\\").replace('é', r"\u00e9")
}

impl Kafka {
    pub fn add_scram_user(&self, user: &str, mechanism: &str, password: &str) {
        let file = file_with(format!("{mechanism}=password={}", java_escaped(password)));
        let file = file.display();
        self.tool("configs", &format!("--alter --entity-type users --entity-name {user} --add-config-file {file}"));
    }
}

pub fn slot_of(listener: &str) -> u16 {
    LISTENERS.iter().zip(1..).find(|((name, ..), _)| *name == listener).unwrap().1
}

/// Of broker 1.
pub fn address_of(listener: &str) -> String {
    address_on(secured_cluster(), listener)
}

fn address_on(kafka: &Kafka, listener: &str) -> String {
    let slot = slot_of(listener);
    format!("{}:{}", LISTENERS[usize::from(slot) - 1].2, kafka.port(1, slot))
}

/// A gate for `safe` with the listener's protocol and no trust, key or login yet.
pub fn on(listener: &str) -> Gate {
    gate(&address_of(listener), "safe").env("KAFKA_SECURITY_PROTOCOL", LISTENERS[usize::from(slot_of(listener)) - 1].1)
}

pub fn trusting(listener: &str) -> Gate {
    on(listener).env("KAFKA_SSL_CA_LOCATION", made("ca.crt"))
}

pub fn with_password(listener: &str, mechanism: &str, user: &str, password: &str) -> Gate {
    trusting(listener).logging_in(mechanism, user, password)
}

impl Gate {
    pub fn logging_in(self, mechanism: &str, user: &str, password: &str) -> Self {
        self.env("KAFKA_SASL_MECHANISM", mechanism)
            .env("KAFKA_SASL_USERNAME", user)
            .env("KAFKA_SASL_PASSWORD", password)
    }
}

fn signer() -> KeyPair {
    KeyPair::from_pkcs8(PrivatePkcs8KeyDer::from_pem_file(made("signer.key")).unwrap().secret_pkcs8_der()).unwrap()
}

/// A JWT for `app` that the brokers verify.
pub fn signed_token() -> String {
    let now = UNIX_EPOCH.elapsed().unwrap().as_secs();
    let claims = json!({"sub": "app", "aud": "kafka", "iss": "tests", "iat": now, "exp": now + 3600});
    let signed = [json!({"alg": "RS256", "kid": "test"}), claims].map(|part| BASE64.encode(part.to_string())).join(".");
    let (mut signature, random) = ([0; 256], ring::rand::SystemRandom::new());
    signer().sign(&ring::signature::RSA_PKCS1_SHA256, &random, signed.as_bytes(), &mut signature).unwrap();
    format!("{signed}.{}", BASE64.encode(signature))
}

/// The claims of a good token under the signature of another.
pub fn forged_token() -> String {
    let token = signed_token();
    format!("{}.{}", token.rsplit_once('.').unwrap().0, BASE64.encode([7; 256]))
}
