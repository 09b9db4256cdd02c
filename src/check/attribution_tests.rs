//! A seeded simulation of producers. `cargo test --lib attribution -- --nocapture` prints its rates.

use super::attribution::attribute;
use crate::model::{Attribution, KeyAnalysis, KeyHashes, Partitioner, Placement};

const PARTITION_COUNTS: [u32; 12] = [2, 3, 4, 6, 8, 12, 16, 24, 50, 64, 100, 200];
const SAMPLE_SIZES: [usize; 5] = [3, 10, 30, 100, 300];

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) % limit
    }

    /// Keys that count up, as real ones often do, or random ones.
    fn keys(&mut self, size: usize) -> Vec<KeyHashes> {
        let (first, is_sequence) = (self.below(1_000_000), self.below(2) == 0);
        let numbers = (0..size as u64).map(|index| if is_sequence { first + index } else { self.below(u64::MAX) });
        numbers.map(|number| KeyHashes::of(format!("order-{number}").as_bytes())).collect()
    }

    fn produce(&mut self, size: usize, partitioner: Partitioner, partitions: u32) -> Vec<Placement> {
        self.keys(size)
            .into_iter()
            .map(|key| Placement { key, partition: key.partition(partitioner, partitions) })
            .collect()
    }
}

/// Each count and size with each partitioner, twice.
fn cases() -> impl Iterator<Item = (u32, usize, Partitioner)> {
    let shapes = PARTITION_COUNTS.into_iter().flat_map(|count| SAMPLE_SIZES.map(|size| (count, size)));
    shapes.flat_map(|(count, size)| [Partitioner::ALL; 2].concat().into_iter().map(move |one| (count, size, one)))
}

/// Whether `partitioner=` would fail for this one.
fn fails(analysis: &KeyAnalysis, required: Partitioner) -> bool {
    matches!(&analysis.attribution, Attribution::Single { partitioner, rivals } if *partitioner != required && !rivals.contains(&required))
}

/// How many samples of each size had some result.
#[derive(Default)]
struct Tally([usize; 5]);

impl Tally {
    fn add(&mut self, size: usize, is_so: bool) {
        self.0[SAMPLE_SIZES.iter().position(|other| *other == size).unwrap()] += usize::from(is_so);
    }

    #[expect(clippy::print_stdout, reason = "the rates are what a simulation is for")]
    fn shown(self, title: &str) -> [usize; 5] {
        println!("{title}: {:?} of {} samples of {SAMPLE_SIZES:?} keys", self.0, cases().count() / SAMPLE_SIZES.len());
        self.0
    }
}

#[test]
fn a_single_producer_never_fails_and_a_wrong_one_is_found() {
    let mut random = Random(1);
    let mut missed = Tally::default();
    for (partitions, size, partitioner) in cases() {
        let analysis = attribute(random.produce(size, partitioner, partitions), partitions);
        assert!(matches!(analysis.attribution, Attribution::Single { .. } | Attribution::TooFewKeys), "{analysis:?}");
        assert!(!fails(&analysis, partitioner) && analysis.earlier_counts.is_empty(), "{analysis:?}");
        let other = if partitioner == Partitioner::Murmur2 { Partitioner::Crc32 } else { Partitioner::Murmur2 };
        missed.add(size, !fails(&analysis, other));
    }
    assert_eq!(missed.shown("a wrong partitioner passes")[3..], [0, 0]);
}

#[test]
fn a_grown_topic_never_fails_and_is_not_mixed() {
    let mut random = Random(2);
    let mut missed = Tally::default();
    for (partitions, size, partitioner) in cases() {
        let earlier = 1 + random.below(u64::from(partitions) - 1) as u32;
        let old = 1 + random.below(size as u64 - 1) as usize;
        let keys =
            [random.produce(old, partitioner, earlier), random.produce(size - old, partitioner, partitions)].concat();
        let analysis = attribute(keys, partitions);
        assert!(!fails(&analysis, partitioner), "{earlier} to {partitions}: {analysis:?}");
        assert!(!matches!(analysis.attribution, Attribution::Mixed { .. }), "{earlier} to {partitions}: {analysis:?}");
        missed.add(size, !analysis.earlier_counts.contains(&earlier));
    }
    assert!(missed.shown("a growth is not seen")[4] <= 12);
}

#[test]
fn a_mixture_of_two_is_found_and_never_fails_either() {
    let mut random = Random(3);
    let (mut missed, mut failed) = (Tally::default(), Tally::default());
    for (partitions, size, partitioner) in cases() {
        let other = if partitioner == Partitioner::Murmur2 { Partitioner::Crc32 } else { Partitioner::Murmur2 };
        let keys =
            [random.produce(size / 2, partitioner, partitions), random.produce(size / 2, other, partitions)].concat();
        let analysis = attribute(keys, partitions);
        missed.add(size, !matches!(analysis.attribution, Attribution::Mixed { .. }));
        failed.add(size, fails(&analysis, partitioner) || fails(&analysis, other));
    }
    assert_eq!(failed.shown("an even mixture fails one of its partitioners"), [0; 5]);
    assert!(missed.shown("an even mixture is not seen")[4] <= 6);
}

#[test]
fn chance_gives_no_partitioner() {
    let mut random = Random(4);
    for (partitions, size, _) in cases() {
        let keys = random.keys(size);
        let keys = keys.into_iter().map(|key| Placement { key, partition: random.below(partitions.into()) as u32 });
        let analysis = attribute(keys.collect(), partitions);
        assert!(matches!(analysis.attribution, Attribution::Unknown | Attribution::TooFewKeys), "{analysis:?}");
        assert!(size < 100 || analysis.attribution == Attribution::Unknown);
    }
}

#[test]
fn one_key_many_times_is_no_evidence_and_a_split_key_counts_once() {
    let key = KeyHashes::of(b"hot");
    let placed = |partition| vec![Placement { key, partition }; 200];
    let analysis = attribute(placed(key.partition(Partitioner::Crc32, 12)), 12);
    assert_eq!((analysis.attribution, analysis.records, analysis.keys), (Attribution::TooFewKeys, 200, 1));
    assert_eq!(attribute([placed(0), placed(1), placed(2)].concat(), 12).split_keys, 1);
}

#[test]
fn a_few_strays_are_no_mixture() {
    let mut random = Random(5);
    let keys = [random.produce(1000, Partitioner::Murmur2, 100), random.produce(5, Partitioner::Crc32, 100)].concat();
    let analysis = attribute(keys, 100);
    assert_eq!((analysis.attribution.name(), analysis.strays), (Some("murmur2"), 5));
}
