//! Reads the keys out of the records in a Fetch reply. Keys and values are user data, and never leave this module.

pub mod batch;
mod compression;
mod newest;
#[cfg(test)]
mod tests;

pub use newest::NewestKeys;
