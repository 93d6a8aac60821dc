//! The user's own tabs. Each records what is typed into it, and runs jobs as an agent runs tool calls.

use std::io::Write;
use std::path::PathBuf;

use handover_display_tests::{World, eventually};

use crate::hosts::Host;
use crate::processes::{ids_in, is_alive};

pub(crate) struct UsersTab {
    pub(crate) id: String,
    pid: i32,
    folder: PathBuf,
}

impl UsersTab {
    pub(crate) fn open(host: &impl Host, world: &World, name: &str) -> Self {
        let folder = world.path("user").join(name);
        let script = r#"here=${0%/*}; mkfifo "$here/jobs"; exec 3<>"$here/jobs" 4<&0
            stty -icanon -echo; tee "$here/typed" <&4 >/dev/null &
            echo $$ >"$here/pid"
            while read -r job <&3; do /bin/sh "$job" 3>&- 4<&-; done"#;
        let id = host.open(world, world.write(folder.join("tab.sh"), script).to_str().unwrap());
        Self { id, pid: eventually("a tab to start", || ids_in(world, folder.join("pid")).pop()), folder }
    }

    pub(crate) fn begin(&self, job: &std::path::Path) {
        // Opened for reading too, which never waits for a tab that is gone.
        let mut jobs = std::fs::File::options().read(true).write(true).open(self.folder.join("jobs")).unwrap();
        jobs.write_all(format!("{}\n", job.display()).as_bytes()).unwrap();
    }

    pub(crate) fn is_open(&self, world: &World) -> bool {
        is_alive(world, self.pid)
    }

    pub(crate) fn typed(&self, world: &World) -> String {
        world.read(self.folder.join("typed"))
    }
}
