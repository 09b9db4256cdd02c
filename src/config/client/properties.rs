//! The syntax of a Java properties file. The java-properties crate would add 1.35 MB to the binary.

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub line: usize,
    pub key: String,
    /// An error when it has a `\u` that is not followed by four hex digits.
    pub value: Result<String, ()>,
    pub has_escapes: bool,
}

const BLANKS: [char; 3] = [' ', '\t', '\x0c'];

/// White space after a value is dropped unless it is escaped, as Kafka's clients drop it.
pub fn parse(text: &str) -> impl Iterator<Item = Entry> {
    let lines = text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    let mut lines = (1..).zip(lines.map(|line| line.trim_start_matches(BLANKS)));
    std::iter::from_fn(move || {
        let (line, mut part) = lines.find(|(_, line)| !line.is_empty() && !line.starts_with(['#', '!']))?;
        let mut whole = String::new();
        while ends_in_escape(part) {
            whole += &part[..part.len() - 1];
            part = lines.next().map_or("", |(_, next)| next);
        }
        whole += part;
        let (key, value) = split(&whole);
        let key = unescape(key).unwrap_or_default();
        Some(Entry { line, key, value: unescape(value), has_escapes: value.contains('\\') })
    })
}

fn ends_in_escape(text: &str) -> bool {
    (text.len() - text.trim_end_matches('\\').len()) % 2 == 1
}

fn split(line: &str) -> (&str, &str) {
    let mut is_escaped = false;
    let ends_key = |c: char| {
        let ends = !is_escaped && (c == '=' || c == ':' || BLANKS.contains(&c));
        is_escaped = !is_escaped && c == '\\';
        ends
    };
    let (key, rest) = line.split_at(line.find(ends_key).unwrap_or(line.len()));
    let rest = rest.trim_start_matches(BLANKS);
    let value = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start_matches(BLANKS);
    let trimmed = value.trim_end_matches(BLANKS);
    (key, value.get(..trimmed.len() + usize::from(ends_in_escape(trimmed))).unwrap_or(trimmed))
}

fn unescape(text: &str) -> Result<String, ()> {
    let (mut units, mut rest) = (Vec::new(), text.chars());
    while let Some(c) = rest.next() {
        let plain = match (c == '\\').then(|| rest.next()).flatten() {
            None => c,
            Some('t') => '\t',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('f') => '\x0c',
            Some('u') => {
                let unit = (0..4).try_fold(0, |unit, _| Some(unit << 4 | rest.next()?.to_digit(16)? as u16));
                units.push(unit.ok_or(())?);
                continue;
            }
            Some(other) => other,
        };
        units.extend_from_slice(plain.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16(&units).or(Err(()))
}

#[test]
fn the_whole_syntax_is_read() {
    let text = "# note \\\n a = 1 \r\n!x=y\nb:2\rc 3\nd\\=e\\ f=\\ x\\ \ng=one, \\\n   #two\\\\\nh\ni=\\u00e9\\ud83d\\ude00\\t\\q#\nj==\\";
    let read: Vec<_> = parse(text).map(|one| format!("{} {}|{}", one.line, one.key, one.value.unwrap())).collect();
    assert_eq!(read, ["2 a|1", "4 b|2", "5 c|3", "6 d=e f| x ", "7 g|one, #two\\", "9 h|", "10 i|é😀\tq#", "11 j|="]);
    assert_eq!(parse(r"path=C:\users\me").next().unwrap().value, Err(()));
}
