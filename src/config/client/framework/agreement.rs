//! How the gate's own client properties stand to the application's: they fill gaps, and never change the login.

use super::{Application, FRAMEWORK, inferred_id, unread_variables};
use crate::config::client::lookup::Lookup;
use crate::config::client::table::{self, Property};
use crate::config::client::value::Value;
use crate::config::client::{jaas, tls};
use crate::kafka::ClientConfig;
use crate::model::{CoordinatorType, InferredId, InputErrors, Location};
use crate::text::cited;

/// Each item is one part of a login, with the properties that can give it.
const LOGIN: [&[&Property]; 12] = [
    &[table::SECURITY_PROTOCOL],
    &[table::MECHANISM],
    &[table::JAAS_CONFIG],
    &[table::USERNAME],
    &[table::PASSWORD],
    &[table::TOKEN_URL],
    &[table::OAUTH_CLIENT_ID],
    &[table::OAUTH_CLIENT_SECRET],
    &[table::OAUTH_SCOPE],
    &[table::OAUTH_ASSERTION_FILE],
    &tls::KEY,
    &tls::CERTIFICATE,
];

#[derive(Debug, thiserror::Error)]
#[error(
    "differs from the application's {name} ({location}), so the gate would test another login; unset it, or \
     {FRAMEWORK}"
)]
struct OtherLogin {
    name: String,
    location: Location,
}

/// Adds the application's ids and the notes to `config`, and rejects a login that is not the application's.
pub fn apply(lookup: &mut Lookup<'_>, config: &mut ClientConfig) {
    let Some(application) = lookup.application.clone() else {
        config.notes.extend(unread_variables(lookup.environment));
        return;
    };
    config.notes.push(application.note());
    config.notes.extend(address_note(lookup, &application));
    check_login(lookup, config);
    add_ids(lookup, &application, config);
    lookup.errors = without_repeats(std::mem::take(&mut lookup.errors));
}

fn address_note(lookup: &Lookup<'_>, application: &Application<'_>) -> Option<String> {
    let used = lookup.peek_one_of(&[table::BOOTSTRAP_SERVERS]).or_else(|| lookup.peek_one_of(&[table::BROKERS]));
    let Some(used) = used else { return Some("the application's settings give no address".to_owned()) };
    let mut errors = InputErrors::default();
    let own = application.property(table::BOOTSTRAP_SERVERS.name.as_str(), &mut errors);
    let is_replaced = !errors.is_empty() || own.is_some_and(|own| own.text.expose().trim() != used.exact().trim());
    is_replaced.then(|| format!("{} replaces the application's address", used.source.location))
}

fn check_login(lookup: &mut Lookup<'_>, config: &mut ClientConfig) {
    let mut fillers = Vec::new();
    for properties in LOGIN {
        let Some(used) = lookup.peek_one_of(properties) else { continue };
        if !used.source.is_from_application {
            fillers.push(used.source.location.to_string());
            continue;
        }
        for other in lookup.in_every_source(properties) {
            if other.source.location != used.source.location && !is_same(&used, &other) {
                lookup.reject(&other, OtherLogin { name: used.name.clone(), location: used.source.location.clone() });
            }
        }
    }
    fillers.sort();
    fillers.dedup();
    if !fillers.is_empty() {
        let fillers = fillers.join(", ");
        config.notes.push(format!("the application's settings lack {fillers}; it is assumed to use the same"));
    }
}

fn is_same(used: &Value, other: &Value) -> bool {
    if [table::SECURITY_PROTOCOL, table::MECHANISM].contains(&used.property) {
        return used.bare().eq_ignore_ascii_case(other.bare());
    }
    if used.property == table::JAAS_CONFIG {
        return jaas::parse(used.exact()) == jaas::parse(other.exact());
    }
    if used.property.is_path {
        let path = other.bare().trim_start_matches("file://").trim_start_matches("file:");
        return used.bare() == path;
    }
    used.exact() == other.exact()
}

fn add_ids(lookup: &Lookup<'_>, application: &Application<'_>, config: &mut ClientConfig) {
    config.inferred_ids = application.ids(&mut config.notes);
    config.unchecked_ids.clear();
    for (kind, property) in
        [(CoordinatorType::Group, table::GROUP_ID), (CoordinatorType::Transaction, table::TRANSACTIONAL_ID)]
    {
        if !config.inferred_ids.iter().any(|id| id.key.kind == kind)
            && let Some(Value { name, source, .. }) = lookup.peek_one_of(&[property])
        {
            let value = super::Resolved { name, text: source.text, location: source.location };
            config.inferred_ids.extend(inferred_id(kind, value, ""));
        }
    }
    for InferredId { key, location } in &config.inferred_ids {
        let kind = match key.kind {
            CoordinatorType::Group => "group",
            CoordinatorType::Transaction => "transactional id",
        };
        config.notes.push(format!("the application's {kind} is {} (from {location})", cited(&key.id)));
    }
}

/// A key store is looked up for its key and for its certificate, and each lookup resolves its placeholders.
fn without_repeats(errors: InputErrors) -> InputErrors {
    let errors = errors.into_vec();
    let mut distinct = InputErrors::default();
    for (index, error) in errors.iter().enumerate() {
        if !errors[..index].contains(error) {
            distinct.add(&error.location, &error.message);
        }
    }
    distinct
}
