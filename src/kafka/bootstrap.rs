//! Picks the bootstrap address to ask.

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};

use super::api::metadata_request;
use super::connection::Connection;
use super::pool::{Exchange, Pool, Target};
use crate::model::{Address, ClientError, ErrorKind};

/// A broker that is cut off from its controller answers with old metadata for ever, so no address
/// is asked for longer than this while there are others.
pub const MAX_BOOTSTRAP_AGE: Duration = Duration::from_secs(5);
/// The lead that the other addresses get over the one that is being left.
const HEAD_START: Duration = Duration::from_millis(100);
/// The least time that the first address to connect gets for its answer, before the others are tried.
const MIN_PATIENCE: Duration = Duration::from_millis(250);

/// Whether an answer should come about as quickly as any other.
#[derive(Clone, Copy, PartialEq)]
pub enum AnswerSize {
    Small,
    /// It is asked for only once an address has won, so that it is never taken for slow and asked for twice.
    Large,
}

pub struct Bootstrap {
    addresses: Vec<Address>,
    /// The address that answered first, and when.
    chosen: Mutex<Option<(Address, Instant)>>,
}

impl Bootstrap {
    pub fn new(addresses: Vec<Address>) -> Self {
        Self { addresses, chosen: Mutex::default() }
    }

    /// Runs a read at any of the addresses. If none answers, returns the error of each.
    pub async fn read<E: Exchange>(
        &self,
        pool: &Pool,
        exchange: &E,
        size: AnswerSize,
    ) -> Result<E::Answer, Vec<ClientError>> {
        let Winner { address, answer } = self.choose(pool, exchange, size).await?;
        match answer {
            Some(answer) => Ok(answer),
            None => pool.read(Target::any_cluster(&address), exchange).await.map_err(|error| vec![error]),
        }
    }

    async fn choose<E: Exchange>(
        &self,
        pool: &Pool,
        exchange: &E,
        size: AnswerSize,
    ) -> Result<Winner<E::Answer>, Vec<ClientError>> {
        if let [only] = &self.addresses[..] {
            return Ok(Winner { address: only.clone(), answer: None });
        }
        let mut chosen = self.chosen.lock().await;
        if let Some((address, since)) = &*chosen
            && since.elapsed() < MAX_BOOTSTRAP_AGE
            && pool.is_answering(address).await
        {
            return Ok(Winner { address: address.clone(), answer: None });
        }
        // The address that is being left would answer a small question before another answers the real one.
        let exchange = (size == AnswerSize::Small && chosen.is_none()).then_some(exchange);
        let race = Race { pool, addresses: &self.addresses, exchange, turn: Mutex::new(()) };
        let winner = race.run(chosen.as_ref().map(|(address, _)| address)).await?;
        *chosen = Some((winner.address.clone(), Instant::now()));
        Ok(winner)
    }
}

struct Winner<T> {
    address: Address,
    /// `None` if the exchange is still to be run there.
    answer: Option<T>,
}

/// Dials every address side by side. The losers keep their dials and connections for later requests.
///
/// The first to connect runs the exchange at once, which saves a round trip. If it fails or is slow, the others
/// are asked a small question, and the first to reply wins.
struct Race<'a, E> {
    pool: &'a Pool,
    addresses: &'a [Address],
    /// With `None`, every address is asked the small question at once.
    exchange: Option<&'a E>,
    /// Held while an address runs the exchange.
    turn: Mutex<()>,
}

impl<E: Exchange> Race<'_, E> {
    async fn run(&self, leaving: Option<&Address>) -> Result<Winner<E::Answer>, Vec<ClientError>> {
        let enter = |index: usize, delay: Option<Duration>| async move {
            if let Some(delay) = delay {
                sleep(delay).await;
            }
            (index, self.ask(&self.addresses[index]).await)
        };
        let mut running = FuturesUnordered::new();
        for (index, address) in self.addresses.iter().enumerate() {
            running.push(enter(index, (leaving == Some(address)).then_some(HEAD_START)));
        }
        let redial = self.pool.timeouts().redial;
        let mut errors = vec![None; self.addresses.len()];
        while let Some((index, result)) = running.next().await {
            let error = match result {
                Ok(answer) => return Ok(Winner { address: self.addresses[index].clone(), answer }),
                Err(error) => error,
            };
            if redial.is_some() && error.kind.is_retriable() && !error.kind.is_rate_limit() {
                running.push(enter(index, redial));
            }
            errors[index] = Some(error);
            if errors.iter().all(Option::is_some) {
                break;
            }
        }
        Err(errors.into_iter().flatten().collect())
    }

    /// `None` if the address has answered only the small question.
    async fn ask(&self, address: &Address) -> Result<Option<E::Answer>, ClientError> {
        let began = Instant::now();
        self.pool.connect(address).await?;
        let target = Target::any_cluster(address);
        if let Some(exchange) = self.exchange {
            if let Ok(_turn) = self.turn.try_lock() {
                return self.pool.read(target, exchange).await.map(Some);
            }
            // Connecting took at least two round trips, so this grows with the distance and with the brokers' load.
            let patience = began.elapsed().max(MIN_PATIENCE).min(self.pool.timeouts().optional_work());
            drop(timeout(patience, self.turn.lock()).await);
        }
        self.pool.read(target, &Probe).await?;
        Ok(None)
    }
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
