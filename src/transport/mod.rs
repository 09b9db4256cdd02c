//! Bounded input and output with no Kafka in it: TCP, TLS, HTTP and files.

pub mod files;
pub mod http;
pub mod proxy;
pub mod tcp;
mod timeouts;
pub mod tls;

pub use timeouts::Timeouts;
