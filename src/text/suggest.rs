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
    let within = |edits| all().filter(|topic| is_within_edits(name.as_bytes(), topic.as_bytes(), edits)).min();
    all()
        .filter(|topic| topic.chars().map(fold).eq(name.chars().map(fold)))
        .min()
        .or_else(|| (1..=(name.len() / 4).min(2)).find_map(within))
        .or_else(|| {
            all()
                .filter(|topic| extends(topic, name) || extends(name, topic))
                .min_by_key(|topic| (topic.len().abs_diff(name.len()), *topic))
        })
}

/// Whether that many insertions, deletions, changes or swaps turn one text into the other.
///
/// For a few edits this takes time in step with the length. A full edit distance takes its square, which is
/// seconds among thousands of long names.
fn is_within_edits(a: &[u8], b: &[u8], edits: usize) -> bool {
    if a.len().abs_diff(b.len()) > edits {
        return false;
    }
    let common = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[common..], &b[common..]);
    if a.is_empty() || b.is_empty() {
        return true;
    }
    let Some(left) = edits.checked_sub(1) else { return false };
    let is_swap = a.len() >= 2 && b.len() >= 2 && a[0] == b[1] && a[1] == b[0];
    is_within_edits(&a[1..], &b[1..], left)
        || is_within_edits(&a[1..], b, left)
        || is_within_edits(a, &b[1..], left)
        || (is_swap && is_within_edits(&a[2..], &b[2..], left))
}

/// The end of a message that has a suggestion, or an empty string.
pub fn did_you_mean(suggestion: Option<&str>) -> String {
    suggestion.map_or_else(String::new, |name| format!(" (did you mean {name}?)"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_comparison_agrees_with_the_full_edit_distance() {
        crate::test_support::seeded::check(3000, ("[abc]{0,6}", "[abc]{0,6}", 0..3_usize), |(a, b, edits)| {
            assert_eq!(is_within_edits(a.as_bytes(), b.as_bytes(), edits), strsim::osa_distance(&a, &b) <= edits);
        });
    }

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
