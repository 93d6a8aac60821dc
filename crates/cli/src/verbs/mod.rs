//! The command line: each verb's flags, and how its result is shown.
// It is parsed once, so the size of the largest verb costs nothing.
#![allow(clippy::large_enum_variant)]

mod agents;
mod attach;
mod completion;
mod console;
mod doctor;
mod handover;
mod help;
mod input;
mod live;
pub(crate) mod manual;
mod notes;
mod output;
mod progress;
mod sessions;
mod tabs;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use console::Console;
use handover_display_core::{BackendFactory, Error, ErrorKind, Result};
use output::Exit;

use crate::ops::values::Backend;
use crate::ops::which::Which;
use crate::{mcp, process};

/// Hand work from one coding agent to another, in visible terminal tabs.
#[derive(Parser)]
#[command(name = "handover-display", bin_name = "handover-display", version, args_override_self = true, after_help = AFTER_HELP)]
#[command(subcommand_value_name = "VERB", term_width = 0)]
struct Arguments<V: Subcommand> {
    /// Print one JSON document, and errors as JSON on stderr
    #[arg(long, global = true, display_order = 900)]
    json: bool,
    #[command(subcommand)]
    verb: V,
}

type Whole = Arguments<Verb>;

const AFTER_HELP: &str = "\
Example:
  handover-display start --target demo --task \"Fix the importer\"

Exit codes:
  0  done
  1  refused, failed or incomplete
  2  usage
  3  handover complete, but the source could not be closed as asked
  4  artifact-only: the package is written, and nothing was launched
  5  an agent is waiting on a person
  6  a review ended without an approval of the present tree
130  interrupted by Ctrl-C";

// Large groups set `defer`, so that only the flags of the verb in use are built. A doc comment on a struct
// of flags would then replace its verb's summary, and `mut_arg` belongs on the struct, not on the verb.
#[derive(Subcommand)]
enum Verb {
    #[command(flatten)]
    Handover(handover::Verb),
    #[command(flatten)]
    Agents(agents::Verb),
    #[command(flatten)]
    Tabs(tabs::Verb),
    /// Show a tab of the backend `terminal` in this terminal; Ctrl-\ detaches
    #[command(after_help = output::example(&["attach tests"]))]
    Attach(Which),
    #[command(flatten)]
    Notes(notes::Verb),
    #[command(flatten)]
    Sessions(sessions::Verb),
    /// Serve handovers, notes and the ledger to an MCP client, on stdin and stdout
    #[command(after_help = "Example:\n  claude mcp add handover-display -- handover-display mcp --allow-tabs")]
    Mcp {
        /// Also offer tools that open, type into, read and close tabs, and that tell agents things; with them a client can run any program
        #[arg(long)]
        allow_tabs: bool,
    },
    /// Check the host, the agents and the config, and say how to mend what is wrong
    #[command(after_help = output::example(&["doctor"]))]
    Doctor(Backend),
    /// Print a shell's completion script, or the man page
    #[command(
        after_help = "Examples:\n  eval \"$(handover-display completions bash)\"\n  handover-display completions man > handover-display.1"
    )]
    Completions(manual::Flags),
}

/// Runs the verb that `words` name, with the backends `added` before the built-in ones.
pub(crate) fn run(words: &[OsString], added: Vec<Arc<dyn BackendFactory>>) -> ExitCode {
    let shortcuts = [sessions::hook_shortcut, handover::validate_shortcut, attach::shortcut];
    if let Some(exit) = shortcuts.iter().find_map(|shortcut| shortcut(words)) {
        return exit.into();
    }
    if let Some(shell) = completion::Shell::asking(words) {
        let answer = |context| shell.answer(words, Whole::command(), &Console::new(context, false, added).app);
        return process::caller().map_or(Exit::Done, answer).into();
    }
    let Arguments { json, verb } = match parse_in_group(words).map_or_else(|| Whole::try_parse_from(words), Ok) {
        Ok(arguments) => arguments,
        Err(error) => return output::usage(&help::laid_out(error, words, Whole::command), words).into(),
    };
    process::allow_more_open_files();
    let result = process::caller().and_then(|context| {
        let console = Console::new(context, json, added);
        dispatch(verb, &console).map_err(|error| with_sandbox_remedy(error, words, &console))
    });
    result.unwrap_or_else(|error| output::fail(&error, json)).into()
}

