//! A mock HTTP service on loopback, for tokens and AWS credentials.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, Mutex};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::secured::made;
use super::servers::Server;

pub struct Web {
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
    _server: Server,
}

/// Gets the request as text, and how many came before it. Gives a status and a body.
pub trait Answer: Fn(&str, usize) -> (u16, String) + Send + Sync + 'static {}

impl<T: Fn(&str, usize) -> (u16, String) + Send + Sync + 'static> Answer for T {}

impl Web {
    pub fn http(answer: impl Answer) -> Self {
        Self::start(None, answer)
    }

    /// With a certificate from the tests' CA.
    pub fn https(answer: impl Answer) -> Self {
        let chain = CertificateDer::pem_file_iter(made("broker.pem")).unwrap().map(Result::unwrap).collect();
        let key = PrivateKeyDer::from_pem_file(made("broker.key")).unwrap();
        #[allow(deprecated, reason = "the tests use the gate's own provider")]
        let config = ServerConfig::builder().with_no_client_auth().with_single_cert(chain, key).unwrap();
        Self::start(Some(config.into()), answer)
    }

    fn start(tls: Option<Arc<ServerConfig>>, answer: impl Answer) -> Self {
        let (requests, scheme) = (Arc::<Mutex<Vec<String>>>::default(), if tls.is_some() { "https" } else { "http" });
        let seen = requests.clone();
        let server = Server::start(move |socket| {
            let _ = match tls.clone() {
                Some(config) => serve(StreamOwned::new(ServerConnection::new(config).unwrap(), socket), &seen, &answer),
                None => serve(socket, &seen, &answer),
            };
        });
        Self { url: format!("{scheme}://{}", server.address), requests, _server: server }
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn serve(stream: impl Read + Write, seen: &Mutex<Vec<String>>, answer: &impl Answer) -> io::Result<()> {
    let (mut stream, mut request) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut request)? > 2 {}
    if request.is_empty() {
        return Ok(());
    }
    let size = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap_or(0);
    stream.by_ref().take(size).read_to_string(&mut request)?;
    let earlier = {
        let mut seen = seen.lock().unwrap();
        seen.push(request.clone());
        seen.len() - 1
    };
    let (status, body) = answer(&request, earlier);
    write!(stream.get_mut(), "HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n{body}", body.len())?;
    stream.get_mut().flush()
}
