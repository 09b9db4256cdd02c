//! Under `PREFLIGHT_FRAMEWORK`, the gate connects as the application would, or refuses.

use tempfile::TempDir;

use crate::support::{Gate, Ran};

const SHOP: &str = r#"
spring:
  datasource.password: ${NOT_GIVEN_TO_THE_GATE}
  kafka:
    bootstrapServers:
      - one.invalid:1
      - ${shop.second:${SECOND:two.invalid}:2}
    security:
      protocol: SASL_PLAINTEXT
    consumer.group_id: shop-readers
    producer.transaction-id-prefix: shop-tx-
    properties:
      sasl.mechanism: PLAIN
      "[sasl.jaas.config]": a.PlainLoginModule required username="${shop.user}" password="${SHOP_PASSWORD}";
shop.user: base-user
---
spring.config.activate.on-profile: staging & !eu
shop.user: staging-user
---
spring.config.activate.on-profile: local
spring.kafka.security.protocol: PLAINTEXT
"#;

const TILL: &str = r#"
quarkus.application.name=till
%test,prod.kafka.bootstrap.servers=${TILL_HOST:shared.invalid}:1
%prod.kafka.security.protocol=SASL_PLAINTEXT
%prod.kafka.sasl.mechanism=SCRAM-SHA-512
%prod.kafka.sasl.jaas.config=a.ScramLoginModule required username="till-user" password="hunter2";
kafka.bootstrap.servers=base.invalid:1
mp.messaging.incoming.sales.connector=smallrye-kafka
"#;

/// A folder with an application's files. The first is the one that the gate is given.
struct Application {
    folder: TempDir,
    first: String,
}

impl Application {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        Self { folder, first: files[0].0.to_owned() }
    }

    fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    fn line(&self, line: usize) -> String {
        format!("{}:{line}", self.path(&self.first))
    }

    fn under(&self, framework: &str) -> Gate {
        let gate = validating().env("PREFLIGHT_FRAMEWORK", framework).env("SHOP_PASSWORD", "hunter2");
        gate.env("PREFLIGHT_APP_CONFIG", self.path(&self.first))
    }
}

fn validating() -> Gate {
    Gate::bare().args(&["validate"]).env("PREFLIGHT_TOPICS", "a")
}

#[track_caller]
fn shown(gate: &Gate) -> Ran {
    gate.finds(0, &[]).never_says("hunter2")
}

#[test]
fn spring_yaml_gives_the_connection_and_the_ids() {
    let shop = Application::with(&[("application.yml", SHOP)]);
    let ran = shown(&shop.under("spring")).says("one.invalid:1").says("two.invalid:2").says("base-user");
    ran.says(&shop.line(14)).says("group is `shop-readers`").says("transactional id is `shop-tx-0`");
}

#[test]
fn spring_profiles_choose_the_user() {
    let shop = Application::with(&[("application.yml", SHOP), ("application-eu.properties", "shop.user=eu-user")]);
    for (profiles, user) in [("staging", "staging-user"), ("staging,eu", "eu-user"), ("other", "base-user")] {
        shown(&shop.under("spring").env("SPRING_PROFILES_ACTIVE", profiles)).says(user);
    }
    shown(&shop.under("spring").env("SPRING_PROFILES_ACTIVE", "local").without("SHOP_PASSWORD")).never_says("-user");
    let grouped = shop.under("spring").env("SPRING_PROFILES_ACTIVE", "live").env("SPRING_PROFILES_GROUP_LIVE", "eu");
    shown(&grouped).says("eu-user");
}

#[test]
fn spring_variables_win_over_a_later_file_and_that_over_an_earlier_one() {
    let later = "shop.user=later-user\n#---\nspring.config.activate.on-profile=off\nshop.user=off-user\n";
    let shop = Application::with(&[("application.yml", SHOP), ("later.properties", later)]);
    let both = format!("{}, {}", shop.path("application.yml"), shop.path("later.properties"));
    let gate = shop.under("spring").env("PREFLIGHT_APP_CONFIG", both);
    shown(&gate).says("later-user");
    shown(&gate.clone().env("SHOP_USER", "variable-user")).says("variable-user");
    for name in ["BOOTSTRAP_SERVERS", "BOOTSTRAPSERVERS", "BOOTSTRAP_SERVERS_0", "PROPERTIES_BOOTSTRAP_SERVERS"] {
        let gate = gate.clone().env(format!("SPRING_KAFKA_{name}"), "three.invalid:3");
        shown(&gate).says("three.invalid:3").never_says("one.invalid");
    }
}

