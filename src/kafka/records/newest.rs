//! Collects the keys of one partition's newest records, and says which offset to fetch next.
//!
//! A broker reads only forwards. So the last offsets are read as one window. Compaction and transaction markers leave
//! gaps, and if that window has too few records, a wider one before it is read too.

use std::collections::VecDeque;
use std::ops::Range;

use super::batch::Batch;
use crate::model::{BatchError, KeyHashes};

const MAX_WINDOWS: u32 = 6;
/// Each window is this many times as wide as the last.
const WIDENING: i64 = 8;
/// No further batch of a partition is read once this much has been decompressed.
const MAX_SIZE_READ: usize = 8 << 20;
/// Setting up a codec takes time, however small the batch is. Further batches are fetched again.
const MAX_BATCHES_PER_REPLY: usize = 256;

pub struct NewestKeys {
    wanted: usize,
    log_start: i64,
    window: Range<i64>,
    windows_read: u32,
    /// `None` when the sample is complete.
    next_offset: Option<i64>,
    /// The records of the windows that were read whole. One with no key is `None`.
    newer: Vec<Option<KeyHashes>>,
    in_window: VecDeque<Option<KeyHashes>>,
    pub size_read: usize,
}

impl NewestKeys {
    /// `log` holds the partition's offsets. Even an empty one is fetched once, which shows whether it may be read.
    pub fn new(log: Range<i64>, wanted: usize) -> Self {
        let start = log.end.saturating_sub(wanted as i64).max(log.start).min(log.end);
        Self {
            wanted,
            log_start: log.start,
            window: start..log.end,
            windows_read: 0,
            next_offset: Some(start),
            newer: Vec::new(),
            in_window: VecDeque::new(),
            size_read: 0,
        }
    }

    pub fn next_offset(&self) -> Option<i64> {
        self.next_offset
    }

    /// Takes what a broker returned for `next_offset`.
    ///
    /// `is_all` says that the broker held nothing back for lack of room, so that no batch means no more records.
    pub fn add(&mut self, mut bytes: &[u8], is_all: bool) -> Result<(), BatchError> {
        let Some(asked) = self.next_offset else { return Ok(()) };
        let room = self.wanted - self.newer.len();
        let mut next = asked;
        let mut batches_read = 0;
        while next < self.window.end
            && batches_read < MAX_BATCHES_PER_REPLY
            && self.size_read < MAX_SIZE_READ
            && let Some(batch) = Batch::take(&mut bytes)?
        {
            self.size_read += batch.read(|offset, key| {
                if (next..self.window.end).contains(&offset) {
                    if self.in_window.len() == room {
                        self.in_window.pop_front();
                    }
                    // Clients place an empty key as they do a null one, or else all in one partition.
                    self.in_window.push_back((!key.is_empty()).then(|| KeyHashes::of(key)));
                }
            })?;
            next = next.max(batch.next_offset);
            batches_read += 1;
        }
        // A broker never cuts the first batch short, so its length is wrong.
        if is_all && batches_read == 0 && next < self.window.end && !bytes.is_empty() {
            return Err(BatchError::Damaged);
        }
        self.next_offset = Some(next);
        if next >= self.window.end || (next == asked && is_all) || self.size_read >= MAX_SIZE_READ {
            self.end_window();
        }
        Ok(())
    }

    fn end_window(&mut self) {
        self.newer.extend(std::mem::take(&mut self.in_window));
        self.windows_read += 1;
        let has_enough = self.newer.len() * 2 >= self.wanted;
        let is_at_limit = self.windows_read == MAX_WINDOWS || self.size_read >= MAX_SIZE_READ;
        if has_enough || is_at_limit || self.window.start <= self.log_start {
            self.next_offset = None;
            return;
        }
        let width = self.wanted as i64 * WIDENING.pow(self.windows_read);
        self.window = self.window.start.saturating_sub(width).max(self.log_start)..self.window.start;
        self.next_offset = Some(self.window.start);
    }

    pub fn into_keys(self) -> impl Iterator<Item = KeyHashes> {
        self.newer.into_iter().flatten()
    }
}
