//! A proxy in front of every broker of a real cluster. It records each request, and a rule may spoil
//! any reply. Metadata is rewritten so that the gate reaches the leaders through it too.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use kafka_protocol::messages::{ApiKey, MetadataRequest, MetadataResponse, RequestHeader, ResponseHeader};
use kafka_protocol::protocol::{Decodable, Encodable, HeaderVersion};

use super::Kafka;
use super::servers::{Server, hold, listener};

pub enum Action {
    /// Sends the broker's reply, with any edits.
    Pass,
    Close,
    Withhold,
    Reset,
    /// These bytes in the reply's place, with nothing in front.
    Send(Vec<u8>),
    SendAndClose(Vec<u8>),
    /// The reply a byte at a time, with this pause.
    Drip(Duration),
}

#[derive(Clone)]
pub struct Request {
    /// From 1.
    pub broker: usize,
    pub key: ApiKey,
    pub version: i16,
    /// Whether another request had already come behind it, before it was answered.
    pub is_followed: bool,
    body: Bytes,
}

impl Request {
    /// Anything but the requests that are known only to read.
    pub fn is_write(&self) -> bool {
        match self.key {
            ApiKey::ApiVersions | ApiKey::DescribeConfigs | ApiKey::ListOffsets | ApiKey::Fetch => false,
            ApiKey::DescribeGroups | ApiKey::DescribeTransactions | ApiKey::DescribeCluster => false,
            ApiKey::SaslHandshake | ApiKey::SaslAuthenticate => false,
            ApiKey::Metadata => self.version < 4 || self.decoded::<MetadataRequest>().allow_auto_topic_creation,
            _ => true,
        }
    }

    pub fn decoded<R: Decodable>(&self) -> R {
        R::decode(&mut self.body.clone(), self.version).unwrap()
    }
}

pub struct Exchange<'a> {
    pub request: Request,
    frame: Bytes,
    upstream: &'a mut TcpStream,
    ports: &'a [(i32, i32)],
    reply: Option<Vec<u8>>,
}

impl Exchange<'_> {
    /// Forwards the request, the first time. The reply has no size in front, and is empty if the broker closed.
    pub fn reply(&mut self) -> &mut Vec<u8> {
        if self.reply.is_none() {
            let reply = self.upstream.write_all(&framed(&self.frame)).and_then(|()| read_frame(self.upstream));
            self.reply = Some(reply.unwrap_or_default());
            let ports = self.ports;
            self.edit(ApiKey::Metadata, |metadata: &mut MetadataResponse| {
                for broker in &mut metadata.brokers {
                    broker.port = ports.iter().find(|(real, _)| *real == broker.port).unwrap().1;
                }
            });
        }
        self.reply.as_mut().unwrap()
    }

    /// Changes the reply, if the request is of this kind.
    pub fn edit<R: Decodable + Encodable + HeaderVersion>(
        &mut self,
        key: ApiKey,
        change: impl FnOnce(&mut R),
    ) -> Action {
        let version = self.request.version;
        if self.request.key == key && !self.reply().is_empty() {
            let mut bytes = Bytes::from(std::mem::take(self.reply()));
            let header = ResponseHeader::decode(&mut bytes, R::header_version(version)).unwrap();
            let mut body = R::decode(&mut bytes, version).unwrap();
            change(&mut body);
            header.encode(self.reply(), R::header_version(version)).unwrap();
            body.encode(self.reply(), version).unwrap();
        }
        Action::Pass
    }
}

