//! A JAAS line, `Module required key="value" ...;`, or a file with such lines in sections.
//!
//! An error never cites the text, since it holds a password.

use std::str::Chars;

const QUOTES: [char; 2] = ['"', '\''];
const CONTROL_FLAGS: [&str; 4] = ["required", "requisite", "sufficient", "optional"];
const CLIENT_SECTION: &str = "KafkaClient";
const MAX_OPTIONS: usize = 100;

/// A login module and its options.
#[derive(Debug, PartialEq)]
pub struct Jaas {
    pub module: String,
    /// Keys and values, in order.
    pub options: Vec<(String, String)>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum JaasError {
    #[error("must begin with a login module and `required`")]
    NoModule,
    #[error("has an option that is not key=\"value\"; a quote inside a value needs a backslash")]
    MalformedOption,
    #[error("is past the limit of {MAX_OPTIONS} options")]
    TooManyOptions,
    #[error("goes on after its `;`; a client takes one login module, and values go in quotes")]
    TrailingText,
    #[error("has a value that needs plain quotes round it")]
    UnquotedValue,
    #[error("has a quote that is not closed")]
    UnclosedQuote,
    #[error("names a JAAS file with a section that is not `Name {{ Module required ...; }};`")]
    MalformedSection,
    #[error("names a JAAS file with no login module in a {CLIENT_SECTION} section")]
    NoClientSection,
    #[error("names a JAAS file with several login modules for {CLIENT_SECTION}, so the principal is not clear")]
    SeveralModules,
    #[error("names a JAAS file with `${{` in a value, which Java fills in from system properties and the gate cannot")]
    SystemProperty,
}

pub fn parse(text: &str) -> Result<Jaas, JaasError> {
    let text = text.trim();
    let unquoted = QUOTES.iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote));
    let mut scanner = Scanner { rest: unquoted.unwrap_or(text) };
    let jaas = scanner.login_module()?;
    if !scanner.is_done() {
        return Err(JaasError::TrailingText);
    }
    Ok(jaas)
}

/// Whether the text begins as a JAAS file does, with a name and `{`.
pub fn has_sections(text: &str) -> bool {
    Scanner { rest: text }.section_name().is_some()
}

/// The login module in the `KafkaClient` section of a JAAS file.
pub fn parse_file(text: &str) -> Result<Jaas, JaasError> {
    let mut scanner = Scanner { rest: text };
    let mut found = None;
    while !scanner.is_done() {
        let name = scanner.section_name().ok_or(JaasError::MalformedSection)?;
        while !scanner.eat('}') {
            if scanner.is_done() {
                return Err(JaasError::MalformedSection);
            }
            let module = scanner.login_module()?;
            if name != CLIENT_SECTION {
                continue;
            }
            if found.is_some() {
                return Err(JaasError::SeveralModules);
            }
            found = Some(module);
        }
        if !scanner.eat(';') {
            return Err(JaasError::MalformedSection);
        }
    }
    let jaas = found.ok_or(JaasError::NoClientSection)?;
    if jaas.options.iter().any(|(_, value)| value.contains("${")) {
        return Err(JaasError::SystemProperty);
    }
    Ok(jaas)
}

