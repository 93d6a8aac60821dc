//! How far a tab has scrolled, on a host that can say.

use serde::{Deserialize, Serialize};

/// How far a tab has scrolled. It tells new output from old where both have the same text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Position {
    /// How many rows have left the top of the main screen, or else how many of them the host still has.
    pub scrolled: u64,
    /// In that second case, and while its scrollback is full: how many rows it drops at a time.
    pub drops_by: Option<u64>,
    /// The screen's columns and rows.
    pub size: (u32, u32),
    /// Whether the cursor is on the last row, as it is after the screen has scrolled.
    pub is_at_bottom: bool,
    /// Whether the alternate screen covers the main one.
    pub is_covered: bool,
    /// Whether a screen that is cleared is erased, and never moved into the scrollback.
    pub clears_in_place: bool,
}

impl Position {
    /// The fewest rows by which the main screen can have scrolled since `earlier`.
    pub(crate) fn rows_since(&self, earlier: &Self) -> Option<usize> {
        let is_comparable = self.size == earlier.size && !self.is_covered && !earlier.is_covered;
        let after_a_drop = || self.scrolled.checked_add(self.drops_by?)?.checked_sub(earlier.scrolled);
        self.scrolled.checked_sub(earlier.scrolled).or_else(after_a_drop).filter(|_| is_comparable)?.try_into().ok()
    }
}
