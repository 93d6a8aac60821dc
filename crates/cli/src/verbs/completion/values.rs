//! What each argument's value may be, by the name that help gives it.

use std::ffi::OsStr;

use clap::{Arg, ValueHint};
use clap_complete::engine::{ArgValueCompleter, CompletionCandidate, PathCompleter, ValueCompleter};

use crate::ops::App;
use crate::ops::names::{self, Name, Source};

/// With `lists_files` off, the shell lists files itself wherever nothing is offered.
pub(super) fn offered(argument: Arg, verb: &str, app: &App, lists_files: bool) -> Arg {
    if !argument.get_action().takes_values() || !argument.get_possible_values().is_empty() {
        return argument;
    }
    let id = argument.get_id().as_str();
    let value_name = argument.get_value_names().and_then(<[_]>::first).map_or(id.to_uppercase(), ToString::to_string);
    let source = match value_name.as_str() {
        // A title and an author.
        "T" if ["title", "tool"].contains(&id) => return argument,
        "T" | "T[,T…]" => Source::Targets,
        "NAME" if id == "result" => Source::Targets,
        "NAME=ROLE[:scope]" => Source::Assignments,
        "T=SESSION" => Source::Destinations,
        "RUN" => Source::Runs,
        "SURFACE" => Source::Tabs,
        "AGENT" if verb == "ledger" => Source::Kinds,
        "AGENT" => Source::Agents,
        "B" => Source::Backends,
        _ if !lists_files => return argument.value_hint(ValueHint::Other),
        "D" => return argument.value_hint(ValueHint::DirPath),
        "F" | "FILE" | "ARGV" => return argument.value_hint(ValueHint::AnyPath),
        _ => return argument,
    };
    let app = app.clone();
    argument.add(ArgValueCompleter::new(move |typed: &OsStr| match typed.to_str() {
        Some(path) if lists_files && source == Source::Runs && (path.contains('/') || path.starts_with('.')) => {
            PathCompleter::dir().complete(typed)
        }
        Some(typed) => names::starting_with(&app, source, typed).into_iter().map(candidate).collect(),
        None => Vec::new(),
    }))
}

fn candidate(Name { word, about }: Name) -> CompletionCandidate {
    CompletionCandidate::new(word).help(about.map(Into::into))
}
