//! A note from a file, a stream or a text.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use handover_sys::Redactor;
use handover_sys::files::read_regular;
use handover_sys::json::has_more_values;
use serde::de::IgnoredAny;

use super::{Note, file, read};
use crate::handed::{MAX_RUN_FILE_BYTES, NOTE_FILE};
use crate::{Brief, Error, Result};

/// More than the `handoff.json` of any note has.
const MOST_JSON_VALUES: usize = 200_000;

/// A note as it was read, with all that its writer wrote. The reading can be wrong, and that cannot.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Document {
    /// What was made of it.
    pub note: Note,
    /// The whole text. Of a run's own files, which hold its receipt or its token, it is that of the run's note.
    pub text: Option<String>,
}

impl Document {
    /// Reads a note in any format that [`Note::parse`] knows, or a run's `handoff.json`.
    pub fn read(path: &Path) -> Result<Self> {
        let mut document = Self::read_from(file::open(path)?, path)?;
        if document.text.is_none() && path.with_file_name("handoff.json").is_file() {
            document.text = read_regular(&path.with_file_name(NOTE_FILE), MAX_RUN_FILE_BYTES).ok();
        }
        Ok(document)
    }

    /// The same from any source, which errors call `name`.
    pub fn read_from(source: impl Read, name: &Path) -> Result<Self> {
        let text = file::read_text(source, name)?;
        if !text.trim_start().starts_with('{') {
            return Ok(Self { note: Note::parse(&text), text: (!read::is_run_brief(&text)).then_some(text) });
        }
        if has_more_values(text.as_bytes(), MOST_JSON_VALUES) {
            let message = format!("{} is over the limit of {MOST_JSON_VALUES} values for a brief", name.display());
            return Err(Error::invalid(message, "move long lists to another file and name that in the brief"));
        }
        let no_brief = |error| {
            Error::invalid(format!("{} is not a brief in JSON: {error}", name.display()), "give a Markdown note")
        };
        let keys: HashMap<String, IgnoredAny> = serde_json::from_str(&text).map_err(no_brief)?;
        let is_offer = keys.contains_key("run_id") && keys.contains_key("token");
        let brief: Brief = serde_json::from_str(&text).map_err(no_brief)?;
        Ok(Self { note: Note::new(brief), text: (!is_offer).then_some(text) })
    }

    /// Hides the credentials in both. The text also loses its control characters, which could split one.
    pub fn redact(&mut self, redactor: &Redactor) {
        self.note.brief.redact(redactor);
        self.text = self.text.take().map(|text| redactor.clean(&text.replace("\r\n", "\n").replace('\r', "\n")));
    }
}

impl Note {
    /// Reads a note in any format that [`Note::parse`] knows, or a run's `handoff.json`.
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Document::read_from(file::open(path)?, path)?.note)
    }

    /// Reads `HANDOFF.md`, a per-session note, `handoff.md`, a checkpoint, omp's brief or a note in
    /// no particular format. Sections that it does not know are kept.
    pub fn parse(text: &str) -> Self {
        read::parse(text)
    }
}
