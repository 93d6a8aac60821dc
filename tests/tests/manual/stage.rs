//! A world that has what the manual's examples take for granted, with scripted receivers in place of agents.

use std::fs::DirBuilder;
use std::os::unix::fs::{DirBuilderExt, symlink};

use handover_display_purplemux_rig::Server;
use handover_display_tests::{World, eventually, installed_tool, recorded_session, repository, system_tool, world};
use serde_json::json;

use crate::pages::Page;

/// The id that the manual gives a handoff of the ledger.
const SHOWN_HANDOFF: &str = "ho-3f9a1c0d22b7e4";
/// The Claude Code session that has been handed work, for `--back`.
const RECEIVER: &str = "7e57ed00-0000-4000-8000-000000000002";

pub(crate) struct Stage {
    _purplemux: Option<Server>,
    world: World,
    /// The id of the project's one Claude Code session.
    session: String,
    handoff: String,
    /// The page's `export` lines so far.
    exports: String,
}

impl Stage {
    /// `None` means that a program is missing, and the page was skipped.
    pub(crate) fn set_for(page: &Page) -> Option<Self> {
        system_tool("tmux")?;
        let mentions = |words: &str| page.commands().iter().any(|line| line.contains(words));
        let mut world = world!();
        world.init_repository();
        world.write("project/import.rs", "A change to review");
        for agent in ["claude", "codex", "omx"] {
            world.receiver(agent, r#"exec handover-display demo-receiver -- "$prompt""#);
        }
        if mentions("--backend screen") {
            prepare_for_the_plugin(&mut world)?;
        }
        world.tmux(&["new-session", "-d", "-s", "handover", "cat"]);
        let session = recorded_session(&world).file_stem().unwrap().to_str().unwrap().to_owned();
        world.cli(&["note", "save", "--task", "Fix", "--remaining", "Test"]).ok();
        // Its name is not `demo`, which then means one that the page has started, if there is one.
        world.cli(&["init", "--task", "Fix", "--target", "first=demo", "--run-id", "run"]).ok();
        world.cli(&["launch", "--run-dir", ".omx/artifacts/run"]).ok();
        let sent = world.cli(&["ledger", "send", "--json", "--to", "codex", "Look"]).ok().json();
        let handoff = sent["handoff_id"].as_str().unwrap().to_owned();
        let purplemux = if mentions("--backend purplemux") { Some(Server::start(&world)?) } else { None };
        Some(Self { _purplemux: purplemux, world, session, handoff, exports: String::new() })
    }

    pub(crate) fn run(&mut self, shown: &str) -> Result<(), String> {
        let line = self.as_run(shown);
        if line.starts_with("export ") {
            self.exports += &format!("{line}; ");
        }
        if line.contains(" --close-current") {
            return self.closes_its_tab(&line);
        }
        // The demo asks for changes once.
        let expected = if line.starts_with("handover-display review") { 6 } else { 0 };
        let ran = self.world.example(&format!("{}{line}", self.exports));
        if ran.code == expected { Ok(()) } else { Err(format!("exit {}\n{}{}", ran.code, ran.stdout, ran.stderr)) }
    }

    /// The line with its placeholders filled, once what it needs is there.
    fn as_run(&self, shown: &str) -> String {
        let line = shown.replace("cargo run --release --", "handover-display").replace(SHOWN_HANDOFF, &self.handoff);
        if line.starts_with("handover-display done ") {
            self.ask_for_a_verdict();
            return line.replace("/RUN", "/asked");
        }
        // After a `!`, an agent runs the line with its session's id.
        let Some(line) = line.strip_prefix('!') else { return line.replace("/RUN", "/run") };
        let session = if line.contains(" --back") { self.hand_work_over() } else { &self.session };
        format!("CLAUDE_CODE_SESSION_ID={session} {line}")
    }

    fn closes_its_tab(&self, line: &str) -> Result<(), String> {
        let ended = self.world.path("tmp/ended");
        let _ = std::fs::remove_file(&ended);
        let script = self.world.write("tmp/line", format!("{line}\ntouch '{}'\nexec cat\n", ended.display()));
        let project = self.world.project();
        let place = ["new-window", "-P", "-F", "#{pane_id}", "-c", project.to_str().unwrap()];
        let pane = self.world.tmux(&[&place[..], &["sh", script.to_str().unwrap()]].concat());
        eventually("the source to close itself", || {
            // Looked at first, so that the screen has all that the command printed.
            let has_ended = ended.exists();
            match self.world.try_tmux(&["capture-pane", "-p", "-t", &pane]) {
                Ok(screen) => has_ended.then_some(Err(screen)),
                Err(_) => Some(Ok(())),
            }
        })
    }

    /// A run whose reviewer `codex` has said READY.
    fn ask_for_a_verdict(&self) {
        self.world.cli(&["init", "--task", "Fix", "--assign", "codex=reviewer", "--run-id", "asked"]).ok();
        let answer = ["--target", "codex", "--summary", "The importer drops rows", "--next-action", "Read the diff"];
        self.world.cli(&[&["ready", "--run-dir", ".omx/artifacts/asked"], &answer[..]].concat()).ok();
    }

    /// The project's session hands over, and the one that is returned has got the prompt.
    fn hand_work_over(&self) -> &'static str {
        let init = "handover-display init --task Fix --target claude --run-id handed";
        self.world.sh(&format!("CLAUDE_CODE_SESSION_ID={} {init}", self.session)).ok();
        let (project, prompt) =
            (self.world.project(), self.world.read("project/.omx/artifacts/handed/target-prompts/claude.txt"));
        let row = json!({"type": "user", "sessionId": RECEIVER, "cwd": project, "message": {"content": prompt}});
        let folder = project.to_str().unwrap().replace('/', "-");
        self.world.write(format!("home/.claude/projects/{folder}/{RECEIVER}.jsonl"), format!("{row}\n"));
        RECEIVER
    }
}

impl Drop for Stage {
    /// Only the tabs on tmux end with the sandbox.
    fn drop(&mut self) {
        let listed: serde_json::Value =
            serde_json::from_str(&self.world.cli(&["list", "--json"]).stdout).unwrap_or_default();
        let handles = listed["tabs"].as_array().into_iter().flatten().filter_map(|tab| tab["surface"].as_str());
        for handle in handles.filter(|handle| !handle.starts_with("hd1.tmux.")) {
            self.world.cli(&["close", handle]);
        }
    }
}

/// The example's programs, a checkout's `examples`, and `~/.local/bin` on `PATH`.
fn prepare_for_the_plugin(world: &mut World) -> Option<()> {
    world.link("screen", system_tool("screen")?);
    world.link("top", system_tool("top")?);
    world.link("python3", installed_tool("python3")?);
    symlink(repository().join("examples"), world.path("project/examples")).unwrap();
    let (sockets, programs) = (world.path("sockets/screen"), world.path("home/.local/bin"));
    for folder in [&sockets, &programs] {
        DirBuilder::new().recursive(true).mode(0o700).create(folder).unwrap();
    }
    world.set("SCREENDIR", sockets);
    let path = format!("{}:{}", world.path("bin").display(), programs.display());
    world.set("PATH", path);
    Some(())
}
