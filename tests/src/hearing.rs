//! A `demo` that logs what it hears. Its own records cannot show a doubled message, as they keep one file for each.

use std::fs;
use std::path::{Path, PathBuf};

use crate::World;

const SESSION: &str = "session ";
/// What a `demo` puts before a message, as it prints it and in its reply.
pub const HEARD: &str = "demo heard: ";

/// Writes the script `name`, for `HANDOVER_<T>_COMMAND`. Each of its sessions adds to `log`.
pub fn logging_demo(world: &World, name: &str, log: &Path) -> PathBuf {
    let (log, product) = (log.display(), world.binary().display());
    world.script(name, &format!("exec >>'{log}' 2>&1\necho \"{SESSION}$$\"\nexec '{product}' demo-receiver \"$@\""))
}

/// A message of a review, as its recipient heard it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Heard {
    /// The process that heard it.
    pub session: i32,
    /// The round that it names.
    pub round: u32,
    /// Its first two lines, which say its run, its round and what it is for.
    pub opening: String,
}

/// The processes of the sessions in a log, oldest first.
pub fn sessions(log: &str) -> Vec<i32> {
    log.lines().filter_map(|line| line.strip_prefix(SESSION)?.parse().ok()).collect()
}

/// The whole text of each message in the log of one session that prints nothing else between them, oldest first.
pub fn texts_heard(log: &str) -> impl Iterator<Item = &str> {
    log.split(HEARD).skip(1).map(|text| text.trim_end_matches('\n'))
}

/// The messages of a review in a log, oldest first.
pub fn heard(log: &str) -> Vec<Heard> {
    let (mut session, mut messages) = (0, Vec::new());
    for (line, next) in log.lines().zip(log.lines().skip(1)) {
        session = sessions(line).pop().unwrap_or(session);
        let Some(first) = line.strip_prefix(HEARD) else { continue };
        let round = first.strip_prefix("Round ").and_then(|rest| rest.split(' ').next()?.parse().ok());
        messages.extend(round.map(|round| Heard { session, round, opening: format!("{first} {next}") }));
    }
    messages
}

/// Whether the latest session of a log is idle with no message waiting, so that the log is whole.
pub fn has_heard_all(world: &World, log: &str) -> bool {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let starts_with = |entry: &fs::DirEntry, start: &str| entry.file_name().to_string_lossy().starts_with(start);
    let own = format!("{}-", sessions(log).pop().unwrap_or_default());
    entries(world.path("home/.local/state/handover-display/demo")).filter(|it| starts_with(it, &own)).all(|records| {
        entries(records.path().join("inbox")).all(|draft| starts_with(&draft, "."))
            && world.read(records.path().join("status.json")).contains("idle")
    })
}
