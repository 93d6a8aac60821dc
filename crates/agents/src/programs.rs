//! Telling which program a process or a command runs.

use std::path::Path;

use handover_sys::process::{Process, is_shell_name};

/// Node.js renames its first thread from version 24 on.
const INTERPRETERS: [&str; 8] = ["node", "mainthread", "node-mainthread", "bun", "deno", "python", "ruby", "perl"];

/// Whether `process` is a shell or an interpreter that takes its commands from the terminal.
pub fn reads_commands(process: &Process) -> bool {
    let is_script = |word: &String| !word.starts_with(['-', '+']) || word == "--command" || has_flag(word, 'c');
    // The operand of these is no script.
    let takes_operand = |word: &String| ["--rcfile", "--init-file", "-o", "+o", "-O", "-C"].contains(&word.as_str());
    let has_script = |words: &[String]| words.windows(2).any(|pair| is_script(&pair[1]) && !takes_operand(&pair[0]));
    (process.is_shell() || is_interpreter(&process.name)) && {
        let words = process.arguments();
        // An agent on Node.js may have put its own name in place of its command line.
        let is_unchanged = words.first().is_some_and(|first| process.is_shell() || is_interpreter(file_name(first)));
        is_unchanged && !has_script(&words)
    }
}

/// Whether `process` is a shell that runs a line, and no script: the wrapping of a program, and never an agent.
pub fn runs_a_line(process: &Process) -> bool {
    process.is_shell()
        && process.arguments().iter().skip(1).take_while(|word| word.starts_with('-')).any(|word| has_flag(word, 'c'))
}

/// Whether `process` is one of these programs, or interprets it. A program may be given with the end of its path.
pub(crate) fn runs(process: &Process, programs: &[&str]) -> bool {
    let is_it = |path: &str| programs.iter().any(|program| Path::new(path).ends_with(program));
    let is_named = |word: &String| is_it(word) || is_it(word.trim_end_matches(".js"));
    let interprets = |first: &String| is_shell_name(file_name(first)) || is_interpreter(file_name(first));
    is_named(&process.name) || {
        let words = process.arguments();
        words.iter().take(if words.first().is_some_and(interprets) { 2 } else { 1 }).any(is_named)
    }
}

/// Whether a shell runs `process`. Linux gives a script's process the script's own name.
pub fn is_shell_script(process: &Process) -> bool {
    process.arguments().first().is_some_and(|first| is_shell_name(file_name(first)))
}

fn is_interpreter(name: &str) -> bool {
    INTERPRETERS.contains(&name.to_lowercase().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

fn has_flag(word: &str, flag: char) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains(flag)
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether one of a command's words is `program`.
pub(crate) fn starts(words: &[String], program: &str) -> bool {
    words.iter().any(|word| file_name(word) == program)
}

/// Whether a command has `wanted` as a flag or as a flag's value.
pub(crate) fn has_word(words: &[String], wanted: &str) -> bool {
    words.iter().flat_map(|word| word.split([' ', '=', '"'])).any(|part| part == wanted)
}
