//! opencode's sessions: rows of `session`, `message` and `part` in one SQLite database.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use handover_sys::{Error, ErrorKind, Result, Vars, files, folders, var};
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::activity::is_limit;
use super::records::{self, Session};
use crate::transcript::records::{children, chosen, items, joined, parse, patched_files, plan, text};
use crate::transcript::store::Candidate;
use crate::transcript::wording::Wording;
use crate::transcript::{Ending, Event, Recorded, Sink, Transcripts};

/// Of a larger row only the ends of a text are loaded. Any other is an attached file.
const LARGEST_ROW: i64 = 4 << 20;

pub(super) struct Database;

impl Transcripts for Database {
    fn in_database(&self, path: &Path) -> Option<Result<Vec<Recorded>>> {
        let mut start = [0; 16];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).ok()?;
        (&start == b"SQLite format 3\0").then(|| sessions(path))
    }

    fn with_id(&self, vars: &Vars, id: &str) -> Option<Recorded> {
        users_sessions(vars)?.into_iter().find(|session| session.id == id)
    }

    fn candidates(&self, vars: &Vars, _: Option<&Path>) -> Vec<Candidate> {
        let candidate = |session: Recorded| Candidate { updated: session.updated, read: Box::new(|| Some(session)) };
        users_sessions(vars).into_iter().flatten().map(candidate).collect()
    }

    fn are_understood(&'static self, vars: &Vars) -> Option<bool> {
        let path = users_database(vars)?;
        let any_session = "SELECT EXISTS (
             SELECT session.directory, session.parent_id, session.revert, message.data, part.data FROM session
             JOIN message ON message.session_id = session.id JOIN part ON part.message_id = message.id)";
        let has_any = super::unchanged::open(&path).and_then(|it| it.query_row(any_session, [], |row| row.get(0)));
        has_any.map_or(Some(false), |has_any: bool| has_any.then_some(true))
    }

    fn opening(&self, Recorded { transcript: path, id: session, .. }: &Recorded) -> Option<String> {
        let first_words = "SELECT part.data ->> 'text' FROM message JOIN part ON part.message_id = message.id
         WHERE message.session_id = ?1 AND json_valid(message.data) AND json_valid(part.data)
           AND message.data ->> 'role' = 'user' AND part.data ->> 'type' = 'text' AND part.data ->> 'synthetic' IS NOT 1
         ORDER BY message.time_created, part.id LIMIT 10";
        let said =
            query(path, |database| database.prepare(first_words)?.query_map([session], |row| row.get(0))?.collect());
        let said: Vec<String> = said.unwrap_or_default();
        let request = said.iter().find(|words| Wording::of(words) == Wording::Request);
        Some(request.or(said.first()).cloned().unwrap_or_default())
    }

    fn began(&self, Recorded { transcript: path, id: session, .. }: &Recorded) -> Option<SystemTime> {
        let created = "SELECT time_created FROM session WHERE id = ?1";
        query(path, |database| database.query_row(created, [session], |row| row.get(0))).ok().map(time)
    }

    fn stopped_at_limit(&self, Recorded { transcript: path, id: session, .. }: &Recorded) -> Option<SystemTime> {
        let last_answer = "SELECT data, time_updated FROM message
         WHERE session_id = ?1 AND json_valid(data) AND data ->> 'role' = 'assistant' ORDER BY time_created DESC LIMIT 1";
        let read = |row: &rusqlite::Row<'_>| Ok((row.get::<_, String>(0)?, row.get(1)?));
        let (answer, updated) = query(path, |database| database.query_row(last_answer, [session], read)).ok()?;
        is_limit(&parse(answer.as_bytes())?["error"]["data"]).then(|| time(updated))
    }

    fn read(&self, Recorded { transcript: path, id: session, .. }: &Recorded, sink: Sink<'_>) -> Result<()> {
        query(path, |database| {
            // After `/undo` the messages stay until the next prompt.
            let undone_from = "SELECT revert ->> 'messageID' FROM session WHERE id = ?1";
            let undone_from: Option<String> = database.query_row(undone_from, [session], |row| row.get(0))?;
            // A user's message also holds the diffs of its turn, which are not needed.
            let mut messages = database.prepare(
                "SELECT id, iif(json_valid(data), json_remove(data, '$.summary.diffs'), '') FROM message
             WHERE session_id = ?1 ORDER BY time_created, id",
            )?;
            let mut parts = database.prepare(
                "SELECT iif(length(data) <= ?2, data, json_set(data, '$.text',
                    substr(data ->> 'text', 1, 30000) || ' […] ' || substr(data ->> 'text', -30000)))
             FROM part WHERE message_id = ?1 AND (length(data) <= ?2 OR json_valid(data) AND data ->> 'type' = 'text')
             ORDER BY id",
            )?;
            let mut messages = messages.query([session])?;
            while let Some(row) = messages.next()? {
                let id: String = row.get(0)?;
                if undone_from.as_ref() == Some(&id) {
                    break;
                }
                let message = parse(row.get_ref(1)?.as_bytes()?).unwrap_or_default();
                let mut words = Vec::new();
                let mut parts = parts.query((&id, LARGEST_ROW))?;
                while let Some(row) = parts.next()? {
                    match parse(row.get_ref(0)?.as_bytes()?) {
                        Some(part) if part["synthetic"] == true || part["ignored"] == true => {}
                        Some(part) if part["type"] == "text" => words.push(text(&part["text"]).to_owned()),
                        Some(part) => {
                            say(&message, &mut words, sink);
                            act(&part, sink);
                        }
                        None => sink(Event::Unreadable),
                    }
                }
                say(&message, &mut words, sink);
                sink(Event::Stopped(text(&message["error"]["data"]["message"])));
            }
            Ok(())
        })
    }
}

