//! What a command adds to the rules for text: its words show where a value begins and ends.

use super::Redactor;
use crate::{is_variable_name, shell};

/// Unlike the mark in text, it needs no quotes in a shell line.
const MARK: &str = "REDACTED";
const SECRET_NAMES: [&str; 10] =
    ["key", "token", "secret", "password", "passwd", "credential", "credentials", "auth", "authorization", "cookie"];

impl Redactor {
    /// A command's words, with `REDACTED` in place of all that may be a secret. In doubt it hides too much.
    pub fn words(&self, words: &[String]) -> Vec<String> {
        let mut previous = "";
        let mut shown = Vec::new();
        for word in words {
            let is_value = previous.starts_with('-') && !previous.contains('=') && !word.starts_with("--");
            let follows_scheme = previous.to_ascii_lowercase().ends_with("bearer");
            shown.push(match secret_start(word) {
                _ if follows_scheme || is_value && names_a_secret(previous) => MARK.to_owned(),
                Some(start) => self.hide(&word[..start], MARK) + MARK,
                None => self.hide(word, MARK),
            });
            previous = word;
        }
        shown
    }

    /// A shell line, given with its words: as written if it holds no secret, otherwise put together again.
    pub fn line(&self, line: &str, words: &[String]) -> String {
        let shown = self.words(words);
        if shown == words {
            return line.to_owned();
        }
        let is_syntax = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./=~$&|;".contains(c));
        let write = |word: &String| if !word.is_empty() && is_syntax(word) { word.clone() } else { shell::quote(word) };
        shown.iter().map(write).collect::<Vec<_>>().join(" ")
    }
}

fn names_a_secret(name: &str) -> bool {
    name.to_lowercase().split(['_', '-', '.']).any(|part| SECRET_NAMES.iter().any(|secret| part.ends_with(secret)))
}

/// Where a named secret begins in `word`. The rest of the word goes with it.
fn secret_start(word: &str) -> Option<usize> {
    let in_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    word.match_indices(['=', ':']).find_map(|(at, sign)| {
        let (before, rest) = word.split_at(at);
        let name = before.trim_end_matches(['"', '\'', ' ']).rsplit(|c| !in_name(c)).next().unwrap_or_default();
        // Variables are how keys usually travel, under any name.
        let is_variable = sign == "=" && is_variable_name(name) && name == name.to_uppercase();
        let has_login =
            rest.strip_prefix("://").and_then(|url| url.split('/').next()).is_some_and(|host| host.contains('@'));
        if has_login { Some(at + "://".len()) } else { (is_variable || names_a_secret(name)).then_some(at + 1) }
    })
}
