//! Claude Code's transcripts: `projects/<folder>/<id>.jsonl`, a tree of records.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use handover_sys::{Vars, files};
use serde::Deserialize;
use serde_json::Value;

use crate::agent::home_folder;
use crate::transcript::branch::{self, Link};
use crate::transcript::records::{
    children, holds_prompt, is_injected, items, joined, parse, plan, replay, tagged, text, texts,
};
use crate::transcript::{Event, Header, JsonLines, Lines, Sink, Step};

pub(super) const HOME_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
pub(super) const FORMAT: JsonLines =
    JsonLines { files, folder_name: Some(folder_name), header, read, events, answer_is_limit, first_part: |_| None };

/// Commands that act on the program and ask nothing of the model, though they take arguments.
const SETTINGS_COMMANDS: &str = "/add-dir /clear /color /compact /config /copy /effort /export /fast /login /mcp \
    /model /permissions /plugin /rename /resume /theme";

pub(super) fn home(vars: &Vars) -> Option<PathBuf> {
    home_folder(vars, HOME_VARIABLE, ".claude")
}

fn files(vars: &Vars, root: Option<&Path>) -> Vec<PathBuf> {
    let prefix = root.map(folder_name).unwrap_or_default();
    let folders = home(vars).into_iter().flat_map(|home| children(&home.join("projects")));
    folders.filter(|folder| files::name(folder).starts_with(&prefix)).flat_map(|folder| children(&folder)).collect()
}

fn header<'a>(record: &'a Value, stem: &str) -> Option<Header<'a>> {
    matches!(text(&record["type"]), "user" | "assistant").then(|| Header {
        // A fork starts with its parent's records, and is known by its file's name.
        id: record["sessionId"].as_str().filter(|id| id.len() != stem.len()),
        directory: &record["cwd"],
        of_subagent: record["isSidechain"] == true,
    })
}

/// The name of the folder for sessions started in `directory`, without the hash that follows a long one.
fn folder_name(directory: &Path) -> String {
    let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    directory.to_string_lossy().encode_utf16().take(200).map(letter).collect()
}

fn read(path: &Path, sink: Sink<'_>) -> io::Result<()> {
    let lines = Lines::open(path)?;
    // Parallel tool calls also fork the tree, but only a rewind leaves a prompt behind.
    let rewound = |line: &[u8]| parse(line).is_some_and(|record| holds_prompt(&record, events));
    replay(&lines, &branch::abandoned(&lines, link, rewound)?, events, sink)
}

fn link(line: &[u8]) -> Option<Link<'_>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Record<'a> {
        #[serde(borrow)]
        uuid: Cow<'a, str>,
        parent_uuid: Option<Cow<'a, str>>,
        /// Joins a compaction to what came before it.
        logical_parent_uuid: Option<Cow<'a, str>>,
        subtype: Option<Cow<'a, str>>,
        #[serde(default)]
        is_sidechain: bool,
    }
    let record = serde_json::from_slice::<Record<'_>>(line).ok().filter(|record| !record.is_sidechain)?;
    // A compaction is never the root, even where it does not name its parent.
    let unknown = (record.subtype.as_deref() == Some("compact_boundary")).then_some(Cow::Borrowed(""));
    Some(Link { id: record.uuid, parent: record.parent_uuid.or(record.logical_parent_uuid).or(unknown) })
}

fn events(record: &Value, sink: Sink<'_>) {
    if record["isSidechain"] == true || record["isMeta"] == true {
        return;
    }
    let (content, attachment) = (&record["message"]["content"], &record["attachment"]);
    match text(&record["type"]) {
        "user" if record["isCompactSummary"] == true => sink(Event::Summary(&joined(texts(content)))),
        "user" => {
            for block in items(content).iter().filter(|block| block["type"] == "tool_result") {
                outcome(block, &record["toolUseResult"], sink);
            }
            user_turn(content, &record["origin"], sink);
        }
        // What the user typed while the agent was working.
        "attachment" if attachment["type"] == "queued_command" => {
            user_turn(&attachment["prompt"], &attachment["origin"], sink);
        }
        "assistant" if record["isApiErrorMessage"] == true => sink(Event::Stopped(&joined(texts(content)))),
        "assistant" if record["message"]["model"] == "<synthetic>" => {}
        "assistant" => {
            texts(content).for_each(|reply| sink(Event::Reply(reply)));
            items(content).iter().filter(|block| block["type"] == "tool_use").for_each(|block| call(block, sink));
        }
        _ => {}
    }
}

