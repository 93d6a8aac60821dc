//! What to run for a target: its command, its variables, and a form that is safe to show.

use std::collections::BTreeMap;
use std::path::Path;

use handover_sys::{is_variable_name, programs, shell};

use super::model::without_model;
use super::variables::{Setting, commanded, setting, variable_name};
use super::{Config, Error, Target, Vars, environment, var};
use crate::profile::{PROMPT, Resolved};
use crate::programs::{file_name, has_word};
use crate::{Kind, claude};

/// What [`Config::launch`] needs to know. All paths are absolute.
#[derive(Clone, Copy, Debug)]
pub struct LaunchRequest<'a> {
    /// The caller's environment.
    pub vars: &'a Vars,
    /// Who receives the work.
    pub target: &'a Target,
    /// The program that the receiver answers through.
    pub helper: &'a Path,
    /// The run directory.
    pub run_dir: &'a Path,
    /// Where the receiver starts.
    pub cwd: &'a Path,
    /// The first prompt.
    pub prompt: &'a str,
    /// The model to ask for, in place of the one that the profile or the agent's settings name.
    pub model: Option<&'a str>,
    /// Whether the prompt tells it to write an answer into its own folder of the run.
    pub writes_result: bool,
    /// Whether we chose this agent because the user named none. Nobody then asked it to act without asking.
    pub is_our_choice: bool,
}

/// A command, with the prompt in it. It may hold secrets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// A program and its arguments.
    Argv(Vec<String>),
    /// The user's own shell line, from `HANDOVER_<T>_COMMAND`.
    Line {
        /// Goes to a shell as it is.
        line: String,
        /// Follow it, each quoted.
        args: Vec<String>,
    },
}

impl Command {
    /// Its program, unless a shell finds that.
    pub fn program(&self) -> Option<&String> {
        if let Self::Argv(words) = self { words.first() } else { None }
    }

    /// The whole command as one shell line.
    pub fn to_line(&self) -> String {
        match self {
            Self::Argv(words) => shell::join(words),
            Self::Line { line, args } => format!("{line} {}", shell::join(args)),
        }
    }
}

/// How to start one receiver.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Launch {
    /// What to run.
    pub command: Command,
    /// The agent that it starts, if its program is one of that agent's own.
    pub agent: Option<Kind>,
    /// Variables to set. Their values may be secrets.
    pub set: BTreeMap<String, String>,
    /// Variables to remove. None of them is in `set`.
    pub remove: Vec<String>,
    /// The caller's variables that are not passed on, although the host or a start-up file may set them.
    pub not_inherited: Vec<String>,
    /// Whether the agent will act without asking, as far as its command and profile tell.
    pub bypasses_approvals: bool,
    /// The command as a shell line with no prompt and no secrets, to show and to store.
    pub shown: String,
}

impl Config {
    /// Works out what to run. It does not look for the program, which may be an alias or a shell function.
    ///
    /// Fails for a target that has neither a profile nor a `HANDOVER_<T>_COMMAND`: see [`Config::knows`].
    pub fn launch(&self, request: &LaunchRequest<'_>) -> Result<Launch, Error> {
        self.launch_with(request, &[])
    }

