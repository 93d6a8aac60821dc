//! Registering `<helper> mcp` as a stdio server.

use std::path::{Path, PathBuf};

use handover_sys::{Result, var};
use serde_json::json;
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::draft::Draft;
use super::{NAME, Target};
use crate::sessions::Harness;

const WHAT: &str = "MCP server";
const CODEX_KEY: &str = "mcp_servers";
/// Codex gives a server only the variables that are listed, and these name the tab and the user's folders.
const PASSED_ON: &str = "TMUX TMUX_PANE TMUX_TMPDIR CMUX_SOCKET CMUX_SOCKET_PATH CMUX_SOCKET_PASSWORD \
    CMUX_SURFACE_ID CMUX_WORKSPACE_ID CMUX_BUNDLED_CLI_PATH CMUX_TUI_SOCKET CMUX_TUI_TERMINAL_ID PMUX_PORT PMUX_TOKEN \
    PMUX_PASSWORD HANDOVER_BACKEND HANDOVER_WORKSPACE HANDOVER_LOG XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME \
    XDG_RUNTIME_DIR CLAUDE_CONFIG_DIR CODEX_HOME";
/// Without its variables, a target would start with flags that the user has taken out.
const TARGETS: [&str; 7] = ["OMX", "CLAUDE", "CODEX", "OPENCODE", "GEMINI", "OMP", "DEMO"];
/// A little more than a handover waits for its receivers.
const TIMEOUT_SECONDS: i64 = 960;

/// The files that may list the servers, the preferred one first, and the key that does.
fn places(draft: &Draft, target: &Target<'_>) -> (Vec<PathBuf>, &'static str) {
    let home = &draft.home;
    match target.harness {
        Harness::Codex => (vec![home.join("config.toml")], CODEX_KEY),
        Harness::ClaudeCode if var(target.vars, "CLAUDE_CONFIG_DIR").is_some() => {
            (vec![home.join(".claude.json")], "mcpServers")
        }
        Harness::ClaudeCode => (vec![home.with_file_name(".claude.json")], "mcpServers"),
        _ => (vec![home.join("opencode.json"), home.join("opencode.jsonc")], "mcp"),
    }
}

/// Renews our entry if it is there, and otherwise if `adds` puts it in.
pub(super) fn install(draft: &mut Draft, target: &Target<'_>, adds: bool) -> Result<()> {
    let (files, key) = places(draft, target);
    let ours = files.iter().find(|file| draft.added(file, &format!("{key}.{NAME}")));
    let Some(file) = ours.or(files.iter().find(|file| file.exists())).or(files.first()) else { return Ok(()) };
    let (added, helper, mut taken) = (ours.is_some(), target.helper, false);
    if !adds && !added {
        return Ok(());
    }
    if target.harness == Harness::Codex {
        edit_toml(draft, file, |draft, document| {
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
                    if let Some(listed) = server.get_mut("env_vars").and_then(Item::as_array_mut) {
                        let mut new = draft.new_variables(codex_variables());
                        new.retain(|name| listed.iter().all(|item| item.as_str() != Some(name)));
                        listed.extend(new);
                    }
                }
                Some(_) => taken = true,
                None => {
                    servers.insert(NAME, Item::Table(codex_server(helper)));
                    draft.new_variables(codex_variables());
                    draft.record_key(file, &format!("{key}.{NAME}"));
                }
            }
            Ok(())
        })?;
    } else {
        let (server, program) = match target.harness {
            Harness::ClaudeCode => {
                (json!({"type": "stdio", "command": helper, "args": ["mcp"]}), vec![key, NAME, "command"])
            }
            _ => (json!({"type": "local", "command": [helper, "mcp"]}), vec![key, NAME, "command", "0"]),
        };
        draft.edit_json(file, target.harness == Harness::Opencode, WHAT, |settings| {
            match settings.json.get(&[key, NAME]) {
                None if !adds => {}
                None => {
                    settings.ensure(&[key], &json!({}))?;
                    settings.add(&[key, NAME], &server)?;
                }
                // Any arguments that the user has added stay.
                Some(_) if added => settings.json.set(&program, &helper)?,
                Some(_) => taken = true,
            }
            Ok(())
        })?;
    }
    draft.notes.extend(taken.then(|| format!("{} already has a server named {NAME}, which was kept.", file.display())));
    Ok(())
}

pub(super) fn uninstall(draft: &mut Draft, target: &Target<'_>) -> Result<()> {
    let (mut files, key) = places(draft, target);
    files.retain(|file| draft.added(file, &format!("{key}.{NAME}")));
    files.iter().try_for_each(|file| match target.harness {
        Harness::Codex => edit_toml(draft, file, |_, document| {
            document.get_mut(key).and_then(Item::as_table_like_mut).map(|servers| servers.remove(NAME));
            Ok(())
        }),
        _ => draft.edit_json(file, target.harness == Harness::Opencode, WHAT, |settings| {
            settings.json.remove(&[key, NAME])?;
            settings.prune(&[key])
        }),
    })
}

fn codex_variables() -> Vec<String> {
    let of_targets =
        TARGETS.iter().flat_map(|target| ["ARGS", "COMMAND"].map(|end| format!("HANDOVER_{target}_{end}")));
    PASSED_ON.split_whitespace().map(str::to_owned).chain(of_targets).collect()
}

fn codex_server(helper: &str) -> Table {
    Table::from_iter([
        ("command", value(helper)),
        ("args", value(Array::from_iter(["mcp"]))),
        ("env_vars", value(Array::from_iter(codex_variables()))),
        ("tool_timeout_sec", value(TIMEOUT_SECONDS)),
    ])
}

fn edit_toml(
    draft: &mut Draft,
    file: &Path,
    edit: impl FnOnce(&mut Draft, &mut DocumentMut) -> std::result::Result<(), String>,
) -> Result<()> {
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