fn answer_is_limit(record: &Value) -> Option<bool> {
    let is_error = record["isApiErrorMessage"] == true;
    let is_answer = record["type"] == "assistant" && (is_error || record["message"]["model"] != "<synthetic>");
    // With an API key there is no `apiError`, and throttling is marked as transient.
    let is_limit = record["apiError"] == "usage_limit_reached"
        || matches!(text(&record["error"]), "rate_limit" | "billing_error") && record["apiErrorIsTransient"] != true;
    (is_answer && record["isSidechain"] != true).then_some(is_error && is_limit)
}

fn user_turn(content: &Value, origin: &Value, sink: Sink<'_>) {
    if origin["kind"].as_str().is_some_and(|kind| kind != "human") {
        return;
    }
    let mut words = Vec::new();
    for piece in texts(content) {
        if piece.starts_with("<command-") {
            let (name, arguments) = (tagged(piece, "command-name").unwrap_or_default(), tagged(piece, "command-args"));
            // A skill or a custom command has its message first, and one built into the program its name.
            let asks = piece.starts_with("<command-message>") || arguments.is_some_and(|text| !text.is_empty());
            if asks && !SETTINGS_COMMANDS.split_whitespace().any(|command| command == name) {
                words.push(Cow::Owned(format!("{name} {}", arguments.unwrap_or_default())));
            }
        } else if piece.starts_with("<bash-input>") {
            sink(Event::Command { id: "!", line: tagged(piece, "bash-input").unwrap_or_default() });
        } else if piece.starts_with("<bash-stdout>") {
            let output = joined(["bash-stdout", "bash-stderr"].into_iter().filter_map(|tag| tagged(piece, tag)));
            sink(Event::Outcome { id: "!", output: &output, failed: false });
        } else if !is_injected(piece) && !piece.starts_with("[Request interrupted by user") {
            words.push(Cow::Borrowed(piece));
        }
    }
    if !words.is_empty() {
        sink(Event::Prompt(&words.join("\n\n")));
    }
}

fn call(block: &Value, sink: Sink<'_>) {
    let (id, tool, input) = (text(&block["id"]), text(&block["name"]), &block["input"]);
    let mut files = Vec::new();
    match tool {
        "Bash" => return sink(Event::Command { id, line: text(&input["command"]) }),
        "Write" | "Edit" | "MultiEdit" => files.extend(input["file_path"].as_str()),
        "NotebookEdit" => files.extend(input["notebook_path"].as_str()),
        "TodoWrite" => sink(plan(items(&input["todos"]), "content")),
        "TaskUpdate" => sink(step(&input["taskId"], input)),
        "ExitPlanMode" => sink(Event::Proposal(text(&input["plan"]))),
        _ => {}
    }
    sink(Event::Call { id, tool, input, files });
}

fn outcome(block: &Value, details: &Value, sink: Sink<'_>) {
    let output = joined(texts(&block["content"]));
    let failed = block["is_error"] == true;
    sink(Event::Outcome { id: text(&block["tool_use_id"]), output: &output, failed });
    // A new task learns its id from the result.
    if details["task"]["id"].is_string() {
        sink(step(&details["task"]["id"], &details["task"]));
    }
    sink(Event::Proposal(text(&details["plan"])));
    // A refusal at a permission prompt can carry the user's reasons.
    if failed
        && output.starts_with("The user doesn't want to proceed")
        && let Some((_, words)) = output.split_once("the user said:\n")
    {
        sink(Event::Prompt(words));
    }
}

fn step(id: &Value, fields: &Value) -> Event<'static> {
    let [id, text, status] = [id, &fields["subject"], &fields["status"]].map(|value| text(value).into());
    Event::Step(Step { id, text, status })
}
