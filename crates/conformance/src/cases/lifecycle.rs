//! A tab from its creation to its close.

use handover_display_core::{
    Closed, Health, Input, Listing, ReadOptions, Registry, ServerId, Surface, TabSpec, shell::quote,
};

use crate::bench::{Bench, Checked, require, require_equal};
use crate::recorder::{Mode, Recorder};

pub(super) const AWKWARD_WORDS: [&str; 9] =
    ["two words", "it's", r"back\nslash\", "$HOME", "#{pane_id}", "", "-x", "한글", "end;"];

pub(super) async fn create(bench: &Bench) -> Checked {
    let tab = Recorder::open_with(bench, Mode::Plain, "handover-check", &AWKWARD_WORDS).await?;
    require_equal("the command's arguments", tab.words()?, AWKWARD_WORDS.map(|word| format!("{word}\n")).concat())
}

pub(super) async fn title_is_data(bench: &Bench) -> Checked {
    let trace = bench.scratch().join("ran");
    let run = format!(": >{}", quote(&trace.to_string_lossy()));
    for title in [format!("#({run}) $({run}) `{run}`; {run};"), "--help".to_owned(), r#"'한글' "\n" 🙂"#.to_owned()]
    {
        Recorder::open_with(bench, Mode::Plain, &title, &[]).await?.require_untouched().await?;
    }
    require(!trace.exists(), "a command in a title was run")
}

pub(super) async fn handle(bench: &Bench) -> Checked {
    let (surface, expected) = match bench.claims().shows_tabs {
        true => (Recorder::open(bench, Mode::Plain).await?.surface, Health::Running),
        false => {
            let surface = bench.create("handover-check", vec!["true".to_owned()]).await?;
            let health = bench.backend.health(&surface).await?;
            (surface, health)
        }
    };
    require_equal("the backend's name", bench.backend.info().name.as_str(), bench.factory.name())?;
    require_equal("the handle's backend", surface.backend(), bench.factory.name())?;
    let parsed: Surface = surface.to_string().parse()?;
    let reconnected = bench.factory.connect(&bench.context, Some(parsed.server())).await?;
    require_equal("health through a new connection", reconnected.health(&parsed).await?, expected)
}

pub(super) async fn read(bench: &Bench) -> Checked {
    let tab = Recorder::open(bench, Mode::Plain).await?;
    let tail = format!("line-300\n한글 🙂 end\n{}", tab.greeting);
    let screen = bench.backend.read_screen(&tab.surface, &ReadOptions::default()).await?.text;
    require(screen.ends_with(&tail), format!("the screen does not end with {tail:?}: {screen:.2000?}"))?;
    let last = bench.backend.read_screen(&tab.surface, &ReadOptions::last(3)).await?;
    require_equal("the last three lines", last.text, tail)
}

pub(super) async fn health(bench: &Bench) -> Checked {
    let tab = Recorder::open(bench, Mode::Exit).await?;
    require_equal("a live tab's health", bench.backend.health(&tab.surface).await?, Health::Running)?;
    // The process may end before the host has answered, so the answer does not matter.
    let _ = bench.backend.send(&tab.surface, &Input::paste("x")?).await;
    bench.wait_until("the tab's process to exit", || async { !tab.process.is_running() }).await?;
    let shows_the_end = || async {
        matches!(bench.backend.health(&tab.surface).await, Ok(Health::Gone | Health::Exited { code: None | Some(7) }))
    };
    bench.wait_until("health to be `exited` with status 7, or `gone`", shows_the_end).await?;
    require(bench.backend.send(&tab.surface, &Input::line("x")?).await.is_err(), "input to an ended tab was accepted")
}

pub(super) async fn unreachable(bench: &Bench) -> Checked {
    let live = Recorder::open(bench, Mode::Plain).await?.surface;
    let nowhere = ServerId::new(format!("{}-unreachable", live.server()));
    let surface = Surface::new(live.backend(), nowhere.clone(), live.id(), live.proof());
    let Ok(backend) = bench.factory.connect(&bench.context, Some(&nowhere)).await else { return Ok(()) };
    let (health, closed) = (backend.health(&surface).await, backend.close(&surface).await);
    require(health.is_err(), format!("a server that cannot be reached gave the health {health:?}"))?;
    require(closed.is_err(), format!("closing on a server that cannot be reached gave {closed:?}"))
}

pub(super) async fn close(bench: &Bench) -> Checked {
    let tab = Recorder::open(bench, Mode::Plain).await?;
    require_equal("the first close", tab.close().await?, Closed::Closed)?;
    require_equal("a closed tab's health", bench.backend.health(&tab.surface).await?, Health::Gone)?;
    require_equal("the second close", tab.close().await?, Closed::AlreadyGone)
}

pub(super) async fn survey(bench: &Bench) -> Checked {
    let (live, closed) = (Recorder::open(bench, Mode::Plain).await?, Recorder::open(bench, Mode::Plain).await?);
    closed.close().await?;
    let listings = bench.backend.survey(&[&closed.surface, &live.surface]).await?;
    let agrees = matches!(
        listings[..],
        [
            Listing::Known(Health::Gone) | Listing::Unclear,
            Listing::Known(Health::Running) | Listing::Open | Listing::Unclear
        ]
    );
    require(agrees, format!("a closed tab and a live one are listed as {listings:?}"))
}

pub(super) async fn verified_open(bench: &Bench) -> Checked {
    let registry = Registry::new().with(bench.factory.clone())?;
    let host = registry.connect(&bench.context, bench.factory.name(), None).await?;
    let (seen, value) = (bench.scratch().join("seen"), "it's \\ $x\n한글");
    let script = r#"printf '%s|%s' "$(pwd -P)" "$CHECK_VALUE" >"$0"; echo last words; exit 5"#;
    let spec = TabSpec::command(["/bin/sh", "-c", script, &seen.to_string_lossy()]).env("CHECK_VALUE", value);
    let tab = host.open(spec).await?;
    bench.close_later(tab.surface()).await;
    let (health, screen) = (tab.wait(bench.patience).await?, tab.last_screen().await);
    tab.close().await?;
    require_equal("the health after exit", health, Health::Exited { code: Some(5) })?;
    let expected = format!("{}|{value}", bench.context.cwd().canonicalize()?.display());
    require_equal("the directory and the variable", std::fs::read_to_string(seen)?, expected)?;
    require(screen.contains("last words"), format!("the last screen was lost: {screen:?}"))
}
