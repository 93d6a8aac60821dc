//! Edits that are all worked out before any file is touched, and the record of what they added.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use handover_sys::files::{self, Owner, failed};
use handover_sys::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::json::Json;

/// In the agent's own folder, so that it travels with the settings that it describes.
const RECORD_FILE: &str = "handover-display.json";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What `install` made that was not there before. Paths are relative to the agent's folder where they can be.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub(crate) struct Record {
    version: u32,
    /// The programs that hooks were installed for.
    helpers: BTreeSet<String>,
    /// Files and folders.
    paths: BTreeSet<PathBuf>,
    /// Keys of settings, joined by dots, each with its file.
    keys: BTreeSet<(PathBuf, String)>,
}

/// One file's content, where `None` is no file.
pub(super) struct Edit {
    pub(super) path: PathBuf,
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
    pub(super) what: String,
}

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
    pub(super) fn new(home: PathBuf) -> Result<Self> {
        let path = home.join(RECORD_FILE);
        let record = read(&path)?.map(|text| serde_json::from_str(&text)).transpose();
        let record = record.map_err(|error| unusable(&path, &error.to_string()))?.unwrap_or_default();
        Ok(Self { home, record, edits: Vec::new(), folders: BTreeSet::new(), notes: Vec::new() })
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
        let missing: Vec<_> = path.ancestors().take_while(|path| path.symlink_metadata().is_err()).collect();
        self.record.paths.extend(missing.into_iter().map(|path| relative(&self.home, path)));
        self.edits.push(Edit { path: path.to_owned(), before, after, what: what.to_owned() });
    }

    /// Edits a file's text, which is empty if there is no file. A file that we made goes once it is empty again.
    pub(super) fn edit_text(
        &mut self,
        path: &Path,
        what: &str,
        edit: impl FnOnce(&mut Self, &str) -> std::result::Result<String, String>,
    ) -> Result<()> {
        let before = read(path)?;
        let whole = before.as_deref().unwrap_or_default();
        let text = whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(whole);
        let edited = edit(self, text).map_err(|cause| unusable(path, &cause))?;
        if edited != text {
            let gone = edited.is_empty() && self.record.paths.contains(&self.relative(path));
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
        edit: impl FnOnce(&mut Settings<'_>) -> std::result::Result<(), String>,
    ) -> Result<()> {
        self.edit_text(path, what, |draft, text| {
            let blank = text.trim().is_empty();
            let json = Json::parse(if blank { "{}\n" } else { text }, comments)?;
            let mut settings = Settings { json, file: draft.relative(path), record: &mut draft.record };
            edit(&mut settings)?;
            let empty = settings.json.text().trim() == "{}";
            if blank && !empty {
                settings.record_key(&[]);
            }
            Ok(match (empty, blank) {
                (true, true) => text.to_owned(),
                (true, false) if settings.added(&[]) => String::new(),
                _ => settings.json.text().to_owned(),
            })
        })
    }

    /// The record is written first, so that whatever follows can be undone.
    pub(super) fn keep_record(&mut self) -> Result<()> {
        let path = self.home.join(RECORD_FILE);
        if self.edits.is_empty() {
            return Ok(());
        }
        self.record.version = 1;
        let text = serde_json::to_string_pretty(&self.record).map_err(|error| unusable(&path, &error.to_string()))?;
        let (before, after) = (read(&path)?, Some(text + "\n"));
        if before != after {
            self.edits.insert(0, Edit { path, before, after, what: "the record of what was added".into() });
        }
        Ok(())
    }

    pub(super) fn drop_record(&mut self) -> Result<()> {
        let path = self.home.join(RECORD_FILE);
        self.write(&path, read(&path)?, None, "the record of what was added");
        self.folders = self.record.paths.iter().map(|path| self.home.join(path).components().collect()).collect();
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
    pub(super) fn add(&mut self, path: &[&str], value: &impl Serialize) -> std::result::Result<(), String> {
        self.record_key(path);
        self.json.set(path, value)
    }

    /// Makes sure that `path` holds an object or an array, as `empty` is.
    pub(super) fn ensure(&mut self, path: &[&str], empty: &Value) -> std::result::Result<(), String> {
        match self.json.get(path) {
            None => self.add(path, empty),
            Some(found) if std::mem::discriminant(found) == std::mem::discriminant(empty) => Ok(()),
            Some(_) => {
                Err(format!("`{}` is not {}", path.join("."), if empty.is_array() { "an array" } else { "an object" }))
            }
        }
    }

    /// Removes an object or an array that we added, once it is empty.
    pub(super) fn prune(&mut self, path: &[&str]) -> std::result::Result<(), String> {
        let empty = |value: &Value| {
            value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(|keys| keys.is_empty())
        };
        if self.added(path) && self.json.get(path).is_some_and(empty) { self.json.remove(path) } else { Ok(()) }
    }
}

impl Edit {
    /// Changes the file's content from `old` to `new`, through a link if it is one.
    pub(super) fn change(&self, old: Option<&str>, new: Option<&str>) -> Result<()> {
        let path = &self.path;
        if read(path)?.as_deref() != old {
            let message = format!("{} was changed by another program just now", path.display());
            return Err(Error::new(ErrorKind::Io, message).with_hint("run the command again"));
        }
        let Some(new) = new else { return fs::remove_file(path).map_err(failed("remove", path)) };
        path.parent().map_or(Ok(()), |folder| files::make_folder(folder, Owner::User { mode: 0o777 }))?;
        let file = if path.is_symlink() { path.canonicalize().map_err(failed("write", path))? } else { path.clone() };
        files::replace(&file, new, Owner::User { mode: 0o600 })
    }
}

fn relative(home: &Path, path: &Path) -> PathBuf {
    path.strip_prefix(home).unwrap_or(path).to_owned()
}

pub(super) fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => Err(unusable(path, "it is not UTF-8")),
        other => other.map(Some).map_err(failed("read", path)),
    }
}

fn unusable(path: &Path, cause: &str) -> Error {
    let message = format!("cannot use {}: {cause}", path.display());
    Error::invalid(message, "nothing was changed; correct that file and run the command again")
}
