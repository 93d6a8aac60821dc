//! Handing work back to the session that it came from.

mod holder;

use std::path::{Path, PathBuf};

use handover_agents::Kind;
use handover_agents::checkpoint::{Checkpoint, CheckpointOptions};
use handover_agents::sessions::Session;
use handover_brief::handed::MEANWHILE;
use handover_brief::markdown::{bullets, inline_code};
use handover_brief::{Changes, Section};
use handover_sys::text::printable_line;
use handover_sys::{Result, Vars};

use crate::directory::Run;
use crate::request::{Request, incidental_lists};
use crate::site::Site;

/// What [`Handover::request_back`](crate::Handover::request_back) is to hand back. The default is the caller's work.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Back {
    /// What is asked now. It leads the task that the work began with, which stays.
    pub task: Option<String>,
    /// The session that has the work, as [`Session::find`] takes it. The default is the calling agent's own or, from a
    /// shell, the only one of the project that has work from another.
    pub from_session: Option<String>,
    /// A directory of the project. The default is the context's.
    pub cwd: Option<PathBuf>,
    /// Saves no checkpoint, so the brief names no file with the end of that session.
    pub dry_run: bool,
}

pub(crate) fn request(site: &Site, back: &Back) -> Result<Request> {
    let (vars, project) = (site.context.vars(), site.context.cwd().join(back.cwd.clone().unwrap_or_default()));
    let (session, run) = holder::find(vars, &project, back.from_session.as_deref())?;
    let (agent, origin) = origin(&session, &run, vars)?;

    let mut options = CheckpointOptions::default();
    (options.request, options.since_takeover) = (back.task.clone().filter(|task| !task.trim().is_empty()), true);
    let mut checkpoint = Checkpoint::read(&session, vars, &options)?;
    let sections = &mut checkpoint.brief.other_sections;
    sections.retain(|section| section.heading != MEANWHILE);
    sections.insert(0, meanwhile(&session, &run, &project, vars));

    let (earlier, note) = (checkpoint.chain.clone(), checkpoint.note.clone());
    let mut brief = if back.dry_run { checkpoint.brief } else { checkpoint.save(&project, vars)?.brief };
    Ok(Request {
        note,
        lineage: session.lineage(earlier),
        briefed_session: Some(session.id.clone()),
        targets: vec![agent.target().to_owned()],
        back_to: Some(origin),
        incidental: incidental_lists(&mut brief).into_iter().flat_map(|items| items.clone()).collect(),
        cwd: back.cwd.clone(),
        ..Request::new(brief)
    })
}

/// The agent that made `run`, and its session.
fn origin(holder: &Session, run: &Run, vars: &Vars) -> Result<(Kind, String)> {
    let run_id = &run.offer.run_id;
    let why = match holder::maker_of(run, vars) {
        (Some(_), Some(id)) if id == holder.id => "that very session".to_owned(),
        (Some(agent), Some(id)) => return Ok((agent, id)),
        (Some(agent), None) => format!("a session of {agent} whose id is not known"),
        (None, _) => "no agent's session".to_owned(),
    };
    Err(holder::nowhere(format!("{} has its work from the run {run_id}, which came from {why}", holder.name())))
}

fn meanwhile(holder: &Session, run: &Run, project: &Path, vars: &Vars) -> Section {
    let (offer, who) = (&run.offer, holder.name());
    let (run_id, since) = (inline_code(&offer.run_id), printable_line(&offer.created_at));
    let mut remarks = vec![
        format!("This work comes back. The run {run_id} gave it to {who}, which has had it since {since:.40}."),
        "What that session ran, changed and said since is under \"Current state\", \"Artifacts\" and \"Quoted data\"."
            .to_owned(),
        "Changes that are not committed are under \"Git snapshot\". Read a file again before you edit it.".to_owned(),
    ];
    let commits = match offer.git.head.as_str() {
        "" => None,
        head => Changes::since(head, project, vars)
            .map_err(|error| remarks.push(format!("The commits since are not known: {}", error.message())))
            .ok(),
    };
    Section::new(MEANWHILE, (bullets(&remarks) + &commits.map(|it| it.to_markdown()).unwrap_or_default()).trim_end())
}
