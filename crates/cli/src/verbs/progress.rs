//! Progress on stderr: a spinner on a terminal, and in a pipe only what the reader must know.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use handover_display_core::shell;
use handover_run::{Event, LaunchOptions, TargetState};
use handover_sys::text::printable_line;
use indicatif::{ProgressBar, ProgressStyle};

use super::output::{self, Exit};
use crate::ops::Notice;
use crate::process::outlive_the_tab;

const SPINNER_TICK: Duration = Duration::from_millis(250);

#[derive(Clone, Default)]
pub(crate) struct Progress(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    spinner: Option<ProgressBar>,
    /// The verb and the run that continue what is under way.
    continuation: Option<(&'static str, PathBuf)>,
    /// The flags with which it goes on in the same way.
    flags: Vec<String>,
    /// The same command goes on with it.
    is_repeatable: bool,
    /// What else a person must know after Ctrl-C.
    parting_words: Option<String>,
}

impl Progress {
    /// Shows what is being waited for, on a terminal.
    pub(crate) fn waiting(&self, what: impl Into<String>) {
        if !io::stderr().is_terminal() {
            return;
        }
        let mut state = self.state();
        let spinner = state.spinner.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}")
                .unwrap_or_else(|_| ProgressStyle::default_spinner());
            let spinner = ProgressBar::new_spinner().with_style(style);
            spinner.enable_steady_tick(SPINNER_TICK);
            spinner
        });
        spinner.set_message(printable_line(&what.into()));
    }

    pub(crate) fn finish(&self) {
        if let Some(spinner) = self.state().spinner.take() {
            spinner.finish_and_clear();
        }
    }

    pub(crate) fn continues_with(&self, verb: &'static str, run_dir: &Path) {
        self.state().continuation = Some((verb, run_dir.to_owned()));
    }

    pub(crate) fn continues_as(&self, options: &LaunchOptions) {
        let into = options.into.iter().flat_map(|(target, tab)| ["--into".to_owned(), format!("{target}={tab}")]);
        self.state().flags = options.flags().into_iter().chain(into).collect();
    }

    pub(crate) fn continues_when_repeated(&self) {
        self.state().is_repeatable = true;
    }

    pub(crate) fn if_interrupted(&self, words: String) {
        self.state().parting_words = Some(words);
    }

    /// The run that is under way, once there is one.
    pub(crate) fn run_dir(&self) -> Option<PathBuf> {
        self.state().continuation.as_ref().map(|(_, run_dir)| run_dir.clone())
    }

    pub(crate) fn show(&self, notice: Notice) {
        match notice {
            Notice::Note(text) => self.note(&text),
            Notice::Warning(text) => self.say(|| output::warn(&text)),
            Notice::Waiting(what) => self.waiting(what),
            Notice::Handover(event) => self.show_event(event),
            Notice::Sending | Notice::Sent => {}
            Notice::Closing => outlive_the_tab(),
        }
    }

    fn show_event(&self, event: Event) {
        match event {
            Event::Run { dir, continued, .. } => {
                self.continues_with("launch", &dir);
                self.note(&format!("{}: {}", if continued { "continuing run" } else { "run" }, dir.display()));
            }
            Event::Launching { target, command, bypasses_approvals, .. } => {
                self.note(&format!("starting {target}: {command}"));
                if bypasses_approvals {
                    self.say(|| output::warn(&format!("{target} bypasses approvals: it will act without asking")));
                }
                self.waiting(format!("starting {target}"));
            }
            Event::Target { target, state, detail, .. } => {
                if let Some(detail) = detail {
                    self.note(&format!("{target} is {}; {detail}", state.as_str()));
                }
                let waiting = if state == TargetState::Ready { "the other targets" } else { "READY" };
                self.waiting(format!("{target} is {}; waiting for {waiting}", state.as_str()));
            }
            Event::Round { round, what, .. } => self.note(&format!("round {round}: {what}")),
            Event::Awaiting { round, targets, .. } => {
                self.waiting(format!("round {round}: waiting for {}", targets.join(", ")))
            }
            Event::Warning(warning) => self.say(|| output::warn(&warning)),
            Event::SourceCloseScheduled(delay) => {
                self.waiting(format!("closing the source in {delay:?}; Ctrl-C keeps it"))
            }
            Event::ClosingSource => {
                self.finish();
                outlive_the_tab();
            }
            _ => {}
        }
    }

    pub(crate) fn interrupted(&self, helper: Option<&Path>) -> Exit {
        self.finish();
        output::note("interrupted");
        let state = self.state();
        if state.is_repeatable {
            output::note("Receivers keep running. To continue, run the same command again.");
        } else if let Some((verb, run_dir)) = &state.continuation {
            let helper = helper.map_or("handover-display".into(), Path::to_string_lossy);
            let words = [&helper, *verb, "--run-dir", &run_dir.to_string_lossy()].map(str::to_owned);
            let line = shell::join(words.iter().chain(&state.flags));
            output::note(&format!("Receivers keep running. To continue: {}", printable_line(&line)));
        }
        state.parting_words.iter().for_each(|words| output::note(&printable_line(words)));
        Exit::Interrupted
    }

    fn note(&self, text: &str) {
        self.say(|| output::note(&printable_line(text)));
    }

    fn say(&self, print: impl FnOnce()) {
        match &self.state().spinner {
            Some(spinner) => spinner.suspend(print),
            None => print(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
