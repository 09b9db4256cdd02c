//! The ways in which Kafka's clients choose a partition for a key.

use std::fmt;

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub enum Partitioner {
    Murmur2,
    Crc32,
    Fnv1a,
    Fnv1aMasked,
    KafkaJsLegacy,
}

impl Partitioner {
    pub const ALL: [Self; 5] = [Self::Murmur2, Self::Crc32, Self::Fnv1a, Self::Fnv1aMasked, Self::KafkaJsLegacy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Murmur2 => "murmur2",
            Self::Crc32 => "crc32",
            Self::Fnv1a => "fnv1a",
            Self::Fnv1aMasked => "fnv1a-masked",
            Self::KafkaJsLegacy => "kafkajs-legacy",
        }
    }

    /// Takes its own name, or that of the client which is known for it.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "java" => Some(Self::Murmur2),
            "librdkafka" => Some(Self::Crc32),
            "sarama" => Some(Self::Fnv1a),
            _ => Self::ALL.into_iter().find(|partitioner| partitioner.name() == name),
        }
    }

    /// The number whose remainder is the partition.
    fn hash(self, key: &[u8]) -> u32 {
        const WITHOUT_SIGN: u32 = 0x7fff_ffff;
        match self {
            Self::Murmur2 => murmur2(key, key.len() / 4, multiply_exactly) & WITHOUT_SIGN,
            Self::Crc32 => crc32fast::hash(key),
            Self::Fnv1a => fnv1a(key).cast_signed().unsigned_abs(),
            Self::Fnv1aMasked => fnv1a(key) & WITHOUT_SIGN,
            // It also takes a last, incomplete word as a whole one.
            Self::KafkaJsLegacy => murmur2(key, key.len().div_ceil(4), multiply_as_doubles) & WITHOUT_SIGN,
        }
    }
}

impl fmt::Display for Partitioner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Each partitioner's hash of one key. It stands in for the key, which is user data and is never kept.
///
/// It has no `Debug`, since a short key could be worked out from it.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub struct KeyHashes([u32; 5]);

impl KeyHashes {
    pub fn of(key: &[u8]) -> Self {
        Self(Partitioner::ALL.map(|partitioner| partitioner.hash(key)))
    }

    pub fn partition(&self, partitioner: Partitioner, partitions: u32) -> u32 {
        self.0[partitioner as usize] % partitions
    }
}

const MURMUR2_FACTOR: u32 = 0x5bd1_e995;

fn multiply_exactly(value: u32) -> u32 {
    value.wrapping_mul(MURMUR2_FACTOR)
}

/// As JavaScript's `*` does, which rounds the product to 53 bits.
fn multiply_as_doubles(value: u32) -> u32 {
    (f64::from(value.cast_signed()) * f64::from(MURMUR2_FACTOR)) as i64 as u32
}

/// MurmurHash2 with Kafka's seed. `words` is how many groups of four bytes go through the main loop.
fn murmur2(key: &[u8], words: usize, multiply: fn(u32) -> u32) -> u32 {
    let little_endian = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, byte| word << 8 | u32::from(*byte));
    let mut hash = 0x9747_b28c ^ key.len() as u32;
    for bytes in key.chunks(4).take(words) {
        let word = multiply(little_endian(bytes));
        hash = multiply(hash) ^ multiply(word ^ (word >> 24));
    }
    let tail = key.chunks_exact(4).remainder();
    if !tail.is_empty() {
        hash = multiply(hash ^ little_endian(tail));
    }
    hash = multiply(hash ^ (hash >> 13));
    hash ^ (hash >> 15)
}

fn fnv1a(key: &[u8]) -> u32 {
    key.iter().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193))
}

#[test]
fn each_partitioner_agrees_with_its_library() {
    for (key, partitions) in [
        ("a", [496, 137, 38, 658, 821]),
        ("abc", [370, 34, 448, 448, 987]),
        ("abcd", [735, 308, 33, 663, 873]),
        ("customer:1001", [356, 358, 949, 756, 550]),
        ("заказ-7", [621, 680, 84, 612, 415]),
    ] {
        let hashes = KeyHashes::of(key.as_bytes());
        assert_eq!(Partitioner::ALL.map(|partitioner| hashes.partition(partitioner, 1009)), partitions, "{key}");
    }
}
