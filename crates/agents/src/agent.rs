//! What the folder of one agent says of it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::checkup::{Check, Version};
use handover_sys::process::Process;
use handover_sys::{Result, Vars, folders, var};

use crate::profile::Profile;
use crate::programs::runs;
use crate::resuming::Resuming;
use crate::screen::Look;
use crate::settings::Settings;
use crate::transcript::Transcripts;
use crate::trial::Trial;

/// One agent program. The defaults are those of an agent with no such habit.
pub(crate) trait Agent: Sync {
    fn about(&self) -> &'static About;

    /// Whether its tool calls have these variables. An agent started from it inherits them too.
    fn marks(&self, vars: &Vars) -> bool {
        var(vars, self.about().tool_calls.0).is_some()
    }

    /// Whether its marks came from a run of the agent, which sets more than anyone would by hand.
    fn has_set_its_own(&self, vars: &Vars) -> bool {
        self.about().pid_variable.and_then(|name| var(vars, name)).is_some()
    }

    /// Whether `process`, which stands above a tool call, is this agent.
    fn runs_tool_calls(&self, process: &Process) -> bool {
        runs(process, self.about().programs)
    }

    /// The session of `process` by a file that the agent keeps current. It costs one small read.
    fn status_of(&self, _process: &Process, _vars: &Vars) -> Option<String> {
        None
    }

    /// The session of `process`, by any of the agent's own records.
    fn session_of(&self, process: &Process, vars: &Vars) -> Option<String> {
        self.status_of(process, vars)
    }

    /// Whether `process` is a server in which it runs the commands of all its tabs.
    fn is_shared_daemon(&self, _process: &Process) -> bool {
        false
    }

    /// Whether a command with these variables runs in its sandbox.
    fn is_sandbox(&self, _vars: &Vars) -> bool {
        false
    }

    /// What to do when that sandbox has denied `<helper> <verb>` something.
    fn sandbox_remedy(&self, _vars: &Vars, _helper: &Path, _verb: &str) -> Option<String> {
        None
    }

    /// Whether this command starts it without approvals, although none of its `bypass_words` is there.
    /// `is_declared` is whether the profile says if it does.
    fn bypasses_approvals(&self, _words: &[String], _is_declared: bool) -> bool {
        false
    }

    /// The flag that turns its approvals on, if this command starts it and it needs one.
    fn approvals_flag(&self, _words: &[String]) -> Option<&'static str> {
        None
    }

    /// A variable that this command needs, as the receiver `name` with the profile `profile`.
    fn launch_variable(&self, _words: &[String], _name: &str, _profile: &str, _vars: &Vars) -> Option<(&str, String)> {
        None
    }

    /// How to ask it whether it takes a host's arguments, if this command of its own can be given any.
    fn trial(&self, _words: &[String]) -> Option<Trial> {
        None
    }

    /// What this command of its own needs so that it can be followed and sent messages. It raises no dialog, and
    /// displaces nothing of the user's. `vars` are those that it will have.
    fn equipment(&self, _words: &[String], _bypasses_approvals: bool, _vars: &Vars) -> Result<Equipment> {
        Ok(Equipment::default())
    }

    /// Whether [`channel`](Self::channel) needs what its `--help` prints.
    fn is_judged_by_help(&self) -> bool {
        false
    }

    /// How messages reach it as it is installed and set, or why they would not.
    fn channel(&self, _version: Option<&Version>, _help: Option<&str>, _vars: &Vars) -> Result<&'static str> {
        Ok("it has none, so `tell` cannot reach it; `send` types into its tab")
    }

    /// What else there is to check of its settings. `helper` is this program.
    fn own_checks(&self, _vars: &Vars, _helper: &Path) -> Vec<Check> {
        Vec::new()
    }
}

