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
    let mut added = added::between(before, now, echo.lines());
    // An old answer may be back on a line that changed in another way, as beside a clock.
    for old in added.replaced.iter().filter_map(|line| find(line)) {
        let again = added.lines.iter().position(|line| find(line).is_some_and(|new| new == old));
        again.map(|again| added.lines.remove(again));
    }
    let text = echo.removed_from(&added.lines.join("\n"), before.screen(), added.is_appended);
    let text = text.trim_start_matches('\n').trim_end().to_owned();
    // A pattern that matches nothing at all waits for any output.
    let found = if text.is_empty() { None } else { find(&text) };
    (text, found)
}
