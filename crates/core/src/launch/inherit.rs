//! Giving a program the caller's variables in place of the host's.
//!
//! They are set before the start-up files run, each with a copy under another name, from which it is
//! put back afterwards. So no value is part of the code for the user's shell, whose size is limited.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;

use handover_sys::is_among;

use super::dialect::Dialect;
use crate::Context;
use crate::shell::quote;

/// What describes or names a terminal or its tab. The caller's are dropped, and the host's stay.
const OF_A_TERMINAL: &str = "TERM TERM_* TERMCAP TERMINFO TERMINFO_DIRS TERMINAL_EMULATOR COLORTERM COLORFGBG LINES \
    COLUMNS TTY GPG_TTY SSH_TTY WINDOWID LC_TERMINAL LC_TERMINAL_VERSION TMUX* STY WINDOW CMUX_* PMUX_TOKEN ZELLIJ* \
    KITTY_* WEZTERM_* GHOSTTY_* ITERM_* ALACRITTY_* KONSOLE_* GNOME_TERMINAL_* VTE_VERSION TILIX_ID TERMINATOR_* \
    WT_SESSION WT_PROFILE_ID WARP_* HERDR_* INSIDE_EMACS NVIM VIM_TERMINAL VSCODE_INJECTION VSCODE_NONCE \
    VSCODE_SHELL_* USER_ZDOTDIR SHELL_SESSION_* PROMPT_COMMAND XTERM_* HANDOVER_TERMINAL_SOCKET";
/// The user's own settings among those.
const SETTINGS: &str = "TMUX_TMPDIR CMUX_SOCKET_PASSWORD";
/// What each shell keeps for itself, and our own.
const OF_A_SHELL: &str = "_ PWD OLDPWD SHLVL IFS OPTIND OPTARG PPID LINENO RANDOM SECONDS PS1 PS2 PS4 SHELLOPTS BASHOPTS \
    BASH_VERSION _hd_* HANDOVER_DISPLAY_LAUNCH*";
/// Passed on, but not put back: `PATH` has its own rule, and assigning one of the others makes zsh change its user.
const SET_ONCE: &str = "PATH UID EUID GID EGID USERNAME";

/// Holds the names that have a copy.
const COPIED: &str = "HANDOVER_DISPLAY_LAUNCH_NAMES";
/// Linux allows 128 KiB for one variable, and a copy has a longer name.
const MAX_COPIED_BYTES: usize = 127 << 10;

/// A name that a shell holds read-only fails the trial in the subshell, and is left as it is.
const RESTORE_IN_POSIX: &str = r#"_hd_restore() { for _hd_name; do
eval "_hd_value=\${_hd_kept_${_hd_name}_-} _hd_now=\${$_hd_name+set}\${$_hd_name-}"; unset "_hd_kept_${_hd_name}_"
if [ "$_hd_now" = "set$_hd_value" ]; then export "$_hd_name"
elif (export "$_hd_name=$_hd_value") 2>/dev/null; then export "$_hd_name=$_hd_value"; fi
done; unset _hd_name _hd_value _hd_now; }
eval "_hd_restore ${HANDOVER_DISPLAY_LAUNCH_NAMES-}"; unset HANDOVER_DISPLAY_LAUNCH_NAMES"#;
/// A copy's name never ends in `PATH`, so fish does not take it for a list.
const RESTORE_IN_FISH: &str = r#"for _hd_name in (string split -n ' ' -- $HANDOVER_DISPLAY_LAUNCH_NAMES)
set -l _hd_copy _hd_kept_{$_hd_name}_; set -gx $_hd_name $$_hd_copy 2>/dev/null; set -eg $_hd_copy
end; set -eg HANDOVER_DISPLAY_LAUNCH_NAMES"#;

/// The variables that a program takes from its caller.
pub(super) struct Inherited<'a> {
    variables: Vec<(&'a str, &'a OsStr)>,
    except: &'a [String],
}

impl<'a> Inherited<'a> {
    /// A name that no shell can set is left out, as only an argument list could carry it.
    pub(super) fn new(context: &'a Context, except: &'a [String]) -> Self {
        let passed_on = |(name, value): (&'a OsString, &'a OsString)| {
            let name = name.to_str().filter(|name| handover_sys::is_variable_name(name))?;
            if is_of_a_terminal(name) || is_among(OF_A_SHELL, name) || except.iter().any(|other| other == name) {
                return None;
            }
            Some((name, if name == "ZDOTDIR" { users_zdotdir(context, value)? } else { value }))
        };
        Self { variables: context.vars().iter().filter_map(passed_on).collect(), except }
    }

