//! `send --expect`.

use handover_display_cmux_tui_rig::{CmuxTui, Storage};
use handover_display_zellij_rig::{Viewing, Zellij};
use serde_json::{Value, json};

use super::*;

/// Answers each line in a way that it names. Whatever does not say `pong` anew ends with `done`.
const PUPPET: &str = r#"echo ready; while read -r word more; do case $word in
  ping) echo pong;;
  fill) seq 5000; echo done;;
  redraw) printf '\033[H\033[2Jtitle\npong\n%s\n' "$more";;
  cover) printf '\033[?1049h\033[Hcovered'; read -r _; printf '\033[?1049l'; echo done;;
  quit) echo pong; exit 4;;
  *) echo done;;
esac; done"#;

impl Scene {
    fn puppet(&self) {
        self.open("w", &[], PUPPET).ok();
        self.expect("w", "ready");
    }

    fn ask(&self, text: &str, pattern: &str) -> Ran {
        self.cli(&["send", "w", text, "--expect", pattern, "--timeout", "30", "--json"])
    }

    /// What was printed by the time that the pattern matched.
    #[track_caller]
    fn reply(&self, text: &str, pattern: &str) -> Value {
        self.ask(text, pattern).ok().json()["text"].take()
    }
}

/// Each wait would end early, and with another text, if anything old or echoed counted.
fn only_new_output_counts(scene: &Scene) {
    scene.puppet();
    for _ in 0..2 {
        assert_eq!(scene.reply("ping", "pong"), "pong", "{}", scene.backend);
    }
    assert_eq!(scene.reply("say pong", "pong|done"), "done", "{}", scene.backend);
    assert_eq!(scene.reply(&format!("say {}", "pong ".repeat(60)), "pong|done"), "done", "{}", scene.backend);
    for frame in ["first", "second"] {
        let drawn = scene.reply(&format!("redraw {frame}"), &format!("pong|{frame}"));
        assert!(!drawn.as_str().unwrap().contains("pong"), "{drawn} on {}", scene.backend);
    }
    assert!(scene.reply("fill", "pong|done").as_str().unwrap().ends_with("4999\n5000\ndone"), "{}", scene.backend);
    assert_eq!(scene.reply("ping", "pong|done"), "pong", "{}", scene.backend);
    assert_eq!(scene.reply("quit", "pong"), "pong", "{}", scene.backend);
}

#[test]
fn only_new_output_counts_on_tmux_and_terminal() {
    Scene::each().for_each(|scene| only_new_output_counts(&scene));
}

#[test]
fn only_new_output_counts_on_zellij() {
    let scene = Scene::on("zellij", world!());
    let Some(_host) = Zellij::start(&scene, Viewing::Attached) else { return };
    only_new_output_counts(&scene);
    let truncated = |lines| scene.cli(&["read", "w", "--lines", lines, "--json"]).ok().json()["truncated"].take();
    assert_eq!([truncated("10"), truncated("99999")], [json!(false), Value::Null], "it does not say what it drops");
}

#[test]
fn only_new_output_counts_on_cmux_tui() {
    let mut scene = Scene::on("cmux-tui", world!());
    let Some(host) = CmuxTui::start(&scene, Storage::Ephemeral) else { return };
    scene.world.set("CMUX_TUI_SOCKET", host.socket());
    only_new_output_counts(&scene);
}

#[test]
fn an_answer_is_seen_in_a_full_scrollback_that_holds_nothing_else() {
    for scene in Scene::each() {
        if scene.backend == "tmux" {
            // It then drops 4 rows at a time.
            scene.tmux(&["set-option", "-g", "history-limit", "40"]);
        }
        let fill = "for _ in $(seq 1050); do echo ping; echo pong; done";
        // A host answers this query only once it has drawn all that was written before.
        let drawn = r"stty -echo -icanon; printf '\033[5n'; head -c 4 >/dev/null; stty echo icanon";
        scene.open("w", &[], &format!("{fill}; {drawn}; : >ready; while read -r _; do echo pong; done")).ok();
        handover_display_tests::wait_until("the flood", || scene.path("project/ready").exists());
        scene.cli(&["send", "w", "ping", "--expect", "pong"]).ok();
        for _ in 0..4 {
            assert!(scene.reply("ping", "pong").as_str().unwrap().ends_with("pong"), "{}", scene.backend);
        }
        assert_eq!(scene.cli(&["read", "w", "--lines", "5000", "--json"]).ok().json()["truncated"], true);
    }
}

#[test]
fn a_holder_sees_an_answer_of_any_height_again() {
    let scene = Scene::on("terminal", world!());
    scene.open("w", &[], r#"while read -r count; do seq "$count"; echo end; done"#).ok();
    for count in [38, 38, 39, 39, 100, 100] {
        assert_eq!(scene.reply(&format!("0{count}"), "end").as_str().unwrap().lines().count(), count + 1);
    }
}

#[test]
fn what_a_full_screen_program_uncovers_is_old() {
    for scene in Scene::each() {
        scene.puppet();
        scene.reply("ping", "pong");
        assert_eq!(scene.reply("cover", "pong|covered"), "covered", "{}", scene.backend);
        assert_eq!(scene.reply("leave", "pong|done"), "done", "{}", scene.backend);
    }
}

#[test]
fn the_echo_of_a_line_editor_is_no_answer() {
    let scene = Scene::on("terminal", world!());
    for shell in ["bash", "zsh", "fish", "dash"].into_iter().filter_map(system_tool) {
        scene.write("home/.zshrc", "");
        scene.cli(&["open", "--name", "w", "--", shell.to_str().unwrap()]).ok();
        // The first is sent before the prompt is there, and the last one wraps.
        for padding in [0, 0, 150] {
            let line = format!("printf 'answer-%s\\n' 42; true {}answer-0", "x".repeat(padding));
            let answer = scene.ask(&line, r"answer-(\d+)$").ok().json();
            assert_eq!(answer["groups"], json!(["42"]), "{shell:?}: {answer}");
        }
        scene.cli(&["close", "w"]).ok();
    }
}

#[test]
fn the_result_has_the_match_and_a_failure_says_that_the_text_was_sent() {
    let scene = Scene::on("terminal", world!());
    scene
        .open(
            "w",
            &[],
            r#"while read -r line; do echo "$line" >>got; [ "$line" = quit ] && exit 4; echo "got $line"; done"#,
        )
        .ok();
    scene.ask("lost", "(").refused("the pattern is not valid");
    scene.cli(&["send", "w", "lost", "--timeout", "1"]).exits(2);

    let answer = scene.ask("a=1", r"^got (?<key>\w)=(\d)(x)?$").ok().json();
    let found = json!({"delivery": "accepted", "matched": true, "text": "got a=1", "match": "got a=1",
        "groups": ["a", "1", null], "named_groups": {"key": "a"}});
    assert_eq!(answer, found);
    assert_eq!(scene.cli(&["send", "w", "--key", "enter", "--expect", "^got$"]).ok().text(), "got");

    let late = scene.cli(&["send", "w", "b", "--expect", "a=1", "--timeout", "0.2", "--json"]).refused("was sent");
    assert_eq!((&late.error()["kind"], &late.json()["matched"]), (&"timeout".into(), &false.into()));
    scene.expect("w", "got b");
    scene
        .cli(&["send", "w", "quit", "--expect", "exited|4"])
        .refused("was sent, but the program exited with status 4 first\n");
    assert_eq!(scene.read("project/got"), "a=1\n\nb\nquit\n");
}
