//! Sessions that are kept one to a file, with a record on each line.

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use handover_sys::files::{self, failed};
use handover_sys::{Error, Result, Vars};
use serde_json::Value;

use super::compressed;
use super::event::Sink;
use super::lines::Lines;
use super::records::{START_BYTES, find, parse, prompt_in};
use super::store::{Candidate, Recorded, Transcripts};
use super::wording::Wording;
use crate::live::files::time_in;

/// How many records from the end are looked at. The agents end a file with a few that have no time.
const REACH: usize = 200;

/// What the record that opens a file says of its session.
pub(crate) struct Header<'a> {
    /// Without one, the file's name is the id.
    pub(crate) id: Option<&'a str>,
    pub(crate) directory: Option<PathBuf>,
    pub(crate) of_subagent: bool,
}

/// One agent's form of such files.
pub(crate) struct JsonLines {
    /// The agent's files. A project's root narrows the search where the layout allows.
    pub(crate) files: fn(&Vars, Option<&Path>) -> Vec<PathBuf>,
    /// The name of a project's folder, where its files are named by their sessions' ids alone.
    pub(crate) folder_name: Option<fn(&Path) -> String>,
    /// It is also given the file's path. `None` for another agent's record.
    pub(crate) header: for<'a> fn(&'a Value, &Path) -> Option<Header<'a>>,
    pub(crate) read: fn(&Path, Sink<'_>) -> io::Result<()>,
    pub(crate) events: fn(&Value, Sink<'_>),
    /// Whether an answer of the model's server is a usage limit. `None` for any other record.
    pub(crate) answer_is_limit: fn(&Value) -> Option<bool>,
    /// For a file that continues others, the first of them that can be found, or else itself.
    pub(crate) first_part: fn(&Path) -> Option<PathBuf>,
}

impl JsonLines {
    fn listed(&self, vars: &Vars, root: Option<&Path>) -> impl Iterator<Item = PathBuf> {
        (self.files)(vars, root).into_iter().filter(|path| plain_name(path).ends_with(".jsonl"))
    }

    fn open(&self, path: &Path, updated: SystemTime) -> io::Result<Option<Recorded>> {
        find(path, |record| self.headed_by(record, path, || updated))
    }

    fn headed_by(&self, record: &Value, path: &Path, updated: impl FnOnce() -> SystemTime) -> Option<Recorded> {
        let Header { id, directory, of_subagent } = (self.header)(record, path)?;
        let id = id.unwrap_or(stem(path)).to_owned();
        Some(Recorded { id, transcript: path.to_owned(), directory, updated: updated(), of_subagent })
    }
}

impl Transcripts for JsonLines {
    fn opened_by(&self, record: &Value, path: &Path) -> Option<Recorded> {
        self.headed_by(record, path, || updated(path).unwrap_or(UNIX_EPOCH))
    }

    fn with_id(&self, vars: &Vars, id: &str) -> Option<Recorded> {
        let named = self.listed(vars, None).filter(|path| files::name(path).contains(id));
        // An id can be in the names of several files, where taking a turn back starts a new one.
        let mut named: Vec<_> = named.filter_map(|path| Some((updated(&path)?, path))).collect();
        named.sort();
        named.into_iter().rev().find_map(|(updated, transcript)| {
            let head = self.open(&transcript, updated).ok()?;
            let ends_name = stem(&transcript).strip_suffix(id).is_some_and(|rest| match self.folder_name {
                Some(_) => rest.is_empty(),
                None => head.is_none() && rest.ends_with(['-', '_']),
            });
            let matches = ends_name || head.as_ref().is_some_and(|session| session.id == id);
            let (directory, of_subagent) = head.map_or((None, false), |head| (head.directory, head.of_subagent));
            matches.then(|| Recorded { id: id.to_owned(), transcript, directory, updated, of_subagent })
        })
    }

    fn candidates(&'static self, vars: &Vars, root: Option<&Path>) -> Vec<Candidate> {
        let mut paths: Vec<_> = self.listed(vars, root).collect();
        // Of two with the same time, the one with the later name is the newer.
        paths.sort_by(|one, other| other.cmp(one));
        let candidate = |path: PathBuf| {
            let updated = updated(&path)?;
            Some(Candidate { updated, read: Box::new(move || self.open(&path, updated).ok()?) })
        };
        paths.into_iter().filter_map(candidate).collect()
    }

    fn is_filed_under(&self, transcript: &Path, root: &Path) -> bool {
        self.folder_name.zip(transcript.parent()).is_some_and(|(name_of, folder)| files::name(folder) == name_of(root))
    }

    fn read(&self, session: &Recorded, sink: Sink<'_>) -> Result<()> {
        (self.read)(&session.transcript, sink).map_err(unreadable(&session.transcript))
    }

    fn opening(&self, session: &Recorded) -> Option<String> {
        let first_part = (self.first_part)(&session.transcript);
        let mut aside = None;
        let request = find(first_part.as_ref().unwrap_or(&session.transcript), |record| {
            let prompt = prompt_in(record, self.events)?;
            if Wording::of(&prompt) == Wording::Request {
                return Some(prompt);
            }
            aside.get_or_insert(prompt);
            None
        });
        let may_be_elsewhere =
            || first_part.is_some() || session.transcript.metadata().is_ok_and(|it| it.len() > START_BYTES);
        request.ok()?.or(aside).or_else(|| may_be_elsewhere().then(String::new))
    }

    fn began(&self, session: &Recorded) -> Option<SystemTime> {
        find((self.first_part)(&session.transcript).as_ref().unwrap_or(&session.transcript), time_of).ok()?
    }

    fn stopped_at_limit(&self, session: &Recorded) -> Option<SystemTime> {
        find_last(&session.transcript, |record| {
            Some((self.answer_is_limit)(record)?.then(|| time_of(record).unwrap_or(session.updated)))
        })?
    }
}

/// The error for a transcript that cannot be read.
pub(crate) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| match failed("read", path)(error) {
        error if compressed::is_compressed(path) => {
            error.with_hint("if it is a session, unpack it with `zstd -d` and name the result")
        }
        error => error,
    }
}

/// A file's name as it was before it was compressed.
pub(crate) fn plain_name(path: &Path) -> &str {
    files::name(path).trim_end_matches(compressed::ENDING)
}

/// That name without its ending.
pub(crate) fn stem(path: &Path) -> &str {
    let name = plain_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The time of a transcript's last record, since a copy changes the file's own; or else that. `None` if it is no
/// regular file.
fn updated(path: &Path) -> Option<SystemTime> {
    find_last(path, time_of).or_else(|| path.metadata().ok().filter(|file| file.is_file())?.modified().ok())
}

fn time_of(record: &Value) -> Option<SystemTime> {
    time_in(&record["timestamp"])
}

fn find_last<T>(path: &Path, pick: impl Fn(&Value) -> Option<T>) -> Option<T> {
    let mut seen = 0;
    let found = Lines::open_end(path)?.backward(0..u64::MAX, &mut |line, _| {
        seen += 1;
        match parse(line).and_then(|record| pick(&record)) {
            None if seen < REACH => ControlFlow::Continue(()),
            found => ControlFlow::Break(found),
        }
    });
    found.ok()??
}
