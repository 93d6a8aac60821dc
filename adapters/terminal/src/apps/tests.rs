use handover_display_testkit::Sandbox;

use super::*;

const MACOS: bool = true;
const LINUX: bool = false;

/// The commands, with `S` for the script, on a system that has these programs and `NAME=VALUE` variables.
fn commands(window: &Window, is_macos: bool, programs: &str, variables: &str) -> Result<Vec<String>> {
    let sandbox = Sandbox::new();
    programs.split_whitespace().for_each(|program| sandbox.link(program, "/bin/sh"));
    let bin = sandbox.path("bin").to_str().unwrap().to_owned();
    let variables = variables.replace("BIN", &bin);
    let variables = variables.split_whitespace().map(|setting| setting.split_once('=').unwrap());
    let context = variables.fold(Context::new(sandbox.vars(), "/"), |all, (name, value)| all.with_var(name, value));
    let launchers = window.first(MAX_LAUNCHERS, &context, "S", is_macos)?;
    Ok(launchers.iter().map(|it| it.words.join("|").strip_prefix(&format!("{bin}/")).unwrap().to_owned()).collect())
}

fn known(is_macos: bool, programs: &str, variables: &str) -> Vec<String> {
    commands(&Window::OfKnownApp, is_macos, programs, variables).unwrap()
}

#[test]
fn on_macos_the_callers_app_comes_first_and_terminal_stands_in() {
    let iterm = "osascript|-e|on run argv\ntell application id \"com.googlecode.iterm2\" to create window with default \
        profile command (item 1 of argv)\nend run|S";
    let ghostty = "osascript|-e|on run argv\ntell application id \"com.mitchellh.ghostty\"\nset settings to new surface \
        configuration\nset command of settings to (item 1 of argv)\nnew window with configuration settings\nend tell\n\
        end run|S";
    for (variables, own) in [
        ("TERM_PROGRAM=Apple_Terminal", &[][..]),
        ("TERM_PROGRAM=vscode", &[]),
        ("TERM_PROGRAM=ghostty __CFBundleIdentifier=com.cmuxterm.app", &[]),
        ("TERM_PROGRAM=iTerm.app", &[iterm]),
        ("TERM_PROGRAM=ghostty __CFBundleIdentifier=com.mitchellh.ghostty", &[ghostty]),
        ("TERM_PROGRAM=WezTerm WEZTERM_EXECUTABLE_DIR=BIN", &["wezterm|cli|--no-auto-start|spawn|--|S"]),
        ("__CFBundleIdentifier=dev.warp.Warp-Stable", &["open|-b|dev.warp.Warp-Stable|S"]),
        ("KITTY_WINDOW_ID=1", &["kitty|-o|macos_quit_when_last_window_closed=yes|S"]),
        ("ALACRITTY_SOCKET=/s", &["alacritty|msg|create-window|-e|S", "open|-n|-b|org.alacritty|--args|-e|S"]),
    ] {
        let expected = [own, &["open|-a|Terminal|S"]].concat();
        assert_eq!(known(MACOS, "open osascript wezterm kitty alacritty", variables), expected, "{variables}");
    }
}

#[test]
fn on_linux_the_callers_app_comes_before_the_desktops() {
    for (variables, own) in [
        ("", "xdg-terminal-exec|S"),
        ("TERM_PROGRAM=ghostty", "ghostty|-e|S"),
        ("TERM_PROGRAM=WezTerm WEZTERM_EXECUTABLE_DIR=BIN", "wezterm|cli|--no-auto-start|spawn|--|S"),
        ("TERM_PROGRAM=WezTerm", "wezterm|start|--|S"),
        ("TERM_PROGRAM=kgx", "kgx|-e|S"),
        ("TERM_PROGRAM=ghostty TERM=xterm-kitty", "kitty|S"),
        ("ALACRITTY_SOCKET=/s", "alacritty|msg|create-window|-e|S"),
        ("PTYXIS_VERSION=47", "ptyxis|--new-window|--|S"),
        ("GNOME_TERMINAL_SERVICE=:1.2", "gnome-terminal|--window|--|S"),
        ("KONSOLE_VERSION=221203", "konsole|-e|S"),
        ("TILIX_ID=1", "tilix|-e|S"),
        ("TERMINATOR_UUID=1", "terminator|-x|S"),
        ("TERM=foot-extra", "foot|S"),
        ("XTERM_VERSION=379", "xterm|-e|S"),
    ] {
        let programs = format!("xdg-terminal-exec {}", own.split('|').next().unwrap());
        assert_eq!(known(LINUX, &programs, &format!("DISPLAY=:9 {variables}"))[0], own, "{variables}");
    }
    let installed = known(LINUX, "xterm xfce4-terminal x-terminal-emulator", "WAYLAND_DISPLAY=w KITTY_WINDOW_ID=1");
    assert_eq!(installed, ["x-terminal-emulator|-e|S", "xfce4-terminal|-x|S", "xterm|-e|S"]);
}

#[test]
fn wsl_opens_windows_terminal_unless_cmd_would_misread_a_word() {
    let wsl = |distro: &str| known(LINUX, "cmd.exe xterm", &format!("DISPLAY=:0 USER=me WSL_DISTRO_NAME={distro}"));
    let expected = "cmd.exe|/d|/c|wt.exe|-w|0|new-tab|wsl.exe|-d|Ubuntu-24.04|-u|me|-e|S";
    assert_eq!(wsl("Ubuntu-24.04"), [expected, "xterm|-e|S"]);
    assert_eq!(wsl("a&b"), ["xterm|-e|S"]);
}

#[test]
fn with_no_desktop_or_no_app_there_is_no_window() {
    for (is_macos, programs, variables, why) in [
        (MACOS, "open", "SSH_CONNECTION=1", "no desktop"),
        (MACOS, "open", "CI=true", "no desktop"),
        (LINUX, "xterm", "XTERM_VERSION=379", "no desktop"),
        (LINUX, "cmd.exe", "WSL_DISTRO_NAME=a USER=me SSH_CONNECTION=1", "no desktop"),
        (LINUX, "", "DISPLAY=:9", "no terminal app"),
    ] {
        let error = commands(&Window::OfKnownApp, is_macos, programs, variables).unwrap_err();
        assert!(error.message().contains(why), "{variables}: {error}");
    }
}

#[test]
fn the_users_own_command_gets_the_script_where_it_asks_or_else_last() {
    let own = |words: &[&str]| {
        let window = Window::ByCommand(words.iter().map(|word| word.to_string()).collect());
        commands(&window, LINUX, "app xterm", "DISPLAY=:9")
    };
    assert_eq!(own(&["app", "--run={script}", "{other}"]).unwrap(), ["app|--run=S|{other}"]);
    assert_eq!(own(&["app", "-e"]).unwrap(), ["app|-e|S"]);
    assert!(own(&["absent"]).unwrap_err().message().contains("\"absent\" of terminal_command was not found"));
}
