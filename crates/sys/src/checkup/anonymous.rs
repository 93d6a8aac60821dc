//! Making a finding fit for a public bug report.

use std::cmp::Reverse;
use std::path::Path;

use nix::unistd::{User, geteuid, gethostname};

use crate::text::printable_line;
use crate::{Vars, folders, is_among, var};

const HIDDEN: &str = "<path>";
/// The variables by whose names a path is shown, besides the caller's own.
const FOLDER_VARIABLES: &str = "XDG_CONFIG_HOME XDG_STATE_HOME XDG_DATA_HOME XDG_RUNTIME_DIR TMPDIR TMUX_TMPDIR";
/// Names that many machines have, and that our own sentences use.
const COMMON_NAMES: &str = "root user node localhost handover display handover-display";

/// Takes paths, addresses, the user's and the machine's names and control characters out of a text.
///
/// A path stays only where it leads into a hidden folder of the home, or into a folder that a known variable names.
#[derive(Clone)]
pub struct Anonymiser {
    /// Folders and what stands for each, longest first.
    folders: Vec<(String, String)>,
    names: Vec<(String, &'static str)>,
}

impl Anonymiser {
    /// `variables` name more folders that may be shown by that name. `words` stay even if the user is called so.
    pub fn new(vars: &Vars, cwd: &Path, variables: &[&str], words: &[&str]) -> Self {
        let stand_in = |name: &str| match name {
            "HOME" => "~".to_owned(),
            _ if is_among(FOLDER_VARIABLES, name) || variables.contains(&name) => format!("${name}"),
            _ => HIDDEN.to_owned(),
        };
        // Whole values, since a message does not show where a path with spaces ends. tmux adds numbers to its own.
        let values = vars.iter().filter_map(|(name, value)| Some((value.to_str()?.split(',').next()?, name.to_str()?)));
        let mut folders = Vec::new();
        for (path, name) in values.chain(cwd.to_str().zip(Some(""))).filter(|(path, _)| path.starts_with('/')) {
            let real = Path::new(path).canonicalize().ok().and_then(|real| Some(real.to_str()?.to_owned()));
            folders.extend(
                real.into_iter().chain([path.trim_end_matches('/').to_owned()]).zip(std::iter::repeat(stand_in(name))),
            );
        }
        folders.retain(|(path, _)| path.len() > 1);
        folders.sort_by_key(|(path, stand_in)| (Reverse(path.len()), stand_in != "~", stand_in == HIDDEN));
        let mut names = names(vars);
        names.retain(|(name, _)| name.len() > 2 && !is_among(COMMON_NAMES, name) && !words.contains(&name.as_str()));
        names.sort_by_key(|(name, _)| Reverse(name.len()));
        Self { folders, names }
    }

    /// `text` on one line, with none of those.
    pub fn text(&self, text: &str) -> String {
        let in_path = |c: char| c.is_alphanumeric() || "-_.~".contains(c);
        let text = printable_line(text);
        let text =
            self.folders.iter().fold(text, |text, (path, stand_in)| replace_whole(&text, path, stand_in, in_path));
        let text = text.split(' ').map(without_path).collect::<Vec<_>>().join(" ");
        self.names
            .iter()
            .fold(text, |text, (name, stand_in)| replace_whole(&text, name, stand_in, char::is_alphanumeric))
    }
}

fn names(vars: &Vars) -> Vec<(String, &'static str)> {
    let of_home = folders::home(vars).and_then(|home| home.file_name()?.to_str()).filter(|name| *name != "home");
    let account = User::from_uid(geteuid()).ok().flatten().map(|user| user.name);
    let users = [var(vars, "USER"), var(vars, "LOGNAME"), of_home, account.as_deref()];
    let machine = gethostname().ok().and_then(|name| name.into_string().ok());
    let machines = [var(vars, "HOSTNAME"), machine.as_deref(), machine.as_deref().and_then(|it| it.split('.').next())];
    let users = users.into_iter().flatten().map(|name| (name.to_owned(), "<user>"));
    users.chain(machines.into_iter().flatten().map(|name| (name.to_owned(), "<machine>"))).collect()
}

/// Replaces `old` wherever no character that `joins` stands next to it.
fn replace_whole(text: &str, old: &str, new: &str, joins: impl Fn(char) -> bool + Copy) -> String {
    let (mut replaced, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(old) {
        replaced += before;
        // A full stop may end the sentence.
        let goes_on = after.starts_with(joins) && after.trim_start_matches('.').starts_with(joins);
        replaced += if replaced.ends_with(joins) || goes_on { old } else { new };
        rest = after;
    }
    replaced + rest
}

fn without_path(word: &str) -> String {
    let inner = word.trim_start_matches(['(', '`', '"', '\'']);
    let core = inner.trim_end_matches([')', '`', '"', '\'', ',', ';', ':', '.']);
    let is_known = core.starts_with("~/.") && !core.contains("..") || core.starts_with('$');
    let stand_in = match core {
        _ if core.contains("://") => "<address>",
        _ if core.contains('/') && !is_known => HIDDEN,
        _ => core,
    };
    format!("{}{stand_in}{}", &word[..word.len() - inner.len()], &inner[core.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_paths_that_everybody_has_stay() {
        let vars = [
            ("HOME", "/nowhere/jo ann"),
            ("USER", "joann"),
            ("LOGNAME", "codex"),
            ("HOSTNAME", "orion"),
            ("CODEX_HOME", "/srv/acme/codex"),
            ("TMUX", "/srv/a secret plan/socket,12,0"),
        ];
        let vars: Vars = vars.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let anonymiser = Anonymiser::new(&vars, Path::new("/nowhere/jo ann/big plan"), &["CODEX_HOME"], &["codex"]);
        for (text, shown) in [
            ("cannot use /nowhere/jo ann/.claude/settings.json: no", "cannot use ~/.claude/settings.json: no"),
            ("in /srv/acme/codex/hooks.json, and `/srv/acme/codex2`", "in $CODEX_HOME/hooks.json, and `<path>`"),
            ("/nowhere/jo ann/big plan/a.txt, /nowhere/jo ann/work/b", "<path>, <path>"),
            ("at /srv/a secret plan/socket.", "at <path>."),
            ("see https://orion.example/?t=1 (joann@orion)", "see <address> (<user>@<machine>)"),
            ("install codex\x1b[2J\n", "install codex\\u{1b}[2J\\n"),
        ] {
            assert_eq!(anonymiser.text(text), shown);
        }
    }
}
