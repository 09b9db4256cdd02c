//! Keeps one connection to each address, and picks the bootstrap address to ask.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

use super::Endpoint;
use super::connection::Connection;
use super::dial::{dial, wanted_mechanisms};
use crate::model::{Address, ClientError, ErrorKind};
use crate::transport::Timeouts;

/// A broker that is cut off from its controller answers with old metadata for ever, so no address
/// is asked for longer than this while there are others.
const MAX_BOOTSTRAP_AGE: Duration = Duration::from_secs(5);
/// The lead that the other addresses get over the one that is being left.
const HEAD_START: Duration = Duration::from_millis(100);

pub struct Pool {
    pub endpoint: Endpoint,
    pub timeouts: Timeouts,
    slots: RefCell<HashMap<Address, Rc<Mutex<Option<Connection>>>>>,
    bootstrap_address: RefCell<Option<(Address, Instant)>>,
}

/// Which broker to talk to.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub address: &'a Address,
    /// The id that it must have, or nothing when any cluster will do.
    pub cluster: Option<&'a Option<String>>,
}

/// When a new connection must have shown that it is to the right cluster.
#[derive(Clone, Copy)]
enum Proof {
    BeforeWork,
    /// Enough for a read, whose answer is dropped if it is not.
    WithWork,
}

impl Target<'_> {
    fn admits(&self, connection: &Connection) -> Result<(), ErrorKind> {
        match (self.cluster, &connection.cluster_id) {
            (Some(expected), Some(actual)) if expected != actual => Err(ErrorKind::OtherCluster(actual.clone())),
            _ => Ok(()),
        }
    }
}

impl Pool {
    pub fn new(endpoint: Endpoint, timeouts: Timeouts) -> Self {
        Self { endpoint, timeouts, slots: RefCell::default(), bootstrap_address: RefCell::default() }
    }

    /// The bootstrap address to ask, or the fault of each one.
    pub async fn bootstrap_address(&self) -> Result<Address, Vec<ClientError>> {
        if let [only] = &self.endpoint.bootstrap[..] {
            return Ok(only.clone());
        }
        let previous = self.bootstrap_address.borrow().clone();
        if let Some((address, since)) = &previous
            && since.elapsed() < MAX_BOOTSTRAP_AGE
            && self.slot(address).lock().await.is_some()
        {
            return Ok(address.clone());
        }
        let winner = self.race(previous.map(|(address, _)| address)).await?;
        self.bootstrap_address.replace(Some((winner.clone(), Instant::now())));
        Ok(winner)
    }

    /// For an address that stands for several brokers, as a Service does: a new connection may reach another one.
    pub async fn leave_if_long_asked(&self, address: &Address) {
        self.slot(address).lock().await.take_if(|connection| connection.opened.elapsed() > MAX_BOOTSTRAP_AGE);
    }

    async fn race(&self, leaving: Option<Address>) -> Result<Address, Vec<ClientError>> {
        let addresses = &self.endpoint.bootstrap;
        let enter = async |at: usize, delay: Option<Duration>| {
            if let Some(delay) = delay {
                sleep(delay).await;
            }
            (at, self.once(Target { address: &addresses[at], cluster: None }, async |_| Ok(())).await)
        };
        let delay_of = |at: usize| (leaving.as_ref() == Some(&addresses[at])).then_some(HEAD_START);
        let mut running: FuturesUnordered<_> = (0..addresses.len()).map(|at| enter(at, delay_of(at))).collect();
        let mut faults = vec![None; addresses.len()];
        while let Some((at, result)) = running.next().await {
            let Err(fault) = result else { return Ok(addresses[at].clone()) };
            if self.timeouts.redial.is_some() && fault.cause.is_retriable() {
                running.push(enter(at, self.timeouts.redial));
            }
            faults[at] = Some(fault);
            if faults.iter().all(Option::is_some) {
                break;
            }
        }
        Err(faults.into_iter().flatten().collect())
    }

    /// For a read. It starts again on a new connection if a kept one turns out to have been closed.
    pub async fn repeatable<T>(
        &self,
        target: Target<'_>,
        work: impl AsyncFn(&mut Connection) -> Result<T, ErrorKind>,
    ) -> Result<T, ClientError> {
        let mut may_be_stale = self.slot(target.address).lock().await.is_some();
        loop {
            match self.lend(target, Proof::WithWork, &work).await {
                Err(ClientError { cause: ErrorKind::Closed(_), .. }) if may_be_stale => may_be_stale = false,
                result => return result,
            }
        }
    }

    /// For a change, which is sent only once the cluster is known to be the right one.
    pub async fn once<T>(
        &self,
        target: Target<'_>,
        work: impl AsyncFnOnce(&mut Connection) -> Result<T, ErrorKind>,
    ) -> Result<T, ClientError> {
        self.lend(target, Proof::BeforeWork, work).await
    }

    /// The connection is kept only if the work ends well, so a request that failed or was dropped half
    /// way never leaves its reply for the next one.
    async fn lend<T>(
        &self,
        target: Target<'_>,
        proof: Proof,
        work: impl AsyncFnOnce(&mut Connection) -> Result<T, ErrorKind>,
    ) -> Result<T, ClientError> {
        let slot = self.slot(target.address);
        let mut slot = slot.lock().await;
        let result = async {
            let mut connection = match slot.take() {
                Some(kept) => kept,
                None => Box::pin(dial(&self.endpoint, target.address, self.timeouts)).await?,
            };
            let worked = async {
                match proof {
                    Proof::BeforeWork => connection.ask_cluster(self.timeouts).await?,
                    Proof::WithWork => connection.asks_cluster_alongside = connection.cluster_id.is_none(),
                }
                target.admits(&connection)?;
                let value = work(&mut connection).await?;
                connection.ask_cluster(self.timeouts).await.map(|()| value)
            };
            let worked = worked.await;
            target.admits(&connection)?;
            match worked {
                Ok(_) => *slot = Some(connection),
                Err(ErrorKind::Closed(_)) if connection.cluster_id.is_none() && self.endpoint.login.is_none() => {
                    if let Some(offered) =
                        Box::pin(wanted_mechanisms(&self.endpoint, target.address, self.timeouts)).await
                    {
                        return Err(ErrorKind::WantsSasl(offered));
                    }
                }
                Err(_) => {}
            }
            worked
        };
        result.await.map_err(|cause| {
            let fault = ClientError { address: target.address.clone(), cause };
            tracing::debug!("{fault}");
            fault
        })
    }

    fn slot(&self, address: &Address) -> Rc<Mutex<Option<Connection>>> {
        self.slots.borrow_mut().entry(address.clone()).or_default().clone()
    }
}
