//! omp (oh-my-pi).

mod transcript;

use handover_sys::{Vars, var};

use crate::agent::{About, Agent};
use crate::profile::Profile;
use crate::programs::{has_word, starts};
use crate::screen::Look;

static ABOUT: About = About {
    name: "omp",
    title: "omp",
    profiles: &[("omp", || Profile::new().command(["omp"]).prompt(["--", "{prompt}"]))],
    aliases: &[("oh-my-pi", "omp")],
    // The second is what runs when it is started by its real path.
    programs: &["omp", "pi-coding-agent/dist/cli.js"],
    tested: &[("omp", "18.2.3")],
    look: Some(LOOK),
    bypass_words: &["--auto-approve", "--yolo", "yolo"],
    model_flags: &["--model"],
    session_variables: "OMPCODE",
    tool_calls: ("OMPCODE", OF_TOOL_CALLS),
    resume: Some("omp -r"),
    transcripts: Some(&transcript::FORMAT),
    ..About::NOTHING
};

const OF_TOOL_CALLS: &str = "SHELL __PI_NATIVE_VARIANT_CACHE PAGER=cat GIT_PAGER=cat MANPAGER=cat SYSTEMD_PAGER=cat \
    BAT_PAGER=cat DELTA_PAGER=cat GH_PAGER=cat GLAB_PAGER=cat PSQL_PAGER=cat MYSQL_PAGER=cat AWS_PAGER= \
    HOMEBREW_PAGER=cat LESS=FRX NO_COLOR=1 PYTHONUNBUFFERED=1 GIT_EDITOR=true VISUAL=true EDITOR=true \
    GIT_TERMINAL_PROMPT=0 SSH_ASKPASS CI=true npm_config_yes=true npm_config_update_notifier=false \
    npm_config_fund=false npm_config_audit=false npm_config_progress=false PNPM_DISABLE_SELF_UPDATE_CHECK=true \
    PNPM_UPDATE_NOTIFIER=false YARN_ENABLE_TELEMETRY=0 YARN_ENABLE_PROGRESS_BARS=0 CARGO_TERM_PROGRESS_WHEN=never \
    DEBIAN_FRONTEND=noninteractive PIP_NO_INPUT=1 PIP_DISABLE_PIP_VERSION_CHECK=1 TF_INPUT=0 TF_IN_AUTOMATION=1 \
    GH_PROMPT_DISABLED=1 COMPOSER_NO_INTERACTION=1 CLOUDSDK_CORE_DISABLE_PROMPTS=1";

const LOOK: Look = Look {
    input_box: r"^ *π .*\n╰─(?<text>.*(?:\n .*)*)",
    placeholder: None,
    indents_footer: true,
    dialog_words: &["Allow tool:"],
    busy_words: &[],
    spinner: Some("^ *⎋ "),
    menu: None,
};

pub(crate) struct Omp;

impl Agent for Omp {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn has_set_its_own(&self, vars: &Vars) -> bool {
        var(vars, "GPG_TTY") == Some("not a tty")
    }

    /// It asks for nothing until it is given another mode.
    fn bypasses_approvals(&self, words: &[String], is_declared: bool) -> bool {
        starts(words, "omp") && !has_word(words, "--approval-mode") && !is_declared
    }

    fn approvals_flag(&self, words: &[String]) -> Option<&'static str> {
        starts(words, "omp").then_some("--approval-mode=always-ask")
    }
}
