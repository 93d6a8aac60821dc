//! Runs that `handover.py` made can be finished here, and ours satisfy its rules.

use std::os::unix::fs::PermissionsExt;

use super::*;

/// A copy of a recorded run, less some markers. Its `cwd` is a directory that does not exist here.
pub(super) fn sample<'a>(world: &'a World, name: &str, without: &[&str]) -> Run<'a> {
    let (from, dir) = (
        handover_display_tests::repository().join("fixtures/runs").join(name),
        world.path("project/.omx/artifacts").join(name),
    );
    std::fs::create_dir_all(dir.parent().unwrap()).unwrap();
    world.run("cp", ["-R", from.to_str().unwrap(), dir.to_str().unwrap()]);
    world.write(dir.join("handoff.md"), "# Handover\n\n## Task\n\nFinish the CSV parser\n");
    without.iter().for_each(|marker| std::fs::remove_file(dir.join(marker)).unwrap());
    Run { world, dir: dir.to_str().unwrap().to_owned() }
}

/// The verified sample's markers, from the last written to the first.
const VERIFIED: [&str; 5] = [
    "targets/claude/ready.json",
    "targets/omx/ready.json",
    "source-confirmed.json",
    "targets/claude/ack.json",
    "targets/omx/ack.json",
];

fn keys(value: &Value) -> Vec<&str> {
    value.as_object().unwrap().keys().map(String::as_str).collect()
}

/// Schema 1's rules for a complete run, written from its description and not from our reader.
pub(super) fn assert_complete_by_schema_1(run: &Run) {
    let offer = run.json("handoff.json");
    assert!(offer["schema_version"] == 1 && text(&offer["token"]).len() >= 20 && text(&offer["cwd"]).starts_with('/'));
    let marker = |file: &str, status: &str, time: &str| {
        let marker = run.json(file);
        assert!(["schema_version", "run_id", "token"].iter().all(|key| marker[key] == offer[key]), "{file}");
        assert!(marker["status"] == status && !text(&marker[time]).is_empty(), "{file}");
        marker
    };
    let statement = |target: &str, file: &str, status: &str, time: &str, has_texts: bool| {
        let marker = marker(&format!("targets/{target}/{file}"), status, time);
        assert!(marker["target"] == target && marker["cwd"] == offer["cwd"]);
        assert_eq!(keys(&marker["git"]), ["ahead_behind", "branch", "diff_stat", "head", "status_short", "upstream"]);
        assert!(!has_texts || !(text(&marker["summary"]).is_empty() || text(&marker["next_action"]).is_empty()));
        marker
    };
    let names: Vec<_> = offer["targets"].as_array().unwrap().iter().map(|target| text(&target["name"])).collect();
    for name in &names {
        let ready = statement(name, "ready.json", "ready", "ready_at", offer["handshake"] == "fast");
        if offer["handshake"] == "verified" {
            let (ack, confirmed) = (
                statement(name, "ack.json", "acknowledged", "acknowledged_at", true),
                marker("source-confirmed.json", "confirmed", "confirmed_at"),
            );
            assert!(confirmed["targets"].as_array().unwrap().contains(&json!(name)));
            assert_eq!(
                [confirmed["targets"].as_array().unwrap().len(), keys(&confirmed["acknowledged_at"]).len()],
                [names.len(); 2]
            );
            assert_eq!(
                (&confirmed["acknowledged_at"][name], &ready["saw_source_confirmed_at"]),
                (&ack["acknowledged_at"], &confirmed["confirmed_at"])
            );
        }
    }
}

#[test]
fn the_recorded_runs_validate_with_their_own_times() {
    let world = in_repository();
    let report = sample(&world, "verified-complete", &[]).verb("validate", &[]).ok().json();
    assert_eq!(
        report["targets"]["omx"],
        json!({"ack": true, "ready": true, "ack_at": "2026-12-25T17:11:08Z", "ready_at": "2026-12-25T17:11:10Z"})
    );
    assert_eq!((&report["source_confirmed_at"], &report["errors"]), (&json!("2026-12-25T17:11:09Z"), &json!([])));
    let fast = sample(&world, "fast-complete", &[]);
    let report = fast.verb("wait", &[]).ok().json();
    assert_eq!(
        [&report["complete"], &report["source_confirmation_required"], &report["source_confirmed"]],
        [true, false, false]
    );
    assert_eq!(
        fast.verb("close-current", &[]).ok().text(),
        "cmux close-surface --workspace workspace:1 --surface surface:1"
    );
    fast.verb("close-current", &["--execute", "--delay", "0"]).exits(3);
}

#[test]
fn the_verbs_finish_a_recorded_run_from_every_earlier_stage() {
    for removed in 1..=VERIFIED.len() {
        let world = in_repository();
        let run = sample(&world, "verified-complete", &VERIFIED[..removed]);
        assert_eq!(run.verb("validate", &[]).exits(1).json()["errors"].as_array().unwrap().len(), removed);
        for marker in VERIFIED[..removed].iter().rev() {
            match marker.split('/').collect::<Vec<_>>()[..] {
                [_, target, "ack.json"] => run.answer("ack", target, &[]),
                [_, target, _] => run.verb("ready", &["--target", target]),
                _ => run.verb("confirm", &[]),
            }
            .ok();
        }
        run.verb("validate", &[]).ok();
        assert_complete_by_schema_1(&run);
    }
}

