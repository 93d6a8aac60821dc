//! The verbs that ask hosts.

use std::io::stdout;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use handover_display_core::{Candidate, Error, Result};
use tokio::signal::unix::{SignalKind, signal};

use crate::ops::hosts::{self, Detected};
use crate::ops::values::{Backend, Where};
use crate::verbs::console::Console;
use crate::verbs::output::{self, Colour, Exit, paint, printable};

pub(super) async fn detect(console: &Console, backend: &Backend) -> Result<Exit> {
    let selection = hosts::detect(&console.app, backend).await?;
    let diagnosis = diagnosis(&selection.candidates, selection.winner.as_ref().ok().map(|(name, _)| name.as_str()));
    let (backend, tier) = match selection.winner {
        Ok(winner) => winner,
        Err(error) if console.json => return Err(error),
        Err(error) => return output::line(&diagnosis).and(Err(error)),
    };
    let headline = format!("backend: {backend} ({})", format!("{tier:?}").to_lowercase());
    let detected = Detected { backend, tier, candidates: selection.candidates };
    console.print(&detected, || format!("{headline}\n\n{diagnosis}"))
}

fn diagnosis(candidates: &[Candidate], winner: Option<&str>) -> String {
    let width = candidates.iter().map(|candidate| candidate.backend.len()).max().unwrap_or_default();
    let describe = |candidate: &Candidate| {
        let mark =
            if winner == Some(&candidate.backend) { paint(&stdout(), Colour::Green, "*") } else { " ".to_owned() };
        let fix =
            candidate.hint.as_ref().map_or(String::new(), |it| format!("\n  {:width$}  fix: {}", "", printable(it)));
        format!("{mark} {:width$}  {}{fix}", candidate.backend, printable(&candidate.reason))
    };
    candidates.iter().map(describe).collect::<Vec<_>>().join("\n")
}

pub(super) async fn check(console: &Console, place: &Where) -> Result<Exit> {
    let mut interrupt = signal(SignalKind::interrupt()).map_err(|error| Error::io("watch for Ctrl-C", &error))?;
    let stop = Arc::new(AtomicBool::new(false));
    let mut run = pin!(hosts::check(&console.app, place, stop.clone()));
    let report = tokio::select! {
        report = &mut run => report?,
        _ = interrupt.recv() => {
            stop.store(true, Ordering::Relaxed);
            console.progress.waiting("closing the check's tabs; Ctrl-C again leaves them");
            tokio::select! {
                _ = run => {}
                _ = interrupt.recv() => {}
            }
            return Ok(console.progress.interrupted(None));
        }
    };
    console.print(&report, || printable(&report.to_string()))?;
    Ok(Exit::done_if(report.passed()))
}
