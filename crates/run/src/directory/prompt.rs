//! The first prompt of a receiver.
//!
//! It never holds the task, so no text of the user's can start it with `-`, `!` or `/`. Its commands
//! are bare and name the helper by its absolute path, so that narrow allow rules cover them.

use std::path::{Path, PathBuf};

use handover_brief::handed::{PROMPT_OPENING, answer_commands};
use handover_brief::markdown::one_line;
use handover_sys::shell::join;

use super::{Answer, Handshake, Role, Run, how_to_finish};

const RECEIPT_PLACEHOLDER: &str = "<receipt code>";
const SUMMARY_PLACEHOLDER: &str = "<the task and where it stands>";
const NEXT_ACTION_PLACEHOLDER: &str = "<your first step>";
const ON_REVIEW: &str = "Your work is reviewed once you say that you are done. From then on change no file, and end your \
    turn: a message will bring any findings.";

/// What a first prompt asks, for a receiver that is a program and not a model.
#[derive(Debug, Clone)]
pub struct Prompt {
    /// The brief, whose last line is `Receipt: <code>`.
    pub brief: PathBuf,
    /// Where to write the answer, if the target has a role.
    pub result: Option<PathBuf>,
    commands: Vec<Vec<String>>,
}

impl Prompt {
    /// `None` if `text` is no prompt of ours.
    pub fn read(text: &str) -> Option<Self> {
        let commands = answer_commands(text);
        let run_dir = Path::new(commands.first()?.get(3)?);
        let result = text.lines().map(Path::new).find(|line| line.starts_with(run_dir) && line.ends_with("result.md"));
        Some(Self { brief: run_dir.join("handoff.md"), result: result.map(Path::to_owned), commands })
    }

    /// The commands that give `answer`'s receipt and texts, each as a program and its arguments. Run them in order.
    pub fn commands(&self, answer: &Answer) -> Vec<Vec<String>> {
        let fill = |word: &String| match word.as_str() {
            RECEIPT_PLACEHOLDER => answer.receipt.clone().unwrap_or_default(),
            SUMMARY_PLACEHOLDER => answer.summary.clone(),
            NEXT_ACTION_PLACEHOLDER => answer.next_action.clone(),
            _ => word.clone(),
        };
        self.commands.iter().map(|words| words.iter().map(fill).collect()).collect()
    }
}

pub(crate) fn prompt(run: &Run, target: &str, helper: &str) -> String {
    let (dir, offer) = (run.dir.to_string_lossy(), run.offer.short_id());
    let command = |verb, rest: &[&str]| {
        join([helper, verb, "--run-dir", &dir, "--target", target, "--offer", &offer].iter().chain(rest))
    };
    // A run that `handover.py` made has no receipt.
    let has_receipt = !run.offer.receipt_sha256.is_empty();
    let texts =
        ["--receipt", RECEIPT_PLACEHOLDER, "--summary", SUMMARY_PLACEHOLDER, "--next-action", NEXT_ACTION_PLACEHOLDER];
    let texts = if has_receipt { &texts[..] } else { &texts[2..] };
    let answer = match run.offer.handshake {
        Handshake::Fast => command("ready", texts),
        Handshake::Verified => format!(
            "{}\nThen run this, and wait until it ends. It returns once the source has confirmed; if it is cut off first, run it again:\n{}",
            command("ack", texts),
            command("ready", &["--wait"])
        ),
    };
    let next = match waits_to_be_asked(run, target) {
        true => {
            "end your turn. Do not start yet, and do not poll: a message will tell you when, and on what.".to_owned()
        }
        false => format!(
            "carry on with the brief's first remaining step without waiting to be told. If the work is long, leave \
             progress files in {}.",
            run.target_dir(target).display()
        ),
    };
    format!(
        "{PROMPT_OPENING}, as the handover target \"{target}\".\n\
         1. Read the whole brief{}:\n{}\n\
         2. Answer by running this command by itself, with nothing before or after it. Replace each <...> with one line of plain text that has no quote marks:\n{answer}\n\
         3. If a command is refused, do what its message says, and do not start the work. Once you have answered, {next}{}",
        if has_receipt { ", whose last line holds the receipt code" } else { "" },
        run.brief_path().display(),
        role(run, target, helper),
    )
}

/// In a review, a first prompt starts only the first round's executors. Every other part is given by a message.
pub(crate) fn waits_to_be_asked(run: &Run, target: &str) -> bool {
    let has_worked = |role| role == Role::Executor && run.done_in(target, 1).is_some();
    run.offer.review.is_some() && run.role_of(target).is_some_and(|role| role.judges() || has_worked(role))
}

/// This target's role and bounds, and no other's.
fn role(run: &Run, target: &str, helper: &str) -> String {
    let offered = run.offer.targets.iter().find(|offered| offered.name == target);
    let Some((role, scope)) = offered.and_then(|offered| Some((offered.role?, &offered.scope))) else {
        return String::new();
    };
    let scope =
        scope.as_ref().map(|scope| format!(" Keep to this scope: {}", one_line(&scope.replace(char::is_control, " "))));
    let finishing = || how_to_finish(run, target, 1, helper);
    let ending = match role {
        _ if waits_to_be_asked(run, target) => String::new(),
        Role::Executor if run.offer.review.is_some() => format!("\n{ON_REVIEW}\n{}", finishing()),
        _ => format!("\n{}", finishing()),
    };
    let (bounds, scope) = (role.bounds(), scope.unwrap_or_default());
    // As the prompt's last words, the bounds would read as an order to begin.
    let when = if waits_to_be_asked(run, target) { " Once that message has come:" } else { "" };
    format!("\nYour role is {role}, and it bounds what you do with the brief.{when} {bounds}{scope}{ending}")
}