struct Scanner<'a> {
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    /// Reads a section's name and its `{`. `None` if anything else comes next.
    fn section_name(&mut self) -> Option<&'a str> {
        let name = self.word("{=;").trim_matches('"');
        if self.eat('{') && !name.is_empty() { Some(name) } else { None }
    }

    /// Reads a module and its options, up to and including the `;`.
    fn login_module(&mut self) -> Result<Jaas, JaasError> {
        let module = self.word("=;");
        let flag = self.word("=;");
        if !CONTROL_FLAGS.iter().any(|known| known.eq_ignore_ascii_case(flag)) {
            return Err(JaasError::NoModule);
        }
        let mut options = Vec::new();
        while !self.is_done() && !self.eat(';') {
            let key = self.word("=;");
            if key.is_empty() || !self.eat('=') {
                return Err(JaasError::MalformedOption);
            }
            options.push((key.to_owned(), self.value()?));
            if options.len() > MAX_OPTIONS {
                return Err(JaasError::TooManyOptions);
            }
        }
        Ok(Jaas { module: module.to_owned(), options })
    }

    fn skip_space_and_comments(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let comment_and_rest = if let Some(comment) = self.rest.strip_prefix("//") {
                comment.split_once('\n')
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                comment.split_once("*/")
            } else {
                return;
            };
            self.rest = comment_and_rest.map_or("", |(_, rest)| rest);
        }
    }

    fn is_done(&mut self) -> bool {
        self.skip_space_and_comments();
        self.rest.is_empty()
    }

    /// Skips `expected` if it comes next, and returns whether it did.
    fn eat(&mut self, expected: char) -> bool {
        self.skip_space_and_comments();
        let Some(rest) = self.rest.strip_prefix(expected) else { return false };
        self.rest = rest;
        true
    }

    /// Reads up to white space or one of `delimiters`.
    fn word(&mut self, delimiters: &str) -> &'a str {
        self.skip_space_and_comments();
        let end = self.rest.find(|c: char| c.is_whitespace() || delimiters.contains(c));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        word
    }

    fn value(&mut self) -> Result<String, JaasError> {
        for quote in QUOTES {
            if self.eat(quote) {
                return self.quoted_value(quote);
            }
        }
        let word = self.word(";");
        if word.is_empty() || word.contains(['"', '\'', '\\', '=']) {
            return Err(JaasError::UnquotedValue);
        }
        Ok(word.to_owned())
    }

    /// Reads up to and including the closing `quote`.
    fn quoted_value(&mut self, quote: char) -> Result<String, JaasError> {
        let mut value = String::new();
        let mut rest = self.rest.chars();
        loop {
            match rest.next().ok_or(JaasError::UnclosedQuote)? {
                c if c == quote => break,
                '\\' => value.push(unescape(&mut rest).ok_or(JaasError::UnclosedQuote)?),
                c => value.push(c),
            }
        }
        self.rest = rest.as_str();
        Ok(value)
    }
}

/// Reads what follows a backslash, as Java's `StreamTokenizer` does for Kafka. `None` at the end of the text.
fn unescape(rest: &mut Chars<'_>) -> Option<char> {
    match rest.next()? {
        'a' => Some('\x07'),
        'b' => Some('\x08'),
        't' => Some('\t'),
        'n' => Some('\n'),
        'v' => Some('\x0b'),
        'f' => Some('\x0c'),
        'r' => Some('\r'),
        first @ '0'..='7' => octal(first, rest),
        other => Some(other),
    }
}

/// Reads an octal escape, from `\0` to `\377`.
fn octal(first: char, rest: &mut Chars<'_>) -> Option<char> {
    let mut code = first.to_digit(8)?;
    let more_digits = if first <= '3' { 2 } else { 1 };
    for _ in 0..more_digits {
        let Some(digit) = rest.clone().next().and_then(|c| c.to_digit(8)) else { break };
        code = code * 8 + digit;
        rest.next();
    }
    char::from_u32(code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_java_reads_them() {
        let jaas =
            parse("a.Module REQUIRED // why\n u = 'x\"y' /* ; */ p=\"a;\\\"\\\\\\t\\101\\é\" flag=true;").unwrap();
        let options: Vec<_> = jaas.options.iter().map(|(key, value)| format!("{key}|{value}")).collect();
        assert_eq!(
            (&*jaas.module, &options[..]),
            ("a.Module", &["u|x\"y", "p|a;\"\\\tAé", "flag|true"].map(String::from)[..])
        );
    }

    #[test]
    fn doubtful_lines_are_rejected() {
        for line in [
            "",
            "M",
            "M required p",
            "M required p=\"x",
            "M required p=a;b",
            "M required p=\"a\"b\";",
            "M required; N required;",
        ] {
            assert!(parse(line).is_err(), "{line}");
        }
    }
}