type Rule = dyn Fn(&mut Exchange<'_>) -> Action + Send + Sync;

pub struct Proxy {
    servers: Vec<Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Proxy {
    pub fn recording(kafka: &Kafka) -> Self {
        Self::start(kafka, |_| Action::Pass)
    }

    pub fn start(kafka: &Kafka, rule: impl Fn(&mut Exchange<'_>) -> Action + Send + Sync + 'static) -> Self {
        Self::on_slot(kafka, 0, rule)
    }

    /// In front of another listener that has no TLS.
    pub fn on_slot(
        kafka: &Kafka,
        slot: u16,
        rule: impl Fn(&mut Exchange<'_>) -> Action + Send + Sync + 'static,
    ) -> Self {
        let listeners: Vec<_> = kafka.addresses().map(|_| listener()).collect();
        let ports = (1..)
            .zip(&listeners)
            .map(|(broker, ours)| (kafka.port(broker, slot).into(), ours.local_addr().unwrap().port().into()));
        let (ports, rule): (Arc<[_]>, Arc<Rule>) = (ports.collect(), Arc::new(rule));
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let servers = (1..).zip(listeners).map(|(broker, listener)| {
            let (real, ports, rule, requests) =
                (kafka.address(broker, slot), ports.clone(), rule.clone(), requests.clone());
            Server::on(listener, move |client| drop(relay(client, broker.into(), &real, &ports, &*rule, &requests)))
        });
        Self { servers: servers.collect(), requests }
    }

    /// The address that stands for broker 1.
    pub fn first(&self) -> &str {
        self.address(1)
    }

    pub fn every_address(&self) -> String {
        self.servers.iter().map(|server| &*server.address).collect::<Vec<_>>().join(",")
    }

    pub fn address(&self, broker: usize) -> &str {
        &self.servers[broker - 1].address
    }

    pub fn connections(&self) -> usize {
        self.servers.iter().map(Server::connections).sum()
    }

    pub fn open_connections(&self) -> usize {
        self.servers.iter().map(Server::open_connections).sum()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn writes(&self) -> usize {
        self.requests().iter().filter(|request| request.is_write()).count()
    }

    pub fn count(&self, key: ApiKey) -> usize {
        self.requests().iter().filter(|request| request.key == key).count()
    }
}

fn relay(
    mut client: TcpStream,
    broker: usize,
    real: &str,
    ports: &[(i32, i32)],
    rule: &Rule,
    requests: &Mutex<Vec<Request>>,
) -> io::Result<()> {
    let mut upstream = TcpStream::connect(real)?;
    client.set_nodelay(true)?;
    loop {
        let frame = Bytes::from(read_frame(&mut client)?);
        let key = ApiKey::try_from(i16::from_be_bytes([frame[0], frame[1]])).unwrap();
        let version = i16::from_be_bytes([frame[2], frame[3]]);
        let mut body = frame.clone();
        RequestHeader::decode(&mut body, key.request_header_version(version)).unwrap();
        let request = Request { broker, key, version, is_followed: has_more(&client)?, body };
        requests.lock().unwrap().push(request.clone());

        let mut exchange = Exchange { request, frame, upstream: &mut upstream, ports, reply: None };
        match rule(&mut exchange) {
            Action::Pass if !exchange.reply().is_empty() => client.write_all(&framed(exchange.reply()))?,
            Action::Pass | Action::Close => return Ok(()),
            Action::Withhold => hold(&client),
            Action::Reset => return socket2::SockRef::from(&client).set_linger(Some(Duration::ZERO)),
            Action::Send(bytes) => client.write_all(&bytes)?,
            Action::SendAndClose(bytes) => return client.write_all(&bytes),
            Action::Drip(pause) => {
                for byte in framed(exchange.reply()) {
                    client.write_all(&[byte])?;
                    std::thread::sleep(pause);
                }
            }
        }
    }
}

fn has_more(client: &TcpStream) -> io::Result<bool> {
    client.set_nonblocking(true)?;
    let has_more = matches!(client.peek(&mut [0]), Ok(1..));
    client.set_nonblocking(false)?;
    Ok(has_more)
}

pub fn framed(bytes: &[u8]) -> Vec<u8> {
    [&u32::try_from(bytes.len()).unwrap().to_be_bytes(), bytes].concat()
}

fn read_frame(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut size = [0; 4];
    stream.read_exact(&mut size)?;
    let mut frame = vec![0; u32::from_be_bytes(size) as usize];
    stream.read_exact(&mut frame).map(|()| frame)
}
