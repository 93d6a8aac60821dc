//! Completing a command line. A shell's script asks this program at each Tab, as `COMPLETE=<shell> <program> -- …`.

mod bash;
mod values;
mod words;

use std::ffi::OsString;

use clap::{Arg, Command};
use clap_complete::env::{EnvCompleter, Fish, Zsh};

use super::output::{self, Exit};
use crate::ops::App;

const PROGRAM: &str = "handover-display";
const VARIABLE: &str = "COMPLETE";
/// From a file on `fpath`, the script itself is what the first Tab runs.
const ZSH_AUTOLOAD: &str =
    "[[ $funcstack[1] != _handover-display ]] || _clap_dynamic_completer_handover_display \"$@\"\n";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Shell {
    /// The shell that is asking, if `words` are those of its script.
    pub(super) fn asking(words: &[OsString]) -> Option<Self> {
        words.get(1).filter(|word| *word == "--")?;
        let name = std::env::var(VARIABLE).ok()?;
        [("bash", Self::Bash), ("zsh", Self::Zsh), ("fish", Self::Fish)]
            .into_iter()
            .find(|it| it.0 == name)
            .map(|it| it.1)
    }

    /// What its user loads.
    pub(super) fn script(self) -> String {
        let of = |shell: &dyn EnvCompleter| {
            let mut script = Vec::new();
            let _ = shell.write_registration(VARIABLE, PROGRAM, PROGRAM, PROGRAM, &mut script);
            String::from_utf8_lossy(&script).into_owned()
        };
        match self {
            Self::Bash => bash::SCRIPT.to_owned(),
            Self::Zsh => of(&Zsh) + ZSH_AUTOLOAD,
            Self::Fish => of(&Fish),
        }
    }

    /// Prints what may be typed. Whatever goes wrong, it prints nothing else.
    pub(super) fn answer(self, words: &[OsString], whole: Command, app: &App) -> Exit {
        let words: Vec<_> = words.iter().skip(2).map(|word| word.to_string_lossy().into_owned()).collect();
        let answer = match self {
            Self::Bash => bash::answer(&words, |typed| prepared(whole, typed, app, false)),
            Self::Zsh => {
                let place = std::env::var("_CLAP_COMPLETE_INDEX").ok().and_then(|place| place.parse().ok());
                by_clap(&Zsh, words, place, whole, app)
            }
            Self::Fish => by_clap(&Fish, words.clone(), words.len().checked_sub(1), whole, app),
        };
        let _ = output::stream(&answer.unwrap_or_default());
        Exit::Done
    }
}

/// These shells quote what they insert, and hand over the word at `place` as it was typed.
fn by_clap(
    shell: &dyn EnvCompleter,
    mut words: Vec<String>,
    place: Option<usize>,
    whole: Command,
    app: &App,
) -> Option<String> {
    let place = place.filter(|place| *place <= words.len())?;
    let typed = words::split(words.get(place).map_or("", String::as_str))?.current;
    words.truncate(place);
    let mut command = prepared(whole, &typed, app, true);
    let (words, mut answer) = (words.into_iter().chain([typed]).map(OsString::from).collect(), Vec::new());
    shell.write_complete(&mut command, words, Some(app.context.cwd()), &mut answer).ok()?;
    String::from_utf8(answer).ok()
}

/// The command with a source for each argument's values. `typed` is the word so far.
fn prepared(mut whole: Command, typed: &str, app: &App, lists_files: bool) -> Command {
    // Until then, the verbs that defer their flags have none.
    whole.build();
    whole.mut_subcommands(|verb| {
        let name = verb.get_name().to_owned();
        // Hidden ones are offered only where nothing else is, so flags do not bury the names.
        let hides_flags = verb.get_positionals().next().is_some() && !typed.starts_with('-');
        verb.mut_args(|argument: Arg| {
            let is_hidden = argument.is_hide_set() || hides_flags && !argument.is_positional();
            values::offered(argument.hide(is_hidden), &name, app, lists_files)
        })
    })
}
