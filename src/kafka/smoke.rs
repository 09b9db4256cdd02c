//! Writes a record and reads it back with rskafka, a client that shares no protocol code with the gate's.

use std::collections::BTreeMap;
use std::future::ready;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use rskafka::chrono::DateTime;
use rskafka::client::error::{Error, ProtocolError};
use rskafka::client::partition::{Compression, PartitionClient, UnknownTopicHandling};
use rskafka::client::{self, ClientBuilder, OauthBearerCredentials, SaslConfig};
use rskafka::record::Record;
use rskafka::{BackoffConfig, BackoffError};
use tokio::time::Instant;

use super::error_code::{self, broker_error};
use super::{ClientConfig, Credentials, MAX_REPLY_SIZE, Password, ScramHash};
use crate::auth::{Secret, TokenCache};
use crate::model::{Address, ErrorKind, MayWrite, RoundTrip, RoundTripError, RoundTripStep, Step, TopicName};
use crate::text::clipped;
use crate::transport::Timeouts;
use crate::transport::tls::Tls;

const MAX_FETCH_BYTES: i32 = 64 << 10;
const MAX_FETCH_WAIT_MS: i32 = 1000;

/// Makes round trips with the gate's TLS settings, login and time limits.
pub struct SmokeClient<'a> {
    config: &'a ClientConfig,
    tls: Option<Tls>,
    tokens: &'a TokenCache,
    timeouts: Timeouts,
}

impl<'a> SmokeClient<'a> {
    /// It needs the token even to connect, since rskafka lets a broker auto-create any topic that it asks about.
    pub async fn new(config: &'a ClientConfig, tokens: &'a TokenCache, timeouts: Timeouts, _: MayWrite) -> Self {
        let tls = match &config.tls {
            Some(tls) => Some(Tls::load(tls.clone()).await),
            None => None,
        };
        Self { config, tls, tokens, timeouts }
    }

    /// Writes one record with acks=all to a partition that the broker at `leader` leads, and reads it back.
    ///
    /// rskafka lives only inside this future. Once that has ended or is dropped, nothing asks about the topic again.
    pub async fn round_trip(
        &self,
        leader: &Address,
        topic: &TopicName,
        partition: i32,
    ) -> Result<RoundTrip, RoundTripError> {
        let secret = self
            .secret()
            .await
            .map_err(|kind| RoundTripError::Unanswered { step: RoundTripStep::Connect, error: kind.at(leader) })?;
        let steps = Steps { leader, secret: &secret, timeouts: self.timeouts };
        let client = steps.run(RoundTripStep::Connect, self.connect(leader, &secret, topic, partition)).await?;
        let value = Some(format!("{topic}/{partition}").into_bytes());
        let now = DateTime::UNIX_EPOCH + UNIX_EPOCH.elapsed().unwrap_or_default();
        let record = Record { key: None, value: value.clone(), headers: BTreeMap::new(), timestamp: now };

        let began = Instant::now();
        let offsets = steps.run(RoundTripStep::Write, client.produce(vec![record], Compression::NoCompression)).await?;
        let write = began.elapsed();
        let offset = *offsets.first().expect("rskafka gives an offset for each record");

        let began = Instant::now();
        let fetch = client.fetch_records(offset, 1..MAX_FETCH_BYTES, MAX_FETCH_WAIT_MS);
        let (records, _) = steps.run(RoundTripStep::Read, fetch).await?;
        let read = began.elapsed();
        if !records.iter().any(|found| found.offset == offset && found.record.value == value) {
            return Err(RoundTripError::NotReadBack { offset });
        }
        Ok(RoundTrip { write, read })
    }

    /// The password or the token. It is empty when there is no login.
    async fn secret(&self) -> Result<Secret, ErrorKind> {
        match &self.config.sasl {
            None => Ok(Secret::default()),
            Some(Credentials::Plain(password) | Credentials::Scram(_, password)) => Ok(password.secret.clone()),
            Some(Credentials::Bearer { source, .. }) => self.tokens.get(source, self.timeouts).await,
        }
    }

    async fn connect(
        &self,
        leader: &Address,
        secret: &Secret,
        topic: &TopicName,
        partition: i32,
    ) -> Result<PartitionClient, Error> {
        // rskafka gives up at the first error, and so returns its reason. The gate's own loop retries.
        let no_retries = BackoffConfig { deadline: Some(Duration::ZERO), ..BackoffConfig::default() };
        let mut builder = ClientBuilder::new(vec![leader.to_string()])
            .client_id(self.config.client_id.as_str())
            .max_message_size(MAX_REPLY_SIZE)
            .backoff_config(no_retries);
        if let Some(tls) = &self.tls {
            builder = builder.tls_config(tls.rustls_config());
        }
        if let Some(credentials) = &self.config.sasl {
            builder = builder.sasl_config(sasl_config(credentials, secret.clone()));
        }
        builder.build().await?.partition_client(topic.as_str(), partition, UnknownTopicHandling::Error).await
    }
}

fn sasl_config(credentials: &Credentials, secret: Secret) -> SaslConfig {
    let login = |password: &Password| client::Credentials::new(password.user.clone(), secret.expose().to_owned());
    match credentials {
        Credentials::Plain(password) => SaslConfig::Plain(login(password)),
        Credentials::Scram(ScramHash::Sha256, password) => SaslConfig::ScramSha256(login(password)),
        Credentials::Scram(ScramHash::Sha512, password) => SaslConfig::ScramSha512(login(password)),
        Credentials::Bearer { extensions, .. } => SaslConfig::Oauthbearer(OauthBearerCredentials {
            callback: Arc::new(move || Box::pin(ready(Ok(secret.expose().to_owned())))),
            authz_id: None,
            bearer_kvs: extensions.clone(),
        }),
    }
}

/// The error's number on the wire. rskafka converts only the other way.
fn code_of(error: ProtocolError) -> i16 {
    (1..=i16::MAX).find(|code| ProtocolError::new(*code) == Some(error)).unwrap_or(error_code::UNKNOWN_ERROR)
}

/// Runs rskafka's calls to one broker, each within the time of one step.
struct Steps<'a> {
    leader: &'a Address,
    secret: &'a Secret,
    timeouts: Timeouts,
}

impl Steps<'_> {
    async fn run<T>(
        &self,
        step: RoundTripStep,
        call: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, RoundTripError> {
        let request = match step {
            RoundTripStep::Connect => "Metadata",
            RoundTripStep::Write => "Produce",
            RoundTripStep::Read => "Fetch",
        };
        match self.timeouts.bound(Step::Request(request), async { Ok(call.await) }).await {
            Ok(result) => result.map_err(|error| self.explain(step, &error)),
            Err(kind) => Err(RoundTripError::Unanswered { step, error: kind.at(self.leader) }),
        }
    }

    fn explain(&self, step: RoundTripStep, error: &Error) -> RoundTripError {
        if let Error::RetryFailed(BackoffError::DeadlineExceded { source, .. }) = error
            && let Some(cause) = source.downcast_ref()
        {
            return self.explain(step, cause);
        }
        if let Error::ServerError { protocol_error, error_message, .. } = error {
            let code = code_of(*protocol_error);
            let message = error_message.as_deref().map(|text| self.secret.censor(text));
            return RoundTripError::Rejected { step, error: broker_error(code, message) };
        }
        RoundTripError::Failed { step, reason: clipped(self.secret.censor(&error.to_string()), 500) }
    }
}
