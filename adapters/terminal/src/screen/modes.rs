//! What `vt100` leaves to its user: further modes, the title, and answers to the terminal's queries.

use std::collections::BTreeMap;
use std::fmt::Write;

use handover_sys::text::printable_line;
use vt100::Screen;

/// The modes to replay to a late viewer: wrapping, focus events, the wheel as arrows, two mouse encodings, and
/// reports of the colour scheme and the size.
const REPLAYED: [u16; 7] = [7, 1004, 1007, 1015, 1016, 2031, 2048];
/// kitty drops the oldest flags beyond this.
const MAX_PUSHED: usize = 8;

#[derive(Default)]
pub(super) struct Modes {
    private: BTreeMap<u16, bool>,
    /// The flags of kitty's keyboard protocol: a stack for the main screen, and one for the alternate.
    key_flags: [Vec<u16>; 2],
    modify_other_keys: u16,
    pub(super) title: String,
    /// What a terminal would have answered since this was last taken.
    pub(super) answers: String,
    /// How many rows the scrollback has lost.
    pub(super) dropped_rows: u64,
}

impl Modes {
    /// The sequences that bring a terminal to these modes, and to the alternate screen if that is in use.
    pub(super) fn replay(&self, is_alternate: bool) -> String {
        let pushes = |stack: &[u16]| stack.iter().map(|flags| format!("\x1b[>{flags}u")).collect::<String>();
        let mut replay = format!("\x1b]2;{}\x07{}", self.title, pushes(&self.key_flags[0]));
        if is_alternate {
            replay += &format!("\x1b[?1049h{}", pushes(&self.key_flags[1]));
        }
        replay
            .extend(self.private.iter().map(|(mode, is_on)| format!("\x1b[?{mode}{}", if *is_on { 'h' } else { 'l' })));
        replay.extend((self.modify_other_keys > 0).then(|| format!("\x1b[>4;{}m", self.modify_other_keys)));
        replay
    }

    fn answer(&mut self, screen: &Screen, marker: Option<u8>, first: u16, action: char) {
        let ((row, column), (rows, columns)) = (screen.cursor_position(), screen.size());
        let flags = self.key_flags[usize::from(screen.alternate_screen())].last().unwrap_or(&0);
        let answers = &mut self.answers;
        // Colours get no answer: a guess would outlast the arrival of a viewer that has others.
        let _ = match (marker, first, action) {
            (None, 0, 'c') => write!(answers, "\x1b[?62;22c"),
            (Some(b'>'), 0, 'c') => write!(answers, "\x1b[>1;10;0c"),
            (Some(b'>'), 0, 'q') => write!(answers, "\x1bP>|handover-display\x1b\\"),
            (None, 5, 'n') => write!(answers, "\x1b[0n"),
            (None, 6, 'n') => write!(answers, "\x1b[{};{}R", row + 1, (column + 1).min(columns.get())),
            (None, 18, 't') => write!(answers, "\x1b[8;{rows};{columns}t"),
            (Some(b'?'), _, 'u') => write!(answers, "\x1b[?{flags}u"),
            _ => Ok(()),
        };
    }
}

impl vt100::Callbacks for Modes {
    fn set_window_title(&mut self, _: &mut Screen, title: &[u8]) {
        self.title = printable_line(&String::from_utf8_lossy(title));
    }

    /// `vt100` takes no title that holds a semicolon, as a shell's command often does.
    fn unhandled_osc(&mut self, screen: &mut Screen, params: &[&[u8]]) {
        if let [b"0" | b"2", parts @ ..] = params {
            self.set_window_title(screen, &parts.join(&b';'));
        }
    }

    fn on_scroll(&mut self, _: vt100::capture::RowContents<'_>, is_alternate: bool) {
        self.dropped_rows += u64::from(!is_alternate);
    }

    fn unhandled_csi(
        &mut self,
        screen: &mut Screen,
        marker: Option<u8>,
        second: Option<u8>,
        params: &[&[u16]],
        action: char,
    ) {
        let numbers = params.iter().filter_map(|param| param.first().copied());
        let (first, next) = (numbers.clone().next().unwrap_or(0), numbers.clone().nth(1).unwrap_or(0));
        let stack = &mut self.key_flags[usize::from(screen.alternate_screen())];
        match (marker, action) {
            _ if second.is_some() => {}
            (Some(b'?'), 'h' | 'l') => {
                self.private.extend(numbers.filter(|mode| REPLAYED.contains(mode)).map(|mode| (mode, action == 'h')));
            }
            (Some(b'>'), 'u') => {
                stack.drain(..stack.len().saturating_sub(MAX_PUSHED - 1));
                stack.push(first);
            }
            (Some(b'<'), 'u') => stack.truncate(stack.len().saturating_sub(first.max(1).into())),
            (Some(b'='), 'u') => {
                let before = stack.pop().unwrap_or(0);
                stack.push(match next {
                    2 => before | first,
                    3 => before & !first,
                    _ => first,
                });
            }
            (Some(b'>'), 'm') if first == 4 || first == 0 => self.modify_other_keys = next,
            (Some(b'!'), 'p') => (self.private, self.key_flags, self.modify_other_keys) = Default::default(),
            _ => self.answer(screen, marker, first, action),
        }
    }
}
