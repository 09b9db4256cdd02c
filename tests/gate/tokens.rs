//! OAUTHBEARER, against a broker that verifies each token's signature.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kafka_protocol::messages::{ApiKey, SaslAuthenticateRequest};
use serde_json::json;

use crate::support::secured::{forged_token, made, on, secured_cluster, signed_token, slot_of};
use crate::support::servers::Server;
use crate::support::web::Web;
use crate::support::{Action, Gate, Proxy, file_with};

const URL: &str = "KAFKA_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL";

fn bearer(url: &str) -> Gate {
    on("login").env("KAFKA_SASL_MECHANISM", "OAUTHBEARER").env(URL, url)
}

pub fn oidc(url: &str) -> Gate {
    bearer(url)
        .env("KAFKA_SASL_OAUTHBEARER_CLIENT_ID", "gate")
        .env("KAFKA_SASL_OAUTHBEARER_CLIENT_SECRET", "oidc-hunter2")
}

pub fn grant(token: &str, seconds: u64) -> (u16, String) {
    (200, json!({"access_token": token, "expires_in": seconds}).to_string())
}

#[test]
fn a_mounted_token_is_read_again_after_a_refusal() {
    let file = file_with(forged_token());
    let gate = bearer(&format!("file://{}", file.display()));
    gate.finds(4, &["login"]).says("invalid_token");
    let running = gate.env("PREFLIGHT_GRACE", "100s").spawn().logs("OAUTHBEARER was refused");
    std::fs::write(&file, signed_token() + "\n").unwrap();
    running.finish().exits(0);
    bearer("file:/nowhere/token.jwt").refuses(URL, "cannot be read");
}

#[test]
fn one_token_serves_every_connection() {
    let service = Web::http(|_, _| grant(&signed_token(), 3600));
    let proxy = Proxy::on_slot(secured_cluster(), slot_of("login"), |_| Action::Pass);
    let gate = oidc(&format!("{}/token?tenant=a", service.url)).env("KAFKA_SASL_OAUTHBEARER_SCOPE", "kafka read");
    let gate = gate.env("KAFKA_SASL_OAUTHBEARER_EXTENSIONS", "logicalCluster=lkc-1,identityPoolId=pool-2");
    gate.env("KAFKA_BOOTSTRAP_SERVERS", format!("{},{}", proxy.address(1), proxy.address(2))).finds(0, &[]);

    let [request] = &service.requests()[..] else { panic!("{:?}", service.requests()) };
    assert!(request.starts_with("POST /token?tenant=a HTTP/1.1\r\n"), "{request}");
    assert!(request.contains(&format!("Basic {}", BASE64_STANDARD.encode("gate:oidc-hunter2"))), "{request}");
    assert!(request.ends_with("grant_type=client_credentials&scope=kafka%20read"), "{request}");
    let logins: Vec<_> = proxy.requests().into_iter().filter(|one| one.key == ApiKey::SaslAuthenticate).collect();
    assert!(logins.len() >= 2);
    let message = logins[0].decoded::<SaslAuthenticateRequest>().auth_bytes;
    assert!(message.ends_with(b"\x01logicalCluster=lkc-1\x01identityPoolId=pool-2\x01\x01"));
}

#[test]
fn a_token_that_has_expired_or_was_refused_is_renewed() {
    let fleeting = Web::http(|_, _| grant(&signed_token(), 0));
    oidc(&fleeting.url).finds(0, &[]);
    assert_eq!(fleeting.requests().len(), 2);
    let mended = Web::http(|_, earlier| grant(&if earlier == 0 { forged_token() } else { signed_token() }, 3600));
    oidc(&mended.url).env("PREFLIGHT_GRACE", "100s").finds(0, &[]);
    assert_eq!(mended.requests().len(), 2);
}

#[test]
fn the_same_settings_are_read_as_jaas_options_and_the_service_may_have_its_own_ca() {
    let service = Web::https(|_, _| grant(&signed_token(), 3600));
    oidc(&service.url).finds(4, &["tls"]).says("no token from").says("not from a trusted CA");
    oidc(&service.url).env("KAFKA_HTTPS_CA_LOCATION", made("ca.crt")).finds(0, &[]);
    let line = format!(
        "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required clientId='gate' \
         clientSecret='x' scope='s' extension_logicalCluster='lkc-1' ssl.truststore.location='{}';",
        made("trust.jks")
    );
    let handler = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginCallbackHandler";
    let gate = bearer(&service.url).env("KAFKA_SASL_LOGIN_CALLBACK_HANDLER_CLASS", handler);
    gate.env("KAFKA_SASL_JAAS_CONFIG", line).finds(0, &[]);
    assert!(service.requests().last().unwrap().ends_with("&scope=s"));
}

#[test]
fn a_busy_service_is_waited_for_and_a_refusal_is_not() {
    let busy = Web::http(|_, earlier| if earlier < 3 { (503, String::new()) } else { grant(&signed_token(), 3600) });
    oidc(&busy.url).finds(0, &[]);
    let refusing = Web::http(|_, _| (401, json!({"error": "invalid_client"}).to_string()));
    oidc(&refusing.url).finds(4, &["login"]).says("HTTP 401 invalid_client");
    let senseless = Web::http(|_, _| (200, "<html>".to_owned()));
    oidc(&senseless.url).finds(4, &["login"]).says("no access_token");
}

#[test]
fn a_service_that_stalls_falls_under_the_timeouts() {
    let silent = Server::silent();
    let gate = oidc(&format!("http://{}", silent.address)).env("PREFLIGHT_TIMEOUT", "5s");
    gate.capped(48)
        .finds(3, &["unreachable"])
        .says(&format!("no token from {}: no answer to the HTTP request", silent.address));
}
