//! What a tab has printed since some input, worked out from its text before and after. No host is asked.
//!
//! Text cannot always tell new output from old. In doubt it is old, so a wait may time out but is never misled.

mod added;
mod echo;
#[cfg(test)]
mod tests;

pub(crate) use added::{View, continues};
pub(crate) use echo::Echo;

/// The new output, and what `find` finds in it.
pub(crate) fn read<T: PartialEq>(
    before: &View,
    now: &View,
    echo: &Echo,
    find: impl Fn(&str) -> Option<T>,
) -> (String, Option<T>) {
    let added = added::between(before, now, echo.lines());
    let text = echo.removed_from(&added.lines.join("\n"), before.screen(), added.is_appended);
    let mut lines: Vec<_> = text.lines().collect();
    // An old answer may be back on a line that changed in another way, as beside a clock.
    let mut old: Vec<_> = added.replaced.iter().filter_map(|line| find(line)).collect();
    lines.retain(|line| {
        let found = if old.is_empty() { None } else { find(line) };
        found.and_then(|new| old.iter().position(|old| *old == new)).map(|same| old.swap_remove(same)).is_none()
    });
    let text = lines.join("\n").trim_start_matches('\n').trim_end().to_owned();
    // A pattern that matches nothing at all waits for any output.
    let found = if text.is_empty() { None } else { find(&text) };
    (text, found)
}
