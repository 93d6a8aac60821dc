//! The terminal apps that we know: how to tell that the caller is in one, and how to open a window of it.
//!
//! In a command, `{script}` is the script's path and `{NAME}` a variable. Where a command cannot be made or fails,
//! the next is tried.

/// What shows that the caller is in an app.
pub(super) enum Sign {
    /// The variable is set.
    Has(&'static str),
    /// The variable starts with this.
    Is(&'static str, &'static str),
}

pub(super) struct App {
    pub(super) name: &'static str,
    /// Any one will do.
    pub(super) signs: &'static [Sign],
    /// Whether it may stand in for the caller's own, in the table's order.
    pub(super) is_fallback: bool,
    pub(super) commands: &'static [&'static [&'static str]],
}

use Sign::{Has, Is};

const fn own(name: &'static str, signs: &'static [Sign], commands: &'static [&'static [&'static str]]) -> App {
    App { name, signs, is_fallback: false, commands }
}

const fn any(name: &'static str, signs: &'static [Sign], commands: &'static [&'static [&'static str]]) -> App {
    App { name, signs, is_fallback: true, commands }
}

const ALACRITTY: &[Sign] = &[Is("TERM", "alacritty"), Has("ALACRITTY_SOCKET")];
const KITTY: &[Sign] = &[Is("TERM", "xterm-kitty"), Has("KITTY_WINDOW_ID")];
const WEZTERM: &[Sign] = &[Is("TERM_PROGRAM", "WezTerm")];
/// Without `--no-auto-start`, a dead socket would start a server that nobody sees. It is a tab, since a new window
/// goes to the default workspace, and is hidden from a user who is in another.
const WEZTERM_SPAWN: &[&str] =
    &["{WEZTERM_EXECUTABLE_DIR}/wezterm", "cli", "--no-auto-start", "spawn", "--", "{script}"];

const ITERM_SCRIPT: &str = r#"on run argv
tell application id "com.googlecode.iterm2" to create window with default profile command (item 1 of argv)
end run"#;
const GHOSTTY_SCRIPT: &str = r#"on run argv
tell application id "com.mitchellh.ghostty"
set settings to new surface configuration
set command of settings to (item 1 of argv)
new window with configuration settings
end tell
end run"#;

/// Only the caller's own app is scripted, since macOS asks before one app may script another.
#[rustfmt::skip]
pub(super) const MACOS: &[App] = &[
    own("iTerm2", &[Is("TERM_PROGRAM", "iTerm.app")], &[&["osascript", "-e", ITERM_SCRIPT, "{script}"]]),
    // cmux and other apps that embed Ghostty also have its TERM_PROGRAM.
    own("Ghostty", &[Is("__CFBundleIdentifier", "com.mitchellh.ghostty")], &[&["osascript", "-e", GHOSTTY_SCRIPT, "{script}"]]),
    own("WezTerm", WEZTERM, &[WEZTERM_SPAWN]),
    own("Warp", &[Is("__CFBundleIdentifier", "dev.warp.Warp")], &[&["open", "-b", "{__CFBundleIdentifier}", "{script}"]]),
    own("kitty", KITTY, &[&["kitty", "-o", "macos_quit_when_last_window_closed=yes", "{script}"]]),
    own("Alacritty", ALACRITTY, &[
        &["alacritty", "msg", "create-window", "-e", "{script}"],
        &["open", "-n", "-b", "org.alacritty", "--args", "-e", "{script}"],
    ]),
    any("Terminal", &[Is("TERM_PROGRAM", "Apple_Terminal")], &[&["open", "-a", "Terminal", "{script}"]]),
];

/// Before Windows 11, `wt.exe` run without `cmd.exe` does nothing and reports no error.
#[rustfmt::skip]
pub(super) const WSL: &[App] = &[any("Windows Terminal", &[Has("WT_SESSION")], &[&[
    "cmd.exe", "/d", "/c", "wt.exe", "-w", "0", "new-tab", "wsl.exe", "-d", "{WSL_DISTRO_NAME}", "-u", "{USER}", "-e", "{script}",
]])];

#[rustfmt::skip]
pub(super) const LINUX: &[App] = &[
    any("the desktop's terminal", &[], &[&["xdg-terminal-exec", "{script}"]]),
    any("the system's terminal", &[], &[&["x-terminal-emulator", "-e", "{script}"]]),
    // Ghostty 1.2 takes `+new-window -e`, and opens a shell in place of the command.
    any("Ghostty", &[Is("TERM", "xterm-ghostty"), Is("TERM_PROGRAM", "ghostty")], &[&["ghostty", "-e", "{script}"]]),
    any("WezTerm", WEZTERM, &[WEZTERM_SPAWN, &["wezterm", "start", "--", "{script}"]]),
    any("GNOME Console", &[Is("TERM_PROGRAM", "kgx")], &[&["kgx", "-e", "{script}"]]),
    any("kitty", KITTY, &[&["kitty", "{script}"]]),
    any("Alacritty", ALACRITTY, &[&["alacritty", "msg", "create-window", "-e", "{script}"], &["alacritty", "-e", "{script}"]]),
    any("Ptyxis", &[Has("PTYXIS_VERSION")], &[&["ptyxis", "--new-window", "--", "{script}"]]),
    // It never gets GNOME_TERMINAL_SCREEN: with a stale one it exits 0 and opens nothing.
    any("GNOME Terminal", &[Has("GNOME_TERMINAL_SERVICE")], &[&["gnome-terminal", "--window", "--", "{script}"]]),
    any("Konsole", &[Has("KONSOLE_VERSION")], &[&["konsole", "-e", "{script}"]]),
    any("Tilix", &[Has("TILIX_ID")], &[&["tilix", "-e", "{script}"]]),
    any("Terminator", &[Has("TERMINATOR_UUID")], &[&["terminator", "-x", "{script}"]]),
    any("Xfce Terminal", &[], &[&["xfce4-terminal", "-x", "{script}"]]),
    any("foot", &[Is("TERM", "foot")], &[&["foot", "{script}"]]),
    any("xterm", &[Has("XTERM_VERSION")], &[&["xterm", "-e", "{script}"]]),
];
