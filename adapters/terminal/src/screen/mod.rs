//! The holder's copy of the screen, for reads and for a viewer that comes late.

mod history;
mod modes;
mod pieces;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};

use handover_display_core::{Input, Key};
use handover_sys::text::printable_line;
use modes::Modes;
pub(crate) use pieces::unfinished_tail;
use vt100::capture::{BasicFormattedCaptureRange, basic_formatted_to_plain};

use crate::wire::Size;

const SCROLLBACK_ROWS: usize = 2000;
/// What `vt100` gets in place of what it would ignore or panic on. A viewer gets the original.
const RESPELT: [(&[u8], &[u8]); 7] = [
    (b"\x1b[s", b"\x1b7"),
    (b"\x1b[u", b"\x1b8"),
    (b"\x1bD", b"\n"),
    (b"\x1bE", b"\r\n"),
    // It does not tell of a full reset, but does of a soft one and of the rows that are erased.
    (b"\x1bc", b"\x1b[?47l\x1b[3J\x1bc\x1b[!p"),
    ("\u{fe0f}".as_bytes(), b""),
    ("\u{fffd}".as_bytes(), b"?"),
];

pub(crate) struct Emulator {
    parser: vt100::Parser<Modes>,
    size: Size,
}

impl Emulator {
    pub(crate) fn new(title: &str) -> Self {
        let mut modes = Modes::default();
        modes.title = printable_line(title);
        Self { parser: parser(Size::DETACHED, modes), size: Size::DETACHED }
    }

    /// Draws output that ends with a whole piece, and returns a terminal's answers to the queries in it.
    pub(crate) fn draw(&mut self, output: &[u8]) -> String {
        let mut drawn = 0;
        for at in memchr::memchr2_iter(0x1b, 0xef, output) {
            if let Some((length, respelt)) = respelling(&output[at..]) {
                self.guarded(|parser| [&output[drawn..at], respelt].iter().for_each(|bytes| parser.process(bytes)));
                drawn = at + length;
            }
        }
        self.guarded(|parser| parser.process(&output[drawn..]));
        std::mem::take(&mut self.parser.callbacks_mut().answers)
    }

    pub(crate) fn title(&self) -> &str {
        &self.parser.callbacks().title
    }

    pub(crate) fn resize(&mut self, size: Size) {
        self.size = size;
        let (rows, columns) = size.cells();
        self.guarded(|parser| parser.set_size(rows, columns));
    }

    /// The screen, or enough of it and its scrollback for the last `lines`. Wrapped lines are joined.
    pub(crate) fn text(&mut self, lines: Option<usize>, styles: bool) -> String {
        let read = |parser: &mut vt100::Parser<Modes>| {
            let (screen, plain) = (parser.screen(), parser.screen().contents());
            if lines.is_none_or(|lines| plain.trim_end().lines().count() > lines) {
                return if styles { screen.contents_formatted_basic() } else { plain };
            }
            let all = with_scrollback(screen);
            if styles { all } else { basic_formatted_to_plain(&all).collect() }
        };
        self.guarded(read).unwrap_or_default()
    }

    /// What a terminal in the program's modes sends for this input.
    pub(crate) fn encode(&self, input: &Input) -> Vec<u8> {
        let mut bytes = input.bytes(self.parser.screen().bracketed_paste());
        let is_arrow = matches!(input, Input::Key { key: Key::Up | Key::Down | Key::Left | Key::Right });
        if let Some(introducer) = bytes.get_mut(1).filter(|_| is_arrow && self.parser.screen().application_cursor()) {
            *introducer = b'O';
        }
        bytes
    }

    /// What brings a terminal in its default modes to this state. What it showed before stays: under the alternate
    /// screen, or in its own scrollback, above ours.
    pub(crate) fn snapshot(&mut self) -> String {
        let make = |parser: &mut vt100::Parser<Modes>| {
            let screen = parser.screen();
            let is_alternate = screen.alternate_screen();
            let earlier = if is_alternate { String::new() } else { with_scrollback(screen).replace('\n', "\r\n") };
            let modes = parser.callbacks().replay(is_alternate);
            let (drawing, region) = (screen.state_formatted(), scroll_region(screen));
            // Cells that wrap are drawn by wrapping, so the modes are set again afterwards.
            let wrapping = if modes.contains("\x1b[?7l") { "\x1b[?7l" } else { "" };
            format!("\r{earlier}{modes}\x1b[?7h{drawing}{region}{wrapping}")
        };
        self.guarded(make).unwrap_or_default()
    }

    /// A fault in `vt100` must not end the program. A new screen takes over what can still be read of the old one.
    fn guarded<T>(&mut self, act: impl FnOnce(&mut vt100::Parser<Modes>) -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| act(&mut self.parser))).ok();
        if result.is_none() {
            let fresh = parser(self.size, std::mem::take(self.parser.callbacks_mut()));
            let old = std::mem::replace(&mut self.parser, fresh);
            self.parser.callbacks_mut().dropped_rows += old.screen().scrollback_len() as u64;
            let screen = if old.screen().alternate_screen() { "\x1b[?1049h" } else { "" };
            self.parser.process(format!("{screen}{}", old.screen().input_mode_formatted()).as_bytes());
            let _ =
                catch_unwind(AssertUnwindSafe(|| self.parser.process(old.screen().contents_formatted().as_bytes())));
        }
        result
    }
}

/// How many of the first bytes `vt100` must not get, and what it gets instead.
fn respelling(output: &[u8]) -> Option<(usize, &'static [u8])> {
    if let Some((original, respelt)) = RESPELT.iter().find(|(original, _)| output.starts_with(original)) {
        return Some((original.len(), respelt));
    }
    // It would repeat a character up to 65,535 times for eight bytes. No row is that long.
    let parameters = output.strip_prefix(b"\x1b[")?;
    let end = parameters.iter().position(|byte| !matches!(byte, b'0'..=b';')).filter(|end| parameters[*end] == b'b')?;
    let digits = parameters.iter().skip_while(|byte| **byte == b'0').take_while(|byte| byte.is_ascii_digit());
    (digits.count() > 3).then_some((end + 3, b"\x1b[999b"))
}

fn parser(size: Size, modes: Modes) -> vt100::Parser<Modes> {
    let (rows, columns) = size.cells();
    vt100::Parser::new_with_callbacks(rows, columns, SCROLLBACK_ROWS, modes)
}

fn with_scrollback(screen: &vt100::Screen) -> String {
    let mut text = String::new();
    let _ = screen.write_contents_formatted_basic(&mut text, BasicFormattedCaptureRange::Full(&mut Default::default()));
    text
}

/// The sequences that set the program's scroll region, if it has one. `vt100` does not say, so a copy is tried.
fn scroll_region(screen: &vt100::Screen) -> String {
    let mut copy = vt100::Parser::default();
    *copy.screen_mut() = screen.clone();
    let [top, bottom] = [b"\x1b[?6h".as_slice(), b"\x1b[999H"].map(|to_the_edge| {
        copy.process(to_the_edge);
        copy.screen().cursor_position().0 + 1
    });
    if (top, bottom) == (1, screen.size().0.get()) { String::new() } else { format!("\x1b7\x1b[{top};{bottom}r\x1b8") }
}
