//! A server whose quota runs out on a cue, and the agents that meet that.

use std::path::Path;

use handover_display_agent_rig::Agent::{Claude, Codex};
use handover_display_agent_rig::{Reply, Request, Trust, Turn, Wire};
use handover_display_core::shell::join;
use serde_json::{Value, json};

use crate::model::{STEP, obey};
use crate::scene::Scene;

/// A model for which there is no quota at all.
pub(super) const SPENT_MODEL: &str = "spent";
/// Is followed by the time, in seconds since 1970, until which a conversation with it in a prompt is refused.
const UNTIL: &str = "Quota until ";
pub(super) const THROTTLED: &str = "Be throttled";
pub(super) const OVERLOADED: &str = "Be overloaded";
/// From the notice that a source gets.
pub(super) const MOVED: &str = "this session's work was handed over to ";

pub(super) fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

fn prompts(request: &Request) -> impl DoubleEndedIterator<Item = &str> {
    request.turns.iter().filter_map(|turn| if let Turn::User(text) = turn { Some(text.as_str()) } else { None })
}

fn decide(request: &Request) -> Reply {
    let cued = prompts(request).filter_map(|text| text.split_once(UNTIL)?.1.split(':').next()?.parse().ok()).max();
    let reset = if request.body["model"] == SPENT_MODEL { Some(now() + 3600) } else { cued };
    let fail = |status, kind: &str| {
        Reply::fail(status, json!({"type": "error", "error": {"type": kind, "code": kind, "message": kind}}))
    };
    let cues = [THROTTLED, OVERLOADED, UNTIL];
    let last_cue = prompts(request).rev().find_map(|text| cues.into_iter().rfind(|cue| text.contains(cue)));
    match (reset.filter(|reset| now() < *reset), request.wire, last_cue) {
        (Some(reset), Wire::Messages, _) => fail(429, "rate_limit_error")
            .header("anthropic-ratelimit-unified-status", "rejected")
            .header("anthropic-ratelimit-unified-representative-claim", "five_hour")
            .header("anthropic-ratelimit-unified-reset", reset),
        (Some(reset), Wire::Responses, _) => fail(429, "usage_limit_reached")
            .header("x-codex-primary-used-percent", 100)
            .header("x-codex-primary-window-minutes", 300)
            .header("x-codex-primary-reset-at", reset),
        (None, _, Some(THROTTLED)) => fail(429, "rate_limit_error"),
        (None, Wire::Messages, Some(OVERLOADED)) => fail(529, "overloaded_error"),
        (None, Wire::Responses, Some(OVERLOADED)) => fail(503, "server_is_overloaded"),
        _ => obey(request),
    }
}

/// Claude Code, with our hooks, and Codex. `None` means that the test was skipped.
pub(super) fn scene() -> Option<Scene> {
    let mut scene = Scene::with(&[Claude, Codex], Trust::Given, decide)?;
    scene.world.unset("ANTHROPIC_API_KEY");
    scene.world.tmux(&["set-environment", "-gu", "ANTHROPIC_API_KEY"]);
    // Only a subscriber has a usage limit.
    for (name, value) in [("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token"), ("CLAUDE_CODE_MAX_RETRIES", "0")] {
        scene.world.set(name, value);
        scene.world.tmux(&["set-environment", "-g", name, value]);
    }
    scene.world.set("HANDOVER_BACKEND", "tmux");
    scene.call(&["install", "claude", "--hooks"]).ok();
    Some(scene)
}

/// An agent that a person has started.
pub(super) struct Seat<'a> {
    scene: &'a Scene,
    pub(super) pane: String,
    pub(super) session: String,
}

impl<'a> Seat<'a> {
    /// Starts each in its directory, side by side.
    pub(super) fn open<const N: usize>(scene: &'a Scene, agents: [(&Path, &[&str]); N]) -> [Self; N] {
        let start = |(directory, words): (&Path, &[&str])| {
            let open = ["new-window", "-d", "-P", "-F", "#{pane_id}", "-c", directory.to_str().unwrap()];
            let pane = scene.world.tmux(&[&open[..], &["bash", "--norc"]].concat());
            scene.keys(&pane, &[&join(words), "Enter"]);
            (pane, words[0].to_owned())
        };
        agents.map(start).map(|(pane, agent)| {
            scene.wait_for_idle(&pane, &agent);
            let surface = scene.call(&["resolve", "--backend", "tmux", &pane]).ok().text().to_owned();
            let session = scene.eventually("its session", || {
                let listed = scene.report(0, &["agents", "--all", "--json"])["agents"].take();
                let own = listed.as_array()?.iter().find(|agent| agent["surface"] == surface)?;
                own["session_id"].as_str().map(str::to_owned)
            });
            Self { scene, pane, session }
        })
    }

    pub(super) fn prompt(&self, text: &str) {
        self.scene.world.tmux(&["set-buffer", "--", text]);
        self.scene.world.tmux(&["paste-buffer", "-dp", "-t", &self.pane, ";", "send-keys", "-t", &self.pane, "Enter"]);
    }

    /// Asks it to make `file`, which meets a limit that lasts for `seconds`. Returns the time of the reset.
    pub(super) fn run_out(&self, file: &str, seconds: i64) -> i64 {
        let reset = now() + seconds;
        self.prompt(&format!("{UNTIL}{reset}: {STEP}touch {file}."));
        reset
    }
}

/// The requests of the conversation whose user asked for `file` that have `words` in a prompt.
pub(super) fn heard(scene: &Scene, file: &str, words: &str) -> Vec<Request> {
    let is_it = |it: &&Request| it.prompt_with(&format!("touch {file}.")).is_some() && it.prompt_with(words).is_some();
    scene.model.look_at(|all| all.iter().filter(is_it).cloned().collect())
}

/// The status of each run of the project in `directory`.
pub(super) fn runs(scene: &Scene, directory: &Path) -> Vec<Value> {
    let folders = std::fs::read_dir(directory.join(".omx/artifacts")).into_iter().flatten().flatten();
    let mut dirs: Vec<_> = folders.filter(|it| !it.file_name().to_string_lossy().starts_with('.')).collect();
    dirs.sort_by_key(std::fs::DirEntry::file_name);
    let status = |dir: &std::fs::DirEntry| scene.call(&["status", "--json", "--run-dir", dir.path().to_str().unwrap()]);
    dirs.iter().map(|dir| status(dir).json()).collect()
}

/// What a report's risks say of its source.
#[track_caller]
pub(super) fn risk_of_source(report: &Value) -> &str {
    let risks = report["risks"].as_array().unwrap().iter().filter_map(Value::as_str);
    let found: Vec<_> = risks.filter(|risk| risk.starts_with("the source, ")).collect();
    assert_eq!(found.len(), 1, "{report:#}");
    found[0]
}
