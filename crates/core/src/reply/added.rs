//! Which lines a tab has gained.

use std::collections::{HashMap, HashSet};

/// Fewer equal lines than this may be equal by chance.
const SURE_OVERLAP: usize = 3;
/// More new scrollback than this is no screen that was drawn again.
const FLOOD_LINES: usize = 100;

/// A tab's text at one moment.
#[derive(Debug, Default)]
pub(crate) struct View {
    /// Its scrollback, and then its screen.
    pub(crate) lines: Vec<String>,
    /// How many of them are the screen. `None` if that changed between two reads.
    pub(crate) on_screen: Option<usize>,
    /// Whether the cursor is known to be above the last row, where scrolling would not have left it.
    pub(crate) has_room: bool,
    /// Whether its host is known to put nothing of a cleared screen into the scrollback.
    pub(crate) clears_in_place: bool,
}

impl View {
    pub(crate) fn new(all: &str, screen: &str) -> Self {
        Self { lines: all.lines().map(str::to_owned).collect(), on_screen: lines_taken(screen, all), ..Self::default() }
    }

    pub(crate) fn screen(&self) -> &[String] {
        self.parts().1
    }

    fn parts(&self) -> (&[String], &[String]) {
        self.lines.split_at(self.on_screen.map_or(0, |count| self.lines.len().saturating_sub(count)))
    }
}

/// How many of the last lines of `all` show `screen`, if it ends with that. A host may wrap them in one and not the other.
fn lines_taken(screen: &str, all: &str) -> Option<usize> {
    let is_shown = |character: &char| !character.is_whitespace();
    let (mut rest, mut start) = (all.char_indices().rev().filter(|(_, character)| is_shown(character)), all.len());
    for shown in screen.chars().rev().filter(is_shown) {
        (start, _) = rest.next().filter(|(_, character)| *character == shown)?;
    }
    Some(all[start..].lines().count() + screen.lines().take_while(|line| line.is_empty()).count())
}

#[derive(Default)]
pub(super) struct Added<'a> {
    pub(super) lines: Vec<&'a str>,
    /// The old lines that were changed or erased.
    pub(super) replaced: Vec<&'a str>,
    /// Whether the old text stands as it was, and `lines` begin with the rest of its last line.
    pub(super) is_appended: bool,
}

/// `echoed` is how many lines the input itself may have added.
pub(super) fn between<'a>(before: &'a View, now: &'a View, echoed: usize) -> Added<'a> {
    let (history, screen) = before.parts();
    let kept = Some(overlap(history, &now.lines)).filter(|kept| *kept >= SURE_OVERLAP.min(history.len())).unwrap_or(0);
    let rest = &now.lines[kept..];

    let below = rest.get(screen.len()..).unwrap_or_default();
    if let Some(redrawn) = since_a_clear(screen, below, now, echoed) {
        let (earlier, drawn) = rest.split_at(rest.len() - redrawn);
        let (mut added, old) = (without(drawn, screen), screen.iter().collect::<HashSet<_>>());
        added.lines.splice(..0, earlier.iter().filter(|line| !old.contains(line)).map(String::as_str));
        return added;
    }
    let still_there = if continues(screen, rest) { Some(screen) } else { scrolled(screen, rest).filter(|_| kept == 0) };
    if let Some(old) = still_there.filter(|old| kept > 0 || history.is_empty() || old.len() >= SURE_OVERLAP) {
        let last = old.len().checked_sub(1).map(|last| rest[last][old[last].len()..].trim_start());
        let lines = last.into_iter().chain(rest[old.len()..].iter().map(String::as_str)).collect();
        return Added { lines, replaced: Vec::new(), is_appended: true };
    }
    let added = without(rest, if kept == 0 { &before.lines } else { screen });
    let has_pushed_all_out = kept == 0 && now.parts().0.len() > FLOOD_LINES && added.lines.len() > rest.len() / 2;
    if has_pushed_all_out {
        Added { lines: rest.iter().map(String::as_str).collect(), ..Added::default() }
    } else {
        added
    }
}

/// Whether `new` begins with `old`, whose last line may have grown.
pub(crate) fn continues(old: &[String], new: &[String]) -> bool {
    old.split_last().is_none_or(|(last, above)| {
        new.starts_with(above) && new.get(above.len()).is_some_and(|line| line.starts_with(last))
    })
}

/// The most lines that end `old` and begin `new`. The first of `new` may have lost its start.
fn overlap(old: &[String], new: &[String]) -> usize {
    let fits = |count: &usize| {
        let old = &old[old.len() - count..];
        old[0].ends_with(&new[0]) && old[1..] == new[1..*count]
    };
    (1..=old.len().min(new.len())).rev().find(fits).unwrap_or(0)
}

/// What is left of a screen whose top is no longer kept, if that explains more than a change in place does.
fn scrolled<'a>(screen: &'a [String], now: &[String]) -> Option<&'a [String]> {
    let left = (1..screen.len()).map(|gone| &screen[gone..]).find(|left| continues(left, now))?;
    (left.len() >= SURE_OVERLAP && left.len() > in_place(screen, now)).then_some(left)
}

fn in_place<L: AsRef<str>>(old: &[L], new: &[L]) -> usize {
    old.iter().zip(new).filter(|(old, new)| old.as_ref() == new.as_ref() && !old.as_ref().is_empty()).count()
}

/// Some hosts move a cleared screen into their scrollback, so that its redrawing looks like more output.
/// If the lines `below` the old screen may have come about so, this is how many were drawn since the last clear.
fn since_a_clear(screen: &[String], below: &[String], now: &View, echoed: usize) -> Option<usize> {
    let Some(on_screen) = now.on_screen else { return Some(below.len()) };
    let (old, between) = (written(screen), written(&below[..below.len().checked_sub(on_screen)?]));
    let repeats_it = |skipped: usize| 2 * in_place(&old, &between[skipped..]) >= old.len();
    let may_be_copies = || between.len() <= echoed + 1 || (0..=echoed + 1).any(repeats_it);
    let is_cleared = now.has_room || (!now.clears_in_place && may_be_copies());
    (is_cleared && !screen.is_empty()).then_some(on_screen)
}

fn written(lines: &[String]) -> Vec<&String> {
    lines.iter().filter(|line| !line.is_empty()).collect()
}

/// The `new` lines, less one for each of the `old`, wherever it has moved to.
fn without<'a>(new: &'a [String], old: &'a [String]) -> Added<'a> {
    let mut unseen = HashMap::<&str, usize>::new();
    old.iter().for_each(|line| *unseen.entry(line).or_default() += 1);
    let mut take = |line: &str| unseen.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    let lines = new.iter().map(String::as_str).filter(|line| !take(line)).collect();
    let replaced = old.iter().map(String::as_str).filter(|line| take(line)).collect();
    Added { lines, replaced, is_appended: false }
}
