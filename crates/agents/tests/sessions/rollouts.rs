//! Codex's rollouts in their older forms, from an editor, and compressed.

use std::fs;
use std::path::{Path, PathBuf};

use handover_agents::sessions::{Session, list};
use handover_display_testkit::Sandbox;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};

use crate::{append, brief_of, brief_of_case, checkpoint, place};

const SORT: &str = "Sort the list by date";

fn said(text: &str) -> Value {
    json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]})
}

fn called(tool: &str, arguments: &Value, output: &str) -> [Value; 2] {
    [
        json!({"type": "function_call", "call_id": "c", "name": tool, "arguments": arguments.to_string()}),
        json!({"type": "function_call_output", "call_id": "c", "output": output}),
    ]
}

/// Items as recent versions wrap them.
fn rollout(meta: Value, items: &[Value]) -> Vec<Value> {
    let items = items.iter().map(|item| json!({"type": "response_item", "payload": item}));
    [json!({"type": "session_meta", "payload": meta})].into_iter().chain(items).collect()
}

/// As Codex does it, but in two frames.
fn compress(path: &Path) -> PathBuf {
    let (bytes, packed) = (fs::read(path).unwrap(), path.with_extension("jsonl.zst"));
    let frames = bytes.chunks(bytes.len() / 2 + 1).map(|half| compress_to_vec(half, CompressionLevel::Fastest));
    fs::write(&packed, frames.collect::<Vec<_>>().concat()).unwrap();
    fs::remove_file(path).unwrap();
    packed
}

#[test]
fn every_form_gives_the_task_and_nothing_more() {
    for case in ["codex-2025-format.jsonl", "codex-compressed.jsonl.zst", "codex-ide-context.jsonl"] {
        assert_eq!(brief_of_case(case).task, SORT, "{case}");
    }
    let attached = format!("\n# Files mentioned by the user:\n\n## a.py: /a.py\n\n## My request:\n{SORT}\n");
    let init = said("Generate a file named AGENTS.md that serves as a contributor guide for this repository.");
    assert_eq!(brief_of(&rollout(json!({}), &[init, said(&attached)])).task, SORT);
    let browsed = format!("<in-app-browser-context>A page</in-app-browser-context>## My request for Codex:\r\n{SORT}");
    assert_eq!(brief_of(&rollout(json!({}), &[said(&browsed)])).task, SORT);
}

#[test]
fn the_form_of_2025_is_found_by_its_directory_and_tells_what_ran() {
    let sandbox = Sandbox::new();
    let context =
        format!("<environment_context>\n  <cwd>{}</cwd>\n</environment_context>", sandbox.project().display());
    let shell = |words: Value, output: &str| called("shell", &json!({"command": words}), output);
    let exited = |code: u8| json!({"output": "printed", "metadata": {"exit_code": code}}).to_string();
    let patch = |file| json!(["apply_patch", format!("*** Begin Patch\n*** Update File: {file}\n*** End Patch")]);
    let work = [
        shell(patch("list.py"), &exited(0)),
        shell(patch("other.py"), "patch rejected by user"),
        shell(json!(["bash", "-lc", "pytest"]), &exited(1)),
    ];
    let path = sandbox.write("home/.codex/sessions/2025/08/01/rollout-2025-08-01T10-00-00-old.jsonl", "");
    append(&path, &[json!({"id": "old", "timestamp": "2025-08-01T10:00:00Z"}), said(&context), said(SORT)]);
    append(&path, &work.concat());

    assert_eq!(Session::find(&sandbox.vars(), &sandbox.project(), "last").unwrap().0.id, "old");
    let brief = checkpoint(&sandbox, &path).brief;
    assert_eq!(brief.artifacts, ["Changed `list.py`"]);
    assert_eq!(brief.decisions, ["The user declined `apply_patch other.py`, so it did not run"]);
    assert_eq!((&*brief.current_state[0], &*brief.quotes[0].text), ("Ran `pytest`, which failed", "printed"));
}

