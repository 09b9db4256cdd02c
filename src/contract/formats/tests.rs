//! What editors and `cat` leave in a file, and how documents reach their reader.

use super::document::{Document, ReadResult, Sink};
use super::*;
use crate::contract::tests::{lines, read};
use crate::model::InputErrors;

fn read_file(content: &str) -> Result<String, String> {
    read(content, "", Medium::File).map(|contract| lines(&contract))
}

fn manifest(name: &str) -> String {
    format!("apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata:\n  name: {name}\nspec:\n  partitions: 2\n")
}

#[test]
fn marks_are_white_space_in_a_text_file() {
    for (content, understood) in [
        ("\u{feff}a\n\u{feff}b", "a; b"),
        ("a\u{feff}b\u{1a}c", "a; b; c"),
        ("a\r\n\u{1a}\u{feff}b partitions=2\u{1a}", "a; b partitions=2"),
        ("a\n\u{feff}# note\n  partitions=2", "a partitions=2"),
        ("a\n\u{feff}\n\u{feff}  partitions=2", "a partitions=2"),
        ("\u{feff}# note: this\n\u{feff}a", "a"),
        ("\u{feff}[a, b]\n\u{1a}", "a; b"),
    ] {
        assert_eq!(read_file(content).as_deref(), Ok(understood), "{content:?}");
    }
}

#[test]
fn a_pattern_that_begins_like_a_yaml_key_is_still_a_pattern() {
    for pattern in ["/data: /", "/(?x: a | b )/"] {
        assert_eq!(read_file(pattern).as_deref(), Ok(pattern));
    }
}

#[test]
fn a_mark_does_not_indent_its_line() {
    let error = read_file("a\n\u{feff}partitions=2").unwrap_err();
    assert!(error.starts_with("text:2: `partitions` belongs to no topic"), "{error}");
}

#[test]
fn a_mark_inside_a_variable_is_an_error() {
    let error = read("a\u{feff}b", "", Medium::Variable).unwrap_err();
    assert!(error.contains("is not a legal topic name"), "{error}");
}

#[test]
fn yaml_files_that_were_joined_open() {
    let content = format!("\u{feff}# one\n{}\u{feff}---\n\u{feff}{}\u{1a}", manifest("a"), manifest("b"));
    assert_eq!(read_file(&content).unwrap(), "a partitions=2; b partitions=2");
}

#[test]
fn a_comment_may_hold_a_replacement_character() {
    assert_eq!(read_file("# caf\u{fffd}\na # caf\u{fffd}\nb").unwrap(), "a; b");
    let content = format!("# caf\u{fffd}\n{}", manifest("a # caf\u{fffd}"));
    assert_eq!(read_file(&content).unwrap(), "a partitions=2");
}

#[test]
fn each_document_goes_to_the_reader_that_accepts_it() {
    fn read_name(document: &Document<'_, '_>, sink: &mut Sink<'_, '_>) -> ReadResult {
        sink.add_topic(document.root.get("name").unwrap())?;
        Ok(())
    }
    let without_kind = Reader { accepts: |document| document.kind.is_none(), read: read_name };
    let content = format!("{}---\nkind: Service\n---\nkind: List\nitems:\n- name: b\n", manifest("a"));
    let mut errors = InputErrors::default();
    let mut builder = ContractBuilder::new(&mut errors);
    walker::walk(&content, &Location::new("text"), &[resources::READER, without_kind], &mut builder);
    assert_eq!(lines(&builder.finish()), "a partitions=2; b");
    assert!(errors.is_empty(), "{errors}");
}
