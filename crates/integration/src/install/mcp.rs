//! Registering `<helper> mcp` as a stdio server.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use handover_agents::Kind;
use handover_agents::launch::Config;
use handover_agents::settings::ServerForm;
use handover_sys::Result;
use serde_json::json;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::draft::{Draft, Edited};
use super::target::{NAME, Target};

const WHAT: &str = "MCP server";
/// The variables that hold the user's choices and name their folders.
const OUR_VARIABLES: &str =
    "HANDOVER_BACKEND HANDOVER_WORKSPACE HANDOVER_LOG XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME";
/// A little more than a handover waits for its receivers.
const TIMEOUT_SECONDS: i64 = 960;

/// The files that may list the servers, the preferred one first, and the key that does.
fn places(target: &Target<'_>) -> (Vec<PathBuf>, &'static str) {
    ((target.settings.server_files)(&target.home, target.vars), target.settings.server_key)
}

/// Renews our entry if it is there, and otherwise if `adds` puts it in.
pub(super) fn install(draft: &mut Draft, target: &Target<'_>, adds: bool, host_variables: &[String]) -> Result<()> {
    let (files, key) = places(target);
    let ours = files.iter().find(|file| draft.added(file, &format!("{key}.{NAME}")));
    let Some(file) = ours.or(files.iter().find(|file| file.exists())).or(files.first()) else { return Ok(()) };
    let (added, helper, mut taken) = (ours.is_some(), target.helper, false);
    if !adds && !added {
        return Ok(());
    }
    match target.settings.server_form {
        ServerForm::Toml { variables, timeout } => edit_toml(draft, file, |draft, document| {
            let passed_on = passed_on(host_variables);
            if !adds && document.get(key).and_then(|servers| servers.get(NAME)).is_none() {
                return Ok(());
            }
            let mut implicit = Table::new();
            implicit.set_implicit(true);
            let servers = document.entry(key).or_insert(Item::Table(implicit));
            let servers = servers.as_table_like_mut().ok_or(format!("`{key}` is not a table"))?;
            match servers.get_mut(NAME).map(Item::as_table_like_mut) {
                Some(Some(server)) if added => {
                    if server.get("command").and_then(Item::as_str) != Some(helper) {
                        server.insert("command", value(helper));
                    }
                    if let Some(listed) = server.get_mut(variables).and_then(Item::as_array_mut) {
                        let mut new = draft.new_variables(passed_on);
                        new.retain(|name| listed.iter().all(|item| item.as_str() != Some(name)));
                        listed.extend(new);
                    }
                }
                Some(_) => taken = true,
                None => {
                    let server = [
                        ("command", value(helper)),
                        ("args", value(Array::from_iter(["mcp"]))),
                        (variables, value(Array::from_iter(&passed_on))),
                        (timeout, value(TIMEOUT_SECONDS)),
                    ];
                    servers.insert(NAME, Item::Table(Table::from_iter(server)));
                    draft.new_variables(passed_on);
                    draft.record_key(file, &format!("{key}.{NAME}"));
                }
            }
            Ok(())
        }),
        ServerForm::Json { has_comments, entry, program } => draft.edit_json(file, has_comments, WHAT, |settings| {
            match settings.json.get(&[key, NAME]) {
                None if !adds => {}
                None => {
                    settings.ensure(&[key], &json!({}))?;
                    settings.add(&[key, NAME], &entry(helper))?;
                }
                // Any arguments that the user has added stay.
                Some(_) if added => settings.json.set(&[&[key, NAME], program].concat(), &helper)?,
                Some(_) => taken = true,
            }
            Ok(())
        }),
    }?;
    draft.notes.extend(taken.then(|| format!("{} already has a server named {NAME}, which was kept.", file.display())));
    Ok(())
}

pub(super) fn uninstall(draft: &mut Draft, target: &Target<'_>) -> Result<()> {
    let (mut files, key) = places(target);
    files.retain(|file| draft.added(file, &format!("{key}.{NAME}")));
    files.iter().try_for_each(|file| match target.settings.server_form {
        ServerForm::Toml { .. } => edit_toml(draft, file, |_, document| {
            document.get_mut(key).and_then(Item::as_table_like_mut).map(|servers| servers.remove(NAME));
            Ok(())
        }),
        ServerForm::Json { has_comments, .. } => draft.edit_json(file, has_comments, WHAT, |settings| {
            settings.json.remove(&[key, NAME])?;
            settings.prune(&[key])
        }),
    })
}

/// The variables that the server needs, each once. Without its own, a target would start with flags that the user has
/// taken out.
fn passed_on(of_hosts: &[String]) -> Vec<String> {
    let named = OUR_VARIABLES.split(' ').chain(Kind::all().filter_map(Kind::home_variable)).map(str::to_owned);
    let mut names: Vec<_> = of_hosts.iter().cloned().chain(named).chain(Config::default().target_variables()).collect();
    let mut seen = BTreeSet::new();
    names.retain(|name| seen.insert(name.clone()));
    names
}

fn edit_toml(draft: &mut Draft, file: &Path, edit: impl FnOnce(&mut Draft, &mut DocumentMut) -> Edited) -> Result<()> {
    draft.edit_text(file, WHAT, |draft, text| {
        // The library's own message quotes the line, which may hold a key.
        let mut document = text.parse::<DocumentMut>().map_err(|error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            format!("{} at line {}", error.message().trim(), before.matches('\n').count() + 1)
        })?;
        let unedited = document.to_string();
        edit(draft, &mut document)?;
        let mut edited = document.to_string();
        if edited == unedited {
            return Ok(text.to_owned());
        }
        // The library keeps comments and order, but not the line ends.
        if !text.is_empty() && !text.ends_with('\n') {
            edited.truncate(edited.trim_end_matches('\n').len());
        }
        Ok(with_line_ends_of(text, &edited))
    })
}

/// `edited`, in which the lines before and after the edit are those of `original`.
fn with_line_ends_of(original: &str, edited: &str) -> String {
    let [old, new] = [original, edited].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let same = |(a, b): &(&&str, &&str)| a.replace("\r\n", "\n") == b.replace("\r\n", "\n");
    let before = old.iter().zip(&new).take_while(same).count();
    let after = old[before..].iter().rev().zip(new[before..].iter().rev()).take_while(same).count();
    let ending = if original.contains("\r\n") { "\r\n" } else { "\n" };
    let middle = new[before..new.len() - after].concat().replace("\r\n", "\n").replace('\n', ending);
    old[..before].concat() + &middle + &old[old.len() - after..].concat()
}
