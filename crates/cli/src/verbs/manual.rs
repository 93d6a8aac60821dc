//! `completions`: shell completions, the man page and the command reference, all from the flag definitions.

use std::io;

use clap::{Arg, Args, Command, ValueEnum};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use handover_display_core::{Error, Result};
use serde::Serialize;

use super::completion::Shell;
use super::console::Console;
use super::output::Exit;

const PROGRAM: &str = "handover-display";

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Bash,
    Zsh,
    Fish,
    /// The man page
    Man,
    /// Every verb's flags, as Markdown
    Markdown,
}

#[derive(Args)]
pub(crate) struct Flags {
    /// The shell to complete in, or a form of the manual
    #[arg(value_enum, value_name = "SHELL")]
    form: Form,
}

/// What `completions --json` prints.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Generated {
    text: String,
}

pub(super) fn run(flags: &Flags, console: &Console, whole: &Command) -> Result<Exit> {
    let text = match flags.form {
        Form::Bash => Shell::Bash.script(),
        Form::Zsh => Shell::Zsh.script(),
        Form::Fish => Shell::Fish.script(),
        Form::Man => man_page(whole).map_err(|error| Error::io("write the man page", &error))?,
        Form::Markdown => verbs(whole).iter_mut().map(markdown_section).collect(),
    };
    let generated = Generated { text };
    console.print(&generated, || generated.text.trim_end().to_owned())
}

/// The verbs that help lists, without the flags that all of them share.
fn verbs(whole: &Command) -> Vec<Command> {
    let alone = |verb: &Command| {
        let mut verb = verb.clone().bin_name(format!("{PROGRAM} {}", verb.get_name())).disable_help_flag(true);
        verb.build();
        verb
    };
    whole.get_subcommands().filter(|verb| !verb.is_hide_set()).map(alone).collect()
}

fn usage(verb: &mut Command) -> String {
    let usage = verb.render_usage().to_string();
    usage.trim_start_matches("Usage:").lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

fn about(verb: &Command) -> String {
    format!("{}.", verb.get_about().unwrap_or_default())
}

fn examples(verb: &Command) -> String {
    verb.get_after_help().unwrap_or_default().to_string()
}

/// One page for all verbs, so that installing it is one redirection.
fn man_page(whole: &Command) -> io::Result<String> {
    let (top, mut page) = (Man::new(whole.clone()), Vec::new());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    as_typed(Roff::new().control("SH", ["DESCRIPTION"]), &examples(whole))
        .control("SH", ["VERBS"])
        .to_writer(&mut page)?;
    for mut verb in verbs(whole) {
        let mut opening = Roff::new();
        opening.control("SS", [verb.get_name()]).text([roman(about(&verb))]);
        as_typed(&mut opening, &usage(&mut verb)).to_writer(&mut page)?;
        let mut options = Vec::new();
        Man::new(verb.clone()).render_options_section(&mut options)?;
        // They stand under the verb's heading, and need none of their own.
        page.extend(options.split_inclusive(|byte| *byte == b'\n').filter(|line| !line.starts_with(b".SH")).flatten());
        as_typed(&mut Roff::new(), &examples(&verb)).to_writer(&mut page)?;
    }
    // Readers differ on which encoding they assume, and all know these escapes.
    let escaped = |c: char| if c.is_ascii() { c.to_string() } else { format!("\\[u{:04X}]", u32::from(c)) };
    Ok(String::from_utf8_lossy(&page).chars().map(escaped).collect())
}

/// Adds a paragraph that keeps its line breaks.
fn as_typed<'a>(roff: &'a mut Roff, text: &str) -> &'a mut Roff {
    roff.control("PP", []).control("nf", []);
    text.lines().fold(roff, |roff, line| roff.text([roman(line)])).control("fi", [])
}

fn markdown_section(verb: &mut Command) -> String {
    let rows: String = verb.get_arguments().filter(|flag| !flag.is_hide_set()).map(markdown_row).collect();
    let table = if rows.is_empty() { rows } else { format!("| Argument | Meaning |\n|---|---|\n{rows}\n") };
    let usage = usage(verb);
    format!("### {}\n\n{}\n\n```text\n{usage}\n\n{}\n```\n\n{table}", verb.get_name(), about(verb), examples(verb))
}

fn markdown_row(flag: &Arg) -> String {
    let mut meaning = flag.get_help().unwrap_or_default().to_string().replace('<', "&lt;");
    if flag.get_action().takes_values() {
        let values = flag.get_possible_values();
        let values: Vec<_> = values.iter().map(|value| format!("`{}`", value.get_name())).collect();
        if !values.is_empty() {
            meaning += &format!(" [one of: {}]", values.join(", "));
        }
        if let Some(default) = flag.get_default_values().first().filter(|_| !flag.is_hide_default_value_set()) {
            meaning += &format!(" [default: {}]", default.display());
        }
    }
    let [flag, meaning] = [flag.to_string(), meaning].map(|cell| cell.replace('|', "\\|"));
    format!("| `{flag}` | {meaning} |\n")
}
