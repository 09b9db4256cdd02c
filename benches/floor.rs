//! The least that any tool must do: a process, one connection, ApiVersions, Metadata and DescribeConfigs.
//! It reads each reply and judges nothing. Usage: `floor HOST:PORT TOPIC...`

use std::io::{self, Read, Write};
use std::net::TcpStream;

fn text(text: &str) -> Vec<u8> {
    [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat()
}

fn call(stream: &mut TcpStream, key: u8, version: u8, body: &[u8]) -> io::Result<()> {
    let frame = [&[0, key, 0, version, 0, 0, 0, 1], &text("floor")[..], body].concat();
    stream.write_all(&[&(frame.len() as u32).to_be_bytes(), &frame[..]].concat())?;
    let mut size = [0; 4];
    stream.read_exact(&mut size)?;
    stream.read_exact(&mut vec![0; u32::from_be_bytes(size) as usize])
}

fn main() -> io::Result<()> {
    const TOPIC_RESOURCE: [u8; 1] = [2];
    const NO: [u8; 1] = [0];
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (address, topics) = arguments.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let for_each = |item: &dyn Fn(&str) -> Vec<u8>| {
        let items = topics.iter().flat_map(|topic| item(topic));
        // The flag turns off auto-creation in the one request, and synonyms in the other.
        (topics.len() as u32).to_be_bytes().into_iter().chain(items).chain(NO).collect::<Vec<_>>()
    };
    let resource =
        |topic: &str| [&TOPIC_RESOURCE, &text(topic)[..], &[0, 0, 0, 1], &text("min.insync.replicas")].concat();

    let mut stream = TcpStream::connect(address)?;
    stream.set_nodelay(true)?;
    call(&mut stream, 18, 0, &[])?;
    call(&mut stream, 3, 7, &for_each(&text))?;
    call(&mut stream, 32, 1, &for_each(&resource))
}
