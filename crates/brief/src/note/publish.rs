//! Making a note fit for a file that git may take: no credentials, and no tool output.

use std::path::{Path, PathBuf};

use handover_sys::Redactor;

use super::kept::{self, Kept};
use super::{Note, label};
use crate::Result;
use crate::brief::QUOTE_WARNING;
use crate::markdown::inline_code;

/// Hides the credentials in all that the writer gave, and tells whether there were any.
pub(super) fn redact(note: &mut Note, redactor: &Redactor) -> bool {
    let mut found = false;
    let mut hide = |text: &str| {
        let hidden = redactor.text(text);
        found |= hidden != text;
        hidden
    };
    (note.tool, note.model) = (hide(&note.tool), hide(&note.model));
    note.brief.change_texts(hide);
    found
}

/// Replaces the quotes with the path of a file that holds them, and returns it. Without one, they are set aside.
pub(super) fn move_quotes(note: &mut Note, kept: &Kept) -> Result<Option<PathBuf>> {
    let brief = &mut note.brief;
    if brief.quotes.is_empty() {
        return Ok(None);
    }
    let file = match &note.quotes_file {
        Some(file) => file.clone(),
        None => kept.keep(Path::new(kept::QUOTES), brief.quotes_markdown().as_bytes())?,
    };
    brief.quotes.clear();
    brief.artifacts.push(format!("{}{}", label::QUOTES, inline_code(&file.to_string_lossy())));
    // The risks of a stored checkpoint may point at its quotes in these words.
    for risk in &mut brief.risks {
        *risk = risk.replace("its output is quoted below", "its output is in the file of quoted output");
    }
    Ok(Some(file))
}

/// The same for a note that is already written. One that needs no change keeps every byte.
pub(super) fn copy_of(note: Vec<u8>, redactor: &Redactor) -> Vec<u8> {
    let (text, _) = handover_sys::text::decode(&note);
    let fit = redactor.text(&without_quotes(&text));
    if fit == text { note } else { fit.into_bytes() }
}

fn without_quotes(text: &str) -> String {
    match text.split_once(&format!("\n## Quoted data\n\n{QUOTE_WARNING}\n")) {
        Some((before, rest)) => format!("{before}{}", rest.find("\n## ").map_or("", |next| &rest[next..])),
        None => text.to_owned(),
    }
}
