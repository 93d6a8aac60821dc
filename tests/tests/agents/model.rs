//! A model that does as it is told. It keeps no state and sees no file: all it knows is in the request.

use handover_display_agent_rig::{Reply, Request, Turn};
use serde_json::json;

/// Begins a prompt whose other lines are commands to run in turn.
pub(crate) const RUN: &str = "Please run these:";
/// Begins a step of a brief, and is followed by a command and a full stop.
pub(crate) const STEP: &str = "Run the command ";
/// What it says when it has done all that it was asked.
pub(crate) const FINISHED: &str = "That is all done";
/// Begins a receiver's prompt.
pub(crate) const TAKING_OVER: &str = "You are taking over";

pub(crate) fn obey(request: &Request) -> Reply {
    let mut outputs = Vec::new();
    for turn in request.turns.iter().rev() {
        match turn {
            Turn::Tool { output, .. } => outputs.insert(0, output.as_str()),
            Turn::User(text) if text.contains(TAKING_OVER) => {
                let reply = take_over(request, text, &outputs);
                return reply.unwrap_or_else(|| Reply::say("I could not follow the handover"));
            }
            Turn::User(text) if text.contains(RUN) => {
                let command = text.lines().skip_while(|line| !line.contains(RUN)).nth(1 + outputs.len());
                return command.map_or_else(|| Reply::say(FINISHED), Reply::run);
            }
            _ => {}
        }
    }
    Reply::say(FINISHED)
}

fn take_over(request: &Request, prompt: &str, outputs: &[&str]) -> Option<Reply> {
    let Some((brief, answers)) = outputs.split_first() else {
        return Some(read_file(request, prompt.lines().find(|line| line.ends_with("/handoff.md"))?));
    };
    let receipt = brief.rsplit_once("Receipt: ")?.1.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    // In a checkpoint it may be the user's own request.
    let asked = brief.split_once("## Remaining")?.1.split_once(STEP).or_else(|| brief.split_once(STEP));
    let step = asked?.1.lines().next()?.strip_suffix('.')?;
    let commands: Vec<_> = prompt.lines().filter(|line| line.contains(" --run-dir ")).collect();
    if let Some(command) = commands.get(answers.len()) {
        let texts = [receipt, "The importer is half done", "Do the first remaining step"];
        let first_blank = if command.contains("--receipt") { 0 } else { 1 };
        return Some(Reply::run(texts[first_blank..].iter().fold(command.to_string(), fill_blank)));
    }
    // It works only once the helper has said that the work is its own.
    answers[commands.len() - 1].contains("ready.json").then_some(())?;
    Some(if answers.len() == commands.len() { Reply::run(step) } else { Reply::say(FINISHED) })
}

pub(crate) fn fill_blank(command: String, text: &&str) -> String {
    let parts = command.split_once('<').and_then(|(before, rest)| Some((before, rest.split_once('>')?.1)));
    parts.map_or_else(|| command.clone(), |(before, after)| format!("{before}{text}{after}"))
}

/// With the agent's own tool for that, as a real model would.
pub(crate) fn read_file(request: &Request, path: &str) -> Reply {
    let parameter = |tool: &serde_json::Value| {
        ["file_path", "filePath", "path"].into_iter().find(|name| !tool["input_schema"]["properties"][name].is_null())
    };
    let mut tools = request.body["tools"].as_array().into_iter().flatten();
    let call = tools.find_map(|tool| {
        let name = tool["name"].as_str().filter(|name| ["Read", "read", "_read"].contains(name))?;
        Some(Reply::call(name, json!({parameter(tool)?: path})))
    });
    call.unwrap_or_else(|| Reply::run(format!("cat '{}'", path.replace('\'', r"'\''"))))
}