#[test]
fn kafka_variables_fill_gaps_and_replace_the_address_but_not_the_login() {
    let shop = Application::with(&[("application.yml", SHOP)]);
    let moved = shop.under("spring").env("KAFKA_BOOTSTRAP_SERVERS", "near.invalid:1");
    shown(&moved).says("replaces the application's address").never_says("one.invalid");
    shown(&shop.under("spring").logging_in("plain", "base-user", "hunter2")).says("base-user");
    for (variable, value) in [
        ("KAFKA_SASL_USERNAME", "admin"),
        ("KAFKA_SASL_PASSWORD", "hunter3"),
        ("KAFKA_SASL_MECHANISM", "SCRAM-SHA-256"),
        ("KAFKA_SECURITY_PROTOCOL", "PLAINTEXT"),
        ("KAFKA_SASL_JAAS_CONFIG", "a.PlainLoginModule required username=\"admin\" password=\"hunter2\";"),
    ] {
        shop.under("spring").env(variable, value).refuses(variable, "another login").never_says("hunter");
    }
    let partial = Application::with(&[("application.properties", "spring.kafka.security.protocol=SASL_PLAINTEXT")]);
    shown(&partial.under("spring").logging_in("PLAIN", "gap-user", "hunter2")).says("gap-user").says("assumed");
}

#[test]
fn spring_reads_a_properties_file_as_latin_1() {
    for (name, user) in [("application-default.properties", "zoÃ©"), ("application-default.yml", "zoé")] {
        let shop = Application::with(&[("application.yml", SHOP), (name, "shop.user: zoé")]);
        shown(&shop.under("spring")).says(user);
    }
}

#[test]
fn spring_clients_must_agree() {
    let servers = "spring.kafka.producer.bootstrap-servers=a.invalid:1\nspring.kafka.consumer.bootstrap-servers=";
    let same = Application::with(&[("application.properties", &format!("{servers}a.invalid:1"))]);
    shown(&same.under("spring")).says("a.invalid:1");
    same.under("spring")
        .env("SPRING_KAFKA_CONSUMER_SECURITY_PROTOCOL", "SSL")
        .refuses("SPRING_KAFKA_", "is not set for");
    let other = Application::with(&[("application.properties", &format!("{servers}b.invalid:1"))]);
    other.under("spring").refuses(&other.line(1), "differs from").never_says(".invalid");
}

