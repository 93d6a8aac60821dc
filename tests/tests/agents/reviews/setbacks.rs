//! A reviewer and a verifier run out of quota, and then forget to say `done`.

use handover_display_agent_rig::Agent::{self, Claude, Codex};

use super::desk::{Desk, Mood, now};
use super::model::{GO_ON, LETTER, REMINDER, REQUEST, WAKING};
use crate::scene::Scene;

const JUDGES: [Agent; 2] = [Claude, Codex];
/// Long enough for both to show their limit before it is over.
const LIMIT_SECONDS: i64 = 8;
/// Set it to wait until Claude Code goes on by itself, about a minute after the reset. Otherwise its user tells it to.
const WAIT_VARIABLE: &str = "HANDOVER_TEST_RESETS";
/// How Claude Code's own prompt after a reset begins.
const CONTINUATION: &str = "Your claude.ai usage limit has reset";

fn messages(desk: &Desk) -> [usize; 2] {
    JUDGES.map(|judge| desk.heard(judge, LETTER).len())
}

/// Both have their request, and meet a limit in its turn. Returns once that has reset.
fn get_no_message_while_limited(desk: &Desk, board: &str) {
    let reset = now() + LIMIT_SECONDS;
    desk.set_mood(Mood::LimitedUntil(reset));
    for judge in JUDGES {
        desk.wait_for_text(board, &format!("{} has met its usage limit, and is waited for", judge.name()));
    }
    desk.wait_until("the reset", || {
        let (messages, is_over) = (messages(desk), now() >= reset);
        assert!(is_over || messages == [1, 1], "{messages:?}");
        is_over
    });
}

#[test]
fn a_limit_is_waited_out_and_silence_gets_one_reminder() {
    let Some(mut desk) = Desk::new(&JUDGES) else { return };
    // Only a subscriber has a usage limit.
    desk.scene.world.unset("ANTHROPIC_API_KEY");
    desk.world.tmux(&["set-environment", "-gu", "ANTHROPIC_API_KEY"]);
    desk.set("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token-for-the-loopback-model");
    desk.set_mood(Mood::Slow);
    let cast = ["--assign", "demo=executor", "--assign", "claude=reviewer", "--assign", "codex=verifier"];
    let mut first =
        desk.world.spawn(&Scene::start_args("true", &[&cast[..], &["--rounds", "1", "--backend", "tmux"]].concat()));
    desk.wait_until("the requests", || messages(&desk) == [1, 1]);
    // The next coordinator has less patience than an agent's start needs.
    first.kill().unwrap();
    first.wait().unwrap();
    let started = desk.launch(0, &desk.status(), &["--detach", "--blocked-timeout", "1"]);
    let wait = ["wait", "--done", "--json", "--timeout", "120", "--run-dir", started["run_dir"].as_str().unwrap()];
    let board = desk.pane_of("board");
    get_no_message_while_limited(&desk, &board);

    desk.wait_for_text(&board, "codex ended its turn without `done`");
    let (told, has_gone_on) = (desk.screen(&board), || !desk.heard(Claude, CONTINUATION).is_empty());
    assert!(!told.contains("claude is waiting for you") && messages(&desk)[0] == 1 || has_gone_on(), "{told}");
    assert_eq!(told.matches("has met its usage limit").count(), 2, "{told}");
    match std::env::var_os(WAIT_VARIABLE) {
        Some(_) => desk.wait_until("its own prompt", has_gone_on),
        None => desk.prompt(&desk.pane_of("claude"), GO_ON),
    }

    for judge in JUDGES {
        desk.wait_for_text(&board, &format!("{} is waiting for you: it has ended its turn", judge.name()));
    }
    let blocked = desk.report(5, &wait);
    assert!(blocked["targets"].to_string().contains("without saying `done`"), "{blocked:#}");
    assert!(blocked["verdict"].is_null() && blocked["next"].is_string(), "{blocked:#}");

    desk.set_mood(Mood::Diligent);
    for judge in JUDGES {
        desk.prompt(&desk.pane_of(judge.name()), GO_ON);
    }
    assert_eq!(desk.report(0, &[&wait[..], &["--blocked-timeout", "60"]].concat())["verdict"], "approve");
    let heard = JUDGES.map(|judge| [REQUEST, WAKING, REMINDER].map(|words| desk.heard(judge, words).len()));
    assert_eq!(heard, [[1, 0, 1], [1, 1, 1]]);
}
