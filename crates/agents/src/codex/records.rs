//! What one record of a Codex rollout holds.
//!
//! Recent models call tools from a script, so that only `item_completed` events show what ran.
//! Direct calls are read too, and both carry the same id.

use handover_sys::shell;
use serde_json::Value;

use crate::transcript::records::{chosen, items, joined, own_words, parse, patched_files, plan, tagged, text, texts};
use crate::transcript::{Ending, Event, Sink, TYPED};

/// The heading under which an editor or the desktop app puts the user's words, below its own.
const REQUEST_HEADINGS: [&str; 2] = ["## My request for Codex:", "## My request:"];
/// How the prompt starts that `/init` stands for.
const INIT_PROMPT: &str = "Generate a file named AGENTS.md that serves as a contributor guide";
/// The starts of the outputs that tell of a failure without an exit code.
const FAILURES: [&str; 8] = [
    "Script failed",
    "apply_patch verification failed",
    "exec_command failed",
    "execution error",
    "error: ",
    "failed in sandbox",
    "failed to parse function arguments",
    "tool call error",
];

pub(super) fn events(record: &Value, sink: Sink<'_>) {
    // Until September 2025 the items of the conversation stood bare.
    let (kind, payload) = record.get("payload").map_or(("response_item", record), |it| (text(&record["type"]), it));
    match (kind, text(&payload["type"])) {
        ("compacted", _) => sink(Event::Summary(text(&payload["message"]))),
        ("response_item", "message") if record["metadata"]["compaction_output"] != true => message(payload, sink),
        ("response_item", "function_call" | "custom_tool_call") => call(payload, sink),
        ("response_item", "local_shell_call") => {
            command(text(&payload["call_id"]), &payload["action"]["command"], sink)
        }
        ("response_item", "function_call_output" | "custom_tool_call_output") => outcome(payload, sink),
        ("event_msg", "item_completed") => item(&payload["item"], sink),
        ("event_msg", "task_complete") => sink(Event::Stopped(text(&payload["error"]["message"]))),
        ("event_msg", "error") => sink(Event::Stopped(text(&payload["message"]))),
        _ => {}
    }
}

pub(super) fn answer_is_limit(record: &Value) -> Option<bool> {
    let payload = &record["payload"];
    let error = match (text(&record["type"]), text(&payload["type"])) {
        ("event_msg", "task_complete") if payload["error"].is_object() => &payload["error"],
        // Older versions report it in an event of its own.
        ("event_msg", "error") => payload,
        ("response_item", kind) if payload["role"] == "assistant" || kind.ends_with("_call") => return Some(false),
        _ => return None,
    };
    Some(is_limit(error))
}

/// Whether a turn's error says that the plan's quota is spent, or that of an API key, its project or its organisation.
pub(super) fn is_limit(error: &Value) -> bool {
    let code = text(&error["codex_error_info"]);
    code == "usage_limit_exceeded" || code.ends_with("_spend_limit_exceeded")
}

fn message(payload: &Value, sink: Sink<'_>) {
    let pieces = texts(&payload["content"]);
    if payload["role"] == "assistant" {
        let reply = joined(pieces);
        sink(Event::Proposal { id: "", text: tagged(&reply, "proposed_plan").unwrap_or_default() });
        sink(Event::Reply(&reply));
    } else if payload["role"] == "user" {
        texts(&payload["content"]).for_each(|piece| typed_command(piece, sink));
        let words = joined(pieces.map(request_in).filter(|words| !words.is_empty()));
        if !words.is_empty() {
            sink(Event::Prompt(&words));
        }
    }
}

/// The user's words in one piece of a message; empty if it has none.
fn request_in(piece: &str) -> &str {
    let words = own_words(piece);
    if ["# AGENTS.md instructions", "<image", "</image>"].iter().any(|start| words.starts_with(start)) {
        return "";
    }
    if words.starts_with(INIT_PROMPT) {
        return "/init";
    }
    // A selection may quote the heading, so the last one counts.
    let request = REQUEST_HEADINGS.iter().find_map(|heading| words.rsplit_once(heading));
    request.filter(|_| words.starts_with('#')).map_or(words, |(_, request)| own_words(request))
}

/// A line that the user ran with `!`.
fn typed_command(piece: &str, sink: Sink<'_>) {
    if piece.starts_with("<user_shell_command>")
        && let Some((line, output)) = tagged(piece, "command").zip(tagged(piece, "result"))
    {
        sink(Event::Command { id: TYPED, line });
        sink(Event::Outcome { id: TYPED, output, ending: ending(output).unwrap_or(Ending::Interrupted) });
    }
}

