//! Works out which partitioner placed a sample of keys.
//!
//! A wrong partitioner is right for one key in n by chance. So a hypothesis, which is a partitioner and a partition
//! count, is accepted only if chance would match as many keys less than once in a million samples. The best one is
//! taken first, and then the best for the keys that are left. A second count means that the topic was grown, and a
//! second partitioner that it is mixed.

use std::collections::BTreeSet;

use crate::model::{Attribution, KeyAnalysis, Partitioner, Placement};

/// The logarithm of a million times the number of partitioners, each of which has its own chance.
const ENOUGH_EVIDENCE: f64 = 15.43;
const MAX_HYPOTHESES: usize = 8;
/// The search over every smaller count looks at this many keys, which bounds its time on a wide topic.
const MAX_KEYS_SEARCHED: usize = 400;
/// Fewer keys than this are strays, whatever placed them.
const MIN_KEYS_OF_A_SECOND: usize = 3;
/// A second partitioner makes a mixture from this share of the keys on.
const MIN_PERCENT_OF_A_SECOND: usize = 2;
/// Keys that nothing explains make a mixture from this share and this number on. A few could be from before a growth.
const MIN_PERCENT_UNKNOWN: usize = 20;
const MIN_KEYS_UNKNOWN: usize = 30;
/// Below this share, the strays could be the work of any other partitioner.
const MIN_PERCENT_TO_RULE_OUT: usize = 90;

#[derive(Clone, Copy)]
struct Hypothesis {
    partitioner: Partitioner,
    count: u32,
}

impl Hypothesis {
    fn explains(self, key: &Placement) -> bool {
        key.key.partition(self.partitioner, self.count) == key.partition
    }

    /// Chance matches as many of the keys with a probability of at most e to the minus this (the Chernoff bound).
    fn evidence(self, keys: &[Placement]) -> f64 {
        let trials = keys.iter().filter(|key| key.partition < self.count).count() as f64;
        let hits = keys.iter().filter(|key| self.explains(key)).count() as f64;
        let expected = trials / f64::from(self.count);
        if hits <= expected {
            return 0.0;
        }
        let term = |actual: f64, expected: f64| if actual == 0.0 { 0.0 } else { actual * (actual / expected).ln() };
        term(hits, expected) + term(trials - hits, trials - expected)
    }
}

/// `partitions` is the topic's present count.
pub fn attribute(mut keys: Vec<Placement>, partitions: u32) -> KeyAnalysis {
    let records = keys.len();
    keys.sort_unstable();
    keys.dedup();
    let by_key = keys.chunk_by(|one, other| one.key == other.key);
    let split_keys = by_key.clone().filter(|places| places.len() > 1).count();

    let accepted = accept_hypotheses(&keys, partitions);
    let mut counts: BTreeSet<_> = accepted.iter().map(|hypothesis| hypothesis.count).collect();
    counts.insert(partitions);
    let sample = Sample { keys: &keys, counts: &counts };
    let matches = Partitioner::ALL.map(|partitioner| keys.len() - sample.unexplained_by(&[partitioner]).len());

    let mut candidates: Vec<_> = accepted.iter().map(|hypothesis| hypothesis.partitioner).collect();
    candidates.sort_by_key(|partitioner| std::cmp::Reverse(matches[*partitioner as usize]));
    let partitioners = sample.without_minor(&candidates);
    let strays = sample.unexplained_by(&partitioners).len();
    let has_unknown = strays >= MIN_KEYS_UNKNOWN && strays * 100 >= keys.len() * MIN_PERCENT_UNKNOWN;
    let attribution = match partitioners[..] {
        _ if partitions == 1 => Attribution::OnePartition,
        // With fewer keys, a real partitioner and a stray or two would be missed too.
        [] if keys.len() as f64 * f64::from(partitions).ln() < 3.0 * ENOUGH_EVIDENCE => Attribution::TooFewKeys,
        [] => Attribution::Unknown,
        [partitioner] if !has_unknown => Attribution::Single { partitioner, rivals: sample.rivals_of(partitioner) },
        _ => Attribution::Mixed { partitioners, has_unknown },
    };
    let earlier_counts = counts.range(..partitions).copied().collect();
    KeyAnalysis {
        attribution,
        records,
        keys: by_key.count(),
        placements: keys.len(),
        split_keys,
        matches,
        earlier_counts,
        strays,
        unread_partitions: 0,
    }
}

