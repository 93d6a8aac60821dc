//! The user's own tabs. Each records what is typed into it, and runs jobs as an agent runs tool calls.

use std::io::Write;
use std::path::{Path, PathBuf};

use handover_display_tests::{World, eventually};

use crate::hosts::Host;
use crate::processes::{self, ids_in, is_alive, soon};

pub(crate) struct UsersTab {
    pub(crate) id: String,
    pid: i32,
    folder: PathBuf,
}

impl UsersTab {
    pub(crate) fn open(host: &impl Host, world: &World, name: &str) -> Self {
        Self::open_after(host, world, name, "")
    }

    /// Runs the shell code `first` before it records anything.
    pub(crate) fn open_after(host: &impl Host, world: &World, name: &str, first: &str) -> Self {
        let folder = world.path("user").join(name);
        let script = format!(
            r#"here=${{0%/*}}; mkfifo "$here/jobs"; exec 3<>"$here/jobs" 4<&0
            stty -icanon -echo; echo $$ >"$here/pid"
            {first}
            tee "$here/typed" <&4 >/dev/null &
            while read -r job <&3; do eval "$job"; done"#
        );
        let id = host.open(world, world.write(folder.join("tab.sh"), script).to_str().unwrap());
        Self { id, pid: eventually("a tab to start", || ids_in(world, folder.join("pid")).pop()), folder }
    }

    /// Runs a script as a tool call, or else as a job that the user put in the background.
    pub(crate) fn begin(&self, job: &Path, is_in_background: bool) {
        let line = format!("/bin/sh '{}' 3>&- 4<&-", job.display());
        self.run(&if is_in_background { format!("set -m; {line} & set +m") } else { line });
    }

    /// Puts another program in the foreground, and tells whether the tab was still there for it.
    pub(crate) fn start_editor(&self, world: &World) -> bool {
        self.run(r#"set -m; /bin/sh -c 'echo $$ >"$0.pid"; exec tee "$0" >/dev/null' "$here/edited"; set +m"#);
        soon(|| self.editor(world).is_some() || !self.is_open());
        self.editor(world).is_some()
    }

    pub(crate) fn quit_editor(&self, world: &World) {
        self.editor(world).inspect(|pid| _ = processes::end(world, *pid));
    }

    fn editor(&self, world: &World) -> Option<i32> {
        ids_in(world, self.folder.join("edited.pid")).pop()
    }

    fn run(&self, line: &str) {
        // Opened for reading too, which never waits for a tab that is gone.
        let mut jobs = std::fs::File::options().read(true).write(true).open(self.folder.join("jobs")).unwrap();
        jobs.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub(crate) fn is_open(&self) -> bool {
        is_alive(self.pid, &self.folder)
    }

    pub(crate) fn typed(&self, world: &World) -> String {
        world.read(self.folder.join("typed")) + &world.read(self.folder.join("edited"))
    }
}
