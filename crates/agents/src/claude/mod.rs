//! Claude Code.

mod checkup;
mod records;
mod rules;
mod running;
mod status_line;
mod transcript;
mod words;

use std::path::{Path, PathBuf};
use std::time::Duration;

use handover_sys::checkup::Version;
use handover_sys::process::Process;
use handover_sys::{Result, Vars, var};
pub(crate) use rules::allow_rules;
pub(crate) use running::Records;
use serde_json::json;
pub use status_line::StatusLine;

use crate::agent::{About, Agent, Equipment};
use crate::profile::Profile;
use crate::resuming::Resuming;
use crate::screen::Look;
use crate::settings::{Hooks, Prompter, ServerForm, Settings};
use crate::trial::Trial;
use crate::usage::has_fewer;

static ABOUT: About = About {
    name: words::NAME,
    title: "Claude Code",
    // The rules also cover a run outside its directory. --add-dir would stop it at a trust dialog.
    profiles: &[("claude", || Profile::new().command(["claude"]).prompt(["--", "{prompt}"]).allow_rules(true))],
    aliases: &[
        ("claude-code", "claude"),
        ("claude code", "claude"),
        ("클로드 코드", "claude"),
        ("클로드코드", "claude"),
        ("클로드", "claude"),
    ],
    programs: &["claude"],
    tested: &[("claude", "2.1.358")],
    look: Some(LOOK),
    bypass_words: words::BYPASS_WORDS,
    model_flags: &["--model"],
    session_variables: "CLAUDECODE CLAUDE_CODE_CHILD_NOTES_DIR CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_ENTRYPOINT \
        CLAUDE_CODE_EXECPATH CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN CLAUDE_CODE_SESSION_ATTENDED \
        CLAUDE_CODE_SESSION_ID CLAUDE_CODE_SSE_PORT CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS CLAUDE_EFFORT \
        CLAUDE_ENV_FILE CLAUDE_PID CLAUDE_CODE_PERSONS_COREDUMP_FILTER CLAUDE_PROJECT_DIR",
    tool_calls: ("CLAUDECODE", "SHELL GIT_EDITOR=true COREPACK_ENABLE_AUTO_PIN=0 NoDefaultCurrentDirectoryInExePath=1"),
    pid_variable: Some("CLAUDE_PID"),
    id_variable: Some("CLAUDE_CODE_SESSION_ID"),
    source_variables: &["CLAUDE_CODE_SESSION_ID"],
    home: transcript::home,
    home_variable: Some(transcript::HOME_VARIABLE),
    resume: Some("claude --resume"),
    resuming: Some(Resuming {
        arguments: |id, _| vec![format!("--resume={id}")],
        occupancy: running::occupancy,
        regains_bypass: |_| false,
    }),
    // It waits for a random time, which was seen to be about a minute.
    goes_on_within: Some(Duration::from_secs(120)),
    transcripts: Some(&transcript::FORMAT),
    settings: Some(SETTINGS),
    ..About::NOTHING
};

const LOOK: Look = Look {
    input_box: r"^─.*\n❯(?<text>.*(?:\n(?: .*)?)*?)\n─.*",
    placeholder: Some(r#"Try "[^"]*"?"#),
    indents_footer: true,
    // "Not logged in" is left out: it stays on the screen after the login.
    dialog_words: &[
        "Trust this folder?",
        "Do you want to proceed?",
        "Do you want to use this API key?",
        "Select login method",
        "Choose the text style",
        "Auto mode can't check actions",
        "Make auto mode your default",
        "enter to confirm",
        "esc to cancel",
    ],
    busy_words: &["esc to interrupt"],
    spinner: Some(r"^[·✢✳✶✻✽*] \S+…"),
    menu: None,
};

const SETTINGS: Settings = Settings {
    hooks: Some(Hooks {
        file: "settings.json",
        notice: None,
        off_switch: Some("disableAllHooks"),
        announces_compaction: true,
        may_have_sent: |_, _| true,
        usage: None,
        has_fewer_replies: |path, count| has_fewer(path, count, "\"assistant\"", |it| it["type"] == "assistant"),
        prompter,
    }),
    server_files,
    has_plugin: checkup::has_plugin,
    server_key: "mcpServers",
    server_form: ServerForm::Json {
        has_comments: false,
        entry: |program| json!({"type": "stdio", "command": program, "args": ["mcp"]}),
        program: &["command"],
    },
};

/// Under an organisation's policy it refuses to start with a plugin from the command line.
const TRIAL: Trial = Trial {
    args: &["plugin", "list", "--json"],
    input: "",
    verdict: |line| line.contains("@inline\"").then_some(true),
    refusal: "Claude Code does not take a plugin from the command line, which managed settings may forbid",
};

/// How its own prompts after a usage limit start. The second is for quota that is there again before the reset.
const CONTINUATIONS: [&str; 3] = [
    "Your claude.ai usage limit has reset. Continue the task you were working on",
    "Your claude.ai usage is available again before the usage-limit reset. Continue the task you were working on",
    "You can continue now. Continue the task you were working on when the usage limit was reached",
];

fn prompter(prompt: &str) -> Prompter {
    match prompt.trim_start() {
        words if CONTINUATIONS.iter().any(|start| words.starts_with(start)) => Prompter::Continuation,
        words if words.starts_with("<task-notification>") => Prompter::Agent,
        _ => Prompter::Somebody,
    }
}

fn server_files(home: &Path, vars: &Vars) -> Vec<PathBuf> {
    let is_moved = var(vars, transcript::HOME_VARIABLE).is_some();
    vec![if is_moved { home.join(".claude.json") } else { home.with_file_name(".claude.json") }]
}

pub(crate) struct Claude;

impl Agent for Claude {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn marks(&self, vars: &Vars) -> bool {
        // omp sets CLAUDECODE too.
        var(vars, "CLAUDECODE").is_some() && var(vars, "OMPCODE").is_none()
    }

    fn trial(&self, _words: &[String]) -> Option<Trial> {
        Some(TRIAL)
    }

    fn equipment(&self, _words: &[String], bypasses_approvals: bool, vars: &Vars) -> Result<Equipment> {
        if bypasses_approvals { running::equipment(vars) } else { Ok(Equipment::default()) }
    }

    fn channel(&self, version: Option<&Version>, _help: Option<&str>, vars: &Vars) -> Result<&'static str> {
        checkup::channel(version, vars)
    }

    fn status_of(&self, process: &Process, vars: &Vars) -> Option<String> {
        Some(running::Status::read(&transcript::home(vars)?, &process.id).ok()??.session_id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_continuation_that_names_no_reset_is_its_own_too() {
        let own = "You can continue now. Continue the task you were working on when the usage limit was reached; do \
            not repeat work that is already complete.";
        assert_eq!([own, "You can continue now."].map(prompter), [Prompter::Continuation, Prompter::Somebody]);
    }
}
