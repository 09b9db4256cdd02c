//! Quarkus's names for client properties, its profiles and channels, and what the gate cannot follow.

use std::collections::{BTreeMap, BTreeSet};

use super::document::Document;
use super::settings::{Layer, Settings, variable_name};
use super::{Client, FrameworkError, inferred_id};
use crate::model::{CoordinatorType, InferredId, InputErrors};

const INCOMING: &str = "mp.messaging.incoming.";
const OUTGOING: &str = "mp.messaging.outgoing.";
const CONNECTOR: &str = "smallrye-kafka";
/// The prefixes that every channel falls back on. The first wins.
const COMMON: [&str; 2] = ["mp.messaging.connector.smallrye-kafka.", "kafka."];
/// What follows a channel's name in the variables that show a channel.
const VARIABLE_ATTRIBUTES: [&str; 6] = ["_CONNECTOR", "_BOOTSTRAP_", "_SECURITY_", "_SASL_", "_SSL_", "_GROUP_ID"];
const MAX_CHANNELS: usize = 500;

pub fn profiles(settings: &Settings<'_>, errors: &mut InputErrors) -> Vec<String> {
    let mut active = settings.list("quarkus.profile", errors);
    if active.is_empty() {
        active.push("prod".to_owned());
    }
    let mut profiles = settings.list("quarkus.config.profile.parent", errors);
    profiles.extend(active);
    profiles
}

/// One file's keys under `profiles`. A later profile wins, and `%a.` wins over `%a,b.`.
pub fn layer(documents: &[Document], profiles: &[String]) -> Layer {
    let mut ranked = Vec::new();
    for (key, setting) in documents.iter().flatten() {
        let Some((limit, key)) = key.strip_prefix('%').and_then(|rest| rest.split_once('.')) else {
            ranked.push((None, key.as_str(), setting));
            continue;
        };
        if let Some(position) = profiles.iter().rposition(|profile| limit.split(',').any(|name| name.trim() == profile))
        {
            ranked.push((Some((position, !limit.contains(','))), key, setting));
        }
    }
    ranked.sort_by_key(|(rank, ..)| *rank);
    ranked.into_iter().map(|(_, key, setting)| (key.to_owned(), setting.clone())).collect()
}

/// The common settings, and then each enabled Kafka channel.
pub fn clients(settings: &Settings<'_>, errors: &mut InputErrors) -> Vec<Client> {
    let common = COMMON.map(str::to_owned).to_vec();
    let mut clients = vec![Client { prefixes: common.clone(), is_mentioned: false }];
    let channels = channel_prefixes(settings);
    if channels.len() > MAX_CHANNELS {
        errors
            .add(&settings.environment.location("PREFLIGHT_APP_CONFIG"), FrameworkError::TooManyChannels(MAX_CHANNELS));
        return clients;
    }
    for prefix in channels {
        let attribute = |name| settings.get(&format!("{prefix}{name}"), &mut InputErrors::default());
        let is_kafka = attribute("connector").is_none_or(|value| value.text.expose() == CONNECTOR);
        let is_disabled = attribute("enabled").is_some_and(|value| value.text.expose().eq_ignore_ascii_case("false"));
        if is_kafka && !is_disabled {
            clients.push(Client { prefixes: [vec![prefix], common.clone()].concat(), is_mentioned: true });
        }
    }
    clients
}

/// Such as `mp.messaging.incoming.orders.`.
fn channel_prefixes(settings: &Settings<'_>) -> Vec<String> {
    let mut by_variable = BTreeMap::new();
    for direction in [INCOMING, OUTGOING] {
        let keys = settings.layers.iter().flat_map(Layer::keys);
        let in_files = keys.filter_map(|key| channel_in_key(key.strip_prefix(direction)?));
        let variable_prefix = variable_name(direction);
        let variables = settings.environment.names();
        let in_variables = variables.filter_map(|name| channel_in_variable(name.strip_prefix(&variable_prefix)?));
        for channel in in_files.chain(in_variables) {
            let prefix = format!("{direction}{channel}.");
            by_variable.entry(variable_name(&prefix)).or_insert(prefix);
        }
    }
    by_variable.into_values().collect()
}

/// The name that `rest` begins with. One that holds a dot is in quotes.
fn channel_in_key(rest: &str) -> Option<String> {
    let end = if rest.starts_with('"') { rest.find("\".")? + 1 } else { rest.find('.')? };
    Some(rest[..end].to_owned())
}

fn channel_in_variable(rest: &str) -> Option<String> {
    let end = VARIABLE_ATTRIBUTES.iter().filter_map(|attribute| rest.find(attribute)).min()?;
    Some(rest[..end].to_ascii_lowercase())
}

pub fn ids(settings: &Settings<'_>, clients: &[Client], errors: &mut InputErrors) -> Vec<InferredId> {
    let mut ids = Vec::new();
    let has_channels = clients.iter().any(|client| client.is_mentioned);
    for client in clients.iter().filter(|client| client.is_mentioned || !has_channels) {
        let is_incoming = client.prefixes[0].starts_with(INCOMING);
        let is_outgoing = client.prefixes[0].starts_with(OUTGOING);
        if !is_outgoing {
            let mut name = client.name_of("group.id", settings);
            if name.is_none() && is_incoming {
                name = Some("quarkus.application.name".to_owned());
            }
            let group = name.and_then(|name| settings.get(&name, errors));
            ids.extend(group.and_then(|group| inferred_id(CoordinatorType::Group, group, "")));
        }
        if !is_incoming {
            let id = client.get("transactional.id", settings, errors);
            ids.extend(id.and_then(|id| inferred_id(CoordinatorType::Transaction, id, "")));
        }
    }
    ids
}

/// Rejects what would change the connection without the gate seeing it.
pub fn reject_unsupported(settings: &Settings<'_>, clients: &[Client], has_files: bool, errors: &mut InputErrors) {
    let mut names = BTreeSet::new();
    for prefix in clients.iter().flat_map(|client| &client.prefixes) {
        names.extend([format!("{prefix}tls-configuration-name"), format!("{prefix}kafka-configuration")]);
    }
    if !has_files {
        names.extend(["quarkus.config.locations", "smallrye.config.locations"].map(str::to_owned));
    }
    super::reject_if_set(settings, names, errors);
}