    /// Code for the launch script, which replaces the host's variables with these.
    pub(super) fn replace_hosts(&self, with_copies: bool) -> String {
        let pattern = |names: &str| names.split_whitespace().collect::<Vec<_>>().join("|");
        let (settings, terminal, shell) = (pattern(SETTINGS), pattern(OF_A_TERMINAL), pattern(OF_A_SHELL));
        let held_back = self.except.iter().filter(|name| handover_sys::is_variable_name(name));
        let held_back: String = held_back.map(|name| format!("|{name}")).collect();
        // Words of a value may pass for names here, and unsetting those does no harm.
        let mut code = format!(
            r#"set -f; for _hd_name in $(export -p); do _hd_name=${{_hd_name%%=*}}; case $_hd_name in
{settings}) unset "$_hd_name";;
''|[0-9]*|*[!A-Za-z0-9_]*|PATH|{terminal}|{shell}{held_back}) ;;
*) command unset -v "$_hd_name" 2>/dev/null;;
esac; done; set +f
"#
        );
        let own = self.variables.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned()));
        for (name, value) in own.chain(with_copies.then(|| self.copies()).into_iter().flatten()) {
            code += &format!("command export {name}={} 2>/dev/null\n", quote_bytes(&value));
        }
        code
    }

    /// The same for a command that has the caller's variables already, and stays in the caller's terminal.
    pub(super) fn apply_to(&self, command: &mut Command, with_copies: bool) {
        for name in self.except {
            command.env_remove(name);
        }
        command.envs(with_copies.then(|| self.copies()).into_iter().flatten());
    }

    /// Code for the user's shell, which undoes what the start-up files did to these variables.
    pub(super) fn restore(dialect: Dialect) -> &'static str {
        if dialect == Dialect::Fish { RESTORE_IN_FISH } else { RESTORE_IN_POSIX }
    }

    fn copies(&self) -> Vec<(String, OsString)> {
        let fits = |name: &str, value: &OsStr| name.len() + value.len() <= MAX_COPIED_BYTES;
        let copied = self.variables.iter().filter(|(name, value)| !is_among(SET_ONCE, name) && fits(name, value));
        let names = copied.clone().map(|(name, _)| *name).collect::<Vec<_>>().join(" ");
        let copies = copied.map(|(name, value)| (format!("_hd_kept_{name}_"), (*value).to_owned()));
        copies.chain([(COPIED.to_owned(), names.into())]).collect()
    }
}

fn is_of_a_terminal(name: &str) -> bool {
    is_among(OF_A_TERMINAL, name) && !is_among(SETTINGS, name)
}

/// A host loads its shell integration by pointing `ZDOTDIR` at its own files, and keeps the user's aside.
fn users_zdotdir<'a>(context: &'a Context, zdotdir: &'a OsStr) -> Option<&'a OsStr> {
    let hosts = [
        ("CMUX_SHELL_INTEGRATION_DIR", "CMUX_ZSH_ZDOTDIR"),
        ("GHOSTTY_RESOURCES_DIR", "GHOSTTY_ZSH_ZDOTDIR"),
        ("KITTY_INSTALLATION_DIR", "KITTY_ORIG_ZDOTDIR"),
    ];
    let is_inside =
        |folder| context.var(folder).is_some_and(|folder| std::path::Path::new(zdotdir).starts_with(folder));
    match hosts.into_iter().find(|(folder, _)| is_inside(folder)) {
        Some((_, kept_aside)) => context.var(kept_aside).map(OsStr::new),
        None => Some(zdotdir),
    }
}

/// Bytes that are not UTF-8 are spelt out, since bash's `read` can take the next byte with one.
fn quote_bytes(value: &OsStr) -> String {
    let mut word = String::new();
    for chunk in value.as_bytes().utf8_chunks() {
        word += &quote(chunk.valid());
        word.extend(chunk.invalid().iter().map(|byte| format!(r#""$(printf '\{byte:03o}')""#)));
    }
    word
}
