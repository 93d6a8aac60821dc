//! `ledger send`, `ledger list` and `ledger feedback`, with Mubit's command line.

use std::path::Path;

use clap::{Args, Parser};
use handover_display_core::Result;
use handover_ledger::{Error, Filter, Ledger, NewFeedback, NewHandoff};
use serde::Serialize;

use super::calling_agent;
use crate::app::App;
use crate::args::Arguments;
use crate::output::{self, Exit};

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

pub(super) fn run(mut args: LedgerArgs, app: &App) -> Result<Exit> {
    let mistake = args.take_flags_from_words();
    if args.help
        && let Err(help) = Arguments::try_parse_from(["handover-display", "ledger", "--help"])
    {
        return Ok(output::usage(&help, &[]));
    }
    let as_json = app.json || args.json;
    let ledger = match &args.data_dir {
        Some(folder) => Ledger::in_data_dir(&app.context.cwd().join(Path::new(folder))),
        None => Ledger::in_project(app.context.cwd(), app.context.vars()),
    };
    let ledger = ledger.with_run(or_empty(&args.run));
    let sender = || speaker(app, args.from.as_deref());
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
        return reply::<()>(&Err(Error::invalid_request(mistake)), as_json, |()| "");
    }

    match verb {
        "send" => {
            let handoff = NewHandoff::new(sender(), or_empty(&args.to), &rest.join(" "));
            let sent = ledger.send(&handoff.action(or_empty(&args.action)).task(or_empty(&args.task)));
            reply(&sent, as_json, |sent| &sent.detail)
        }
        "feedback" => {
            // Comments that were not quoted go on in the words after the id.
            let comments: Vec<_> = args.comments.iter().chain(rest.iter().skip(1)).map(String::as_str).collect();
            let feedback = NewFeedback::new(sender(), rest.first().map_or("", String::as_str), or_empty(&args.verdict));
            reply(&ledger.feedback(&feedback.comments(&comments.join(" "))), as_json, |answered| &answered.detail)
        }
        _ => {
            if known.is_none() {
                output::warn(&format!("{word:?} is not send, list or feedback, so this only lists"));
            }
            let [to, from, action, task] = [args.to, args.from, args.action, args.task].map(Option::unwrap_or_default);
            let listed = ledger.list_matching(&Filter { open: args.open, to, from, action, task });
            reply(&listed, as_json, |listed| &listed.detail)
        }
    }
}

/// Whoever was named, else the agent that runs this, else the user.
pub(crate) fn speaker<'a>(app: &App, named: Option<&'a str>) -> &'a str {
    named.filter(|name| !name.trim().is_empty()).or_else(|| calling_agent(app)).unwrap_or("user")
}

fn or_empty(flag: &Option<String>) -> &str {
    flag.as_deref().unwrap_or_default()
}

/// Failures too go to stdout, as Mubit's do.
fn reply<T: Serialize>(result: &handover_ledger::Result<T>, as_json: bool, detail: fn(&T) -> &str) -> Result<Exit> {
    match (result, as_json) {
        (Ok(done), true) => output::json_line(done),
        (Err(error), true) => output::json_line(error),
        (Ok(done), false) => output::line(&output::printable(detail(done))),
        (Err(error), false) => output::line(&output::printable(&error.detail)),
    }?;
    Ok(Exit::done_if(result.is_ok()))
}
