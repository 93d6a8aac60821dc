//! The plugin with which a Claude Code that we launch in bypass mode takes our messages, and no one else's, unasked.
//!
//! They still go to its inbox. The plugin knows them by a pass, which the sender leaves in a private folder.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::files::{self, Owner, failed};
use handover_sys::process::Process;
use handover_sys::{Result, Vars, folders};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::agent::Equipment;
use crate::claude::records::{BEFORE_SLASH, PLUGIN};
use crate::claude::words::{BYPASS_WORDS, INBOX_SETTING};
use crate::programs::has_word;

const FLAG: &str = "--plugin-dir=";
const PASSES: &str = "passes";
/// When the pass of a sender that was killed is cleared away.
const PASS_LIFE: Duration = Duration::from_secs(3600);
/// The most that is read of a file of settings, in bytes.
const LONGEST_SETTINGS: u64 = 4 << 20;

pub(in crate::claude) fn equipment(vars: &Vars) -> Result<Equipment> {
    let folder = folders::state(vars)?.join("claude").join(PLUGIN);
    let manifest = json!({"name": PLUGIN, "description": "Takes the messages of `handover-display tell`"}).to_string();
    for (name, text) in [
        (".claude-plugin/plugin.json", manifest.as_str()),
        ("hooks/relay.js", include_str!("relay.js")),
        ("hooks/hooks.json", r#"{"modules": ["./relay.js"]}"#),
    ] {
        let path = folder.join(name);
        // Those that run load it again when a file changes.
        if !std::fs::read(&path).is_ok_and(|present| present == text.as_bytes()) {
            files::make_folder(path.parent().unwrap_or(&folder), Owner::Us)?;
            files::replace(&path, text, Owner::Us)?;
        }
    }
    let passes = folder.with_file_name(PASSES);
    files::make_folder(&passes, Owner::Us)?;
    files::entries(&passes)?
        .iter()
        .filter(|it| files::age(it) > PASS_LIFE)
        .try_for_each(|it| files::remove_file(it))?;
    Ok(Equipment { args: vec![format!("{FLAG}{}", folder.display())], ..Equipment::default() })
}

/// Where passes for `process` go, if it has the plugin and its user has made no choice for its inbox.
pub(super) fn passes_of(process: &Process, home: &Path) -> Option<PathBuf> {
    let words = process.arguments();
    let options = options_among(&words);
    let mut plugins = options.iter().filter_map(|word| word.strip_prefix(FLAG)).map(Path::new);
    let passes = plugins.find(|folder| folder.ends_with(Path::new("claude").join(PLUGIN)))?.with_file_name(PASSES);
    (passes.is_dir() && !mentions_inbox(options, home, &process.directory()?)).then_some(passes)
}

/// Whether `process` is in bypass mode with neither the plugin nor a choice of its user's for its inbox.
pub(super) fn is_missed_by(process: &Process, home: &Path, screen: Option<&str>) -> bool {
    let words = process.arguments();
    let options = options_among(&words);
    // A setting or a key can choose the mode too, and then only its footer tells.
    let mut footer = screen.unwrap_or_default().trim_end().lines().rev().take(3);
    let is_bypassing = BYPASS_WORDS.iter().any(|word| has_word(options, word))
        || footer.any(|line| line.contains("bypass permissions on"));
    is_bypassing
        && passes_of(process, home).is_none()
        && process.directory().is_some_and(|cwd| !mentions_inbox(options, home, &cwd))
}

fn options_among(words: &[String]) -> &[String] {
    &words[..words.iter().position(|word| word == "--").unwrap_or(words.len())]
}

/// The plugin heeds the setting too, but is not shown a misspelt value, with which Claude Code holds every message.
fn mentions_inbox(options: &[String], home: &Path, cwd: &Path) -> bool {
    let given = options.windows(2).filter_map(|pair| match pair[0].as_str() {
        "--settings" => Some(pair[1].as_str()),
        _ => pair[1].strip_prefix("--settings="),
    });
    let names = [".claude/settings.json", ".claude/settings.local.json"];
    let of_project = cwd.ancestors().flat_map(|folder| names.map(|name| folder.join(name)));
    let mut paths = given.map(|file| cwd.join(file)).chain(of_project).chain([home.join("settings.json")]);
    // A link is followed, as Claude Code follows it.
    let mentions = |path: PathBuf| match path.metadata() {
        Ok(file) if file.is_file() && file.len() <= LONGEST_SETTINGS => {
            std::fs::read_to_string(path).ok().is_none_or(|text| text.contains(INBOX_SETTING))
        }
        found => found.is_ok(),
    };
    options.iter().any(|word| word.contains(INBOX_SETTING)) || paths.any(mentions)
}

/// Lets this text into this session, until the pass is dropped.
pub(super) fn leave_pass(passes: &Path, session: &str, text: &str) -> Result<NamedTempFile> {
    let is_like_command = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').starts_with('/');
    let pass = json!({"session": session, "text": text, "opening": if is_like_command { BEFORE_SLASH } else { "" }});
    let mut file = tempfile::Builder::new().prefix("pass").tempfile_in(passes).map_err(failed("write in", passes))?;
    file.write_all(pass.to_string().as_bytes()).map_err(failed("write in", passes))?;
    Ok(file)
}