#[test]
fn launch_finishes_a_recorded_run_from_every_earlier_stage() {
    let stages = (1..=VERIFIED.len())
        .map(|removed| ("verified-complete", &VERIFIED[..removed], &["--target", "omx", "--target", "claude"][..], 0));
    // The fast run asks for its source to be closed, and nothing here is that source.
    for (name, removed, flags, code) in
        stages.chain([("fast-complete", &VERIFIED[..1], &["--target", "claude"][..], 3)])
    {
        let Some(mut world) = with_tmux() else { return };
        ["omx", "claude"].iter().for_each(|name| world.receiver(name, "answer; exec cat"));
        let run = sample(&world, name, removed);
        run.launch(flags).exits(code);
        assert_complete_by_schema_1(&run);
        assert_eq!((world.starts("claude"), world.starts("omx")), (1, usize::from(removed.len() > 1)));
    }
}

#[test]
fn our_files_have_every_key_and_convention_of_the_recorded_ones() {
    let world = in_repository();
    let theirs = sample(&world, "verified-complete", &[]);
    let flags =
        ["--target-from", "omx랑 claude", "--handshake", "verified", "--note", "한글", "--run-id", "handover-x-d7f4c6"];
    let ours = init(&world, &flags);
    ["omx", "claude"].iter().for_each(|target| drop(ours.answer("ack", target, &[]).ok()));
    ours.verb("confirm", &[]).ok();
    ["omx", "claude"].iter().for_each(|target| drop(ours.verb("ready", &["--target", target]).ok()));
    assert_complete_by_schema_1(&ours);

    fn assert_covers(ours: &Value, theirs: &Value, path: &str) {
        assert_eq!(std::mem::discriminant(ours), std::mem::discriminant(theirs), "{path}");
        theirs
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| assert_covers(&ours[key], value, &format!("{path}.{key}")));
    }
    let mode = |file: &str| std::fs::metadata(ours.path(file)).unwrap().permissions().mode() & 0o777;
    for file in VERIFIED.iter().chain(&["handoff.json", "launch-commands.json"]) {
        let mut value = ours.json(file);
        assert_covers(&value, &theirs.json(file), file);
        value.sort_all_objects();
        assert_eq!((ours.read(file), mode(file)), (format!("{value:#}\n"), 0o600));
    }
    assert_eq!([mode(""), mode("targets/omx"), mode("state.jsonl")], [0o700, 0o700, 0o600]);
    assert_eq!(ours.events(), theirs.events()[..6]);
    assert_eq!(ours.json("handoff.json")["target_source"], "text-inferred");
    let omx = theirs.json("launch-commands.json")["omx"]
        .to_string()
        .replace("/home/user/project", world.project().to_str().unwrap());
    assert_eq!(ours.json("launch-commands.json")["omx"].to_string(), omx);
}

#[test]
fn the_seven_verbs_print_what_they_always_printed() {
    let mut world = in_repository();
    world.set("CMUX_WORKSPACE_ID", "W");
    world.set("CMUX_SURFACE_ID", "S");
    world.set("OMX_SESSION_ID", "session-1");
    // A prefix that fits one flag is accepted.
    let printed = world
        .cli(&[
            "init", "--task", "Fix", "--target", "a", "--hand", "verified", "--rem", "Test", "--out", "runs",
            "--run-id", "r1",
        ])
        .ok()
        .json();
    let run = Run::of(&world, &printed);
    let expected = json!({"run_dir": world.path("project/runs/r1"), "targets": ["a"], "handoff_json": run.path("handoff.json"), "handoff_md": run.path("handoff.md"),
        "launch_commands": run.path("launch-commands.json"), "target_prompts": {"a": run.path("target-prompts/a.txt")}, "next": text(&printed["next"])});
    assert_eq!(printed, expected);
    let source = &run.json("handoff.json")["source"];
    assert_eq!([&source["cmux_workspace"], &source["cmux_surface"], &source["session"]], ["W", "S", "session-1"]);

    let on_stderr = |ran: Ran| serde_json::from_str::<Value>(&ran.exits(1).stderr).unwrap();
    assert_eq!(on_stderr(run.verb("confirm", &[])), json!({"confirmed": false, "errors": ["a: ack.json is missing"]}));
    assert_eq!(on_stderr(run.verb("wait", &["--timeout", "0"]))["complete"], false);
    assert_eq!(
        on_stderr(run.verb("close-current", &[]))["errors"],
        json!(["a: ack.json is missing", "a: ready.json is missing", "source-confirmed.json is missing"])
    );
    run.answer("ack", "b", &[]).refused("not a target of this run");
    run.verb("ready", &["--target", "a"]).refused("has not confirmed");

    let one_line = |ran: Ran| Some(ran.ok()).filter(|ran| ran.stdout.lines().count() == 1).unwrap().json();
    let (ack, confirmation) = (run.path("targets/a/ack.json"), run.path("source-confirmed.json"));
    assert_eq!(one_line(run.answer("ack", "a", &[])), json!({"ack": true, "target": "a", "path": ack}));
    assert_eq!(one_line(run.answer("ack", "a", &[])), json!({"ack": true, "target": "a", "path": ack, "reused": true}));
    assert_eq!(one_line(run.verb("confirm", &[])), json!({"confirmed": true, "path": confirmation}));
    assert_eq!(one_line(run.verb("confirm", &[])), json!({"confirmed": true, "path": confirmation, "reused": true}));
    assert_eq!(
        one_line(run.verb("ready", &["--tar", "a"])),
        json!({"ready": true, "target": "a", "path": run.path("targets/a/ready.json")})
    );
    assert_eq!(run.verb("close-current", &[]).ok().text(), "cmux close-surface --workspace W --surface S");
}

#[test]
fn a_prefix_that_fits_two_flags_is_refused() {
    let world = world!();
    for words in
        [["init", "--re"], ["init", "--a"], ["init", "--f"], ["ack", "--r"], ["ready", "--w"], ["ready", "--t"]]
    {
        assert_has(&world.cli(&words).exits(2).stderr, &format!("unexpected argument '{}'", words[1]));
    }
}
