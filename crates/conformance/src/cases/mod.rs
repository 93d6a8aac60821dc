//! The cases, under the numbers and names that the contract gives them.

mod input;
mod lifecycle;
mod log;
mod optional;
mod split;
mod wrong_tab;

pub use input::awkward_payloads;

use crate::bench::{Bench, Checked, Pending};

type Run = for<'a> fn(&'a Bench) -> Pending<'a, Checked>;

pub(crate) struct Case {
    pub(crate) requirement: u32,
    pub(crate) id: &'static str,
    /// Skipped on a backend that shows no tabs.
    pub(crate) needs_tabs: bool,
    pub(crate) run: Run,
}

macro_rules! cases {
    ($($requirement:literal $id:literal $needs_tabs:literal $run:path;)*) => {
        &[$(Case { requirement: $requirement, id: $id, needs_tabs: $needs_tabs, run: |bench| Box::pin($run(bench)) }),*]
    };
}

pub(crate) const CASES: &[Case] = cases! {
    1 "create" true lifecycle::create;
    2 "title-is-data" true lifecycle::title_is_data;
    3 "handle" false lifecycle::handle;
    4 "exact-text" true input::exact_text;
    5 "single-enter" true input::single_enter;
    6 "paste-markers" true input::paste_markers;
    7 "largest-text" true input::largest_text;
    8 "keys" true input::keys;
    9 "read" true lifecycle::read;
    10 "health" true lifecycle::health;
    11 "unreachable" true lifecycle::unreachable;
    12 "close" true lifecycle::close;
    13 "wrong-tab-live" true wrong_tab::live;
    14 "wrong-tab-stale" true wrong_tab::stale;
    15 "wrong-tab-close" true wrong_tab::close;
    16 "wrong-tab-reused-id" true wrong_tab::reused_id;
    17 "verified-open" true lifecycle::verified_open;
    18 "scrollback" true optional::scrollback;
    19 "resolve" true optional::resolve;
    20 "focus" true optional::focus;
    21 "changed" true optional::changed;
    22 "sessions" true optional::sessions;
    23 "unclaimed" false optional::unclaimed;
    24 "no-tab-claimed" false optional::no_tab_claimed;
    25 "has-focus" true optional::has_focus;
    26 "terminal" true optional::terminal;
    27 "styles" true optional::styles;
    28 "kitty-keys" true input::kitty_keys;
    29 "split" true split::split;
    30 "notify" true optional::notify;
    31 "survey" true lifecycle::survey;
    32 "log" true log::log;
};
