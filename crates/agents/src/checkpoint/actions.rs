//! What a session did: its commands, their failures, and the files that it changed.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::hidden_failure::{has_hidden_failure, without_filters};
use super::keep::{Kept, LINE, OUTPUT, Sieve};
use crate::transcript::{Ending, Event};

/// Limits in items.
const COMMANDS: usize = 10;
const FAILURES: usize = 5;
const FILES: usize = 100;
const RUNNING: usize = 64;

/// A command that ended, or a tool call that failed.
#[derive(Clone)]
pub(super) struct Action {
    pub(super) what: String,
    pub(super) verdict: Verdict,
    /// Only a failure's.
    pub(super) output: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Passed,
    Failed,
    /// Its output tells of a failure, and a pipe or a later command gave it the status 0.
    FailedUnseen,
    Forbidden,
    Interrupted,
}

/// A command or a call that has not ended.
pub(super) struct Running {
    id: String,
    pub(super) what: String,
    pub(super) is_command: bool,
    is_subagents: bool,
    files: Vec<String>,
}

#[derive(smart_default::SmartDefault)]
pub(super) struct Actions {
    sieve: Sieve,
    /// Where the session ran; files below it are named from there.
    directory: Option<PathBuf>,
    running: VecDeque<Running>,
    #[default(Kept::new(COMMANDS))]
    pub(super) commands: Kept<Action>,
    /// Failures that no later run of the same command has cleared.
    #[default(Kept::new(FAILURES))]
    pub(super) failures: Kept<Action>,
    #[default(Kept::new(FILES))]
    pub(super) files: Kept<String>,
    /// How many times a file was changed.
    pub(super) edits: usize,
}

impl Actions {
    pub(super) fn new(sieve: Sieve, directory: Option<PathBuf>) -> Self {
        Self { sieve, directory, ..Self::default() }
    }

    pub(super) fn is_running(&self, id: &str) -> bool {
        self.running.iter().any(|running| running.id == id)
    }

    /// The last thing that was started, if it is a command with no result.
    pub(super) fn unfinished_command(&self) -> Option<&str> {
        let last = self.running.iter().rfind(|running| !running.is_subagents)?;
        last.is_command.then_some(&last.what)
    }

    pub(super) fn start_command(&mut self, id: &str, line: &str) {
        self.start(id, line, &[]).is_command = true;
    }

    pub(super) fn start_call(&mut self, id: &str, tool: &str, files: &[&str]) -> &mut Running {
        self.start(id, format!("{tool} {}", files.join(" ")).trim_end(), files)
    }

    fn start(&mut self, id: &str, what: &str, files: &[&str]) -> &mut Running {
        if self.running.len() == RUNNING {
            self.running.pop_front();
        }
        let (what, files) = (self.sieve.clip(what, LINE), files.iter().map(|&path| path.to_owned()).collect());
        self.running.push_back_mut(Running { id: id.into(), what, is_command: false, is_subagents: false, files })
    }

    fn take_running(&mut self, is_it: impl Fn(&Running) -> bool) -> Option<Running> {
        self.running.remove(self.running.iter().position(is_it)?)
    }

    /// Records the end of what `id` names, and returns that. What the user declined leaves no record here.
    pub(super) fn end(&mut self, id: &str, output: &str, ending: Ending<'_>) -> Option<Running> {
        let running = self.take_running(|running| running.id == id)?;
        let Running { what, is_command, files, .. } = &running;
        let verdict = match ending {
            Ending::Declined { .. } => {
                // Codex first reports it as aborted.
                self.commands.remove(|earlier| earlier.what == *what && earlier.verdict == Verdict::Interrupted);
                return Some(running);
            }
            Ending::Succeeded if *is_command && has_hidden_failure(what, output) => Verdict::FailedUnseen,
            Ending::Succeeded => Verdict::Passed,
            Ending::Failed => Verdict::Failed,
            Ending::Forbidden => Verdict::Forbidden,
            Ending::Interrupted => Verdict::Interrupted,
        };
        let has_failed = matches!(verdict, Verdict::Failed | Verdict::FailedUnseen);
        let output = if has_failed { self.sieve.clip(output, OUTPUT) } else { String::new() };
        let action = Action { what: what.clone(), verdict, output };
        let score = self.sieve.score(what) + self.sieve.score(&action.output);
        if has_failed || verdict == Verdict::Passed {
            self.failures.remove(|earlier| without_filters(&earlier.what) == without_filters(what));
        }
        if has_failed {
            self.failures.push(action.clone(), 1, score);
        } else if verdict == Verdict::Passed {
            files.iter().for_each(|path| self.changed(path));
        }
        if *is_command {
            self.commands.remove(|earlier| earlier.what == *what);
            self.commands.push(action, 1, score);
        }
        Some(running)
    }

    pub(super) fn changed(&mut self, path: &str) {
        if path.trim().is_empty() {
            return;
        }
        let inside = self.directory.as_ref().and_then(|directory| Path::new(path).strip_prefix(directory).ok());
        let path = self.sieve.clip(inside.and_then(Path::to_str).unwrap_or(path).trim_start_matches("./"), 1024);
        self.files.remove(|earlier| *earlier == path);
        let score = self.sieve.score(&path);
        self.files.push(path, 1, score);
        self.edits += 1;
    }

    /// Of a subagent only the edits count: it was told its work by the agent, and has reported to it.
    pub(super) fn take_subagents(&mut self, event: &Event<'_>) {
        match event {
            Event::Call { id, tool, files, .. } if !files.is_empty() => {
                self.start_call(id, tool, files).is_subagents = true;
            }
            Event::Outcome { id, ending, .. } => {
                if let Some(call) = self.take_running(|running| running.is_subagents && running.id == *id)
                    && *ending == Ending::Succeeded
                {
                    call.files.iter().for_each(|path| self.changed(path));
                }
            }
            Event::Changed(path) => self.changed(path),
            _ => {}
        }
    }
}
