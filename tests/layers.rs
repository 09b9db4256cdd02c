//! The layout of `src/`: which layer may import which, and that the pure ones touch nothing outside the process.
#![allow(clippy::unwrap_used, reason = "in a test, a panic is the report")]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

const PURE: [&str; 6] = ["text", "model", "contract", "check", "plan", "report"];

/// Each layer, and the layers that it may import.
const LAYERS: [(&str, &str); 12] = [
    ("text", ""),
    ("model", "text"),
    ("contract", "text model"),
    ("check", "text model contract"),
    ("plan", "text model contract check"),
    ("report", "text model contract check"),
    ("transport", "text model"),
    ("auth", "text model transport"),
    ("kafka", "text model transport auth"),
    ("gate", "text model contract check plan report transport auth kafka"),
    ("config", "text model contract check report transport auth kafka gate"),
    ("cli", "text model contract check plan report transport auth kafka gate config"),
];

/// Names that only code with a socket, a clock, a file or the environment has a use for.
const IMPURE: [&str; 16] = [
    "tokio",
    "tracing",
    "fs",
    "net",
    "env",
    "process",
    "thread",
    "File",
    "Instant",
    "SystemTime",
    "UNIX_EPOCH",
    "stdin",
    "stdout",
    "stderr",
    "Path",
    "PathBuf",
];

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// A file's code, without its comment lines and its test module.
struct Source {
    path: PathBuf,
    code: String,
}

fn sources(layer: &str) -> Vec<Source> {
    let mut sources = Vec::new();
    for entry in WalkDir::new(source_folder().join(layer)) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            let code = lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
            sources.push(Source { path, code });
        }
    }
    assert!(!sources.is_empty(), "{layer} has no source file");
    sources
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The name after each `crate::`. A group, as in `crate::{a, b}`, gives an empty name, which no layer has.
fn imports(code: &str) -> BTreeSet<&str> {
    code.split("crate::").skip(1).filter_map(|rest| rest.split(|c| !is_name_character(c)).next()).collect()
}

/// The impure names that the code uses in a path.
fn impure_names(code: &str) -> Vec<&'static str> {
    let is_used = |name: &&str| {
        code.match_indices(name).any(|(at, _)| {
            let (before, after) = (&code[..at], &code[at + name.len()..]);
            let is_whole_name = !before.ends_with(is_name_character) && !after.starts_with(is_name_character);
            let is_from_std = ["std::", "io::", "time::", "path::"].iter().any(|module| before.ends_with(module));
            is_whole_name && (is_from_std || after.starts_with("::"))
        })
    };
    IMPURE.into_iter().filter(is_used).collect()
}

#[test]
fn src_holds_only_the_layers() {
    let entries = source_folder().read_dir().unwrap();
    let found: BTreeSet<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let expected = LAYERS.iter().map(|(layer, _)| *layer).chain(["lib.rs", "main.rs", "test_support"]);
    assert_eq!(found, expected.map(str::to_owned).collect());
}

#[test]
fn imports_point_downwards() {
    for (layer, below) in LAYERS {
        let allowed: BTreeSet<_> = below.split_whitespace().chain([layer, "test_support"]).collect();
        for Source { path, code } in sources(layer) {
            let forbidden: Vec<_> = imports(&code).difference(&allowed).copied().collect();
            assert!(forbidden.is_empty(), "{} imports {forbidden:?}", path.display());
            // Enough of these would climb out of the layer unseen.
            let depth =
                path.strip_prefix(source_folder()).unwrap().iter().count() - usize::from(path.ends_with("mod.rs"));
            assert!(!code.contains(&"super::".repeat(depth)), "{} leaves its layer through super", path.display());
        }
    }
}

#[test]
fn pure_layers_use_no_socket_clock_file_or_environment() {
    for Source { path, code } in PURE.into_iter().flat_map(sources) {
        assert_eq!(impure_names(&code), [""; 0], "{}", path.display());
    }
    // The search does find them where they are.
    let transport: String = sources("transport").into_iter().map(|source| source.code).collect();
    for name in ["tokio", "fs", "net", "Instant", "thread"] {
        assert!(impure_names(&transport).contains(&name), "{name}");
    }
}
