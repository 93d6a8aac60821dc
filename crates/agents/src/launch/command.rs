//! What to run for a target: its command, its variables, and a form that is safe to show.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use handover_sys::Redactor;

use super::profile::{PROMPT, Profile};
use super::variables::{Setting, setting, variable_name};
use super::{Config, Error, Target, Vars, var};
use crate::shell;

/// Variables that describe one agent's session. A receiver that inherited them would pass for the source.
const SESSION_VARIABLES: &str = "AGENT AI_AGENT \
    CLAUDECODE CLAUDE_CODE_CHILD_NOTES_DIR CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH \
    CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_SESSION_ID \
    CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS CLAUDE_EFFORT CLAUDE_PID \
    CODEX_CI CODEX_PERMISSION_PROFILE CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED CODEX_SESSION_ID CODEX_THREAD_ID \
    CODEX_TOOL_CALL_ID CODEX_VERSION \
    GEMINI_CLI OMPCODE OPENCODE OPENCODE_PID \
    OMXBOX_ACTIVE OMX_CODEGRAPH_PROJECT_PATH OMX_CODEX_LAUNCH_ID OMX_ENTRY_PATH OMX_GIT_COMMON_DIR \
    OMX_MADMAX_DETACHED_CONTEXT OMX_REPO_ROOT OMX_ROOT OMX_SESSION_ID OMX_SOURCE_CWD OMX_STARTUP_CWD OMX_STATE_ROOT \
    OMX_TEAM_INTERNAL_WORKER OMX_TEAM_LEADER_CWD OMX_TEAM_STATE_ROOT OMX_TEAM_WORKER OMX_TEAM_WORKER_LAUNCH_ARGS \
    OMX_TMUX_HUD_LEADER_PANE OMX_TMUX_HUD_OWNER OMX_WORKTREE_ROOT OMX_WORKTREE_SCOPE";

