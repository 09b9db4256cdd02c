//! One connection: framing, correlation and the choice of version.
//!
//! `read` takes only read requests. Any other request needs the token of a mode that may send it.

use std::collections::VecDeque;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use kafka_protocol::messages::{
    ApiVersionsRequest, ApiVersionsResponse, MetadataRequest, MetadataResponse, RequestHeader,
};
use kafka_protocol::protocol::{Encodable, StrBytes};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::Instant;

use super::api::{self, ReadRequest, Request, Validatable, malformed, metadata_request, wire_text};
use crate::model::{Address, ErrorKind, MayValidate, MayWrite, Step};
use crate::transport::tcp::Stream;
use crate::transport::{Timeouts, tls};

pub const MAX_REPLY_SIZE: usize = 100 << 20;
/// Real ones are under a kilobyte. Another protocol's first four bytes are nearly always more than this.
const MAX_API_VERSIONS_SIZE: usize = 64 << 10;
const MAX_KEPT_BUFFER_SIZE: usize = 64 << 10;
/// A broker reads no request while it writes a reply. One that fits into the sockets' buffers cannot block the write.
const MAX_PIPELINED_SIZE: usize = 32 << 10;

pub struct Connection {
    stream: Box<dyn Stream>,
    /// Requests that are framed, and not yet written.
    unsent: BytesMut,
    received: BytesMut,
    client_id: StrBytes,
    last_correlation_id: i32,
    /// The requests whose replies have not been read, oldest first.
    unanswered: VecDeque<Pending>,
    /// Set from the framing of a request until it is written. If that is given up, the stream is of no use.
    is_writing: bool,
    /// The address that was dialled.
    pub address: Address,
    pub timeouts: Timeouts,
    pub opened: Instant,
    pub offered: ApiVersionsResponse,
    /// `None` until a Metadata reply has said which cluster this is. That cluster may have no id.
    pub cluster_id: Option<Option<String>>,
    /// Whether to ask for the cluster id in one write with the next request, which saves a round trip.
    pub asks_cluster_alongside: bool,
}

/// A request that has been framed, and whose reply is still to come.
#[derive(Clone, Copy)]
struct Pending {
    name: &'static str,
    step: Step,
    version: i16,
    correlation_id: i32,
    max_size: usize,
}

impl Connection {
    pub fn new(stream: Box<dyn Stream>, address: Address, client_id: &str, timeouts: Timeouts) -> Self {
        Self {
            stream,
            unsent: BytesMut::new(),
            received: BytesMut::new(),
            client_id: wire_text(client_id),
            last_correlation_id: 0,
            unanswered: VecDeque::new(),
            is_writing: false,
            address,
            timeouts,
            opened: Instant::now(),
            offered: ApiVersionsResponse::default(),
            cluster_id: None,
            asks_cluster_alongside: false,
        }
    }

    /// The oldest and newest version that the broker offers of the request with this key.
    pub fn offered_range(&self, key: i16) -> Option<(i16, i16)> {
        let api = self.offered.api_keys.iter().find(|api| api.api_key == key)?;
        Some((api.min_version, api.max_version))
    }

    /// The newest version that both sides speak.
    pub fn version<R: Request>(&self) -> Result<i16, ErrorKind> {
        let offered = self.offered_range(R::KEY);
        let (oldest, newest) = R::VERSIONS;
        match offered {
            Some((min, max)) if min.max(oldest) <= max.min(newest) => Ok(max.min(newest)),
            _ => Err(ErrorKind::NoCommonVersion { request: R::NAME, offered, spoken: R::VERSIONS }),
        }
    }

    pub async fn read<R: ReadRequest>(&mut self, request: &R) -> Result<R::Reply, ErrorKind> {
        self.call(request).await
    }

