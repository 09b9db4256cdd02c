//! Client assertions, Strimzi's options, assumed AWS roles and the HTTP proxy. Every token service is a local mock.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kafka_protocol::messages::{ApiKey, SaslAuthenticateRequest};
use serde_json::json;

use crate::aws::{assert_signed_by, msk, temporary};
use crate::support::secured::{forged_token, made, on, secured_cluster, signed_token, slot_of, text_of_made};
use crate::support::servers::{ClosedPort, Server};
use crate::support::web::Web;
use crate::support::{Action, Gate, Proxy, file_with};
use crate::tokens::{grant, oidc};

const JAAS: &str = "KAFKA_SASL_JAAS_CONFIG";
const ASSERTION_FILE: &str = "KAFKA_SASL_OAUTHBEARER_ASSERTION_FILE";
const HTTP_PROXY: &str = "PREFLIGHT_HTTP_PROXY";
const ROLES: &str = "arn:aws:iam::123456789012:role";

fn with_options(options: &str) -> Gate {
    let line = format!("org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required {options};");
    on("login").env("KAFKA_SASL_MECHANISM", "OAUTHBEARER").env(JAAS, line)
}

#[track_caller]
fn assert_holds(request: &str, parts: &[&str]) {
    for part in parts {
        assert!(request.contains(part), "no {part} in {request}");
    }
}

fn basic(login: &str) -> String {
    format!("authorization: Basic {}\r\n", BASE64_STANDARD.encode(login))
}

#[test]
fn an_assertion_wins_over_a_secret_and_is_read_for_each_request() {
    let file = file_with("first.jwt\n");
    let path = file.to_path_buf();
    let service = Web::http(move |request, _| {
        std::fs::write(&path, "second.jwt").unwrap();
        let token = if request.contains("client_assertion=second.jwt&") { signed_token() } else { forged_token() };
        grant(&token, 3600)
    });
    let gate = oidc(&service.url).env(ASSERTION_FILE, &file).env("KAFKA_SASL_OAUTHBEARER_SCOPE", "api://a/.default");
    gate.clone().env("PREFLIGHT_GRACE", "100s").finds(0, &[]).never_says(".jwt");
    let [first, second] = &service.requests()[..] else { panic!("{:?}", service.requests()) };
    assert_holds(first, &["client_assertion=first.jwt&", "client_id=gate&", "scope=api%3A%2F%2Fa%2F.default"]);
    assert_holds(second, &["client_assertion_type=urn%3Aietf%3Aparams%3Aoauth%3Aclient-assertion-type%3Ajwt-bearer"]);
    assert!(!second.contains("authorization") && !second.contains("hunter2"), "{second}");

    gate.env(ASSERTION_FILE, "/nowhere/token").refuses(ASSERTION_FILE, "cannot be read");
    let issuer = "KAFKA_SASL_OAUTHBEARER_ASSERTION_CLAIM_ISS";
    oidc(&service.url).env(issuer, "app").refuses(issuer, "signed by the client");
}

#[test]
fn the_options_of_strimzi_are_used_or_ignored() {
    let service = Web::https(|_, _| grant(&signed_token(), 3600));
    let assertion = file_with("pod.jwt");
    let options = format!(
        "oauth.token.endpoint.uri='{}' oauth.client.id='app' oauth.client.assertion.location='{}' \
         oauth.audience='kafka cluster' oauth.sasl.extension.pool='a' oauth.ssl.truststore.certificates='{}' \
         oauth.ssl.truststore.type='PEM' oauth.read.timeout.seconds='5' oauth.username.claim='sub' ssl.protocol='TLS'",
        service.url,
        assertion.display(),
        text_of_made("ca.crt").replace('\n', "\\n")
    );
    let proxy = Proxy::on_slot(secured_cluster(), slot_of("login"), |_| Action::Pass);
    with_options(&options).env("KAFKA_BOOTSTRAP_SERVERS", proxy.first()).finds(0, &[]);
    assert_holds(&service.requests()[0], &["client_assertion=pod.jwt&", "&audience=kafka%20cluster"]);
    assert!(first_login(&proxy).ends_with("\x01pool=a\x01\x01"));

    let token = file_with(signed_token());
    with_options(&format!("oauth.access.token.location='{}'", token.display())).finds(0, &[]);
    with_options(&format!("{options} oauth.refresh.token='x'")).refuses(JAAS, "`oauth.refresh.token` is not supported");
}

