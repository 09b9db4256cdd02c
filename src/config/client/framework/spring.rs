//! Spring Boot's names for client properties, its profiles, and what the gate cannot follow.

use std::collections::BTreeSet;

use super::document::{Document, TextError};
use super::settings::{Layer, Resolved, Settings, value_or_list};
use super::{Client, FrameworkError, MAX_PROFILES, inferred_id};
use crate::config::scalar;
use crate::model::{CoordinatorType, InferredId, InputErrors, Location};

const ON_PROFILE: &str = "spring.config.activate.on-profile";
const ON_PLATFORM: &str = "spring.config.activate.on-cloud-platform";

/// Kafka's properties, and the fields that set them.
const FIELDS: [(&str, &str); 12] = [
    ("bootstrap.servers", "bootstrap-servers"),
    ("client.id", "client-id"),
    ("group.id", "group-id"),
    ("security.protocol", "security.protocol"),
    ("ssl.truststore.location", "ssl.trust-store-location"),
    ("ssl.truststore.password", "ssl.trust-store-password"),
    ("ssl.truststore.certificates", "ssl.trust-store-certificates"),
    ("ssl.keystore.location", "ssl.key-store-location"),
    ("ssl.keystore.password", "ssl.key-store-password"),
    ("ssl.keystore.key", "ssl.key-store-key"),
    ("ssl.keystore.certificate.chain", "ssl.key-store-certificate-chain"),
    ("ssl.key.password", "ssl.key-password"),
];

/// The one form of a key's many spellings. What follows `properties.` is Kafka's name, and stays exact.
pub fn canonical(key: &str) -> String {
    let mut parts = Vec::new();
    let mut is_exact = false;
    for part in key.split(['.', '[', ']']).filter(|part| !part.is_empty()) {
        let part = if is_exact { part.to_owned() } else { part.replace(['-', '_'], "").to_ascii_lowercase() };
        is_exact |= part == "properties";
        parts.push(part);
    }
    parts.join(".")
}

/// The text that Spring makes of a YAML scalar with no quotes. It reads `010` as 8, and `1.10` as 1.1.
pub fn plain_scalar(text: &str) -> Result<&str, TextError> {
    let digits = text.replace('_', "");
    let is_number = digits.contains(|c: char| c.is_ascii_digit()) && digits.parse::<f64>().is_ok();
    let is_hex = digits.strip_prefix("0x").is_some_and(|hex| u128::from_str_radix(hex, 16).is_ok());
    let is_kept = text.parse::<i128>().is_ok_and(|number| number.to_string() == text);
    match text {
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "True" | "TRUE" => Ok("true"),
        "no" | "No" | "NO" | "off" | "Off" | "OFF" | "False" | "FALSE" => Ok("false"),
        _ if (is_number || is_hex) && !is_kept => Err(TextError::Number),
        _ => Ok(text),
    }
}

/// The active profiles, each followed by the members of its group.
pub fn profiles(settings: &Settings<'_>, errors: &mut InputErrors) -> Vec<String> {
    let mut pending = settings.list("spring.profiles.include", errors);
    pending.extend(settings.list("spring.profiles.active", errors));
    if pending.is_empty() {
        pending = settings.list("spring.profiles.default", errors);
    }
    if pending.is_empty() {
        pending.push("default".to_owned());
    }
    pending.reverse();
    let mut profiles = Vec::new();
    while let Some(profile) = pending.pop()
        && profiles.len() <= MAX_PROFILES
    {
        if !profiles.contains(&profile) {
            pending.extend(settings.list(&format!("spring.profiles.group.{profile}"), errors).into_iter().rev());
            profiles.push(profile);
        }
    }
    profiles
}

/// The documents that apply under the profiles of `settings`. With no profile yet, those that apply under any.
pub fn layers(documents: &[Document], settings: &Settings<'_>, errors: &mut InputErrors) -> Vec<Layer> {
    let mut layers = Vec::new();
    for document in documents {
        let layer: Layer = document.iter().map(|(key, setting)| (canonical(key), setting.clone())).collect();
        if !layer.is_empty() && applies(&layer, settings, errors) {
            layers.push(layer);
        }
    }
    layers
}

fn applies(layer: &Layer, settings: &Settings<'_>, errors: &mut InputErrors) -> bool {
    let find = |name| value_or_list(&canonical(name), |key| layer.get(key).cloned());
    if let Some(platform) = find(ON_PLATFORM) {
        if !platform.text.is_ok_and(|text| text.expose().eq_ignore_ascii_case("kubernetes")) {
            errors.add(&platform.location, FrameworkError::Unsupported(ON_PLATFORM.to_owned()));
        }
        if settings.environment.ambient("KUBERNETES_SERVICE_HOST").is_none() {
            return false;
        }
    }
    let Some(condition) = find(ON_PROFILE) else { return true };
    if settings.profiles.is_empty() {
        return false;
    }
    let Some(condition) = settings.resolve(ON_PROFILE, &condition, errors) else { return false };
    errors.take(&condition.location, matches_profiles(condition.text.expose(), &settings.profiles)).unwrap_or(false)
}

