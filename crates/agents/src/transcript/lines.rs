//! The lines of a JSON Lines file, from either end, in bounded memory.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::ops::{ControlFlow, Range};
use std::os::unix::fs::FileExt;
use std::path::Path;

use memchr::{memchr, memrchr};

use super::compressed::{Compressed, is_compressed};
use super::shortener::{LONGEST_LINE, Shortener};

/// The first read. Each later one doubles, so that a look at one end of a file stays cheap.
const FIRST_WINDOW: u64 = 16 << 10;
/// How far a compressed file is unpacked for a look at its start.
const COMPRESSED_START: u64 = 16 << 20;

type Visit<'a, T> = &'a mut dyn FnMut(&[u8], Range<u64>) -> ControlFlow<T>;

/// A file as it was when opened: the agent may go on appending to it.
pub(crate) struct Lines {
    source: Source,
    pub(crate) len: u64,
}

enum Source {
    Plain(File),
    Compressed(Box<RefCell<Compressed>>),
}

impl Lines {
    /// A compressed file is unpacked once here, to learn its length.
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let mut lines = Self::open_start(path)?;
        if let Source::Compressed(file) = &mut lines.source {
            lines.len = file.get_mut().measure()?;
        }
        Ok(lines)
    }

    /// For a look at the end. In a compressed file that takes unpacking all of it, so there is none for a large one.
    pub(crate) fn open_end(path: &Path) -> Option<Self> {
        if is_compressed(path) && path.metadata().ok()?.len() > FIRST_WINDOW {
            return None;
        }
        let mut lines = Self::open_start(path).ok()?;
        if let Source::Compressed(file) = &mut lines.source {
            lines.len = file.get_mut().length_under(LONGEST_LINE).ok()??;
        }
        Some(lines)
    }

    /// For reading [forward](Self::forward) alone, and not far.
    pub(crate) fn open_start(path: &Path) -> io::Result<Self> {
        // Opening a FIFO would wait for a writer.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let file = File::open(path)?;
        if is_compressed(path) {
            return Ok(Self {
                len: COMPRESSED_START,
                source: Source::Compressed(Box::new(Compressed::new(file)?.into())),
            });
        }
        Ok(Self { len: file.metadata()?.len(), source: Source::Plain(file) })
    }

    /// Visits each line within `range` and its place in the file, until `visit` breaks.
    pub(crate) fn forward<T>(&self, range: Range<u64>, visit: Visit<'_, T>) -> io::Result<Option<T>> {
        let (mut start, mut end) = (range.start, range.end.min(self.len));
        let (mut buffer, mut window) = (Vec::new(), FIRST_WINDOW);
        while start < end {
            let stop = end.min(start + window);
            self.read(start..stop, &mut buffer)?;
            let reached = start + buffer.len() as u64;
            if reached < stop {
                end = reached;
            }
            let whole = if reached == end { buffer.len() } else { memrchr(b'\n', &buffer).map_or(0, |at| at + 1) };
            let mut rest = &buffer[..whole];
            while !rest.is_empty() {
                let (line, after) = rest.split_at(memchr(b'\n', rest).map_or(rest.len(), |at| at + 1));
                let place = start..start + line.len() as u64;
                (start, rest) = (place.end, after);
                if let ControlFlow::Break(found) = visit(line, place) {
                    return Ok(Some(found));
                }
            }
            if whole == 0 && window == LONGEST_LINE && start < end {
                let (line, place) = self.shortened(start..end)?;
                start = place.end;
                if let ControlFlow::Break(found) = visit(&line, place) {
                    return Ok(Some(found));
                }
            }
            window = LONGEST_LINE.min(window * 2);
        }
        Ok(None)
    }

    /// Like [`Self::forward`], from the last line to the first.
    pub(crate) fn backward<T>(&self, range: Range<u64>, visit: Visit<'_, T>) -> io::Result<Option<T>> {
        let (start, mut end) = (range.start, range.end.min(self.len));
        let (mut buffer, mut window) = (Vec::new(), FIRST_WINDOW);
        while start < end {
            let from = start.max(end.saturating_sub(window));
            self.read(from..end, &mut buffer)?;
            let mut rest = &buffer[..];
            while let Some((_, body)) = rest.split_last() {
                let Some(at) = memrchr(b'\n', body).map(|at| at + 1).or((from == start).then_some(0)) else { break };
                let (before, line) = rest.split_at(at);
                let place = from + at as u64..end;
                (end, rest) = (place.start, before);
                if let ControlFlow::Break(found) = visit(line, place) {
                    return Ok(Some(found));
                }
            }
            if rest.len() as u64 == LONGEST_LINE {
                let (line, place) = self.shortened(self.line_start(start..from, &mut buffer)?..end)?;
                end = place.start;
                if let ControlFlow::Break(found) = visit(&line, place) {
                    return Ok(Some(found));
                }
            }
            window = LONGEST_LINE.min(window * 2);
        }
        Ok(None)
    }

    /// It reads less only at the end of a compressed file whose length is not known.
    fn read(&self, range: Range<u64>, buffer: &mut Vec<u8>) -> io::Result<()> {
        match &self.source {
            Source::Compressed(file) => file.borrow_mut().read(range, buffer),
            Source::Plain(file) => {
                buffer.resize((range.end - range.start) as usize, 0);
                file.read_exact_at(buffer, range.start)
            }
        }
    }

    /// Where the last line within `range` starts.
    fn line_start(&self, mut range: Range<u64>, buffer: &mut Vec<u8>) -> io::Result<u64> {
        while !range.is_empty() {
            let from = range.start.max(range.end.saturating_sub(LONGEST_LINE));
            self.read(from..range.end, buffer)?;
            if let Some(at) = memrchr(b'\n', buffer) {
                return Ok(from + at as u64 + 1);
            }
            range.end = from;
        }
        Ok(range.start)
    }

    /// The first line within `range`, shortened, and its place.
    fn shortened(&self, range: Range<u64>) -> io::Result<(Vec<u8>, Range<u64>)> {
        let (mut shortener, mut buffer, mut end) = (Shortener::default(), Vec::new(), range.start);
        while end < range.end {
            self.read(end..range.end.min(end + LONGEST_LINE), &mut buffer)?;
            let newline = memchr(b'\n', &buffer);
            let piece = &buffer[..newline.map_or(buffer.len(), |at| at + 1)];
            shortener.push(piece);
            end += piece.len() as u64;
            if newline.is_some() || piece.is_empty() {
                break;
            }
        }
        Ok((shortener.line, range.start..end))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn both_ways(content: &str) -> Vec<Vec<u8>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        let lines = Lines::open(file.path()).unwrap();
        let (mut forward, mut backward) = (Vec::new(), Vec::new());
        let keep = |seen: &mut Vec<_>, line: &[u8], place| {
            seen.push((line.to_vec(), place));
            ControlFlow::<()>::Continue(())
        };
        lines.forward(0..u64::MAX, &mut |line, place| keep(&mut forward, line, place)).unwrap();
        lines.backward(0..u64::MAX, &mut |line, place| keep(&mut backward, line, place)).unwrap();
        backward.reverse();
        assert!(forward == backward, "the two directions disagree");
        forward.into_iter().map(|(line, _)| line).collect()
    }

    #[test]
    fn lines_of_any_length_come_out_whole() {
        for ending in ["", "\n", "\n\n"] {
            let sizes = [0, 1, 16_383, 16_384, 5, 40_000, 0, 700_000, 900_000, 3];
            let content = sizes.map(|size| "x".repeat(size)).join("\n") + ending;
            let expected: Vec<_> = content.split_inclusive('\n').map(str::as_bytes).collect();
            assert!(both_ways(&content) == expected);
        }
        assert!(both_ways("").is_empty());
    }

    #[test]
    fn an_enormous_line_keeps_its_short_strings_and_the_ends_of_long_ones() {
        let log = format!("first {}last", "\"한\\\u{1} ".repeat(200_000));
        let record = json!({"image": "A".repeat(3 << 20), "log": log, "text": "say \"hi\"\\"});
        let lines = both_ways(&format!("1\n{record}\n2\n"));
        assert_eq!((lines.len(), &lines[2][..]), (3, &b"2\n"[..]));
        let read: Value = serde_json::from_slice(&lines[1]).unwrap();
        let ends = json!(format!("{0} […] {0}", "A".repeat(7 << 10)));
        assert_eq!((&read["text"], &read["image"]), (&record["text"], &ends));
        let log = read["log"].as_str().unwrap();
        assert!(log.starts_with("first \"한") && log.contains(" […] ") && log.ends_with(" last"));
    }

    #[test]
    fn a_long_string_without_spaces_is_cut_between_its_characters_and_escapes() {
        for shift in 0..24 {
            let pad = "x".repeat(shift);
            let line = format!(r#""first{pad}{}{pad}last""#, r#"한\\\"\ud83d\ude00\n"#.repeat(60_000));
            let read: String = serde_json::from_slice(&both_ways(&line)[0]).unwrap();
            assert!(read.starts_with(&format!("first{pad}한")) && read.ends_with(&format!("😀\n{pad}last")), "{shift}");
        }
    }
}
