//! Codex's rollouts: `sessions/YYYY/MM/DD/rollout-<time>-<id>.jsonl`, which it may compress when they are a week old.

use std::io;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use handover_sys::Vars;
use memchr::memmem::Finder;
use serde_json::Value;

use super::records::{answer_is_limit, events};
use crate::agent::home_folder;
use crate::transcript::records::{children, find, holds_prompt, parse, replay, replay_subagent, tagged, text, texts};
use crate::transcript::{Event, Header, JsonLines, Lines, Sink, plain_name};

pub(super) const HOME_VARIABLE: &str = "CODEX_HOME";
pub(super) const FORMAT: JsonLines =
    JsonLines { files, folder_name: None, header, read, events, answer_is_limit, first_part };

pub(super) fn home(vars: &Vars) -> Option<PathBuf> {
    home_folder(vars, HOME_VARIABLE, ".codex")
}

fn files(vars: &Vars, _: Option<&Path>) -> Vec<PathBuf> {
    // The first versions had no folders for days.
    let in_and_below = |sessions: PathBuf| children(&sessions).chain(rollouts(&sessions));
    home(vars).into_iter().flat_map(|home| in_and_below(home.join("sessions"))).collect()
}

fn header<'a>(record: &'a Value, path: &Path) -> Option<Header<'a>> {
    // Until September 2025 the first record had no type, and only a message named the directory.
    if record.get("type").is_none() && record["id"].is_string() && record["timestamp"].is_string() {
        let directory = record["cwd"].as_str().map(PathBuf::from).or_else(|| find(path, directory_in).ok()?);
        return Some(Header { id: record["id"].as_str(), directory, of_subagent: false });
    }
    let payload = &record["payload"];
    matches!(text(&record["type"]), "session_meta" | "response_item" | "event_msg").then(|| Header {
        id: payload["id"].as_str(),
        directory: payload["cwd"].as_str().map(PathBuf::from),
        of_subagent: payload["source"].get("subagent").is_some(),
    })
}

fn directory_in(message: &Value) -> Option<PathBuf> {
    let context = texts(&message["content"]).find_map(|piece| tagged(piece, "environment_context"))?;
    let stated = || context.lines().find_map(|line| line.strip_prefix("Current working directory: "));
    tagged(context, "cwd").or_else(stated).map(PathBuf::from)
}

fn first_part(path: &Path) -> Option<PathBuf> {
    let mut lacks_a_part = false;
    let mut parts = parts(path, &mut |_| lacks_a_part = true).ok()?;
    parts.pop().filter(|_| lacks_a_part || !parts.is_empty()).map(|(first, _)| first)
}

/// The files of every day's folder below `sessions`.
pub(super) fn rollouts(sessions: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let months = children(sessions).flat_map(|year| children(&year));
    months.flat_map(|month| children(&month)).flat_map(|day| children(&day))
}

/// The rollouts in the folder of `path`, and then all those of its Codex.
fn neighbours(path: &Path) -> impl Iterator<Item = PathBuf> {
    path.parent().into_iter().flat_map(children).chain(path.ancestors().nth(4).into_iter().flat_map(rollouts))
}

/// The files of a thread, newest first, each with where its part ends.
///
/// Taking a turn back starts a new file, which names the part of an older one that it continues.
fn parts(path: &Path, sink: Sink<'_>) -> io::Result<Vec<(PathBuf, u64)>> {
    let mut parts = vec![(path.to_owned(), u64::MAX)];
    while let Some((earliest, _)) = parts.last() {
        let base = find(earliest, |record| Some(record["payload"]["history_base"].clone()))?.unwrap_or_default();
        let (Some(id), Some(end)) = (base["thread_id"].as_str(), base["end_byte_offset"].as_u64()) else { break };
        let ending = format!("{id}.jsonl");
        let continued = neighbours(earliest).find(|file| plain_name(file).ends_with(&ending));
        match continued {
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
    let (parts, mut has_subagents) = (parts(path, sink)?, false);
    for (path, end) in parts.iter().rev() {
        let mut lines = Lines::open(path)?;
        lines.len = lines.len.min(*end);
        replay(&lines, &rolled_back(&lines)?, events, &mut |event| {
            if let Event::Call { tool, input, .. } = &event {
                has_subagents |= tool.ends_with("spawn_agent") || text(input).contains("spawn_agent(");
            }
            sink(event);
        })?;
    }
    if has_subagents && let Some((first, _)) = parts.last() {
        subagents(first)?.iter().for_each(|file| replay_subagent(file, events, sink));
    }
    Ok(())
}

/// The rollouts of the threads that this one spawned, and that those did.
fn subagents(path: &Path) -> io::Result<Vec<PathBuf>> {
    let meta = |file: &Path| find(file, |record| Some(record["payload"].clone()));
    let mut family = vec![meta(path)?.unwrap_or_default()["id"].clone()];
    // A name starts with its time, so parents come before their children.
    let mut later: Vec<_> = neighbours(path).filter(|file| plain_name(file) > plain_name(path)).collect();
    later.sort();
    later.dedup();
    later.retain(|file| {
        let meta = meta(file).unwrap_or_default().unwrap_or_default();
        let parent = &meta["source"]["subagent"]["thread_spawn"]["parent_thread_id"];
        let is_of_family = parent.is_string() && family.contains(parent);
        family.extend(is_of_family.then(|| meta["id"].clone()));
        is_of_family
    });
    Ok(later)
}

/// Older versions take turns back with an event in the same file. The ranges come last first.
fn rolled_back(lines: &Lines) -> io::Result<Vec<Range<u64>>> {
    let mentions = ["\"thread_rolled_back\"", "\"user\""].map(Finder::new);
    let (mut ranges, mut turns) = (Vec::<Range<u64>>::new(), Vec::new());
    lines.forward::<()>(0..lines.len, &mut |line, place| {
        let is_mentioned = mentions.iter().any(|mention| mention.find(line).is_some());
        let record = is_mentioned.then(|| parse(line)).flatten().unwrap_or_default();
        if record["payload"]["type"] == "thread_rolled_back" {
            let taken_back = record["payload"]["num_turns"].as_u64().unwrap_or(0) as usize;
            if let Some(&start) = turns.split_off(turns.len().saturating_sub(taken_back)).first() {
                ranges.truncate(ranges.partition_point(|earlier| earlier.start < start));
                ranges.push(start..place.end);
            }
        } else if holds_prompt(&record, events) {
            turns.push(place.start);
        }
        ControlFlow::Continue(())
    })?;
    ranges.reverse();
    Ok(ranges)
}
