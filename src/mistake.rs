//! Bad input, and where it stands.

use std::fmt;
use std::sync::Arc;

/// A variable, or a file, and a line in it where that helps.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    source: Arc<str>,
    line: Option<usize>,
}

impl Place {
    pub fn new(source: &str) -> Self {
        Self { source: source.into(), line: None }
    }

    pub fn arguments() -> Self {
        Self::new("arguments")
    }

    pub fn at_line(&self, line: usize) -> Self {
        Self { source: self.source.clone(), line: Some(line) }
    }

    /// The file and the line, unless it is a variable.
    pub fn in_file(&self) -> Option<(&str, usize)> {
        Some((&*self.source, self.line?))
            .filter(|(source, _)| !["PREFLIGHT_TOPICS", "PREFLIGHT_DEFAULTS"].contains(source))
    }

    pub fn source(&self) -> &str {
        &self.source
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.source),
            None => f.write_str(&self.source),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    pub place: Place,
    pub cause: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.cause)
    }
}

/// Collects mistakes, so that one run reports them all.
#[derive(Debug, Default)]
pub struct Mistakes(Vec<Mistake>);

impl Mistakes {
    /// Past this many the input is not what it was taken for, and more would only bury the first.
    const MOST: usize = 100;

    pub fn add(&mut self, place: &Place, cause: impl Into<String>) {
        let cause = match self.0.len() {
            ..Self::MOST => cause.into(),
            Self::MOST => format!("more than {} mistakes; the rest are not listed", Self::MOST),
            _ => return,
        };
        self.0.push(Mistake { place: place.clone(), cause });
    }

    /// The value, or nothing once its error has been noted.
    pub fn take<T>(&mut self, place: &Place, result: Result<T, String>) -> Option<T> {
        result.map_err(|cause| self.add(place, cause)).ok()
    }

    /// Whether there is one already at a place whose name begins so.
    pub fn mentions(&self, start: &str) -> bool {
        self.0.iter().any(|mistake| mistake.place.source().starts_with(start))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() > Self::MOST
    }

    pub fn into_vec(self) -> Vec<Mistake> {
        self.0
    }
}

const PLACEHOLDERS: [(&str, &str); 3] = [("${", "}"), ("$(", ")"), ("{{", "}}")];

/// The length of the `${X}`, `$(X)` or `{{ x }}` that `text` begins with.
pub fn placeholder_length(text: &str) -> Option<usize> {
    let (_, close) = PLACEHOLDERS.iter().find(|(open, _)| text.starts_with(open))?;
    let stop = text.char_indices().enumerate().find(|(count, (_, c))| *c == '\n' || *count == 200);
    let line = &text[..stop.map_or(text.len(), |(_, (at, _))| at)];
    Some(line.find(close).map_or(line.len(), |at| at + close.len()))
}

/// Refuses text that a shell, Kubernetes or a template engine should have filled in. The message
/// cites the placeholder alone, since the text round it may be a secret.
pub fn refuse_placeholder(text: &str) -> Result<(), String> {
    let found =
        text.match_indices(['$', '{']).find_map(|(at, _)| Some(&text[at..at + placeholder_length(&text[at..])?]));
    match found {
        Some(placeholder) => Err(format!(
            "{} is an unexpanded placeholder: fill in the variable or render the template first",
            crate::escape::cited(placeholder)
        )),
        None => Ok(()),
    }
}