    /// Two reads in one write, which saves a round trip. The first reply stands even if the second fails.
    pub async fn read_both<A: ReadRequest, B: ReadRequest>(
        &mut self,
        first: &A,
        second: &B,
    ) -> Result<(A::Reply, Result<B::Reply, ErrorKind>), ErrorKind> {
        let (first_version, second_version) = (self.version::<A>()?, self.version::<B>()?);
        if !second.compute_size(second_version).is_ok_and(|size| size <= MAX_PIPELINED_SIZE) {
            return Ok((self.read(first).await?, self.read(second).await));
        }
        let cluster_question = self.frame_cluster_question::<A>()?;
        let first = self.frame(first, first_version, MAX_REPLY_SIZE)?;
        let second = self.frame(second, second_version, MAX_REPLY_SIZE)?;
        let first_reply = api::decode::<A>(self.send_and_receive(cluster_question, first).await?, first_version)?;
        let timeouts = self.timeouts;
        let frame = timeouts.bound(second.step, self.receive(second)).await;
        Ok((first_reply, frame.and_then(|frame| api::decode::<B>(frame, second_version))))
    }

    /// Like `read`, but returns what follows the reply's correlation id, not yet walked or decoded.
    pub async fn read_raw<R: ReadRequest>(
        &mut self,
        request: &R,
        version: i16,
        max_size: usize,
    ) -> Result<Bytes, ErrorKind> {
        self.exchange(request, version, max_size).await
    }

    pub async fn write<R: Request>(&mut self, request: &R, _: MayWrite) -> Result<R::Reply, ErrorKind> {
        self.call(request).await
    }

    pub async fn validate<R: Validatable>(&mut self, request: R, _: MayValidate) -> Result<R::Reply, ErrorKind> {
        self.call(&request.validate_only()).await
    }

    /// Learns the cluster id, unless it is known.
    pub async fn ask_cluster(&mut self) -> Result<(), ErrorKind> {
        if self.cluster_id.is_none() {
            let reply = self.read(&metadata_request(Some(&[]))).await?;
            self.note_cluster(&reply);
        }
        Ok(())
    }

    pub fn note_cluster(&mut self, reply: &MetadataResponse) {
        self.cluster_id = Some(reply.cluster_id.as_ref().map(ToString::to_string));
    }

    pub fn owes_replies(&self) -> bool {
        !self.unanswered.is_empty()
    }

    /// Reads and discards the replies to requests that timed out or were dropped, so that none is taken for a later one's.
    pub async fn skip_late_replies(&mut self) -> Result<(), ErrorKind> {
        let timeouts = self.timeouts;
        while let Some(pending) = self.unanswered.front().copied() {
            if self.is_writing {
                return Err(ErrorKind::Closed(pending.step));
            }
            timeouts.bound(pending.step, self.receive(pending)).await?;
        }
        Ok(())
    }

    async fn call<R: Request>(&mut self, request: &R) -> Result<R::Reply, ErrorKind> {
        let version = self.version::<R>()?;
        let frame = self.exchange(request, version, MAX_REPLY_SIZE).await?;
        api::decode::<R>(frame, version)
    }

    async fn exchange<R: Request>(&mut self, request: &R, version: i16, max_size: usize) -> Result<Bytes, ErrorKind> {
        let cluster_question = self.frame_cluster_question::<R>()?;
        let pending = self.frame(request, version, max_size)?;
        self.send_and_receive(cluster_question, pending).await
    }

    /// Writes all that is framed, and returns the reply to `pending`.
    async fn send_and_receive(
        &mut self,
        cluster_question: Option<Pending>,
        pending: Pending,
    ) -> Result<Bytes, ErrorKind> {
        let timeouts = self.timeouts;
        let round_trip = async {
            let frames = std::mem::take(&mut self.unsent);
            // If the peer has hung up, the read says so too, and may first find the TLS alert that says why.
            let _ = self.stream.write_all(&frames).await;
            let _ = self.stream.flush().await;
            self.is_writing = false;
            drop(frames);
            if let Some(question) = cluster_question {
                let frame = self.receive(question).await?;
                self.note_cluster(&api::decode::<MetadataRequest>(frame, question.version)?);
            }
            self.receive(pending).await
        };
        timeouts.bound(pending.step, round_trip).await
    }

