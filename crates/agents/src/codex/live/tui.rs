//! Telling the Codex that a person sees from the other processes of the same program.

use std::time::SystemTime;

use handover_sys::is_among;
use handover_sys::process::Process;

use crate::programs::file_name;

pub(super) const NAME: &str = "codex";

/// The commands that show no thread, and the first words of its helpers.
const OTHER_COMMANDS: &str = "a app app-server apply archive cloud completion debug delete doctor e exec exec-server \
    execpolicy features help login logout mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue remote-control \
    responses-api-proxy review sandbox stdio-to-uds unarchive update -h --help -V --version";
const SHOWING_COMMANDS: &str = "agents fork resume";
const FLAGS_WITH_VALUES: &str = "-a --ask-for-approval --add-dir -c --config -C --cd --disable --enable --env -i \
    --image --local-provider -m --model -p --profile --remote --remote-auth-token-env -s --sandbox";

/// An interactive Codex.
pub(super) struct Tui {
    pub(super) process: Process,
    pub(super) started: Option<SystemTime>,
    pub(super) launch: Launch,
}

/// What its command line says.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Launch {
    pub(super) has_prompt: bool,
    pub(super) shuns_daemon: bool,
}

/// A release's program is named after its platform, until its user renames it.
pub(super) fn is_program(name: &str) -> bool {
    name == "codex" || name.starts_with("codex-x86_64-") || name.starts_with("codex-aarch64-")
}

impl Tui {
    pub(super) fn of(process: &Process) -> Option<Self> {
        let words = process.tty.map(|_| process.arguments())?;
        // Until its `exec`, each child looks like Codex itself.
        let is_fork = || Process::of(process.parent).is_some_and(|parent| parent.arguments() == words);
        // Its program is run to carry a message, so it must not be another user's.
        let launch = Launch::of(&words).filter(|_| process.is_own() && !is_fork())?;
        let started = process.age().and_then(|age| SystemTime::now().checked_sub(age));
        Some(Self { process: process.clone(), started, launch })
    }
}

impl Launch {
    /// `None` if it is not interactive. A script's first word is its interpreter.
    fn of(words: &[String]) -> Option<Self> {
        let (_, rest) = words.split_first().filter(|(program, _)| is_program(file_name(program)))?;
        let (mut launch, mut has_operand, mut rest) = (Self::default(), false, rest.iter());
        while let Some(word) = rest.next() {
            match word.as_str() {
                "--" => launch.has_prompt |= rest.by_ref().count() > 0 && !has_operand,
                "--no-daemon" => launch.shuns_daemon = true,
                _ if is_among(FLAGS_WITH_VALUES, word) => drop(rest.next()),
                _ if has_operand => {}
                _ if is_among(OTHER_COMMANDS, word) || word.starts_with("--codex-") => return None,
                _ if word.starts_with('-') => {}
                _ => (has_operand, launch.has_prompt) = (true, !is_among(SHOWING_COMMANDS, word)),
            }
        }
        Some(launch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(line: &str) -> Option<(bool, bool)> {
        Launch::of(&shlex::split(line).unwrap()).map(|launch| (launch.has_prompt, launch.shuns_daemon))
    }

    #[test]
    fn only_a_command_line_that_shows_a_thread_counts() {
        assert_eq!(launch("/opt/bin/codex"), Some((false, false)));
        assert_eq!(launch("codex-aarch64-apple-darwin 'review this'"), Some((true, false)));
        assert_eq!(launch("codex --no-daemon -p review -- exec"), Some((true, true)));
        assert_eq!(launch("codex resume review --no-daemon"), Some((false, true)));
        for other in [
            "codex exec hello",
            "codex -c a=b --search app-server --listen unix://",
            "codex queue --thread x",
            "codex --codex-run-as-apply-patch x",
            "codex-linux-sandbox -- ls",
            "node /opt/bin/codex",
            "/bin/sh /opt/bin/codex",
            "",
        ] {
            assert_eq!(launch(other), None, "{other}");
        }
    }
}