fn first_login(proxy: &Proxy) -> String {
    let login = proxy.requests().into_iter().find(|request| request.key == ApiKey::SaslAuthenticate).unwrap();
    String::from_utf8(login.decoded::<SaslAuthenticateRequest>().auth_bytes.to_vec()).unwrap()
}

#[test]
fn an_escaped_comma_stays_in_its_extension() {
    let service = Web::http(|_, _| grant(&signed_token(), 3600));
    let proxy = Proxy::on_slot(secured_cluster(), slot_of("login"), |_| Action::Pass);
    let gate = oidc(&service.url).env("KAFKA_SASL_OAUTHBEARER_EXTENSIONS", r"identityPoolId=a\,b,cluster=c");
    gate.env("KAFKA_BOOTSTRAP_SERVERS", proxy.first()).finds(0, &[]);
    assert!(first_login(&proxy).ends_with("\x01identityPoolId=a,b\x01cluster=c\x01\x01"));
}

#[test]
fn the_secret_and_the_scope_are_sent_as_each_client_sends_them() {
    let service = Web::http(|_, _| grant(&signed_token(), 3600));
    let sends = |gate: Gate, login: &str, scope: &str| {
        gate.env("KAFKA_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL", &service.url).finds(0, &[]);
        let request = service.requests().pop().unwrap();
        assert!(request.contains(&basic(login)) && request.ends_with(&format!("&scope={scope}")), "{request}");
    };
    let java = with_options(r"clientId='app' clientSecret='a+b\n' scope='x%2Fy'");
    sends(java.clone(), "app:a+b", "x%2Fy");
    sends(java.env("KAFKA_SASL_OAUTHBEARER_HEADER_URLENCODE", "true"), "app:a%2Bb", "x%252Fy");
    sends(with_options(r"oauth.client.id='app' oauth.client.secret='a+b\n' oauth.scope='x/y'"), "app:a+b\n", "x%2Fy");
    let librdkafka = oidc(&service.url).env("KAFKA_SASL_OAUTHBEARER_CLIENT_SECRET", "a+b\n");
    sends(librdkafka.env("KAFKA_SASL_OAUTHBEARER_SCOPE", "x%2Fy"), "gate:a+b\n", "x%2Fy");
}

#[test]
fn only_java_takes_an_id_token() {
    let service = Web::http(|_, _| (200, json!({"id_token": signed_token()}).to_string()));
    let java = with_options("clientId='app' clientSecret='hunter2'");
    java.env("KAFKA_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL", &service.url).finds(0, &[]);
    oidc(&service.url).finds(4, &["login"]).says("no access_token");
}

