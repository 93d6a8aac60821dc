//! `hook` and `statusline`, which agents run all the time and which must never get in their way.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};

use handover_agents::{Kind, StatusLine};
use handover_display_core::{Error, Result};
use handover_integration::hooks;

use crate::verbs::console::Console;
use crate::verbs::output::{self, Exit};

/// An event holds the whole prompt. A longer one is cut, and so is bad input.
const LONGEST_INPUT: u64 = 32 << 20;

/// Runs the hook if that is what `words` ask for, without building the command line's parser.
///
/// Unknown arguments get a warning and no more, since the exit code of a usage error would block the prompt.
pub(crate) fn hook_shortcut(words: &[OsString]) -> Option<Exit> {
    let (verb, arguments) = words.get(1..)?.split_first()?;
    if verb != "hook" || arguments.iter().any(|word| word == "--help" || word == "-h") {
        return None;
    }
    let agent = |word: &OsString| {
        Kind::named(word.to_str()?.trim_start_matches("--agent=")).filter(|agent| agent.settings().is_some())
    };
    // Its answer is JSON in any case.
    let is_flag = |word: &OsString| ["--agent", "--json", "--plugin"].iter().any(|flag| word == flag);
    for word in arguments.iter().filter(|word| agent(word).is_none() && !is_flag(word)) {
        output::warn(&format!("`hook` does not know {word:?}, and goes on without it"));
    }
    Some(answer(arguments.iter().find_map(agent), arguments.iter().any(|word| word == "--plugin")))
}

pub(super) fn answer(agent: Option<Kind>, is_plugin: bool) -> Exit {
    if let Some(agent) = agent.filter(|agent| agent.hooks().is_none()) {
        output::warn(&format!("{agent} has no command hooks, so there is nothing to answer"));
        return Exit::Done;
    }
    let (input, vars) = (read_input(), std::env::vars_os().collect());
    if is_plugin && hooks::is_answered_by_settings(&input, agent, &vars) {
        return Exit::Done;
    }
    let answer = hooks::answer(&input, agent, &vars, std::os::unix::process::parent_id());
    answer.warnings.iter().for_each(|warning| output::warn(warning));
    if let Some(json) = answer.output {
        let _ = output::line(&json);
    }
    Exit::Done
}

pub(super) fn status_line(wrapped: Option<&str>, console: &Console) -> Result<Exit> {
    if console.json {
        return Err(Error::invalid("a status line has no JSON form", "leave out --json"));
    }
    let input = read_input();
    let status = StatusLine::parse(&input);
    if let Err(error) = hooks::keep_figures(&status, console.app.context.vars()) {
        output::warn(&format!("cannot store the usage figures: {error}"));
    }
    let Some(wrapped) = wrapped else { return output::line(&status.text()) };
    let ended = Command::new("/bin/sh").args(["-c", wrapped]).stdin(Stdio::piped()).spawn().and_then(|mut child| {
        // It need not read its input.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(&input));
        child.wait()
    });
    Ok(Exit::done_if(ended.map_err(|error| Error::io("run the wrapped status line", &error))?.success()))
}

fn read_input() -> Vec<u8> {
    let mut input = Vec::new();
    let _ = io::stdin().take(LONGEST_INPUT).read_to_end(&mut input);
    input
}
