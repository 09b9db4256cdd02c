//! The encoding and syntax of a Java properties file. The java-properties crate would add 1.35 MB to the binary.

use std::path::Path;
use std::str::Chars;

use encoding_rs::mem::decode_latin1;

use crate::auth::Secret;
use crate::transport::files::{FileError, as_text};

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];

/// One key and its value.
#[derive(Debug, PartialEq)]
pub struct Entry {
    /// The line on which it begins.
    pub line: usize,
    pub key: String,
    pub value: Result<Secret, EscapeError>,
    /// Whether the value was written with a backslash.
    pub has_escapes: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("`\\u` needs four hex digits; double a plain backslash")]
pub struct EscapeError;

/// Decodes the bytes that were read from `path`: UTF-8, UTF-16 with a byte-order mark, or else Latin-1, as in Java.
///
/// Files that were joined keep a mark at the start of each part, and DOS ends a file with Ctrl-Z. Both are dropped.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<String, FileError> {
    const UTF8_MARK_AS_LATIN1: &str = "\u{ef}\u{bb}\u{bf}";
    let has_utf16_mark = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let text = if has_utf16_mark || str::from_utf8(bytes).is_ok() {
        as_text(path, bytes)?
    } else {
        let latin1 = decode_latin1(bytes).replace(UTF8_MARK_AS_LATIN1, "");
        as_text(path, latin1.as_bytes())?
    };
    Ok(text.trim_end_matches('\x1a').replace('\u{feff}', ""))
}

/// The entries, in order. White space after a value is dropped unless it is escaped, as Kafka's clients drop it.
pub fn parse(text: &str) -> impl Iterator<Item = Entry> {
    entries(text, without_trailing_blanks)
}

/// Like `parse`, but white space after a value is kept, as Kafka's `FileConfigProvider` keeps it.
pub fn parse_exact(text: &str) -> impl Iterator<Item = Entry> {
    entries(text, |value| value)
}

fn entries(text: &str, trim: fn(&str) -> &str) -> impl Iterator<Item = Entry> {
    let lines = text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    let mut lines = (1..).zip(lines.map(|line| line.trim_start_matches(BLANKS)));
    std::iter::from_fn(move || {
        let (line, mut part) = lines.find(|(_, line)| !line.is_empty() && !line.starts_with(['#', '!']))?;
        let mut joined = String::new();
        while ends_in_escape(part) {
            joined += &part[..part.len() - 1];
            part = lines.next().map_or("", |(_, next)| next);
        }
        joined += part;
        let (key, value) = split_key_and_value(&joined);
        let value = trim(value);
        let key = unescape(key).unwrap_or_default();
        Some(Entry { line, key, value: unescape(value).map(Secret::new), has_escapes: value.contains('\\') })
    })
}

/// The number of the first line that only YAML would have: a key with others nested in it, or a `---` between keys.
///
/// `None` for flat `key: value` lines, which are legal properties.
pub fn first_yaml_line(text: &str) -> Option<usize> {
    let lines: Vec<_> = text.lines().collect();
    let line_of = |entry: &Entry| lines.get(entry.line - 1).copied().unwrap_or_default();
    let indent = |entry: &Entry| line_of(entry).len() - line_of(entry).trim_start().len();
    let after_colon = |entry: &Entry| line_of(entry).trim_start().strip_prefix(&entry.key)?.strip_prefix(':');
    let mut entries = parse(text).skip_while(|entry| entry.key == "---");
    let mut previous = entries.next()?;
    for entry in entries {
        let rest = after_colon(&previous).map(str::trim);
        let opens_block = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'));
        let is_nested = opens_block && indent(&entry) > indent(&previous);
        if (is_nested || previous.key == "---") && after_colon(&entry).is_some() {
            return Some(previous.line);
        }
        previous = entry;
    }
    None
}

fn ends_in_escape(text: &str) -> bool {
    let backslashes = text.len() - text.trim_end_matches('\\').len();
    backslashes % 2 == 1
}

