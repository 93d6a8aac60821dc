//! The names that a person may type for a target, a run, a tab or an agent. No host is asked, and no file changes.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::Duration;

use handover_agents::Kind;
use handover_agents::launch::Config;
use handover_display_core::{Result, TabRecord};
use handover_run::Role;
use handover_sys::files;
use handover_sys::text::printable_line;

use super::App;
use super::list::means_one;
use crate::process;

/// A prompt waits no longer, whatever a disk or an agent does.
const DEADLINE: Duration = Duration::from_secs(2);

/// What is being named.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Source {
    /// `T`, `NAME=PROFILE`, or several with commas between them.
    Targets,
    /// `T=ROLE`.
    Assignments,
    /// `T=`, and then a running agent or a tab.
    Destinations,
    Runs,
    Tabs,
    Agents,
    /// Agents' programs, as the ledger names them.
    Kinds,
    Backends,
}

pub(crate) struct Name {
    pub(crate) word: String,
    pub(crate) about: Option<String>,
}

/// The whole words that `typed` may become. There are none if they cannot be learnt in time.
pub(crate) fn starting_with(app: &App, source: Source, typed: &str) -> Vec<Name> {
    let ((send, found), app, start) = (mpsc::channel(), app.clone(), typed.to_owned());
    let _ = std::thread::Builder::new().spawn(move || send.send(all(&app, source, &start).unwrap_or_default()));
    let (mut names, mut seen) = (found.recv_timeout(DEADLINE).unwrap_or_default(), BTreeSet::new());
    names.retain(|Name { word, .. }| word.starts_with(typed) && can_be_typed(word) && seen.insert(word.clone()));
    names
}

fn all(app: &App, source: Source, typed: &str) -> Result<Vec<Name>> {
    let before = |marks: &[char]| typed.rfind(marks).map_or("", |place| &typed[..=place]);
    Ok(match (source, before(&['='])) {
        (Source::Targets, _) => {
            let named = before(&[',', '=']);
            let is_new = |name: &String| named.ends_with('=') || named.split(',').all(|earlier| earlier != name);
            plain(targets(app).into_iter().filter(is_new).map(|name| format!("{named}{name}")))
        }
        // With every role, so that no shell takes `T=` for a whole word.
        (Source::Assignments, "") if targets(app).iter().filter(|name| name.starts_with(typed)).count() == 1 => {
            plain(targets(app).iter().flat_map(|name| Role::ALL.map(|role| format!("{name}={role}"))))
        }
        (Source::Assignments | Source::Destinations, "") => plain(targets(app).iter().map(|name| format!("{name}="))),
        (Source::Assignments, target) => plain(Role::ALL.map(|role| format!("{target}{role}"))),
        (Source::Destinations, target) => {
            let names = all(app, Source::Tabs, "")?.into_iter();
            names.map(|name| Name { word: format!("{target}{}", name.word), ..name }).collect()
        }
        (Source::Runs, _) => runs(app)?,
        (Source::Tabs, _) => tabs(app, typed)?.into_iter().chain(agents(app).unwrap_or_default()).collect(),
        (Source::Agents, _) => agents(app)?,
        (Source::Kinds, _) => plain(Kind::all().map(Kind::name).chain(["user"])),
        (Source::Backends, _) => plain(app.registry()?.names()),
    })
}

fn plain(words: impl IntoIterator<Item = impl Into<String>>) -> Vec<Name> {
    words.into_iter().map(|word| Name { word: word.into(), about: None }).collect()
}

/// It would otherwise be lost between the lines of an answer, or pass for a flag.
fn can_be_typed(word: &str) -> bool {
    !word.is_empty() && !word.starts_with('-') && !word.contains(char::is_control)
}

fn targets(app: &App) -> Vec<String> {
    let vars = app.context.vars();
    let config = Config::from_vars(vars).unwrap_or_default();
    let names: BTreeSet<_> = config.profile_names().map(str::to_owned).chain(config.installed(vars)).collect();
    names.into_iter().collect()
}

/// The newest first.
fn runs(app: &App) -> Result<Vec<Name>> {
    let runs = app.handover()?.runs(None)?;
    let name = |word: &str, task: &str| Name { word: word.to_owned(), about: Some(printable_line(task)) };
    let ids = runs.iter().rev().map(|run| name(files::name(&run.run_dir), &run.task));
    Ok(runs.last().map(|run| name("last", &run.task)).into_iter().chain(ids).collect())
}

/// Each by its name, or else by a title that is its alone. Its handle is long, and so waits until it is begun.
fn tabs(app: &App, typed: &str) -> Result<Vec<Name>> {
    let all = TabRecord::all(&app.context)?;
    let is_its_alone = |title: &&String| means_one(title, all.iter().map(|tab| (&tab.name, &tab.title)));
    let names = all.iter().flat_map(|tab| {
        let label = tab.name.as_ref().or(Some(&tab.title).filter(is_its_alone)).filter(|word| can_be_typed(word));
        let handle = (label.is_none() || typed.contains('.')).then(|| tab.surface.to_string());
        let about = || Some(format!("a tab of {}", tab.surface.backend()));
        label.cloned().into_iter().chain(handle).map(move |word| Name { word, about: about() })
    });
    Ok(names.collect())
}

fn agents(app: &App) -> Result<Vec<Name>> {
    let roster = app.roster()?;
    let running = process::runtime(&app.context)?.block_on(roster.names())?;
    Ok(running.into_iter().map(|(word, kind)| Name { word, about: Some(printable_line(&kind)) }).collect())
}