fn accept_hypotheses(keys: &[Placement], partitions: u32) -> Vec<Hypothesis> {
    let mut accepted = Vec::<Hypothesis>::new();
    let mut left = keys.to_vec();
    while accepted.len() < MAX_HYPOTHESES && !left.is_empty() {
        let Some(hypothesis) = best_hypothesis(&left, partitions).or_else(|| earlier_count(&accepted, &left)) else {
            break;
        };
        left.retain(|key| !hypothesis.explains(key));
        accepted.push(hypothesis);
    }
    accepted
}

/// `None` when chance could explain even the best one.
fn best_hypothesis(keys: &[Placement], partitions: u32) -> Option<Hypothesis> {
    // The keys are in order of a hash, so any of them are a fair sample.
    let searched = &keys[..keys.len().min(MAX_KEYS_SEARCHED)];
    let strength = |hypothesis: Hypothesis, keys| {
        // Each smaller count is one more chance to be right by luck.
        let other_chances = if hypothesis.count < partitions { f64::from(partitions).ln() } else { 0.0 };
        hypothesis.evidence(keys) - other_chances
    };
    let mut best = None;
    let mut best_strength = 0.0;
    for count in (2..=partitions).rev() {
        for partitioner in Partitioner::ALL {
            let hypothesis = Hypothesis { partitioner, count };
            let strength = strength(hypothesis, searched);
            if strength > best_strength {
                (best, best_strength) = (Some(hypothesis), strength);
            }
        }
        if best.is_some_and(|best| searched.iter().all(|key| best.explains(key))) {
            break;
        }
    }
    best.filter(|best| strength(*best, keys) >= ENOUGH_EVIDENCE)
}

/// A smaller count at which the partitioner that is already known explains every key that is left.
///
/// That needs less evidence than a new partitioner does, and is the only way to see a growth from one partition.
fn earlier_count(accepted: &[Hypothesis], left: &[Placement]) -> Option<Hypothesis> {
    let first = accepted.first()?;
    if left.len() < MIN_KEYS_OF_A_SECOND {
        return None;
    }
    let mut smaller = (1..first.count).rev().map(|count| Hypothesis { count, ..*first });
    smaller.find(|hypothesis| left.iter().all(|key| hypothesis.explains(key)))
}

/// The keys, and every count that the topic is known to have had.
struct Sample<'a> {
    keys: &'a [Placement],
    counts: &'a BTreeSet<u32>,
}

impl Sample<'_> {
    fn unexplained_by(&self, partitioners: &[Partitioner]) -> Vec<Placement> {
        let explains =
            |partitioner, key| self.counts.iter().any(|&count| Hypothesis { partitioner, count }.explains(key));
        self.keys
            .iter()
            .filter(|key| !partitioners.iter().any(|&partitioner| explains(partitioner, key)))
            .copied()
            .collect()
    }

    /// The first candidate, and each later one that explains enough keys which those before it do not.
    fn without_minor(&self, candidates: &[Partitioner]) -> Vec<Partitioner> {
        let least = (self.keys.len() * MIN_PERCENT_OF_A_SECOND / 100).max(MIN_KEYS_OF_A_SECOND);
        let mut kept = Vec::new();
        for &candidate in candidates {
            let before = self.unexplained_by(&kept).len();
            kept.push(candidate);
            if kept.len() > 1 && before - self.unexplained_by(&kept).len() < least {
                kept.pop();
            }
        }
        kept
    }

    /// The other partitioners, except those whose misses alone are enough evidence for `found`.
    fn rivals_of(&self, found: Partitioner) -> Vec<Partitioner> {
        let explained = self.keys.len() - self.unexplained_by(&[found]).len();
        let explains_nearly_all = explained * 100 >= self.keys.len() * MIN_PERCENT_TO_RULE_OUT;
        let is_ruled_out = |other| {
            let misses = self.unexplained_by(&[other]);
            explains_nearly_all
                && self
                    .counts
                    .iter()
                    .any(|&count| Hypothesis { partitioner: found, count }.evidence(&misses) >= ENOUGH_EVIDENCE)
        };
        Partitioner::ALL.into_iter().filter(|other| *other != found && !is_ruled_out(*other)).collect()
    }
}
