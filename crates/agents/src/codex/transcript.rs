//! Codex's rollouts: `sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`.
//!
//! Recent models call tools from a script, so that only `item_completed` events show what ran.
//! Direct calls are read too, and both carry the same id.

use std::io;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use handover_sys::{Vars, files, shell};
use memchr::memmem::Finder;
use serde_json::Value;

use crate::agent::home_folder;
use crate::transcript::records::{
    children, find, holds_prompt, is_injected, items, joined, parse, patched_files, plan, replay, tagged, text, texts,
};
use crate::transcript::{Event, Header, JsonLines, Lines, Sink};

pub(super) const HOME_VARIABLE: &str = "CODEX_HOME";
pub(super) const FORMAT: JsonLines =
    JsonLines { files, folder_name: None, header, read, events, answer_is_limit, first_part };

pub(super) fn home(vars: &Vars) -> Option<PathBuf> {
    home_folder(vars, HOME_VARIABLE, ".codex")
}

fn files(vars: &Vars, _: Option<&Path>) -> Vec<PathBuf> {
    home(vars).into_iter().flat_map(|home| rollouts(&home.join("sessions"))).collect()
}

fn header<'a>(record: &'a Value, _: &str) -> Option<Header<'a>> {
    let payload = &record["payload"];
    matches!(text(&record["type"]), "session_meta" | "response_item" | "event_msg").then(|| Header {
        id: payload["id"].as_str(),
        directory: &payload["cwd"],
        of_subagent: payload["source"].get("subagent").is_some(),
    })
}

fn first_part(path: &Path) -> Option<PathBuf> {
    let mut lacks_a_part = false;
    let mut parts = parts(path, &mut |_| lacks_a_part = true).ok()?;
    parts.pop().filter(|_| lacks_a_part || !parts.is_empty()).map(|(first, _)| first)
}

/// The files of every day's folder below `sessions`.
fn rollouts(sessions: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let months = children(sessions).flat_map(|year| children(&year));
    months.flat_map(|month| children(&month)).flat_map(|day| children(&day))
}

/// The files of a thread, newest first, each with where its part ends.
///
/// Taking a turn back starts a new file, which names the part of an older one that it continues.
fn parts(path: &Path, sink: Sink<'_>) -> io::Result<Vec<(PathBuf, u64)>> {
    let mut parts = vec![(path.to_owned(), u64::MAX)];
    while let Some((earliest, _)) = parts.last() {
        let base = find(earliest, |record| Some(record["payload"]["history_base"].clone()))?.unwrap_or_default();
        let (Some(id), Some(end)) = (base["thread_id"].as_str(), base["end_byte_offset"].as_u64()) else { break };
        let beside = earliest.parent().into_iter().flat_map(children);
        let mut candidates = beside.chain(earliest.ancestors().nth(4).into_iter().flat_map(rollouts));
        let ending = format!("{id}.jsonl");
        match candidates.find(|file| files::name(file).ends_with(&ending)) {
            Some(file) if parts.iter().all(|(seen, _)| *seen != file) => parts.push((file, end)),
            _ => {
                sink(Event::Unreadable);
                break;
            }
        }
    }
    Ok(parts)
}

fn read(path: &Path, sink: Sink<'_>) -> io::Result<()> {
    parts(path, sink)?.iter().rev().try_for_each(|(path, end)| {
        let mut lines = Lines::open(path)?;
        lines.len = lines.len.min(*end);
        replay(&lines, &rolled_back(&lines)?, events, sink)
    })
}

/// Older versions take turns back with an event in the same file.
fn rolled_back(lines: &Lines) -> io::Result<Vec<Range<u64>>> {
    let mention = Finder::new("\"thread_rolled_back\"");
    let (mut ranges, mut turns, mut end) = (Vec::new(), 0_u64, 0);
    lines.backward::<()>(0..lines.len, &mut |line, place| {
        let record = if turns > 0 || mention.find(line).is_some() { parse(line) } else { None };
        let Some(record) = record else { return ControlFlow::Continue(()) };
        if record["payload"]["type"] == "thread_rolled_back" {
            end = if turns == 0 { place.end } else { end };
            turns = turns.saturating_add(record["payload"]["num_turns"].as_u64().unwrap_or(0));
        } else if turns > 0 && record["type"] == "response_item" && holds_prompt(&record, events) {
            turns -= 1;
            ranges.extend((turns == 0).then_some(place.start..end));
        }
        ControlFlow::Continue(())
    })?;
    Ok(ranges)
}

