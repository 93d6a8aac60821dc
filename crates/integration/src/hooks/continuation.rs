//! Carrying a checkpoint over a compaction or a `/clear` in the same tab.

use std::fs;
use std::path::{Path, PathBuf};

use handover_agents::Kind;
use handover_agents::checkpoint::{self, Checkpoint, CheckpointOptions, Saved};
use handover_agents::clip::clip;
use handover_agents::running::is_shared_daemon;
use handover_agents::sessions::Session;
use handover_brief::markdown::inline_code;
use handover_sys::files::{self, Owner};
use handover_sys::process::Process;
use handover_sys::token::checksum;
use handover_sys::{Result, Sweep, Vars, folders, var};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::cache::is_safe_id;
use super::call::Hook;

/// The most of a brief that a reminder holds, in bytes.
const LONGEST_TEXT: usize = 7_000;
/// After this many seconds a tab's id may be another tab's.
const OFFER_LIFETIME: i64 = 24 * 3600;
/// Variables that together tell one terminal tab from another.
const TAB_VARIABLES: &str = "TMUX TMUX_PANE CMUX_SURFACE_ID STY WINDOW ZELLIJ_SESSION_NAME ZELLIJ_PANE_ID KITTY_PID \
    KITTY_WINDOW_ID WEZTERM_PANE ITERM_SESSION_ID TERM_SESSION_ID GNOME_TERMINAL_SCREEN KONSOLE_DBUS_SESSION WT_SESSION";

/// What a session is owed after its compaction. Kept in the state directory, where no repository can put words.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pending {
    version: u32,
    text: String,
}

/// The checkpoint that the user made in a tab. Kept in the project, since a sandbox may allow nothing else.
#[derive(Serialize, Deserialize)]
pub(crate) struct Offer {
    version: u32,
    /// The name of the checkpoint's folder.
    checkpoint: String,
    /// Seconds since the epoch.
    at: i64,
    /// Tells apart the terminals of an editor, which all inherit one tab's variables.
    claude_pid: Option<String>,
}

/// Has the hook mention `saved` after the next `/clear` in the tab that `vars` name.
pub fn offer_after_clear(vars: &Vars, saved: &Saved) -> Result<()> {
    let folder = saved.path.parent().unwrap_or(&saved.path);
    let Some(path) = folder.parent().and_then(|checkpoints| offer_file(vars, checkpoints)) else { return Ok(()) };
    let offer = Offer {
        version: 1,
        checkpoint: files::name(folder).to_owned(),
        at: jiff::Timestamp::now().as_second(),
        claude_pid: agents_pid(vars).map(str::to_owned),
    };
    files::replace(&path, json!(offer).to_string(), Owner::Us)
}

fn agents_pid(vars: &Vars) -> Option<&str> {
    Kind::all().filter(|agent| agent.hooks().is_some()).find_map(|agent| agent.named_pid(vars))
}

fn offer_file(vars: &Vars, checkpoints: &Path) -> Option<PathBuf> {
    let tab: String =
        TAB_VARIABLES.split_whitespace().filter_map(|name| Some(format!("{name}={}\n", var(vars, name)?))).collect();
    let tab = if tab.is_empty() { agents_pid(vars)? } else { &tab };
    Some(checkpoints.join(format!("tab-{}.json", checksum(tab))))
}

