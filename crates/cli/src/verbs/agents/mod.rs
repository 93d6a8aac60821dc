//! The verbs for running agents.

mod table;
mod watch;

use std::time::SystemTime;

use clap::Subcommand;
use handover_display_core::{Result, random_token, shell};
use handover_roster::{Delivery, MAX_MESSAGE_BYTES, State, Told, Waited};
use handover_sys::text::printable_line;
use table::{Table, nobody};

use super::console::Console;
use super::input::read_text;
use super::output::{self, Exit, example, printable};
use crate::ops::agents::{self, Tell, WaitFor, Whose};

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Verb {
    /// Show the running agents and their states, with those who need you first
    #[command(after_help = example(&["agents", "agents --all --watch --notify", "agents --watch --on-limit codex,claude"]))]
    Agents {
        #[command(flatten)]
        whose: Whose,
        /// Keep showing them: as a live table, or when piped as a line for each change
        #[arg(long)]
        watch: bool,
        /// Tell you when one comes to need a person, or finishes
        #[arg(long, requires = "watch")]
        notify: bool,
        /// When one of this repository's meets its usage limit, hand its session to the first T that is of another kind
        /// and not limited; the T `wait` has the same session go on after the reset
        #[arg(long, value_name = "T[,T…]", requires = "watch")]
        on_limit: Vec<String>,
    },
    /// Give a running agent a message through its own channel, without typing
    #[command(
        override_usage = "handover-display tell [OPTIONS] <AGENT> (--file <F> | [--] <TEXT>)",
        after_help = example(&["tell codex --wait 'Are the tests green?'", "tell reviewer --id round-2 --file findings.md"])
    )]
    Tell(Tell),
}

pub(super) fn run(verb: Verb, console: &Console) -> Result<Exit> {
    match verb {
        Verb::Agents { whose, watch: true, notify, on_limit } => {
            console.block_on(watch::run(console, whose.scope(), notify, &on_limit))
        }
        Verb::Agents { whose, .. } => console.block_on(async {
            let listed = agents::list(&console.app, &whose).await?;
            console.print(&listed, || match listed.agents.as_slice() {
                [] => nobody(whose.scope()).to_owned(),
                agents => Table::for_stdout(&console.app.context).lines(agents, SystemTime::now()).join("\n"),
            })
        }),
        Verb::Tell(mut input) => {
            // The input is read before the runtime takes over Ctrl-C, as stdin may block.
            let from_file = input.file.as_deref().map(|file| read_text(file, MAX_MESSAGE_BYTES)).transpose()?;
            input.text = from_file.or(input.text);
            let id = input.id.insert(input.id.clone().map_or_else(random_token, Ok)?);
            let again =
                format!("The message may still run. The same call with --id {} sends nothing twice.", shell::quote(id));
            console.progress.if_interrupted(again);
            console.block_on(async { show_told(console, &agents::tell(&console.app, input).await?) })
        }
    }
}

fn show_told(console: &Console, told: &Told) -> Result<Exit> {
    console.progress.finish();
    if console.json {
        output::json(told)?;
    }
    if let Some(setback) = &told.setback {
        output::fail(&setback.error, console.json);
        return Ok(if setback.is_blocked { Exit::Blocked } else { Exit::Failed });
    }
    match told.state.filter(|_| told.delivery == Some(Delivery::Queued)) {
        Some(State::Waiting) => output::warn(&format!("{} waits on a person, and the message on that", told.agent)),
        Some(State::Limited) => output::warn(&format!("{} is at its usage limit, so it may not answer", told.agent)),
        _ => {}
    }
    match (&told.reply, told.delivery) {
        _ if console.json => Ok(Exit::Done),
        (Some(reply), _) => output::line(printable(&reply.replace("\r\n", "\n")).trim_end()),
        (None, delivery) => {
            let delivery = delivery.map(|delivery| delivery.to_string()).unwrap_or_default();
            output::line(&printable_line(&format!("{delivery}: {} has the message {}", told.agent, told.id)))
        }
    }
}

/// `wait --agent`.
pub(super) async fn wait(console: &Console, input: WaitFor) -> Result<Exit> {
    let (agent, waited, error) = agents::wait(&console.app, input).await?;
    console.print(&agent, || format!("{} is {}", agent.name, agent.condition()))?;
    Ok(match error.map(|error| output::fail(&error, console.json)) {
        Some(_) if waited == Waited::Blocked => Exit::Blocked,
        failed => failed.unwrap_or(Exit::Done),
    })
}
