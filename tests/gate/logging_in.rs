//! PLAIN and SCRAM, from variables, files and JAAS lines.

use std::process::Command;

use kafka_protocol::messages::{ApiKey, SaslAuthenticateResponse};

use crate::support::secured::{
    ODD_PASSWORD, ODD_USER, PASSWORD, address_of, jaas_escaped, java_escaped, made, on, secured_cluster, slot_of,
    with_password,
};
use crate::support::servers::Server;
use crate::support::{Proxy, file_with, gate, output_of};

const MODULE: &str = "org.apache.kafka.common.security.scram.ScramLoginModule";

#[test]
fn an_odd_password_logs_in_from_a_variable_a_file_and_a_jaas_line() {
    for (mechanism, user) in [("PLAIN", "odd"), ("SCRAM-SHA-256", ODD_USER), ("SCRAM-SHA-512", ODD_USER)] {
        let gate = with_password("login", mechanism, user, ODD_PASSWORD);
        gate.finds(0, &[]);
        let gate = gate.without("KAFKA_SASL_PASSWORD");
        for line_end in ["", "\n", "\r\n"] {
            gate.clone().env("KAFKA_SASL_PASSWORD_FILE", &file_with(format!("{ODD_PASSWORD}{line_end}"))).finds(0, &[]);
        }
        let gate = gate.without("KAFKA_SASL_USERNAME");
        let line = format!("{MODULE} required username=\"{user}\" password=\"{}\";", jaas_escaped(ODD_PASSWORD));
        gate.clone().env("KAFKA_SASL_JAAS_CONFIG", &line).finds(0, &[]);
        let properties = file_with(format!("sasl.jaas.config={}", java_escaped(&line)));
        gate.clone().env("KAFKA_PROPERTIES_FILE", &properties).finds(0, &[]);
        let text = format!("sasl.jaas.config={}", line.replace('\\', r"\\"));
        let latin_1 = file_with(text.chars().map(|c| u8::try_from(c).unwrap()).collect::<Vec<_>>());
        gate.env("KAFKA_PROPERTIES_FILE", &latin_1).finds(0, &[]);
    }
}

#[test]
fn the_file_that_a_java_client_or_librdkafka_uses_serves_the_gate() {
    let (address, ca) = (address_of("both"), made("ca.crt"));
    let java = file_with(format!(
        "bootstrap.servers={address}\nsecurity.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\ngroup.id=theirs\n\
         ssl.truststore.type=PEM\nssl.truststore.location={ca}\n\
         sasl.jaas.config={MODULE} required \\\n  username=\"{ODD_USER}\" \\\n  password=\"{}\";\n",
        java_escaped(&jaas_escaped(ODD_PASSWORD))
    ));
    let mut tool = Command::new(crate::support::project_file("scripts/kafka-tool"));
    assert!(
        output_of(tool.args(["topics", "--list", "--bootstrap-server", &address, "--command-config"]).arg(&java))
            .contains("safe")
    );
    let librdkafka = file_with(format!(
        "bootstrap.servers={address}\nsecurity.protocol=sasl_ssl\nsasl.mechanisms=PLAIN\nssl.ca.location={ca}\n\
         sasl.username=app\nsasl.password={PASSWORD}\n"
    ));
    assert!(output_of(Command::new("kcat").arg("-LF").arg(&librdkafka)).contains("safe"));
    for file in [&java, &librdkafka] {
        let gate = gate("", "safe").env("KAFKA_PROPERTIES_FILE", file);
        gate.finds(0, &[]);
        gate.env("KAFKA_SASL_PASSWORD", "a variable wins").finds(4, &["login"]);
    }
}

#[test]
fn a_variable_is_kept_exact_and_a_refusal_says_what_looks_wrong() {
    for (password, hint) in [
        (format!("{PASSWORD}\n"), "white space or a line end"),
        (format!("\"{PASSWORD}\""), "quotes round it"),
        ("other".to_owned(), "check the user and the password"),
    ] {
        with_password("both", "PLAIN", "app", &password).finds(4, &["login"]).says(hint);
    }
}

