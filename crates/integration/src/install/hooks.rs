//! The hooks, in the one shape that the agents share, and the status line.

use std::collections::BTreeSet;
use std::path::Path;

use handover_agents::Kind;
use handover_sys::{Result, Vars, files, shell};
use serde::Serialize;
use serde_json::{Value, json};

use super::draft::{Draft, Edited, Settings};
use super::target::{NAME, Target};

const EVENTS: [&str; 4] = ["SessionStart", "UserPromptSubmit", "PreCompact", "SubagentStop"];
const STATUS_LINE: [&str; 2] = ["statusLine", "command"];

#[derive(Serialize)]
struct Command<'a> {
    r#type: &'a str,
    command: &'a str,
}

#[derive(Serialize)]
struct Group<'a> {
    hooks: [Command<'a>; 1],
}

/// Knows our commands, also where they name an earlier copy of the helper.
pub(super) struct Helpers(pub(super) BTreeSet<String>);

impl Helpers {
    /// The words of a command that begins with `<helper> <verb>`.
    pub(super) fn words(&self, command: Option<&Value>, verb: &str) -> Option<Vec<String>> {
        let words = shlex::split(command?.as_str()?)?;
        let [program, first, ..] = words.as_slice() else { return None };
        (first == verb && (self.0.contains(program) || files::name(Path::new(program)) == NAME)).then_some(words)
    }

    /// The words after `<helper> <verb>`.
    fn arguments(&self, command: Option<&Value>, verb: &str) -> Option<Vec<String>> {
        Some(self.words(command, verb)?.split_off(2))
    }

    /// Our hooks in an agent's settings, in the file's order for each event.
    pub(super) fn hooks(&self, settings: &Value) -> Vec<OurHook> {
        let mut ours = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for (group, hooks) in numbered(groups) {
                ours.extend(numbered(&hooks["hooks"]).filter_map(|(index, hook)| {
                    let mut words = self.words(hook.get("command"), "hook")?;
                    let (arguments, program) = (words.split_off(2), words.swap_remove(0));
                    Some(OurHook { event: event.clone(), group: group.clone(), index, program, arguments })
                }));
            }
        }
        ours
    }
}

/// A hook that runs `<program> hook <arguments>`.
pub(super) struct OurHook {
    pub(super) event: String,
    /// Its group's place among the event's, and its own place in that group.
    group: String,
    index: String,
    pub(super) program: String,
    arguments: Vec<String>,
}

impl OurHook {
    /// Whether it is as `install` writes it for `agent`, and not the user's own.
    pub(super) fn is_installed_for(&self, agent: Kind) -> bool {
        self.arguments == [flag(agent)]
    }
}

fn numbered(list: &Value) -> impl Iterator<Item = (String, &Value)> {
    list.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item))
}

/// Whether the user's own settings give `event` to a program of ours that is still there.
pub(crate) fn has_hook(agent: Kind, vars: &Vars, event: &str) -> bool {
    let ours = || {
        let (home, mut draft) = (agent.home(vars)?, Draft::default());
        let text = draft.read(&home.join(agent.hooks()?.file)).ok()??;
        let settings = serde_json::from_str(&handover_sys::text::decode(text.as_bytes()).0).ok()?;
        // Without its record, the usual name still tells our program.
        let _ = draft.enter(home);
        Some(Helpers(draft.helpers(NAME)).hooks(&settings))
    };
    let is_there = |program: &Path| program.is_relative() || program.is_file();
    ours().unwrap_or_default().iter().any(|hook| hook.event == event && is_there(Path::new(&hook.program)))
}

fn edit(draft: &mut Draft, target: &Target, edit: impl FnOnce(&mut Settings, &Helpers) -> Edited) -> Result<()> {
    let Some(hooks) = &target.settings.hooks else { return Ok(()) };
    let (file, what) = (hooks.file, if hooks.usage.is_none() { "hooks and status line" } else { "hooks" });
    let helpers = Helpers(draft.helpers(target.helper));
    draft.edit_json(&draft.home.join(file), false, what, |settings| edit(settings, &helpers))
}