fn users_database(vars: &Vars) -> Option<PathBuf> {
    let folder = folders::named_or(vars, "XDG_DATA_HOME", ".local/share")?.join("opencode");
    if let Some(named) = var(vars, "OPENCODE_DB") {
        return folder.join(named).canonicalize().ok();
    }
    // A build that is no release of its makers names the file after its channel.
    let is_a_channels =
        |path: &PathBuf| files::name(path).starts_with("opencode-") && files::name(path).ends_with(".db");
    let of_a_channel = || children(&folder).filter(is_a_channels).min_by_key(|path| files::age(path));
    folder.join("opencode.db").canonicalize().ok().or_else(|| of_a_channel()?.canonicalize().ok())
}

fn users_sessions(vars: &Vars) -> Option<Vec<Recorded>> {
    sessions(&users_database(vars)?).ok()
}

/// A session's messages from the time `mark` on, in the form that its server would give.
pub(super) fn history(vars: &Vars, session: &str, mark: u64) -> Option<Session> {
    let entries =
        "SELECT json_object('info', json_set(json_remove(data, '$.summary.diffs'), '$.id', id), 'parts', json((
             SELECT json_group_array(json_remove(part.data, '$.state.output', '$.state.metadata') ORDER BY part.id)
             FROM part WHERE message_id = message.id AND part.data ->> 'type' IN ('text', 'tool')
         ))) FROM message WHERE session_id = ?1 AND time_created >= ?2 ORDER BY time_created, id";
    let (path, mark) = (users_database(vars)?, i64::try_from(mark).ok()?);
    let rows: Vec<String> =
        query(&path, |database| database.prepare(entries)?.query_map((session, mark), |row| row.get(0))?.collect())
            .ok()?;
    let messages = rows.iter().map(|row| serde_json::from_str(row).ok()).collect::<Option<_>>()?;
    Some(Session { id: session.to_owned(), messages, ..Session::default() })
}

/// The sessions that have a message and are no subagent's, newest first.
fn sessions(path: &Path) -> Result<Vec<Recorded>> {
    query(path, |database| {
        let mut sessions = database.prepare(
            "SELECT id, directory, max(time_updated, newest) AS updated FROM (
                 SELECT *, (SELECT max(time_created) FROM message WHERE session_id = session.id) AS newest FROM session
             ) WHERE parent_id IS NULL AND newest IS NOT NULL ORDER BY updated DESC",
        )?;
        let rows = sessions.query_map([], |row| {
            let (directory, updated) = (Some(row.get::<_, String>(1)?.into()), time(row.get(2)?));
            Ok(Recorded { id: row.get(0)?, transcript: path.to_owned(), directory, updated, of_subagent: false })
        })?;
        rows.collect()
    })
}

fn time(milliseconds: i64) -> SystemTime {
    records::time(milliseconds.unsigned_abs())
}

fn say(message: &Value, words: &mut Vec<String>, sink: Sink<'_>) {
    let said = joined(words.iter().map(String::as_str));
    words.clear();
    sink(match text(&message["role"]) {
        "user" => Event::Prompt(&said),
        _ if message["summary"] == true => Event::Summary(&said),
        _ => Event::Reply(&said),
    });
}

fn act(part: &Value, sink: Sink<'_>) {
    match text(&part["type"]) {
        "patch" => return items(&part["files"]).iter().for_each(|path| sink(Event::Changed(text(path)))),
        "tool" => {}
        _ => return,
    }
    let (id, tool, state) = (text(&part["callID"]), text(&part["tool"]), &part["state"]);
    let input = &state["input"];
    let files = match tool {
        "write" | "edit" | "multiedit" => vec![text(&input["filePath"])],
        "apply_patch" => patched_files(text(&input["patchText"])),
        _ => Vec::new(),
    };
    sink(match tool {
        "bash" => Event::Command { id, line: text(&input["command"]) },
        _ => Event::Call { id, tool, input, files },
    });
    match text(&state["status"]) {
        "error" => sink(Event::Outcome { id, output: text(&state["error"]), ending: ending(text(&state["error"])) }),
        "completed" => {
            let code = state["metadata"]["exit"].as_i64().filter(|&code| code != 0);
            let output = code.map(|code| format!("Exit code {code}\n")).unwrap_or_default() + text(&state["output"]);
            sink(Event::Outcome { id, output: &output, ending: Ending::failed_if(code.is_some()) });
            for (asked, answer) in items(&input["questions"]).iter().zip(items(&state["metadata"]["answers"])) {
                chosen(text(&asked["question"]), items(answer), sink);
            }
            if tool == "todowrite" {
                sink(plan(items(&input["todos"]), "content"));
            }
        }
        _ => {}
    }
}

fn ending(error: &str) -> Ending<'_> {
    let error = error.trim_start_matches("Error: ");
    if error.starts_with("The user rejected permission") {
        Ending::Declined { reason: error.split_once("feedback: ").map_or("", |(_, reason)| reason) }
    } else if error.starts_with("The user has specified a rule") {
        Ending::Forbidden
    } else if error.starts_with("Tool execution aborted") {
        Ending::Interrupted
    } else {
        Ending::Failed
    }
}

fn query<T>(path: &Path, run: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY);
    database.and_then(|database| run(&database)).map_err(|error| {
        let message = format!("cannot read opencode's sessions in {}: {error}", path.display());
        let hint = "check that opencode itself can open it, and that no sandbox hides it";
        Error::new(ErrorKind::Io, message).with_hint(hint).caused_by(error)
    })
}