    /// Frames a request for the cluster id, if one is to go ahead of a request of the type `R`.
    fn frame_cluster_question<R: Request>(&mut self) -> Result<Option<Pending>, ErrorKind> {
        let is_due = std::mem::take(&mut self.asks_cluster_alongside);
        if !is_due || R::KEY == MetadataRequest::KEY {
            return Ok(None);
        }
        let version = self.version::<MetadataRequest>()?;
        self.frame(&metadata_request(Some(&[])), version, MAX_REPLY_SIZE).map(Some)
    }

    /// Adds the request to the next write.
    fn frame<R: Request>(&mut self, request: &R, version: i16, max_size: usize) -> Result<Pending, ErrorKind> {
        self.last_correlation_id = self.last_correlation_id.wrapping_add(1);
        let header = RequestHeader::default()
            .with_request_api_key(R::KEY)
            .with_request_api_version(version)
            .with_correlation_id(self.last_correlation_id)
            .with_client_id(Some(self.client_id.clone()));
        self.is_writing = true;
        let frames = &mut self.unsent;
        let start = frames.len();
        frames.put_u32(0);
        header
            .encode(frames, R::header_version(version))
            .and_then(|()| request.encode(frames, version))
            .map_err(|error| malformed::<R>(format!("the request could not be written: {error}")))?;
        let size = (frames.len() - start - 4) as u32;
        (&mut frames[start..]).put_u32(size);
        tracing::trace!("sending {} v{version}, {size} bytes", R::NAME);
        let step = if R::KEY == ApiVersionsRequest::KEY { Step::ApiVersions } else { Step::Request(R::NAME) };
        let pending = Pending { name: R::NAME, step, version, correlation_id: self.last_correlation_id, max_size };
        self.unanswered.push_back(pending);
        Ok(pending)
    }

    /// Reads the oldest unanswered request's reply. It consumes nothing until all is there, so it may be dropped.
    async fn receive(&mut self, pending: Pending) -> Result<Bytes, ErrorKind> {
        let max_size = pending.max_size;
        let malformed = |why: String| ErrorKind::Malformed { request: pending.name, why };
        self.fill(4, pending.step).await?;
        let prefix = (&self.received[..]).get_u32();
        let size = prefix as usize;
        if pending.step == Step::ApiVersions && !(4..=MAX_API_VERSIONS_SIZE).contains(&size) {
            return Err(other_protocol(prefix.to_be_bytes()));
        }
        if size > max_size && size <= MAX_REPLY_SIZE {
            return Err(ErrorKind::ReplyTooLarge { request: pending.name, max_mib: max_size >> 20 });
        }
        if !(4..=max_size).contains(&size) {
            let stated = prefix.cast_signed();
            return Err(malformed(format!("it states {stated} bytes, and the limit is {} MiB", max_size >> 20)));
        }
        self.fill(8, pending.step).await?;
        if (&self.received[4..]).get_i32() != pending.correlation_id {
            return Err(malformed("its correlation id is not the request's".to_owned()));
        }
        self.fill(4 + size, pending.step).await?;
        self.unanswered.pop_front();
        self.received.advance(8);
        let frame = self.received.split_to(size - 4).freeze();
        if size > MAX_KEPT_BUFFER_SIZE {
            // The rest shares the frame's allocation, which an idle connection would then keep.
            self.received = BytesMut::from(&self.received[..]);
        }
        Ok(frame)
    }

    /// Reads until `size` bytes are buffered. The buffer grows with what arrives, never with what the peer states.
    async fn fill(&mut self, size: usize, step: Step) -> Result<(), ErrorKind> {
        while self.received.len() < size {
            self.received.reserve(2048);
            match self.stream.read_buf(&mut self.received).await {
                Ok(0) => return Err(ErrorKind::Closed(step)),
                Ok(_) => {}
                Err(error) => return Err(tls::error_kind(&error, step)),
            }
        }
        Ok(())
    }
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
