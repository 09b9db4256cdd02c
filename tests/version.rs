//! Every file that states the version agrees with `Cargo.toml`.
#![allow(clippy::unwrap_used, reason = "in a test, a panic is the report")]

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use walkdir::WalkDir;

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn project_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// Checks each version that the pattern's group captures in the file, and returns how many there are.
fn check_versions(file: &Path, pattern: &str) -> usize {
    let bytes = fs::read(file).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    let mut count = 0;
    for found in Regex::new(pattern).unwrap().captures_iter(&text) {
        assert_eq!(&found[1], VERSION, "{} has `{}`", file.display(), &found[0]);
        count += 1;
    }
    count
}

/// The manual's pages, and the files that users copy.
fn shipped_files() -> Vec<PathBuf> {
    let entries = ["README.md", "docs", "deploy"].into_iter().flat_map(|name| WalkDir::new(project_file(name)));
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

#[test]
fn the_image_label_and_the_fuzzers_lock_file_have_the_version() {
    assert_eq!(check_versions(&project_file("Dockerfile"), r#"image\.version="(.*)""#), 1);
    assert_eq!(check_versions(&project_file("fuzz/Cargo.lock"), r#"name = "topic-preflight"\s+version = "(.*)""#), 1);
}

#[test]
fn the_changelog_starts_with_the_version() {
    assert_eq!(check_versions(&project_file("CHANGELOG.md"), r"(?s)\A.*?\n## (\S+)\n"), 1);
}

#[test]
fn image_tags_and_file_names_have_the_version() {
    let pattern = r"topic-preflight(?::|-|@v)(\d+\.\d+\.\d+)";
    let count: usize = shipped_files().iter().map(|file| check_versions(file, pattern)).sum();
    assert_ne!(count, 0);
}

#[test]
fn the_library_chart_and_each_dependency_on_it_have_the_version() {
    let library = project_file("deploy/helm/topic-preflight/Chart.yaml");
    for file in shipped_files() {
        check_versions(&file, r#"- name: topic-preflight\s+version: "?([^"\s]+)"#);
        if file == library {
            assert_ne!(check_versions(&file, r#"(?m)^(?:version|appVersion): "?([^"\s]+)"#), 0);
        }
    }
}
