//! Which verbs, and which flags of a verb, stand together in the help.

/// A heading, and the names under it with spaces between them.
pub(super) type Group = (&'static str, &'static str);

/// The first is what a person needs first, and the last what nobody types.
pub(super) const VERBS: &[Group] = &[
    ("Start here", "start review agents tell status doctor"),
    ("Go on with a run, or end it", "launch wait abort prune"),
    ("Sessions and notes", "sessions checkpoint note ledger"),
    ("Tabs for any program", "open list send read expect health focus notify attach close resolve"),
    ("Set up", "install uninstall completions detect check"),
    ("Run by agents and hooks", "init ack confirm ready done validate close-current mcp hook statusline"),
];

const WORK: Group = ("The work", "task brief from-session back");
const BRIEF: Group = (
    "More for the brief",
    "title success completed state remaining decision artifact risk question verify note base do-not-redo",
);
const RECEIVERS: Group = ("Who takes over", "target model target-from into here drop resend");
const REVIEWS: Group = ("Roles and reviews", "assign rounds detach");
const SOURCE: Group = ("The source", "close-current delay current-session source-workspace source-surface");
const PLACE: Group = ("Where and how to start", "backend in-workspace split no-split cwd clean-env no-shell");
const WAITING: Group = ("Waiting", "no-wait timeout blocked-timeout");
const RUN: Group = ("The run", "dry-run handshake require-receipt new run-id force run-dir out-root");

/// The groups of a verb that has many flags. It need not have all that a group names.
pub(super) fn flags_of(verb: &str) -> &'static [Group] {
    match verb {
        "start" | "init" | "launch" => &[WORK, RECEIVERS, REVIEWS, BRIEF, SOURCE, PLACE, WAITING, RUN],
        "review" => &[("The review", "by model task base new cwd"), PLACE, WAITING],
        "note" => &[WORK, BRIEF, ("The note", "status tool model path cwd")],
        "open" => &[("The program", "cwd env shell log"), ("Its tab", "name keep-exited title"), PLACE],
        "wait" => &[
            ("For a run", "done result interval run-dir out-root"),
            ("For a running agent", "agent until"),
            ("For programs in tabs", "tab any"),
            ("For how long", "timeout blocked-timeout"),
        ],
        _ => &[],
    }
}
