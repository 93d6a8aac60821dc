//! Giving a run up.

use std::time::Duration;

use futures_util::future::join_all;
use handover_display_core::TabRecord;
use handover_sys::{Error, ErrorKind, Held, Result};

use crate::directory::{Journal, Run};
use crate::observer::{Depth, Observer, Presence, Receiver};
use crate::rounds::withdraw_message;
use crate::site::Site;
use crate::state::{Moved, Record, RunState};

/// A coordinator sees the abort at once, but may be in the middle of opening a tab.
const COORDINATOR_EXIT_WAIT: Duration = Duration::from_secs(60);

/// Returns the hold on the run, which keeps `prune` away until the caller has its report.
pub(crate) async fn abort(site: &Site, run: &Run) -> Result<Held> {
    run.mark_aborted().await?;
    let lock = run.hold(Some(COORDINATOR_EXIT_WAIT)).await?;
    if let Ok(Some(journal)) = Journal::of(run) {
        join_all(run.target_names().map(|target| withdraw_message(site, run, &journal.rounds, target))).await;
    }
    if let Ok(state) = RunState::of(&site.context, run) {
        let receivers = receivers_of(site, &state).await;
        receivers.iter().for_each(|(_, receiver)| receiver.give_name_back(site, run));
        close_receivers(site, &state, &receivers).await?;
    }
    Moved::undo(run, site.context.vars())?;
    Ok(lock)
}

pub(crate) async fn refuse_if_at_work(site: &Site, run: &Run) -> Result<()> {
    let (state, record) = (RunState::of(&site.context, run).ok(), Record::of(&site.context, run));
    let hint = "pass --force to give the run up and close the tabs that were opened for it";
    if run.is_in_review() && run.is_held() && run.validate().complete {
        return Err(Error::new(ErrorKind::Refused, "the run is in review").with_hint(hint));
    }
    for name in run.target_names().filter(|name| run.has_answered(name) && !run.is_aborted()) {
        let seen = Observer::new(site, state.as_ref(), Some(run)).look(&record.target(name), Depth::Process).await;
        let doing = match seen.standing.presence {
            Presence::Running => "is still running",
            Presence::Unknown => "may still be running",
            Presence::Ended if seen.leaves_tab_in_use().await => "its tab is still in use",
            _ => continue,
        };
        return Err(Error::new(ErrorKind::Refused, format!("{name} has taken the work, and {doing}")).with_hint(hint));
    }
    Ok(())
}

/// The recorded receivers, each with its target. A damaged record names none.
pub(super) async fn receivers_of(site: &Site, state: &RunState) -> Vec<(String, Receiver)> {
    let find =
        |target: String| async move { Some((target.clone(), Receiver::find(site, state, &target).await.ok()??)) };
    join_all(state.target_names().into_iter().map(find)).await.into_iter().flatten().collect()
}

/// Withdraws their prompts, and closes the tabs that we opened and the board. One failure does not spare the others.
pub(super) async fn close_receivers(site: &Site, state: &RunState, receivers: &[(String, Receiver)]) -> Result<()> {
    let closes: Vec<_> = receivers.iter().map(|(target, receiver)| receiver.dismiss(site, target)).collect();
    let closed: Result<()> = join_all(closes).await.into_iter().collect();
    if let Ok(Some(board)) = TabRecord::named(&site.context, &state.board_name()) {
        site.tab(&board.surface).await?.close().await?;
    }
    closed
}