fn split_key_and_value(line: &str) -> (&str, &str) {
    let (key, rest) = line.split_at(key_length(line));
    let rest = rest.trim_start_matches(BLANKS);
    let value = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(BLANKS);
    (key, value)
}

fn without_trailing_blanks(value: &str) -> &str {
    let trimmed = value.trim_end_matches(BLANKS);
    if ends_in_escape(trimmed) && trimmed.len() < value.len() {
        // The first trailing blank is escaped, so it stays.
        return &value[..=trimmed.len()];
    }
    trimmed
}

/// The number of bytes before the first separator that is not escaped.
fn key_length(line: &str) -> usize {
    let mut is_escaped = false;
    for (index, c) in line.char_indices() {
        if !is_escaped && (c == '=' || c == ':' || BLANKS.contains(&c)) {
            return index;
        }
        is_escaped = !is_escaped && c == '\\';
    }
    line.len()
}

/// Works in UTF-16, since two `\u` escapes may be one character.
fn unescape(text: &str) -> Result<String, EscapeError> {
    let mut units = Vec::new();
    let mut rest = text.chars();
    while let Some(c) = rest.next() {
        let escaped = if c == '\\' { rest.next() } else { None };
        let plain = match escaped {
            None => c,
            Some('t') => '\t',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('f') => '\x0c',
            Some('u') => {
                units.push(hex_unit(&mut rest)?);
                continue;
            }
            Some(other) => other,
        };
        units.extend_from_slice(plain.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16(&units).map_err(|_| EscapeError)
}

/// Reads the four digits after `\u`.
fn hex_unit(rest: &mut Chars<'_>) -> Result<u16, EscapeError> {
    let mut unit = 0;
    for _ in 0..4 {
        let digit = rest.next().and_then(|c| c.to_digit(16)).ok_or(EscapeError)?;
        unit = unit * 16 + digit as u16;
    }
    Ok(unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(bytes: &[u8]) -> Vec<String> {
        let text = decode(Path::new("client.properties"), bytes).unwrap();
        parse(&text).map(|entry| format!("{} {}|{}", entry.line, entry.key, entry.value.unwrap().expose())).collect()
    }

    #[test]
    fn the_whole_syntax_is_read() {
        let text = "# note \\\n a = 1 \r\n!x=y\nb:2\rc 3\nd\\=e\\ f=\\ x\\ \ng=one, \\\n   #two\\\\\nh\ni=\\u00e9\\ud83d\\ude00\\t\\q#\nj==\\";
        assert_eq!(
            entries(text.as_bytes()),
            ["2 a|1", "4 b|2", "5 c|3", "6 d=e f| x ", "7 g|one, #two\\", "9 h|", "10 i|é😀\tq#", "11 j|="]
        );
        assert_eq!(parse(r"path=C:\users\me").next().unwrap().value, Err(EscapeError));
    }

    #[test]
    fn every_encoding_gives_the_same_value() {
        let little_endian: Vec<_> = "\u{feff}a=é".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big_endian: Vec<_> = "\u{feff}a=é".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in ["a=é".as_bytes(), b"a=\xe9", b"\xef\xbb\xbfa=\xe9", &little_endian, &big_endian] {
            assert_eq!(entries(bytes), ["1 a|é"], "{bytes:?}");
        }
    }

    #[test]
    fn inner_marks_and_a_final_ctrl_z_are_dropped() {
        assert_eq!(entries("\u{feff}a=é\n\u{feff}# note\n\u{feff}b=2\x1a".as_bytes()), ["1 a|é", "3 b|2"]);
        assert_eq!(entries(b"a=\xe9\n\xef\xbb\xbfb=2\r\n\x1a"), ["1 a|é", "2 b|2"]);
    }

    #[test]
    fn a_file_with_a_nul_is_not_text() {
        for bytes in [b"a\0=\x001\0", b"a\0=\0\xe9\0"] {
            assert!(matches!(decode(Path::new("a"), bytes), Err(FileError::NotText(_))), "{bytes:?}");
        }
    }
}