/// Arguments and variables to add to a launch.
#[derive(Default)]
pub(crate) struct Equipment {
    pub(crate) args: Vec<String>,
    pub(crate) vars: Vec<(&'static str, String)>,
}

/// A built-in profile's name, and what makes it.
pub(crate) type BuiltIn = (&'static str, fn() -> Profile);

/// An agent's names, variables and files.
pub(crate) struct About {
    /// Its name in notes, in the ledger and in JSON.
    pub(crate) name: &'static str,
    /// Its name for people.
    pub(crate) title: &'static str,
    /// The built-in profiles that start it. The first is its own name as a target.
    pub(crate) profiles: &'static [BuiltIn],
    /// Other names for those. One that begins another comes after it.
    pub(crate) aliases: &'static [(&'static str, &'static str)],
    /// What runs when it does. A program may be given with the end of its path.
    pub(crate) programs: &'static [&'static str],
    /// The version of each of those that the tests run.
    pub(crate) tested: &'static [(&'static str, &'static str)],
    pub(crate) look: Option<Look>,
    /// Flags, and values of flags, with which it acts without asking.
    pub(crate) bypass_words: &'static [&'static str],
    /// Flags with which it refuses to start if they are given twice.
    pub(crate) single_flags: &'static [&'static str],
    /// The flags that name its model. The first is the one that we give, with `=`.
    pub(crate) model_flags: &'static [&'static str],
    /// The variables that describe one of its sessions. A receiver that inherited them would pass for the source.
    pub(crate) session_variables: &'static str,
    /// The variable that marks its tool calls, and what it sets for them because nobody is watching.
    /// With a value, a name counts only while it holds that value: any other is the user's own.
    pub(crate) tool_calls: (&'static str, &'static str),
    /// The variable in which it names its own process to its tool calls.
    pub(crate) pid_variable: Option<&'static str>,
    /// The variable in which it names their session.
    pub(crate) id_variable: Option<&'static str>,
    /// The variables from which `handoff.json` takes the source's session.
    pub(crate) source_variables: &'static [&'static str],
    /// The key with which it names the session in each call, if it hides most of its variables from MCP servers.
    pub(crate) call_key: Option<&'static str>,
    /// How to keep its commands out of a shared daemon, if it has one.
    pub(crate) daemon_advice: Option<&'static str>,
    /// Whether it takes messages only with what we add to a launch of its own program.
    pub(crate) needs_equipment: bool,
    /// The folder that holds the user's settings for it, and the variable that moves that folder.
    pub(crate) home: fn(&Vars) -> Option<PathBuf>,
    pub(crate) home_variable: Option<&'static str>,
    /// The command that reopens a session, before its id. An agent without one keeps no sessions that we know.
    pub(crate) resume: Option<&'static str>,
    /// How we do that ourselves, where it takes a prompt then and shows which sessions are open.
    pub(crate) resuming: Option<Resuming>,
    /// How long after a usage limit's reset it may take to go on with its task by itself, if it does.
    pub(crate) goes_on_within: Option<Duration>,
    pub(crate) transcripts: Option<&'static dyn Transcripts>,
    pub(crate) settings: Option<Settings>,
}

impl About {
    /// What each agent's own starts from.
    pub(crate) const NOTHING: Self = Self {
        name: "",
        title: "",
        profiles: &[],
        aliases: &[],
        programs: &[],
        tested: &[],
        look: None,
        bypass_words: &[],
        single_flags: &[],
        model_flags: &[],
        session_variables: "",
        tool_calls: ("", ""),
        pid_variable: None,
        id_variable: None,
        source_variables: &[],
        call_key: None,
        daemon_advice: None,
        needs_equipment: false,
        home: |_| None,
        home_variable: None,
        resume: None,
        resuming: None,
        goes_on_within: None,
        transcripts: None,
        settings: None,
    };
}

/// The folder that the variable `name` gives, or else `below_home`. Agents take a relative path there, so we do too.
pub(crate) fn home_folder(vars: &Vars, name: &str, below_home: &str) -> Option<PathBuf> {
    match var(vars, name) {
        Some(folder) => std::path::absolute(folder).ok(),
        None => Some(folders::home(vars)?.join(below_home)),
    }
}
