//! The rows of a table of steps.

use super::items::Item;
use super::vocabulary::{Sense, Words};
use crate::markdown::joined;

/// What a column headed "Done" has for a finished row, besides a mark.
const AFFIRMATIONS: [&str; 7] = ["yes", "y", "x", "ja", "sí", "是", "○"];

pub(super) struct Row {
    /// Its cells, without its number.
    pub(super) text: String,
    pub(super) is_ticked: bool,
}

/// The rows below the header. `None` if no rule shows which the header is.
pub(super) fn rows(table: &Item) -> Option<impl Iterator<Item = Row>> {
    let (_, rows) = table.rest.split_first().filter(|(rule, _)| rule.text.chars().all(|c| "|-: ".contains(c)))?;
    let done_column = cells(table.first.text).position(|title| Words::of(title).is(Sense::Finished));
    Some(rows.iter().map(move |row| {
        let is_number = |cell: &&str| cell.chars().all(|c| c.is_ascii_digit() || c == '.');
        let text = joined(cells(row.text).skip_while(is_number).filter(|cell| !cell.is_empty()), " | ");
        let verdict = done_column.and_then(|column| cells(row.text).nth(column)).unwrap_or_default();
        let has_ticked_box = cells(row.text).any(|cell| cell.eq_ignore_ascii_case("[x]"));
        Row { text, is_ticked: has_ticked_box || AFFIRMATIONS.contains(&&*verdict.to_lowercase()) }
    }))
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    let row = row.trim();
    row.strip_prefix('|').unwrap_or(row).split('|').map(str::trim)
}
