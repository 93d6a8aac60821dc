//! The `demo` receiver. Like an agent, it knows only its prompt: it opens the brief, and answers by
//! running the prompt's commands.

use std::io::{self, IsTerminal};
use std::process::Command;

use handover_display_core::{Error, Result};
use handover_run::{Answer, Prompt};
use handover_sys::files::failed;

use crate::verbs::output::{self, Exit, printable};

pub(super) fn receive(prompt: &str) -> Result<Exit> {
    let prompt = Prompt::read(prompt).ok_or_else(|| {
        Error::invalid("the prompt holds no command to answer with", "start this receiver with `start --target demo`")
    })?;
    let path = &prompt.brief;
    let brief = std::fs::read_to_string(path).map_err(failed("read", path))?;
    let (task, step) = (first_line_under(&brief, "## Task"), first_line_under(&brief, "## Remaining / next steps"));
    let read = format!("This is the demo receiver. It has read {}", path.display());
    output::line(&printable(&format!("{read}\n\nTask: {task}\nFirst step: {step}\n")))?;

    let mut answer = Answer::new("demo", format!("The task is: {task}"), format!("The first step is: {step}"));
    answer.receipt = brief.lines().last().and_then(|line| line.strip_prefix("Receipt: ")).map(str::to_owned);
    for (program, args) in prompt.commands(&answer).iter().filter_map(|words| words.split_first()) {
        if !Command::new(program).args(args).status().map_err(failed("run", program.as_ref()))?.success() {
            return Ok(Exit::Failed);
        }
    }
    if let Some(result) = &prompt.result {
        let text = format!("The demo receiver read the brief and did no work. The task is: {task}\n");
        std::fs::write(result, text).map_err(failed("write", result))?;
    }

    // A source is only closed while its receivers run.
    if io::stdin().is_terminal() {
        output::line("\nA real agent would start work now. Ctrl-D ends the demo.")?;
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
    }
    Ok(Exit::Done)
}

fn first_line_under(brief: &str, heading: &str) -> String {
    let line = brief.lines().skip_while(|line| *line != heading).skip(1).find(|line| !line.trim().is_empty());
    line.unwrap_or_default().trim_start_matches("- ").chars().take(200).collect()
}
