//! The help, in groups and as wide as the terminal. It is laid out only once somebody has asked for it.

mod groups;
mod mistakes;

use std::ffi::OsString;
use std::fmt::Write;

use clap::builder::StyledStr;
use clap::error::ErrorKind;
use clap::{Arg, Command};
use console::Term;
use groups::Group;

/// Longer lines are hard to read.
const WIDEST: usize = 120;
const OTHER_FLAGS: &str = "Options";

/// What to show in place of `refusal`, which the parser has given for `words`. `whole` defines the command line.
pub(super) fn laid_out(refusal: clap::Error, words: &[OsString], whole: fn() -> Command) -> clap::Error {
    let (text, asking) = match refusal.kind() {
        ErrorKind::DisplayHelp => (asked_for(whole().term_width(width(&Term::stdout())), words), Some("--help")),
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand if words.len() <= 1 => {
            (first_steps(&whole(), width(&Term::stderr())), None)
        }
        ErrorKind::InvalidSubcommand => return mistakes::likeliest_first(refusal),
        ErrorKind::MissingRequiredArgument | ErrorKind::UnknownArgument => {
            return mistakes::with_examples(refusal, verb_in(&whole(), words));
        }
        _ => return refusal,
    };
    // The parser knows the stream, the exit code, and whether colours are wanted.
    let shown = Command::new("help").override_help(text).arg_required_else_help(true);
    shown.try_get_matches_from(["help"].into_iter().chain(asking)).err().unwrap_or(refusal)
}

/// A pipe gets each entry on one line, which is a width of 0.
fn width(terminal: &Term) -> usize {
    terminal.size_checked().map_or(0, |(_, columns)| WIDEST.min(columns.into()))
}

fn asked_for(mut whole: Command, words: &[OsString]) -> StyledStr {
    whole.build();
    match verb_in(&whole, words) {
        Some(verb) => of_verb(verb.clone(), words.iter().all(|word| word != "-h")),
        None => overview(&whole),
    }
}

fn verb_in<'a>(whole: &'a Command, words: &[OsString]) -> Option<&'a Command> {
    whole.find_subcommand(words.iter().skip(1).find(|word| *word != "--json" && *word != "help")?)
}

fn overview(whole: &Command) -> StyledStr {
    let mut text = opening(whole, groups::VERBS, width(&Term::stdout()));
    append(&mut text, &part(whole, &format!("{}{{options}}", heading(whole, OTHER_FLAGS))));
    append(&mut text, &format!("`{} VERB --help` shows a verb's flags.", whole.get_name()).into());
    append(&mut text, whole.get_after_help().unwrap_or_default());
    text
}

/// What the command alone prints. It fits one screen.
fn first_steps(whole: &Command, width: usize) -> StyledStr {
    let mut text = opening(whole, &groups::VERBS[..1], width);
    let after = whole.get_after_help().unwrap_or_default().to_string();
    append(&mut text, &after.split("\n\n").next().unwrap_or_default().to_owned().into());
    append(&mut text, &format!("`{} --help` lists every verb.", whole.get_name()).into());
    text
}

fn opening(whole: &Command, groups: &[Group], width: usize) -> StyledStr {
    let mut text = part(whole, "{about}\n\n{usage-heading} {usage}");
    for (title, names) in groups {
        let verbs = names.split(' ').filter_map(|name| whole.find_subcommand(name)).enumerate();
        let verbs = verbs.map(|(place, verb)| verb.clone().display_order(place));
        let group = Command::new("group").subcommands(verbs).disable_help_subcommand(true).term_width(width);
        append(&mut text, &part(&group, &format!("{}{{subcommands}}", heading(whole, title))));
    }
    text
}

fn of_verb(verb: Command, wants_all: bool) -> StyledStr {
    let says_more = |flag: &Arg| {
        flag.get_long_help().is_some() || flag.get_possible_values().iter().any(|value| value.get_help().is_some())
    };
    let is_long = wants_all && verb.get_arguments().any(says_more);
    // The parser would break the examples' lines, and they are to be copied.
    let examples = verb.get_after_help().cloned().unwrap_or_default();
    let mut verb = with_headings(verb).after_help(None::<&str>);
    let mut text = StyledStr::new();
    append(&mut text, &if is_long { verb.render_long_help() } else { verb.render_help() });
    append(&mut text, &examples);
    text
}

/// Headings are shown in the order of their first flags, and a flag that is changed moves to the end.
fn with_headings(verb: Command) -> Command {
    let groups = groups::flags_of(verb.get_name());
    if groups.is_empty() {
        return verb;
    }
    let mut flags: Vec<_> = verb.get_arguments().filter_map(|flag| Some((flag.get_long()?, flag.get_id()))).collect();
    let mut moves = Vec::new();
    for (title, long) in groups.iter().flat_map(|(title, names)| names.split(' ').map(move |long| (*title, long))) {
        moves.extend(flags.extract_if(.., |(own, _)| *own == long).map(|(_, id)| (title, id.clone())));
    }
    moves.extend(flags.into_iter().map(|(_, id)| (OTHER_FLAGS, id.clone())));
    let moved =
        |verb: Command, (place, (title, id))| verb.mut_arg(id, |it| it.help_heading(title).display_order(place));
    moves.into_iter().enumerate().fold(verb, moved)
}

fn heading(whole: &Command, title: &str) -> String {
    let style = whole.get_styles().get_header();
    format!("{style}{title}:{style:#}\n")
}

fn part(command: &Command, template: &str) -> StyledStr {
    command.clone().help_template(template.to_owned()).render_help()
}

fn append(text: &mut StyledStr, paragraph: &StyledStr) {
    let (paragraph, gap) = (paragraph.ansi().to_string(), if *text == StyledStr::new() { "" } else { "\n" });
    if !paragraph.is_empty() {
        let _ = writeln!(text, "{gap}{}", paragraph.trim_end());
    }
}
