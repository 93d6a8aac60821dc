//! What a caller asks of a new tab, and the checks that need no tab.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use smart_default::SmartDefault;

use super::dialect::Dialect;
use super::log::log_path;
use crate::surface::looks_like_handle;
use crate::{Context, Customs, Error, Result, Split};

const MAX_LABEL_BYTES: usize = 512;

#[derive(Clone)]
pub(crate) enum Program {
    UserShell,
    Words(Vec<String>),
    Line { line: String, args: Vec<String> },
}

impl Program {
    /// What was given of it; nothing for the user's shell.
    pub(crate) fn words(&self) -> Vec<&String> {
        match self {
            Self::UserShell => Vec::new(),
            Self::Words(words) => words.iter().collect(),
            Self::Line { line, args } => std::iter::once(line).chain(args).collect(),
        }
    }
}

/// What to open.
///
/// ```
/// # use handover_display_core::TabSpec;
/// let spec = TabSpec::command(["cargo", "test"]).title("tests").env("RUST_LOG", "debug").name("worker-1");
/// ```
// Its debug form leaves out arguments and variables, which may hold secrets.
#[derive(Clone, SmartDefault, derive_more::Debug)]
#[must_use]
#[debug("TabSpec {{ program: {:?}, name: {name:?}, .. }}", self.program_name())]
pub struct TabSpec {
    #[default(Program::UserShell)]
    pub(crate) program: Program,
    pub(crate) title: Option<String>,
    pub(crate) cwd: PathBuf,
    pub(crate) set: Vec<(String, String)>,
    pub(crate) remove: Vec<String>,
    /// What is held back of the caller's variables, if the program gets them.
    pub(crate) inherit_except: Option<Vec<String>>,
    pub(crate) name: Option<String>,
    pub(crate) keep_exited: bool,
    pub(crate) workspace: Option<String>,
    pub(crate) needs_its_window: bool,
    pub(crate) split: Option<Split>,
    pub(crate) agent: Option<String>,
    pub(crate) log: Option<PathBuf>,
    pub(crate) through_shell: bool,
    /// Those of the host that it opens on.
    pub(crate) customs: Customs,
    #[default(Duration::from_secs(20))]
    pub(crate) timeout: Duration,
    #[default(Duration::from_secs(5))]
    pub(crate) shell_wait: Duration,
}

impl TabSpec {
    /// The user's login shell. The tab closes when that shell ends, unless it has a [`log`](Self::log).
    pub fn shell() -> Self {
        Self::default()
    }

    /// A program and its arguments. The tab stays open after it ends, to show its last screen.
    pub fn command(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { program: Program::Words(words.into_iter().map(Into::into).collect()), ..Self::shell() }
    }

    /// A line of shell code that the user wrote, followed by `args` as literal words.
    pub fn shell_line(line: impl Into<String>, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let args = args.into_iter().map(Into::into).collect();
        Self { program: Program::Line { line: line.into(), args }, ..Self::shell() }
    }

