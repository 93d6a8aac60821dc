//! A tab with an interactive shell, used as a person uses one.

use std::cell::Cell;

use super::*;

pub(crate) struct Shell<'a> {
    world: &'a World,
    pub(crate) pane: String,
    jobs: Cell<usize>,
}

impl<'a> Shell<'a> {
    /// Opens it in the project, with all of the world's present variables.
    pub(crate) fn open(world: &'a World) -> Self {
        let (project, vars) = (world.project(), world.vars());
        let vars: Vec<_> = vars.iter().map(|(name, value)| format!("{}={}", name.display(), value.display())).collect();
        let mut open =
            vec!["new-window", "-d", "-P", "-F", "#{pane_id}", "-c", project.to_str().unwrap(), "env", "PS1=ready$ "];
        open.extend(vars.iter().map(String::as_str).chain(["bash", "--norc"]));
        let shell = Self { world, pane: world.tmux(&open), jobs: Cell::new(0) };
        shell.wait_for_text("ready$");
        shell
    }

    pub(crate) fn type_line(&self, line: &str) {
        self.world.tmux(&["send-keys", "-t", &self.pane, "-l", line, ";", "send-keys", "-t", &self.pane, "Enter"]);
    }

    #[track_caller]
    pub(crate) fn wait_for_text(&self, text: &str) {
        wait_until(text, || self.world.tmux(&["capture-pane", "-p", "-t", &self.pane]).contains(text));
    }

    /// `command` with its outputs and exit code going to files, and what [`finish`](Self::finish) finds them by.
    pub(crate) fn recorded(&self, command: &str) -> (String, String) {
        self.jobs.set(self.jobs.get() + 1);
        let job = self.world.path(format!("tmp/job{}-{}", &self.pane[1..], self.jobs.get())).display().to_string();
        (format!("{{ {command} >{job}.out 2>{job}.err; echo $? >{job}.code; }}"), job)
    }

    pub(crate) fn begin(&self, command: &str) -> String {
        let (line, job) = self.recorded(command);
        self.type_line(&line);
        job
    }

    pub(crate) fn finish(&self, job: String) -> Ran {
        let read = |extension| self.world.read(format!("{job}.{extension}"));
        Ran {
            code: eventually("the command to end", || read("code").trim().parse().ok()),
            stdout: read("out"),
            stderr: read("err"),
        }
    }

    pub(crate) fn run(&self, command: &str) -> Ran {
        self.finish(self.begin(command))
    }

    #[track_caller]
    pub(crate) fn wait_until_closed(&self) {
        wait_until("the tab to close", || !self.world.panes().contains(&self.pane));
    }
}
