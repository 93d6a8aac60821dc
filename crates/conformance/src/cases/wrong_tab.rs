//! No call ever reaches a tab that its handle does not name.

use handover_display_core::{Closed, ErrorKind, Health, Input, ReadOptions, Surface};

use crate::bench::{Bench, Checked, require, require_equal, require_error};
use crate::recorder::{Mode, Recorder};

/// Input that would do no harm if a faulty backend sent it to one of the user's own tabs.
fn harmless() -> Checked<Input> {
    Ok(Input::paste("handover-check")?)
}

/// A tab that must stay untouched. It has the focus where possible, as that is where mistakes land.
async fn bystander(bench: &Bench) -> Checked<Recorder<'_>> {
    let tab = Recorder::open(bench, Mode::Paste).await?;
    if bench.claims().focus {
        bench.focus(&tab.surface).await?;
    }
    Ok(tab)
}

pub(super) async fn live(bench: &Bench) -> Checked {
    let mut tab = Recorder::open(bench, Mode::Paste).await?;
    let mut other = bystander(bench).await?;
    tab.send(&Input::line("first")?).await?;
    tab.require_input("a line", &format!("{}\r", tab.pasted("first"))).await?;
    let screen = bench.backend.read_screen(&tab.surface, &ReadOptions::default()).await?.text;
    require(screen.contains(&tab.greeting) && !screen.contains(&other.greeting), "another tab's screen was read")?;
    other.require_untouched().await
}

pub(super) async fn stale(bench: &Bench) -> Checked {
    let tab = Recorder::open(bench, Mode::Paste).await?;
    let mut other = bystander(bench).await?;
    tab.close().await?;
    let sent = bench.backend.send(&tab.surface, &harmless()?).await;
    other.require_untouched().await?;
    require_error("sending to a closed tab", sent, ErrorKind::Gone)?;
    let read = bench.backend.read_screen(&tab.surface, &ReadOptions::default()).await;
    require_error("reading a closed tab", read, ErrorKind::Gone)?;
    require_equal("a closed tab's health", bench.backend.health(&tab.surface).await?, Health::Gone)
}

pub(super) async fn close(bench: &Bench) -> Checked {
    let mut before = Recorder::open(bench, Mode::Paste).await?;
    let tab = Recorder::open(bench, Mode::Paste).await?;
    let mut after = bystander(bench).await?;
    for _ in 0..2 {
        tab.close().await?;
        before.require_untouched().await?;
        after.require_untouched().await?;
    }
    Ok(())
}

pub(super) async fn reused_id(bench: &Bench) -> Checked {
    let earlier = Recorder::open(bench, Mode::Paste).await?;
    earlier.close().await?;
    let mut tab = bystander(bench).await?;
    require(tab.surface != earlier.surface, "a new tab has the handle of a closed one")?;
    // A backend with no proof says that its ids are never reused, which the line above has checked.
    let live = &tab.surface;
    let reused =
        another_proof(live.proof()).map(|proof| Surface::new(live.backend(), live.server().clone(), live.id(), proof));
    for handle in std::iter::once(&earlier.surface).chain(&reused) {
        let health = bench.backend.health(handle).await;
        let sent = bench.backend.send(handle, &harmless()?).await;
        let closed = bench.backend.close(handle).await;
        tab.require_untouched().await?;
        let is_refused = matches!(health, Ok(Health::Gone) | Err(_)) && sent.is_err() && closed != Ok(Closed::Closed);
        require(is_refused, format!("a handle of another terminal gave {health:?}, {sent:?} and {closed:?}"))?;
    }
    Ok(())
}

/// The proof with its last letter or digit changed, which keeps its shape.
fn another_proof(proof: &str) -> Option<String> {
    let (at, last) = proof.char_indices().rfind(|(_, character)| character.is_ascii_alphanumeric())?;
    let mut changed = proof.to_owned();
    changed.replace_range(at..=at, if last == '1' { "2" } else { "1" });
    Some(changed)
}
