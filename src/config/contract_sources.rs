//! Gathers the contract from the variables and files that hold it.

use std::path::{Path, PathBuf};

use super::Environment;
use super::folders::{files_of, looks_secret};
use super::scalar::bare;
use super::variables::Variables;
use crate::contract::{Contract, ContractBuilder, Medium};
use crate::model::{InputErrors, Location};
use crate::text::reject_placeholder;
use crate::transport::files::Files;

pub fn read(variables: &Variables, environment: &Environment, files: Files) -> Result<Contract, InputErrors> {
    let Variables { topics, topics_file, defaults, min_brokers, .. } = variables;
    let mut errors = InputErrors::default();
    let mut builder = ContractBuilder::new(&mut errors);
    builder.add_defaults(defaults.exact.as_deref().unwrap_or_default(), &defaults.location);
    if topics.given().is_some() {
        builder.add(topics.exact.as_deref().unwrap_or_default(), &topics.location, Medium::Variable);
    }
    if let Some(paths) = topics_file.given() {
        let reader =
            ContractFiles { files, location: &topics_file.location, credentials: credential_files(environment) };
        for path in paths.split([',', '\n']).map(bare).filter(|path| !path.is_empty()) {
            reader.add_path(&mut builder, path).unwrap_or_else(|why| builder.errors.add(reader.location, why));
        }
    }
    let contract = builder.finish();
    if contract.topics.is_empty() && errors.is_empty() {
        // An empty variable is most often a template that rendered nothing, so it never means "no contract".
        if let Some(set) = [topics_file, topics].into_iter().find(|variable| variable.exact.is_some()) {
            errors.add(&set.location, "is set, but the contract names no topic");
        } else if min_brokers.given().is_none() {
            errors.add(
                &topics.location,
                "is not set; name the topics, or set PREFLIGHT_MIN_BROKERS to wait for brokers alone",
            );
        }
    }
    errors.into_result(contract)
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
    location: &'a Location,
    credentials: Vec<PathBuf>,
}

impl ContractFiles<'_> {
    fn add_path(&self, builder: &mut ContractBuilder<'_>, path: &str) -> Result<(), String> {
        reject_placeholder(path).map_err(|error| error.to_string())?;
        let before = (builder.mentions(), builder.errors.count());
        for file in files_of(Path::new(path)).map_err(|error| error.to_string())? {
            if builder.is_abandoned() {
                return Ok(());
            }
            let name = file.display().to_string();
            match self.text(&file, Path::new(path)) {
                Ok(text) => builder.add(&text, &Location::file(&name), Medium::File),
                Err(why) => builder.errors.add(self.location, format!("{name} {why}")),
            }
        }
        // Beside other sources, an empty mount would be a false pass.
        match (builder.mentions(), builder.errors.count()) == before && !builder.is_abandoned() {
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
        match self.files.text(file).map_err(|error| error.to_string())? {
            // A blank file is most often a template that rendered nothing.
            text if text.trim().is_empty() => Err("is empty, so it names no topic".to_owned()),
            text => Ok(text),
        }
    }
}