fn flag(agent: Kind) -> String {
    format!("--agent={}", agent.target())
}

/// Renews the hooks that are there, and if `adds` puts in the others.
pub(super) fn install(draft: &mut Draft, target: &Target<'_>, adds: bool) -> Result<()> {
    if !adds && !draft.had_hooks() {
        return Ok(());
    }
    let helper = shell::quote(target.helper);
    let command = format!("{helper} hook {}", flag(target.agent));
    let edits = draft.edits.len();
    edit(draft, target, |settings, helpers| {
        let ours = helpers.hooks(settings.json.value());
        for event in EVENTS {
            match ours.iter().find(|hook| hook.event == event) {
                Some(hook) if hook.is_installed_for(target.agent) => {
                    settings.json.set(&["hooks", event, &hook.group, "hooks", &hook.index, "command"], &command)?;
                }
                // The user has added it by hand.
                Some(_) => {}
                None if !adds => {}
                None => {
                    settings.ensure(&["hooks"], &json!({}))?;
                    settings.ensure(&["hooks", event], &json!([]))?;
                    let end = settings.json.get(&["hooks", event]).and_then(Value::as_array).map_or(0, Vec::len);
                    let group = Group { hooks: [Command { r#type: "command", command: &command }] };
                    settings.json.set(&["hooks", event, &end.to_string()], &group)?;
                }
            }
        }
        let is_ours = helpers.arguments(settings.json.get(&STATUS_LINE), "statusline").is_some();
        if target.settings.hooks.as_ref().is_some_and(|hooks| hooks.usage.is_none()) && (adds || is_ours) {
            wrap_status_line(settings, helpers, &helper)
        } else {
            Ok(())
        }
    })?;
    draft.notes.extend(match &target.settings.hooks {
        Some(hooks) => hooks.notice.filter(|_| draft.edits.len() > edits).map(str::to_owned),
        None => Some(format!("{} has no command hooks, so none were installed.", target.agent)),
    });
    Ok(())
}

fn wrap_status_line(settings: &mut Settings<'_>, helpers: &Helpers, helper: &str) -> Edited {
    let plain = format!("{helper} statusline");
    if settings.json.get(&["statusLine"]).is_none() {
        return settings.add(&["statusLine"], &Command { r#type: "command", command: &plain });
    }
    let current = settings.json.get(&STATUS_LINE);
    let theirs = match helpers.arguments(current, "statusline").as_deref() {
        None => current.and_then(Value::as_str).ok_or("`statusLine` has no `command`")?.to_owned(),
        Some([]) if settings.added(&["statusLine"]) => return settings.json.set(&STATUS_LINE, &plain),
        Some([flag, theirs]) if flag == "--wrap" => theirs.clone(),
        Some(_) => return Ok(()),
    };
    settings.json.set(&STATUS_LINE, &format!("{plain} --wrap {}", shell::quote(&theirs)))
}

pub(super) fn uninstall(draft: &mut Draft, target: &Target<'_>) -> Result<()> {
    edit(draft, target, |settings, helpers| {
        match helpers.arguments(settings.json.get(&STATUS_LINE), "statusline").as_deref() {
            Some([flag, theirs]) if flag == "--wrap" => settings.json.set(&STATUS_LINE, theirs)?,
            Some([]) if settings.added(&["statusLine"]) => settings.json.remove(&["statusLine"])?,
            _ => {}
        }
        let mut ours = helpers.hooks(settings.json.value());
        ours.retain(|hook| hook.is_installed_for(target.agent));
        for event in EVENTS {
            for OurHook { group, index, .. } in ours.iter().rev().filter(|hook| hook.event == event) {
                settings.json.remove(&["hooks", event, group, "hooks", index])?;
                if settings.json.get(&["hooks", event, group, "hooks"]) == Some(&json!([])) {
                    settings.json.remove(&["hooks", event, group])?;
                }
            }
            settings.prune(&["hooks", event])?;
        }
        settings.prune(&["hooks"])
    })
}
