//! A sandbox with the command in it.

use std::ffi::OsStr;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use handover_display_testkit::{Sandbox, eventually};
use handover_sys::files;
use serde_json::Value;

use crate::Ran;

/// A [`Sandbox`] that has the command on its `PATH` as `handover-display`.
pub struct World {
    sandbox: Sandbox,
    binary: PathBuf,
}

impl World {
    /// Use the [`world!`](crate::world) macro, which knows the binary.
    pub fn new(sandbox: Sandbox, binary: impl AsRef<Path>) -> Self {
        sandbox.link("handover-display", binary.as_ref().canonicalize().unwrap());
        let binary = sandbox.path("bin/handover-display");
        // The system's login files put its own folders first, where a real agent could take a script's place.
        for profile in ["home/.profile", "home/.zprofile"] {
            sandbox.write(profile, format!("PATH='{}'\n{}", sandbox.path("bin").display(), sandbox.read(profile)));
        }
        Self { sandbox, binary }
    }

    /// The command's link on `PATH`, by which prompts name it.
    pub fn binary(&self) -> &Path {
        &self.binary
    }

    /// The command, not yet run.
    pub fn cli_command(&self, args: &[impl AsRef<OsStr>]) -> Command {
        let mut command = self.command(&self.binary);
        command.args(args);
        command
    }

    /// Runs the command to its end, outside any tab.
    pub fn cli(&self, args: &[impl AsRef<OsStr>]) -> Ran {
        self.cli_command(args).output().unwrap().into()
    }

    /// Starts the command with its outputs piped.
    pub fn spawn(&self, args: &[impl AsRef<OsStr>]) -> Child {
        self.cli_command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Runs a shell line to its end, outside any tab.
    pub fn sh(&self, line: &str) -> Ran {
        self.command("/bin/sh").args(["-c", line]).output().unwrap().into()
    }

    /// Runs a line of the manual or a skill. A watch never ends, so it succeeds if it prints something.
    pub fn example(&self, line: &str) -> Ran {
        if !line.contains(" --watch") {
            return self.sh(line);
        }
        let command = line.split(" #").next().unwrap();
        let first = "read -r first <shown && rm shown && kill $! 2>/dev/null; [ -n \"$first\" ]";
        self.sh(&format!("mkfifo shown; {command} >shown & {first}"))
    }

    /// The verbs that `--help` lists, in its order.
    pub fn verbs(&self) -> Vec<String> {
        let help = self.cli(&["--help"]).ok().stdout;
        let entries = help.lines().take_while(|line| *line != "Options:").filter_map(|line| line.strip_prefix("  "));
        let verbs: Vec<_> = entries.map(|entry| entry.split(' ').next().unwrap().to_owned()).collect();
        assert!(verbs.len() > 30, "{help}");
        verbs
    }

    /// Reads a JSON file that must exist.
    #[track_caller]
    pub fn json_file(&self, path: impl AsRef<Path>) -> Value {
        serde_json::from_str(&self.read(&path)).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
    }

    /// The project's run directories.
    pub fn runs(&self) -> Vec<PathBuf> {
        runs_of(&self.project())
    }

    /// The project's first run directory, once there is one.
    pub fn run_dir(&self) -> String {
        eventually("a run directory", || self.runs().first().map(|run| run.to_str().unwrap().to_owned()))
    }

    /// Defines the target `name` as a shell script. In `body`, `answer` does what the prompt asks
    /// and returns, and `await FILE` waits for a file in the project. Each start adds a line to
    /// `project/<name>.starts`.
    pub fn receiver(&mut self, name: &str, body: &str) {
        let prelude = format!(
            "for prompt; do :; done\nanswer() {{ '{}' demo-receiver -- \"$prompt\" </dev/null; }}\n\
             await() {{ until [ -e '{project}'/\"$1\" ]; do sleep 0.02; done; }}\necho $$ >>'{project}/{name}.starts'",
            self.binary.display(),
            project = self.project().display(),
        );
        let script = self.script(&format!("receiver-{name}"), &format!("{prelude}\n{body}"));
        self.set(&format!("HANDOVER_{}_COMMAND", name.to_uppercase().replace('-', "_")), script);
    }

    /// How often the scripted receiver `name` has been started.
    pub fn starts(&self, name: &str) -> usize {
        self.read(format!("project/{name}.starts")).lines().count()
    }

    /// The ids of the panes on this sandbox's tmux server; none if it is not running.
    pub fn panes(&self) -> Vec<String> {
        let listed = self.try_tmux(&["list-panes", "-a", "-F", "#{pane_id}"]).unwrap_or_default();
        listed.lines().map(str::to_owned).collect()
    }
}

/// The run directories of the project in this folder, sorted.
pub fn runs_of(project: &Path) -> Vec<PathBuf> {
    let mut runs = files::entries(&project.join(".omx/artifacts")).unwrap_or_default();
    runs.retain(|run| !files::name(run).starts_with('.'));
    runs
}

impl Deref for World {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for World {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}
