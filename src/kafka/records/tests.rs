//! Batches that no real producer writes. Those of real ones are tested on real brokers.

use std::io::Write;

use super::NewestKeys;
use super::batch::Batch;
use crate::kafka::fuzzing::sealed_batch;
use crate::model::{BatchError, KeyHashes};

fn varint(number: i64) -> Vec<u8> {
    let mut zigzag = ((number << 1) ^ (number >> 63)).cast_unsigned();
    let mut bytes = Vec::new();
    while zigzag >= 0x80 {
        bytes.push(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    bytes.push(zigzag as u8);
    bytes
}

/// A tombstone.
fn record(offset_delta: i64, key: &str) -> Vec<u8> {
    let body =
        [&[0, 0][..], &varint(offset_delta), &varint(key.len() as i64), key.as_bytes(), &varint(-1), &[0]].concat();
    [varint(body.len() as i64), body].concat()
}

fn keys_of(batch: &[u8]) -> Result<Vec<String>, BatchError> {
    let mut keys = Vec::new();
    if let Some(batch) = Batch::take(&mut &batch[..])? {
        batch.read(|_, key| keys.push(String::from_utf8_lossy(key).into_owned()))?;
    }
    Ok(keys)
}

#[test]
fn damage_is_an_error_and_a_cut_is_the_end() {
    let records = [record(0, "a"), record(1, "b")].concat();
    let whole = sealed_batch(0, 0, 2, &records);
    assert_eq!(keys_of(&whole).unwrap(), ["a", "b"]);
    for length in 0..whole.len() {
        assert_eq!(keys_of(&whole[..length]), Ok(Vec::new()));
    }
    for at in 17..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 1;
        assert_eq!(keys_of(&flipped), Err(BatchError::Damaged));
    }
    assert_eq!(keys_of(&sealed_batch(0, 0, i32::MAX, &records)), Err(BatchError::Damaged));
    assert_eq!(keys_of(&sealed_batch(0, 0, 1, &records)), Err(BatchError::Damaged));
    assert_eq!(keys_of(&sealed_batch(0, 0, -1, &records)), Err(BatchError::Damaged));
    assert_eq!(keys_of(&sealed_batch(0, 5, 2, &records)), Err(BatchError::UnknownCodec));
    assert_eq!(keys_of(&sealed_batch(0, 1 << 5, 2, &records)), Ok(Vec::new()));
}

#[test]
fn a_stated_size_past_a_limit_is_refused_before_it_is_decompressed() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&varint(1 << 30)).unwrap();
    let snappy_of_a_gigabyte = b"\x80\x80\x80\x80\x04".to_vec();
    let zstd_with_a_wide_window = b"\x28\xb5\x2f\xfd\x00\x88\x01\x00\x00".to_vec();
    for (codec, bytes, limit) in
        [(1, gzip.finish().unwrap(), 64), (2, snappy_of_a_gigabyte, 8), (4, zstd_with_a_wide_window, 8)]
    {
        assert_eq!(keys_of(&sealed_batch(0, codec, 1, &bytes)), Err(BatchError::TooLargeDecompressed(limit)));
    }
}

#[test]
fn a_log_with_gaps_is_read_further_back_and_the_newest_are_kept() {
    let offsets: Vec<i64> = (0..30).chain([990]).collect();
    let mut newest = NewestKeys::new(0..1000, 10);
    while let Some(asked) = newest.next_offset() {
        let later = offsets.iter().filter(|offset| **offset >= asked).take(4);
        let bytes: Vec<_> =
            later.flat_map(|offset| sealed_batch(*offset, 0, 1, &record(0, &offset.to_string()))).collect();
        newest.add(&bytes, true).unwrap();
    }
    let expected = [990].into_iter().chain(21..30).map(|offset: i64| KeyHashes::of(offset.to_string().as_bytes()));
    assert!(newest.into_keys().eq(expected));
}

#[test]
fn a_reply_of_very_many_batches_is_read_in_parts() {
    let bytes: Vec<_> = (0..300).flat_map(|offset| sealed_batch(offset, 0, 1, &record(0, "a"))).collect();
    let mut newest = NewestKeys::new(0..300, 300);
    newest.add(&bytes, true).unwrap();
    assert_eq!(newest.next_offset(), Some(256));
}
