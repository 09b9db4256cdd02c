//! MSK IAM, against mocks only: local credential services, and a proxy that takes any login for a real broker.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use kafka_protocol::messages::{ApiKey, SaslAuthenticateRequest, SaslAuthenticateResponse, SaslHandshakeResponse};
use serde_json::json;

use crate::support::web::Web;
use crate::support::{Gate, Proxy, file_with, gate, main_cluster};

const FAR_OFF: &str = "2099-01-01T00:00:00Z";

pub fn msk() -> (Proxy, Gate) {
    static READY: LazyLock<()> = LazyLock::new(|| main_cluster().create("msk", 3, 3));
    *READY;
    let proxy = Proxy::start(main_cluster(), |exchange| {
        exchange.edit(ApiKey::SaslHandshake, |reply: &mut SaslHandshakeResponse| reply.error_code = 0);
        exchange.edit(ApiKey::SaslAuthenticate, |reply: &mut SaslAuthenticateResponse| reply.error_code = 0)
    });
    let gate = gate(proxy.first(), "msk").env("KAFKA_SECURITY_PROTOCOL", "SASL_PLAINTEXT");
    (proxy, gate.env("KAFKA_SASL_MECHANISM", "AWS_MSK_IAM").env("AWS_REGION", "eu-west-1"))
}

/// Checks whose credentials signed the URL in the latest token.
#[track_caller]
pub fn assert_signed_by(proxy: &Proxy, key_id: &str) -> String {
    let login = proxy.requests().into_iter().rfind(|request| request.key == ApiKey::SaslAuthenticate).unwrap();
    let message = login.decoded::<SaslAuthenticateRequest>().auth_bytes;
    let token = message.strip_prefix(b"n,,\x01auth=Bearer ").unwrap().strip_suffix(b"\x01\x01").unwrap();
    let url = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(token).unwrap()).unwrap();
    assert!(url.starts_with("https://kafka.eu-west-1.amazonaws.com/?"), "{url}");
    assert!(url.contains(&format!("X-Amz-Credential={key_id}%2F")), "{url}");
    url
}

pub fn temporary(key_id: &str) -> (u16, String) {
    let keys =
        json!({"Code": "Success", "AccessKeyId": key_id, "SecretAccessKey": "s", "Token": "t", "Expiration": FAR_OFF});
    (200, keys.to_string())
}

#[test]
fn variables_come_before_a_profile_unless_the_jaas_line_names_one() {
    let (proxy, gate) = msk();
    let profiles = file_with(
        "[default]\naws_access_key_id=USUAL\naws_secret_access_key=s\n[ops]\naws_access_key_id=OPS\n\
         aws_secret_access_key=s\n[sso]\nsso_session=work\n",
    );
    let gate = gate.env("AWS_SHARED_CREDENTIALS_FILE", &profiles);
    gate.finds(0, &[]);
    assert_signed_by(&proxy, "USUAL");
    gate.clone().env("AWS_PROFILE", "sso").finds(4, &["login"]).says("sso_session, which is not supported");
    gate.clone().env("AWS_CONFIG_FILE", "/").finds(4, &["login"]).says("the AWS profile").says("cannot be read");
    gate.clone().env("AWS_PROFILE", "absent").finds(4, &["login"]).says("has no keys");

    let gate =
        gate.env("AWS_ACCESS_KEY_ID", "VARIABLE").env("AWS_SECRET_ACCESS_KEY", "s").env("AWS_SESSION_TOKEN", "a+b");
    gate.finds(0, &[]);
    assert!(assert_signed_by(&proxy, "VARIABLE").contains("X-Amz-Security-Token=a%2Bb"));
    let line = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required awsProfileName=\"ops\";";
    let gate = gate.env("KAFKA_SASL_MECHANISM", "OAUTHBEARER").env("KAFKA_SASL_JAAS_CONFIG", line);
    let handler = "software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler";
    gate.env("KAFKA_SASL_LOGIN_CALLBACK_HANDLER_CLASS", handler).finds(0, &[]);
    assert_signed_by(&proxy, "OPS");
}

