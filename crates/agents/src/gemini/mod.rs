//! Gemini CLI.

use crate::agent::{About, Agent};
use crate::profile::Profile;
use crate::programs::{has_word, starts};
use crate::screen::Look;

static ABOUT: About = About {
    name: "gemini",
    title: "Gemini CLI",
    profiles: &[("gemini", || Profile::new().command(["gemini"]).prompt(["-i", "{prompt}"]))],
    aliases: &[("gemini-cli", "gemini"), ("gemini cli", "gemini"), ("제미나이", "gemini")],
    programs: &["gemini"],
    look: Some(LOOK),
    bypass_words: &["--yolo", "yolo"],
    model_flags: &["--model", "-m"],
    session_variables: "GEMINI_CLI",
    tool_calls: ("GEMINI_CLI", "PAGER=cat GIT_PAGER=cat"),
    ..About::NOTHING
};

const LOOK: Look = Look {
    input_box: r"^[│ ]*> (?<text>.*)",
    placeholder: Some("Type your message.*"),
    indents_footer: false,
    dialog_words: &["Do you trust", "How would you like to authenticate", "Allow execution", "Apply this change?"],
    busy_words: &["esc to cancel"],
    spinner: None,
    menu: None,
};

pub(crate) struct Gemini;

impl Agent for Gemini {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn bypasses_approvals(&self, words: &[String], _: bool) -> bool {
        starts(words, "gemini") && has_word(words, "-y")
    }
}
