//! The members of a review, before they are launched.

use handover_agents::launch::Target;
use handover_display_core::Result;

use super::target::make_room;
use crate::LaunchOptions;
use crate::directory::{Journal, Role, Run, waits_to_be_asked};
use crate::observer::{Observer, Presence};
use crate::rounds::{check_channels, withdraw_message};
use crate::site::Site;
use crate::state::{Record, RunState};

/// Refuses a member that is yet to start, and that no message could reach.
pub(crate) async fn check_members(site: &Site, run: &Run, record: &Record, options: &LaunchOptions) -> Result<()> {
    let members = run.target_names().filter(|name| is_member(run, name) && !run.has_answered(name));
    check_channels(site, run, members.map(|name| record.target(name)).collect(), &options.into).await
}

/// Clears away each member that has ended after its READY, so that a new session takes its part. Returns those that
/// have ended with no part open, and may never be needed again.
pub(super) async fn make_room_for_successors(site: &Site, run: &Run, targets: &[Target]) -> Result<Vec<String>> {
    let Some(mut journal) = Journal::of(run)?.filter(|journal| journal.rounds.ending.is_none()) else {
        return Ok(Vec::new());
    };
    let state = RunState::of(&site.context, run)?;
    let is_open = |name: &&String| run.done_in(name, journal.rounds.latest.number).is_none();
    let needed: Vec<_> = journal.rounds.needed().filter(is_open).cloned().collect();
    let mut spared = Vec::new();
    for target in targets.iter().filter(|target| is_member(run, target.name()) && run.has_answered(target.name())) {
        let (name, observer) = (target.name(), Observer::new(site, Some(&state), Some(run)));
        let seen = observer.look_when_settled(target).await;
        if seen.standing.presence != Presence::Ended {
            continue;
        }
        if needed.iter().any(|needed| needed == name) {
            withdraw_message(site, run, &journal.rounds, name).await;
            journal.restart(run, name, !waits_to_be_asked(run, name)).await?;
            make_room(site, run, name, &seen).await?;
        } else {
            spared.push(name.to_owned());
        }
    }
    Ok(spared)
}

fn is_member(run: &Run, target: &str) -> bool {
    run.offer.review.is_some() && run.role_of(target) != Some(Role::Researcher)
}
