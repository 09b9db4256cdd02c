//! TLS and mutual TLS, with each format of key and store.

use std::io::Read;
use std::process::Command;
use std::sync::mpsc;

use crate::support::secured::{STORE_PASSWORD, address_of, made, on, secured_cluster, text_of_made, trusting};
use crate::support::servers::Server;
use crate::support::{Gate, file_with, gate, output_of, project_file};

const NAME_CHECK: &str = "KAFKA_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM";

fn with_pair(listener: &str, certificate: &str, key: &str) -> Gate {
    trusting(listener).env("KAFKA_SSL_CERTIFICATE_LOCATION", made(certificate)).env("KAFKA_SSL_KEY_LOCATION", made(key))
}

#[test]
fn each_form_of_trust_is_read() {
    for file in ["ca.crt", "ca.der", "authorities"] {
        on("tls").env("KAFKA_SSL_CA_LOCATION", made(file)).finds(0, &[]);
    }
    for store in ["trust.jks", "trust.pkcs12", "openssl-trust.p12", "ca.crt"] {
        let gate = on("tls").env("KAFKA_SSL_TRUSTSTORE_LOCATION", made(store)).env("KAFKA_SSL_TRUSTSTORE_TYPE", "JKS");
        gate.env("KAFKA_SSL_TRUSTSTORE_PASSWORD", STORE_PASSWORD).finds(0, &[]);
    }
    on("tls").env("KAFKA_SSL_TRUSTSTORE_LOCATION", made("trust.jks")).finds(0, &[]);
    let pem = text_of_made("impostor-ca.crt") + &text_of_made("ca.crt");
    for line_end in ["\n", "\r\n", "\\n", " "] {
        on("tls").env("KAFKA_SSL_CA_PEM", pem.replace('\n', line_end)).finds(0, &[]);
    }
    on("tls").env("KAFKA_SSL_TRUSTSTORE_CERTIFICATES_FILE", made("ca.crt")).finds(0, &[]);
    on("tls").env("SSL_CERT_FILE", made("ca.crt")).finds(0, &[]);
}

#[test]
fn each_form_of_key_logs_in() {
    for listener in ["mutual", "mutual12"] {
        for (certificate, key) in [
            ("chain.crt", "client.key"),
            ("chain.crt", "pkcs1.key"),
            ("chain.crt", "encrypted.key"),
            ("chain.crt", "des3.key"),
            ("curved.crt", "sec1.key"),
            ("old.crt", "old.key"),
        ] {
            with_pair(listener, certificate, key).env("KAFKA_SSL_KEY_PASSWORD", STORE_PASSWORD).finds(0, &[]);
        }
    }
    let from_store = |store| trusting("mutual").env("KAFKA_SSL_KEYSTORE_LOCATION", made(store));
    for store in ["client.p12", "legacy.p12", "really-p12.jks", "client.pem"] {
        from_store(store).env("KAFKA_SSL_KEYSTORE_PASSWORD", STORE_PASSWORD).finds(0, &[]);
    }
    let jks = from_store("client.jks").env("KAFKA_SSL_KEYSTORE_PASSWORD", format!("é€{STORE_PASSWORD}"));
    jks.refuses("KAFKA_SSL_KEYSTORE_LOCATION", "holds a key whose password is wrong");
    jks.env("KAFKA_SSL_KEY_PASSWORD", format!("key-{STORE_PASSWORD}")).finds(0, &[]);

    let [chain, key] = ["chain.crt", "client.key"].map(text_of_made);
    trusting("mutual")
        .env("KAFKA_SSL_CERTIFICATE_PEM", &chain)
        .env("KAFKA_SSL_KEY_PEM", key.replace('\n', "\\n"))
        .finds(0, &[]);
    let properties = format!("ssl.keystore.certificate.chain={chain}\nssl.keystore.key={key}").replace('\n', " \\\n  ");
    let properties = file_with(properties.replace(" \\\n   \\\n", "\n"));
    trusting("mutual").env("KAFKA_PROPERTIES_FILE", &properties).finds(0, &[]);
}

#[test]
fn a_key_or_store_that_cannot_be_used_is_named_before_any_connection() {
    let server = Server::silent();
    let base = gate(&server.address, "a").env("KAFKA_SECURITY_PROTOCOL", "SSL");
    let with_certificate = base.clone().env("KAFKA_SSL_CERTIFICATE_LOCATION", made("chain.crt"));
    for (key, cause) in [
        ("legacy.key", "legacy encryption; give the gate its own copy, made with openssl pkcs8"),
        ("pbes1.key", "password is wrong"),
        ("encrypted.key", "password is wrong"),
        ("curved.key", "does not match the certificate"),
        ("ca.crt", "holds no private key"),
        ("absent.key", "absent.key cannot be read"),
    ] {
        let gate = with_certificate.clone().env("KAFKA_SSL_KEY_PASSWORD", "wrong");
        gate.env("KAFKA_SSL_KEY_LOCATION", made(key)).refuses("KAFKA_SSL_KEY_LOCATION", cause);
    }
    with_certificate.refuses("KAFKA_SSL_CERTIFICATE_LOCATION", "ssl.key.location is not set");
    let quoted = base.clone().env("KAFKA_SSL_TRUSTSTORE_PASSWORD", format!("'{STORE_PASSWORD}'"));
    quoted
        .env("KAFKA_SSL_TRUSTSTORE_LOCATION", made("trust.jks"))
        .refuses("KAFKA_SSL_TRUSTSTORE_LOCATION", "has quotes");
    let cut_short = file_with(&std::fs::read(made("trust.jks")).unwrap()[..200]);
    for (store, cause) in [
        (made("trust.jks"), "password is wrong"),
        (made("trust.pkcs12"), "password is wrong"),
        (made("trust.jceks"), "JCEKS"),
        (made("client.key"), "holds no certificate"),
        (cut_short.display().to_string(), "damaged"),
        ("/dev/null".to_owned(), "is not PEM"),
    ] {
        let gate = base.clone().env("KAFKA_SSL_TRUSTSTORE_PASSWORD", "wrong");
        gate.env("KAFKA_SSL_TRUSTSTORE_LOCATION", store).refuses("KAFKA_SSL_TRUSTSTORE_LOCATION", cause);
    }
    assert_eq!(server.connections(), 0);
}