#[test]
fn a_choice_in_its_dialog_is_a_decision() {
    let questions = json!({"questions": [{"id": "order", "question": "Which order?"}]});
    let answers = json!({"answers": {"order": {"answers": ["Newest first", "user_note: as in mail"]}}});
    let asked = called("request_user_input", &questions, &answers.to_string());
    let brief = brief_of(&rollout(json!({}), &[&[said(SORT)][..], &asked].concat()));
    assert_eq!(brief.decisions, ["Asked “Which order?”, the user chose: Newest first; user_note: as in mail"]);
}

#[test]
fn the_edits_of_the_threads_that_it_spawned_count() {
    let sandbox = Sandbox::new();
    let file = |id: &str| sandbox.path(format!("rollout-{id}.jsonl"));
    let spawned = called("spawn_agent", &json!({}), "{}");
    append(&file("1"), &rollout(json!({"id": "1"}), &[&[said(SORT)][..], &spawned].concat()));
    for (id, parent) in [("2", "1"), ("3", "2"), ("4", "0")] {
        let meta = json!({"id": id, "source": {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}});
        append(&file(id), &rollout(meta, &called("apply_patch", &json!({"input": format!("*** Add File: {id}")}), "")));
    }
    assert_eq!(checkpoint(&sandbox, &file("1")).brief.artifacts, ["Changed `2`", "Changed `3`"]);
}

#[test]
fn a_compressed_thread_is_found_and_read_as_it_was() {
    let sandbox = Sandbox::new();
    let last = place(&sandbox, "codex");
    let (plain, listed) = (checkpoint(&sandbox, &last), list(&sandbox.vars(), None).remove(0));
    let files: Vec<_> = fs::read_dir(last.parent().unwrap()).unwrap().map(|entry| entry.unwrap().path()).collect();
    let compressed: Vec<_> = files.iter().map(|file| compress(file)).collect();
    assert_eq!(compressed.len(), 2);

    let (session, _) = Session::find(&sandbox.vars(), &sandbox.project(), &listed.id).unwrap();
    assert_eq!(session.transcript, last.with_extension("jsonl.zst"));
    assert_eq!(checkpoint(&sandbox, &session.transcript), plain);
    assert_eq!(list(&sandbox.vars(), None)[0].task, listed.task);
}

#[test]
fn long_lines_come_out_of_a_compressed_file_as_out_of_a_plain_one() {
    let sandbox = Sandbox::new();
    let (path, sizes) = (sandbox.path("t.jsonl"), [5, 20_000, 400_000, 7, 100_000]);
    append(&path, &rollout(json!({"id": "a"}), &sizes.map(|size| said(&format!("Say {}end", "it ".repeat(size))))));
    let mut plain = checkpoint(&sandbox, &path);
    let packed = checkpoint(&sandbox, &compress(&path));
    // They name the file's time.
    plain.brief.notes.clone_from(&packed.brief.notes);
    assert!(packed == plain);
}

#[test]
fn a_file_that_is_cut_off_or_expands_without_end_is_refused() {
    let sandbox = Sandbox::new();
    let path = sandbox.path("t.jsonl");
    append(&path, &rollout(json!({"id": "a"}), &[said(SORT)]));
    let packed = compress(&path);
    let whole = fs::read(&packed).unwrap();
    // A frame with a window of 128 KiB, and blocks that each repeat a line feed 128 Ki times: 100 GiB in all.
    let endless = [&whole[..], b"\x28\xb5\x2f\xfd\x00\x38", &b"\x02\x00\x10\n".repeat(800_000)].concat();
    for (bytes, cause) in
        [(&whole[..whole.len() - 9], "does not unpack"), (&endless, "expand to over"), (b"{}", "unpack")]
    {
        fs::write(&packed, bytes).unwrap();
        let error = Session::from_transcript(&packed, &sandbox.project(), &sandbox.vars()).unwrap_err();
        assert!(error.message().contains(cause) && error.hint().unwrap().contains("zstd -d"), "{error}");
    }
}