#[test]
fn a_user_that_is_added_late_passes_within_the_grace() {
    let gate = with_password("login", "SCRAM-SHA-256", "late", PASSWORD).env("PREFLIGHT_GRACE", "100s");
    let running = gate.spawn().logs("SCRAM-SHA-256 was refused");
    secured_cluster().add_scram_user("late", "SCRAM-SHA-256", PASSWORD);
    running.finish().exits(0);
}

#[test]
fn a_server_that_cannot_prove_that_it_knows_the_password_is_rejected() {
    for forged in ["v=AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=", "v=", ""] {
        let proxy = Proxy::on_slot(secured_cluster(), slot_of("login"), move |exchange| {
            exchange.edit(ApiKey::SaslAuthenticate, |reply: &mut SaslAuthenticateResponse| {
                if reply.auth_bytes.starts_with(b"v=") {
                    reply.auth_bytes = forged.into();
                }
            })
        });
        let gate = with_password("login", "SCRAM-SHA-256", ODD_USER, ODD_PASSWORD);
        gate.env("KAFKA_BOOTSTRAP_SERVERS", proxy.first()).finds(4, &["login"]).says("did not prove");
        assert_eq!(proxy.count(ApiKey::Metadata), 0);
    }
}

#[test]
fn a_login_that_the_port_does_not_take_is_named() {
    let ran = with_password("both", "SCRAM-SHA-256", "app", PASSWORD).finds(4, &["login"]);
    ran.says("this port offers").says("SCRAM-SHA-512").says("not SCRAM-SHA-256");
    let gate = with_password("login", "PLAIN", "app", PASSWORD);
    gate.env("KAFKA_BOOTSTRAP_SERVERS", secured_cluster().address(1, 0))
        .finds(3, &["wrong-protocol"])
        .says("takes no SASL login");
}

#[test]
fn what_would_test_another_principal_is_refused() {
    let server = Server::silent();
    let base = on("login").env("KAFKA_BOOTSTRAP_SERVERS", &server.address).env("AWS_REGION", "eu-west-1");
    let good = base.clone().logging_in("PLAIN", "app", "x");
    for (name, value, cause) in [
        ("KAFKA_SASL_MECHANISM", "GSSAPI", "GSSAPI (Kerberos), which is not supported"),
        ("KAFKA_SASL_MECHANISM", "SCRAM-SHA-1", "is not one of"),
        ("KAFKA_SASL_MECHANISM", "", "is not set"),
        ("KAFKA_SASL_MECHANISMS", "SCRAM-SHA-256", "says something else than sasl.mechanism"),
        ("KAFKA_SASL_PASSWORD", "", "is not set"),
        ("KAFKA_SASL_PASSWORD", "${PASSWORD}", "unexpanded placeholder"),
        ("KAFKA_SASL_PASSWORD_FILE", "/dev/null", "set only one"),
        ("KAFKA_SASL_LOGIN_CALLBACK_HANDLER_CLASS", "com.example.Vault", "cannot run a Java class"),
        ("KAFKA_SASL_JAAS_CONFIG", "com.sun.security.auth.module.Krb5LoginModule required;", "Kerberos"),
        ("KAFKA_SASL_JAAS_CONFIG", &format!("{MODULE} required tokenauth=true;"), "`tokenauth` is not supported"),
        ("KAFKA_SASL_JAAS_CONFIG", &format!("{MODULE} required username=\"other\";"), "says something else"),
        ("KAFKA_SECURITY_PROTOCOL", "TLS", "is not one of PLAINTEXT"),
        ("KAFKA_BOOTSTRAP_SERVERS", "SASL_SSL://127.0.0.1:1", "has a TLS scheme"),
        ("KAFKA_PROPERTIES_FILE", "/nowhere/client.properties", "cannot be read"),
    ] {
        good.clone().env(name, value).refuses(name, cause);
    }
    good.env("KAFKA_SECURITY_PROTOCOL", "PLAINTEXT").refuses("KAFKA_SASL_USERNAME", "needs a login");
    let role = "software.amazon.msk.auth.iam.IAMLoginModule required awsRoleAccessKeyId=\"x\";";
    let properties = file_with(format!("sasl.mechanism=AWS_MSK_IAM\n\nsasl.jaas.config={role}"));
    let place = format!("{}:3", properties.display());
    base.env("KAFKA_PROPERTIES_FILE", &properties).refuses(&place, "`awsRoleAccessKeyId` is not supported");
    assert_eq!(server.connections(), 0);
}
