//! Each real agent lives through the same story, and its checkpoint tells it.
//!
//! With `RECORD_TRANSCRIPTS=1` these tests also rewrite `fixtures/transcripts`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use handover_display_agent_rig::{Agent, KEY, Reply, Usage};
use handover_display_testkit::repository;
use serde_json::{Value, json};

use crate::scene::Scene;

const GOAL: &str = "Make the importer accept quoted commas";
const CORRECTION: &str = "No, do not add a dependency";
const ABANDONED: &str = "Rewrite it all in Perl";
const LAST: &str = "Now handle tabs too";
const STEPS: [&str; 2] = ["Rewrite split_row", "Add a test for quotes"];
const FAILING: &str = "cat missing.csv";

fn leak() -> String {
    format!("echo API_KEY={KEY}")
}

/// Scripts the story. With the agent's own tools, `work` makes the plan, writes `import.rs` and runs both commands.
fn tell(scene: &Scene, mut work: Vec<Reply>, limit: u16) {
    work.push(Reply::say("Half done."));
    scene.on(GOAL, work);
    scene.on(CORRECTION, [Reply::say("Understood.").usage(Usage { input: 9_900, cached: 0, output: 10 })]);
    scene.on(ABANDONED, [Reply::run("echo abandoned"), Reply::say("Perl it is.")]);
    let error =
        json!({"type": "error", "error": {"type": "usage_limit_reached", "message": "You hit your usage limit"}});
    scene.on(LAST, [Reply::fail(limit, error).header("x-should-retry", "false")]);
}

fn check(scene: &Scene, summary: &str) {
    let (page, recent) = crate::checkpoint::pages(&scene.sandbox, &[]);
    let expected = [
        GOAL,
        CORRECTION,
        LAST,
        &format!("## Completed steps\n\n- {}\n", STEPS[0]),
        &format!("had not answered it yet.\n- {}", STEPS[1]),
        "Changed `import.rs`",
        "Ran `cat missing.csv`, which failed",
        "No such file",
        "API_KEY=[redacted]",
        "The session stopped on an error",
        summary,
    ];
    for text in expected {
        assert!(page.contains(text), "{text:?} is not in:\n{page}");
    }
    assert!(recent.contains("Half done.") && recent.contains(LAST), "{recent}");
    for text in [KEY, "Perl", "abandoned"] {
        assert!(!page.contains(text) && !recent.contains(text), "{text:?} is in:\n{page}\n{recent}");
    }
}

