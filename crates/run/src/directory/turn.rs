//! The step `done`, for which the rounds say whose turn it is.

use std::path::Path;

use handover_agents::running::source_session;
use handover_display_core::Context;
use handover_sys::{Error, ErrorKind, Result};

use super::journal::present_tree;
use super::{Finish, Journal, Marked, Role, Run};
use crate::jobs::Answerer;
use crate::machine::Rounds;

impl Run {
    /// As [`load_to_answer`](Self::load_to_answer), for a receiver that is to say [`done`](Self::done).
    pub fn load_to_finish(dir: &Path, finish: &Finish, context: &Context) -> Result<Self> {
        Self::load_offered(dir, finish.offer.as_deref(), context)
    }

    /// Records that a target with a role has finished its part. Saying the same again changes nothing.
    ///
    /// It is refused for a round that is past, and for a part that has not been given yet.
    pub async fn done(&self, context: &Context, finish: &Finish) -> Result<Marked> {
        let target = self.check_finish(finish)?;
        self.refuse_another_target(context, target)?;
        // With rounds, it is the coordinator that says which tree a verdict is of.
        let is_on_its_own = self.offer.review.is_none() && finish.verdict.is_some();
        let tree = if is_on_its_own { present_tree(context, &self.offer.cwd).await.ok() } else { None };
        let (_lock, run) = self.lock_for(target).await?;
        let journal = Journal::of(&run)?.filter(|_| run.role_of(target) != Some(Role::Researcher));
        let rounds = journal.map(|journal| journal.rounds);
        let round = rounds.as_ref().map_or(1, |rounds| rounds.latest.number);
        if let Some(given) = finish.round.filter(|given| *given != round) {
            let when = if given < round && given > 0 { "is past" } else { "has not begun" };
            return Err(Error::new(ErrorKind::Refused, format!("round {given} {when}: this run is in round {round}"))
                .with_hint("use the command of the latest message that you were given"));
        }
        if let Some(rounds) = rounds.filter(|_| run.done_in(target, round).is_none()) {
            check_turn(&rounds, target)?;
        }
        run.mark_done(target, round, finish, tree.map(|tree| tree.id()))
    }

    /// Whether the run's work is reviewed in rounds that are not over. Its targets are then its coordinator's to move.
    ///
    /// The agent that called `review` is no target, and no coordinator looks after it.
    pub fn is_in_review(&self) -> bool {
        let has_ended = || Journal::of(self).is_ok_and(|it| it.is_some_and(|it| it.rounds.ending.is_some()));
        self.offer.review.is_some() && !self.is_aborted() && !has_ended()
    }

    /// Our allow rule lets an executor run `done` unasked, so it must not serve to approve its own work.
    fn refuse_another_target(&self, context: &Context, target: &str) -> Result<()> {
        let caller = Answerer::of_caller(context).filter(|caller| caller.is_agent);
        let is_caller = |name: &str| match &caller {
            Some(caller) => self.answerer(name).is_some_and(|it| it.process == caller.process),
            // A sandbox hides the process, and not the session.
            None => self.answering_session(name).is_some_and(|it| source_session(context.vars()) == Some(&it)),
        };
        match self.target_names().find(|name| is_caller(name)).filter(|_| !is_caller(target)) {
            Some(own) => Err(Error::new(ErrorKind::Refused, format!("{own} cannot say that {target} is done"))
                .with_hint("use the command that you were given")),
            None => Ok(()),
        }
    }
}

fn check_turn(rounds: &Rounds, target: &str) -> Result<()> {
    let (message, hint) = match rounds.ending {
        _ if rounds.awaited().any(|name| name == target) => return Ok(()),
        Some(_) => (format!("round {} is over", rounds.latest.number), "nothing more is asked of you"),
        None => (
            format!("{target} has not been given a part in round {}", rounds.latest.number),
            "end your turn: a message will tell you when, and on what",
        ),
    };
    Err(Error::new(ErrorKind::Refused, message).with_hint(hint))
}
