//! Finds the JAAS configuration: `sasl.jaas.config`, or else the file that a JVM option names.

use std::path::Path;

use super::jaas::{self, Jaas, JaasError};
use super::lookup::Lookup;
use super::value::{SourceText, Value};
use super::{file_label, file_url, table};
use crate::auth::Secret;
use crate::config::scalar::bare;
use crate::model::Location;

const KAFKA_OPTS: &str = "KAFKA_OPTS";
const JAAS_CONFIG_FILE: &str = "KAFKA_SASL_JAAS_CONFIG_FILE";
const JVM_OPTION: &str = "-Djava.security.auth.login.config=";

/// The text of the JAAS configuration. `None` if there is none, and after an error.
///
/// A login that works with no JAAS line, as MSK's does, is not stopped by a JVM's file that the gate was not given.
pub fn find(lookup: &mut Lookup<'_>, works_without: bool) -> Option<Value> {
    if let Some(value) = lookup.get(table::JAAS_CONFIG) {
        return Some(value);
    }
    let path = path_in_jvm_options(lookup.environment.ambient(KAFKA_OPTS)?)?;
    if has_other_login(lookup) {
        return None;
    }
    let path = file_url::to_path(path);
    let location = Location::new(KAFKA_OPTS);
    let text = match lookup.files.text(Path::new(&*path)) {
        Ok(text) => Secret::new(text),
        Err(error) if works_without => {
            let file = file_label::for_path(&path);
            lookup.notes.push(format!("{KAFKA_OPTS}: {file} {error}, so a profile or a role in it was not used"));
            return None;
        }
        Err(error) => {
            lookup.errors.add(&location, format_args!("{} {error}", file_label::for_path(&path)));
            lookup.has_unreadable_value.set(true);
            return None;
        }
    };
    let source =
        SourceText { text, location, location_names_property: true, has_escapes: false, is_from_application: false };
    let property = table::JAAS_CONFIG;
    Some(Value { property, name: property.name.as_str().to_owned(), rank: 0, source, is_resolved: false })
}

/// Parses what `find` returned. As in Java, the JVM's file has sections and the property has none.
pub fn parse(value: &Value) -> Result<Jaas, JaasError> {
    let text = value.exact();
    match value.source.location.source() {
        KAFKA_OPTS => jaas::parse_file(text),
        JAAS_CONFIG_FILE if jaas::has_sections(text) => jaas::parse_file(text),
        _ => jaas::parse(text),
    }
}

/// The JAAS file that the options name. The last one wins.
pub fn path_in_jvm_options(options: &str) -> Option<&str> {
    let path = bare(options).split_whitespace().rev().find_map(|option| bare(option).strip_prefix(JVM_OPTION))?;
    // A second `=` tells the JVM to read no other file.
    Some(bare(path.strip_prefix('=').unwrap_or(path)))
}

fn has_other_login(lookup: &Lookup<'_>) -> bool {
    let credentials = [table::USERNAME, table::PASSWORD, table::OAUTH_CLIENT_ID, table::OAUTH_CLIENT_SECRET];
    let has_token_file = lookup.peek(table::TOKEN_URL).is_some_and(|url| url.bare().starts_with("file:"));
    has_token_file || credentials.into_iter().any(|property| lookup.is_set(property))
}
