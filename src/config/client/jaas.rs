//! A JAAS line: `Module required key="value" ...;`. An error never cites it, since it holds a password.

#[derive(Debug, PartialEq)]
pub struct Jaas {
    pub module: String,
    pub options: Vec<(String, String)>,
}

const QUOTES: [char; 2] = ['"', '\''];

pub fn parse(text: &str) -> Result<Jaas, &'static str> {
    let text = text.trim();
    let unquoted = QUOTES.iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote));
    let mut scanner = Scanner(unquoted.unwrap_or(text));
    let (module, flag) = (scanner.word("=;"), scanner.word("=;"));
    if !["required", "requisite", "sufficient", "optional"].iter().any(|known| known.eq_ignore_ascii_case(flag)) {
        return Err("must begin with a login module and `required`");
    }
    let mut options = Vec::new();
    while !scanner.is_done() && !scanner.eat(';') {
        let key = scanner.word("=;");
        if key.is_empty() || !scanner.eat('=') {
            return Err("has an option that is not key=\"value\"; a quote inside a value needs a backslash");
        }
        options.push((key.to_owned(), scanner.value()?));
        if options.len() > 100 {
            return Err("is past the limit of 100 options");
        }
    }
    if !scanner.is_done() {
        return Err("goes on after its `;`; a client takes one login module, and values go in quotes");
    }
    Ok(Jaas { module: module.to_owned(), options })
}

struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    fn skip_space_and_comments(&mut self) {
        loop {
            self.0 = self.0.trim_start();
            let Some((_, end)) = [("//", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| self.0.starts_with(start))
            else {
                return;
            };
            self.0 = self.0[2..].split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn is_done(&mut self) -> bool {
        self.skip_space_and_comments();
        self.0.is_empty()
    }

    fn eat(&mut self, mark: char) -> bool {
        self.skip_space_and_comments();
        self.0.strip_prefix(mark).map(|rest| self.0 = rest).is_some()
    }

    fn word(&mut self, ends: &str) -> &'a str {
        self.skip_space_and_comments();
        let end = self.0.find(|c: char| c.is_whitespace() || ends.contains(c)).unwrap_or(self.0.len());
        let word;
        (word, self.0) = self.0.split_at(end);
        word
    }

    /// With the escapes of Java's `StreamTokenizer`, which is what Kafka reads the line with.
    fn value(&mut self) -> Result<String, &'static str> {
        const UNCLOSED: &str = "has a quote that is not closed";
        let Some(quote) = QUOTES.into_iter().find(|quote| self.eat(*quote)) else {
            return match self.word(";") {
                word if word.is_empty() || word.contains(['"', '\'', '\\', '=']) => {
                    Err("has a value that needs plain quotes round it")
                }
                word => Ok(word.to_owned()),
            };
        };
        let (mut value, mut rest) = (String::new(), self.0.chars());
        loop {
            value.push(match rest.next().ok_or(UNCLOSED)? {
                c if c == quote => break,
                '\\' => escaped(&mut rest).ok_or(UNCLOSED)?,
                c => c,
            });
        }
        self.0 = rest.as_str();
        Ok(value)
    }
}

fn escaped(rest: &mut std::str::Chars<'_>) -> Option<char> {
    let first = rest.next()?;
    let Some(mut code) = first.to_digit(8) else {
        return Some("abtnvfr".find(first).map_or(first, |at| char::from(7 + at as u8)));
    };
    for _ in 0..if first <= '3' { 2 } else { 1 } {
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
    fn doubtful_lines_are_refused() {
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
