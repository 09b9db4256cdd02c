//! Logins as Java applications write them: config providers, JAAS files and Java's ways with stores.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tempfile::TempPath;

use crate::support::secured::{PASSWORD, STORE_PASSWORD, address_of, made, on, text_of_made, trusting};
use crate::support::{Gate, file_with, gate, output_of, project_file};

const MODULE: &str = "org.apache.kafka.common.security.plain.PlainLoginModule";
const PROVIDERS: &str = "config.providers=env,myFile,dir\n\
    config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider\n\
    config.providers.myFile.class=org.apache.kafka.common.config.provider.FileConfigProvider\n\
    config.providers.dir.class=org.apache.kafka.common.config.provider.DirectoryConfigProvider\n";

#[track_caller]
fn assert_java_logs_in(listener: &str, properties: &Path, variables: &[(&str, &str)]) {
    let mut tool = Command::new(project_file("scripts/kafka-tool"));
    tool.envs(variables.iter().copied());
    tool.args(["topics", "--list", "--bootstrap-server", &address_of(listener), "--command-config"]).arg(properties);
    assert!(output_of(&mut tool).contains("safe"));
}

fn with_properties(listener: &str, properties: impl AsRef<OsStr>) -> Gate {
    gate(&address_of(listener), "safe").env("KAFKA_PROPERTIES_FILE", properties)
}

/// `validate` with PLAIN and no credentials yet.
fn validating() -> Gate {
    let gate = gate("", "safe").args(&["validate"]);
    gate.env("KAFKA_SECURITY_PROTOCOL", "SASL_PLAINTEXT").env("KAFKA_SASL_MECHANISM", "PLAIN")
}

fn jaas_file(password: &str) -> TempPath {
    file_with(format!(
        "// For the broker.\nKafkaServer {{\n  {MODULE} required username=\"other\" password=\"}};\" user_a=\"b\";\n}};\n\
         KafkaClient{{\n  {MODULE} required /* ours */\n    username=\"app\"\n    password=\"{password}\";\n}};\n"
    ))
}

fn jvm_option(path: &Path) -> String {
    format!("-Djava.security.auth.login.config={}", path.display())
}

#[test]
fn config_providers_serve_java_and_the_gate() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().display();
    fs::write(folder.path().join("login.properties"), "user=other\nuser=app\n").unwrap();
    fs::write(folder.path().join("mechanism"), "PLAIN\n").unwrap();
    let (start, end) = PASSWORD.split_at(3);
    let properties = file_with(format!(
        "{PROVIDERS}config.providers.env.param.allowlist.pattern=APP_.*\n\
         config.providers.myFile.param.allowed.paths={path}\nconfig.providers.dir.param.allowed.paths={path}\n\
         security.protocol=SASL_PLAINTEXT\nsasl.mechanism=${{dir:{path}:mechanism}}\n\
         sasl.jaas.config={MODULE} required username=\"${{myFile:{path}/login.properties:user}}\" \
         password=\"{start}${{env:APP_PW}}\";\n"
    ));
    assert_java_logs_in("login", &properties, &[("APP_PW", end)]);
    let gate = with_properties("login", &properties);
    gate.clone().env("APP_PW", end).finds(0, &[]).never_says(end);
    gate.clone().env("APP_PW", "not-it").finds(4, &["login"]).never_says("not-it");
    // Java keeps the space, and so logs in as another user.
    fs::write(folder.path().join("login.properties"), "user=app \n").unwrap();
    gate.env("APP_PW", end).finds(4, &["login"]);
}

#[test]
fn a_reference_that_cannot_be_resolved_is_one_error_at_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().display();
    fs::create_dir(folder.path().join("open")).unwrap();
    fs::write(folder.path().join("closed"), "pw=hunter2").unwrap();
    let allowed = format!("config.providers.myFile.param.allowed.paths={path}/open");
    for (reference, setting, cause) in [
        ("${env:ABSENT}".to_owned(), "", "`ABSENT`, which is not set"),
        ("${env:PW:hunter2}".to_owned(), "", "no default"),
        ("${env:PW}".to_owned(), "config.providers.env.param.allowlist.pattern=P", "does not match"),
        ("${env:PW}".to_owned(), "config.providers.env.class=com.example.Vault", "cannot run a Java class"),
        ("${env:PW}".repeat(33), "", "past the limit"),
        (format!("${{myFile:{path}/open/../closed:pw}}"), &allowed, "outside the provider's allowed.paths"),
        (format!("${{myFile:{path}/closed:other}}"), "", "`other`, which is not in"),
        (format!("${{dir:{path}/open:../closed}}"), "", "which is not in"),
        ("${undeclared:PW}".to_owned(), "", "unexpanded placeholder"),
        ("${env:PW}".to_owned(), "config.providers=dir, env", "unexpanded placeholder"),
    ] {
        let line = format!("sasl.jaas.config={MODULE} required username=\"app\" password=\"{reference}\";");
        let properties = file_with(format!("{line}\n{PROVIDERS}{setting}"));
        let gate = validating().env("KAFKA_PROPERTIES_FILE", &properties).env("PW", "hunter2");
        gate.refuses(&format!("{}:1", properties.display()), cause).never_says("hunter2");
    }
}