    /// The same for a receiver that goes on in `agent`'s session `id`. Nothing here looks whether that is
    /// [closed](crate::sessions::Session::occupancy).
    pub fn resume(&self, request: &LaunchRequest<'_>, agent: Kind, id: &str) -> Result<Launch, Error> {
        let target = self.target_for(request.target, agent, request.vars)?;
        // It comes from a file, and must not pass for a flag.
        if !id.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return Err(Error::invalid(format!("{id:.80?} is not the id of a session"), "`sessions` lists them"));
        }
        let arguments = (agent.resuming()?.arguments)(id, text(request.cwd)?);
        self.launch_with(&LaunchRequest { target: &target, ..*request }, &arguments)
    }

    /// `resuming` stands between the command and its prompt.
    fn launch_with(&self, request: &LaunchRequest<'_>, resuming: &[String]) -> Result<Launch, Error> {
        let LaunchRequest { vars, target, .. } = *request;
        if !self.knows(target, vars) {
            let (installed, name) = (self.installed_sentence(vars), target.profile());
            let ways = format!("set {} or add [profiles.{name}] to config.toml", variable_name(name, "COMMAND"));
            let hint = format!("{installed} For another program, {ways}.");
            return Err(Error::invalid(format!("there is no agent called `{name}`"), hint));
        }
        let blank = Resolved::default();
        let profile = self.profiles.get(target.profile()).unwrap_or(&blank);
        let places = Places { helper: text(request.helper)?, run_dir: text(request.run_dir)?, vars };
        // Split first, so that a `{run_dir}` inside the prompt stays text.
        let with_prompt =
            |word: &String| word.split(PROMPT).map(|part| places.fill(part)).collect::<Vec<_>>().join(request.prompt);
        let model = request.model.map_or(Ok(Vec::new()), |model| self.model_arguments(target, model, vars))?;
        let prompt: Vec<String> =
            model.iter().chain(resuming).cloned().chain(profile.prompt.iter().map(with_prompt)).collect();

        let (command, words, shown) = match setting(vars, target, "COMMAND")? {
            Some(Setting { line, words }) => {
                let shown = self.redactor(vars).line(&line, &words);
                (Command::Line { line, args: prompt }, words, shown)
            }
            None => {
                let mut words = profile_words(profile, request, &places);
                let extra = setting(vars, target, "ARGS")?.map(|setting| setting.words).unwrap_or_default();
                let mut args = [profile.args.as_slice(), &extra].concat();
                if !model.is_empty() {
                    // A wrapper's own flags may look like the agent's, as in `python -m`.
                    let program = agent_of(&words);
                    (words, args) = (without_model(words, program), without_model(args, self.kind_of(target, vars)));
                }
                for word in args.iter().map(|word| places.fill(word)) {
                    let is_single = Kind::all().any(|kind| kind.about().single_flags.contains(&word.as_str()));
                    if !(is_single && words.contains(&word)) {
                        words.push(word);
                    }
                }
                let shown = shell::join(self.redactor(vars).words(&words));
                (Command::Argv([words.as_slice(), &prompt].concat()), words, shown)
            }
        };
        let added = self.redactor(vars).words(&model).into_iter().chain(resuming.iter().cloned());
        let shown = added.fold(shown, |shown, word| format!("{shown} {}", shell::quote(&word)));

        let mut set: BTreeMap<_, _> =
            profile.env.iter().map(|(name, value)| (name.clone(), places.fill(value))).collect();
        let needed = |kind: Kind| kind.0.launch_variable(&words, target.name(), target.profile(), vars);
        for (name, value) in Kind::all().filter_map(needed) {
            set.entry(name.to_owned()).or_insert(value);
        }
        let remove = environment::of_a_session().chain(profile.unset.iter().map(String::as_str));
        let remove = remove.filter(|name| !set.contains_key(*name)).map(str::to_owned).collect();
        let bypasses_approvals = profile.bypasses_approvals == Some(true) || bypasses(&words, profile);
        let not_inherited = environment::of_this_call(vars);
        Ok(Launch { command, agent: agent_of(&words), set, remove, not_inherited, bypasses_approvals, shown })
    }

    /// Whether `target` has a profile or a `HANDOVER_<T>_COMMAND`.
    pub fn knows(&self, target: &Target, vars: &Vars) -> bool {
        self.profiles.contains_key(target.profile()) || !matches!(setting(vars, target, "COMMAND"), Ok(None))
    }

    /// The agents whose program is on the `PATH` of `vars`, or that have a `HANDOVER_<T>_COMMAND`, sorted.
    /// `demo` needs no program and is not listed.
    pub fn installed(&self, vars: &Vars) -> Vec<String> {
        let found = |program: &String| programs::find(expand_home(program, vars), vars, Path::new("/")).is_some();
        let on_path = self.profiles.iter().filter(|(_, profile)| profile.command.first().is_some_and(found));
        // A variable spells `-` and `.` as `_`, so a profile's own name is preferred.
        let spelt = |name: String| {
            let mut profiles = self.profile_names();
            let profile = profiles.find(|profile| variable_name(profile, "COMMAND") == variable_name(&name, "COMMAND"));
            profile.map_or(name, str::to_owned)
        };
        let mut names: Vec<_> = on_path.map(|(name, _)| name.clone()).chain(commanded(vars).map(spelt)).collect();
        names.retain(|name| name != "demo");
        names.sort();
        names.dedup();
        names
    }

    /// The names of the variables that change the profiles' commands.
    pub fn target_variables(&self) -> impl Iterator<Item = String> {
        self.profile_names().flat_map(|profile| ["ARGS", "COMMAND"].map(|end| variable_name(profile, end)))
    }

    /// A sentence for a hint, which names the agents that are installed.
    pub fn installed_sentence(&self, vars: &Vars) -> String {
        match self.installed(vars).as_slice() {
            [] => "No agent is on PATH; `--target demo` needs none.".to_owned(),
            names => format!("Installed agents: {}.", names.join(", ")),
        }
    }
}