    /// The tab's title. The default is its name, or else its program's.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = Some(title.into());
        self
    }

    /// The directory to start in, relative to the context's.
    pub fn cwd(mut self, cwd: impl Into<PathBuf>) -> Self {
        self.cwd = cwd.into();
        self
    }

    /// Sets a variable. Its value is never written to disk or passed to the host.
    ///
    /// The program otherwise gets the host's variables and the caller's `PATH`.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.set.push((name.into(), value.into()));
        self
    }

    /// Removes a variable that the host or a start-up file would pass on.
    pub fn env_remove(mut self, name: impl Into<String>) -> Self {
        self.remove.push(name.into());
        self
    }

    /// Gives the program the context's variables in place of the host's. For those named in `except`, the host's stay.
    ///
    /// Those that describe a terminal, a tab or a shell, such as `TERM`, `TMUX` and `PWD`, are the new tab's own.
    /// Start-up files see the rest and cannot override them, except that they may add to `PATH` and reorder it.
    /// [`env`](Self::env) and [`env_remove`](Self::env_remove) win over all. A name that no shell can set is dropped.
    pub fn inherit_env(mut self, except: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.inherit_except.get_or_insert_default().extend(except.into_iter().map(Into::into));
        self
    }

    /// Names the tab for this user. Opening a name again returns the live tab that has it, and
    /// replaces one whose program has ended. A live one with another directory or command is a `Conflict`.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// With a [`name`](Self::name), returns the tab whose program has exited too, and does not run it again.
    /// One that was cut off with its tab has no status, and is replaced.
    pub fn keep_exited(mut self, keep_exited: bool) -> Self {
        self.keep_exited = keep_exited;
        self
    }

    /// The workspace or session to open in. The default is the context's, or else the caller's own.
    pub fn workspace(mut self, workspace: impl Into<String>) -> Self {
        self.workspace = Some(workspace.into());
        self
    }

    /// On a host that shows each tab in a window, fails without running the program if no window shows it.
    pub fn needs_its_window(mut self, needs_its_window: bool) -> Self {
        self.needs_its_window = needs_its_window;
        self
    }

    /// Opens it on this side of the caller's own tab.
    ///
    /// Where the host has no splits, that tab is not proven or there is no room, a tab is opened, and
    /// [`TabRecord::why_no_split`](crate::TabRecord::why_no_split) says why.
    pub fn split(mut self, side: Split) -> Self {
        self.split = Some(side);
        self
    }

    /// Adds all that the tab prints to this file, byte for byte. The path is relative to the context's directory.
    ///
    /// The file is created if need be, and gets mode 600. A host that does not claim
    /// [`log`](crate::Capabilities::log) refuses. See [`Tab::flush_log`](crate::Tab::flush_log).
    pub fn log(mut self, file: impl Into<PathBuf>) -> Self {
        self.log = Some(file.into());
        self
    }

    /// Tells the host which coding agent the program is, such as `claude` or `codex`.
    pub fn agent(mut self, agent: impl Into<String>) -> Self {
        self.agent = Some(agent.into());
        self
    }

    /// Starts the program through the user's interactive shell, so that aliases and functions apply.
    ///
    /// That needs fish or a POSIX shell in `SHELL`. With any other, the program starts directly.
    pub fn through_shell(mut self, through_shell: bool) -> Self {
        self.through_shell = through_shell;
        self
    }

    /// Whether the context's `SHELL` is one that [`through_shell`](Self::through_shell) can use.
    pub fn supports_shell_of(context: &Context) -> bool {
        Dialect::of(context.var("SHELL").unwrap_or("/bin/sh")).is_some()
    }

    /// How long the tab has to show that it started. The default is 20 s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// How long opening waits for the user's start-up files; 5 s by default. After that it returns
    /// a tab that is `Starting`, since they may be asking a question.
    pub fn shell_wait(mut self, wait: Duration) -> Self {
        self.shell_wait = wait;
        self
    }

    /// The program's name, never its arguments or a line, which may hold secrets.
    pub(crate) fn program_name(&self) -> &str {
        match &self.program {
            Program::Words(words) => words.first().map_or("", String::as_str),
            Program::UserShell | Program::Line { .. } => "shell",
        }
    }

    pub(crate) fn shown_title(&self) -> String {
        let program = self.program_name().rsplit('/').next().unwrap_or_default();
        self.title.as_deref().or(self.name.as_deref()).unwrap_or(program).to_owned()
    }

    /// Takes on a host's customs, and adds what its wrappers need. What the caller has set or removed wins.
    pub(crate) fn following(mut self, customs: Customs, context: &Context) -> Self {
        let is_inherited = |name: &&str| {
            let is_passed_on = self.inherit_except.as_ref().is_some_and(|except| except.iter().all(|it| it != name));
            is_passed_on && context.var(name).is_some() && self.remove.iter().all(|it| it != name)
        };
        let inherited = context.vars().keys().filter_map(|name| name.to_str()).filter(is_inherited);
        let given: Vec<_> = inherited.chain(self.set.iter().map(|(name, _)| name.as_str())).collect();
        let mut needed = (customs.variables)(&given);
        needed.retain(|(name, _)| !self.remove.contains(name));
        self.set.splice(..0, needed);
        Self { customs, ..self }
    }

    /// Refuses what cannot work, and makes the directory absolute.
    pub(crate) fn checked(mut self, context: &Context) -> Result<Self> {
        let words = self.program.words();
        if !matches!(self.program, Program::UserShell) && words.first().is_none_or(|first| first.trim().is_empty()) {
            return Err(Error::invalid("the command is empty", "name a program to run"));
        }
        if words.into_iter().chain(self.set.iter().map(|(_, value)| value)).any(|text| text.contains('\0')) {
            return Err(Error::invalid("an argument or a variable holds a NUL character", "remove it"));
        }
        self.set.iter().map(|(name, _)| name).chain(&self.remove).try_for_each(|name| check_variable(name))?;
        self.workspace = self.workspace.or_else(|| context.workspace().map(str::to_owned));
        let title = Some(self.shown_title());
        for (what, label) in [("name", &self.name), ("workspace", &self.workspace), ("title", &title)] {
            label.as_deref().map_or(Ok(()), |label| check_label(what, label))?;
        }
        if self.name.as_deref().is_some_and(looks_like_handle) {
            let hint = "choose a name that does not start with `hd1.`";
            return Err(Error::invalid("that name looks like a handle", hint));
        }
        self.cwd = existing_directory(&context.cwd().join(&self.cwd))?;
        self.log = self.log.map(|file| log_path(&context.cwd().join(file))).transpose()?;
        Ok(self)
    }
}

fn check_variable(name: &str) -> Result<()> {
    let is_valid = handover_sys::is_variable_name(name);
    let hint = "use letters, digits and _, and do not start with a digit";
    if is_valid { Ok(()) } else { Err(Error::invalid(format!("{name:?} is not a variable name"), hint)) }
}

pub(crate) fn check_label(what: &str, label: &str) -> Result<()> {
    let fault = match label {
        _ if label.trim().is_empty() => "is empty".to_owned(),
        _ if label.contains(char::is_control) => "holds a control character".to_owned(),
        _ if label.len() > MAX_LABEL_BYTES => format!("is over the limit of {MAX_LABEL_BYTES} bytes"),
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("the {what} {fault}"), format!("give the {what} as one short line of text")))
}

fn existing_directory(path: &Path) -> Result<PathBuf> {
    let unusable = |why: &dyn fmt::Display| {
        Error::invalid(format!("cannot start in {}: {why}", path.display()), "name a directory that exists")
    };
    let directory = path.canonicalize().map_err(|error| unusable(&error))?;
    if directory.is_dir() { Ok(directory) } else { Err(unusable(&"it is not a directory")) }
}
