//! The `demo` receiver. Like an agent, it knows only its prompt: it opens the brief, and answers by
//! running the prompt's commands. Then it answers messages.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::Command;

use handover_agents::demo::Desk;
use handover_brief::handed::MAX_RUN_FILE_BYTES;
use handover_display_core::{Error, Result};
use handover_run::{Answer, Finish, Part, Prompt, Verdict};
use handover_sys::files::failed;
use handover_sys::text;

use crate::ops::App;
use crate::verbs::output::{self, Exit, printable};

pub(super) fn receive(prompt: &str, app: &App) -> Result<Exit> {
    // Without a terminal it ends at once. Without a state directory it only takes no messages.
    let is_staying = io::stdin().is_terminal();
    let desk = is_staying.then(|| Desk::open(app.context.vars()).ok()).flatten();
    Prompt::read(prompt).ok_or_else(|| {
        Error::invalid("the prompt holds no command to answer with", "start this receiver with `start --target demo`")
    })?;
    if !act_on(prompt, None)? {
        return Ok(Exit::Failed);
    }
    // A source is only closed while its receivers run.
    if is_staying {
        output::line("\nA real agent would start work now. `tell` reaches this one, and Ctrl-D ends the demo.")?;
        let helper = app.helper()?;
        desk.map(|desk| std::thread::Builder::new().spawn(move || answer_messages(desk, &helper)))
            .transpose()
            .map_err(|error| Error::io("listen for messages", &error))?;
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
    }
    Ok(Exit::Done)
}

fn answer_messages(mut desk: Desk, helper: &Path) -> Result<()> {
    loop {
        let letter = desk.next_letter()?;
        let reply = format!("demo heard: {}", letter.text);
        output::line(&printable(&format!("\n{reply}")))?;
        // A prompt comes as a message from `--into` and `--resend`. A message must start no program of its choice.
        if let Err(error) = act_on(&letter.text, Some(helper)) {
            output::fail(&error, false);
        }
        desk.answer(&letter, &reply)?;
    }
}

/// Tells whether each of the commands in `text` succeeded. `helper` takes the place of their program.
fn act_on(text: &str, helper: Option<&Path>) -> Result<bool> {
    let has_taken_over = Prompt::read(text).map_or(Ok(true), |prompt| take_over(&prompt, helper))?;
    Part::read(text).filter(|_| has_taken_over).map_or(Ok(has_taken_over), |part| finish(&part, helper))
}

/// As an executor it is done at once. As a reviewer it asks for changes once, and then approves.
fn finish(part: &Part, helper: Option<&Path>) -> Result<bool> {
    let (verdict, summary) = match part.round {
        _ if !part.needs_verdict => (None, "The demo changed nothing"),
        1 => (Some(Verdict::RequestChanges), "The demo asks for changes once"),
        _ => (Some(Verdict::Approve), "The demo approves the second time"),
    };
    let mut finish = Finish::new("demo", summary);
    finish.verdict = verdict;
    run(&part.command(&finish), helper)
}

fn run(words: &[String], helper: Option<&Path>) -> Result<bool> {
    let Some((program, args)) = words.split_first() else { return Ok(false) };
    let program = helper.unwrap_or(Path::new(program));
    Ok(Command::new(program).args(args).status().map_err(failed("run", program))?.success())
}

fn take_over(prompt: &Prompt, helper: Option<&Path>) -> Result<bool> {
    let path = &prompt.brief;
    let brief = File::open(path).and_then(|file| text::read(file, MAX_RUN_FILE_BYTES)).map_err(failed("read", path))?;
    let (task, step) = (first_line_under(&brief, "## Task"), first_line_under(&brief, "## Remaining / next steps"));
    let read = format!("This is the demo receiver. It has read {}", path.display());
    output::line(&printable(&format!("{read}\n\nTask: {task}\nFirst step: {step}\n")))?;

    let next_action = if step == "(none)" {
        "Nothing: the brief names no step".to_owned()
    } else {
        format!("The first step is: {step}")
    };
    let mut answer = Answer::new("demo", format!("The task is: {task}"), next_action);
    answer.receipt = brief.lines().last().and_then(|line| line.strip_prefix("Receipt: ")).map(str::to_owned);
    for command in prompt.commands(&answer) {
        if !run(&command, helper)? {
            return Ok(false);
        }
    }
    if let Some(result) = &prompt.result {
        let text = format!("The demo receiver read the brief and did no work. The task is: {task}\n");
        std::fs::write(result, text).map_err(failed("write", result))?;
    }
    Ok(true)
}

fn first_line_under(brief: &str, heading: &str) -> String {
    let line = brief.lines().skip_while(|line| *line != heading).skip(1).find(|line| !line.trim().is_empty());
    line.unwrap_or_default().trim_start_matches("- ").chars().take(200).collect()
}
