//! What one record of a Claude Code transcript holds.

use std::borrow::Cow;

use handover_sys::is_among;
use serde_json::Value;

use crate::transcript::records::{chosen, items, joined, own_words, plan, tagged, text, texts};
use crate::transcript::{Ending, Event, Sink, Step, TYPED};

/// Commands that act on the program and ask nothing of the model, though they take arguments.
const SETTINGS_COMMANDS: &str = "/add-dir /clear /color /compact /config /copy /effort /export /fast /login /mcp \
    /model /output-style /permissions /plugin /rename /resume /theme";
pub(super) const INTERRUPTED: &str = "[Request interrupted by user";
/// The name of our plugin.
pub(super) const PLUGIN: &str = "handover-display";
/// What that puts before a message that starts with `/`, since Claude Code takes no such prompt from a plugin.
pub(super) const BEFORE_SLASH: &str = "As text:\n";
/// What Claude Code puts before a message from its inbox, and how what it puts after that starts.
const INBOX_FRAME: (&str, &str) =
    ("Another Claude session sent a message", "\n\nThis came from another Claude session");
/// The starts of what Claude Code itself says in the user's turn, and some versions do not mark.
const NOTICES: [&str; 5] = [
    INTERRUPTED,
    "Caveat: The messages below were generated",
    "Unknown slash command: ",
    "Unknown skill: ",
    "Tool loaded.",
];
/// How the result of a question starts.
const ANSWERED: [&str; 2] = ["User has answered your questions: \"", "Your questions have been answered: \""];
/// What stands before the user's reason for declining, in one version or another.
const REASON_MARKS: [&str; 3] = ["the user said:", "The user said:", "reason for the rejection:"];

pub(super) fn events(record: &Value, sink: Sink<'_>) {
    if record["isSidechain"] == true {
        conversation(record, &mut |event| sink(Event::OfSubagent(&event)));
    } else {
        conversation(record, sink);
    }
}