/// Evaluates a condition such as `prod & !eu` or `dev, test`.
fn matches_profiles(condition: &str, profiles: &[String]) -> Result<bool, FrameworkError> {
    if condition.contains(['(', ')']) {
        return Err(FrameworkError::Unsupported(format!("{ON_PROFILE} with parentheses")));
    }
    let is_active = |name: &str| profiles.iter().any(|profile| profile == name.trim());
    let holds = |term: &str| match term.trim().strip_prefix('!') {
        Some(name) => !is_active(name),
        None => is_active(term),
    };
    Ok(condition.trim().is_empty() || condition.split([',', '|']).any(|terms| terms.split('&').all(holds)))
}

/// The names that can set Kafka's property `key` under `prefix`. The first wins.
pub fn names(prefix: &str, key: &str) -> Vec<String> {
    let mut names = vec![format!("{prefix}properties.{key}")];
    names.extend(FIELDS.iter().filter(|(property, _)| *property == key).map(|(_, field)| format!("{prefix}{field}")));
    names
}

fn client(kind: &str, settings: &Settings<'_>) -> Client {
    let prefix = format!("spring.kafka.{kind}.");
    Client { is_mentioned: settings.any_under(&prefix).is_some(), prefixes: vec![prefix, "spring.kafka.".to_owned()] }
}

/// The clients that must agree. The admin client often has a user of its own, so it counts only when it is alone.
pub fn clients(settings: &Settings<'_>) -> Vec<Client> {
    let mut clients = vec![client("producer", settings), client("consumer", settings)];
    let streams = client("streams", settings);
    if streams.is_mentioned {
        clients.push(streams);
    }
    let has_address = |client: &Client| client.name_of("bootstrap.servers", settings).is_some();
    let admin = client("admin", settings);
    if has_address(&admin) && !clients.iter().any(has_address) {
        return vec![admin];
    }
    clients
}

pub fn ids(settings: &Settings<'_>, errors: &mut InputErrors) -> Vec<InferredId> {
    let group = client("consumer", settings).get("group.id", settings, errors);
    let prefix = settings.get("spring.kafka.producer.transaction-id-prefix", errors);
    let group = group.and_then(|group| inferred_id(CoordinatorType::Group, group, ""));
    // Spring numbers its producers from 0.
    let transaction = prefix.and_then(|prefix| inferred_id(CoordinatorType::Transaction, prefix, "0"));
    group.into_iter().chain(transaction).collect()
}

/// Whether the value is a resource, which is on the class path unless it begins with `file:`.
pub fn is_resource(value: &Resolved) -> bool {
    value.name.ends_with("-store-location")
}

/// Rejects what would change the connection without the gate seeing it.
pub fn reject_unsupported(settings: &Settings<'_>, clients: &[Client], has_files: bool, errors: &mut InputErrors) {
    let prefixes = clients.iter().flat_map(|client| &client.prefixes);
    let mut names: BTreeSet<_> = prefixes.map(|prefix| format!("{prefix}ssl.bundle")).collect();
    names.extend(["spring.config.import", "spring.profiles"].map(str::to_owned));
    if !has_files {
        names.extend(["spring.config.location", "spring.config.additional-location"].map(str::to_owned));
    }
    super::reject_if_set(settings, names, errors);

    if let Some(jaas) = settings.get("spring.kafka.jaas.enabled", errors)
        && !matches!(scalar::flag(jaas.text.expose()), Ok(false))
    {
        errors.add(&jaas.location, FrameworkError::Unsupported(jaas.name));
    }
    for binder in
        ["spring.cloud.stream.kafka.binder", "spring.cloud.stream.kafka.streams.binder", "spring.cloud.stream.binders"]
    {
        if let Some(location) = settings.any_under(&format!("{binder}.")) {
            errors.add(&location, FrameworkError::Unsupported(binder.to_owned()));
        }
    }
    let json = settings.environment.ambient("SPRING_APPLICATION_JSON").unwrap_or_default().to_ascii_lowercase();
    if json.contains("kafka") || json.contains("profiles") {
        errors.add(&Location::new("SPRING_APPLICATION_JSON"), FrameworkError::Unsupported("JSON".to_owned()));
    }
}
