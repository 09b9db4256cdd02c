//! No password, token or key is printed, at any level and in any format.

use kafka_protocol::messages::{ApiKey, SaslAuthenticateRequest, SaslAuthenticateResponse};

use crate::aws::msk;
use crate::support::secured::{
    ODD_PASSWORD, ODD_USER, PASSWORD, STORE_PASSWORD, forged_token, made, on, secured_cluster, signed_token, slot_of,
    text_of_made, trusting, with_password,
};
use crate::support::web::Web;
use crate::support::{Action, Gate, Proxy, file_with};
use crate::tokens::{grant, oidc};

/// Every password in these tests holds the first. The rest are how a JWT, an MSK token and Basic credentials begin.
const MARKS: [&str; 4] = ["hunter2", "eyJ", "aHR0cHM6", "Z2F0ZTpvaWRj"];

#[track_caller]
fn keeps_secrets(gate: &Gate, code: i32) {
    let key = text_of_made("client.key");
    for format in ["text", "json", "github"] {
        let (gate, log) = (gate.clone().env("PREFLIGHT_LOG", "trace").env("PREFLIGHT_OUTPUT", format), file_with(""));
        let mut ran = gate.env("PREFLIGHT_TERMINATION_LOG", &log).run().exits(code);
        ran.stderr += &std::fs::read_to_string(log).unwrap();
        MARKS.into_iter().chain(key.lines().nth(1).map(|line| &line[..30])).fold(ran, |ran, mark| ran.never_says(mark));
    }
}

#[test]
fn logins_that_pass_and_fail_print_no_secret() {
    for (mechanism, user, password) in [("PLAIN", "app", PASSWORD), ("SCRAM-SHA-512", ODD_USER, ODD_PASSWORD)] {
        keeps_secrets(&with_password("both", mechanism, user, password), 0);
        keeps_secrets(&with_password("both", mechanism, user, "wrong-hunter2"), 4);
    }
    keeps_secrets(&with_password("both", "PLAIN", "nobody", PASSWORD), 4);
    keeps_secrets(&trusting("mutual").env("KAFKA_SSL_KEYSTORE_KEY", text_of_made("client.pem")), 0);
    for (token, code) in [(signed_token(), 0), (forged_token(), 4)] {
        let service = Web::http(move |_, _| grant(&token, 3600));
        keeps_secrets(&oidc(&format!("{}/?key=hunter2", service.url)), code);
    }
    let (_proxy, gate) = msk();
    let gate =
        gate.env("AWS_ACCESS_KEY_ID", "ID").env("AWS_SECRET_ACCESS_KEY", "hunter2").env("AWS_SESSION_TOKEN", "hunter2");
    keeps_secrets(&gate, 0);
    keeps_secrets(&gate.env("KAFKA_BOOTSTRAP_SERVERS", crate::support::secured::address_of("login")), 4);
}

#[test]
fn a_peer_that_repeats_a_secret_is_not_cited() {
    let proxy = Proxy::on_slot(secured_cluster(), slot_of("login"), |exchange| {
        if exchange.request.key != ApiKey::SaslAuthenticate {
            return Action::Pass;
        }
        let sent = exchange.request.decoded::<SaslAuthenticateRequest>().auth_bytes;
        exchange.edit(ApiKey::SaslAuthenticate, |reply: &mut SaslAuthenticateResponse| {
            (reply.error_code, reply.error_message) = (58, Some(String::from_utf8_lossy(&sent).into_owned().into()));
        })
    });
    let service = Web::http(|_, _| grant(&signed_token(), 3600));
    for gate in [with_password("login", "PLAIN", "app", PASSWORD), oidc(&service.url)] {
        keeps_secrets(&gate.env("KAFKA_BOOTSTRAP_SERVERS", proxy.first()), 4);
    }
    let echo =
        Web::http(|request, _| (400, serde_json::json!({"error": request, "error_description": request}).to_string()));
    keeps_secrets(&oidc(&echo.url), 4);
    let (_proxy, gate) = msk();
    keeps_secrets(
        &gate.env("AWS_CONTAINER_CREDENTIALS_FULL_URI", &echo.url).env("AWS_CONTAINER_AUTHORIZATION_TOKEN", "hunter2"),
        4,
    );
}

