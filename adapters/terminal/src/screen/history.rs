//! The rows that have left the screen: how many, and their text.

use handover_display_core::Position;

use super::Emulator;

impl Emulator {
    /// Whether the scrollback has lost a row, by overflowing or by being erased.
    pub(crate) fn has_dropped(&self) -> bool {
        self.parser.callbacks().dropped_rows > 0
    }

    pub(crate) fn position(&self) -> Position {
        let (screen, mut position) = (self.parser.screen(), Position::default());
        position.scrolled = self.parser.callbacks().dropped_rows + screen.scrollback_len() as u64;
        position.size = (self.size.columns.into(), self.size.rows.into());
        position.is_at_bottom = screen.cursor_position().0 + 1 >= self.size.rows;
        position.is_covered = screen.alternate_screen();
        position.clears_in_place = true;
        position
    }

    /// The main screen, covered or not, and up to `above` rows above it. Wrapped lines are joined.
    pub(crate) fn rows(&mut self, above: usize) -> String {
        let text = self.guarded(|parser| {
            if !parser.screen().alternate_screen() {
                return rows(parser.screen_mut(), above);
            }
            let mut copy = vt100::Parser::default();
            *copy.screen_mut() = parser.screen().clone();
            copy.process(b"\x1b[?1049l");
            rows(copy.screen_mut(), above)
        });
        text.unwrap_or_default()
    }
}

/// `vt100` shows one screenful at a time.
fn rows(screen: &mut vt100::Screen, above: usize) -> String {
    let (height, width) = (usize::from(screen.size().0.get()), screen.size().1.get());
    let (mut text, mut offset) = (String::new(), above.min(screen.scrollback_len()));
    loop {
        screen.set_scrollback(offset);
        let count = if offset == 0 { height } else { offset.min(height) };
        for (number, row) in (0..).zip(screen.rows(0, width).take(count)) {
            text.extend([row.as_str(), if screen.row_wrapped(number) { "" } else { "\n" }]);
        }
        let Some(next) = offset.checked_sub(count) else { return text };
        offset = next;
    }
}
