//! Keeps one connection to each address, and picks the bootstrap address to ask.

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, sleep};

use super::api::metadata_request;
use super::connection::Connection;
use super::dial::Dialer;
use super::slots::{Slot, Slots};
use crate::model::{Address, Broker, ClientError, Cluster, ErrorKind};
use crate::transport::Timeouts;

/// A broker that is cut off from its controller answers with old metadata for ever, so no address
/// is asked for longer than this while there are others.
const MAX_BOOTSTRAP_AGE: Duration = Duration::from_secs(5);
/// The lead that the other addresses get over the one that is being left.
const HEAD_START: Duration = Duration::from_millis(100);

pub struct Pool {
    bootstrap: Vec<Address>,
    dialer: Arc<Dialer>,
    slots: Slots,
    /// The bootstrap address that answered first, and when.
    chosen: tokio::sync::Mutex<Option<(Address, Instant)>>,
}

/// Which broker to talk to.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub address: &'a Address,
    /// The cluster that it must belong to. `None` when any cluster will do.
    cluster: Option<&'a Cluster>,
}

impl<'a> Target<'a> {
    pub fn any_cluster(address: &'a Address) -> Self {
        Self { address, cluster: None }
    }

    /// The bootstrap address that described the cluster.
    pub fn bootstrap(cluster: &'a Cluster) -> Self {
        Self { address: &cluster.via, cluster: Some(cluster) }
    }

    /// A broker at its advertised address.
    pub fn broker(cluster: &'a Cluster, broker: &'a Broker) -> Self {
        Self { address: &broker.address, cluster: Some(cluster) }
    }

    fn check_cluster(self, connection: &Connection) -> Result<(), ErrorKind> {
        match (self.cluster, &connection.cluster_id) {
            (Some(expected), Some(actual)) if expected.id != *actual => Err(ErrorKind::OtherCluster(actual.clone())),
            _ => Ok(()),
        }
    }
}

/// Something to do on one connection.
pub trait Exchange: Sync {
    type Answer: Send;

    fn run(&self, connection: &mut Connection) -> impl Future<Output = Result<Self::Answer, ErrorKind>> + Send;
}

/// Asks for the cluster id, even on a connection that knows it, to show that the broker answers now.
struct Probe;

impl Exchange for Probe {
    type Answer = ();

    async fn run(&self, connection: &mut Connection) -> Result<(), ErrorKind> {
        let reply = connection.read(&metadata_request(Some(&[]))).await?;
        connection.note_cluster(&reply);
        Ok(())
    }
}

/// When a new connection must have shown that it is to the right cluster.
#[derive(Clone, Copy, PartialEq)]
enum ClusterCheck {
    Before,
    /// Enough for a read, whose answer is dropped if the cluster is another one.
    Alongside,
}

impl Pool {
    pub fn new(bootstrap: Vec<Address>, dialer: Dialer) -> Self {
        Self { bootstrap, dialer: Arc::new(dialer), slots: Slots::new(), chosen: tokio::sync::Mutex::default() }
    }

    pub fn timeouts(&self) -> Timeouts {
        self.dialer.timeouts
    }

    /// The bootstrap address to ask, or the error of each one.
    pub async fn bootstrap_address(&self) -> Result<Address, Vec<ClientError>> {
        if let [only] = &self.bootstrap[..] {
            return Ok(only.clone());
        }
        let mut chosen = self.chosen.lock().await;
        if let Some((address, since)) = &*chosen
            && since.elapsed() < MAX_BOOTSTRAP_AGE
            && self.is_answering(address).await
        {
            return Ok(address.clone());
        }
        let winner = self.race(chosen.as_ref().map(|(address, _)| address)).await?;
        *chosen = Some((winner.clone(), Instant::now()));
        Ok(winner)
    }

    /// Closes an old connection to an address that stands for several brokers, as a Kubernetes Service does.
    /// A new one may reach another broker.
    pub async fn close_if_old(&self, address: &Address) {
        let mut lease = self.slots.lease(address).await;
        if lease.slot.connection().is_some_and(|connection| connection.opened.elapsed() > MAX_BOOTSTRAP_AGE) {
            lease.slot.close();
        }
    }

    pub async fn close(&self, address: &Address) {
        self.slots.lease(address).await.slot.close();
    }