impl Hook<'_> {
    pub(super) fn save_checkpoint(&mut self) {
        if let Err(error) = self.try_to_save() {
            self.warnings.push(format!("no checkpoint was saved: {error}"));
        }
    }

    fn try_to_save(&self) -> Result<()> {
        let Some((pending, transcript)) = self.pending_file().zip(self.input.transcript_path.as_ref()) else {
            return Ok(());
        };
        // Left by a compaction that was cancelled.
        let _ = fs::remove_file(&pending);
        let session = Session::from_transcript(transcript, self.directory().unwrap_or(Path::new("/")), self.vars)?;
        let Some(directory) = self.directory().or(session.directory.as_deref()) else { return Ok(()) };
        // A hook cannot ask for the task, and the user's corrections are worth keeping without it.
        let mut options = CheckpointOptions::default();
        if session.began_with().is_some_and(|run| run.read().is_none()) {
            options.task = Some("The work that this session was handed".into());
        }
        let saved = Checkpoint::read(&session, self.vars, &options)?.save(directory, self.vars)?;
        pending.parent().map_or(Ok(()), |folder| files::make_folder(folder, Owner::Us))?;
        files::replace(&pending, json!(Pending { version: 1, text: reminder(saved) }).to_string(), Owner::Us)
    }

    pub(super) fn hand_back(&mut self) {
        let Some(path) = self.pending_file() else { return };
        if let Some(Pending { text, .. }) = read(&path)
            && fs::remove_file(path).is_ok()
        {
            self.remind(&text);
        }
    }

    pub(super) fn offer(&mut self, parent: u32) {
        let Some(checkpoints) = self.directory().map(|here| checkpoint::folder_of(here, self.vars)) else { return };
        let Some(path) = offer_file(self.vars, &checkpoints) else { return };
        let Some(offer) = read::<Offer>(&path) else { return };
        let brief = checkpoint::brief_file(&checkpoints.join(&offer.checkpoint));
        let other_terminal = offer.claude_pid.zip(agents_pid(self.vars)).is_some_and(|(then, now)| then != now);
        let valid = is_safe_id(&offer.checkpoint)
            && jiff::Timestamp::now().as_second().saturating_sub(offer.at) < OFFER_LIFETIME
            && brief.is_file();
        if valid && !other_terminal && !under_shared_daemon(parent) && fs::remove_file(path).is_ok() {
            self.tell(format!(
                "Before /clear the user saved a checkpoint in this tab: {}. Read it only if they ask to continue that work.",
                inline_code(&brief.to_string_lossy())
            ));
        }
    }

    fn pending_file(&self) -> Option<PathBuf> {
        Some(pending_folder(self.vars)?.join(format!("{}.json", self.input.session_id)))
    }
}

fn pending_folder(vars: &Vars) -> Option<PathBuf> {
    Some(folders::state(vars).ok()?.join("compactions"))
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_str(&files::read_regular(path, 1 << 20).ok()?).ok()
}

/// The part of a checkpoint that a summary tends to lose. Nothing in it is fenced, so it can be cut anywhere.
fn reminder(saved: Saved) -> String {
    let mut brief = saved.brief;
    brief.task = clip(&brief.task, LONGEST_TEXT / 3).into_owned();
    brief.quotes.clear();
    brief.other_sections.clear();
    // In the middle of a turn, the agent's own summary knows better what was running and what failed.
    brief.current_state.clear();
    brief.risks.clear();
    brief.notes.clear();
    brief.artifacts.truncate(20);
    format!(
        "A checkpoint of this session was saved before it was compacted. It is a record of the work, not a new \
         request. Below is a part; commands and their failures are in {}.\n\n{}",
        inline_code(&saved.path.to_string_lossy()),
        clip(&brief.to_markdown(), LONGEST_TEXT)
    )
}

/// A shared daemon gives every tab's hooks the variables of the tab that started it.
fn under_shared_daemon(parent: u32) -> bool {
    // A shell may stand between the two.
    Process::lineage(parent).take(2).any(|process| is_shared_daemon(&process))
}

/// Clears old reminders, and the old offers among `beside_checkpoints`. Returns those that stay.
pub(super) fn prune(beside_checkpoints: &[PathBuf], vars: &Vars, sweep: &mut Sweep) -> Vec<PathBuf> {
    let stem = |path: &Path| files::name(path).strip_suffix(".json").filter(|id| is_safe_id(id)).map(str::to_owned);
    let is_offer =
        |path: &&PathBuf| stem(path).is_some_and(|stem| stem.starts_with("tab-")) && read::<Offer>(path).is_some();
    let reminders = pending_folder(vars).and_then(|folder| files::entries(&folder).ok()).unwrap_or_default();
    let reminders = reminders.into_iter().filter(|path| stem(path).is_some() && path.is_file());
    let mut owed: Vec<_> = beside_checkpoints.iter().filter(is_offer).cloned().chain(reminders).collect();
    owed.retain(|path| !(sweep.is_old(path) && sweep.remove(path)));
    owed
}
