//! What 0.2.0 stored around an agent's session: for its hooks, of its notes, and in its settings.

use handover_display_tests::{World, world};
use serde_json::{Value, json};

use super::samples::{MADE_UP_ROOT, STATE, pruned, restore, restore_edited, root, value};

/// What the hook answers, or null. The caller is in the tmux pane that the samples were made in.
pub(super) fn hook(world: &World, event: &Value) -> Value {
    world.write("event", event.to_string());
    let answer = world.sh("TMUX_PANE=%9 handover-display hook --agent=claude <../event").ok();
    serde_json::from_str(&answer.stdout).unwrap_or_default()
}

fn told(world: &World, event: &Value) -> String {
    hook(world, event)["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

fn files_in(world: &World, folder: &str) -> Vec<String> {
    world.sh(&format!("cd ../{folder} && find . -type f | LC_ALL=C sort")).ok().stdout.lines().map(Into::into).collect()
}

pub(super) fn a_session_gets_back_its_checkpoint() -> Option<()> {
    let world = world!();
    restore(&world, "0.2.0/hooks/compaction.json", &format!("{STATE}/compactions/sample.json"));
    restore(&world, "0.2.0/hooks/checkpoints", "project/.omx/checkpoints");
    let start = |source| json!({"session_id": "sample", "hook_event_name": "SessionStart", "source": source, "cwd": world.project()});
    assert_eq!(told(&world, &start("compact")), value(&world, "0.2.0/hooks/compaction.json")["text"]);

    // The offer lasts for a day.
    let file = format!("project/.omx/checkpoints/{}", files_in(&world, "project/.omx/checkpoints").pop().unwrap());
    let mut offer = world.json_file(&file);
    offer["at"] = json!(jiff::Timestamp::now().as_second());
    world.write(file, offer.to_string());
    let folder = format!("project/.omx/checkpoints/{}", offer["checkpoint"].as_str().unwrap());
    let brief = format!("{}{folder}/checkpoint.md", root(&world));
    assert!(told(&world, &start("clear")).contains(&brief));

    let run = world.cli(&["init", "--brief", &brief]).ok().json();
    let read = world.json_file(run["handoff_json"].as_str().unwrap());
    let task = "Now handle tabs too\n\nThe work began with this request:\n\nMake the importer accept quoted commas";
    assert_eq!(json!([read["task"], read["completed_steps"]]), json!([task, ["Rewrite split_row"]]));
    std::fs::remove_dir_all(run["run_dir"].as_str().unwrap()).unwrap();
    assert!(pruned(&world).contains(&folder), "it is not known to be unedited");
    Some(())
}

pub(super) fn the_status_lines_figures_nudge_once() -> Option<()> {
    let (world, prompt) = (world!(), json!({"session_id": "sample", "prompt": "Go on"}));
    restore(&world, "0.2.0/hooks/cache", "home/.cache/claude-statusline");
    assert_eq!(told(&world, &prompt), "");
    world.sh("rm ~/.cache/claude-statusline/handoff-notified-*").ok();
    let nudge = told(&world, &prompt);
    assert!(nudge.contains("91% full") && nudge.contains("93% of the five-hour"), "{nudge}");
    Some(())
}

pub(super) fn a_hooks_entry_in_the_ledger_is_told_from_the_users() -> Option<()> {
    let world = world!();
    restore(&world, "0.2.0/ledger", "project/.omx/ledger");
    pruned(&world);
    let listed = world.cli(&["ledger", "list", "--json"]).ok().json();
    let shown = |entry: &Value| json!(["from", "to", "action", "content", "open"].map(|key| &entry[key]));
    assert_eq!(
        listed["handoffs"].as_array().unwrap().iter().map(shown).collect::<Value>(),
        json!([
            ["claude-code", "codex", "continue", "Carry on", true],
            ["tester", "claude-code", "review", "The last row is dropped", false],
        ])
    );
    Some(())
}

pub(super) fn kept_notes_are_cleared_unless_a_note_needs_them() -> Option<()> {
    let world = world!();
    // A kept note is named for its content.
    let as_it_is = |text: String| text.replace(&root(&world), MADE_UP_ROOT);
    restore_edited(&world, "0.2.0/notes/kept-notes", "project/.omx/kept-notes", as_it_is);
    for (name, task) in
        [("HANDOFF.md", "Third task"), ("HANDOFF.prev.md", "Second task"), ("docs/plan.txt", "Now handle tabs too")]
    {
        restore(&world, &format!("0.2.0/notes/{name}"), &format!("project/{name}"));
        let run = world.cli(&["init", "--brief", name]).ok().json();
        let offer = world.json_file(run["handoff_json"].as_str().unwrap());
        assert_eq!(offer["task"].as_str().unwrap().lines().next(), Some(task));
    }
    world.sh("rm -r .omx/artifacts").ok();
    let kinds_kept = || {
        pruned(&world);
        let kept = files_in(&world, "project/.omx/kept-notes");
        kept.iter().map(|file| file[2..].split('.').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    // Only the record of its place leads to the note that names the quoted output.
    assert_eq!(kinds_kept(), ["plan", "quoted-output"]);
    world.sh("rm docs/plan.txt").ok();
    assert_eq!(kinds_kept(), [""; 0]);
    Some(())
}

pub(super) fn three_agents_and_the_programs_copy_are_uninstalled() -> Option<()> {
    const COPY: &str = "home/.local/share/handover-display/bin/handover-display";
    // The records of 0.1.0 lack these keys.
    for later_keys in [&[][..], &["variables", "sharers_have_records"]] {
        let world = world!();
        restore(&world, "0.2.0/home", "home");
        world.write(COPY, "");
        for folder in [".claude", ".codex", ".config/opencode"] {
            let file = format!("home/{folder}/handover-display.json");
            let mut record = world.json_file(&file);
            record.as_object_mut().unwrap().retain(|key, _| !later_keys.contains(&key.as_str()));
            world.write(file, record.to_string());
        }
        // From another account, only the list of its users shows that Claude Code's folder still names the copy.
        for agent in ["codex", "opencode"] {
            world.sh(&format!("CLAUDE_CONFIG_DIR=~/other handover-display uninstall {agent}")).ok();
        }
        assert!(world.path(COPY).exists());
        world.cli(&["uninstall", "claude"]).ok();
        let users_own = [
            ("./.claude.json", "{\"theme\": \"dark\"}\n"),
            ("./.codex/config.toml", "model = \"mine\"\n"),
            ("./.config/opencode/opencode.json", "{\"model\": \"mine\"}\n"),
        ];
        let left = files_in(&world, "home").into_iter().filter(|file| !file.ends_with("profile"));
        let left: Vec<_> = left.map(|file| (world.read(format!("home/{file}")), file)).collect();
        assert_eq!(left, users_own.map(|(file, text)| (text.to_owned(), file.to_owned())));
    }
    Some(())
}
