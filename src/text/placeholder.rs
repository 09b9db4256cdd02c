//! Placeholders that a shell, Kubernetes or a template engine should have filled in.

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
pub fn reject_placeholder(text: &str) -> Result<(), String> {
    let found =
        text.match_indices(['$', '{']).find_map(|(at, _)| Some(&text[at..at + placeholder_length(&text[at..])?]));
    match found {
        Some(placeholder) => Err(format!(
            "{} is an unexpanded placeholder: fill in the variable or render the template first",
            crate::text::cited(placeholder)
        )),
        None => Ok(()),
    }
}
