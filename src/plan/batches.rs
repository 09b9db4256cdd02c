//! Splits a plan into requests that a controller can take.

use crate::model::{Action, Change};

/// A KRaft controller fails a whole request that needs over 10,000 metadata records, and 3.9.1 half applies
/// such a growth. Small batches also answer within the request timeout, and let progress show.
const MAX_RECORDS: usize = 2_000;

/// Runs of one kind of change, each small enough for one request.
pub fn batches(changes: &[Change]) -> Vec<&[Change]> {
    let mut batches = Vec::new();
    for run in changes.chunk_by(|a, b| a.action.kind() == b.action.kind()) {
        let mut start = 0;
        let mut total = 0;
        for (index, change) in run.iter().enumerate() {
            let size = records(&change.action);
            if index > start && total + size > MAX_RECORDS {
                batches.push(&run[start..index]);
                start = index;
                total = 0;
            }
            total += size;
        }
        batches.push(&run[start..]);
    }
    batches
}

/// About how many metadata records the controller writes for it.
pub(super) fn records(action: &Action) -> usize {
    /// The broker's default is not known here. At this guess, one of 50 still fits the controller's limit.
    const DEFAULT_PARTITIONS: i32 = 10;
    match action {
        Action::Create(new) => 1 + new.partitions.unwrap_or(DEFAULT_PARTITIONS) as usize + new.configs.len(),
        Action::Grow { from, to } => (to - from) as usize,
        Action::Set(configs) => configs.len(),
        Action::Delete => 10,
    }
}
