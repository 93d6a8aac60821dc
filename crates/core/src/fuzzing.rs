//! The fuzz targets of this crate. Each panics when a promise is broken.

use crate::launch::Progress;
use crate::reply::{self, Echo, View};

/// A reply holds nothing that the tab does not show, and a tab that has not changed has said nothing.
///
/// The first byte says who echoes. `^` parts the rest: the text sent, then scrollback and screen, before and after.
pub fn reply(input: &[u8]) {
    let Some((flags, rest)) = input.split_first() else { return };
    // No read of a tab holds a carriage return.
    let text = String::from_utf8_lossy(rest).replace('\r', "");
    let mut parts = text.split('^');
    let [sent, old_history, old_screen, history, screen] = [(); 5].map(|()| parts.next().unwrap_or_default());
    let view = |history: &str, screen: &str| View::new(&format!("{history}{screen}"), screen);
    let echo = Echo::of(sent, (flags & 1 == 1).then_some(flags & 2 == 2));
    let said = |now: &View| reply::read(&view(old_history, old_screen), now, &echo, |it| it.find("ok")).0;

    assert_eq!(said(&view(old_history, old_screen)), "");
    let now = View { has_room: flags & 4 == 4, clears_in_place: flags & 8 == 8, ..view(history, screen) };
    let (said, mut shown) = (said(&now), history.chars().chain(screen.chars()));
    assert!(said.chars().filter(|it| *it != '\n').all(|it| shown.any(|other| other == it)), "{said:?}");
}

/// A line that is still being written changes nothing, and no program runs without its own marker.
pub fn progress(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let progress = Progress::parse(&text, "nonce");
    assert_eq!(progress, Progress::parse(&text[..text.rfind('\n').map_or(0, |end| end + 1)], "nonce"));
    assert!(!progress.running || progress.woken || text.contains("running nonce\n"));
}
