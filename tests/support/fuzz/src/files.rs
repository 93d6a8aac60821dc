//! Parsers that are given a file, here in a throwaway home.

use std::fs;
use std::path::Path;

use handover_agents::Kind;
use handover_agents::checkpoint::{Checkpoint, CheckpointOptions};
use handover_agents::launch::Config;
use handover_agents::sessions::Session;
use handover_integration::install::{Extras, Plan};
use handover_ledger::{Ledger, NewHandoff};
use handover_sys::ErrorKind;

use crate::setting::home_with;

/// A config is taken, or refused as bad input with its name and a remedy.
pub(crate) fn config(input: &[u8]) {
    let (_home, _, file) = home_with("config.toml", input);
    if let Err(error) = Config::load(&file) {
        assert_eq!(error.kind(), ErrorKind::InvalidInput, "{error}");
        assert!(error.message().contains("config.toml") && error.hint().is_some(), "{error}");
    }
}

/// Whatever a transcript holds, its checkpoint is a brief that can be handed over.
pub(crate) fn transcript(input: &[u8]) {
    let name = if input.starts_with(b"\x28\xb5\x2f\xfd") { "session.jsonl.zst" } else { "session.jsonl" };
    let (home, vars, file) = home_with(name, input);
    let session = Session::from_transcript(&file, home.path(), &vars);
    if let Ok(checkpoint) = session.and_then(|session| Checkpoint::read(&session, &vars, &CheckpointOptions::default()))
    {
        checkpoint.brief.check().unwrap();
    }
}

/// No damage to a ledger's file costs a note that is sent afterwards.
pub(crate) fn ledger(input: &[u8]) {
    let (_home, _, file) = home_with("ledger/run.jsonl", input);
    let ledger = Ledger::in_data_dir(file.ancestors().nth(2).unwrap()).with_run("run");
    let before = ledger.list();
    if let Ok(sent) = ledger.send(&NewHandoff::new("user", "codex", "Look")) {
        assert!(before.is_ok() && ledger.list().unwrap().handoffs.iter().any(|note| note.id == sent.handoff_id));
    }
}

pub(crate) fn claude_settings(input: &[u8]) {
    settings("claude-code", ".claude/settings.json", input);
}

pub(crate) fn codex_settings(input: &[u8]) {
    settings("codex", ".codex/config.toml", input);
}

/// `uninstall` gives back the very bytes that `install` found.
fn settings(agent: &str, relative: &str, input: &[u8]) {
    const HELPER: &str = "/opt/handover-display";
    // It takes an entry of ours away, whoever wrote that.
    if String::from_utf8_lossy(input).contains("handover") {
        return;
    }
    let (agent, (_home, vars, file)) = (Kind::named(agent).unwrap(), home_with(relative, input));
    let extras = Extras { hooks: true, mcp: true, ..Extras::default() };
    if Plan::install(agent, &vars, Path::new(HELPER), &extras).and_then(|plan| plan.apply()).is_ok() {
        Plan::uninstall(&[agent], &vars, Path::new(HELPER)).unwrap().apply().unwrap();
    }
    assert_eq!(fs::read(&file).unwrap().escape_ascii().to_string(), input.escape_ascii().to_string());
}
