//! Finds the name that someone probably meant.

/// The candidate that is fewest edits from `word`, if any is within `max_edits` edits.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>, max_edits: usize) -> Option<&'a str> {
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= max_edits)
        .map(|candidate| (strsim::osa_distance(word, candidate), candidate))
        .filter(|(edits, _)| *edits <= max_edits)
        .min()
        .map(|(_, candidate)| candidate)
}

/// The topic that `name` is a slip for: other case or punctuation, a typo, or a lost prefix or suffix.
pub fn similar_topic<'a>(name: &str, topics: &[&'a str]) -> Option<&'a str> {
    const JOINERS: [char; 3] = ['.', '-', '_'];
    let fold = |c: char| if JOINERS.contains(&c) { '.' } else { c.to_ascii_lowercase() };
    let extends = |long: &str, short: &str| {
        long.strip_prefix(short).is_some_and(|rest| rest.starts_with(JOINERS))
            || long.strip_suffix(short).is_some_and(|rest| rest.ends_with(JOINERS))
    };
    let all = || topics.iter().copied();
    all()
        .filter(|topic| topic.chars().map(fold).eq(name.chars().map(fold)))
        .min()
        .or_else(|| nearest(name, all(), (name.len() / 4).min(2)))
        .or_else(|| {
            all()
                .filter(|topic| extends(topic, name) || extends(name, topic))
                .min_by_key(|topic| (topic.len().abs_diff(name.len()), *topic))
        })
}

/// The end of a message that has a suggestion, or an empty string.
pub fn did_you_mean(suggestion: Option<&str>) -> String {
    suggestion.map_or_else(String::new, |name| format!(" (did you mean {name}?)"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn topics_are_matched_by_their_common_slips() {
        let topics = ["audit.v1", "Order_Events", "payments", "prod.stock", "b"];
        for (name, meant) in [
            ("audit", Some("audit.v1")),
            ("order-events", Some("Order_Events")),
            ("paymnets", Some("payments")),
            ("stock", Some("prod.stock")),
            ("a", None),
            ("shipping", None),
        ] {
            assert_eq!(similar_topic(name, &topics), meant, "{name}");
        }
    }
}