#[test]
fn settings_errors_print_no_secret() {
    const MODULE: &str = "org.apache.kafka.common.security.plain.PlainLoginModule required";
    let base = on("both").env("KAFKA_SASL_MECHANISM", "PLAIN").env("KAFKA_SASL_USERNAME", "app");
    for (name, value) in [
        ("KAFKA_SASL_PASSWORD", "${hunter2}".to_owned()),
        ("KAFKA_SASL_PASSWORD_FILE", "hunter2.x".to_owned()),
        ("KAFKA_SASL_JAAS_CONFIG", format!("{MODULE} password=\"hunter2")),
        ("KAFKA_SASL_JAAS_CONFIG", format!("{MODULE} password=\"a\" hunter2=\"b\";")),
        ("KAFKA_SASL_JAAS_CONFIG", "hunter2 required;".to_owned()),
        ("KAFKA_SASL_MECHANISM", format!("{MODULE} password=hunter2;")),
        ("KAFKA_SSL_KEY_LOCATION", text_of_made("client.key")),
        ("KAFKA_SSL_KEY_PEM_FILE", text_of_made("client.key")),
        ("KAFKA_SSL_KEY_PEM", text_of_made("client.key").replace("END", "")),
        ("KAFKA_PROPERTIES_FILE", "sasl.password=hunter2".to_owned()),
        ("KAFKA_BOOTSTRAP_SERVERS", "SASL_SSL://app:hunter2@127.0.0.1:1".to_owned()),
    ] {
        keeps_secrets(&base.clone().env(name, value), 2);
    }
    let store = base.env("KAFKA_SSL_KEYSTORE_LOCATION", made("client.jks"));
    keeps_secrets(&store.env("KAFKA_SSL_KEYSTORE_PASSWORD", STORE_PASSWORD), 2);
    for url in ["https://gate:hunter2@127.0.0.1:1/".to_owned(), signed_token(), format!("file:{}", signed_token())] {
        keeps_secrets(&oidc(&url), 2);
    }
    for text in
        ["security.protocol=SASL_SSL\\\nsasl.password=hunter2", "sasl.password=\\uhunter2", "sasl.password hunter2"]
    {
        let file = file_with(text);
        keeps_secrets(&on("tls").without("KAFKA_SECURITY_PROTOCOL").env("KAFKA_PROPERTIES_FILE", &file), 2);
    }
}

#[test]
fn a_placeholder_is_cited_by_its_name_alone() {
    let base = Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "a");
    let base = base.env("KAFKA_SECURITY_PROTOCOL", "SASL_SSL").env("KAFKA_SASL_MECHANISM", "OAUTHBEARER");
    let token = file_with("token");
    let base = base.env("KAFKA_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL", format!("file:{}", token.display()));
    base.finds(0, &[]);
    for name in [
        "KAFKA_BOOTSTRAP_SERVERS",
        "KAFKA_SASL_OAUTHBEARER_TOKEN_ENDPOINT_URL",
        "KAFKA_SSL_CA_LOCATION",
        "KAFKA_PROPERTIES_FILE",
        "PREFLIGHT_TOPICS",
        "PREFLIGHT_TOPICS_FILE",
        "PREFLIGHT_DEFAULTS",
        "PREFLIGHT_TIMEOUT",
    ] {
        for value in [
            "${URL:-SASL_SSL://app:hunter2@localhost:9}",
            "${URL-hunter2.x",
            "${URL:-${OTHER} hunter2:x}",
            "$(URL hunter2.x)",
            "{{ URL | default \"hunter2.x\" }}",
        ] {
            let gate = base.clone().env(name, value);
            keeps_secrets(&gate, 2);
            gate.json().run().says("URL...");
        }
    }
}

#[test]
fn a_url_in_the_wrong_place_is_cited_without_its_login() {
    let base = Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "a").env("KAFKA_SECURITY_PROTOCOL", "SSL");
    for name in
        ["KAFKA_SSL_CA_LOCATION", "KAFKA_PROPERTIES_FILE", "PREFLIGHT_TOPICS", "PREFLIGHT_MODE", "PREFLIGHT_LISTEN"]
    {
        keeps_secrets(&base.clone().env(name, "https://app:hunter2@localhost:9/a.pem"), 2);
    }
}

#[test]
fn a_password_that_holds_a_separator_is_not_cited_in_pieces() {
    let base = Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "a");
    for name in ["PREFLIGHT_TOPICS", "PREFLIGHT_TOPICS_FILE"] {
        for value in
            ["https://app:hunter2:x,hunter2@localhost/a", "'https://app:hunter2:x@localhost'", "${A:-x,hunter2}"]
        {
            keeps_secrets(&base.clone().env(name, value), 2);
        }
    }
}
