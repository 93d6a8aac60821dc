//! The words that tell a target how to finish its part. They end every prompt and message that gives it one.

use std::path::{Path, PathBuf};

use handover_sys::shell::join;

use super::{Finish, Run};

const SUMMARY_PLACEHOLDER: &str = "<what you did or found>";
const VERDICT_PLACEHOLDER: &str = "<approve, request_changes or block>";

/// The part that a first prompt or a later message gives, for a receiver that is a program and not a model.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Part {
    /// Its round. A run without rounds has one.
    pub round: u32,
    /// Whether it ends with a verdict.
    pub needs_verdict: bool,
    /// Where to write the whole answer.
    pub result: PathBuf,
    command: Vec<String>,
}

impl Part {
    /// `None` if `text` gives no part. The last such command counts, as the lines before it may quote other agents.
    pub fn read(text: &str) -> Option<Self> {
        let is_done = |words: &Vec<String>| words.get(1..3).is_some_and(|words| words == ["done", "--run-dir"]);
        let command = text.lines().rev().filter_map(shlex::split).find(is_done)?;
        let value_of = |flag: &str| command.iter().skip_while(|word| *word != flag).nth(1);
        Some(Self {
            round: value_of("--round")?.parse().ok()?,
            needs_verdict: value_of("--verdict").is_some(),
            result: Path::new(value_of("--run-dir")?).join("targets").join(value_of("--target")?).join("result.md"),
            command,
        })
    }

    /// The command that gives `finish`'s summary and verdict, as a program and its arguments.
    pub fn command(&self, finish: &Finish) -> Vec<String> {
        let fill = |word: &String| match word.as_str() {
            SUMMARY_PLACEHOLDER => finish.summary.clone(),
            VERDICT_PLACEHOLDER => finish.verdict.map(|verdict| verdict.to_string()).unwrap_or_default(),
            _ => word.clone(),
        };
        self.command.iter().map(fill).collect()
    }
}

pub(crate) fn how_to_finish(run: &Run, target: &str, round: u32, helper: &str) -> String {
    let (dir, offer, round) = (run.dir.to_string_lossy(), run.offer.short_id(), round.to_string());
    let judges = run.role_of(target).is_some_and(|role| role.judges());
    let words = [helper, "done", "--run-dir", &dir, "--target", target, "--offer", &offer, "--round", &round];
    let verdict = ["--verdict", VERDICT_PLACEHOLDER].into_iter().filter(|_| judges);
    let verdicts = " The verdict is approve if nothing must change, request_changes if your findings must be mended, \
        and block if the work must stop until a person has decided.";
    format!(
        "When you have finished, write your whole answer in one go to:\n{}\n\
         Then say that you are done, by running this command by itself. Replace each <...> with one line of plain text \
         that has no quote marks.{}\n{}",
        run.result_path(target).display(),
        if judges { verdicts } else { "" },
        join(words.into_iter().chain(verdict).chain(["--summary", SUMMARY_PLACEHOLDER])),
    )
}
