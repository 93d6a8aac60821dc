//! `ledger send`, `ledger list` and `ledger feedback`, with Mubit's command line.

use std::path::Path;

use clap::{Args, Parser};
use handover_display_core::Result;
use handover_ledger::{Ledger, NewFeedback, NewHandoff};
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
    /// send: the recipient
    #[arg(long, value_name = "AGENT")]
    to: Option<String>,
    /// send: review, continue, approve or execute [default: continue]
    #[arg(long)]
    action: Option<String>,
    /// send: your own id for the task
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
    /// Who is speaking [default: the agent that runs this, else user]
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
    /// leaving us everything from the verb on.
    fn take_flags_from_words(&mut self) {
        let mut words = std::mem::take(&mut self.words).into_iter();
        while let Some(word) = words.next() {
            let (name, attached) = word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value)));
            if let Some(slot) = self.value_of(name) {
                *slot = attached.map(str::to_owned).or_else(|| words.next());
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
    args.take_flags_from_words();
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
    let (verb, rest) = args.words.split_first().map_or(("list", &[][..]), |(verb, rest)| (verb.as_str(), rest));

    match verb.to_lowercase().as_str() {
        "send" => {
            let handoff = NewHandoff::new(sender(), or_empty(&args.to), &rest.join(" "));
            let sent = ledger.send(&handoff.action(or_empty(&args.action)).task(or_empty(&args.task)));
            reply(&sent, as_json, |sent| &sent.detail)
        }
        "feedback" | "answer" => {
            if rest.len() > 1 {
                output::warn("the words after the handoff's id are not recorded; --comments takes a text");
            }
            let feedback = NewFeedback::new(sender(), rest.first().map_or("", String::as_str), or_empty(&args.verdict));
            reply(&ledger.feedback(&feedback.comments(or_empty(&args.comments))), as_json, |answered| &answered.detail)
        }
        verb => {
            if !matches!(verb, "list" | "ls") {
                output::warn(&format!("{verb:?} is not send, list or feedback, so this only lists"));
            }
            reply(&if args.open { ledger.list_open() } else { ledger.list() }, as_json, |listed| &listed.detail)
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
        (Ok(done), false) => output::line(detail(done)),
        (Err(error), false) => output::line(&output::printable(&error.detail)),
    }?;
    Ok(Exit::done_if(result.is_ok()))
}
