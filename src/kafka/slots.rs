//! One slot for each address, with a bound on how many hold a connection at a time.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::{Mutex as AsyncMutex, Notify, OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};

use super::connection::Connection;
use super::dial::Dialer;
use super::pending_dial::PendingDial;
use crate::model::{Address, ErrorKind, Step};
use crate::transport::Timeouts;

/// Dials included. It is well under the lowest common limit on open files, 256.
const MAX_CONNECTIONS: usize = 64;
/// How many request timeouts one step of a handshake gets before its dial is abandoned.
const HANDSHAKE_FACTOR: u32 = 6;
/// A limit doubles each time an address overruns it, this many times at most.
const MAX_DOUBLINGS: u32 = 2;

/// A connection that counts as open until it is dropped.
struct Open {
    connection: Connection,
    count: Arc<AtomicUsize>,
}

impl Open {
    fn new(connection: Connection, count: Arc<AtomicUsize>) -> Self {
        count.fetch_add(1, Ordering::Relaxed);
        Self { connection, count }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.count.fetch_sub(1, Ordering::Relaxed);
    }
}

/// What the pool has of one address. It holds a permit for as long as it has a dial or a connection.
#[derive(Default)]
pub struct Slot {
    dial: Option<PendingDial<Open>>,
    open: Option<Open>,
    permit: Option<OwnedSemaphorePermit>,
    abandoned_dials: u32,
    late_replies: u32,
}

impl Slot {
    pub fn connection(&mut self) -> Option<&mut Connection> {
        self.open.as_mut().map(|open| &mut open.connection)
    }

    pub fn close(&mut self) {
        self.dial = None;
        self.open = None;
        self.permit = None;
    }

    /// Gives later requests to this address more time.
    pub fn note_late_reply(&mut self) {
        self.late_replies += 1;
    }

    fn is_dialling(&self) -> bool {
        self.dial.as_ref().is_some_and(|dial| !dial.is_finished())
    }

    /// Waits for the dial, if there is one. After a step that is only slow, the dial stays in the slot.
    async fn finish_dial(&mut self, timeouts: Timeouts) -> Result<(), ErrorKind> {
        let Some(dial) = &mut self.dial else { return Ok(()) };
        match dial.wait(timeouts).await? {
            Ok(open) => {
                self.dial = None;
                self.open = Some(open);
                Ok(())
            }
            Err(kind) => {
                if matches!(kind, ErrorKind::TimedOut(Step::Tls | Step::ApiVersions | Step::Request(_), _)) {
                    self.abandoned_dials += 1;
                }
                self.close();
                Err(kind)
            }
        }
    }

    /// Takes over what earlier requests left: a dial, or replies that are still to come.
    /// What has broken since then is closed without an error, since a new connection may well work.
    async fn take_over(&mut self, timeouts: Timeouts) -> Result<(), ErrorKind> {
        let was_dialling = self.is_dialling();
        if let Err(kind) = self.finish_dial(timeouts).await
            && (was_dialling || !kind.is_retriable())
        {
            return Err(kind);
        }
        let request_timeouts = timeouts.times(doubled(self.late_replies));
        let Some(connection) = self.connection() else { return Ok(()) };
        connection.timeouts = request_timeouts;
        if let Err(kind) = connection.skip_late_replies().await {
            self.close();
            if kind.is_timeout() {
                return Err(kind);
            }
        }
        Ok(())
    }
}

fn doubled(times: u32) -> u32 {
    1 << times.min(MAX_DOUBLINGS)
}

#[derive(Clone, Default)]
struct Entry {
    slot: Arc<AsyncMutex<Slot>>,
    /// Can be read while the slot is in use.
    open_count: Arc<AtomicUsize>,
}

/// The sole use of one slot.
pub struct Lease<'a> {
    pub slot: OwnedMutexGuard<Slot>,
    /// Declared after `slot`, so that the slot is free by the time a waiter looks.
    _wake: WakeOnDrop<'a>,
}

struct WakeOnDrop<'a>(&'a Notify);

impl Drop for WakeOnDrop<'_> {
    fn drop(&mut self) {
        self.0.notify_one();
    }
}

pub struct Slots {
    entries: Mutex<HashMap<Address, Entry>>,
    permits: Arc<Semaphore>,
    /// Held by the one request that is next to get a permit.
    queue: AsyncMutex<()>,
    lease_ended: Notify,
}

impl Slots {
    pub fn new() -> Self {
        Self {
            entries: Mutex::default(),
            permits: Arc::new(Semaphore::new(MAX_CONNECTIONS)),
            queue: AsyncMutex::default(),
            lease_ended: Notify::new(),
        }
    }

    pub fn is_connected(&self, address: &Address) -> bool {
        self.entry(address).open_count.load(Ordering::Relaxed) > 0
    }

    pub async fn lease(&self, address: &Address) -> Lease<'_> {
        let wake = WakeOnDrop(&self.lease_ended);
        Lease { slot: self.entry(address).slot.lock_owned().await, _wake: wake }
    }

    /// The slot's connection, ready for a request. It is dialled if need be.
    pub async fn connect<'s>(
        &self,
        slot: &'s mut Slot,
        address: &Address,
        dialer: &Arc<Dialer>,
    ) -> Result<&'s mut Connection, ErrorKind> {
        slot.take_over(dialer.timeouts).await?;
        while slot.open.is_none() {
            slot.permit = Some(self.permit().await);
            slot.dial = Some(self.start_dial(address, dialer, HANDSHAKE_FACTOR * doubled(slot.abandoned_dials)));
            slot.finish_dial(dialer.timeouts).await?;
        }
        let timeouts = dialer.timeouts.times(doubled(slot.late_replies));
        let connection = slot.connection().expect("the loop ends with a connection");
        connection.timeouts = timeouts;
        Ok(connection)
    }

    fn start_dial(&self, address: &Address, dialer: &Arc<Dialer>, factor: u32) -> PendingDial<Open> {
        let open_count = self.entry(address).open_count;
        let address = address.clone();
        let dialer = dialer.clone();
        PendingDial::spawn(|progress| async move {
            let connection = dialer.dial(&address, dialer.timeouts.times(factor), &progress).await?;
            Ok(Open::new(connection, open_count))
        })
    }

    /// Waits for room for one more connection. No timeout runs here: every holder's steps have their own.
    async fn permit(&self) -> OwnedSemaphorePermit {
        let _first_in_queue = self.queue.lock().await;
        loop {
            if let Ok(permit) = self.permits.clone().try_acquire_owned() {
                return permit;
            }
            if !self.close_one_idle() {
                self.lease_ended.notified().await;
            }
        }
    }

    /// Closes a slot that no request is using, and says whether there was one. A dial in progress goes last.
    fn close_one_idle(&self) -> bool {
        let entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        let mut idle = Vec::new();
        for entry in entries.values() {
            if let Ok(slot) = entry.slot.try_lock()
                && slot.permit.is_some()
            {
                idle.push(slot);
            }
        }
        let Some(slot) = idle.iter_mut().min_by_key(|slot| slot.is_dialling()) else { return false };
        slot.close();
        true
    }

    fn entry(&self, address: &Address) -> Entry {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        entries.entry(address.clone()).or_default().clone()
    }
}
