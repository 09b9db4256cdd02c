//! A JUnit XML report, with a test case for each resource.

use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::cases::{self, Case, Entry};
use super::summary::{Summary, summary};
use super::{CommandResult, Outcome, Status};
use crate::model::Location;
use crate::text::printable;

const TOOL: &str = "topic-preflight";

struct Suite<'a> {
    name: String,
    elapsed: Duration,
    cases: Vec<Case<'a>>,
    /// The lines that are about the whole run.
    output: Vec<String>,
}

pub fn write(out: &mut Vec<u8>, outcome: &Outcome) -> io::Result<()> {
    let name = match outcome.result {
        CommandResult::NotStarted => TOOL.to_owned(),
        CommandResult::Check(_) => format!("{TOOL}.check"),
        CommandResult::Delete(_) => format!("{TOOL}.delete"),
        CommandResult::Describe(..) => format!("{TOOL}.describe"),
        CommandResult::Audit(_) => format!("{TOOL}.audit"),
        CommandResult::Smoke(..) => format!("{TOOL}.smoke"),
        CommandResult::Validate => format!("{TOOL}.validate"),
    };
    let Summary { word, details } = summary(outcome, &outcome.verdicts());
    let mut output = vec![format!("{word}: {details}")];
    output.extend(outcome.notes.iter().map(|note| format!("note: {note}")));
    write_document(out, &Suite { name, elapsed: outcome.elapsed, cases: cases::of(outcome), output })
}

/// Writes a report of one failure, for a run whose end no outcome describes.
pub fn write_failure(out: &mut Vec<u8>, code: &'static str, message: &str) -> io::Result<()> {
    let cases = vec![Case::failed_run(code, message)];
    write_document(out, &Suite { name: TOOL.to_owned(), elapsed: Duration::ZERO, cases, output: Vec::new() })
}

fn write_document(out: &mut Vec<u8>, suite: &Suite<'_>) -> io::Result<()> {
    let count = |status| suite.cases.iter().filter(|case| case.status() == status).count().to_string();
    let tests = suite.cases.len().to_string();
    let failures = count(Status::Failed);
    let skipped = count(Status::Unchecked);
    let time = format!("{:.3}", suite.elapsed.as_secs_f64());
    let totals =
        [("name", suite.name.as_str()), ("tests", &tests), ("failures", &failures), ("errors", "0"), ("time", &time)];

    let mut writer = Writer::new_with_indent(out, b' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer.create_element("testsuites").with_attributes(totals).write_inner_content(|writer| {
        // Jenkins's schema allows `skipped` only on a suite.
        let element = writer.create_element("testsuite").with_attributes(totals).with_attribute(("skipped", &*skipped));
        element.write_inner_content(|writer| {
            for case in &suite.cases {
                write_case(writer, &suite.name, case)?;
            }
            write_output(writer, &suite.output)
        })?;
        Ok(())
    })?;
    writer.into_inner().push(b'\n');
    Ok(())
}

fn write_case(writer: &mut Writer<&mut Vec<u8>>, suite: &str, case: &Case<'_>) -> io::Result<()> {
    let class = format!("{suite}.{}", case.subject.kind());
    let name = xml_safe(&case.subject.name());
    let mut element =
        writer.create_element("testcase").with_attributes([("classname", &*class), ("name", &name), ("time", "0")]);
    if let Some((file, line)) = case.location.and_then(Location::in_file) {
        element = element.with_attributes([("file", &*xml_safe(file)), ("line", &line.to_string())]);
    }
    element.write_inner_content(|writer| {
        // Most readers show only a case's first failure element, so one holds them all.
        if let Some(first) = case.failures.first() {
            let lines: Vec<_> = case.failures.iter().flat_map(lines_of).collect();
            let message = xml_safe(&first.message);
            let failure =
                writer.create_element("failure").with_attributes([("type", first.code), ("message", &message)]);
            failure.write_text_content(text_of(&lines))?;
        } else if case.status() == Status::Unchecked {
            writer.create_element("skipped").with_attribute(("message", "was not checked")).write_empty()?;
        }
        let mut output = case.facts.clone();
        for warning in &case.warnings {
            let mut lines = lines_of(warning);
            lines[0].insert_str(0, "warning: ");
            output.extend(lines);
        }
        write_output(writer, &output)
    })?;
    Ok(())
}

fn write_output(writer: &mut Writer<&mut Vec<u8>>, lines: &[String]) -> io::Result<()> {
    if !lines.is_empty() {
        writer.create_element("system-out").write_text_content(text_of(lines))?;
    }
    Ok(())
}

/// The code and the message, then the fix and its notes.
fn lines_of(entry: &Entry) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", entry.code, entry.message)];
    if let Some(hint) = &entry.hint {
        lines.push(format!("fix: {}", hint.fix));
        lines.extend(hint.notes.iter().map(|note| format!("note: {note}")));
    }
    lines
}

fn text_of(lines: &[String]) -> BytesText<'static> {
    // In this element, `[[ATTACHMENT|path]]` makes Jenkins and GitLab publish that file.
    let lines: Vec<_> = lines.iter().map(|line| xml_safe(line).replace("[[ATTACHMENT|", r"[\[ATTACHMENT|")).collect();
    BytesText::new(&lines.join("\n")).into_owned()
}

/// Spells out what is unprintable, and the two other characters that XML 1.0 forbids even as references.
pub(super) fn xml_safe(text: &str) -> String {
    printable(text).replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}")
}
