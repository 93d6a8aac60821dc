//! Edits that are all worked out before any file is touched, and the record of what they added.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use handover_agents::settings::{LONGEST, check_size};
use handover_sys::files::failed;
use handover_sys::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json::Json;

/// In the agent's own folder, so that it travels with the settings that it describes.
pub(super) const RECORD_FILE: &str = "handover-display.json";
const RECORD: &str = "the record of what was added";

/// What `install` made that was not there before. Paths are relative to the agent's folder where they can be.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    version: u32,
    /// The programs that hooks were installed for.
    helpers: BTreeSet<String>,
    /// Files and folders.
    paths: BTreeSet<PathBuf>,
    /// Keys of settings, joined by dots, each with its file.
    keys: BTreeSet<(PathBuf, String)>,
    /// The variables that were listed for Codex's MCP server. One that the user has taken out since stays out.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    variables: BTreeSet<String>,
    /// Any other agent that was installed into the same skills has a record. Without this, it may have none.
    sharers_have_records: bool,
}

impl Record {
    fn new() -> Self {
        Self { version: 1, sharers_have_records: true, ..Self::default() }
    }

    fn text(&self, path: &Path) -> Result<String> {
        Ok(serde_json::to_string_pretty(self).map_err(|error| unusable(path, &error.to_string()))? + "\n")
    }
}

/// The outcome of editing a text: what is wrong with it, if anything.
pub(super) type Edited<T = ()> = std::result::Result<T, String>;

/// One file's content, where `None` is no file.
pub(super) struct Edit {
    pub(super) path: PathBuf,
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
    pub(super) what: String,
}

#[derive(Default)]
pub(super) struct Draft {
    pub(super) home: PathBuf,
    record: Record,
    pub(super) edits: Vec<Edit>,
    /// Folders to remove if they end up empty.
    pub(super) folders: BTreeSet<PathBuf>,
    pub(super) notes: Vec<String>,
}

/// A JSON settings file that is being edited.
pub(super) struct Settings<'a> {
    pub(super) json: Json,
    file: PathBuf,
    record: &'a mut Record,
}

impl Draft {
    /// Turns to an agent's folder. The edits so far stay.
    pub(super) fn enter(&mut self, home: PathBuf) -> Result<()> {
        let path = home.join(RECORD_FILE);
        let record = self.read(&path)?.map(|text| serde_json::from_str(&text)).transpose();
        self.record = record.map_err(|error| unusable(&path, &error.to_string()))?.unwrap_or_else(Record::new);
        self.home = home;
        Ok(())
    }

    /// A file's text once the edits so far are made. Links can give one file to two agents.
    pub(super) fn read(&self, path: &Path) -> Result<Option<String>> {
        self.edit_of(path).map_or_else(|| read(path), |index| Ok(self.edits[index].after.clone()))
    }

    fn edit_of(&self, path: &Path) -> Option<usize> {
        let file = real(path);
        self.edits.iter().position(|edit| real(&edit.path) == file)
    }

    /// Whether the agent in `home` may have had the skills installed, which it shares with this one.
    ///
    /// In doubt it gets a record, so that the answer stays the same until it is uninstalled itself.
    pub(super) fn is_installed_too(&mut self, home: &Path) -> Result<bool> {
        let path = home.join(RECORD_FILE);
        if self.read(&path)?.is_none() && !self.record.sharers_have_records {
            self.edits.push(Edit { after: Some(Record::new().text(&path)?), before: None, path, what: RECORD.into() });
            return Ok(true);
        }
        Ok(self.read(&path)?.is_some())
    }

    /// Whether the agent in `home` is installed, once the edits so far are made.
    pub(super) fn has_record(&self, home: &Path) -> Result<bool> {
        Ok(self.read(&home.join(RECORD_FILE))?.is_some())
    }

    pub(super) fn had_hooks(&self) -> bool {
        !self.record.helpers.is_empty()
    }

    /// Those of `names` that no earlier `install` listed for the MCP server.
    pub(super) fn new_variables(&mut self, mut names: Vec<String>) -> Vec<String> {
        names.retain(|name| self.record.variables.insert(name.clone()));
        names
    }

    /// Every path that the helper has had, now with this one.
    pub(super) fn helpers(&mut self, helper: &str) -> BTreeSet<String> {
        self.record.helpers.insert(helper.to_owned());
        self.record.helpers.clone()
    }

    pub(super) fn added(&self, file: &Path, key: &str) -> bool {
        self.record.keys.contains(&(self.relative(file), key.to_owned()))
    }

    pub(super) fn record_key(&mut self, file: &Path, key: &str) {
        self.record.keys.insert((self.relative(file), key.to_owned()));
    }

    pub(super) fn write(&mut self, path: &Path, before: Option<String>, after: Option<String>, what: &str) {
        if before == after {
            return;
        }
        if let Some(index) = self.edit_of(path) {
            self.edits[index].after = after;
            return;
        }
        let missing: Vec<_> = path.ancestors().take_while(|path| path.symlink_metadata().is_err()).collect();
        self.record.paths.extend(missing.into_iter().map(|path| relative(&self.home, path)));
        self.edits.push(Edit { path: path.to_owned(), before, after, what: what.to_owned() });
    }

