//! The `demo` receiver. Like an agent, it knows only its prompt: it opens the brief, and answers by
//! running the prompt's commands.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::Command;

use handover_display_core::{Error, Result};
use handover_run::internal::{NEXT_ACTION_PLACEHOLDER, RECEIPT_PLACEHOLDER, SUMMARY_PLACEHOLDER};

use crate::output::{self, Exit, printable};

pub(super) fn receive(prompt: &str) -> Result<Exit> {
    let is_answer = |words: &Vec<String>| words.get(2).is_some_and(|flag| flag == "--run-dir");
    let commands: Vec<_> = prompt.lines().filter_map(shlex::split).filter(is_answer).collect();
    let run_dir = commands.first().and_then(|words| words.get(3)).ok_or_else(|| {
        Error::invalid("the prompt holds no command to answer with", "start this receiver with `start --target demo`")
    })?;
    let path = Path::new(run_dir).join("handoff.md");
    let brief =
        std::fs::read_to_string(&path).map_err(|error| Error::io(format_args!("read {}", path.display()), &error))?;
    let (task, step) = (first_line_under(&brief, "## Task"), first_line_under(&brief, "## Remaining / next steps"));
    output::line(&printable(&format!(
        "This is the demo receiver. It has read {}\n\nTask: {task}\nFirst step: {step}\n",
        path.display()
    )))?;

    let receipt = brief.lines().last().and_then(|line| line.strip_prefix("Receipt: ")).unwrap_or_default();
    let fill = |word: &String| match word.as_str() {
        RECEIPT_PLACEHOLDER => receipt.to_owned(),
        SUMMARY_PLACEHOLDER => format!("The task is: {task}"),
        NEXT_ACTION_PLACEHOLDER => format!("The first step is: {step}"),
        _ => word.clone(),
    };
    for (program, args) in commands.iter().filter_map(|words| words.split_first()) {
        let status = Command::new(program)
            .args(args.iter().map(fill))
            .status()
            .map_err(|error| Error::io(format_args!("run {program}"), &error))?;
        if !status.success() {
            return Ok(Exit::Failed);
        }
    }
    if let Some(result) =
        prompt.lines().map(Path::new).find(|line| line.starts_with(run_dir) && line.ends_with("result.md"))
    {
        let text = format!("The demo receiver read the brief and did no work. The task is: {task}\n");
        std::fs::write(result, text).map_err(|error| Error::io(format_args!("write {}", result.display()), &error))?;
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
