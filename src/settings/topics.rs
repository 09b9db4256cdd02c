//! Gathers the contract from the variables and files that hold it.

use std::path::Path;

use super::scalar::bare;
use super::variables::Variables;
use crate::contract::{Contract, Draft, Medium};
use crate::files::Files;
use crate::mistake::{Mistakes, Place, refuse_placeholder};

pub fn contract(variables: &Variables, files: Files, mistakes: &mut Mistakes) -> Contract {
    let Variables { topics, topics_file, defaults, min_brokers, .. } = variables;
    let before = mistakes.count();
    let mut draft = Draft::new(mistakes);
    draft.add_defaults(defaults.exact.as_deref().unwrap_or_default(), &defaults.place);
    if topics.given().is_some() {
        draft.add_text(topics.exact.as_deref().unwrap_or_default(), &topics.place, Medium::Variable);
    }
    let paths = topics_file.given().unwrap_or_default().split([',', '\n']).map(bare);
    for path in paths.filter(|path| !path.is_empty()) {
        match refuse_placeholder(path).and_then(|()| files.text(Path::new(path))) {
            Ok(text) => draft.add_text(&text, &Place::new(path), Medium::File),
            Err(why) => draft.mistakes.add(&topics_file.place, format!("{path} {why}")),
        }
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
