//! A repository, a tmux server and real agents, all in one sandbox.

use std::path::PathBuf;
use std::sync::Mutex;

use handover_agents::ScreenState;
use handover_agents::launch::{Config, Target};
use handover_display_agent_rig::{Agent, Model, Reply, Request, Slot, Trust, slot, stop_agents};
use handover_display_core::shell::join;
use handover_display_tests::{PATIENCE, Ran, Sandbox, World, world};
use serde_json::Value;

use crate::model::{self, FINISHED, RUN, STEP, TAKING_OVER};
use handover_display_tests::within;

/// The file that the brief's first step makes.
pub(crate) const FIRST_STEP: &str = "first-step-done";

pub(crate) struct Scene {
    pub(crate) world: World,
    pub(crate) model: Model,
    pub(crate) helper: PathBuf,
    slot: Mutex<Option<Slot>>,
}

impl Scene {
    /// `None` means that the test was skipped.
    pub(crate) fn new(agents: &[Agent]) -> Option<Self> {
        Self::with(agents, Trust::Given, model::obey)
    }

    pub(crate) fn with(
        agents: &[Agent],
        trust: Trust,
        decide: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> Option<Self> {
        let slot = Mutex::new(Some(slot()));
        let model = Model::start(decide);
        // Codex's sandbox lets commands write anywhere in /tmp, which would make the home writable.
        let mut world = world!(Sandbox::under("/var/tmp"));
        world.init_repository();
        agents.iter().try_for_each(|agent| agent.set_up(&mut world, &model, trust))?;
        world.write("home/.tmux.conf", "set -g default-size 120x40");
        world.tmux(&["new-session", "-d", "-s", "work", "cat"]);
        Some(Self { helper: world.binary().to_owned(), world, model, slot })
    }

    /// Lets another test run its agents. It is for one that from now on mostly waits on a timer.
    pub(crate) fn give_way(&self) {
        self.slot.lock().unwrap().take();
    }

    /// The arguments of a handover whose first step is `step`.
    pub(crate) fn start_args(step: &str, more: &[&str]) -> Vec<String> {
        let step = format!("{STEP}{step}.");
        let brief = ["start", "--json", "--timeout", "120", "--task", "Fix the importer", "--remaining", &step];
        brief.iter().chain(more).map(ToString::to_string).collect()
    }

    /// Runs `start` from outside tmux. It must end with `code`.
    #[track_caller]
    pub(crate) fn start(&self, code: i32, more: &[&str]) -> Value {
        self.report(code, &Self::start_args(&format!("touch {FIRST_STEP}"), &[&["--backend", "tmux"], more].concat()))
    }

    /// Runs `launch` on the run of an earlier report. It must end with `code`.
    #[track_caller]
    pub(crate) fn launch(&self, code: i32, earlier: &Value, more: &[&str]) -> Value {
        let run_dir = earlier["run_dir"].as_str().unwrap();
        self.report(
            code,
            &[&["launch", "--json", "--backend", "tmux", "--timeout", "120", "--run-dir", run_dir], more].concat(),
        )
    }

    #[track_caller]
    pub(crate) fn report(&self, code: i32, args: &[impl AsRef<str>]) -> Value {
        self.call(args).exits(code).json()
    }

    pub(crate) fn call(&self, args: &[impl AsRef<str>]) -> Ran {
        self.world.command(&self.helper).args(args.iter().map(AsRef::as_ref)).output().unwrap().into()
    }

    /// The helper with `args`, as an agent would type it.
    pub(crate) fn command_line(&self, args: &[impl AsRef<str>]) -> String {
        format!("{} {}", join([self.helper.to_str().unwrap()]), join(args))
    }

    /// Starts an agent as a person does, at a shell's prompt in a new tab, and returns that tab's pane.
    pub(crate) fn open_agent(&self, words: &[&str]) -> String {
        let pane = self.world.tmux(&["new-window", "-P", "-F", "#{pane_id}", "bash", "--norc"]);
        self.world.tmux(&["send-keys", "-t", &pane, &join(words), "Enter"]);
        self.wait_for_idle(&pane, words[0]);
        pane
    }

    /// Asks the agent in `pane` to run these commands.
    pub(crate) fn ask(&self, pane: &str, commands: &[&str]) {
        self.world.tmux(&["set-buffer", &format!("{RUN}\n{}", commands.join("\n"))]);
        self.world.tmux(&["paste-buffer", "-dp", "-t", pane, ";", "send-keys", "-t", pane, "Enter"]);
    }

    /// What the agent told the model that `command` printed, once it has.
    #[track_caller]
    pub(crate) fn output_of(&self, command: &str) -> String {
        self.eventually(&format!("the output of {command}"), || {
            let requests = self.model.requests();
            let mut calls = requests.iter().rev().flat_map(Request::calls);
            calls.find(|(ran, _)| *ran == command).map(|(_, output)| output.to_owned())
        })
    }

    /// The number of times that the receiver's prompt arrived as a new prompt.
    pub(crate) fn prompts_received(&self) -> usize {
        let requests = self.model.requests();
        requests
            .iter()
            .filter(|request| request.prompt_with(TAKING_OVER).is_some() && request.calls().is_empty())
            .count()
    }

    /// The pane of the only tab that was opened for `target`.
    #[track_caller]
    pub(crate) fn pane_of(&self, target: &str) -> String {
        let panes = self.world.tmux(&["list-panes", "-a", "-F", "#{pane_id} #{window_name}"]);
        let title = format!(" handover-{target}-");
        let found: Vec<_> = panes.lines().filter_map(|line| Some(line.split_once(&title)?.0)).collect();
        assert_eq!(found.len(), 1, "{panes}");
        found[0].to_owned()
    }

    pub(crate) fn screen(&self, pane: &str) -> String {
        self.world.tmux(&["capture-pane", "-p", "-t", pane])
    }

    pub(crate) fn keys(&self, pane: &str, keys: &[&str]) {
        self.world.tmux(&[&["send-keys", "-t", pane], keys].concat());
    }

    #[track_caller]
    pub(crate) fn wait_for_text(&self, pane: &str, text: &str) {
        self.wait_until(text, || self.screen(pane).contains(text));
    }

    #[track_caller]
    pub(crate) fn wait_for_idle(&self, pane: &str, agent: &str) {
        let (config, target) = (Config::default(), Target::parse(agent).unwrap());
        self.wait_until("an idle agent", || config.screen_state(&target, &self.screen(pane)) == ScreenState::Idle);
    }

    /// Waits until the agent in `pane` has gone on to the brief's first step, and has ended its turn.
    #[track_caller]
    pub(crate) fn wait_for_first_step(&self, pane: &str) {
        self.wait_until("the first step", || self.world.project().join(FIRST_STEP).exists());
        self.wait_for_text(pane, FINISHED);
    }

    #[track_caller]
    pub(crate) fn wait_until(&self, what: &str, mut condition: impl FnMut() -> bool) {
        self.eventually(what, || condition().then_some(()));
    }

    /// More patient than the test kit's, as agents need the processor to start.
    #[track_caller]
    pub(crate) fn eventually<T>(&self, what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
        within(2 * PATIENCE, || probe().ok_or(what)).unwrap_or_else(|what| panic!("timed out waiting for {what}"))
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let screens = r#"for pane in $(tmux list-panes -a -F '#D'); do echo "== $pane"; tmux -u capture-pane -p -t "$pane"; done"#;
            let output = self.world.command("sh").args(["-c", screens]).output().map(|output| output.stdout);
            let mut report = String::from_utf8_lossy(&output.unwrap_or_default()).into_owned();
            for (command, output) in self.model.requests().last().map(Request::calls).unwrap_or_default() {
                report += &format!("$ {command}\n{output}\n");
            }
            #[allow(clippy::print_stderr)]
            {
                eprintln!("{report}");
            }
        }
        stop_agents(&self.world);
    }
}

/// Makes a module with a test for each case, so that each passes, fails or is skipped alone.
macro_rules! cases {
    ($check:ident: $($name:ident($($argument:expr),*)),+ $(,)?) => {
        mod $check {
            use super::*;
            $(
                #[test]
                fn $name() {
                    $check($($argument),*);
                }
            )+
        }
    };
}
pub(crate) use cases;
