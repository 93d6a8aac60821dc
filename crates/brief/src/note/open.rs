//! A note from a file, a stream or a text.

use std::io::Read;
use std::path::Path;

use super::{Note, file, read};
use crate::{Brief, Error, Result};

impl Note {
    /// Reads a note in any format that [`Note::parse`] knows, or a run's `handoff.json`.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_from(file::open(path)?, path)
    }

    /// The same from any source, which errors call `name`.
    pub fn read_from(source: impl Read, name: &Path) -> Result<Self> {
        let text = file::read_text(source, name)?;
        if !text.trim_start().starts_with('{') {
            return Ok(Self::parse(&text));
        }
        serde_json::from_str::<Brief>(&text).map(Self::new).map_err(|error| {
            Error::invalid(format!("{} is not a brief in JSON: {error}", name.display()), "give a Markdown note")
        })
    }

    /// Reads `HANDOFF.md`, a per-session note, `handoff.md`, a checkpoint, omp's brief or a note in
    /// no particular format. Sections that it does not know are kept.
    pub fn parse(text: &str) -> Self {
        read::parse(text)
    }
}
