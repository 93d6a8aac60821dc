//! Claude Code's transcripts: `projects/<folder>/<id>.jsonl`, a tree of records.

use std::borrow::Cow;
use std::io;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use handover_sys::{Vars, files};
use serde::Deserialize;
use serde_json::Value;

use super::records::{answer_is_limit, conversation, events, from_inbox};
use crate::agent::home_folder;
use crate::transcript::branch::{self, Link};
use crate::transcript::records::{children, find, holds_prompt, parse, replay, replay_subagent, text};
use crate::transcript::{Header, JsonLines, Lines, Sink, stem};

pub(super) const HOME_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
pub(super) const FORMAT: JsonLines =
    JsonLines { files, folder_name: Some(folder_name), header, read, events, answer_is_limit, first_part: |_| None };

pub(super) fn home(vars: &Vars) -> Option<PathBuf> {
    home_folder(vars, HOME_VARIABLE, ".claude")
}

fn files(vars: &Vars, root: Option<&Path>) -> Vec<PathBuf> {
    let prefix = root.map(folder_name).unwrap_or_default();
    let folders = home(vars).into_iter().flat_map(|home| children(&home.join("projects")));
    folders.filter(|folder| files::name(folder).starts_with(&prefix)).flat_map(|folder| children(&folder)).collect()
}

fn header<'a>(record: &'a Value, path: &Path) -> Option<Header<'a>> {
    matches!(text(&record["type"]), "user" | "assistant").then(|| Header {
        // A fork starts with its parent's records, and is known by its file's name.
        id: record["sessionId"].as_str().filter(|id| id.len() != stem(path).len()),
        directory: record["cwd"].as_str().map(PathBuf::from),
        of_subagent: record["isSidechain"] == true,
    })
}

/// The name of the folder for sessions started in `directory`, without the hash that follows a long one.
pub(super) fn folder_name(directory: &Path) -> String {
    let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    directory.to_string_lossy().encode_utf16().take(200).map(letter).collect()
}

fn read(path: &Path, sink: Sink<'_>) -> io::Result<()> {
    let lines = Lines::open(path)?;
    // Parallel calls fork the tree too, and some versions give a shell line or a notice an old record as its parent.
    // Only a rewind puts one prompt in the place of another.
    let mut rewound = Vec::new();
    for gap in branch::off_path(&lines, link)? {
        if opens_with_prompt(&lines, gap.clone())? && opens_with_prompt(&lines, gap.end..lines.len)? {
            rewound.push(gap);
        }
    }
    replay(&lines, &rewound, events, sink)?;
    subagents(path).iter().for_each(|file| replay_subagent(file, conversation, sink));
    Ok(())
}

fn opens_with_prompt(lines: &Lines, range: Range<u64>) -> io::Result<bool> {
    let is_turn = |record: &Value| {
        matches!(text(&record["type"]), "user" | "assistant")
            && (record["isMeta"] != true || from_inbox(record).is_some())
            && record["isSidechain"] != true
    };
    let first = lines.forward(range, &mut |line, _| {
        parse(line).filter(is_turn).map_or(ControlFlow::Continue(()), ControlFlow::Break)
    })?;
    Ok(first.is_some_and(|record| holds_prompt(&record, events)))
}

/// The files of a session's subagents: below a folder named for it or, from older versions, beside it.
fn subagents(path: &Path) -> Vec<PathBuf> {
    let is_subagents =
        |file: &PathBuf| files::name(file).starts_with("agent-") && files::name(file).ends_with(".jsonl");
    let is_of_session = |file: &PathBuf| {
        find(file, |record| Some(record["sessionId"].as_str()? == stem(path))).is_ok_and(|found| found == Some(true))
    };
    let beside = path.parent().into_iter().flat_map(children).filter(is_subagents).filter(is_of_session);
    let below = children(&path.with_file_name(stem(path)).join("subagents")).filter(is_subagents);
    let mut found: Vec<_> = beside.chain(below).collect();
    found.sort();
    found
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
