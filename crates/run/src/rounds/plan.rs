//! What rounds need, checked before anything starts.

use handover_agents::launch::Target;
use handover_sys::{Error, ErrorKind, Result};

use crate::directory::{OfferedTarget, ReviewPlan, Run, cast};
use crate::site::Site;

/// More would only spend quota.
const MOST_ROUNDS: u32 = 100;

pub(crate) fn check_cast(targets: &[OfferedTarget], plan: ReviewPlan) -> Result<()> {
    let cast = cast(targets, plan);
    let lacks = |whom: &str, role: &str| {
        Err(Error::invalid(
            format!("rounds need {whom}, and this run would have none"),
            format!("--assign NAME={role} adds one"),
        ))
    };
    match cast.most {
        Some(most) if !(1..=MOST_ROUNDS).contains(&most) => {
            Err(Error::invalid(format!("there cannot be {most} rounds"), format!("give 1 to {MOST_ROUNDS}")))
        }
        _ if cast.judges.is_empty() => lacks("a reviewer or a verifier", "reviewer"),
        Some(_) if cast.executors.is_empty() => lacks("an executor", "executor"),
        _ => Ok(()),
    }
}

/// Refuses a member that no message could reach. `into` names those that are running already.
pub(crate) async fn check_channels(
    site: &Site,
    run: &Run,
    members: Vec<Target>,
    into: &[(String, String)],
) -> Result<()> {
    for target in members {
        let word = into.iter().find(|(written, _)| run.target_named(written) == Ok(target.name()));
        let running = match word {
            Some((_, word)) => site.roster().follow(word).await.ok(),
            None => None,
        };
        let takes_messages = running.is_some_and(|agent| agent.check_channel().is_ok());
        if !takes_messages && !site.config.has_channel(&target, site.context.vars()) {
            let message = format!("{} has no channel for messages, and a review types no key", target.name());
            return Err(Error::new(ErrorKind::Unsupported, message)
                .with_hint("use claude, codex, omx, opencode or demo, or a profile that extends claude or codex"));
        }
    }
    Ok(())
}
