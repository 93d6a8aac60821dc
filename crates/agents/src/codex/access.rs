//! The access that a thread had last. Codex gives it that again at a resume, whatever its settings are now.

use std::ops::ControlFlow;

use memchr::memmem::Finder;

use crate::transcript::records::parse;
use crate::transcript::{Lines, Recorded};

/// Whether it ran with no sandbox.
pub(super) fn was_full(thread: &Recorded) -> bool {
    let mentions = ["\"turn_context\"", "\"thread_settings\""].map(Finder::new);
    let last = Lines::open(&thread.transcript).and_then(|lines| {
        lines.backward(0..lines.len, &mut |line, _| {
            let is_mentioned = mentions.iter().any(|mention| mention.find(line).is_some());
            let record = is_mentioned.then(|| parse(line)).flatten().unwrap_or_default();
            let payload = &record["payload"];
            let settings = if record["type"] == "turn_context" { payload } else { &payload["thread_settings"] };
            let kinds = [&settings["permission_profile"]["type"], &settings["sandbox_policy"]["type"]];
            match kinds.iter().any(|kind| kind.is_string()) {
                true => ControlFlow::Break(kinds[0] == "disabled" || kinds[1] == "danger-full-access"),
                false => ControlFlow::Continue(()),
            }
        })
    });
    last.is_ok_and(|last| last == Some(true))
}
