//! Writing a new run directory, whole or not at all.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::time::Duration;

use handover_brief::handed::{MAX_RUN_FILE_BYTES, NOTE_FILE};
use handover_brief::markdown::{bullets, inline_code};
use handover_brief::{Brief, Changes, GitFacts};
use handover_display_core::{Error, ErrorKind, Result, random_token};

use handover_sys::Lock;
use handover_sys::files::{Owner, entries, failed, make_folder, name, read_regular};
use handover_sys::token::short_digest;

use super::Logged;
use super::offer::{Handshake, LaunchCommand, OfferFile};
use super::run::{Run, is_held};
use crate::files;

/// A run that is still being written.
pub(crate) const STAGING_PREFIX: &str = ".staging-";
/// A run that `--force` set aside.
pub(crate) const REPLACED_PREFIX: &str = ".replaced-";

const ON_THE_NOTE: &str = "The sections below are a program's summary of it, and what was added or has happened since. \
    Where the summary misreads the note, the note is right.";

/// `prune` holds the folder of runs for a moment.
const PRUNE_WAIT: Duration = Duration::from_secs(10);
/// What a run holds beside its two folders.
const FILES: [&str; 11] = [
    ".coordinator.lock",
    ".gitignore",
    ".handshake.lock",
    "aborted.json",
    "handoff.json",
    "handoff.md",
    "launch-commands.json",
    NOTE_FILE,
    "report.json",
    "source-confirmed.json",
    "state.jsonl",
];

/// Everything that a new run directory holds.
pub(crate) struct Package<'a> {
    pub(crate) run: Run,
    pub(crate) brief: &'a Brief,
    pub(crate) note: Option<&'a str>,
    pub(crate) receipt: String,
    pub(crate) git: &'a GitFacts,
    pub(crate) changes: Option<&'a Changes>,
    pub(crate) launch_commands: BTreeMap<String, LaunchCommand>,
    pub(crate) prompts: BTreeMap<String, String>,
}

