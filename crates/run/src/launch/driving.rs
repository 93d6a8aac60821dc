//! What the parts of one launch share.

use super::board::Board;
use crate::LaunchOptions;
use crate::directory::Run;
use crate::observer::Observer;
use crate::site::Site;
use crate::state::{Record, RunState};
use crate::voice::Voice;

/// A run that is held, and whose record is saved.
pub(super) struct Driving<'a> {
    pub(super) site: &'a Site,
    pub(super) voice: &'a Voice,
    pub(super) options: &'a LaunchOptions,
    pub(super) run: &'a Run,
    pub(super) record: &'a Record,
    pub(super) state: &'a RunState,
    pub(super) board: Board<'a>,
}

impl Driving<'_> {
    pub(super) fn observer(&self) -> Observer<'_> {
        Observer::new(self.site, Some(self.state), Some(self.run))
    }
}
