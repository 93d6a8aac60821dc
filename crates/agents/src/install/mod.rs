//! Adding the skills, the hooks and the MCP server to an agent's settings, and taking them out again.

pub(crate) mod draft;
mod hooks;
mod json;
mod mcp;
mod program;
mod skills;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use handover_sys::{Error, Result, Vars, files};
use serde::Serialize;

use self::draft::Draft;
pub use self::program::lasting_path;
use crate::sessions::Harness;

/// The command's name in the skills' texts, and the MCP server's name.
const NAME: &str = "handover-display";

/// What to install besides the skills.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extras {
    /// The hooks and, for Claude Code, the status line.
    pub hooks: bool,
    /// The MCP server.
    pub mcp: bool,
}

/// What happens to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileAction {
    /// It is new.
    Create,
    /// A part of it changes.
    Update,
    /// It goes.
    Remove,
}

/// A change to one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// What happens to it.
    pub action: FileAction,
    /// What of ours it holds.
    pub what: String,
}

/// The changes that installing or uninstalling takes. Making a plan writes nothing.
pub struct Plan(Draft);

struct Target<'a> {
    harness: Harness,
    vars: &'a Vars,
    helper: &'a str,
}

impl Plan {
    /// Adds what is missing, and points what is there at `helper`, an absolute path.
    pub fn install(harness: Harness, vars: &Vars, helper: &Path, extras: Extras) -> Result<Self> {
        let (mut draft, target) = begin(harness, vars, helper)?;
        skills::install(&mut draft, &target)?;
        if extras.hooks {
            hooks::install(&mut draft, &target)?;
        }
        if extras.mcp {
            mcp::install(&mut draft, &target)?;
        }
        if [helper.to_owned()].into_iter().chain(helper.canonicalize()).any(|path| program::is_throwaway(&path, vars)) {
            draft.notes.push(format!(
                "{} is in a cache or a temporary folder, and what was installed stops working when it goes. Install \
                 the program for good, and run this again.",
                helper.display()
            ));
        }
        draft.keep_record()?;
        Ok(Self(draft))
    }

    /// Removes all that `install` added, and nothing else.
    pub fn uninstall(harness: Harness, vars: &Vars, helper: &Path) -> Result<Self> {
        let (mut draft, target) = begin(harness, vars, helper)?;
        skills::uninstall(&mut draft)?;
        hooks::uninstall(&mut draft, &target)?;
        mcp::uninstall(&mut draft, &target)?;
        draft.drop_record()?;
        Ok(Self(draft))
    }

    /// The files that change; none if all is as it should be.
    pub fn changes(&self) -> Vec<Change> {
        let change = |edit: &draft::Edit| {
            let action = match (&edit.before, &edit.after) {
                (None, _) => FileAction::Create,
                (_, None) => FileAction::Remove,
                _ => FileAction::Update,
            };
            Change { path: edit.path.clone(), action, what: edit.what.clone() }
        };
        self.0.edits.iter().map(change).collect()
    }

    /// What was left alone, and what the user still has to do.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// Makes the changes. If one fails, those before it are taken back.
    pub fn apply(&self) -> Result<()> {
        let Draft { edits, folders, .. } = &self.0;
        let parents = edits.iter().flat_map(|edit| edit.path.ancestors().skip(1));
        let new_folders: BTreeSet<_> = parents.filter(|folder| !folder.exists()).map(Path::to_owned).collect();
        files::uninterrupted(|| {
            for (done, edit) in edits.iter().enumerate() {
                edit.change(edit.before.as_deref(), edit.after.as_deref()).inspect_err(|_| {
                    for edit in edits[..done].iter().rev() {
                        let _ = edit.change(edit.after.as_deref(), edit.before.as_deref());
                    }
                    remove_if_empty(&new_folders);
                })?;
            }
            remove_if_empty(folders);
            Ok(())
        })
    }
}

fn remove_if_empty(folders: &BTreeSet<PathBuf>) {
    // Backwards, a folder comes before its parent.
    for folder in folders.iter().rev() {
        let _ = fs::remove_dir(folder);
    }
}

fn begin<'a>(harness: Harness, vars: &'a Vars, helper: &'a Path) -> Result<(Draft, Target<'a>)> {
    let invalid = |message: &str, hint: &str| Error::invalid(message, hint);
    if harness == Harness::Omp {
        return Err(invalid("there is no installer for omp", "choose claude, codex or opencode"));
    }
    let home = harness.home(vars).and_then(|home| std::path::absolute(home).ok());
    let home = home.ok_or_else(|| invalid("HOME is not set", "set it, so that the agent's settings can be found"))?;
    let helper = helper.to_str().filter(|path| !path.contains(char::is_control));
    let helper = helper
        .ok_or_else(|| invalid("this program's path cannot be written in settings", "move it to a plainer path"))?;
    Ok((Draft::new(home)?, Target { harness, vars, helper }))
}