    /// Dials every bootstrap address side by side. The first to show its cluster id wins.
    /// The others keep their dials and connections for later requests.
    async fn race(&self, leaving: Option<&Address>) -> Result<Address, Vec<ClientError>> {
        let mut running = FuturesUnordered::new();
        for (index, address) in self.bootstrap.iter().enumerate() {
            running.push(self.enter_race(index, (leaving == Some(address)).then_some(HEAD_START)));
        }
        let mut errors = vec![None; self.bootstrap.len()];
        while let Some((index, result)) = running.next().await {
            let Err(error) = result else { return Ok(self.bootstrap[index].clone()) };
            if self.timeouts().redial.is_some() && error.kind.is_retriable() && !error.kind.is_rate_limit() {
                running.push(self.enter_race(index, self.timeouts().redial));
            }
            errors[index] = Some(error);
            if errors.iter().all(Option::is_some) {
                break;
            }
        }
        Err(errors.into_iter().flatten().collect())
    }

    async fn enter_race(&self, index: usize, delay: Option<Duration>) -> (usize, Result<(), ClientError>) {
        if let Some(delay) = delay {
            sleep(delay).await;
        }
        (index, self.read(Target::any_cluster(&self.bootstrap[index]), &Probe).await)
    }

    /// Runs a read. It starts again on a new connection if a kept one turns out to have been closed.
    pub async fn read<E: Exchange>(&self, target: Target<'_>, exchange: &E) -> Result<E::Answer, ClientError> {
        let mut may_be_stale = self.is_connected(target.address);
        loop {
            match self.run(target, ClusterCheck::Alongside, exchange).await {
                Err(ClientError { kind: ErrorKind::Closed(_), .. }) if may_be_stale => may_be_stale = false,
                result => return result,
            }
        }
    }

    /// Runs an exchange that must not be repeated, such as a change, once the cluster is known to be the right one.
    pub async fn send_once<E: Exchange>(&self, target: Target<'_>, exchange: &E) -> Result<E::Answer, ClientError> {
        self.run(target, ClusterCheck::Before, exchange).await
    }

    async fn run<E: Exchange>(
        &self,
        target: Target<'_>,
        check: ClusterCheck,
        exchange: &E,
    ) -> Result<E::Answer, ClientError> {
        let mut lease = self.slots.lease(target.address).await;
        let result = self.run_in_slot(&mut lease.slot, target, check, exchange).await;
        result.map_err(|kind| kind.at(target.address)).inspect_err(|error| tracing::debug!("{error}"))
    }

    /// A failure closes the connection, unless it is only a read whose reply is late. A busy broker would pay
    /// more for a new handshake than for that reply.
    async fn run_in_slot<E: Exchange>(
        &self,
        slot: &mut Slot,
        target: Target<'_>,
        check: ClusterCheck,
        exchange: &E,
    ) -> Result<E::Answer, ErrorKind> {
        let connection = Box::pin(self.slots.connect(slot, target.address, &self.dialer)).await?;
        let result = run_checked(connection, target, check, exchange).await;
        let has_shown_cluster = connection.cluster_id.is_some();
        let kind = match target.check_cluster(connection).and(result) {
            Ok(answer) => return Ok(answer),
            Err(kind) => kind,
        };
        if kind.is_timeout() {
            slot.note_late_reply();
            if check == ClusterCheck::Alongside {
                return Err(kind);
            }
        }
        slot.close();
        if matches!(kind, ErrorKind::Closed(_))
            && !has_shown_cluster
            && let Some(offered) = Box::pin(self.dialer.missing_login(target.address)).await
        {
            return Err(ErrorKind::WantsSasl(offered));
        }
        Err(kind)
    }

    pub fn is_connected(&self, address: &Address) -> bool {
        self.slots.is_connected(address)
    }

    /// Whether the address has a connection that owes no reply.
    async fn is_answering(&self, address: &Address) -> bool {
        self.slots.lease(address).await.slot.connection().is_some_and(|connection| !connection.owes_replies())
    }
}

async fn run_checked<E: Exchange>(
    connection: &mut Connection,
    target: Target<'_>,
    check: ClusterCheck,
    exchange: &E,
) -> Result<E::Answer, ErrorKind> {
    match check {
        ClusterCheck::Before => connection.ask_cluster().await?,
        ClusterCheck::Alongside => connection.asks_cluster_alongside = connection.cluster_id.is_none(),
    }
    target.check_cluster(connection)?;
    let answer = exchange.run(connection).await?;
    connection.ask_cluster().await?;
    Ok(answer)
}