fn call(payload: &Value, sink: Sink<'_>) {
    let (id, tool) = (text(&payload["call_id"]), text(&payload["name"]));
    let arguments = parse(text(&payload["arguments"]).as_bytes());
    let input = arguments.as_ref().unwrap_or(&payload["input"]);
    let mut files = Vec::new();
    match tool {
        "exec_command" => return sink(Event::Command { id, line: text(&input["cmd"]) }),
        "shell" | "shell_command" | "container.exec" => return command(id, &input["command"], sink),
        "apply_patch" => files = patched_files(input.as_str().unwrap_or(text(&input["input"]))),
        "update_plan" => sink(plan(items(&input["plan"]), "step")),
        "exec" => scripted_plan(text(input)).into_iter().for_each(|input| sink(plan(items(&input["plan"]), "step"))),
        "request_user_input" => {
            for asked in items(&input["questions"]) {
                sink(Event::Asked { key: text(&asked["id"]), question: text(&asked["question"]) });
            }
        }
        _ => {}
    }
    sink(Event::Call { id, tool, input, files });
}

/// Older models edit through the shell tool, with a patch as the command.
fn command(id: &str, words: &Value, sink: Sink<'_>) {
    let line = command_line(words);
    let files = if line.contains("*** Begin Patch") { patched_files(&line) } else { Vec::new() };
    if files.is_empty() {
        sink(Event::Command { id, line: &line });
    } else {
        sink(Event::Call { id, tool: "apply_patch", input: words, files });
    }
}

/// The argument of a script's last `update_plan`, if it is a literal. No event records it.
fn scripted_plan(script: &str) -> Option<Value> {
    let (_, rest) = script.rsplit_once("tools.update_plan(")?;
    let literal = |(end, _)| jsonc_parser::parse_to_serde_value::<Value>(&rest[..end], &Default::default()).ok();
    rest.match_indices(')').take(100).find_map(literal).filter(|input| input["plan"].is_array())
}

fn outcome(payload: &Value, sink: Sink<'_>) {
    let (id, output) = (text(&payload["call_id"]), &payload["output"]);
    let output = joined(texts(output.get("content").unwrap_or(output)));
    let structured = output.starts_with('{').then(|| parse(output.as_bytes())).flatten().unwrap_or_default();
    if let Some(code) = structured["metadata"]["exit_code"].as_i64() {
        return sink(Event::Outcome { id, output: text(&structured["output"]), ending: Ending::failed_if(code != 0) });
    }
    if let Some(ending) = ending(&output) {
        sink(Event::Outcome { id, output: &output, ending });
    }
    for (key, answer) in structured["answers"].as_object().into_iter().flatten() {
        chosen(key, items(&answer["answers"]), sink);
    }
}

/// What the lines above a tool's output say of it. `None` while it runs.
fn ending(output: &str) -> Option<Ending<'static>> {
    let status = output.split("\nOutput:").next().unwrap_or_default();
    let code = ["Process exited with code ", "Exit code: "].iter().find_map(|mark| status.split_once(mark));
    let first_line = status.lines().next().unwrap_or_default();
    if status.contains("Process running with session ID") {
        None
    } else if let Some((_, code)) = code {
        Some(Ending::failed_if(!code.starts_with('0')))
    } else if first_line.contains("rejected by user") && !first_line.contains("approval settings") {
        Some(Ending::Declined { reason: "" })
    } else if first_line.starts_with("patch rejected") {
        Some(Ending::Forbidden)
    } else if first_line.starts_with("aborted") || status.ends_with("aborted by user") {
        Some(Ending::Interrupted)
    } else {
        Some(Ending::failed_if(FAILURES.iter().any(|start| status.starts_with(start))))
    }
}

fn item(item: &Value, sink: Sink<'_>) {
    let id = text(&item["id"]);
    match text(&item["type"]) {
        // The message that follows holds the same.
        "CommandExecution" if item["source"] == "user_shell" => {}
        "CommandExecution" => {
            sink(Event::Command { id, line: &command_line(&item["command"]) });
            let code = item["exit_code"].as_i64().filter(|&code| code != 0).map(|code| format!("Exit code {code}\n"));
            let ending = match text(&item["status"]) {
                "declined" => Ending::Declined { reason: "" },
                status => Ending::failed_if(code.is_some() || status != "completed"),
            };
            sink(Event::Outcome { id, output: &(code.unwrap_or_default() + text(&item["aggregated_output"])), ending });
        }
        "FileChange" if item["status"] == "completed" => {
            for (path, change) in item["changes"].as_object().into_iter().flatten() {
                sink(Event::Changed(path));
                sink(Event::Changed(text(&change["move_path"])));
            }
        }
        "Plan" => sink(Event::Proposal { id, text: text(&item["text"]) }),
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
