//! What a library call knows of its caller, in place of global state.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use handover_sys::{Result, folders};

const DEFAULT_CALL_TIMEOUT: Duration = Duration::from_secs(10);

/// The caller's variables, directory and process id. Cheap to clone.
///
/// ```
/// # use handover_display_core::Context;
/// let context = Context::new(std::env::vars_os(), std::env::current_dir()?);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, derive_more::Debug)]
#[debug("Context {{ cwd: {cwd:?}, pid: {pid}, .. }}")]
pub struct Context {
    vars: Arc<BTreeMap<OsString, OsString>>,
    cwd: PathBuf,
    pid: u32,
    call_timeout: Duration,
    workspace: Option<String>,
}

impl Context {
    /// A context for this process, with these variables alone and an absolute working directory.
    pub fn new(
        vars: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
        cwd: impl Into<PathBuf>,
    ) -> Self {
        let vars = Arc::new(vars.into_iter().map(|(name, value)| (name.into(), value.into())).collect());
        Self { vars, cwd: cwd.into(), pid: std::process::id(), call_timeout: DEFAULT_CALL_TIMEOUT, workspace: None }
    }

    /// Sets one variable.
    #[must_use]
    pub fn with_var(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        Arc::make_mut(&mut self.vars).insert(name.into(), value.into());
        self
    }

    /// Acts from another directory, which may be relative to the present one.
    #[must_use]
    pub fn with_cwd(mut self, cwd: impl AsRef<Path>) -> Self {
        self.cwd = self.cwd.join(cwd);
        self
    }

    /// Acts for another process when proving which tab is the caller's.
    #[must_use]
    pub fn with_pid(mut self, pid: u32) -> Self {
        self.pid = pid;
        self
    }

    /// Sets how long one request to a host may take. The default is 10 s.
    #[must_use]
    pub fn with_call_timeout(mut self, timeout: Duration) -> Self {
        self.call_timeout = timeout;
        self
    }

    /// Chooses the workspace in which tabs open, ahead of `HANDOVER_WORKSPACE`. An empty name chooses none.
    #[must_use]
    pub fn with_workspace(mut self, workspace: impl Into<String>) -> Self {
        self.workspace = Some(workspace.into());
        self
    }

    /// A variable's value. One that is empty or not UTF-8 counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        handover_sys::var(&self.vars, name)
    }

    /// Every variable. They may hold secrets, so never log them.
    pub fn vars(&self) -> &BTreeMap<OsString, OsString> {
        &self.vars
    }

    /// The caller's working directory.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// The caller's process id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// How long one request to a host may take.
    pub fn call_timeout(&self) -> Duration {
        self.call_timeout
    }

    /// The workspace that the user chose, by default in `HANDOVER_WORKSPACE`.
    pub fn workspace(&self) -> Option<&str> {
        self.workspace.as_deref().or_else(|| self.var("HANDOVER_WORKSPACE")).filter(|name| !name.is_empty())
    }

    /// The user's home, from `HOME`.
    pub fn home(&self) -> Option<&Path> {
        folders::home(&self.vars)
    }

    /// `$XDG_STATE_HOME/handover-display`, by default under `~/.local/state`. It may not exist yet.
    pub fn state_dir(&self) -> Result<PathBuf> {
        folders::state(&self.vars)
    }

    /// The folder for files that a backend needs only while a tab opens. It may not exist yet.
    /// [`prune_tabs`](crate::Registry::prune_tabs) clears what a crash leaves there.
    pub fn opening_dir(&self) -> Result<PathBuf> {
        Ok(self.state_dir()?.join("opening"))
    }

    /// Finds a program on this context's `PATH`, or by its path. A host's shim for it does not count.
    pub fn which(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        handover_sys::programs::find(program, &self.vars, &self.cwd)
    }

    /// A command with this context's variables alone, for [`process::run`](crate::process::run).
    ///
    /// It starts in `/`, so a deleted working directory cannot break a call to a host.
    pub fn command(&self, program: impl AsRef<OsStr>) -> tokio::process::Command {
        let mut command = tokio::process::Command::new(program);
        command.env_clear().envs(self.vars.iter()).current_dir("/").kill_on_drop(true);
        command
    }
}
