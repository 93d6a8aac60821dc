//! Whether Codex takes messages, and whether the user's rule still lets this program out of its sandbox.

use std::path::{Path, PathBuf};

use handover_sys::checkup::Check;
use handover_sys::{Error, ErrorKind, Result, Vars, files};

use super::transcript;
use crate::settings::read;

const RULE: &str = "codex.rule";

pub(super) fn channel(help: Option<&str>) -> Result<&'static str> {
    let Some(help) = help else { return Ok("not known, as its help was not seen") };
    let lists = |word| help.lines().any(|line| line.split_whitespace().next() == Some(word));
    if lists("queue") {
        return Ok("messages go to its queue");
    }
    Err(Error::new(ErrorKind::Unsupported, "this version has no queue, so `tell` and reviews cannot reach it")
        .with_hint("update Codex"))
}

/// A rule matches by its text, so it must have the very path that the skill has. `None` if there is none of ours.
pub(super) fn rule(vars: &Vars, helper: &Path) -> Option<Check> {
    let mut files = files::entries(&transcript::home(vars)?.join("rules")).ok()?;
    files.retain(|file| files::name(file).ends_with(".rules"));
    let ours = |file: &Path| {
        let text = read(file).ok().flatten().unwrap_or_default();
        let programs = text.lines().filter_map(program_in);
        programs.filter(|program| program == helper || program.ends_with("handover-display")).collect::<Vec<_>>()
    };
    let programs: Vec<_> = files.iter().flat_map(|file| ours(file)).collect();
    let folder = files.first()?.parent()?.display();
    match programs.as_slice() {
        [] => None,
        all if all.iter().any(|program| program == helper) => {
            Some(Check::ok(RULE, "a rule lets this program out of its sandbox"))
        }
        _ => Some(Check::warning(
            RULE,
            format!("the rule in {folder} names handover-display by another path, so the sandbox holds this one"),
            "write the path that the handover skill uses into that rule, and restart Codex",
        )),
    }
}

/// The program that a line lets out, as a rule without a decision does too.
fn program_in(line: &str) -> Option<PathBuf> {
    let allows = line.rsplit_once("decision").is_none_or(|(_, rest)| {
        !["prompt", "forbidden"].iter().any(|other| rest.trim_start_matches([' ', '=', '"', '\'']).starts_with(other))
    });
    let (_, pattern) = line.trim_start().strip_prefix("prefix_rule").filter(|_| allows)?.split_once('[')?;
    serde_json::Deserializer::from_str(pattern).into_iter().next()?.ok()
}

pub(super) fn has_plugin(home: &Path, name: &str) -> bool {
    let text = read(&home.join("config.toml")).ok().flatten().unwrap_or_default();
    let settings = text.parse::<toml::Table>().unwrap_or_default();
    let mut plugins = settings.get("plugins").and_then(toml::Value::as_table).into_iter().flatten();
    plugins.any(|(plugin, table)| {
        plugin.split('@').next() == Some(name) && table.get("enabled").and_then(toml::Value::as_bool) != Some(false)
    })
}