#[test]
fn claude() {
    let Some(mut scene) = Scene::with(&[Agent::Claude]) else { return };
    scene.sandbox.set("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
    let mut work = STEPS.map(|step| Reply::call("TaskCreate", json!({"subject": step, "description": step}))).to_vec();
    work.push(Reply::call("TaskUpdate", json!({"taskId": "1", "status": "completed"})));
    work.push(Reply::call(
        "Write",
        json!({"file_path": scene.sandbox.path("project/import.rs"), "content": "// new\n"}),
    ));
    work.extend([Reply::run(FAILING), Reply::run(leak())]);
    tell(&scene, work, 429);

    let pane = scene.open(&format!("claude --permission-mode manual --allowedTools=Bash,Write -- '{GOAL}'"));
    pane.settles_on("Half done.").submit(CORRECTION).settles_on("Understood.");
    pane.submit("/compact").settles_on("Compacted").submit(ABANDONED).settles_on("Perl it is.");
    pane.submit("/rewind").shows("❯ (current)").press_until("Up", |screen| !screen.contains("❯ (current)"));
    pane.press("Enter").shows("Restore conversation");
    pane.press_until("Enter", |screen| !screen.contains("Restore conversation"));
    pane.wait_until("the rewind", |screen| {
        !screen.contains("Perl it is.") && screen.contains(&format!("❯\u{a0}{ABANDONED}"))
    });
    pane.press("C-u").submit(LAST).settles_on("usage limit").quit();

    check(&scene, "The gist of the importer work");
    record_lines(&scene, "claude", &scene.transcripts("home/.claude/projects"));
}

#[test]
fn codex() {
    let Some(scene) = Scene::with(&[Agent::Codex]) else { return };
    // Recent models call tools from a script, and older ones directly.
    let script = format!(
        r#"await tools.update_plan({{plan: [{{step: '{}', status: 'completed'}}, {{step: '{}', status: 'pending'}}]}});
        await tools.exec_command({{cmd: "apply_patch <<E\n*** Begin Patch\n*** Add File: import.rs\n+// new\n*** End Patch\nE"}});
        text(await tools.exec_command({{cmd: "{FAILING}"}}));"#,
        STEPS[0], STEPS[1]
    );
    let first_plan = Reply::call("update_plan", json!({"plan": [{"step": "Look around", "status": "pending"}]}));
    tell(&scene, vec![first_plan, Reply::call("exec", json!(script)), Reply::run(leak())], 429);

    let pane =
        scene.open(&format!("codex --no-daemon --enable code_mode -c tools.update_plan.enabled=true -- '{GOAL}'"));
    pane.settles_on("Half done.").submit(CORRECTION).settles_on("Understood.");
    pane.submit("/compact").settles_on("compacted").submit(ABANDONED).settles_on("Perl it is.");
    pane.press("Escape").shows("again to edit").press("Escape").shows("rewind").press("Enter").shows("reverted");
    pane.press("C-u").submit(LAST).settles_on("usage limit").quit();

    check(&scene, "Earlier summary");
    record_lines(&scene, "codex", &scene.transcripts("home/.codex/sessions"));
}

#[test]
fn opencode() {
    let Some(scene) = Scene::with(&[Agent::Opencode]) else { return };
    // A window so small that the reply to the correction fills it.
    let model = json!({"limit": {"context": 10_000, "output": 1_000}});
    scene.configure("home/.config/opencode/opencode.json", &["provider", "loopback", "models", "m"], model);
    let todo = |(step, status)| json!({"content": step, "status": status, "priority": "high"});
    let todos = [(STEPS[0], "completed"), (STEPS[1], "pending")].map(todo);
    let write = Reply::call("write", json!({"filePath": "import.rs", "content": "// new\n"}));
    // It would retry a 429 for good.
    tell(
        &scene,
        vec![Reply::call("todowrite", json!({"todos": todos})), write, Reply::run(FAILING), Reply::run(leak())],
        402,
    );

    scene.headless(&["opencode", "run", GOAL]);
    scene.headless(&["opencode", "run", "-c", CORRECTION]);
    scene.headless(&["opencode", "run", "-c", LAST]);

    check(&scene, "Earlier summary");
    if recording() {
        let rows = |table, columns: &str| {
            let values =
                columns.split(", ").map(|column| format!("quote({column})")).collect::<Vec<_>>().join(" || ', ' || ");
            format!(" UNION ALL SELECT 'INSERT INTO {table} ({columns}) VALUES (' || {values} || ')' FROM {table}")
        };
        let query = "SELECT sql FROM sqlite_master WHERE tbl_name IN ('session', 'message', 'part') AND sql NOTNULL"
            .to_owned()
            + &rows(
                "session",
                "id, project_id, parent_id, slug, directory, title, version, revert, time_created, time_updated",
            )
            + &rows("message", "id, session_id, time_created, time_updated, data")
            + &rows("part", "id, message_id, session_id, time_created, time_updated, data");
        let rows: Vec<Value> =
            serde_json::from_slice(&scene.headless(&["opencode", "db", "--format=json", &query]).stdout).unwrap();
        let dump: String = rows.iter().map(|row| format!("{};\n", row["sql"].as_str().unwrap())).collect();
        fs::write(fresh_folder("opencode").join("opencode.sql"), anonymous(&scene, &dump)).unwrap();
    }
}

#[test]
fn omp() {
    let Some(scene) = Scene::with(&[Agent::Omp]) else { return };
    for (keys, value) in [(["todo", "reminders"], json!(false)), (["compaction", "keepRecentTokens"], json!(1))] {
        scene.configure("home/.omp/agent/config.yml", &keys, value);
    }
    scene.configure("home/.omp/agent/config.yml", &["retry", "enabled"], json!(false));
    let work = vec![
        Reply::call("todo", json!({"op": "init", "list": [{"phase": "Work", "items": STEPS}]})),
        Reply::call("todo", json!({"op": "done", "task": STEPS[0]})),
        Reply::call("write", json!({"path": "import.rs", "content": "// new\n"})),
        Reply::run(FAILING),
        Reply::run(leak()),
    ];
    tell(&scene, work, 402);

    let mut command = scene.sandbox.command("omp");
    let mut omp = command.args(["--mode", "rpc"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut events = BufReader::new(omp.stdout.take().unwrap()).lines();
    let prompt = |text| (json!({"type": "prompt", "message": text}), r#""type":"agent_end""#);
    let handoff = (json!({"type": "handoff"}), r#""command":"handoff""#);
    for (request, end) in [prompt(GOAL), prompt(CORRECTION), handoff, prompt(LAST)] {
        writeln!(omp.stdin.as_ref().unwrap(), "{request}").unwrap();
        let last = events
            .by_ref()
            .map(Result::unwrap)
            .find(|event| event.contains(end) || event.contains(r#""success":false"#));
        assert!(last.as_ref().is_some_and(|event| !event.contains(r#""success":false"#)), "{request}: {last:?}");
    }
    drop(omp.stdin.take());
    events.for_each(drop);
    omp.wait().unwrap();

    check(&scene, "The gist of the importer work");
    record_lines(&scene, "omp", &scene.transcripts("home/.omp/agent/sessions"));
}

fn recording() -> bool {
    std::env::var_os("RECORD_TRANSCRIPTS").is_some()
}

fn fresh_folder(name: &str) -> std::path::PathBuf {
    let folder = repository().join("fixtures/transcripts").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Moves the sandbox to `/sandbox`, also where its path is part of a folder's name.
fn anonymous(scene: &Scene, text: &str) -> String {
    let project = scene.sandbox.project();
    let root = project.parent().unwrap().to_str().unwrap();
    let text = text.replace(&root[1..], "sandbox").replace(&root.replace('/', "-"), "-sandbox");
    let tools = repository().join(".tools").canonicalize().unwrap();
    text.replace(tools.to_str().unwrap(), "/tools").replace(repository().to_str().unwrap(), "/checkout")
}

fn record_lines(scene: &Scene, name: &str, transcripts: &[impl AsRef<Path>]) {
    if !recording() {
        return;
    }
    let folder = fresh_folder(name);
    // Where each line of the file before ended, as it was and as it is: a Codex rollout names such a place.
    let mut ends: Vec<(usize, usize)> = Vec::new();
    for transcript in transcripts.iter().map(AsRef::as_ref) {
        let (earlier, mut read, mut text) = (std::mem::take(&mut ends), 0, String::new());
        for line in fs::read_to_string(transcript).unwrap().split_inclusive('\n') {
            let mut record: Value = serde_json::from_str(line).unwrap();
            if let Some(offset) = record.pointer_mut("/payload/history_base/end_byte_offset") {
                *offset = json!(earlier.iter().find(|(was, _)| offset == was).unwrap().1);
            }
            leave_out_prompts(&mut record);
            text += &anonymous(scene, &format!("{record}\n"));
            read += line.len();
            ends.push((read, text.len()));
        }
        fs::write(folder.join(transcript.file_name().unwrap()), text).unwrap();
    }
}

/// The agents' own prompts and tool lists are theirs, and long. Every record stays, with its place in the tree.
fn leave_out_prompts(record: &mut Value) {
    let mut places = vec!["/shape", "/params", "/rendered", "/payload/base_instructions", "/payload/state"];
    places.extend(["/payload/replacement_history", "/payload/collaboration_mode", "/payload/thread_settings"]);
    places.extend((record["type"] == "api-request-blob").then_some("/message"));
    places.extend((record["payload"]["role"] == "developer").then_some("/payload/content"));
    for place in places {
        record.pointer_mut(place).map(Value::take);
    }
    if let Some(attachment) = record.get_mut("attachment") {
        *attachment = json!({"type": attachment["type"]});
    }
}
