//! The text that `--file` names.

use std::fs::File;
use std::io;
use std::path::Path;

use handover_display_core::{Error, Result};
use handover_sys::text;

pub(super) fn read_text(path: &Path, most_bytes: usize) -> Result<String> {
    // Enough for the largest text with a CRLF at every byte.
    let limit = 2 * most_bytes + 8;
    let text = match path.to_str() {
        Some("-") => text::read(io::stdin(), limit),
        _ => File::open(path).and_then(|file| text::read(file, limit)),
    };
    text.map(|text| text.replace("\r\n", "\n").replace('\r', "\n")).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => {
            let limit = if most_bytes < 1 << 20 {
                format!("{} KiB", most_bytes >> 10)
            } else {
                format!("{} MiB", most_bytes >> 20)
            };
            Error::invalid(
                format!("the text is over the limit of {limit}"),
                "send the file's path in place of its content",
            )
        }
        io::ErrorKind::InvalidData => {
            Error::invalid(format!("{} is not UTF-8 text", path.display()), "save it as UTF-8")
        }
        _ => Error::io(format_args!("read {}", path.display()), &error),
    })
}