/// An HTTP proxy that leads to one mock, whatever it is asked for, and wants the login `user:p@ss`.
struct Tunnel {
    server: Server,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Tunnel {
    fn to(service: &Web) -> Self {
        let target = service.url.split_once("://").unwrap().1.to_owned();
        let requests = Arc::<Mutex<Vec<String>>>::default();
        let seen = requests.clone();
        let server = Server::start(move |client| {
            let _ = Self::serve(&client, &target, &seen);
        });
        Self { server, requests }
    }

    fn serve(mut client: &TcpStream, target: &str, seen: &Mutex<Vec<String>>) -> io::Result<()> {
        let mut reader = BufReader::new(client);
        let mut request = String::new();
        while reader.read_line(&mut request)? > 2 {}
        seen.lock().unwrap().push(request.clone());
        if !request.contains(&format!("proxy-{}", basic("user:p@ss"))) {
            return client.write_all(b"HTTP/1.1 407 -\r\nContent-Length: 0\r\n\r\n");
        }
        let service = TcpStream::connect(target)?;
        client.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n")?;
        std::thread::scope(|scope| {
            scope.spawn(|| io::copy(&mut &service, &mut client));
            io::copy(&mut reader, &mut &service)?;
            service.shutdown(Shutdown::Both)
        })
    }

    fn url(&self, password: &str) -> String {
        format!("http://user:{password}@{}", self.server.address)
    }
}

#[test]
fn only_an_https_token_service_is_reached_through_the_proxy() {
    let service = Web::https(|_, _| grant(&signed_token(), 3600));
    let tunnel = Tunnel::to(&service);
    let closed = ClosedPort::new();
    let gate = oidc(&format!("https://{}", closed.address)).env("KAFKA_HTTPS_CA_LOCATION", made("ca.crt"));
    gate.clone().env(HTTP_PROXY, tunnel.url("p%40ss")).finds(0, &[]);
    assert!(tunnel.requests.lock().unwrap()[0].starts_with(&format!("CONNECT {} HTTP/1.1\r\n", closed.address)));
    assert!(!service.requests()[0].contains("proxy-authorization"));
    let refused = gate.clone().env(HTTP_PROXY, tunnel.url("hunter3")).finds(4, &["login"]);
    refused.says("the proxy answered HTTP 407").never_says("hunter3");
    for url in ["socks5://user:hunter3@127.0.0.1:9", "http://user:hunter3/x@127.0.0.1:9", "127.0.0.1:9"] {
        gate.clone().env(HTTP_PROXY, url).refuses(HTTP_PROXY, "is not http://HOST:PORT").never_says("hunter3");
    }

    let earlier = tunnel.server.connections();
    let ignoring = gate.env("HTTPS_PROXY", tunnel.url("p%40ss")).once();
    ignoring.finds(3, &["unreachable"]).says("HTTPS_PROXY is not used; set PREFLIGHT_HTTP_PROXY");
    let plain = Web::http(|_, _| grant(&signed_token(), 3600));
    oidc(&plain.url).env(HTTP_PROXY, tunnel.url("p%40ss")).finds(0, &[]);
    assert_eq!(tunnel.server.connections(), earlier);
}

/// The key id that `sts` gives for a role.
fn key_of(role: &str) -> String {
    format!("{role:X<20}")
}

/// Answers as STS does. It grants every role but `denied`.
fn sts(request: &str, _: usize) -> (u16, String) {
    let role = request.split_once("role%2F").unwrap().1.split('&').next().unwrap();
    if role == "denied" {
        let error = "<ErrorResponse><Error><Code>AccessDenied</Code><Message>no</Message></Error></ErrorResponse>";
        return (403, error.to_owned());
    }
    let action = request.split_once("Action=").unwrap().1.split('&').next().unwrap();
    let keys = format!(
        "<AccessKeyId>{}</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>\
         <Expiration>2099-01-01T00:00:00Z</Expiration>",
        key_of(role)
    );
    let result = format!("<{action}Result><Credentials>{keys}</Credentials></{action}Result>");
    (200, format!("<{action}Response>{result}</{action}Response>"))
}

/// A gate for MSK whose only STS is `service`.
fn msk_with(service: &Web) -> (Proxy, Gate) {
    let (proxy, gate) = msk();
    (proxy, gate.env("AWS_ENDPOINT_URL_STS", &service.url))
}

fn assuming(role: &str, options: &str) -> String {
    format!("software.amazon.msk.auth.iam.IAMLoginModule required awsRoleArn='{ROLES}/{role}' {options};")
}

#[test]
fn the_role_in_the_jaas_line_is_assumed_and_its_denial_is_not_passed_over() {
    let service = Web::http(sts);
    let (proxy, gate) = msk_with(&service);
    let gate = gate.env("AWS_ACCESS_KEY_ID", "POD").env("AWS_SECRET_ACCESS_KEY", "s").env("AWS_SESSION_TOKEN", "pod");
    gate.clone().env(JAAS, assuming("orders", "awsRoleExternalId='shop' awsStsRegion='us-east-1'")).finds(0, &[]);
    assert_signed_by(&proxy, &key_of("orders"));
    let signed = ["Credential=POD/", "/eu-west-1/sts/aws4_request", "x-amz-security-token: pod\r\n"];
    assert_holds(&service.requests()[0], &signed);
    assert_holds(&service.requests()[0], &["RoleSessionName=aws-msk-iam-auth", "ExternalId=shop"]);
    gate.env(JAAS, assuming("denied", "")).finds(4, &["login"]).says("AWS STS").says("HTTP 403 AccessDenied");
}

#[test]
fn the_role_of_a_profile_is_assumed_with_its_source() {
    let service = Web::http(sts);
    let container = Web::http(|_, _| temporary("TASK"));
    let token = file_with("pod.jwt");
    let profiles = file_with(format!(
        "[keys]\naws_access_key_id=KEYS\naws_secret_access_key=s\n\
         [inner]\nrole_arn={ROLES}/inner\nsource_profile=keys\n\
         [outer]\nrole_arn={ROLES}/outer\nsource_profile=inner\nrole_session_name=shop\n\
         [task]\nrole_arn={ROLES}/task\ncredential_source=EcsContainer\n\
         [web]\nrole_arn={ROLES}/web\nweb_identity_token_file={}\n\
         [ping]\nrole_arn={ROLES}/ping\nsource_profile=pong\n[pong]\nrole_arn={ROLES}/pong\nsource_profile=ping\n\
         [orphan]\nrole_arn={ROLES}/orphan\nsource_profile=absent\n[alone]\nrole_arn={ROLES}/alone\n",
        token.display()
    ));
    let (proxy, gate) = msk_with(&service);
    let gate = gate.env("AWS_SHARED_CREDENTIALS_FILE", &profiles);
    let gate = gate.env("AWS_CONTAINER_CREDENTIALS_FULL_URI", &container.url);
    for profile in ["outer", "task", "web"] {
        gate.clone().env("AWS_PROFILE", profile).finds(0, &[]);
        assert_signed_by(&proxy, &key_of(profile));
    }
    for (profile, cause) in [("ping", "form a loop"), ("orphan", "has no keys"), ("alone", "needs exactly one of")] {
        gate.clone().env("AWS_PROFILE", profile).finds(4, &["login"]).says(cause);
    }
    let [inner, outer, task, web] = &service.requests()[..] else { panic!("{:?}", service.requests()) };
    assert_holds(inner, &["Credential=KEYS/"]);
    assert_holds(outer, &[&format!("Credential={}/", key_of("inner")), "RoleSessionName=shop"]);
    assert_holds(task, &["Credential=TASK/"]);
    assert_holds(web, &["WebIdentityToken=pod.jwt"]);
}

#[test]
fn sts_is_reached_through_the_proxy_and_the_container_is_not() {
    let service = Web::https(sts);
    let container = Web::https(|_, _| temporary("TASK"));
    let tunnel = Tunnel::to(&service);
    let (proxy, gate) = msk_with(&service);
    let gate = gate.env("AWS_CONTAINER_CREDENTIALS_FULL_URI", &container.url).env("SSL_CERT_FILE", made("ca.crt"));
    gate.env(JAAS, assuming("orders", "")).env(HTTP_PROXY, tunnel.url("p%40ss")).finds(0, &[]);
    assert_signed_by(&proxy, &key_of("orders"));
    assert_eq!((tunnel.server.connections(), container.requests().len()), (1, 1));
}

#[test]
fn an_instance_may_answer_only_imds_v1_and_a_silent_one_names_the_hop_limit() {
    let instance = Web::http(|request, _| match request.split(' ').nth(1).unwrap() {
        "/latest/api/token" => (405, String::new()),
        "/latest/meta-data/iam/security-credentials/" => (200, "node".to_owned()),
        _ => temporary("INSTANCE"),
    });
    let (proxy, gate) = msk();
    let gate = gate.env("AWS_EC2_METADATA_SERVICE_ENDPOINT", &instance.url).without("AWS_EC2_METADATA_DISABLED");
    gate.finds(0, &[]);
    assert_signed_by(&proxy, "INSTANCE");
    gate.clone().env("AWS_EC2_METADATA_V1_DISABLED", "true").finds(4, &["login"]).says("HTTP 405");

    let silent = Server::silent();
    let gate = gate.env("AWS_EC2_METADATA_SERVICE_ENDPOINT", format!("http://{}", silent.address));
    gate.env("PREFLIGHT_TIMEOUT", "5s").finds(3, &["unreachable"]).says("hop limit of 2 or more");
}

#[test]
fn an_msk_login_is_not_stopped_by_a_jvms_file_that_is_absent() {
    let gate = Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "a").env("AWS_REGION", "eu-west-1");
    let gate = gate.env("KAFKA_SECURITY_PROTOCOL", "SASL_SSL").env("KAFKA_SASL_MECHANISM", "AWS_MSK_IAM");
    let gate = gate.env("KAFKA_OPTS", "-Djava.security.auth.login.config=/absent/jaas.conf");
    gate.finds(0, &[]).says("a profile or a role in it was not used");
}
