//! What a launch does for a run whose work is reviewed in rounds.

use handover_agents::launch::Target;
use handover_display_core::{Error, ErrorKind, Host, Result, Surface, TabRecord, TabSpec};

use super::command::plan_launch;
use super::target::make_room;
use crate::LaunchOptions;
use crate::directory::{Role, Run, waits_to_be_asked};
use crate::observer::{Observer, Presence};
use crate::rounds::{Journal, check_channels, withdraw_message};
use crate::site::Site;
use crate::state::{Record, RunState};

/// Refuses a member that is yet to start, and that no message could reach.
pub(crate) async fn check_members(site: &Site, run: &Run, record: &Record, options: &LaunchOptions) -> Result<()> {
    let members = run.target_names().filter(|name| is_member(run, name) && !run.has_answered(name)).map(|name| {
        let target = record.target(name);
        let kind = plan_launch(site, run, &target, record).ok().and_then(|launch| launch.agent);
        (target, kind)
    });
    check_channels(site, run, members.collect::<Vec<_>>(), &options.into).await
}

/// Clears away each member that has ended after its READY, so that a new session takes its part.
pub(super) async fn make_room_for_successors(site: &Site, run: &Run, targets: &[Target]) -> Result<()> {
    let Some(mut journal) = Journal::of(run)?.filter(|journal| journal.rounds.ending.is_none()) else { return Ok(()) };
    let state = RunState::of(&site.context, run)?;
    for target in targets.iter().filter(|it| run.has_answered(it.name()) && is_member(run, it.name())) {
        let (name, seen) =
            (target.name(), Observer::new(site, Some(&state), Some(run)).look_when_settled(target).await);
        // One that has done its part may never be needed again.
        let is_needed =
            journal.rounds.needed().any(|it| it == name) && run.done_in(name, journal.rounds.latest.number).is_none();
        if seen.standing.presence == Presence::Ended && is_needed {
            withdraw_message(site, run, &journal.rounds, name).await;
            journal.restart(run, name, !waits_to_be_asked(run, name)).await?;
            make_room(site, run, name, &seen).await?;
        }
    }
    Ok(())
}

fn is_member(run: &Run, target: &str) -> bool {
    run.offer.review.is_some() && run.role_of(target) != Some(Role::Researcher)
}

/// Starts the run's next coordinator in a tab of its own. It takes over once the caller lets go of the run.
pub(super) async fn open_board(
    site: &Site,
    run: &Run,
    record: &Record,
    options: &LaunchOptions,
    host: &Host,
) -> Result<Surface> {
    if !host.info().capabilities.shows_tabs {
        return Err(Error::new(ErrorKind::Unavailable, "no host that shows tabs is selected")
            .with_hint("run `launch` without --detach, and leave it running"));
    }
    let seconds = [options.timeout, options.blocked_timeout].map(|time| time.as_secs_f64().to_string());
    let own = [&site.voice.helper, "board", "--run-dir", &run.dir.to_string_lossy()].map(str::to_owned);
    let timeouts = ["--timeout", &seconds[0], "--blocked-timeout", &seconds[1]].map(str::to_owned);
    let spec = TabSpec::command(own.into_iter().chain(timeouts).chain(options.flags()));
    // It must find our state and the agents' records, and is no part of the caller's session.
    let like_a_receiver = plan_launch(site, run, &Target::named("demo"), record)?;
    let spec =
        like_a_receiver.remove.iter().fold(spec.inherit_env(&like_a_receiver.not_inherited), TabSpec::env_remove);
    let name = RunState::of(&site.context, run)?.board_name();
    let spec = spec.cwd(&record.cwd).through_shell(false).title(run.offer.title_of("board")).name(name);
    Ok(host.open(spec).await?.surface().clone())
}

/// The tab of the run's detached coordinator, if that is at work.
pub(crate) async fn running_board(site: &Site, run: &Run) -> Option<Surface> {
    let name = RunState::of(&site.context, run).ok()?.board_name();
    let surface = TabRecord::named(&site.context, &name).ok()??.surface;
    (!site.tab(&surface).await.ok()?.health().await.ok()?.has_ended()).then_some(surface)
}
