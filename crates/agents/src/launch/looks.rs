//! What the screens of the built-in agents look like.

/// One agent's screens. Its words are found whatever their case and however they wrap.
#[derive(Debug)]
pub(super) struct Look {
    /// A regex whose last match is the input box, with what it holds as `text`.
    pub(super) input_box: &'static str,
    /// A regex for what the agent itself shows in an empty box.
    pub(super) placeholder: Option<&'static str>,
    /// Nothing that it draws below the box starts in the first column, as a shell's prompt does.
    pub(super) indents_footer: bool,
    pub(super) dialog_words: &'static [&'static str],
    pub(super) busy_words: &'static [&'static str],
    /// A regex, for where a narrow pane cuts the words short.
    pub(super) spinner: Option<&'static str>,
}

pub(super) fn of(profile: &str) -> Option<&'static Look> {
    match profile {
        "claude" => Some(&CLAUDE),
        "codex" | "omx" => Some(&CODEX),
        "opencode" => Some(&OPENCODE),
        "gemini" => Some(&GEMINI),
        "omp" => Some(&OMP),
        _ => None,
    }
}

const CLAUDE: Look = Look {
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
};

const CODEX: Look = Look {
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
    ],
    busy_words: &["esc to interrupt"],
    spinner: None,
};

const OPENCODE: Look = Look {
    input_box: r"^ *┃ *\n(?<text>(?: *┃.*\n)+?) *┃ *\n *┃.*\n *╹.*",
    placeholder: Some("Ask anything.*"),
    indents_footer: true,
    dialog_words: &["Permission required"],
    busy_words: &["esc interrupt", "[retrying in"],
    spinner: None,
};

const GEMINI: Look = Look {
    input_box: r"^[│ ]*> (?<text>.*)",
    placeholder: Some("Type your message.*"),
    indents_footer: false,
    dialog_words: &["Do you trust", "How would you like to authenticate", "Allow execution", "Apply this change?"],
    busy_words: &["esc to cancel"],
    spinner: None,
};

const OMP: Look = Look {
    input_box: r"^ *π .*\n╰─(?<text>.*(?:\n .*)*)",
    placeholder: None,
    indents_footer: true,
    dialog_words: &["Allow tool:"],
    busy_words: &[],
    spinner: Some("^ *⎋ "),
};
