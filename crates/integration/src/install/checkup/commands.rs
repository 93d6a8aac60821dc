//! Whether the hooks, the status line and the MCP server name a program that is there.

use std::collections::BTreeSet;
use std::path::Path;

use handover_agents::settings::{Hooks, ServerForm, read};
use handover_sys::checkup::{Check, Outcome};
use serde_json::Value;

use super::place::Place;
use crate::install::draft::Draft;
use crate::install::hooks::Helpers;
use crate::install::json::Json;
use crate::install::target::NAME;

pub(super) struct Commands<'a> {
    pub(super) place: &'a Place<'a>,
    pub(super) helpers: Helpers,
    pub(super) draft: &'a Draft,
}

impl Commands<'_> {
    pub(super) fn check(&self) -> Vec<Check> {
        let Place { settings, home, vars, .. } = self.place;
        let mut checks = settings.hooks.as_ref().map(|hooks| self.hooks_and_status_line(hooks)).unwrap_or_default();
        checks.extend((settings.server_files)(home, vars).iter().filter_map(|file| self.server(file)));
        checks
    }

    fn hooks_and_status_line(&self, hooks: &Hooks) -> Vec<Check> {
        let file = self.place.home.join(hooks.file);
        match self.load("hooks", &file, |text| json(text, false)) {
            Ok(settings) => {
                [self.hooks(hooks, &file, &settings)].into_iter().chain(self.status_line(&file, &settings)).collect()
            }
            Err(check) => vec![check],
        }
    }

    fn hooks(&self, hooks: &Hooks, file: &Path, settings: &Value) -> Check {
        let (place, name, file) = (self.place, self.place.name("hooks"), file.display());
        let ours = self.helpers.hooks(settings);
        let gone: Vec<_> = ours.iter().filter(|hook| place.is_gone(&hook.program)).collect();
        if !gone.is_empty() {
            let events =
                Vec::from_iter(gone.iter().map(|hook| hook.event.as_str()).collect::<BTreeSet<_>>()).join(", ");
            let are_renewed = gone.iter().all(|hook| hook.is_installed_for(place.agent));
            let by_hand = if are_renewed { "" } else { "remove those hooks from that file, and " };
            let detail = format!("in {file}, the program of the hook for {events} is gone");
            return Check::failed(name, detail, format!("{by_hand}run {}", place.install(" --hooks")));
        }
        if ours.is_empty() && !place.has_plugin {
            return Check::ok(name, format!("none are installed; {} adds them", place.install(" --hooks")));
        }
        match hooks.off_switch.filter(|key| settings[key] == true) {
            Some(key) => Check::warning(name, format!("{file} turns all hooks off"), format!("remove `{key}` from it")),
            None if ours.is_empty() => Check::ok(name, "the plugin gives them"),
            None => Check::ok(name, "they are installed, and their program is there"),
        }
    }

    fn status_line(&self, file: &Path, settings: &Value) -> Option<Check> {
        let (words, name) =
            (self.helpers.words(settings["statusLine"].get("command"), "statusline")?, self.place.name("statusline"));
        if !self.place.is_gone(&words[0]) {
            return Some(Check::ok(name, "it is installed, and its program is there"));
        }
        let hint = format!("run {}; if you wrote that line yourself, correct it", self.place.install(" --hooks"));
        Some(Check::failed(name, format!("in {}, the program of the status line is gone", file.display()), hint))
    }

    fn server(&self, file: &Path) -> Option<Check> {
        let (settings, name) = (self.place.settings, self.place.name("mcp"));
        let (loaded, path) = match settings.server_form {
            ServerForm::Json { has_comments, program, .. } => {
                (self.load("mcp", file, |it| json(it, has_comments)), program)
            }
            ServerForm::Toml { .. } => (self.load("mcp", file, |it| toml(it, settings.server_key)), &["command"][..]),
        };
        let all = match loaded {
            Ok(all) => all,
            Err(check) => return Some(check),
        };
        let program = all.pointer(&format!("/{}/{NAME}/{}", settings.server_key, path.join("/")))?.as_str()?;
        if !self.place.is_gone(program) {
            return Some(Check::ok(name, "the server is registered, and its program is there"));
        }
        let is_renewed = self.draft.added(file, &format!("{}.{NAME}", settings.server_key));
        let by_hand = if is_renewed { "" } else { "remove that server from that file, and " };
        let detail = format!("in {}, the program of our MCP server is gone", file.display());
        Some(Check::failed(name, detail, format!("{by_hand}run {}", self.place.install(" --mcp"))))
    }

    /// A file that is missing or blank is null. Of a mistake only the line is told, since a parser may quote a key.
    fn load(&self, part: &str, file: &Path, parse: impl Fn(&str) -> Result<Value, Line>) -> Result<Value, Check> {
        let name = self.place.name(part);
        let text = read(file).map_err(|error| Check::of_error(&name, Outcome::Warning, &error))?;
        let Some(text) = text.filter(|text| !text.trim().is_empty()) else { return Ok(Value::Null) };
        parse(&text).map_err(|line| {
            let at = line.map(|line| format!(" at line {line}")).unwrap_or_default();
            Check::warning(name, format!("{} has a mistake{at}", file.display()), "correct that file, or move it away")
        })
    }
}

/// Where a mistake is, if that is known.
type Line = Option<usize>;

fn json(text: &str, has_comments: bool) -> Result<Value, Line> {
    let line = |message: String| message.rsplit_once(" line ")?.1.split(' ').next()?.parse().ok();
    Ok(Json::parse(text, has_comments).map_err(line)?.value().clone())
}

/// Our server's command alone, in the shape of the file.
fn toml(text: &str, key: &str) -> Result<Value, Line> {
    let line = |error: toml_edit::TomlError| Some(text.get(..error.span()?.start)?.matches('\n').count() + 1);
    let document = text.parse::<toml_edit::DocumentMut>().map_err(line)?;
    let command = document.get(key).and_then(|servers| servers.get(NAME)?.get("command")?.as_str());
    Ok(serde_json::json!({key: {NAME: {"command": command}}}))
}
