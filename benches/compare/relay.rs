//! A TCP relay that delays what passes through it, as a distant network does.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::support::servers::Server;

/// Opening a connection takes one round trip too.
pub fn relay(listener: TcpListener, to: String, round_trip: impl Fn() -> Duration + Send + Sync + 'static) -> Server {
    Server::on(listener, move |client| {
        let round_trip = round_trip();
        std::thread::sleep(round_trip);
        let broker = TcpStream::connect(&to).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| carry(&client, &broker, round_trip / 2));
            carry(&broker, &client, round_trip / 2);
        });
    })
}

fn carry(mut from: &TcpStream, mut to: &TcpStream, delay: Duration) {
    let (sender, in_flight) = mpsc::channel::<(Instant, Vec<u8>)>();
    let _ = to.set_nodelay(true);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for (due, bytes) in in_flight {
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                let _ = to.write_all(&bytes);
            }
            let _ = to.shutdown(Shutdown::Both);
        });
        let mut buffer = vec![0; 64 << 10];
        while let Ok(size @ 1..) = from.read(&mut buffer) {
            sender.send((Instant::now() + delay, buffer[..size].to_vec())).unwrap();
        }
        drop(sender);
    });
}
