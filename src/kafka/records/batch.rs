//! Record batches of format 2.
//!
//! kafka-protocol's own decoder allocates whatever count a batch claims, and holds every value. This one streams,
//! so its memory is that of one key.

use std::io::{self, BufRead, BufReader, Read};

use bytes::Buf;

use super::compression::{decompressor, error_of};
use crate::model::BatchError;

/// The base offset and the length, which does not count these two.
const PREFIX_SIZE: usize = 12;
const HEADER_SIZE: usize = 61;
const MAGIC_AT: usize = 16;
const CODEC_BITS: i16 = 0b111;
const CONTROL_BIT: i16 = 1 << 5;
const MAX_KEY_MIB: usize = 1;
pub const MAX_DECOMPRESSED_MIB: usize = 64;

pub struct Batch<'a> {
    base_offset: i64,
    /// The offset after its last one. Compaction may have removed records up to it.
    pub next_offset: i64,
    attributes: i16,
    count: i32,
    records: &'a [u8],
}

impl<'a> Batch<'a> {
    /// Takes the first batch off `bytes`. `None` at the end, where a broker may cut the last batch short.
    pub fn take(bytes: &mut &'a [u8]) -> Result<Option<Self>, BatchError> {
        let Some(&magic) = bytes.get(MAGIC_AT) else { return Ok(None) };
        let mut prefix = *bytes;
        let base_offset = prefix.get_i64();
        let length = usize::try_from(prefix.get_i32()).map_err(|_| BatchError::Damaged)?;
        let Some(whole) = bytes.split_off(..PREFIX_SIZE + length) else { return Ok(None) };
        if magic < 2 {
            return Err(BatchError::OldFormat);
        }
        if magic > 2 || whole.len() < HEADER_SIZE {
            return Err(BatchError::Damaged);
        }
        let mut rest = &whole[MAGIC_AT + 1..];
        if rest.get_u32() != crc32c::crc32c(rest) {
            return Err(BatchError::Damaged);
        }
        let attributes = rest.get_i16();
        let last_offset_delta = u32::try_from(rest.get_i32()).map_err(|_| BatchError::Damaged)?;
        let next_offset = base_offset.checked_add(i64::from(last_offset_delta) + 1).ok_or(BatchError::Damaged)?;
        // Two timestamps, the producer's id and epoch, and the base sequence.
        rest.advance(8 + 8 + 8 + 2 + 4);
        let count = rest.get_i32();
        Ok(Some(Self { base_offset, next_offset, attributes, count, records: rest }))
    }

    /// Calls `on_record` with the offset and the key of each record. A null key is given as an empty one.
    /// A control batch has no record for it. Returns the decompressed size.
    pub fn read(&self, mut on_record: impl FnMut(i64, &[u8])) -> Result<usize, BatchError> {
        if self.attributes & CONTROL_BIT != 0 || self.count == 0 {
            return Ok(self.records.len());
        }
        let mut stream = BufReader::new(decompressor(self.attributes & CODEC_BITS, self.records)?);
        let mut key = Vec::new();
        let mut size = 0;
        for _ in 0..self.count {
            let length = length(&mut stream)?.ok_or(BatchError::Damaged)?;
            size += length;
            if size > MAX_DECOMPRESSED_MIB << 20 {
                return Err(BatchError::TooLargeDecompressed(MAX_DECOMPRESSED_MIB));
            }
            let offset_delta = read_record(stream.by_ref().take(length as u64), &mut key)?;
            on_record(self.base_offset.saturating_add(offset_delta), &key);
        }
        // A codec works ahead of its reader, so bytes behind the last record would be work that no limit counts.
        if !stream.fill_buf().map_err(error_of)?.is_empty() {
            return Err(BatchError::Damaged);
        }
        Ok(size)
    }
}

/// Reads the record's key into `key`, passes over the rest, and returns its offset within the batch.
fn read_record(mut record: io::Take<impl BufRead>, key: &mut Vec<u8>) -> Result<i64, BatchError> {
    let _attributes = byte(&mut record)?;
    let _timestamp_delta = varint(&mut record)?;
    let offset_delta = varint(&mut record)?;
    let key_length = length(&mut record)?.unwrap_or(0);
    if key_length > MAX_KEY_MIB << 20 {
        return Err(BatchError::KeyTooLarge(MAX_KEY_MIB));
    }
    key.resize(key_length, 0);
    record.read_exact(key).map_err(error_of)?;
    while record.limit() > 0 {
        let available = record.fill_buf().map_err(error_of)?.len();
        if available == 0 {
            return Err(BatchError::Damaged);
        }
        record.consume(available);
    }
    Ok(offset_delta)
}

/// `None` for null.
fn length(stream: &mut impl Read) -> Result<Option<usize>, BatchError> {
    match i32::try_from(varint(stream)?) {
        Ok(-1) => Ok(None),
        Ok(length @ 0..) => Ok(Some(length as usize)),
        _ => Err(BatchError::Damaged),
    }
}

/// A signed number in zigzag encoding.
fn varint(stream: &mut impl Read) -> Result<i64, BatchError> {
    let mut zigzag = 0_u64;
    for shift in (0..64).step_by(7) {
        let byte = byte(stream)?;
        zigzag |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok((zigzag >> 1).cast_signed() ^ -(zigzag & 1).cast_signed());
        }
    }
    Err(BatchError::Damaged)
}

fn byte(stream: &mut impl Read) -> Result<u8, BatchError> {
    let mut byte = [0];
    stream.read_exact(&mut byte).map_err(error_of)?;
    Ok(byte[0])
}
