//! A copy of the program for settings to name, when it runs from a cache that may be cleaned.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use handover_sys::files::{self, Owner, failed};
use handover_sys::{Result, Vars};

use super::change::{Change, FileAction};
use super::draft::{Draft, real};
use super::program::{copy_path, is_same_program, is_throwaway};

/// Lists the agents' folders that name the copy. Variables can give an agent many, and `uninstall` sees only one.
const USERS_FILE: &str = "used-by";
const USERS: &str = "the list of folders that name the program's copy";
const EXECUTABLE: Owner = Owner::User { mode: 0o755 };

/// What happens to the copy.
pub(super) struct ProgramCopy {
    pub(super) path: PathBuf,
    /// The program to copy. Without one, the copy goes.
    source: Option<PathBuf>,
    existed: bool,
    is_current: bool,
}

impl ProgramCopy {
    /// `None` if `helper` will last where it is.
    pub(super) fn of(helper: &Path, vars: &Vars) -> Option<Self> {
        let (path, file) = (copy_path(vars)?, helper.canonicalize().ok()?);
        let is_needed = real(&path) == file || is_throwaway(helper, vars) || is_throwaway(&file, vars);
        is_needed.then(|| Self {
            existed: path.exists(),
            is_current: is_same_program(&file, &path),
            source: Some(file),
            path,
        })
    }

    /// Notes that the folder being edited names the copy.
    pub(super) fn add_user(&self, draft: &mut Draft) -> Result<()> {
        let list = users_file(&self.path);
        let before = draft.read(&list)?;
        let home = draft.home.to_string_lossy().into_owned();
        let users: BTreeSet<_> = before.iter().flat_map(|text| text.lines()).chain([home.as_str()]).collect();
        let after = users.into_iter().flat_map(|user| [user, "\n"]).collect();
        draft.write(&list, before, Some(after), USERS);
        if !self.existed {
            draft.notes.push(format!(
                "This program runs from a cache or a temporary folder, so the settings name a copy that lasts. Run \
                 `install` from a newer version to renew it. To call it by name, put {} on your PATH.",
                self.path.parent().unwrap_or(&self.path).display()
            ));
        }
        Ok(())
    }

    /// The copy's removal, unless a folder that names it stays installed, or one of `staying`, which may share skills.
    pub(super) fn unused(draft: &mut Draft, vars: &Vars, staying: &[&Path]) -> Result<Option<Self>> {
        let Some(path) = copy_path(vars) else { return Ok(None) };
        let list = users_file(&path);
        // Without the list, a program in that place is the user's own.
        let Some(users) = draft.read(&list)? else { return Ok(None) };
        for home in users.lines().map(Path::new).chain(staying.iter().copied()) {
            if draft.has_record(home)? {
                return Ok(None);
            }
        }
        draft.write(&list, Some(users), None, USERS);
        draft.folders.extend(path.ancestors().skip(1).take(2).map(Path::to_owned));
        Ok(Some(Self { existed: path.exists(), is_current: !path.exists(), source: None, path }))
    }

    pub(super) fn change(&self) -> Option<Change> {
        let action = match (&self.source, self.existed) {
            (None, _) => FileAction::Remove,
            (_, false) => FileAction::Create,
            (_, true) => FileAction::Update,
        };
        (!self.is_current).then(|| Change { path: self.path.clone(), action, what: "a copy of the program".into() })
    }

    /// Runs `edit`, which changes the settings, so that they never name a copy that is not there.
    pub(super) fn apply_around(&self, edit: impl FnOnce() -> Result<()>) -> Result<()> {
        let source = match &self.source {
            _ if self.is_current => return edit(),
            None => return edit().and_then(|()| files::remove_file(&self.path)),
            Some(source) => source,
        };
        self.path.parent().map_or(Ok(()), |folder| files::make_folder(folder, Owner::User { mode: 0o777 }))?;
        let copy = files::Draft::new(&self.path, &fs::read(source).map_err(failed("read", source))?, EXECUTABLE)?;
        if self.existed {
            return edit().and_then(|()| copy.commit());
        }
        copy.commit()?;
        edit().inspect_err(|_| drop(files::remove_file(&self.path)))
    }
}

fn users_file(copy: &Path) -> PathBuf {
    copy.ancestors().nth(2).unwrap_or(copy).join(USERS_FILE)
}
