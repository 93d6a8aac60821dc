//! Which of the caller's variables a receiver must not get.

use handover_sys::process::Process;

use super::{Vars, var};
use crate::programs::is_shared_daemon;

/// Variables that describe one agent's session. A receiver that inherited them would pass for the source.
pub(super) const OF_A_SESSION: &str = "AGENT AI_AGENT HANDOFF_SESSION_FILE HANDOFF_SESSION_ID \
    CLAUDECODE CLAUDE_CODE_CHILD_NOTES_DIR CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH \
    CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_SESSION_ID \
    CLAUDE_CODE_SSE_PORT CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS CLAUDE_EFFORT CLAUDE_ENV_FILE CLAUDE_PID \
    CLAUDE_CODE_PERSONS_COREDUMP_FILTER CLAUDE_PROJECT_DIR \
    CODEX_CI CODEX_PERMISSION_PROFILE CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED CODEX_SESSION_ID CODEX_THREAD_ID \
    CODEX_TOOL_CALL_ID CODEX_VERSION CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS CODEX_MANAGED_BY_NPM \
    CODEX_MANAGED_PACKAGE_ROOT \
    GEMINI_CLI OMPCODE OPENCODE OPENCODE_PID \
    OMXBOX_ACTIVE OMX_CODEGRAPH_PROJECT_PATH OMX_CODEX_LAUNCH_ID OMX_ENTRY_PATH OMX_GIT_COMMON_DIR \
    OMX_MADMAX_DETACHED_CONTEXT OMX_REPO_ROOT OMX_ROOT OMX_SESSION_ID OMX_SOURCE_CWD OMX_STARTUP_CWD OMX_STATE_ROOT \
    OMX_TEAM_INTERNAL_WORKER OMX_TEAM_LEADER_CWD OMX_TEAM_STATE_ROOT OMX_TEAM_WORKER OMX_TEAM_WORKER_LAUNCH_ARGS \
    OMX_TMUX_HUD_LEADER_PANE OMX_TMUX_HUD_OWNER OMX_WORKTREE_ROOT OMX_WORKTREE_SCOPE";

/// For each variable that marks an agent's tool calls, what that agent sets for them because nobody is watching.
/// With a value, the name counts only while it holds that value: any other is the user's own.
const OF_TOOL_CALLS: [(&str, &str); 5] = [
    ("CLAUDECODE", "SHELL GIT_EDITOR=true COREPACK_ENABLE_AUTO_PIN=0 NoDefaultCurrentDirectoryInExePath=1"),
    ("CODEX_CI", "NO_COLOR=1 PAGER=cat GIT_PAGER=cat GH_PAGER=cat LANG=C.UTF-8 LC_ALL=C.UTF-8 LC_CTYPE=C.UTF-8"),
    ("OPENCODE", "npm_config_user_agent"),
    ("GEMINI_CLI", "PAGER=cat GIT_PAGER=cat"),
    (
        "OMPCODE",
        "SHELL __PI_NATIVE_VARIANT_CACHE PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat BAT_PAGER=cat DELTA_PAGER=cat GH_PAGER=cat GLAB_PAGER=cat \
         PSQL_PAGER=cat MYSQL_PAGER=cat AWS_PAGER= HOMEBREW_PAGER=cat LESS=FRX NO_COLOR=1 PYTHONUNBUFFERED=1 \
         GIT_EDITOR=true VISUAL=true EDITOR=true GIT_TERMINAL_PROMPT=0 SSH_ASKPASS CI=true npm_config_yes=true \
         npm_config_update_notifier=false npm_config_fund=false npm_config_audit=false npm_config_progress=false \
         PNPM_DISABLE_SELF_UPDATE_CHECK=true PNPM_UPDATE_NOTIFIER=false YARN_ENABLE_TELEMETRY=0 \
         YARN_ENABLE_PROGRESS_BARS=0 CARGO_TERM_PROGRESS_WHEN=never DEBIAN_FRONTEND=noninteractive PIP_NO_INPUT=1 \
         PIP_DISABLE_PIP_VERSION_CHECK=1 TF_INPUT=0 TF_IN_AUTOMATION=1 GH_PROMPT_DISABLED=1 COMPOSER_NO_INTERACTION=1 \
         CLOUDSDK_CORE_DISABLE_PROMPTS=1",
    ),
];

/// git sets these for a hook or an alias. A receiver that had them would work on that repository from anywhere.
const OF_A_GIT_HOOK: &str = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_PREFIX GIT_COMMON_DIR GIT_CONFIG_PARAMETERS";

/// The variables that the caller's agent set for this one call, and that are not the user's wish.
pub(super) fn of_this_call(vars: &Vars) -> Vec<String> {
    let marked = OF_TOOL_CALLS.iter().filter(|(mark, _)| var(vars, mark).is_some());
    let settings = marked.flat_map(|(_, settings)| settings.split_whitespace());
    let name_if_set = |setting: &str| {
        let (name, value) = setting.split_once('=').map_or((setting, None), |(name, value)| (name, Some(value)));
        let set = vars.get(std::ffi::OsStr::new(name));
        value.is_none_or(|value| set.is_some_and(|set| set == value)).then(|| name.to_owned())
    };
    let of_git = OF_A_GIT_HOOK.split(' ').filter(|name| var(vars, name).is_some());
    settings.chain(of_git).filter_map(name_if_set).collect()
}

/// Whether the process `caller` runs under Codex's shared daemon, and so has the variables of whichever tab
/// started that daemon.
pub fn is_under_shared_daemon(vars: &Vars, caller: u32) -> bool {
    var(vars, "CODEX_THREAD_ID").is_some()
        && Process::lineage(caller)
            .take_while(|process| process.tty.is_none())
            .any(|process| is_shared_daemon(&process))
}
