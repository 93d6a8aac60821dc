//! Adding the skills, the hooks and the MCP server to an agent's settings, and taking them out again.

mod apply;
mod change;
mod checkup;
mod copy;
pub(crate) mod draft;
mod hooks;
mod json;
mod mcp;
mod program;
mod skills;
mod target;

use std::path::Path;
use std::time::Duration;

use handover_agents::Kind;
use handover_sys::{Error, ErrorKind, Held, Lock, Result, Vars, folders};

pub use self::change::{Change, FileAction};
pub use self::checkup::{check_settings, program_in_skills};
use self::copy::ProgramCopy;
use self::draft::{Draft, real};
pub(crate) use self::hooks::has_hook;
pub use self::program::{is_throwaway, lasting_path};
use self::target::{NAME, Target};

/// How long a plan waits for its turn.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// What to install besides the skills.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extras {
    /// The hooks and, for Claude Code, the status line.
    pub hooks: bool,
    /// The MCP server.
    pub mcp: bool,
    /// The variables that the backends read, for an agent that gives a server only those that are listed.
    pub host_variables: Vec<String>,
}

/// The changes that installing or uninstalling takes. Making a plan writes nothing.
///
/// One user's plans take turns: the next one waits until this one is dropped.
pub struct Plan {
    draft: Draft,
    copy: Option<ProgramCopy>,
    _turn: Held,
}

impl Plan {
    /// Adds what is missing, and renews all that an earlier `install` added, to name `helper`, an absolute path.
    ///
    /// A `helper` in a cache or a temporary folder is copied to the user's data folder, and the copy is named.
    pub fn install(agent: Kind, vars: &Vars, helper: &Path, extras: &Extras) -> Result<Self> {
        let (_turn, mut draft) = (take_turn(&Target::new(agent, vars, helper)?)?, Draft::default());
        let copy = ProgramCopy::of(helper, vars);
        let target = Target::new(agent, vars, copy.as_ref().map_or(helper, |copy| &copy.path))?;
        draft.enter(target.home.clone())?;
        skills::install(&mut draft, &target)?;
        hooks::install(&mut draft, &target, extras.hooks)?;
        mcp::install(&mut draft, &target, extras.mcp, &extras.host_variables)?;
        copy.iter().try_for_each(|copy| copy.add_user(&mut draft))?;
        draft.keep_record()?;
        draft.edits.iter().try_for_each(apply::check)?;
        Ok(Self { draft, copy, _turn })
    }

    /// Removes all that `install` added for these agents, and nothing else.
    pub fn uninstall(agents: &[Kind], vars: &Vars, helper: &Path) -> Result<Self> {
        let targets = agents.iter().map(|&agent| Target::new(agent, vars, helper)).collect::<Result<Vec<_>>>()?;
        let first = targets.first().ok_or_else(|| Error::invalid("no agent was named", "name one"))?;
        let (_turn, mut draft) = (take_turn(first)?, Draft::default());
        let staying = Kind::all().filter(|agent| agent.settings().is_some() && !agents.contains(agent));
        let staying: Vec<_> = staying.filter_map(|agent| Some((agent, agent.home(vars)?))).collect();
        for target in targets {
            draft.enter(target.home.clone())?;
            skills::uninstall(&mut draft, &staying)?;
            hooks::uninstall(&mut draft, &target)?;
            mcp::uninstall(&mut draft, &target)?;
            draft.drop_record()?;
        }
        let homes: Vec<_> = staying.iter().map(|(_, home)| home.as_path()).collect();
        let copy = ProgramCopy::unused(&mut draft, vars, &homes)?;
        // Another agent's link would be left leading nowhere.
        draft.folders.retain(|folder| staying.iter().all(|(_, home)| real(&home.join(skills::FOLDER)) != real(folder)));
        if !draft.edits.is_empty() {
            draft.notes.push(format!(
                "Runs, notes, checkpoints and usage figures stay. `{NAME} prune` in a project clears the old ones."
            ));
        }
        draft.edits.iter().try_for_each(apply::check)?;
        Ok(Self { draft, copy, _turn })
    }

    /// The files that change; none if all is as it should be.
    pub fn changes(&self) -> Vec<Change> {
        let change = |edit: &draft::Edit| {
            let action = match (&edit.before, &edit.after) {
                (None, _) => FileAction::Create,
                (_, None) => FileAction::Remove,
                _ => FileAction::Update,
            };
            Change { path: edit.path.clone(), action, what: edit.what.clone() }
        };
        self.draft.edits.iter().map(change).chain(self.copy.as_ref().and_then(ProgramCopy::change)).collect()
    }

    /// What was left alone, and what the user still has to do.
    pub fn notes(&self) -> &[String] {
        &self.draft.notes
    }

    /// Makes all the changes, or none.
    pub fn apply(&self) -> Result<()> {
        apply::all(&self.draft.edits, self.copy.as_ref(), &self.draft.folders)
    }
}

/// The lock is on the user's home: agents can share files, their own folders may not exist, and it leaves no file.
fn take_turn(Target { vars, home, .. }: &Target<'_>) -> Result<Held> {
    let mut above = folders::home(vars).into_iter().chain(home.ancestors().skip(1));
    let folder = above.find(|folder| folder.is_dir()).unwrap_or(home);
    Lock::existing(folder).wait_blocking(LONGEST_WAIT)?.ok_or_else(|| {
        let message = format!("another install or uninstall still holds the lock on {}", folder.display());
        Error::new(ErrorKind::Io, message).with_hint("let it end, and run the command again")
    })
}
