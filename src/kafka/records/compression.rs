//! Kafka's four codecs, each as a stream whose memory is bounded.

use std::io::{self, Cursor, Read};

use bytes::Buf;
use ruzstd::decoding::StreamingDecoder;
use ruzstd::decoding::errors::FrameDecoderError;

use crate::model::BatchError;

/// The most that a codec may hold at once: zstd's window, or one block of Snappy. An LZ4 block is 4 MiB at most.
const MAX_BUFFER_MIB: usize = 8;
const BUFFER_TOO_LARGE: BatchError = BatchError::TooLargeDecompressed(MAX_BUFFER_MIB);
/// Java's clients write Snappy in blocks, behind this mark and two version numbers. librdkafka writes one bare block.
const SNAPPY_MARK: &[u8] = b"\x82SNAPPY\0";

pub fn decompressor(codec: i16, bytes: &[u8]) -> Result<Box<dyn Read + '_>, BatchError> {
    match codec {
        0 => Ok(Box::new(bytes)),
        1 => Ok(Box::new(flate2::bufread::MultiGzDecoder::new(bytes))),
        2 => match bytes.strip_prefix(SNAPPY_MARK) {
            Some(rest) => {
                let rest = rest.get(8..).ok_or(BatchError::Damaged)?;
                Ok(Box::new(SnappyBlocks { rest, block: Cursor::default() }))
            }
            None => Ok(Box::new(Cursor::new(snappy_block(bytes)?))),
        },
        3 => Ok(Box::new(lz4_flex::frame::FrameDecoder::new(bytes))),
        4 => match StreamingDecoder::new_with_max_window_size(bytes, (MAX_BUFFER_MIB as u64) << 20) {
            Ok(decoder) => Ok(Box::new(decoder)),
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => Err(BUFFER_TOO_LARGE),
            Err(_) => Err(BatchError::Damaged),
        },
        _ => Err(BatchError::UnknownCodec),
    }
}

/// What an error from a decompressor's stream means.
pub fn error_of(error: io::Error) -> BatchError {
    error.downcast().unwrap_or(BatchError::Damaged)
}

fn snappy_block(bytes: &[u8]) -> Result<Vec<u8>, BatchError> {
    if snap::raw::decompress_len(bytes).map_err(|_| BatchError::Damaged)? > MAX_BUFFER_MIB << 20 {
        return Err(BUFFER_TOO_LARGE);
    }
    snap::raw::Decoder::new().decompress_vec(bytes).map_err(|_| BatchError::Damaged)
}

struct SnappyBlocks<'a> {
    /// The blocks that are still compressed, each behind its length.
    rest: &'a [u8],
    block: Cursor<Vec<u8>>,
}

impl SnappyBlocks<'_> {
    fn next_block(&mut self) -> Result<Vec<u8>, BatchError> {
        let length = self.rest.try_get_u32().map_err(|_| BatchError::Damaged)?;
        snappy_block(self.rest.split_off(..length as usize).ok_or(BatchError::Damaged)?)
    }
}

impl Read for SnappyBlocks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.block.has_remaining() && !self.rest.is_empty() {
            // Frees the last block before the next is allocated.
            self.block = Cursor::default();
            self.block = Cursor::new(self.next_block().map_err(io::Error::other)?);
        }
        self.block.read(buffer)
    }
}
