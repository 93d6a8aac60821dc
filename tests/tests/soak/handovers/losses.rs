//! What must survive `note save`, `abort` and `prune`: the user's note, the brief and the results.

use std::path::PathBuf;

use super::project::Project;
use crate::batch::Batch;
use crate::hosts::Host;
use crate::tally::Counter;

const USERS_WORDS: &str = "Only the user knows this.";

/// Writes a note by hand, and has the product save two over it.
pub(super) fn save_notes<H: Host>(batch: &Batch<H>, project: &Project) {
    batch.world.write(project.folder.join("HANDOFF.md"), format!("# Plan\n\n{USERS_WORDS}\n"));
    for task in ["First task", "Second task"] {
        batch.cli(&project.folder, &["note", "save", "--task", task]).ok();
    }
}

pub(super) fn judge_notes<H: Host>(batch: &Batch<H>, project: &Project) {
    for words in [USERS_WORDS, "First task", "Second task"] {
        let mut grep = batch.world.command("grep");
        if !grep.args(["-rqF", "--exclude-dir=artifacts", words]).arg(&project.folder).status().unwrap().success() {
            batch.count(Counter::WorkLost, &format!("{}: the note that said {words:?}", project.targets[0]));
        }
    }
}

/// The run's brief and results, as far as they exist now.
pub(super) fn work(project: &Project) -> Vec<PathBuf> {
    let results = project.targets.iter().map(|target| format!("targets/{target}/result.md"));
    let files = results.chain(["handoff.md".to_owned()]).map(|name| project.run_dir().join(name));
    files.filter(|file| file.exists()).collect()
}

/// Runs `prune`, after which `work` must still be there. An eager one may take a run on which no agent is at work.
pub(super) fn prune<H: Host>(batch: &Batch<H>, project: &Project, is_eager: bool, work: Vec<PathBuf>) {
    let (line, at_work) = (if is_eager { "prune --older-than 0" } else { "prune" }, project.agents_at_work());
    batch.cli(&project.folder, &line.split(' ').collect::<Vec<_>>());
    let is_live = project.agents_at_work().iter().any(|agent| at_work.contains(agent));
    batch.saw(&format!("`{line}` {}", if is_live { "beside a live run" } else { "with no agent at work" }));
    if let Some(lost) = work.iter().find(|file| !file.exists()).filter(|_| is_live || !is_eager) {
        let whose = if is_live { "a live run's" } else { "a recent run's" };
        batch.count(Counter::WorkLost, &format!("{}: `{line}` took {whose} {}", project.targets[0], lost.display()));
    }
}