/// The events of a record, whether it is the session's or a subagent's.
pub(super) fn conversation(record: &Value, sink: Sink<'_>) {
    if let Some(sent) = from_inbox(record) {
        return sink(Event::Prompt(sent.trim()));
    }
    if record["isMeta"] == true {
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

/// The text that a program such as ours put in the inbox for the user. Another session of Claude Code gives its own
/// address, and its words are not the user's.
pub(super) fn from_inbox(record: &Value) -> Option<&str> {
    let (content, origin) = content_and_origin(record);
    if origin["kind"] == "plugin" && origin["name"] == PLUGIN {
        let sent = record["pluginPrompt"]["text"].as_str().or_else(|| texts(content).next())?;
        return Some(sent.strip_prefix(BEFORE_SLASH).unwrap_or(sent));
    }
    let framed = texts(content).next().filter(|_| origin["kind"] == "peer" && origin["from"] == "unknown")?;
    let Some((_, rest)) = framed.strip_prefix(INBOX_FRAME.0).and_then(|rest| rest.split_once('\n')) else {
        return Some(framed);
    };
    Some(rest.rsplit_once(INBOX_FRAME.1).map_or(rest, |(sent, _)| sent))
}

/// Those of a prompt, whether it has a turn of its own or has joined one.
pub(super) fn content_and_origin(record: &Value) -> (&Value, &Value) {
    match &record["attachment"] {
        joined if joined["type"] == "queued_command" => (&joined["prompt"], &joined["origin"]),
        _ => (&record["message"]["content"], &record["origin"]),
    }
}

pub(super) fn answer_is_limit(record: &Value) -> Option<bool> {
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
    for piece in texts(content).map(str::trim) {
        if piece.starts_with("<command-") {
            words.extend(slash_command(piece).map(Cow::Owned));
        } else if piece.starts_with("<bash-input>") {
            sink(Event::Command { id: TYPED, line: tagged(piece, "bash-input").unwrap_or_default() });
        } else if piece.starts_with("<bash-stdout>") || piece.starts_with("<bash-stderr>") {
            let output = joined(["bash-stdout", "bash-stderr"].into_iter().filter_map(|tag| tagged(piece, tag)));
            let failed = tagged(piece, "bash-exit-code").is_some_and(|code| code != "0");
            sink(Event::Outcome { id: TYPED, output: &output, ending: Ending::failed_if(failed) });
        } else if !NOTICES.iter().any(|notice| piece.starts_with(notice)) {
            words.extend(Some(own_words(piece)).filter(|own| !own.is_empty()).map(Cow::Borrowed));
        }
    }
    if !words.is_empty() {
        sink(Event::Prompt(&words.join("\n\n")));
    }
}

/// The command as it was typed, if it asks something of the model.
fn slash_command(markup: &str) -> Option<String> {
    let name = format!("/{}", tagged(markup, "command-name")?.trim_start_matches('/'));
    let arguments = tagged(markup, "command-args").unwrap_or_default();
    // A skill or a custom command has its message first, and one built into the program its name.
    let asks = markup.starts_with("<command-message>") || !arguments.is_empty();
    (asks && !is_among(SETTINGS_COMMANDS, &name)).then(|| format!("{name} {arguments}"))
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
        "ExitPlanMode" => sink(Event::Proposal { id, text: text(&input["plan"]) }),
        _ => {}
    }
    sink(Event::Call { id, tool, input, files });
}

fn outcome(block: &Value, details: &Value, sink: Sink<'_>) {
    let (id, output) = (text(&block["tool_use_id"]), joined(texts(&block["content"])));
    let ending = if block["is_error"] == true { error_ending(&output) } else { Ending::Succeeded };
    sink(Event::Outcome { id, output: &output, ending });
    // A new task learns its id from the result.
    if details["task"]["id"].is_string() {
        sink(step(&details["task"]["id"], &details["task"]));
    }
    sink(Event::Proposal { id, text: text(&details["plan"]) });
    for (question, answer) in details["answers"].as_object().into_iter().flatten() {
        let notes = &details["annotations"][question]["notes"];
        chosen(question, items(answer).iter().chain([answer, notes]), sink);
    }
    // A subagent's records, and those of the SDK, lack the details.
    if !details["answers"].is_object()
        && let Some(pairs) = ANSWERED.iter().find_map(|start| output.strip_prefix(start))
        && let Some((pairs, _)) = pairs.rsplit_once("\". You can now")
    {
        let pairs = pairs.split("\", \"").filter_map(|pair| pair.split_once("\"=\""));
        pairs.for_each(|(question, answer)| sink(Event::Chosen { question, answer }));
    }
}

/// Claude Code marks as an error every call that gave no result, and only its words tell why.
fn error_ending(output: &str) -> Ending<'_> {
    let output = output.trim_start_matches("<tool_use_error>");
    let starts = |openings: &[&str]| openings.iter().any(|opening| output.starts_with(opening));
    let reason = REASON_MARKS.iter().find_map(|mark| output.split_once(mark)).map(|(_, reason)| own_words(reason));
    if starts(&["The user doesn't want to", "[Tool call refused by user"]) {
        if output.contains("this call was stopped while running") {
            return Ending::Interrupted;
        }
        Ending::Declined { reason: reason.unwrap_or_default() }
    } else if starts(&["Permission for this ", "Permission to use ", "Claude requested permissions to "]) {
        reason.map_or(Ending::Forbidden, |reason| Ending::Declined { reason })
    } else if starts(&["[Tool call ", "[Request interrupted"]) {
        Ending::Interrupted
    } else {
        Ending::Failed
    }
}

fn step(id: &Value, fields: &Value) -> Event<'static> {
    let [id, text, status] = [id, &fields["subject"], &fields["status"]].map(|value| text(value).into());
    Event::Step(Step { id, text, status })
}
