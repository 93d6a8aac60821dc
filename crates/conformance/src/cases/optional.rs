//! What a backend claims works, and what it does not claim is refused.

use handover_display_core::{Delivery, ErrorKind, Health, Input, Key, ReadOptions, Split};

use crate::bench::{Bench, Checked, Pending, Stop, require, require_equal, require_error};
use crate::recorder::{Mode, Recorder};

pub(super) async fn open_if<'a>(bench: &'a Bench, is_claimed: bool, what: &str) -> Checked<Recorder<'a>> {
    let unclaimed = Stop::Skip(format!("`{what}` is not claimed"));
    if is_claimed { Recorder::open(bench, Mode::Plain).await } else { Err(unclaimed) }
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
    let other = bench.backend.session_of(&second.surface).await?;
    require_equal("the session of a tab opened in the same way", other, session)?;
    let shares = || bench.backend.shares_session(&second.surface, &first.surface);
    require(shares().await?, "tabs opened in the same way are said to share no session")?;
    first.close().await?;
    require_error("sharing a session with a closed tab", shares().await, ErrorKind::Gone)?;
    require_error("the session of a closed tab", bench.backend.session_of(&first.surface).await, ErrorKind::Gone)
}

pub(super) async fn has_focus(bench: &Bench) -> Checked {
    let first = open_if(bench, bench.claims().has_focus, "has_focus").await?;
    let second = Recorder::open(bench, Mode::Plain).await?;
    let has_focus = async |tab: &Recorder<'_>| bench.backend.has_focus(&tab.surface).await;
    let has_taken_it = has_focus(&second).await? && !bench.claims().takes_focus;
    require(!has_taken_it, "a tab that was opened beside another is said to have the focus")?;
    if bench.claims().focus {
        for (shown, hidden) in [(&second, &first), (&first, &second)] {
            bench.focus(&shown.surface).await?;
            let is_seen = || async { bench.backend.has_focus(&shown.surface).await == Ok(true) };
            bench.wait_until("the focused tab to have the focus", is_seen).await?;
            require(!has_focus(hidden).await?, "a tab is said to have the focus after it has moved to another")?;
        }
    }
    first.close().await?;
    require_error("the focus of a closed tab", has_focus(&first).await, ErrorKind::Gone)
}

pub(super) async fn terminal(bench: &Bench) -> Checked {
    let first = open_if(bench, bench.claims().terminals, "terminals").await?;
    let second = Recorder::open(bench, Mode::Plain).await?;
    for tab in [&first, &second] {
        let named = bench.backend.terminal_of(&tab.surface).await?;
        let is_its_own = named.device().is_some() && named.device() == tab.process.process().and_then(|own| own.tty);
        require(is_its_own, format!("{named:?} is not the terminal of the tab's process"))?;
    }
    first.close().await?;
    require_error("the terminal of a closed tab", bench.backend.terminal_of(&first.surface).await, ErrorKind::Gone)
}

pub(super) async fn styles(bench: &Bench) -> Checked {
    let tab = open_if(bench, bench.claims().styles, "styles").await?;
    for options in [ReadOptions::default(), ReadOptions::last(3), ReadOptions::last(252)] {
        let plain = bench.backend.read_screen(&tab.surface, &options).await?;
        require_equal("what a plain read has of styles", plain.styled, None)?;
        let screen = bench.backend.read_screen(&tab.surface, &options.with_styles()).await?;
        require_equal("the text of a read with styles", &screen.text, &plain.text)?;
        let (text, dim) = text_and_dim_part(&screen.styled.unwrap_or_default());
        require_equal("the styled text without its styles", text, plain.text)?;
        require_equal("the dim text", dim.trim(), "end")?;
    }
    Ok(())
}

/// The recorder sets no colour, so every parameter stands for itself.
fn text_and_dim_part(styled: &str) -> (String, String) {
    let mut runs = styled.split("\x1b[");
    let (mut text, mut dim, mut is_dim) = (runs.next().unwrap_or_default().to_owned(), String::new(), false);
    for (parameters, run) in runs.map(|run| run.split_once('m').unwrap_or(("", run))) {
        for parameter in parameters.split(';') {
            is_dim = parameter == "2" || (is_dim && !matches!(parameter, "" | "0" | "22"));
        }
        text.push_str(run);
        dim.extend(is_dim.then_some(run));
    }
    (text, dim)
}

pub(super) async fn notify(bench: &Bench) -> Checked {
    let mut tab = open_if(bench, bench.claims().notify, "notify").await?;
    let mut other = Recorder::open(bench, Mode::Plain).await?;
    if bench.claims().focus && bench.claims().has_focus {
        bench.focus(&other.surface).await?;
    }
    let (focus, ran) = (bench.focus_of(&tab.surface).await?, bench.scratch().join("ran"));
    let touch = format!("touch {}", ran.display());
    for text in ["-n --help", "한글 🙂; Enter", &format!("#({touch}) $({touch}) `{touch}` '\" %s")] {
        bench.backend.notify(&tab.surface, text).await?;
    }
    tab.require_untouched().await?;
    other.require_untouched().await?;
    require(!ran.exists(), "the text of a notification was run")?;
    require_equal("the focus of a tab after a notification", bench.focus_of(&tab.surface).await?, focus)?;
    tab.close().await?;
    require_error("notifying a closed tab", bench.backend.notify(&tab.surface, "x").await, ErrorKind::Gone)
}

pub(super) async fn unclaimed(bench: &Bench) -> Checked {
    let (claims, backend) = (bench.claims(), &bench.backend);
    let surface = match claims.shows_tabs {
        true => Recorder::open(bench, Mode::Plain).await?.surface,
        false => bench.create("handover-check", vec!["true".to_owned()]).await?,
    };
    let (key, text) = (Input::from(Key::Escape), Input::paste("x")?);
    let file = bench.scratch().join("log");
    let calls: [(&str, bool, Pending<_>); 12] = [
        ("text", claims.text, Box::pin(async { backend.send(&surface, &text).await.map(drop) })),
        ("keys", claims.keys, Box::pin(async { backend.send(&surface, &key).await.map(drop) })),
        ("resolve", claims.resolve, Box::pin(async { backend.resolve(surface.id()).await.map(drop) })),
        ("focus", claims.focus, Box::pin(async { backend.focus(&surface).await })),
        ("changed", claims.changed, Box::pin(async { backend.changed(&surface).await })),
        ("sessions", claims.sessions, Box::pin(async { backend.session_of(&surface).await.map(drop) })),
        ("has_focus", claims.has_focus, Box::pin(async { backend.has_focus(&surface).await.map(drop) })),
        ("terminals", claims.terminals, Box::pin(async { backend.terminal_of(&surface).await.map(drop) })),
        (
            "split",
            claims.split,
            Box::pin(async { bench.split(&surface, Split::Right, vec!["true".into()]).await.map(drop) }),
        ),
        ("notify", claims.notify, Box::pin(async { backend.notify(&surface, "x").await })),
        ("log", claims.log, Box::pin(async { backend.start_log(&surface, &file).await.map(drop) })),
        ("progress", claims.progress, backend.show_progress(&surface, tokio::sync::watch::channel(String::new()).1)),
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
