//! Loopback servers that are not Kafka.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use socket2::{Domain, Socket, Type};

/// Serves each connection on a thread of its own, until dropped.
pub struct Server {
    pub address: String,
    connections: Arc<AtomicUsize>,
    closed: Arc<AtomicUsize>,
    stopped: Arc<AtomicBool>,
}

impl Server {
    pub fn start(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> Self {
        Self::on(listener(), serve)
    }

    pub fn on(listener: TcpListener, serve: impl Fn(TcpStream) + Send + Sync + 'static) -> Self {
        let address = listener.local_addr().unwrap().to_string();
        let server = Self { address, connections: Arc::default(), closed: Arc::default(), stopped: Arc::default() };
        let (connections, stopped, serve) = (server.connections.clone(), server.stopped.clone(), Arc::new(serve));
        let closed = server.closed.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !stopped.load(Ordering::SeqCst)) {
                connections.fetch_add(1, Ordering::SeqCst);
                let (serve, closed) = (serve.clone(), closed.clone());
                std::thread::spawn(move || {
                    serve(stream);
                    closed.fetch_add(1, Ordering::SeqCst);
                });
            }
        });
        server
    }

    /// Accepts, and never answers.
    pub fn silent() -> Self {
        Self::start(|stream| hold(&stream))
    }

    /// Answers whatever it is sent with these bytes.
    pub fn answering(bytes: &'static [u8]) -> Self {
        Self::start(move |mut stream| {
            let _ = stream.read(&mut [0; 4096]).and_then(|_| stream.write_all(bytes));
            hold(&stream);
        })
    }

    pub fn open_connections(&self) -> usize {
        let closed = self.closed.load(Ordering::SeqCst);
        self.connections() - closed
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(&self.address);
    }
}

pub fn listener() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").unwrap()
}

/// Returns when the peer hangs up.
pub fn hold(mut stream: &TcpStream) {
    let _ = std::io::copy(&mut stream, &mut std::io::sink());
}

/// A port that refuses connections, and that nothing else can take while this lives.
pub struct ClosedPort {
    pub address: String,
    _bound: Socket,
}

impl ClosedPort {
    pub fn new() -> Self {
        Self::bind(Socket::new(Domain::IPV4, Type::STREAM, None).unwrap())
    }

    /// One that a server which is told of it may still listen on.
    pub fn shared() -> Self {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        socket.set_reuse_address(true).unwrap();
        Self::bind(socket)
    }

    fn bind(socket: Socket) -> Self {
        socket.bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
        Self { address: socket.local_addr().unwrap().as_socket().unwrap().to_string(), _bound: socket }
    }
}