fn events(record: &Value, sink: Sink<'_>) {
    let payload = &record["payload"];
    match (text(&record["type"]), text(&payload["type"])) {
        ("compacted", _) => sink(Event::Summary(text(&payload["message"]))),
        ("response_item", "message") if record["metadata"]["compaction_output"] != true => message(payload, sink),
        ("response_item", "function_call" | "custom_tool_call") => call(payload, sink),
        ("response_item", "function_call_output" | "custom_tool_call_output") => outcome(payload, sink),
        ("event_msg", "item_completed") => item(&payload["item"], sink),
        ("event_msg", "task_complete") => sink(Event::Stopped(text(&payload["error"]["message"]))),
        ("event_msg", "error") => sink(Event::Stopped(text(&payload["message"]))),
        _ => {}
    }
}

fn answer_is_limit(record: &Value) -> Option<bool> {
    let payload = &record["payload"];
    let error = match (text(&record["type"]), text(&payload["type"])) {
        ("event_msg", "task_complete") if payload["error"].is_object() => &payload["error"],
        // Older versions report it in an event of its own.
        ("event_msg", "error") => payload,
        ("response_item", kind) if payload["role"] == "assistant" || kind.ends_with("_call") => return Some(false),
        _ => return None,
    };
    Some(error["codex_error_info"] == "usage_limit_exceeded")
}

fn message(payload: &Value, sink: Sink<'_>) {
    let pieces = texts(&payload["content"]);
    if payload["role"] == "assistant" {
        let reply = joined(pieces);
        sink(Event::Proposal(tagged(&reply, "proposed_plan").unwrap_or_default()));
        sink(Event::Reply(&reply));
    } else if payload["role"] == "user" {
        let not_words = ["# AGENTS.md instructions", "<image", "</image>"];
        let is_words = |piece: &&str| !is_injected(piece) && !not_words.iter().any(|start| piece.starts_with(start));
        let words = joined(pieces.filter(is_words));
        if !words.is_empty() {
            sink(Event::Prompt(&words));
        }
    }
}

fn call(payload: &Value, sink: Sink<'_>) {
    let (id, tool) = (text(&payload["call_id"]), text(&payload["name"]));
    let arguments = parse(text(&payload["arguments"]).as_bytes());
    let input = arguments.as_ref().unwrap_or(&payload["input"]);
    let mut files = Vec::new();
    match tool {
        "exec_command" => return sink(Event::Command { id, line: text(&input["cmd"]) }),
        "shell" | "shell_command" => return sink(Event::Command { id, line: &command_line(&input["command"]) }),
        "apply_patch" => files = patched_files(input.as_str().unwrap_or(text(&input["input"]))),
        "update_plan" => sink(plan(items(&input["plan"]), "step")),
        "exec" => scripted_plan(text(input)).into_iter().for_each(|input| sink(plan(items(&input["plan"]), "step"))),
        _ => {}
    }
    sink(Event::Call { id, tool, input, files });
}

/// The argument of a script's last `update_plan`, if it is a literal. No event records it.
fn scripted_plan(script: &str) -> Option<Value> {
    let (_, rest) = script.rsplit_once("tools.update_plan(")?;
    let literal = |(end, _)| jsonc_parser::parse_to_serde_value::<Value>(&rest[..end], &Default::default()).ok();
    rest.match_indices(')').take(100).find_map(literal).filter(|input| input["plan"].is_array())
}

fn outcome(payload: &Value, sink: Sink<'_>) {
    let output = joined(texts(&payload["output"]));
    let status = output.split("\nOutput:").next().unwrap_or_default();
    if status.contains("Process running with session ID") {
        return;
    }
    let code = ["Process exited with code ", "Exit code: "].iter().find_map(|mark| status.split_once(mark));
    let refused =
        ["Script failed", "apply_patch verification failed", "patch rejected", "exec_command failed", "aborted"];
    let failed = code.map_or(refused.iter().any(|start| status.starts_with(start)), |(_, code)| !code.starts_with('0'));
    sink(Event::Outcome { id: text(&payload["call_id"]), output: &output, failed });
}

fn item(item: &Value, sink: Sink<'_>) {
    let id = text(&item["id"]);
    match text(&item["type"]) {
        "CommandExecution" => {
            sink(Event::Command { id, line: &command_line(&item["command"]) });
            let code = item["exit_code"].as_i64().filter(|&code| code != 0).map(|code| format!("Exit code {code}\n"));
            let failed = code.is_some() || item["status"] != "completed";
            sink(Event::Outcome { id, output: &(code.unwrap_or_default() + text(&item["aggregated_output"])), failed });
        }
        "FileChange" if item["status"] == "completed" => {
            for (path, change) in item["changes"].as_object().into_iter().flatten() {
                sink(Event::Changed(path));
                sink(Event::Changed(text(&change["move_path"])));
            }
        }
        "Plan" => sink(Event::Proposal(text(&item["text"]))),
        _ => {}
    }
}

/// A command given as a line, or as words that are usually `bash -lc LINE`.
fn command_line(command: &Value) -> String {
    match items(command) {
        [] => text(command).to_owned(),
        [_, flag, line] if flag == "-lc" || flag == "-c" => text(line).to_owned(),
        words => shell::join(words.iter().map(text)),
    }
}
