//! `ledger send`, `ledger list` and `ledger feedback`, with Mubit's command line.

use clap::{Args, Command};
use handover_display_core::Result;
use handover_ledger::{Refusal, State};
use serde::Serialize;

use crate::ops::ledger::{self, Feedback, List, Message, Place};
use crate::verbs::console::Console;
use crate::verbs::output::{self, Exit};

// Values are checked by the ledger and not here, because a bad one is a reply with a `state`.
#[derive(Args)]
pub(crate) struct LedgerArgs {
    /// send, list (ls) or feedback (answer), then the text or the handoff's id
    #[arg(value_name = "VERB", allow_hyphen_values = true)]
    words: Vec<String>,
    /// send: the recipient; list: only handoffs for this agent
    #[arg(long, value_name = "AGENT")]
    to: Option<String>,
    /// send: review, continue, approve or execute [default: continue]; list: only those
    #[arg(long)]
    action: Option<String>,
    /// send: your own id for the task; list: only its handoffs
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// list: only handoffs that have no feedback
    #[arg(long)]
    open: bool,
    /// feedback: approve, request_changes, block or acknowledge
    #[arg(long)]
    verdict: Option<String>,
    /// feedback: the reasons for the verdict
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    comments: Option<String>,
    /// The run [default: the project's current one]
    #[arg(long, value_name = "ID")]
    run: Option<String>,
    /// Who is speaking [default: the agent that runs this, else user]; list: only handoffs from this agent
    #[arg(long, value_name = "AGENT")]
    from: Option<String>,
    /// The folder that holds `ledger` [default: the project's .omx]
    #[arg(long, value_name = "D")]
    data_dir: Option<String>,
    #[arg(skip)]
    json: bool,
    #[arg(skip)]
    help: bool,
}

impl LedgerArgs {
    /// Takes the known flags out of `words`. An unknown flag is text, which clap can only allow by
    /// leaving us everything from the verb on. Returns the first mistake, if there is one.
    fn take_flags_from_words(&mut self) -> Option<String> {
        let mut mistakes = Vec::new();
        let mut words = std::mem::take(&mut self.words).into_iter();
        while let Some(word) = words.next() {
            let (name, attached) = word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value)));
            if let Some(slot) = self.value_of(name) {
                match attached.map(str::to_owned).or_else(|| words.next()) {
                    None => {
                        mistakes.push(format!("{name} has no value. Give one, or put `--` before it if it is text."))
                    }
                    Some(value) if slot.as_ref().is_some_and(|earlier| *earlier != value) => {
                        mistakes.push(format!("{name} is given twice. Give it once, or put `--` before the text."));
                    }
                    value => *slot = value,
                }
                continue;
            }
            match word.as_str() {
                "--open" => self.open = true,
                "--json" => self.json = true,
                "--help" | "-h" => self.help = true,
                "--" => self.words.extend(&mut words),
                _ => self.words.push(word),
            }
        }
        mistakes.into_iter().next()
    }

    /// Why a flag that was given does not go with `verb`, if one does not.
    fn stray_flag(&self, verb: &str) -> Option<String> {
        let flags = [
            ("--to", self.to.is_some(), "send and list"),
            ("--action", self.action.is_some(), "send and list"),
            ("--task", self.task.is_some(), "send and list"),
            ("--open", self.open, "list"),
            ("--verdict", self.verdict.is_some(), "feedback"),
            ("--comments", self.comments.is_some(), "feedback"),
        ];
        let (flag, _, verbs) = flags.into_iter().find(|(_, is_given, verbs)| *is_given && !verbs.contains(verb))?;
        Some(format!("{flag} is for {verbs}, and not for {verb}. Leave it out, or put `--` before it if it is text."))
    }

    fn value_of(&mut self, flag: &str) -> Option<&mut Option<String>> {
        Some(match flag {
            "--to" => &mut self.to,
            "--action" => &mut self.action,
            "--task" => &mut self.task,
            "--verdict" => &mut self.verdict,
            "--comments" => &mut self.comments,
            "--run" => &mut self.run,
            "--from" => &mut self.from,
            "--data-dir" => &mut self.data_dir,
            _ => return None,
        })
    }
}

pub(super) fn run(mut args: LedgerArgs, console: &Console, whole: fn() -> Command) -> Result<Exit> {
    let mistake = args.take_flags_from_words();
    if args.help
        && let Err(help) = whole().try_get_matches_from(["handover-display", "ledger", "--help"])
    {
        return Ok(output::usage(&help, &[]));
    }
    let (app, as_json) = (&console.app, console.json || args.json);
    let (word, rest) = args.words.split_first().map_or(("list", &[][..]), |(word, rest)| (word.as_str(), rest));
    let known = match word.to_lowercase().as_str() {
        "send" => Some("send"),
        "feedback" | "answer" => Some("feedback"),
        "list" | "ls" => Some("list"),
        _ => None,
    };
    let verb = known.unwrap_or("list");
    let stray_text = (verb == "list" && !rest.is_empty()).then(|| match known {
        Some(_) => format!("list takes no text, and {:?} is none of its flags. `ledger --help` shows them.", rest[0]),
        None => format!("{word:?} is not a verb, so nothing was recorded. Use send, list or feedback."),
    });
    if let Some(mistake) = mistake.or(stray_text).or_else(|| args.stray_flag(verb)) {
        return reply::<()>(&Err(State::InvalidRequest.error(mistake)), as_json, |()| "");
    }

    let place = Place { run: args.run.unwrap_or_default(), data_dir: args.data_dir.map(Into::into) };
    let [to, action, task, verdict] = [args.to, args.action, args.task, args.verdict].map(Option::unwrap_or_default);
    let from = args.from;
    match verb {
        "send" => {
            let message = Message { to, text: rest.join(" "), action, task, from, place };
            reply(&ledger::send(app, message), as_json, |sent| &sent.detail)
        }
        "feedback" => {
            // Comments that were not quoted go on in the words after the id.
            let comments: Vec<_> = args.comments.iter().chain(rest.iter().skip(1)).map(String::as_str).collect();
            let (id, comments) = (rest.first().cloned().unwrap_or_default(), comments.join(" "));
            let feedback = Feedback { id, verdict, comments, from, place };
            reply(&ledger::feedback(app, feedback), as_json, |answered| &answered.detail)
        }
        _ => {
            if known.is_none() {
                output::warn(&format!("{word:?} is not send, list or feedback, so this only lists"));
            }
            let list = List { open: args.open, to, from: from.unwrap_or_default(), action, task, place };
            reply(&ledger::list(app, list), as_json, |listed| &listed.detail)
        }
    }
}

/// Failures too go to stdout, as Mubit's do.
fn reply<T: Serialize>(result: &Result<T>, as_json: bool, detail: fn(&T) -> &str) -> Result<Exit> {
    match (result, as_json) {
        (Ok(done), true) => output::json_line(done),
        (Err(error), true) => output::json_line(&Refusal::of(error)),
        (Ok(done), false) => output::line(&output::printable(detail(done))),
        (Err(error), false) => output::line(&output::printable(&Refusal::of(error).detail)),
    }?;
    Ok(Exit::done_if(result.is_ok()))
}
