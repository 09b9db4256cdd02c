//! Keeps the listing for `PREFLIGHT_OWNS` between attempts, so that a gate that waits does not list the cluster in each.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use crate::model::{ClientError, TopicName};

const MAX_AGE: Duration = Duration::from_secs(10);

pub type Listed = Result<Arc<[TopicName]>, ClientError>;

#[derive(Default)]
pub struct ListingCache(Mutex<Option<Entry>>);

struct Entry {
    listed: Listed,
    at: Instant,
}

impl ListingCache {
    /// A recent listing, or a timeout of any age, since a run should wait for that only once.
    pub fn get(&self, now: Instant) -> Option<Listed> {
        let entry = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Entry { listed, at } = entry.as_ref()?;
        let is_usable = match listed {
            Ok(_) => now < *at + MAX_AGE,
            Err(error) => error.kind.is_timeout(),
        };
        is_usable.then(|| listed.clone())
    }

    pub fn set(&self, listed: Listed, now: Instant) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Entry { listed, at: now });
    }
}

#[test]
fn a_listing_expires_a_timeout_stays_and_another_error_is_not_kept() {
    use crate::check::tests::address;
    use crate::model::{ErrorKind, Step};

    let step = Step::Request("Metadata");
    let now = Instant::now();
    for (listed, expected) in [
        (Ok(Arc::default()), [true, false]),
        (Err(ErrorKind::TimedOut(step, MAX_AGE).at(&address())), [true, true]),
        (Err(ErrorKind::Closed(step).at(&address())), [false, false]),
    ] {
        let cache = ListingCache::default();
        cache.set(listed, now);
        assert_eq!([now, now + MAX_AGE].map(|time| cache.get(time).is_some()), expected);
    }
}