#[test]
fn each_fault_of_a_certificate_has_its_message() {
    trusting("misnamed").finds(4, &["tls"]).says("is for elsewhere.test, 127.0.0.9, not localhost");
    trusting("expired").finds(4, &["tls"]).says("has expired").says("it runs from 20");
    on("tls").finds(4, &["tls"]).says("not from a trusted CA (issuer: CN=middle-ca)").says("cluster-ca-cert");
    trusting("remote").finds(4, &["tls"]).says("X.509 v1").says("openssl x509 -req");
}

#[test]
fn with_the_name_check_off_a_wrong_ca_still_fails() {
    for value in ["", "none"] {
        trusting("misnamed").env(NAME_CHECK, value).finds(0, &[]).says("certificate is not checked");
        trusting("expired").env(NAME_CHECK, value).finds(4, &["tls"]);
        // It has the name of the right CA.
        for listener in ["tls", "misnamed", "common", "first", "alone"] {
            let gate = on(listener).env("KAFKA_SSL_CA_LOCATION", made("impostor-ca.crt")).env(NAME_CHECK, value);
            gate.finds(4, &["tls"]).says("not from a trusted CA");
        }
    }
}

#[test]
fn with_the_name_check_off_and_no_ca_named_it_warns() {
    let public = on("tls").env("SSL_CERT_FILE", made("ca.crt"));
    public.finds(0, &[]).never_says("not checked");
    for value in ["", "none"] {
        let gate = public.clone().env(NAME_CHECK, value);
        gate.finds(0, &["insecure"]).says("no CA is named").says(&format!("{NAME_CHECK}=https"));
        gate.env("PREFLIGHT_STRICT", "true").finds(1, &["insecure"]);
    }
}

#[test]
fn the_acl_command_names_a_certificate_as_the_broker_does() {
    let gate = with_pair("mutual", "mailed.crt", "mailed.key");
    let ran = gate.clone().json().run().exits(4).says("1.2.840.113549.1.9.1=#16086140622e74657374,CN=mailed");
    let [command] = &ran.commands()[..] else { panic!("{ran}") };
    let (_, options) = command.split_once("admin.properties").unwrap();
    let tool = project_file("scripts/kafka-tool");
    let line = format!("'{tool}' acls --bootstrap-server {}{options}", secured_cluster().address(1, 0));
    output_of(Command::new("sh").args(["-c", &line]));
    gate.env("PREFLIGHT_GRACE", "30s").run().exits(0);
}

#[test]
fn turning_verification_off_warns() {
    let gate = on("expired").env("KAFKA_ENABLE_SSL_CERTIFICATE_VERIFICATION", "false");
    gate.finds(0, &["insecure"]);
    gate.env("PREFLIGHT_STRICT", "true").finds(1, &["insecure"]);
}

#[test]
fn what_java_accepts_passes_for_its_own_name_only() {
    for (listener, trusted) in [("common", "ca.crt"), ("first", "ca.crt"), ("remote", "middle.crt")] {
        let gate = on(listener).env("KAFKA_SSL_CA_LOCATION", made(trusted));
        gate.finds(0, &[]);
        let by_number = address_of(listener).replace("localhost", "127.0.0.1");
        gate.env("KAFKA_BOOTSTRAP_SERVERS", by_number).finds(4, &["tls"]).says("is for CN=localhost, not 127.0.0.1");
    }
    on("alone").env("KAFKA_SSL_CA_LOCATION", made("alone.crt")).finds(0, &[]);
    on("common").env("SSL_CERT_FILE", made("ca.crt")).finds(4, &["tls"]);
}

#[test]
fn a_missing_or_untrusted_client_certificate_is_named() {
    for listener in ["mutual", "mutual12"] {
        for gate in [trusting(listener), with_pair(listener, "stranger.crt", "stranger.key")] {
            gate.finds(4, &["tls"]).says("client certificate");
        }
    }
}

#[test]
fn tls_on_a_port_that_has_none_is_named() {
    let to = |address: &str| trusting("tls").env("KAFKA_BOOTSTRAP_SERVERS", address).once();
    to(&secured_cluster().address(1, 0)).finds(3, &["unreachable"]).says("a plaintext port closes like this");
    let http = Server::answering(b"HTTP/1.1 400 Bad Request\r\n\r\n");
    to(&http.address).finds(3, &["wrong-protocol"]).says("does not speak TLS");
    trusting("tls")
        .env("KAFKA_BOOTSTRAP_SERVERS", address_of("both"))
        .finds(3, &["wrong-protocol"])
        .says("needs a SASL login");
}

#[test]
fn the_host_name_is_sent_as_sni() {
    let (sender, hellos) = mpsc::channel();
    let server = Server::start(move |mut stream| {
        let mut hello = vec![0; 4096];
        let _ = stream.read(&mut hello).map(|_| sender.send(hello));
    });
    let gate = gate(&server.address.replace("127.0.0.1", "localhost"), "a").env("KAFKA_SECURITY_PROTOCOL", "SSL");
    gate.once().run().exits(3);
    assert!(hellos.recv().unwrap().windows(12).any(|bytes| bytes == b"\0\0\x09localhost"));
}
