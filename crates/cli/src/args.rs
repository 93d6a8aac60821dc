//! The top of the command line, and the kinds of value that several verbs take.

use std::time::Duration;

use clap::{Parser, Subcommand};

use crate::{handover, manual, mcp, notes, sessions, tabs};

/// Hand work from one coding agent to another, in visible terminal tabs.
#[derive(Parser)]
#[command(name = "handover-display", bin_name = "handover-display", version, args_override_self = true, after_help = AFTER_HELP)]
pub(crate) struct Arguments {
    /// Print one JSON document, and errors as JSON on stderr
    #[arg(long, global = true, display_order = 900)]
    pub(crate) json: bool,
    #[command(subcommand)]
    pub(crate) verb: Verb,
}

const AFTER_HELP: &str = "\
Example:
  handover-display start --target demo --task \"Fix the importer\"

Exit codes:
  0  done
  1  refused, failed or incomplete
  2  usage
  3  handover complete, but the source could not be closed as asked
  4  artifact-only: the package is written, and nothing was launched
  5  a receiver is waiting on a person
130  interrupted by Ctrl-C";

// Large groups set `defer`, so that only the flags of the verb in use are built. A doc comment on a struct
// of flags would then replace its verb's summary, and `mut_arg` belongs on the struct, not on the verb.
// Parsed once, so the size of the largest verb costs nothing.
#[allow(clippy::large_enum_variant)]
#[derive(Subcommand)]
pub(crate) enum Verb {
    #[command(flatten)]
    Handover(handover::Verb),
    #[command(flatten)]
    Tabs(tabs::Verb),
    #[command(flatten)]
    Notes(notes::Verb),
    #[command(flatten)]
    Sessions(sessions::Verb),
    /// Serve handovers, notes and the ledger to an MCP client, on stdin and stdout
    #[command(after_help = "Example:\n  claude mcp add handover-display -- handover-display mcp --allow-tabs")]
    Mcp(mcp::Flags),
    /// Print a shell's completion script, or the man page
    #[command(
        after_help = "Examples:\n  eval \"$(handover-display completions bash)\"\n  handover-display completions man > handover-display.1"
    )]
    Completions(manual::Flags),
}

/// Reads a number of seconds, which may have a fraction.
pub(crate) fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "expected a number of seconds, such as 30 or 0.5".to_owned())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::Arguments;

    #[test]
    fn building_a_verbs_flags_keeps_its_summary() {
        let (deferred, mut built) = (Arguments::command(), Arguments::command());
        built.build();
        for verb in deferred.get_subcommands() {
            let name = verb.get_name();
            assert_eq!(built.find_subcommand(name).unwrap().get_about(), verb.get_about(), "{name}");
        }
    }
}
