//! Writing a new run directory, whole or not at all.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use handover_brief::Brief;
use handover_brief::markdown::{bullets, inline_code};
use handover_display_core::{Error, ErrorKind, Result, random_token};

use super::{Handshake, LaunchCommand, Logged, OfferFile, Run};
use crate::files::{self, failed};

/// A run that is still being written.
pub(crate) const STAGING_PREFIX: &str = ".staging-";
/// A run that `--force` set aside.
pub(crate) const REPLACED_PREFIX: &str = ".replaced-";

/// Everything that a new run directory holds.
pub(crate) struct Package<'a> {
    pub(crate) run: Run,
    pub(crate) brief: &'a Brief,
    pub(crate) receipt: String,
    pub(crate) target_source: &'a str,
    pub(crate) launch_commands: BTreeMap<String, LaunchCommand>,
    pub(crate) prompts: BTreeMap<String, String>,
}

impl Package<'_> {
    /// Builds the directory beside its place, calls `before_publishing`, and renames it into place.
    pub(crate) fn write(&self, force: bool, before_publishing: impl FnOnce() -> Result<()>) -> Result<()> {
        let dir = &self.run.dir;
        let root = dir.parent().unwrap_or(dir);
        let is_taken = dir.symlink_metadata().is_ok();
        if is_taken {
            check_replaceable(dir, force)?;
        }
        files::make_folder(root)?;
        // Keeps `prune` from taking the staging folder for one that a killed writer left.
        let _writing = File::open(root).ok().filter(|root| root.lock_shared().is_ok());
        let mut builder = tempfile::Builder::new();
        builder.prefix(STAGING_PREFIX).permissions(fs::Permissions::from_mode(0o700));
        let mut staging = builder.tempdir_in(root).map_err(failed("write in", root))?;
        self.fill(staging.path()).map_err(failed("write", dir))?;
        before_publishing()?;
        if is_taken {
            let aside = root.join(format!("{REPLACED_PREFIX}{}-{}", self.run.offer.run_id, random_token()?));
            fs::rename(dir, aside).map_err(failed("set aside", dir))?;
        }
        fs::rename(staging.path(), dir).map_err(failed("create", dir))?;
        staging.disable_cleanup(true);
        self.run.log(Logged::OfferCreated { targets: self.run.target_names().collect(), cwd: &self.run.offer.cwd });
        Ok(())
    }

    fn fill(&self, staging: &Path) -> io::Result<()> {
        let write = |name: &str, text: &str| {
            OpenOptions::new()
                .write(true)
                .create_new(true)
                .mode(0o600)
                .open(staging.join(name))?
                .write_all(text.as_bytes())
        };
        let folder = |name: &str| files::private_folders().create(staging.join(name));
        // It ignores itself too, so git sees nothing and the user's own .gitignore is left alone.
        write(".gitignore", "*\n")?;
        folder("target-prompts")?;
        for (target, prompt) in &self.prompts {
            folder(&format!("targets/{target}"))?;
            write(&format!("target-prompts/{target}.txt"), &format!("{prompt}\n"))?;
        }
        write("handoff.md", &self.markdown())?;
        write("launch-commands.json", &files::json_text(&self.launch_commands)?)?;
        let offer = &self.run.offer;
        let targets = self.run.target_names().collect::<Vec<_>>().join(",");
        let file = OfferFile {
            offer,
            brief: self.brief,
            trace_id: &offer.run_id,
            idempotency_key: files::short_digest(format!("{}|{}|{targets}", offer.run_id, offer.cwd.display()), 24),
            target_source: self.target_source,
            launch_commands: &self.launch_commands,
        };
        write("handoff.json", &files::json_text(&file)?)
    }

    fn markdown(&self) -> String {
        let offer = &self.run.offer;
        let commands = self
            .launch_commands
            .iter()
            .map(|(target, launch)| format!("- {target}: {}\n", inline_code(&launch.command)));
        let handshake = match offer.handshake {
            Handshake::Fast => "Fast: each target runs the `ready` command from its prompt",
            Handshake::Verified => {
                "Verified: each target runs `ack`, the source confirms, and each target runs `ready --wait`"
            }
        };
        format!(
            "# Handover {}\n\n- Created: {}\n- Working directory: {}\n\n{}\n## Targets\n\n{}\n## Launch commands\n\n{}\n\
             ## Git snapshot\n\n{}\n## Required handshake\n\n{handshake}. Pass the code below as `--receipt`.\n\nReceipt: {}\n",
            offer.run_id,
            offer.created_at,
            inline_code(&offer.cwd.to_string_lossy()),
            self.brief.to_markdown(),
            bullets(&self.run.target_names().collect::<Vec<_>>()),
            commands.collect::<String>(),
            offer.git.to_markdown(),
            self.receipt,
        )
    }
}

fn check_replaceable(dir: &Path, force: bool) -> Result<()> {
    let conflict = |why: &str, hint: &str| {
        Err(Error::new(ErrorKind::Conflict, format!("{} {why}", dir.display())).with_hint(hint))
    };
    // A killed `handover.py` leaves hidden drafts and empty folders, and no offer.
    let is_debris = |entry: fs::DirEntry| {
        entry.file_name().to_str().is_some_and(|name| name.contains(".tmp.") || name.starts_with("target"))
    };
    let is_run =
        dir.join("handoff.json").exists() || fs::read_dir(dir).is_ok_and(|entries| entries.flatten().all(is_debris));
    match () {
        () if !force => conflict("exists already", "choose another --run-id, or pass --force to replace that run"),
        () if !is_run => {
            conflict("is not a run directory, so it is not replaced", "choose another --run-id or --out-root")
        }
        () if super::is_held(dir) => conflict("is being driven by a coordinator", "`abort` that run first"),
        () => Ok(()),
    }
}