#[test]
fn what_the_gate_cannot_follow_is_refused_by_name() {
    for (framework, key) in [
        ("spring", "spring.kafka.ssl.bundle"),
        ("spring", "spring.kafka.consumer.ssl.bundle"),
        ("spring", "spring.kafka.jaas.enabled"),
        ("spring", "spring.config.import"),
        ("quarkus", "kafka.tls-configuration-name"),
        ("quarkus", "mp.messaging.incoming.a.kafka-configuration"),
    ] {
        let application = Application::with(&[("application.properties", &format!("{key}=true"))]);
        application.under(framework).refuses(&application.line(1), key);
    }
    let spring = validating().env("PREFLIGHT_FRAMEWORK", "spring");
    for (variable, value) in [
        ("SPRING_CLOUD_STREAM_KAFKA_BINDER_BROKERS", "hunter2"),
        ("SPRING_APPLICATION_JSON", r#"{"spring.kafka.client-id":"hunter2"}"#),
        ("JAVA_TOOL_OPTIONS", "-Dspring.profiles.active=hunter2"),
    ] {
        spring.clone().env(variable, value).refuses(variable, "cannot follow").never_says("hunter2");
    }
}

#[test]
fn no_error_cites_a_value_of_the_application() {
    let tls = "spring.kafka.security.protocol: SSL\nspring.kafka.ssl.";
    for (text, line, cause) in [
        ("spring.kafka.security.protocol: hunter2".to_owned(), 1, "its value"),
        ("spring.kafka.bootstrap-servers: hunter2/x".to_owned(), 1, "host:port"),
        ("spring.kafka.bootstrap-servers: a${hunter2}".to_owned(), 1, "not set"),
        ("spring.kafka.bootstrap-servers: hunter2${HOST}".to_owned(), 1, "`HOST`"),
        ("password: *hunter2".to_owned(), 1, "not valid YAML"),
        ("a:\n\tpassword: hunter2".to_owned(), 2, "with a tab"),
        ("```yaml\npassword: hunter2\n```".to_owned(), 1, "Markdown fence"),
        (format!("{tls}key-store-location: /hunter2.p12"), 2, "class path"),
        (format!("{tls}trust-store-location: file:/hunter2.p12"), 2, "the file that it names"),
        (format!("{tls}key-password: 0123"), 2, "quotes"),
    ] {
        let application = Application::with(&[("application.yml", &text)]);
        application.under("spring").refuses(&application.line(line), cause).never_says("hunter2");
    }
}

#[test]
fn placeholders_are_bounded() {
    let doubling: String = (0..30).map(|n| format!("k{n}=${{k{0}}}${{k{0}}}\n", n + 1)).collect();
    for (keys, cause) in
        [("k0=${k1}\nk1=${k0}".to_owned(), "refer to each other"), (doubling + "k30=x", "expands past")]
    {
        let text = format!("spring.kafka.bootstrap-servers=${{k0}}\n{keys}");
        let application = Application::with(&[("application.properties", &text)]);
        application.under("spring").refuses(&application.line(1), cause);
    }
}

#[test]
fn an_id_that_cannot_be_resolved_only_gets_a_note() {
    let text = "spring.kafka.client-id=${random.uuid}\nspring.kafka.consumer.group-id=g-${random.uuid}";
    let application = Application::with(&[("application.properties", text)]);
    shown(&application.under("spring")).says("an id of the application is not checked");
}

#[test]
fn quarkus_reads_its_profile_and_its_variables() {
    let till = Application::with(&[("application.properties", TILL)]);
    let gate = till.under("quarkus");
    shown(&gate.clone().env("TILL_HOST", "")).says("shared.invalid:1").says("till-user").says(&till.line(3));
    shown(&gate.clone().env("QUARKUS_PROFILE", "dev")).says("base.invalid:1").never_says("till-user");
    shown(&gate).says("group is `till`");
    let line = "a.ScramLoginModule required username=\"other-user\" password=\"${SHOP_PASSWORD}\";";
    shown(&gate.clone().env("KAFKA_SASL_JAAS_CONFIG", line)).says("other-user");
    gate.env("KAFKA_SASL_USERNAME", "admin").refuses("KAFKA_SASL_USERNAME", "another login");

    let yaml = "quarkus.http.cors:\n  ~: true\n'%prod':\n  kafka:\n    bootstrap.servers: yaml.invalid:1\n";
    shown(&Application::with(&[("application.yaml", yaml)]).under("quarkus")).says("yaml.invalid:1");
}

#[test]
fn a_quarkus_channel_with_other_servers_is_refused() {
    let till = Application::with(&[("application.properties", TILL)]);
    let variable = "MP_MESSAGING_INCOMING_SALES_BOOTSTRAP_SERVERS";
    let gate = till.under("quarkus").env(variable, "far.invalid:1");
    gate.refuses(variable, "differs from kafka.bootstrap.servers");
    gate.clone().env("KAFKA_BOOTSTRAP_SERVERS", "near.invalid:1").refuses(variable, "differs from");
    shown(&gate.env("MP_MESSAGING_INCOMING_SALES_ENABLED", "false")).says("shared.invalid:1");
}

#[test]
fn settings_that_are_not_read_name_the_variable() {
    let with_spring = validating().env("SPRING_KAFKA_BOOTSTRAP_SERVERS", "a.invalid:1");
    shown(&with_spring).says("PREFLIGHT_FRAMEWORK=spring");
    let checking = Gate::bare().env("PREFLIGHT_TOPICS", "a").env("SPRING_KAFKA_BOOTSTRAP_SERVERS", "a.invalid:1");
    checking.refuses("KAFKA_BOOTSTRAP_SERVERS", "PREFLIGHT_FRAMEWORK=spring");

    let shop = Application::with(&[("application.yml", SHOP), ("a.properties", "spring.kafka.security.protocol=SSL")]);
    for name in ["application.yml", "a.properties"] {
        validating()
            .env("KAFKA_PROPERTIES_FILE", shop.path(name))
            .refuses("KAFKA_PROPERTIES_FILE", "PREFLIGHT_FRAMEWORK");
    }
    shop.under("").refuses("PREFLIGHT_APP_CONFIG", "needs PREFLIGHT_FRAMEWORK");
    shop.under("micronaut").refuses("PREFLIGHT_FRAMEWORK", "quarkus");
}
