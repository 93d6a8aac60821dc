//! What a backend claims works, and what it does not claim is refused.

use handover_display_core::{Delivery, ErrorKind, Health, Input, Key, ReadOptions};

use super::Pending;
use crate::bench::{Bench, Checked, Stop, require, require_equal, require_error};
use crate::recorder::{Mode, Recorder};

async fn open_if<'a>(bench: &'a Bench, is_claimed: bool, what: &str) -> Checked<Recorder<'a>> {
    if is_claimed {
        Recorder::open(bench, Mode::Plain).await
    } else {
        Err(Stop::Skip(format!("`{what}` is not claimed")))
    }
}

pub(super) async fn scrollback(bench: &Bench) -> Checked {
    let tab = open_if(bench, bench.claims().scrollback, "scrollback").await?;
    let text = bench.backend.read_screen(&tab.surface, &ReadOptions::last(252)).await?.text;
    require_equal("the first of the last 252 lines", text.lines().next(), Some("line-51"))
}

pub(super) async fn resolve(bench: &Bench) -> Checked {
    let tab = open_if(bench, bench.claims().resolve, "resolve").await?;
    let _other = Recorder::open(bench, Mode::Plain).await?;
    require_equal("the resolved handle", &bench.backend.resolve(tab.surface.id()).await?, &tab.surface)?;
    require(bench.backend.resolve("").await.is_err(), "an empty id was resolved to a tab")?;
    tab.close().await?;
    require(bench.backend.resolve(tab.surface.id()).await.is_err(), "the id of a closed tab was resolved")
}

pub(super) async fn focus(bench: &Bench) -> Checked {
    let mut tab = open_if(bench, bench.claims().focus, "focus").await?;
    let _other = Recorder::open(bench, Mode::Plain).await?;
    bench.focus(&tab.surface).await?;
    tab.require_untouched().await?;
    tab.close().await?;
    require_error("focusing a closed tab", bench.focus(&tab.surface).await, ErrorKind::Gone)
}

pub(super) async fn changed(bench: &Bench) -> Checked {
    let tab = open_if(bench, bench.claims().changed, "changed").await?;
    let (changed, closed) =
        tokio::join!(tokio::time::timeout(bench.patience, bench.backend.changed(&tab.surface)), tab.close());
    closed?;
    Ok(changed.map_err(|_| Stop::Fail("closing the tab was not reported as a change".to_owned()))??)
}

pub(super) async fn sessions(bench: &Bench) -> Checked {
    let first = open_if(bench, bench.claims().sessions, "sessions").await?;
    let second = Recorder::open(bench, Mode::Plain).await?;
    let session = bench.backend.session_of(&first.surface).await?;
    require_equal(
        "the session of a tab opened in the same way",
        bench.backend.session_of(&second.surface).await?,
        session,
    )?;
    first.close().await?;
    require_error("the session of a closed tab", bench.backend.session_of(&first.surface).await, ErrorKind::Gone)
}

pub(super) async fn unclaimed(bench: &Bench) -> Checked {
    let (claims, backend) = (bench.claims(), &bench.backend);
    let surface = match claims.shows_tabs {
        true => Recorder::open(bench, Mode::Plain).await?.surface,
        false => bench.create("handover-check", vec!["true".to_owned()]).await?,
    };
    let (key, text) = (Input::from(Key::Escape), Input::paste("x")?);
    let calls: [(&str, bool, Pending<_>); 6] = [
        ("text", claims.text, Box::pin(async { backend.send(&surface, &text).await.map(drop) })),
        ("keys", claims.keys, Box::pin(async { backend.send(&surface, &key).await.map(drop) })),
        ("resolve", claims.resolve, Box::pin(async { backend.resolve(surface.id()).await.map(drop) })),
        ("focus", claims.focus, Box::pin(async { backend.focus(&surface).await })),
        ("changed", claims.changed, Box::pin(async { backend.changed(&surface).await })),
        ("sessions", claims.sessions, Box::pin(async { backend.session_of(&surface).await.map(drop) })),
    ];
    let mut result = Err(Stop::Skip("everything is claimed".to_owned()));
    for (what, _, call) in calls.into_iter().filter(|(_, is_claimed, _)| !is_claimed) {
        require_error(&format!("the unclaimed `{what}`"), call.await, ErrorKind::Unsupported)?;
        result = Ok(());
    }
    result
}

pub(super) async fn no_tab_claimed(bench: &Bench) -> Checked {
    if bench.claims().shows_tabs {
        return Err(Stop::Skip("the backend shows tabs".to_owned()));
    }
    let surface = bench.create("handover-check", vec!["true".to_owned()]).await?;
    require_equal("health", bench.backend.health(&surface).await?, Health::NotDisplayed)?;
    require_equal("delivery", bench.backend.send(&surface, &Input::line("text")?).await?, Delivery::Recorded)?;
    require_error("reading", bench.backend.read_screen(&surface, &ReadOptions::default()).await, ErrorKind::Unsupported)
}
