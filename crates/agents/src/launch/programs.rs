//! Telling from a process which agent it is.

use handover_sys::process::Process;

use super::variables::setting;
use super::{Config, Target, Vars};

/// The programs of the built-in agents. These names mean an agent wherever they stand, while other profiles' names,
/// such as `demo`, may be ordinary words.
pub(super) const AGENTS: [&str; 6] = ["omx", "claude", "codex", "opencode", "gemini", "omp"];
/// Agents name their own process to their tool calls in these.
const PROCESS_VARIABLES: [&str; 2] = ["CLAUDE_PID", "OPENCODE_PID"];
/// Node.js renames its first thread from version 24 on.
const INTERPRETERS: [&str; 8] = ["node", "mainthread", "node-mainthread", "bun", "deno", "python", "ruby", "perl"];

/// Whether `process` runs one of the built-in agents.
pub fn is_agent(process: &Process) -> bool {
    programs_of(process).iter().any(|program| AGENTS.contains(&program.as_str()))
}

/// Whether the variables of a tool call say that `process` is its agent. They outlive it, so ask only of an ancestor.
pub fn names_as_agent(vars: &Vars, process: &Process) -> bool {
    PROCESS_VARIABLES.iter().any(|name| handover_sys::var(vars, name) == Some(&process.pid().to_string()))
}

/// Whether `process` is the server in which Codex runs the commands of all its tabs.
pub fn is_shared_daemon(process: &Process) -> bool {
    process.name.starts_with("codex") && process.arguments().iter().any(|word| word == "app-server")
}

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

impl Config {
    /// Whether `process` runs a built-in agent, or the program of a profile of the user's.
    pub fn is_any_agent(&self, process: &Process) -> bool {
        let running = programs_of(process);
        let is_run = |program: &str| running.iter().any(|running| running == file_name(program));
        AGENTS.into_iter().any(is_run)
            || self.profiles.values().filter_map(|profile| profile.command.first()).any(|program| is_run(program))
    }

    /// Whether `process` runs the program that `target` is started with.
    pub fn is_program_of(&self, target: &Target, process: &Process, vars: &Vars) -> bool {
        let own_line = setting(vars, target, "COMMAND").ok().flatten().map(|setting| setting.words).unwrap_or_default();
        let command = self.profiles.get(target.profile()).and_then(|profile| profile.command.first());
        let names =
            own_line.first().into_iter().chain(command).map(|program| file_name(program)).chain([target.profile()]);
        let running = programs_of(process);
        names.into_iter().any(|name| running.iter().any(|running| running == name))
    }
}

/// The names that a process goes by: its own, and that of the script which it interprets.
fn programs_of(process: &Process) -> Vec<String> {
    let words = process.arguments();
    let runs_script = process.is_shell()
        || is_interpreter(&process.name)
        || words.first().is_some_and(|first| first.ends_with("sh") || is_interpreter(file_name(first)));
    let script = words.get(1).filter(|_| runs_script);
    let named = words.first().into_iter().chain(script).map(|word| file_name(word).trim_end_matches(".js").to_owned());
    named.chain([process.name.clone()]).collect()
}

fn is_interpreter(name: &str) -> bool {
    INTERPRETERS.contains(&name.to_lowercase().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}

fn has_flag(word: &str, flag: char) -> bool {
    word.starts_with('-') && !word.starts_with("--") && word.contains(flag)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
