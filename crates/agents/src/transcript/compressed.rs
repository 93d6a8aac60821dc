//! A Zstandard file, read by ranges as if it were not compressed. Nothing of it is written to disk.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;
use std::path::Path;

use handover_sys::files;
use ruzstd::decoding::errors::FrameDecoderError;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// The ending of such a file's name.
pub(super) const ENDING: &str = ".zst";
/// The decoder holds this much. Codex needs 2 MiB, and `zstd -19` needs 8.
const LARGEST_WINDOW: u64 = 16 << 20;
/// A file may expand to this many bytes, and [`LARGEST_RATIO`] more for each of its own. Real ones expand less than
/// thirtyfold.
const ALWAYS_ALLOWED: u64 = 1 << 30;
const LARGEST_RATIO: u64 = 50;
/// An empty last block, and room for a checksum.
const END_OF_FRAME: &[u8] = &[1, 0, 0, 0, 0, 0, 0];

pub(super) fn is_compressed(path: &Path) -> bool {
    files::name(path).ends_with(ENDING)
}

/// Reading is cheap for a range that starts no earlier than the one before it. Any other starts over.
pub(super) struct Compressed {
    frames: Frames,
    first_block: Vec<u8>,
    /// The range that was read last.
    held: Vec<u8>,
    held_from: u64,
}

impl Compressed {
    pub(super) fn new(file: File) -> io::Result<Self> {
        let mut frames = Frames { source: BufReader::new(file), decoder: decoder() };
        let first_block = frames.first_block().map_err(damaged)?;
        let mut compressed = Self { frames, first_block, held: Vec::new(), held_from: 0 };
        compressed.start_over()?;
        Ok(compressed)
    }

    /// Its expanded length. A file that expands beyond reason is an error.
    pub(super) fn measure(&mut self) -> io::Result<u64> {
        let size = self.frames.source.get_ref().metadata()?.len();
        let allowed = ALWAYS_ALLOWED.saturating_add(size.saturating_mul(LARGEST_RATIO));
        self.length_under(allowed)?.ok_or_else(|| {
            let message = format!("its {size} bytes expand to over {} MiB, which no session does", allowed >> 20);
            io::Error::new(io::ErrorKind::FileTooLarge, message)
        })
    }

    /// Its expanded length, if that is less than `limit`.
    pub(super) fn length_under(&mut self, limit: u64) -> io::Result<Option<u64>> {
        self.start_over()?;
        self.held_from = self.skip(limit)?;
        Ok(Some(self.held_from).filter(|&length| length < limit))
    }

    /// Fills `buffer` with as much of `range` as there is.
    pub(super) fn read(&mut self, range: Range<u64>, buffer: &mut Vec<u8>) -> io::Result<()> {
        buffer.clear();
        if let Some(bytes) = self.first_block.get(range.start as usize..range.end as usize) {
            buffer.extend_from_slice(bytes);
            return Ok(());
        }
        if range.start < self.held_from {
            self.start_over()?;
        }
        let (ahead, held) = (range.start - self.held_from, self.held.len() as u64);
        self.held.drain(..ahead.min(held) as usize);
        self.skip(ahead.saturating_sub(held))?;
        self.held_from = range.start;

        let wanted = range.end - range.start;
        (&mut self.frames).take(wanted.saturating_sub(self.held.len() as u64)).read_to_end(&mut self.held)?;
        buffer.extend_from_slice(&self.held[..self.held.len().min(wanted as usize)]);
        Ok(())
    }

    fn skip(&mut self, bytes: u64) -> io::Result<u64> {
        io::copy(&mut (&mut self.frames).take(bytes), &mut io::sink())
    }

    fn start_over(&mut self) -> io::Result<()> {
        (self.frames.decoder, self.held, self.held_from) = (decoder(), Vec::new(), 0);
        self.frames.source.rewind()
    }
}

fn decoder() -> FrameDecoder {
    let mut decoder = FrameDecoder::new();
    decoder.set_max_window_size(LARGEST_WINDOW);
    decoder
}

/// The library's own reader stops after the first frame, and would lose what was appended.
struct Frames {
    source: BufReader<File>,
    decoder: FrameDecoder,
}

impl Frames {
    /// The decoder holds back a whole window until its frame ends. Ending that early spares a look at the start of a
    /// file from unpacking megabytes.
    fn first_block(&mut self) -> Result<Vec<u8>, FrameDecoderError> {
        self.decoder.reset(&mut self.source)?;
        if !self.decoder.decode_blocks(&mut self.source, BlockDecodingStrategy::UptoBlocks(1))? {
            self.decoder.decode_blocks(END_OF_FRAME, BlockDecodingStrategy::All)?;
        }
        Ok(self.decoder.collect().unwrap_or_default())
    }
}

fn damaged(error: FrameDecoderError) -> io::Error {
    io::Error::other(format!("it does not unpack as Zstandard: {error}"))
}

impl Read for Frames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 {
            if !self.decoder.is_finished() {
                self.decoder.decode_blocks(&mut self.source, BlockDecodingStrategy::UptoBlocks(1)).map_err(damaged)?;
            } else if self.source.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.decoder.reset(&mut self.source).map_err(damaged)?;
            }
        }
        self.decoder.read(buffer)
    }
}
