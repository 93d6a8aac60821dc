//! Codex, and omx, which runs it.

mod access;
mod checkup;
mod live;
mod records;
mod sandbox;
mod threads;
mod transcript;
mod trust;
mod usage;

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use handover_sys::checkup::{Check, Version};
use handover_sys::process::Process;
use handover_sys::{Result, Vars, files, var};
pub(crate) use live::Records;
#[cfg(feature = "fuzzing")]
pub(crate) use live::fuzzing;

use crate::agent::{About, Agent};
use crate::profile::Profile;
use crate::programs::{runs, starts};
use crate::resuming::Resuming;
use crate::screen::Look;
use crate::settings::{Hooks, Prompter, ServerForm, Settings};
use crate::trial::Trial;

pub(crate) const OMX: &str = "omx";

static ABOUT: About = About {
    name: "codex",
    title: "Codex",
    profiles: &[("codex", codex), (OMX, omx)],
    aliases: &[("oh-my-codex", OMX), ("oh my codex", OMX), ("codex cli", "codex"), ("코덱스", "codex")],
    programs: &["codex", OMX],
    tested: &[("codex", "0.177.3"), (OMX, "0.21.6")],
    look: Some(LOOK),
    bypass_words: &[
        "--dangerously-bypass-approvals-and-sandbox",
        "--madmax",
        "--madmax-spark",
        "--yolo",
        "danger-full-access",
    ],
    single_flags: &["--no-daemon"],
    model_flags: &["--model", "-m"],
    session_variables: "CODEX_CI CODEX_PERMISSION_PROFILE CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED CODEX_SESSION_ID \
        CODEX_THREAD_ID CODEX_TOOL_CALL_ID CODEX_VERSION CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS CODEX_MANAGED_BY_NPM \
        CODEX_MANAGED_PACKAGE_ROOT OMXBOX_ACTIVE OMX_CODEGRAPH_PROJECT_PATH OMX_CODEX_LAUNCH_ID OMX_ENTRY_PATH \
        OMX_GIT_COMMON_DIR OMX_MADMAX_DETACHED_CONTEXT OMX_REPO_ROOT OMX_ROOT OMX_SESSION_ID OMX_SOURCE_CWD \
        OMX_STARTUP_CWD OMX_STATE_ROOT OMX_TEAM_INTERNAL_WORKER OMX_TEAM_LEADER_CWD OMX_TEAM_STATE_ROOT OMX_TEAM_WORKER \
        OMX_TEAM_WORKER_LAUNCH_ARGS OMX_TMUX_HUD_LEADER_PANE OMX_TMUX_HUD_OWNER OMX_WORKTREE_ROOT OMX_WORKTREE_SCOPE",
    tool_calls: (
        "CODEX_CI",
        "NO_COLOR=1 PAGER=cat GIT_PAGER=cat GH_PAGER=cat LANG=C.UTF-8 LC_ALL=C.UTF-8 LC_CTYPE=C.UTF-8",
    ),
    id_variable: Some("CODEX_THREAD_ID"),
    source_variables: &["OMX_SESSION_ID", "CODEX_SESSION_ID"],
    call_key: Some("threadId"),
    daemon_advice: Some("start Codex with --no-daemon, as its shared daemon hides which tab a command is from"),
    home: transcript::home,
    home_variable: Some(transcript::HOME_VARIABLE),
    resume: Some("codex resume"),
    resuming: Some(Resuming {
        // Away from the thread's own directory, it would ask which of the two to work in.
        arguments: |id, directory| ["resume", "-C", directory, id].map(str::to_owned).into(),
        occupancy: live::occupancy,
        regains_bypass: access::was_full,
    }),
    transcripts: Some(&transcript::FORMAT),
    settings: Some(SETTINGS),
    ..About::NOTHING
};

fn codex() -> Profile {
    Profile::new().command(["codex", "--no-daemon"]).prompt(["--", "{prompt}"]).add_dir(["--add-dir={run_dir}"])
}

fn omx() -> Profile {
    // An update question would hold up the handover.
    codex().command([OMX, "--direct", "--xhigh", "--madmax"]).env("OMX_AUTO_UPDATE", "0")
}

