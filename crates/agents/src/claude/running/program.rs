//! Telling from its process alone whether Claude Code is about to show a session.

use handover_sys::is_among;
use handover_sys::process::Process;

use crate::programs::{file_name, is_shell_script};

const OTHER_COMMANDS: &str = "accept-program agents attach auth auto-mode config daemon doctor gateway import install \
    kill logs mcp plugin plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade";
const HEADLESS_FLAGS: &str = "-p --print -h --help -v --version --bg --background --desktop --chrome-native-host";

/// Its installer names the file after the version, which is the name that macOS gives the process.
pub(super) fn has_its_name(name: &str) -> bool {
    let is_version = || name.split('.').map(|part| part.parse::<u32>().is_ok()).eq([true; 3]);
    matches!(name, "claude" | "claude.exe") || is_version()
}

pub(super) fn opens_a_session(process: &Process) -> bool {
    // It runs its own file as a search tool, and for other work.
    let is_helper = || Process::of(process.parent).is_some_and(|it| has_its_name(&it.name) && !is_shell_script(&it));
    // With its output in a pipe or a file, it acts as with `--print`. Only Linux shows that.
    let output = || std::fs::read_link(format!("/proc/{}/fd/1", process.pid()));
    process.tty.is_some()
        && asks_for_a_session(&process.arguments())
        && output().ok().is_none_or(|path| path.starts_with("/dev") && !path.ends_with("null"))
        && !is_helper()
}

fn asks_for_a_session(words: &[String]) -> bool {
    let Some((program, arguments)) = words.split_first() else { return false };
    let mut before_prompt = arguments.iter().take_while(|word| *word != "--");
    let command = before_prompt.clone().find(|word| !(word.starts_with("--") && word.contains('=')));
    has_its_name(file_name(program))
        && command.is_none_or(|word| !is_among(OTHER_COMMANDS, word))
        && !before_prompt.any(|word| is_among(HEADLESS_FLAGS, word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_some_command_lines_show_a_session() {
        let asks = |line: &str| asks_for_a_session(&line.split(' ').map(str::to_owned).collect::<Vec<_>>());
        for line in ["claude", "/a/versions/2.1.358 -c", "claude --name doctor", "claude -- -p", "claude -- mcp"] {
            assert!(asks(line), "{line}");
        }
        for line in ["claude -p hi", "claude hi --print", "claude --settings=a mcp serve", "/bin/sh /a/claude", "rg x"]
        {
            assert!(!asks(line), "{line}");
        }
    }
}
