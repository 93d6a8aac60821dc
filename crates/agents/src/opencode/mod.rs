//! opencode. Its stored sessions are read only with the feature `sqlite`.

mod activity;
mod channel;
mod command;
mod fate;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod plugin;
mod records;
mod running;
#[cfg(test)]
mod tests;
#[cfg(feature = "sqlite")]
mod transcript;
#[cfg(feature = "sqlite")]
mod unchanged;

use handover_sys::checkup::Version;
use handover_sys::{Error, ErrorKind, Result, Vars, folders};
pub(crate) use running::Interfaces;
use serde_json::json;

use crate::agent::{About, Agent, Equipment};
use crate::profile::Profile;
use crate::programs::{has_word, starts};
use crate::screen::Look;
use crate::settings::{ServerForm, Settings};

static ABOUT: About = About {
    name: "opencode",
    title: "opencode",
    profiles: &[("opencode", || Profile::new().command(["opencode"]).prompt(["--prompt", "{prompt}"]))],
    programs: &["opencode"],
    tested: &[("opencode", "1.19.5")],
    look: Some(LOOK),
    model_flags: &["--model", "-m"],
    session_variables: "OPENCODE OPENCODE_PID",
    tool_calls: ("OPENCODE", "npm_config_user_agent"),
    pid_variable: Some("OPENCODE_PID"),
    needs_equipment: true,
    home: |vars| Some(folders::named_or(vars, "XDG_CONFIG_HOME", ".config")?.join("opencode")),
    resume: Some("opencode -s"),
    // It retries its request at the reset.
    goes_on_within: Some(std::time::Duration::from_secs(120)),
    #[cfg(feature = "sqlite")]
    transcripts: Some(&transcript::Database),
    settings: Some(SETTINGS),
    ..About::NOTHING
};

const LOOK: Look = Look {
    input_box: r"^ *┃ *\n(?<text>(?: *┃.*\n)+?) *┃ *\n *┃.*\n *╹.*",
    placeholder: Some("Ask anything.*"),
    indents_footer: true,
    dialog_words: &["Permission required", "Always allow", "Reject permission", "esc dismiss"],
    menu: Some(r"\S {8,}esc(?: {4}| *$)"),
    busy_words: &["esc interrupt", "esc again to interrupt", "[retrying "],
    spinner: None,
};

const SETTINGS: Settings = Settings {
    hooks: None,
    server_files: |home, _| vec![home.join("opencode.json"), home.join("opencode.jsonc")],
    has_plugin: |_, _| false,
    server_key: "mcp",
    server_form: ServerForm::Json {
        has_comments: true,
        entry: |program| json!({"type": "local", "command": [program, "mcp"]}),
        program: &["command", "0"],
    },
};

pub(crate) struct Opencode;

impl Agent for Opencode {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn bypasses_approvals(&self, words: &[String], _: bool) -> bool {
        starts(words, "opencode") && has_word(words, "--auto")
    }

    fn channel(&self, _version: Option<&Version>, _help: Option<&str>, vars: &Vars) -> Result<&'static str> {
        if !command::loads_plugins(&[], vars) {
            let message = "OPENCODE_PURE keeps our plugin out, so `tell` and reviews cannot reach it";
            return Err(Error::new(ErrorKind::Refused, message).with_hint("unset OPENCODE_PURE"));
        }
        plugin::require_room(vars).map(|()| "one that we launch takes messages through our plugin")
    }

    fn equipment(&self, words: &[String], _bypasses_approvals: bool, vars: &Vars) -> Result<Equipment> {
        let takes_plugin = command::starts_interface(words) && command::loads_plugins(words, vars);
        if takes_plugin { plugin::equipment(vars) } else { Ok(Equipment::default()) }
    }
}