#[test]
fn a_resolved_value_is_never_cited() {
    for (key, value) in [
        ("security.protocol", "hunter2"),
        ("bootstrap.servers", "hunter2:x"),
        ("client.id", "${hunter2}"),
        ("security.protocol=SSL\nssl.truststore.location", "/tmp/hunter2.jks"),
    ] {
        let properties = file_with(format!("{PROVIDERS}{key}=${{env:VALUE}}"));
        let gate = gate("", "safe").args(&["validate"]).env("KAFKA_PROPERTIES_FILE", &properties);
        gate.env("VALUE", value).finds(2, &["settings"]).never_says("hunter2");
    }
}

#[test]
fn a_jaas_file_serves_java_and_the_gate() {
    let (right, wrong) = (jaas_file(PASSWORD), jaas_file("not-it"));
    let properties = file_with("security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n");
    assert_java_logs_in("login", &properties, &[("JDK_JAVA_OPTIONS", &jvm_option(&right))]);
    let gate = with_properties("login", &properties);
    gate.clone().env("KAFKA_SASL_JAAS_CONFIG_FILE", &right).finds(0, &[]);
    gate.clone().env("KAFKA_OPTS", format!("{} -Xmx1g {}", jvm_option(&wrong), jvm_option(&right))).finds(0, &[]);
    let gate = gate.env("KAFKA_OPTS", jvm_option(&wrong));
    gate.finds(4, &["login"]);
    gate.logging_in("PLAIN", "app", PASSWORD).finds(0, &[]);
}

#[test]
fn a_jaas_file_that_names_no_one_principal_is_refused() {
    let module = format!("{MODULE} required username=\"app\" password=\"hunter2\";");
    for (text, cause) in [
        (format!("Client {{ {module} }};"), "no login module in a KafkaClient section"),
        (format!("KafkaClient {{ {module} {module} }};"), "several login modules"),
        (format!("KafkaClient {{ {module} }}"), "a section that is not"),
        (format!("KafkaClient {{ {} }};", module.replace("app", "a-${user.name}")), "system properties"),
    ] {
        let file = file_with(text);
        validating().env("KAFKA_OPTS", jvm_option(&file)).refuses("KAFKA_OPTS", cause).never_says("hunter2");
    }
    let absent = validating().env("KAFKA_OPTS", jvm_option(Path::new("/absent/jaas.conf")));
    absent.refuses("KAFKA_OPTS", "/absent/jaas.conf cannot be read");
    absent.env("KAFKA_SECURITY_PROTOCOL", "PLAINTEXT").run().exits(0);
}

#[test]
fn a_store_may_be_a_file_url_or_in_base64() {
    for scheme in ["file:", "file://", "file://localhost"] {
        on("tls").env("KAFKA_SSL_TRUSTSTORE_LOCATION", format!("{scheme}{}", made("trust%2Ejks"))).finds(0, &[]);
    }
    let encoded = |name| BASE64_STANDARD.encode(fs::read(made(name)).unwrap());
    for name in ["ca.crt", "ca.der", "trust.jks"] {
        on("tls").env("KAFKA_SSL_CA_PEM", encoded(name)).finds(0, &[]);
    }
    let store = file_with(encoded("client.p12") + "\n");
    let gate = trusting("mutual").env("KAFKA_SSL_KEYSTORE_LOCATION", &store);
    gate.env("KAFKA_SSL_KEYSTORE_PASSWORD", STORE_PASSWORD).finds(0, &[]);
}

#[test]
fn a_key_in_pbe_sha1_3des_serves_java_and_the_gate() {
    let store = file_with(text_of_made("pbes1.key") + &text_of_made("client.crt") + &text_of_made("middle.crt"));
    let properties = file_with(format!(
        "security.protocol=SSL\nssl.truststore.type=PEM\nssl.truststore.location={}\n\
         ssl.keystore.type=PEM\nssl.keystore.location={}\nssl.key.password={STORE_PASSWORD}\n",
        made("ca.crt"),
        store.display()
    ));
    assert_java_logs_in("mutual", &properties, &[]);
    with_properties("mutual", &properties).finds(0, &[]);
}

#[test]
fn a_trust_store_given_as_the_key_store_sends_no_certificate() {
    let with_key_store = |listener, name| {
        let gate = trusting(listener).env("KAFKA_SSL_KEYSTORE_LOCATION", made(name));
        gate.env("KAFKA_SSL_KEYSTORE_PASSWORD", STORE_PASSWORD)
    };
    for name in ["trust.jks", "trust.pkcs12"] {
        with_key_store("tls", name).finds(0, &[]).says("no client certificate is sent");
    }
    with_key_store("mutual", "trust.jks").finds(4, &["tls"]);
    with_key_store("tls", "ca.crt").refuses("KAFKA_SSL_KEYSTORE_LOCATION", "holds no private key");
}
