//! Only in builds for tests and for cargo-fuzz.

pub mod fuzzing;
#[cfg(test)]
pub mod seeded;