/// Flags, and values of flags, with which some agent acts without asking.
const BYPASS_WORDS: [&str; 9] = [
    "--auto-approve",
    "--dangerously-bypass-approvals-and-sandbox",
    "--dangerously-skip-permissions",
    "--madmax",
    "--madmax-spark",
    "--yolo",
    "bypassPermissions",
    "danger-full-access",
    "yolo",
];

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
    /// Variables to set. Their values may be secrets.
    pub set: BTreeMap<String, String>,
    /// Variables to remove. None of them is in `set`.
    pub remove: Vec<String>,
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
        let LaunchRequest { vars, target, .. } = *request;
        if !self.knows(target, vars) {
            let hint = format!(
                "{} For another program, set {} or add [profiles.{}] to config.toml.",
                self.installed_sentence(vars),
                variable_name(target.profile(), "COMMAND"),
                target.profile()
            );
            return Err(Error::invalid(format!("there is no agent called `{}`", target.profile()), hint));
        }
        let blank = Profile::default();
        let profile = self.profiles.get(target.profile()).unwrap_or(&blank);
        let places = Places { helper: text(request.helper)?, run_dir: text(request.run_dir)?, vars };
        // Split first, so that a `{run_dir}` inside the prompt stays text.
        let with_prompt =
            |word: &String| word.split(PROMPT).map(|part| places.fill(part)).collect::<Vec<_>>().join(request.prompt);
        let prompt: Vec<String> = profile.prompt.iter().map(with_prompt).collect();

        let (command, words, shown) = match setting(vars, target, "COMMAND")? {
            Some(Setting { line, words }) => {
                let shown = Redactor::new(vars).line(&line, &words);
                (Command::Line { line, args: prompt }, words, shown)
            }
            None => {
                let mut words = profile_words(profile, request, &places);
                let extra = setting(vars, target, "ARGS")?.map(|setting| setting.words).unwrap_or_default();
                for word in profile.args.iter().chain(&extra).map(|word| places.fill(word)) {
                    // Codex refuses to start if it is given this flag twice.
                    if !(word == "--no-daemon" && words.contains(&word)) {
                        words.push(word);
                    }
                }
                let shown = shell::join(Redactor::new(vars).words(&words));
                (Command::Argv([words.as_slice(), &prompt].concat()), words, shown)
            }
        };

        let mut set: BTreeMap<_, _> =
            profile.env.iter().map(|(name, value)| (name.clone(), places.fill(value))).collect();
        if let Some(root) = omx_root(&words, target, vars) {
            set.entry("OMX_ROOT".to_owned()).or_insert(root);
        }
        // Codex turns colour off for its tool calls, which is not the user's wish for the next agent.
        let colour = var(vars, "CODEX_CI").map(|_| "NO_COLOR");
        let remove = SESSION_VARIABLES.split_whitespace().chain(colour).chain(profile.unset.iter().map(String::as_str));
        let remove = remove.filter(|name| !set.contains_key(*name)).map(str::to_owned).collect();
        let bypasses_approvals = profile.bypasses_approvals == Some(true) || bypasses(&words, profile);
        Ok(Launch { command, set, remove, bypasses_approvals, shown })
    }

    /// Whether `target` has a profile or a `HANDOVER_<T>_COMMAND`.
    pub fn knows(&self, target: &Target, vars: &Vars) -> bool {
        self.profiles.contains_key(target.profile()) || !matches!(setting(vars, target, "COMMAND"), Ok(None))
    }

    /// The profiles whose program is on the `PATH` of `vars`, sorted. `demo` needs none and is not listed.
    pub fn installed(&self, vars: &Vars) -> Vec<&str> {
        let found = |program: &String| which::which_in(expand_home(program, vars), var(vars, "PATH"), "/").is_ok();
        let installed = self.profiles.iter().filter(|(_, profile)| profile.command.first().is_some_and(found));
        installed.map(|(name, _)| name.as_str()).collect()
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

fn expand_home(word: &str, vars: &Vars) -> String {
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
fn profile_words(profile: &Profile, request: &LaunchRequest<'_>, places: &Places<'_>) -> Vec<String> {
    let mut words: Vec<String> = profile.command.iter().map(|word| places.fill(word)).collect();
    let is_outside = !request.run_dir.starts_with(request.cwd);
    if profile.allow_rules {
        words.extend(claude_allow_rules(places, is_outside.then_some(request.target)));
    }
    if is_outside {
        words.extend(profile.add_dir.iter().map(|word| places.fill(word)));
    }
    words
}

/// Lets Claude Code run `<helper> ack` and `<helper> ready` unasked. For a target that starts
/// away from its run, it may also read the run and write in its own folder there.
fn claude_allow_rules(places: &Places<'_>, away: Option<&Target>) -> Vec<String> {
    let escape = |text: &str, special: &str| -> String {
        text.chars().flat_map(|c| (c == '\\' || special.contains(c)).then_some('\\').into_iter().chain([c])).collect()
    };
    // A path is escaped twice: as part of a pattern, then as the content of a rule.
    let rule = |tool: &str, pattern: String| format!("{tool}({})", escape(&pattern, "()"));
    let helper = escape(&shell::quote(places.helper), "*");
    let mut rules = vec![rule("Bash", format!("{helper} ack *")), rule("Bash", format!("{helper} ready *"))];
    if let Some(target) = away {
        // One slash would mean the project's root.
        let run = format!("/{}", escape(places.run_dir, "*?[]"));
        rules.extend([rule("Read", format!("{run}/**")), rule("Edit", format!("{run}/targets/{}/**", target.name()))]);
    }
    if rules.iter().any(|rule| rule.contains(r"\)")) {
        // `--allowedTools` ends a rule at any closing bracket, escaped or not.
        return vec![format!("--settings={}", serde_json::json!({"permissions": {"allow": rules}}))];
    }
    rules.iter().map(|rule| format!("--allowedTools={rule}")).collect()
}

fn runs(words: &[String], program: &str) -> bool {
    words.iter().any(|word| word.rsplit('/').next() == Some(program))
}

/// omx allows one conversation for each root, and a killed one leaves it locked. `--madmax` makes its own.
fn omx_root(words: &[String], target: &Target, vars: &Vars) -> Option<String> {
    let is_omx = target.profile() == "omx" || runs(words, "omx");
    if !is_omx || words.iter().any(|word| word.starts_with("--madmax")) {
        return None;
    }
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    Some(format!("{}/.omx/instances/handover-{}-{now}", var(vars, "HOME")?.to_str()?, target.name()))
}

fn bypasses(words: &[String], profile: &Profile) -> bool {
    let has = |wanted: &str| words.iter().flat_map(|word| word.split([' ', '=', '"'])).any(|part| part == wanted);
    // omp asks for nothing until it is given another mode.
    let omp_default = runs(words, "omp") && !has("--approval-mode") && profile.bypasses_approvals.is_none();
    BYPASS_WORDS.into_iter().any(has) || (runs(words, "gemini") && has("-y")) || omp_default
}
