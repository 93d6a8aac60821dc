//! A Zstandard file, read by ranges as if it were not compressed. Nothing of it is written to disk.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::Range;

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// The ending of such a file's name.
pub(super) const ENDING: &str = ".zst";
/// The decoder holds this much. Codex needs 2 MiB, and `zstd -19` needs 8.
const LARGEST_WINDOW: u64 = 16 << 20;
/// A file may expand to this many bytes, and [`LARGEST_RATIO`] more for each of its own. Real ones expand less than
/// thirtyfold.
const ALWAYS_ALLOWED: u64 = 1 << 30;
const LARGEST_RATIO: u64 = 50;

/// Reading is cheap for a range that starts no earlier than the one before it. Any other starts over.
pub(super) struct Compressed {
    frames: Frames,
    /// The range that was read last.
    held: Vec<u8>,
    held_from: u64,
}

impl Compressed {
    pub(super) fn new(file: File) -> Self {
        Self { frames: Frames { source: BufReader::new(file), decoder: decoder() }, held: Vec::new(), held_from: 0 }
    }

    /// Its expanded length. A file that expands beyond reason, or is damaged, is an error.
    pub(super) fn measure(&mut self) -> io::Result<u64> {
        let size = self.frames.source.get_ref().metadata()?.len();
        let allowed = ALWAYS_ALLOWED.saturating_add(size.saturating_mul(LARGEST_RATIO));
        self.start_over()?;
        self.held_from = self.skip(allowed)?;
        if self.held_from == allowed {
            let message = format!("its {size} bytes expand to over {} MiB, which no session does", allowed >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(self.held_from)
    }

    /// Fills `buffer` with as much of `range` as there is.
    pub(super) fn read(&mut self, range: Range<u64>, buffer: &mut Vec<u8>) -> io::Result<()> {
        if range.start < self.held_from {
            self.start_over()?;
        }
        let (ahead, held) = (range.start - self.held_from, self.held.len() as u64);
        self.held.drain(..ahead.min(held) as usize);
        self.skip(ahead.saturating_sub(held))?;
        self.held_from = range.start;

        let wanted = range.end - range.start;
        (&mut self.frames).take(wanted.saturating_sub(self.held.len() as u64)).read_to_end(&mut self.held)?;
        buffer.clear();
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

impl Read for Frames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |error| io::Error::other(format!("it does not unpack as Zstandard: {error}"));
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
