//! Gathers the contract from the variables and files that hold it.

use std::path::Path;

use super::Environment;
use super::folders::{files_of, looks_secret};
use super::scalar::bare;
use super::variables::Variables;
use crate::contract::{Contract, Draft, Medium};
use crate::files::Files;
use crate::mistake::{Mistakes, Place, refuse_placeholder};

pub fn contract(variables: &Variables, environment: &Environment, files: Files, mistakes: &mut Mistakes) -> Contract {
    let Variables { topics, topics_file, defaults, min_brokers, .. } = variables;
    let before = mistakes.count();
    let mut draft = Draft::new(mistakes);
    draft.add_defaults(defaults.exact.as_deref().unwrap_or_default(), &defaults.place);
    if topics.given().is_some() {
        draft.add(topics.exact.as_deref().unwrap_or_default(), &topics.place, Medium::Variable);
    }
    let paths = topics_file.given().unwrap_or_default().split([',', '\n']).map(bare);
    for path in paths.filter(|path| !path.is_empty()) {
        add_path(&mut draft, path, environment, files)
            .unwrap_or_else(|why| draft.mistakes.add(&topics_file.place, why));
    }
    let contract = draft.finish();
    if contract.topics.is_empty() && mistakes.count() == before {
        // An empty variable is most often a template that rendered nothing, so it never means "no contract".
        if let Some(set) = [topics_file, topics].into_iter().find(|variable| variable.exact.is_some()) {
            mistakes.add(&set.place, "is set, but the contract names no topic");
        } else if min_brokers.given().is_none() {
            mistakes.add(
                &topics.place,
                "is not set; name the topics, or set PREFLIGHT_MIN_BROKERS to wait for brokers alone",
            );
        }
    }
    contract
}

fn add_path(draft: &mut Draft<'_>, path: &str, environment: &Environment, files: Files) -> Result<(), String> {
    refuse_placeholder(path)?;
    let before = (draft.mentions(), draft.mistakes.count());
    let named = environment
        .names()
        .filter(|name| name.starts_with("KAFKA_") && (name.ends_with("_FILE") || name.ends_with("_LOCATION")));
    let credentials: Vec<_> =
        named.filter_map(|name| Path::new(bare(environment.ambient(name)?)).canonicalize().ok()).collect();
    for file in files_of(Path::new(path))? {
        if draft.is_abandoned() {
            return Ok(());
        }
        let name = file.display().to_string();
        let is_secret = (file != Path::new(path) && looks_secret(&file))
            || file.canonicalize().is_ok_and(|real| credentials.contains(&real));
        let text = match is_secret {
            true => {
                Err("looks like credentials, so it is not read; keep the contract in a folder of its own".to_owned())
            }
            false => files.text(&file),
        };
        // A blank file is most often a template that rendered nothing.
        match text.and_then(|text| {
            if text.trim().is_empty() { Err("is empty, so it names no topic".to_owned()) } else { Ok(text) }
        }) {
            Ok(text) => draft.add(&text, &Place::new(&name), Medium::File),
            Err(why) => draft.mistakes.add(&Place::new("PREFLIGHT_TOPICS_FILE"), format!("{name} {why}")),
        }
    }
    // Beside other sources, an empty mount would be a false pass.
    match (draft.mentions(), draft.mistakes.count()) == before && !draft.is_abandoned() {
        true => Err(format!("{path} names no topic")),
        false => Ok(()),
    }
}
