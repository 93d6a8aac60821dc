//! Hiding the secrets in a command that the user wrote, so that it can be shown and stored.

use super::Vars;
use super::profile::is_variable_name;
use crate::shell;

const HIDDEN: &str = "REDACTED";
const SECRET_NAMES: [&str; 10] =
    ["key", "token", "secret", "password", "passwd", "credential", "credentials", "auth", "authorization", "cookie"];
const KEY_PREFIXES: [&str; 7] = ["sk-", "sk_", "ghp_", "gho_", "github_pat_", "xoxb-", "AIza"];

/// `words`, with all that may be a secret replaced. In doubt it hides too much.
pub(super) fn words(words: &[String], vars: &Vars) -> Vec<String> {
    let secrets = vars.iter().filter(|(name, _)| names_a_secret(&name.to_string_lossy()));
    let secrets: Vec<&str> = secrets.filter_map(|(_, value)| value.to_str()).filter(|value| value.len() >= 8).collect();
    let mut previous = "";
    let mut shown = Vec::new();
    for word in words {
        let is_value = previous.starts_with('-') && !previous.contains('=') && !word.starts_with("--");
        shown.push(match secret_start(word) {
            _ if is_value && names_a_secret(previous) => HIDDEN.to_owned(),
            Some(start) => format!("{}{HIDDEN}", hide_values(&word[..start], &secrets)),
            None => hide_values(word, &secrets),
        });
        previous = word;
    }
    shown
}

/// A shell line, given with its words: as written if it holds no secret, otherwise put together again.
pub(super) fn line(line: &str, original: &[String], vars: &Vars) -> String {
    let shown = words(original, vars);
    if shown == original {
        return line.to_owned();
    }
    let is_syntax = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./=~$&|;".contains(c));
    let write = |word: &String| if !word.is_empty() && is_syntax(word) { word.clone() } else { shell::quote(word) };
    shown.iter().map(write).collect::<Vec<_>>().join(" ")
}

fn hide_values(text: &str, secrets: &[&str]) -> String {
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
}

fn names_a_secret(name: &str) -> bool {
    name.to_lowercase().split(['_', '-', '.']).any(|part| SECRET_NAMES.iter().any(|secret| part.ends_with(secret)))
}

/// Where a secret begins in `word`. The rest of the word goes with it.
fn secret_start(word: &str) -> Option<usize> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    word.char_indices().find_map(|(at, c)| {
        let (before, rest) = word.split_at(at);
        if c == '=' || c == ':' {
            let name = before.trim_end_matches(['"', '\'', ' ']).rsplit(|c| !in_name(c)).next().unwrap_or_default();
            // Variables are how keys usually travel, under any name.
            let is_variable = c == '=' && is_variable_name(name) && name == name.to_uppercase();
            let has_login =
                rest.strip_prefix("://").and_then(|url| url.split('/').next()).is_some_and(|host| host.contains('@'));
            if has_login {
                return Some(at + "://".len());
            }
            return (is_variable || names_a_secret(name)).then_some(at + 1);
        }
        let is_key = rest.len() >= 16 && KEY_PREFIXES.iter().any(|prefix| rest.starts_with(prefix));
        (is_key && !before.ends_with(|c| in_name(c) || c == '/')).then_some(at)
    })
}