#[test]
fn a_web_identity_is_exchanged_and_its_failure_is_not_passed_over() {
    let sts = Web::http(|request, _| match request.contains("WebIdentityToken=good") {
        true => (
            200,
            format!(
                "<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>\
             <AccessKeyId>ROLE</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>\
             <Expiration>{FAR_OFF}</Expiration></Credentials></AssumeRoleWithWebIdentityResult>\
             </AssumeRoleWithWebIdentityResponse>"
            ),
        ),
        false => {
            (403, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>no</Message></Error></ErrorResponse>".into())
        }
    });
    let (container, (proxy, gate)) = (Web::http(|_, _| temporary("NODE")), msk());
    let gate = gate.env("AWS_ENDPOINT_URL_STS", &sts.url).env("AWS_ROLE_ARN", "arn:aws:iam::1:role/x");
    let gate = gate.env("AWS_CONTAINER_CREDENTIALS_FULL_URI", &container.url);
    gate.clone().env("AWS_WEB_IDENTITY_TOKEN_FILE", &file_with("good\n")).finds(0, &[]);
    assert_signed_by(&proxy, "ROLE");
    gate.env("AWS_WEB_IDENTITY_TOKEN_FILE", &file_with("bad")).finds(4, &["login"]).says("HTTP 403 AccessDenied");
    assert_eq!((sts.requests().len(), container.requests().len()), (2, 0));
}

#[test]
fn a_container_endpoint_is_waited_for() {
    let container = Web::http(|_, earlier| if earlier == 0 { (500, String::new()) } else { temporary("TASK") });
    let (proxy, gate) = msk();
    let gate = gate.env("AWS_CONTAINER_CREDENTIALS_FULL_URI", &container.url);
    gate.env("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", &file_with("pass\n")).finds(0, &[]);
    assert_signed_by(&proxy, "TASK");
    assert!(container.requests().len() == 2 && container.requests()[1].contains("authorization: pass\r\n"));
}

#[test]
fn the_instance_is_the_last_source() {
    let (proxy, gate) = msk();
    gate.finds(4, &["login"]).says("no variable, web identity, profile, container or instance");
    gate.clone().without("AWS_REGION").refuses("AWS_REGION", "is not set");
    let instance = Web::http(|request, _| match request.split(' ').nth(1).unwrap() {
        "/latest/api/token" => (200, "session".to_owned()),
        "/latest/meta-data/iam/security-credentials/" => (200, "node".to_owned()),
        _ => temporary("INSTANCE"),
    });
    gate.env("AWS_EC2_METADATA_SERVICE_ENDPOINT", &instance.url).without("AWS_EC2_METADATA_DISABLED").finds(0, &[]);
    assert_signed_by(&proxy, "INSTANCE");
}

#[test]
fn too_many_connects_is_waited_out_with_the_same_token() {
    let proxy = Proxy::start(main_cluster(), |exchange| {
        exchange.edit(ApiKey::SaslHandshake, |reply: &mut SaslHandshakeResponse| reply.error_code = 0);
        exchange.edit(ApiKey::SaslAuthenticate, |reply: &mut SaslAuthenticateResponse| {
            reply.error_code = 58;
            reply.error_message = Some("[1f0c]: Too many connects".into());
        })
    });
    let container = Web::http(|_, _| temporary("TASK"));
    let (_, gate) = msk();
    let gate = gate.env("KAFKA_BOOTSTRAP_SERVERS", proxy.first()).env("PREFLIGHT_TIMEOUT", "6s");
    gate.env("AWS_CONTAINER_CREDENTIALS_FULL_URI", &container.url).finds(3, &["unreachable"]).says("Too many connects");
    assert!((2..=6).contains(&proxy.connections()), "{} connections", proxy.connections());
    assert_eq!(container.requests().len(), 1);
}