/// What the placeholders in a profile stand for.
struct Places<'a> {
    helper: &'a str,
    run_dir: &'a str,
    vars: &'a Vars,
}

impl Places<'_> {
    fn fill(&self, word: &str) -> String {
        let parts: Vec<_> = word.split("{helper}").map(|part| part.replace("{run_dir}", self.run_dir)).collect();
        expand_home(&parts.join(self.helper), self.vars)
    }
}

pub(super) fn expand_home(word: &str, vars: &Vars) -> String {
    match (word.strip_prefix("~/"), var(vars, "HOME")) {
        (Some(rest), Some(home)) => Path::new(home).join(rest).to_string_lossy().into_owned(),
        _ => word.to_owned(),
    }
}

fn text(path: &Path) -> Result<&str, Error> {
    let hint = "Rename the folder: an agent cannot be told a path that is not text.";
    path.to_str().ok_or_else(|| Error::invalid(format!("{} is not valid UTF-8", path.display()), hint))
}

/// The profile's command, with what lets the receiver answer unattended.
fn profile_words(profile: &Resolved, request: &LaunchRequest<'_>, places: &Places<'_>) -> Vec<String> {
    let mut words: Vec<String> = profile.command.iter().map(|word| places.fill(word)).collect();
    if request.is_our_choice {
        words.retain(|word| !(word.starts_with("--") && bypass_words().any(|bypass| bypass == word)));
        if bypasses(&[words.as_slice(), &profile.args].concat(), profile) {
            words.extend(Kind::all().find_map(|kind| kind.0.approvals_flag(&words)).map(str::to_owned));
        }
    }
    let is_outside = !request.run_dir.starts_with(request.cwd);
    if profile.allow_rules {
        let (name, has_result) = (request.target.name(), request.writes_result);
        words.extend(claude::allow_rules(places.helper, places.run_dir, name, has_result, is_outside));
    }
    if is_outside {
        words.extend(profile.add_dir.iter().map(|word| places.fill(word)));
    }
    words
}

/// Later words do not count: `ssh box claude` starts no agent in this tab.
pub(super) fn agent_of(words: &[String]) -> Option<Kind> {
    let is_assignment = |word: &&String| word.split_once('=').is_some_and(|(name, _)| is_variable_name(name));
    let program = file_name(words.iter().find(|word| !is_assignment(word))?);
    Kind::all().find(|kind| kind.about().programs.contains(&program))
}

/// Those of every agent count in any command, since a wrapper hides which agent it starts.
fn bypass_words() -> impl Iterator<Item = &'static str> {
    Kind::all().flat_map(|kind| kind.about().bypass_words).copied()
}

fn bypasses(words: &[String], profile: &Resolved) -> bool {
    bypass_words().any(|bypass| has_word(words, bypass))
        || Kind::all().any(|kind| kind.0.bypasses_approvals(words, profile.bypasses_approvals.is_some()))
}
