//! The state that a holder's tasks share: the pty, the screen and the viewer.

use std::cell::{Cell, OnceCell, RefCell};
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::rc::Rc;

use handover_display_core::process::ProcessId;
use handover_sys::text::printable_line;
use rustix::termios::{Winsize, tcsetwinsize};
use tokio::sync::{Notify, watch};

use super::feed::Feed;
use super::keyboard::Keyboard;
use super::log::Log;
use crate::screen::{Emulator, unfinished_tail};
use crate::variables::Variables;
use crate::wire::{Description, Event, Size, Viewer};

pub(super) struct Tab {
    pub(super) holder: ProcessId,
    pub(super) program: Cell<Option<u32>>,
    pub(super) keyboard: Rc<Keyboard>,
    pub(super) screen: RefCell<Emulator>,
    /// The variables of the terminal app that shows it, or else of the one that it was opened from.
    pub(super) app: RefCell<Variables>,
    /// The viewer's feed, while there is a viewer.
    pub(super) viewer: watch::Sender<Option<Rc<Feed>>>,
    /// How many have attached, which is the number of the newest.
    pub(super) viewers: Cell<u64>,
    pub(super) close: Notify,
    pub(super) log: OnceCell<Log>,
    /// The program's side of the pty. Keeping it open spares our side an error while the program has it closed.
    terminal: File,
    /// The end of the output, while that is no whole character or sequence.
    unfinished: RefCell<Vec<u8>>,
    /// The notification that no viewer has had yet.
    unseen: Cell<Option<String>>,
}

impl Tab {
    pub(super) fn new(holder: ProcessId, terminal: File, keyboard: Rc<Keyboard>, title: &str, app: Variables) -> Self {
        let tab = Self {
            holder,
            program: Cell::new(None),
            keyboard,
            screen: RefCell::new(Emulator::new(title)),
            app: RefCell::new(app),
            viewer: watch::Sender::new(None),
            viewers: Cell::new(0),
            close: Notify::new(),
            log: OnceCell::new(),
            terminal,
            unfinished: RefCell::default(),
            unseen: Cell::new(None),
        };
        tab.resize(Size::DETACHED);
        tab
    }

    pub(super) fn describe(&self) -> Description {
        let (title, has_viewer) = (self.screen.borrow().title().to_owned(), self.viewer.borrow().is_some());
        Description { holder: self.holder.clone(), title, program: self.program.get(), has_viewer }
    }

    /// Takes the program's output. Its queries are the viewer's to answer, or ours if no viewer gets them.
    pub(super) fn show(&self, output: &[u8]) {
        self.log.get().inspect(|log| log.add(output));
        let mut pending = self.unfinished.borrow_mut();
        pending.extend_from_slice(output);
        let whole = pending.len() - unfinished_tail(&pending);
        let answers = self.screen.borrow_mut().draw(&pending[..whole]);
        if !self.offer(&pending[..whole]) && !answers.is_empty() {
            self.keyboard.try_queue(answers.into());
        }
        pending.drain(..whole);
    }

    /// Rings the bell, and asks for a desktop notification. The first words keep the text from reading as a command.
    pub(super) fn notify(&self, text: &str) {
        let sequence = format!("\x1b]9;handover-display: {}\x07\x07", printable_line(text));
        self.unseen.set((!self.offer(sequence.as_bytes())).then_some(sequence));
    }

    /// What a viewer needs who has seen none of the output, or has missed some.
    pub(super) fn snapshot(&self) -> String {
        self.screen.borrow_mut().snapshot() + &self.unseen.take().unwrap_or_default()
    }

    pub(super) fn resize(&self, size: Size) {
        let size = size.usable();
        self.screen.borrow_mut().resize(size);
        let _ = tcsetwinsize(
            &self.terminal,
            Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel: 0, ws_ypixel: 0 },
        );
    }

    /// Whether this is the number of the tab's own terminal.
    pub(super) fn is_on(&self, device: u64) -> bool {
        self.terminal.metadata().is_ok_and(|file| file.rdev() == device)
    }

    /// Makes `viewer` the one that shows the tab.
    pub(super) fn admit(&self, viewer: Viewer) -> Rc<Feed> {
        let feed = Rc::<Feed>::default();
        if let Some(earlier) = self.viewer.send_replace(Some(feed.clone())) {
            earlier.end(Event::Replaced);
        }
        self.viewers.set(self.viewers.get() + 1);
        self.app.replace(viewer.app);
        self.resize(viewer.size);
        feed
    }

    pub(super) fn is_shown_by(&self, feed: &Rc<Feed>) -> bool {
        self.viewer.borrow().as_ref().is_some_and(|current| Rc::ptr_eq(current, feed))
    }

    fn offer(&self, output: &[u8]) -> bool {
        self.viewer.borrow().as_ref().is_some_and(|feed| feed.offer(output))
    }
}