impl Package<'_> {
    /// Builds the directory beside its place, calls `before_publishing` with it, and renames it into place.
    pub(crate) fn write(&self, force: bool, before_publishing: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let dir = &self.run.dir;
        let root = dir.parent().unwrap_or(dir);
        let is_taken = dir.symlink_metadata().is_ok();
        if is_taken {
            check_replaceable(dir, force)?;
        }
        let offer = self.offer_text()?;
        make_folder(root, Owner::Us)?;
        // Keeps `prune` from taking the staging folder for one that a killed writer left.
        let _writing = Lock::existing(root).shared().wait_blocking(PRUNE_WAIT).ok().flatten();
        let mut builder = tempfile::Builder::new();
        builder.prefix(STAGING_PREFIX).permissions(fs::Permissions::from_mode(0o700));
        let mut staging = builder.tempdir_in(root).map_err(failed("write in", root))?;
        self.fill(staging.path(), &offer).map_err(failed("write", dir))?;
        before_publishing(staging.path())?;
        if is_taken {
            // Its age counts from now.
            Run::load(dir).iter().for_each(|old| old.log(Logged::Replaced));
            let aside = root.join(format!("{REPLACED_PREFIX}{}-{}", self.run.offer.run_id, random_token()?));
            fs::rename(dir, aside).map_err(failed("set aside", dir))?;
        }
        fs::rename(staging.path(), dir).map_err(failed("create", dir))?;
        staging.disable_cleanup(true);
        self.run.log(Logged::OfferCreated { targets: self.run.target_names().collect(), cwd: &self.run.offer.cwd });
        Ok(())
    }

    fn fill(&self, staging: &Path, offer: &str) -> io::Result<()> {
        let create = |name: &str| OpenOptions::new().write(true).create_new(true).mode(0o600).open(staging.join(name));
        let write = |name: &str, text: &str| create(name)?.write_all(text.as_bytes());
        let folder = |name: &str| make_folder(&staging.join(name), Owner::Us).map_err(io::Error::other);
        // It ignores itself too, so git sees nothing and the user's own .gitignore is left alone.
        write(".gitignore", "*\n")?;
        folder("target-prompts")?;
        for (target, prompt) in &self.prompts {
            folder(&format!("targets/{target}"))?;
            write(&format!("target-prompts/{target}.txt"), &format!("{prompt}\n"))?;
        }
        self.note.map_or(Ok(()), |note| write(NOTE_FILE, note))?;
        write("handoff.md", &self.markdown())?;
        write("launch-commands.json", &files::json_text(&self.launch_commands)?)?;
        write("handoff.json", offer)
    }

    fn offer_text(&self) -> Result<String> {
        let offer = &self.run.offer;
        let targets = self.run.target_names().collect::<Vec<_>>().join(",");
        let file = OfferFile {
            offer,
            brief: self.brief,
            trace_id: &offer.run_id,
            idempotency_key: short_digest(format!("{}|{}|{targets}", offer.run_id, offer.cwd.display()), 24),
            launch_commands: &self.launch_commands,
        };
        let text = files::json_text(&file).map_err(failed("write", &self.run.dir))?;
        if text.len() > MAX_RUN_FILE_BYTES {
            let limit = MAX_RUN_FILE_BYTES >> 20;
            let message = format!("the brief has so many parts that it would pass the limit of {limit} MiB for a run");
            let hint = "keep the long material in a file of its own, and name that with --artifact";
            return Err(Error::invalid(message, hint));
        }
        Ok(text)
    }

    fn markdown(&self) -> String {
        let offer = &self.run.offer;
        let commands = self.launch_commands.iter();
        let commands = commands.map(|(target, launch)| format!("- {target}: {}\n", inline_code(&launch.command)));
        let handshake = match offer.handshake {
            Handshake::Fast => "Fast: each target runs the `ready` command from its prompt",
            Handshake::Verified => {
                "Verified: each target runs `ack`, the source confirms, and each target runs `ready --wait`"
            }
        };
        let from = &offer.source.caller_cwd;
        let is_elsewhere = Path::new(from).canonicalize().is_ok_and(|from| from != offer.cwd);
        let from = if is_elsewhere { format!("- Handed over from: {}\n", inline_code(from)) } else { String::new() };
        let note = self.note.map(|_| {
            let path = inline_code(&self.run.dir.join(NOTE_FILE).to_string_lossy());
            format!("## The writer's note\n\nRead the whole note before you start: {path}\n\n{ON_THE_NOTE}\n\n")
        });
        let changes = self.changes.map(|changes| format!("## Changes to review\n\n{}\n", changes.to_markdown()));
        let (note, changes) = (note.unwrap_or_default(), changes.unwrap_or_default());
        format!(
            "# Handover {}\n\n- Created: {}\n- Working directory: {}\n{from}\n{note}{}\n{changes}## Targets\n\n{}\n## Launch commands\n\n{}\n\
             ## Git snapshot\n\n{}\n## Required handshake\n\n{handshake}. Pass the code below as `--receipt`.\n\nReceipt: {}\n",
            offer.run_id,
            offer.created_at,
            inline_code(&offer.cwd.to_string_lossy()),
            self.brief.to_markdown(),
            bullets(&self.run.target_names().collect::<Vec<_>>()),
            commands.collect::<String>(),
            self.git.to_markdown(),
            self.receipt,
        )
    }
}

fn check_replaceable(dir: &Path, force: bool) -> Result<()> {
    let is_run = !dir.is_symlink() && (Run::load(dir).is_ok() || holds_only_run_files(dir));
    let (why, hint) = match () {
        () if !force => ("exists already", "choose another --run-id, or pass --force to replace that run"),
        () if !is_run => ("is not a run directory, so it is not replaced", "choose another --run-id or --out-root"),
        () if is_held(dir) => ("is being driven by a coordinator", "`abort` that run first"),
        () => return Ok(()),
    };
    Err(Error::new(ErrorKind::Conflict, format!("{} {why}", dir.display())).with_hint(hint))
}

/// Whether a folder with no offer that can be read is still ours: what a killed writer left, or a damaged run.
pub(crate) fn holds_only_run_files(dir: &Path) -> bool {
    let all_in = |folder: &Path, is_ours: &dyn Fn(&Path) -> bool| {
        !folder.is_symlink() && entries(folder).is_ok_and(|paths| paths.iter().all(|path| is_ours(path)))
    };
    let is_draft = |path: &Path| name(path).starts_with('.') && name(path).contains(".tmp.") && path.is_file();
    let is_marker = |path: &Path| is_draft(path) || ["ack.json", "ready.json"].contains(&name(path));
    // A brief by itself is a note of the user's.
    let has_folders = dir.join("targets").is_dir() || dir.join("target-prompts").is_dir();
    all_in(dir, &|path| match name(path) {
        "targets" => all_in(path, &|target| all_in(target, &is_marker)),
        "target-prompts" => all_in(path, &|prompt| {
            is_draft(prompt) || dir.join("targets").join(name(prompt).trim_end_matches(".txt")).is_dir()
        }),
        ".gitignore" => read_regular(path, 2).is_ok_and(|text| text.is_empty() || text == "*\n"),
        file => is_draft(path) || has_folders && FILES.contains(&file) && path.is_file(),
    })
}
