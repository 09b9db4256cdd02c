//! One connection: framing, correlation and version choice.

use bytes::{Buf, BufMut, Bytes, BytesMut};
use kafka_protocol::messages::{
    ApiVersionsRequest, ApiVersionsResponse, MetadataRequest, MetadataResponse, RequestHeader,
};
use kafka_protocol::protocol::{Encodable, StrBytes};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::Instant;

use super::api::{self, Request, malformed};
use super::reader::{Scope, metadata_request};
use super::wire_text;
use crate::model::{ErrorKind, Step};
use crate::transport::tcp::Stream;
use crate::transport::{Timeouts, tls};

pub const MAX_REPLY_SIZE: usize = 100 << 20;
/// Real ones are under a kilobyte. Another protocol's first four bytes are nearly always more than this.
const MAX_GREETING_SIZE: usize = 64 << 10;

pub struct Connection {
    stream: Box<dyn Stream>,
    received: BytesMut,
    client_id: StrBytes,
    last_correlation: i32,
    pub opened: Instant,
    pub offered: ApiVersionsResponse,
    /// Nothing until a Metadata reply has said which cluster this is. That one may have no id.
    pub cluster_id: Option<Option<String>>,
    /// Whether to ask that in one write with the next request, which saves a round trip.
    pub asks_cluster_alongside: bool,
}

impl Connection {
    pub fn new(stream: Box<dyn Stream>, client_id: &str) -> Self {
        Self {
            stream,
            received: BytesMut::new(),
            client_id: wire_text(client_id),
            last_correlation: 0,
            opened: Instant::now(),
            offered: ApiVersionsResponse::default(),
            cluster_id: None,
            asks_cluster_alongside: false,
        }
    }

    pub fn offered_range(&self, key: i16) -> Option<(i16, i16)> {
        let api = self.offered.api_keys.iter().find(|api| api.api_key == key)?;
        Some((api.min_version, api.max_version))
    }

    /// The newest version that both sides speak.
    pub fn version<R: Request>(&self) -> Result<i16, ErrorKind> {
        let (offered, spoken) = (self.offered_range(R::KEY), R::VERSIONS);
        match offered {
            Some((min, max)) if min.max(spoken.0) <= max.min(spoken.1) => Ok(max.min(spoken.1)),
            _ => Err(ErrorKind::NoCommonVersion { request: R::NAME, offered, spoken }),
        }
    }

    pub async fn call<R: Request>(&mut self, request: &R, timeouts: Timeouts) -> Result<R::Reply, ErrorKind> {
        let version = self.version::<R>()?;
        api::decode::<R>(self.exchange(request, version, MAX_REPLY_SIZE, timeouts).await?, version)
    }

    pub async fn ask_cluster(&mut self, timeouts: Timeouts) -> Result<(), ErrorKind> {
        if self.cluster_id.is_none() {
            let reply = self.call(&metadata_request(Scope::Named(&[])), timeouts).await?;
            self.note_cluster(&reply);
        }
        Ok(())
    }

    pub fn note_cluster(&mut self, reply: &MetadataResponse) {
        self.cluster_id = Some(reply.cluster_id.as_ref().map(ToString::to_string));
    }

    /// What follows the reply's correlation id, not yet walked or decoded.
    pub async fn exchange<R: Request>(
        &mut self,
        request: &R,
        version: i16,
        largest: usize,
        timeouts: Timeouts,
    ) -> Result<Bytes, ErrorKind> {
        let (mut frames, mut extra) = (BytesMut::new(), None);
        if std::mem::take(&mut self.asks_cluster_alongside) && R::KEY != MetadataRequest::KEY {
            let version = self.version::<MetadataRequest>()?;
            extra = Some((self.frame(&metadata_request(Scope::Named(&[])), version, &mut frames)?, version));
        }
        let correlation = self.frame(request, version, &mut frames)?;
        let round_trip = async {
            // If the peer has hung up, the read says so too, and may first find the TLS alert that says why.
            let _ = self.stream.write_all(&frames).await.and(self.stream.flush().await);
            drop(frames);
            if let Some((correlation, version)) = extra {
                let reply = self.receive::<MetadataRequest>(correlation, MAX_REPLY_SIZE).await?;
                self.note_cluster(&api::decode::<MetadataRequest>(reply, version)?);
            }
            self.receive::<R>(correlation, largest).await
        };
        timeouts.bound(step_of::<R>(), round_trip).await
    }

    /// Adds the request to `frames`, and gives its correlation id.
    fn frame<R: Request>(&mut self, request: &R, version: i16, frames: &mut BytesMut) -> Result<i32, ErrorKind> {
        self.last_correlation = self.last_correlation.wrapping_add(1);
        let header = RequestHeader::default()
            .with_request_api_key(R::KEY)
            .with_request_api_version(version)
            .with_correlation_id(self.last_correlation)
            .with_client_id(Some(self.client_id.clone()));
        let start = frames.len();
        frames.put_u32(0);
        header
            .encode(frames, R::header_version(version))
            .and_then(|()| request.encode(frames, version))
            .map_err(|error| malformed::<R>(format!("the request could not be written: {error}")))?;
        let size = (frames.len() - start - 4) as u32;
        (&mut frames[start..]).put_u32(size);
        tracing::trace!("sending {} v{version}, {size} bytes", R::NAME);
        Ok(self.last_correlation)
    }

    async fn receive<R: Request>(&mut self, correlation: i32, largest: usize) -> Result<Bytes, ErrorKind> {
        self.read_frame(step_of::<R>(), R::NAME, correlation, largest).await
    }

    async fn read_frame(
        &mut self,
        step: Step,
        request: &'static str,
        correlation: i32,
        largest: usize,
    ) -> Result<Bytes, ErrorKind> {
        self.fill(4, step).await?;
        let first = self.received.get_u32();
        let size = first as usize;
        let malformed = |why: String| ErrorKind::Malformed { request, why };
        if step == Step::Greeting && !(4..=MAX_GREETING_SIZE).contains(&size) {
            return Err(other_protocol(first.to_be_bytes()));
        }
        if !(4..=largest).contains(&size) {
            let stated = first.cast_signed();
            return Err(malformed(format!("it states {stated} bytes, and the limit is {} MiB", largest >> 20)));
        }
        self.fill(4, step).await?;
        if self.received.get_i32() != correlation {
            return Err(malformed("its correlation id is not the request's".to_owned()));
        }
        self.fill(size - 4, step).await?;
        Ok(self.received.split_to(size - 4).freeze())
    }

    /// The buffer grows with what arrives, never with what the peer says will arrive.
    async fn fill(&mut self, size: usize, step: Step) -> Result<(), ErrorKind> {
        while self.received.len() < size {
            self.received.reserve(2048);
            match self.stream.read_buf(&mut self.received).await {
                Ok(0) => return Err(ErrorKind::Closed(step)),
                Ok(_) => {}
                Err(error) => return Err(tls::cause_of(&error, step)),
            }
        }
        Ok(())
    }
}

fn step_of<R: Request>() -> Step {
    if R::KEY == ApiVersionsRequest::KEY { Step::Greeting } else { Step::Request(R::NAME) }
}

fn other_protocol(first: [u8; 4]) -> ErrorKind {
    match &first {
        // A TLS alert record.
        [0x15, 0x03, ..] => ErrorKind::WantsTls,
        // An HTTP/1 status line, or the bare page that some servers send when they see no request line.
        b"HTTP" | b"<!DO" | b"<htm" => ErrorKind::Http,
        _ => ErrorKind::NotKafka(first),
    }
}