const LOOK: Look = Look {
    // The box is drawn with rules or with a shade, as the terminal allows. Only the rules show where a draft ends.
    input_box: r"^›(?<text>.*(?:(?:\n(?: .*)?)*?\n─.*)?)",
    placeholder: Some("Ask Codex to do anything"),
    indents_footer: true,
    dialog_words: &[
        "Trust this folder?",
        "Sign in with ChatGPT",
        "Hooks need review",
        "Would you like to run the following command?",
        "enter to confirm",
        "enter continue",
        "enter select",
        "enter to submit",
    ],
    busy_words: &["esc to interrupt"],
    spinner: None,
    menu: None,
};

const SETTINGS: Settings = Settings {
    hooks: Some(Hooks {
        file: "hooks.json",
        notice: Some("Codex will ask you to review the hooks; they run once you trust them."),
        off_switch: None,
        announces_compaction: false,
        may_have_sent: |path, has_turn| has_turn || path.is_some_and(|path| files::name(path).starts_with("rollout-")),
        usage: Some(usage::in_rollout),
        has_fewer_replies: usage::has_fewer_replies,
        prompter: |_| Prompter::Somebody,
    }),
    server_files: |home, _| vec![home.join("config.toml")],
    has_plugin: checkup::has_plugin,
    server_key: "mcp_servers",
    server_form: ServerForm::Toml { variables: "env_vars", timeout: "tool_timeout_sec" },
};

pub(crate) struct Codex;

impl Agent for Codex {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn marks(&self, vars: &Vars) -> bool {
        var(vars, "CODEX_SANDBOX").is_some()
    }

    fn has_set_its_own(&self, vars: &Vars) -> bool {
        var(vars, "CODEX_CI").or(var(vars, "CODEX_VERSION")).is_some()
    }

    fn runs_tool_calls(&self, process: &Process) -> bool {
        // The second is what Linux keeps of `codex-linux-sandbox`.
        runs(process, &["codex", "codex-linux-san"])
    }

    fn session_of(&self, process: &Process, vars: &Vars) -> Option<String> {
        threads::open_in(process, vars)
    }

    fn is_shared_daemon(&self, process: &Process) -> bool {
        match process.arguments().as_slice() {
            // The sandbox on macOS shows processes, and hides their arguments.
            [] => process.name == "codex" && process.tty.is_none(),
            words => words.iter().any(|word| word == "app-server"),
        }
    }

    fn is_sandbox(&self, vars: &Vars) -> bool {
        var(vars, "CODEX_SANDBOX").or(var(vars, "CODEX_SANDBOX_NETWORK_DISABLED")).is_some()
    }

    fn sandbox_remedy(&self, vars: &Vars, helper: &Path, verb: &str) -> Option<String> {
        Some(sandbox::remedy(vars, helper, verb))
    }

    fn is_judged_by_help(&self) -> bool {
        true
    }

    fn channel(&self, _version: Option<&Version>, help: Option<&str>, _vars: &Vars) -> Result<&'static str> {
        checkup::channel(help)
    }

    fn own_checks(&self, vars: &Vars, helper: &Path) -> Vec<Check> {
        Vec::from_iter(checkup::rule(vars, helper))
    }

    /// omx chooses the settings that its Codex reads, and a hook of the command's own would replace the host's.
    fn trial(&self, words: &[String]) -> Option<Trial> {
        let mut flags = words.iter().take_while(|word| *word != "--");
        let has_hooks = flags.any(|word| word.contains("hooks.") || word.contains("hooks="));
        (!has_hooks && !starts(words, OMX)).then_some(trust::TRIAL)
    }

    /// omx allows one conversation for each root, and a killed one leaves it locked. `--madmax` makes its own.
    fn launch_variable(&self, words: &[String], name: &str, profile: &str, vars: &Vars) -> Option<(&str, String)> {
        let is_omx = profile == OMX || starts(words, OMX);
        if !is_omx || words.iter().any(|word| word.starts_with("--madmax")) {
            return None;
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        Some(("OMX_ROOT", format!("{}/.omx/instances/handover-{name}-{now}", var(vars, "HOME")?)))
    }
}
