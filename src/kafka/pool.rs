//! Keeps one connection to each address, and runs exchanges on them.

use std::sync::Arc;
use std::time::Duration;

use super::connection::Connection;
use super::dial::Dialer;
use super::slots::{Slot, Slots};
use crate::model::{Address, Broker, ClientError, Cluster, ErrorKind};
use crate::transport::Timeouts;

pub struct Pool {
    dialer: Arc<Dialer>,
    slots: Slots,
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

/// When a new connection must have shown that it is to the right cluster.
#[derive(Clone, Copy, PartialEq)]
enum ClusterCheck {
    Before,
    /// Enough for a read, whose answer is dropped if the cluster is another one.
    Alongside,
}

impl Pool {
    pub fn new(dialer: Dialer) -> Self {
        Self { dialer: Arc::new(dialer), slots: Slots::new() }
    }

    pub fn timeouts(&self) -> Timeouts {
        self.dialer.timeouts
    }

    /// Makes the address's connection ready for a request, and sends none.
    pub async fn connect(&self, address: &Address) -> Result<(), ClientError> {
        let mut lease = self.slots.lease(address).await;
        let result = Box::pin(self.slots.connect(&mut lease.slot, address, &self.dialer)).await;
        result.map(drop).map_err(|kind| logged(kind, address))
    }

    pub async fn close_if_older(&self, address: &Address, max_age: Duration) {
        let mut lease = self.slots.lease(address).await;
        if lease.slot.connection().is_some_and(|connection| connection.opened.elapsed() > max_age) {
            lease.slot.close();
        }
    }

    pub async fn close(&self, address: &Address) {
        self.slots.lease(address).await.slot.close();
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
        result.map_err(|kind| logged(kind, target.address))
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
            Ok(answer) => {
                // The second of two reads may have failed alone.
                if connection.owes_replies() {
                    slot.note_late_reply();
                }
                return Ok(answer);
            }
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
    pub async fn is_answering(&self, address: &Address) -> bool {
        self.slots.lease(address).await.slot.connection().is_some_and(|connection| !connection.owes_replies())
    }
}

fn logged(kind: ErrorKind, address: &Address) -> ClientError {
    let error = kind.at(address);
    tracing::debug!("{error}");
    error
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
