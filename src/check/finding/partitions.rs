//! The partitions that a finding is about.

use std::fmt;

/// Some of a topic's partitions, in order.
#[derive(Clone, Debug)]
pub struct Partitions {
    pub numbers: Vec<i32>,
    pub out_of: usize,
}

/// "partition 3", "partitions 0-2, 7", "all 12 partitions": short however many there are.
impl fmt::Display for Partitions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_RUNS: usize = 6;
        match self.numbers.as_slice() {
            [] => return f.write_str("its partitions"),
            [only] => return write!(f, "partition {only}"),
            all if all.len() == self.out_of => return write!(f, "all {} partitions", all.len()),
            _ => f.write_str("partitions")?,
        }
        let mut shown = 0;
        for run in self.numbers.chunk_by(|a, b| a + 1 == *b).take(MAX_RUNS) {
            write!(f, "{} {}", if shown == 0 { "" } else { "," }, run[0])?;
            if let [_, .., last] = run {
                write!(f, "-{last}")?;
            }
            shown += run.len();
        }
        match self.numbers.len() - shown {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

#[test]
fn many_partitions_are_one_short_phrase() {
    let phrase = |numbers: Vec<i32>| Partitions { numbers, out_of: 100 }.to_string();
    assert_eq!(phrase(vec![3]), "partition 3");
    assert_eq!(phrase(vec![0, 1, 2, 7]), "partitions 0-2, 7");
    assert_eq!(phrase((0..100).collect()), "all 100 partitions");
    assert_eq!(phrase((0..100).step_by(2).collect()), "partitions 0, 2, 4, 6, 8, 10 and 44 more");
}
