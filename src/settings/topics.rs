//! Gathers the contract from the variables and files that hold it.

use std::path::{Path, PathBuf};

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
    if let Some(paths) = topics_file.given() {
        let reader = ContractFiles { files, place: &topics_file.place, credentials: credential_files(environment) };
        for path in paths.split([',', '\n']).map(bare).filter(|path| !path.is_empty()) {
            reader.add_path(&mut draft, path).unwrap_or_else(|why| draft.mistakes.add(reader.place, why));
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

/// The real paths of the files that the connection's variables name.
fn credential_files(environment: &Environment) -> Vec<PathBuf> {
    let names_a_file =
        |name: &&str| name.starts_with("KAFKA_") && (name.ends_with("_FILE") || name.ends_with("_LOCATION"));
    let paths = environment.names().filter(names_a_file).filter_map(|name| environment.ambient(name));
    paths.filter_map(|path| Path::new(bare(path)).canonicalize().ok()).collect()
}

struct ContractFiles<'a> {
    files: Files,
    /// The variable that names them.
    place: &'a Place,
    credentials: Vec<PathBuf>,
}

impl ContractFiles<'_> {
    fn add_path(&self, draft: &mut Draft<'_>, path: &str) -> Result<(), String> {
        refuse_placeholder(path)?;
        let before = (draft.mentions(), draft.mistakes.count());
        for file in files_of(Path::new(path))? {
            if draft.is_abandoned() {
                return Ok(());
            }
            let name = file.display().to_string();
            match self.text(&file, Path::new(path)) {
                Ok(text) => draft.add(&text, &Place::new(&name), Medium::File),
                Err(why) => draft.mistakes.add(self.place, format!("{name} {why}")),
            }
        }
        // Beside other sources, an empty mount would be a false pass.
        match (draft.mentions(), draft.mistakes.count()) == before && !draft.is_abandoned() {
            true => Err(format!("{path} names no topic")),
            false => Ok(()),
        }
    }

    /// `named` is the path that the user gave: the file itself, or a folder above it.
    fn text(&self, file: &Path, named: &Path) -> Result<String, String> {
        let is_credential = || file.canonicalize().is_ok_and(|real| self.credentials.contains(&real));
        if (file != named && looks_secret(file)) || is_credential() {
            return Err(
                "looks like credentials, so it is not read; keep the contract in a folder of its own".to_owned()
            );
        }
        match self.files.text(file)? {
            // A blank file is most often a template that rendered nothing.
            text if text.trim().is_empty() => Err("is empty, so it names no topic".to_owned()),
            text => Ok(text),
        }
    }
}
