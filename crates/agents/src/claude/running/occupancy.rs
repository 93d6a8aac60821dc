//! Whether any Claude Code has a session open. It would resume it even so, and one of the two branches would be lost.

use std::path::Path;

use handover_sys::process::{Life, Process, ProcessId};
use handover_sys::{Error, ErrorKind, Result, Vars, files, is_among};
use serde_json::Value;

use super::status::{FOLDER, Status, age};
use super::{own_home, program};
use crate::claude::transcript;
use crate::resuming::{Occupancy, in_doubt};
use crate::transcript::Recorded;
use crate::transcript::records::text;

const RESUMING_FLAGS: &str = "-c --continue -r --resume --from-pr";
/// The most that is read of a status file, in bytes.
const LONGEST: usize = 1 << 20;

pub(in crate::claude) fn occupancy(session: &Recorded, vars: &Vars) -> Result<Occupancy> {
    let home = transcript::home(vars).ok_or_else(|| Error::invalid("there is no home folder", "set HOME"))?;
    // First, so that one which writes its status meanwhile is seen in either way.
    let mut silent = Process::named(program::has_its_name)?;
    silent.retain(|process| program::opens_a_session(process) && own_home(process, vars).as_ref() == Some(&home));
    let mut doubt = None;
    for file in files::entries(&home.join(FOLDER))? {
        let Some(pid) = files::name(&file).strip_suffix(".json").and_then(|pid| pid.parse().ok()) else { continue };
        let status = Process::try_of(pid)?.map(|process| (Status::read(&home, &process.id), process));
        match status {
            Some((Ok(Some(status)), _)) if status.session_id == session.id => return Ok(Occupancy::Open(pid)),
            Some((Ok(Some(_)), _)) => silent.retain(|process| process.pid() != pid),
            Some((Err(_), process)) => doubt = Some(in_doubt(&process, "has a status file that cannot be read")),
            _ => doubt = doubt.or_else(|| out_of_sight(&file, pid, &session.id)),
        }
    }
    for process in &silent {
        let words = process.arguments();
        let words: Vec<_> = words.iter().take_while(|word| *word != "--").flat_map(|word| word.split('=')).collect();
        if words.contains(&session.id.as_str()) {
            return Ok(Occupancy::Opening(process.pid()));
        }
        let may_have_written = process.age().is_none_or(|its| its >= age(session.updated));
        if may_have_written || words.iter().any(|word| is_among(RESUMING_FLAGS, word)) {
            doubt = Some(in_doubt(process, "does not say which session it has"));
        }
    }
    doubt.map_or(Ok(Occupancy::Closed), Err)
}

/// The error for a status file of the session whose process is not seen to have ended, as one outside our container.
fn out_of_sight(file: &Path, pid: u32, id: &str) -> Option<Error> {
    let status: Value = serde_json::from_str(&files::read_regular(file, LONGEST).ok()?).ok()?;
    let started = text(&status["procStart"]).split_whitespace().collect::<Vec<_>>().join("-");
    (status["sessionId"] == id && ProcessId::new(pid, started).life() == Life::Unknown).then(|| {
        Error::new(ErrorKind::Conflict, format!("the process {pid} had it open, and cannot be seen from here"))
            .with_hint(format!("run this where that runs; if it has ended, remove {}", file.display()))
    })
}
