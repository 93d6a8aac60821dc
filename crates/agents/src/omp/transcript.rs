//! omp's sessions: `sessions/<folder>/<time>_<id>.jsonl`, a tree of entries.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use handover_sys::{Vars, var};
use serde::Deserialize;
use serde_json::Value;

use crate::agent::home_folder;
use crate::transcript::branch::{self, Link};
use crate::transcript::records::{children, chosen, items, joined, plan, replay, replay_subagent, text, texts};
use crate::transcript::{Ending, Event, Header, JsonLines, Lines, Sink, TYPED, stem};

pub(super) const FORMAT: JsonLines =
    JsonLines { files, folder_name: None, header, read, events, answer_is_limit, first_part: |_| None };

/// The files of every project's folder. omp moves them to the XDG data directory on request.
fn files(vars: &Vars, _: Option<&Path>) -> Vec<PathBuf> {
    let moved = var(vars, "XDG_DATA_HOME").map(|data| Path::new(data).join("omp"));
    let homes = moved.into_iter().chain(home_folder(vars, "PI_CODING_AGENT_DIR", ".omp/agent"));
    homes.flat_map(|home| children(&home.join("sessions"))).flat_map(|folder| children(&folder)).collect()
}

fn header<'a>(entry: &'a Value, _: &Path) -> Option<Header<'a>> {
    let directory = entry["cwd"].as_str().map(PathBuf::from);
    (entry["type"] == "session").then(|| Header { id: entry["id"].as_str(), directory, of_subagent: false })
}

fn read(path: &Path, sink: Sink<'_>) -> io::Result<()> {
    let lines = Lines::open(path)?;
    replay(&lines, &branch::off_path(&lines, link)?, events, sink)?;
    let beside = children(&path.with_file_name(stem(path)));
    let mut subagents: Vec<_> = beside.filter(|file| file.extension().is_some_and(|end| end == "jsonl")).collect();
    subagents.sort();
    subagents.iter().for_each(|file| replay_subagent(file, events, sink));
    Ok(())
}

fn link(line: &[u8]) -> Option<Link<'_>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Entry<'a> {
        #[serde(borrow)]
        id: Cow<'a, str>,
        parent_id: Option<Cow<'a, str>>,
    }
    serde_json::from_slice::<Entry<'_>>(line).ok().map(|entry| Link { id: entry.id, parent: entry.parent_id })
}

fn events(entry: &Value, sink: Sink<'_>) {
    match (text(&entry["type"]), text(&entry["customType"])) {
        ("message", _) => message(&entry["message"], sink),
        ("compaction", _) => {
            sink(Event::Summary(text(&entry["summary"])));
            items(&entry["details"]["modifiedFiles"]).iter().for_each(|path| sink(Event::Changed(text(path))));
        }
        ("custom_message", "handoff") => sink(Event::Summary(&joined(texts(&entry["content"])))),
        ("custom", "user_todo_edit") => phases(&entry["data"], sink),
        ("reset_boundary", _) => sink(Event::Cleared),
        _ => {}
    }
}

fn answer_is_limit(entry: &Value) -> Option<bool> {
    let message = &entry["message"];
    let words = text(&message["errorMessage"]).to_lowercase();
    let names_limit = ["usage limit", "usage_limit", "quota"].iter().any(|sign| words.contains(sign));
    (message["role"] == "assistant").then(|| message["errorStatus"] == 429 || names_limit)
}

fn message(message: &Value, sink: Sink<'_>) {
    let content = &message["content"];
    match text(&message["role"]) {
        "user" if message["attribution"] != "agent" && message["synthetic"] != true => {
            sink(Event::Prompt(&joined(texts(content))));
        }
        "assistant" => {
            sink(Event::Reply(&joined(texts(content))));
            for block in items(content).iter().filter(|block| block["type"] == "toolCall") {
                let (id, tool, input) = (text(&block["id"]), text(&block["name"]), &block["arguments"]);
                let written =
                    input["path"].as_str().filter(|path| matches!(tool, "write" | "edit") && !path.contains("://"));
                sink(match tool {
                    "bash" => Event::Command { id, line: text(&input["command"]) },
                    _ => Event::Call { id, tool, input, files: written.into_iter().collect() },
                });
            }
            if message["stopReason"] == "error" {
                sink(Event::Stopped(text(&message["errorMessage"])));
            }
        }
        "toolResult" => {
            let (details, failed) = (&message["details"], message["isError"] == true);
            let output = joined(texts(content));
            let ending = match failed && output.starts_with("Tool call denied by user") {
                true => Ending::Declined { reason: "" },
                false => Ending::failed_if(failed),
            };
            sink(Event::Outcome { id: text(&message["toolCallId"]), output: &output, ending });
            match text(&message["toolName"]) {
                "ask" => {
                    // After a timeout omp picks by itself.
                    for asked in items(&details["results"]).iter().chain([details]).filter(|it| it["timedOut"] != true)
                    {
                        let answer =
                            items(&asked["selectedOptions"]).iter().chain([&asked["customInput"], &asked["note"]]);
                        chosen(text(&asked["question"]), answer, sink);
                    }
                }
                "todo" | "todo_write" if !failed => phases(details, sink),
                // An edit may name its files only inside a patch.
                "edit" if !failed => {
                    let results = items(&details["perFileResults"]).iter().chain([details]);
                    results.for_each(|result| sink(Event::Changed(text(&result["path"]))));
                }
                _ => {}
            }
        }
        "bashExecution" if message["excludeFromContext"] != true => {
            sink(Event::Command { id: TYPED, line: text(&message["command"]) });
            let ending = Ending::failed_if(message["exitCode"] != 0);
            sink(Event::Outcome { id: TYPED, output: text(&message["output"]), ending });
        }
        _ => {}
    }
}

fn phases(holder: &Value, sink: Sink<'_>) {
    if let Some(phases) = holder["phases"].as_array() {
        sink(plan(phases.iter().flat_map(|phase| items(&phase["tasks"])), "content"));
    }
}