/// Parses with the called verb's group alone, as setting up every verb takes longer than most take to run.
///
/// Help and mistakes give `None`, since they need the whole command line.
fn parse_in_group(words: &[OsString]) -> Option<Whole> {
    fn parse<V: Subcommand>(words: &[OsString], group: fn(V) -> Verb) -> Option<Whole> {
        verb_in(words).filter(|verb| V::has_subcommand(verb))?;
        let mut matches = Arguments::<V>::command().disable_help_subcommand(true).try_get_matches_from(words).ok()?;
        let Arguments { json, verb } = Arguments::from_arg_matches_mut(&mut matches).ok()?;
        Some(Whole { json, verb: group(verb) })
    }
    parse(words, Verb::Handover)
        .or_else(|| parse(words, Verb::Tabs))
        .or_else(|| parse(words, Verb::Agents))
        .or_else(|| parse(words, Verb::Notes))
        .or_else(|| parse(words, Verb::Sessions))
}

fn verb_in(words: &[OsString]) -> Option<&str> {
    words.iter().skip(1).find(|word| *word != "--json")?.to_str()
}

fn dispatch(verb: Verb, console: &Console) -> Result<Exit> {
    match verb {
        Verb::Handover(verb) => handover::run(verb, console),
        Verb::Agents(verb) => agents::run(verb, console),
        Verb::Tabs(verb) => tabs::run(verb, console),
        Verb::Attach(tab) => attach::run(&tab, console),
        Verb::Notes(verb) => notes::run(verb, console, Whole::command),
        Verb::Sessions(verb) => sessions::run(verb, console),
        Verb::Mcp { allow_tabs } => Ok(match mcp::run(&console.app, allow_tabs)? {
            mcp::Ended::Left => Exit::Done,
            mcp::Ended::Interrupted => Exit::Interrupted,
        }),
        Verb::Doctor(backend) => doctor::run(&backend, console),
        Verb::Completions(flags) => manual::run(&flags, console, &Whole::command()),
    }
}

/// Gives a denial its remedy, when the caller is a tool call in an agent's sandbox.
fn with_sandbox_remedy(error: Error, words: &[OsString], Console { app, .. }: &Console) -> Error {
    if error.kind() != ErrorKind::Denied {
        return error;
    }
    match verb_in(words).and_then(|verb| app.sandbox_remedy(verb)) {
        Some(remedy) => error.with_hint(remedy),
        None => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_right_call_is_parsed_in_its_group_and_no_other_is() {
        let json = |line: &str| parse_in_group(&line.split(' ').map(Into::into).collect::<Vec<_>>()).map(|it| it.json);
        for call in ["validate --run-dir D", "status", "read tab", "agents", "note resume", "sessions"] {
            let forms = [format!("it {call}"), format!("it --json {call}"), format!("it {call} --json")];
            assert_eq!(forms.map(|line| json(&line)), [Some(false), Some(true), Some(true)], "{call}");
        }
        for other in ["it", "it validate", "it read --help", "it note help", "it stat"] {
            assert_eq!(json(other), None, "{other}");
        }
    }

    #[test]
    fn building_a_verbs_flags_keeps_its_summary() {
        let (deferred, mut built) = (Whole::command(), Whole::command());
        built.build();
        for verb in deferred.get_subcommands() {
            let name = verb.get_name();
            assert_eq!(built.find_subcommand(name).unwrap().get_about(), verb.get_about(), "{name}");
        }
    }
}