    /// Edits a file's text, which is empty if there is no file. A file that we made goes once it is empty again.
    pub(super) fn edit_text(
        &mut self,
        path: &Path,
        what: &str,
        edit: impl FnOnce(&mut Self, &str) -> Edited<String>,
    ) -> Result<()> {
        let before = self.read(path)?;
        let whole = before.as_deref().unwrap_or_default();
        let (text, _) = handover_sys::text::decode(whole.as_bytes());
        let edited = edit(self, &text).map_err(|cause| unusable(path, &cause))?;
        if edited != text {
            let gone = edited.is_empty() && self.record.paths.contains(&self.relative(path));
            // A byte-order mark stays.
            let after = (!gone).then(|| whole[..whole.len() - text.len()].to_owned() + &edited);
            self.write(path, before, after, what);
        }
        Ok(())
    }

    pub(super) fn edit_json(
        &mut self,
        path: &Path,
        comments: bool,
        what: &str,
        edit: impl FnOnce(&mut Settings<'_>) -> Edited,
    ) -> Result<()> {
        self.edit_text(path, what, |draft, text| {
            let blank = text.trim().is_empty();
            let json = Json::parse(&format!("{text}{}", if blank { "{}\n" } else { "" }), comments)?;
            let mut settings = Settings { json, file: draft.relative(path), record: &mut draft.record };
            edit(&mut settings)?;
            if settings.json.text() == text {
                return Ok(text.to_owned());
            }
            let empty = settings.json.text().split_whitespace().collect::<String>() == "{}";
            if blank && !empty {
                settings.record_key(&[]);
            }
            Ok(match (empty, blank) {
                (true, true) => text.to_owned(),
                (true, false) if settings.added(&[]) => text.split('{').next().unwrap_or_default().to_owned(),
                _ => settings.json.text().to_owned(),
            })
        })
    }

    /// The record is written first, so that whatever follows can be undone.
    pub(super) fn keep_record(&mut self) -> Result<()> {
        let path = self.home.join(RECORD_FILE);
        self.record.version = 1;
        let (before, after) = (read(&path)?, Some(self.record.text(&path)?));
        // Also with nothing else to do, as when another agent's skills are this one's too.
        if before != after && (before.is_none() || !self.edits.is_empty()) {
            self.edits.insert(0, Edit { path, before, after, what: RECORD.into() });
        }
        Ok(())
    }

    pub(super) fn drop_record(&mut self) -> Result<()> {
        let path = self.home.join(RECORD_FILE);
        self.write(&path, self.read(&path)?, None, RECORD);
        self.folders.extend(self.record.paths.iter().map(|path| self.home.join(path).components().collect()));
        Ok(())
    }

    fn relative(&self, path: &Path) -> PathBuf {
        relative(&self.home, path)
    }
}

impl Settings<'_> {
    pub(super) fn added(&self, path: &[&str]) -> bool {
        self.record.keys.contains(&(self.file.clone(), path.join(".")))
    }

    fn record_key(&mut self, path: &[&str]) {
        self.record.keys.insert((self.file.clone(), path.join(".")));
    }

    /// Adds a key that is missing, and records that we did.
    pub(super) fn add(&mut self, path: &[&str], value: &impl Serialize) -> Edited {
        self.record_key(path);
        self.json.set(path, value)
    }

    /// Makes sure that `path` holds an object or an array, as `empty` is.
    pub(super) fn ensure(&mut self, path: &[&str], empty: &Value) -> Edited {
        match self.json.get(path) {
            None => self.add(path, empty),
            Some(found) if std::mem::discriminant(found) == std::mem::discriminant(empty) => Ok(()),
            Some(_) => {
                Err(format!("`{}` is not an {}", path.join("."), if empty.is_array() { "array" } else { "object" }))
            }
        }
    }

    /// Removes an object or an array that we added, once it is empty.
    pub(super) fn prune(&mut self, path: &[&str]) -> Edited {
        let empty = |value: &Value| *value == json!([]) || *value == json!({});
        if self.added(path) && self.json.get(path).is_some_and(empty) { self.json.remove(path) } else { Ok(()) }
    }
}

/// `path` with links resolved as far as it exists, so that two names of one file are equal.
pub(super) fn real(path: &Path) -> PathBuf {
    let resolved = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.to_owned())
}

fn relative(home: &Path, path: &Path) -> PathBuf {
    path.strip_prefix(home).unwrap_or(path).to_owned()
}

/// The text as it is stored, byte-order mark and all, since an edit changes no other byte.
pub(super) fn read(path: &Path) -> Result<Option<String>> {
    if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > LONGEST as u64) {
        return Err(unusable(path, &format!("it is no regular file, or is over the limit of {} MiB", LONGEST >> 20)));
    }
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Err(unusable(path, "it is not UTF-8")),
        Err(error) => Err(failed("read", path)(error)),
        Ok(text) => check_size(path, &text).map(|()| Some(text)),
    }
}

fn unusable(path: &Path, cause: &str) -> Error {
    let message = format!("cannot use {}: {cause}", path.display());
    Error::invalid(message, "nothing was changed; correct that file and run the command again")
}
