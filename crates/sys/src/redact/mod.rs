//! The one redactor, for everything that is shown or stored.

mod command;
mod rules;

use std::borrow::Cow;
use std::cmp::Reverse;

use regex::Captures;

use crate::Vars;

const MARK: &str = "[redacted]";

/// Hides credentials in text and in commands.
#[derive(Clone, Default)]
pub struct Redactor {
    /// The values of the caller's own secret variables, longest first.
    known: Vec<String>,
}

impl Redactor {
    /// A redactor that also knows the values of the secret ones among `vars`.
    pub fn new(vars: &Vars) -> Self {
        let texts = vars.iter().filter_map(|(name, value)| Some((name.to_str()?, value.to_str()?)));
        texts.fold(Self::default(), |redactor, (name, value)| redactor.knowing(name, value))
    }

    /// Also knows the value of this variable, if its name says that it is a secret.
    #[must_use]
    pub fn knowing(mut self, name: &str, value: &str) -> Self {
        // A path says where a secret is kept, and is none itself.
        if value.len() >= 8 && !value.starts_with(['/', '~']) && is_secret_variable(name) {
            self.known.push(value.to_owned());
            self.known.sort_by_key(|value| Reverse(value.len()));
        }
        self
    }

    /// `text` with `[redacted]` in place of each credential.
    pub fn text(&self, text: &str) -> String {
        self.hide(text, MARK)
    }

    /// As [`text`](Self::text), for a program's output: its colour codes and control characters go first, since
    /// they can split a credential.
    pub fn clean(&self, text: &str) -> String {
        self.text(&rules::without_controls(text))
    }

    fn hide(&self, text: &str, mark: &str) -> String {
        let mut text = self.known.iter().fold(text.to_owned(), |text, value| text.replace(value, mark));
        for rule in rules::that_may_match(&text) {
            if let Cow::Owned(changed) = rule.replace_all(&text, |found: &Captures<'_>| conceal(found, mark)) {
                text = changed;
            }
        }
        text
    }
}

fn is_secret_variable(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_secret = |part: &str| {
        part == "key" || ["apikey", "token", "secret", "password", "passwd"].iter().any(|end| part.ends_with(end))
    };
    // Only at the end: `AUTH_MODE` and `COOKIE_DOMAIN` hold ordinary words.
    let ends = ["credential", "credentials", "auth", "authorization", "cookie", "passphrase", "_pass", "_pat"];
    name.split(['_', '-', '.']).any(is_secret) || ends.iter().any(|end| name.ends_with(end))
}

fn conceal(found: &Captures<'_>, mark: &str) -> String {
    let whole = found.get_match();
    let guess = found.name("guess").filter(|guess| looks_made_up(guess.as_str()));
    // A second pass must not take the markup that has come to stand after a mark.
    let is_hidden = |value: &str| value.strip_prefix(MARK).is_some_and(|rest| !rest.contains(char::is_alphanumeric));
    let Some(secret) = found.name("secret").or(guess).filter(|secret| !is_hidden(secret.as_str())) else {
        return whole.as_str().to_owned();
    };
    let (before, after) = (secret.start() - whole.start(), secret.end() - whole.start());
    format!("{}{mark}{}", &whole.as_str()[..before], &whole.as_str()[after..])
}

/// Tells `hunter22` from the `String` of `password: String` and the `lexer.next()` of `token = lexer.next()`.
fn looks_made_up(value: &str) -> bool {
    let value = value.trim_end_matches(['.', '!', '?', ')']);
    let code = value.contains(['(', '<', '[']) || value.starts_with(['$', '&']) || value.contains("::");
    !code
        && (value.contains(|c: char| c.is_ascii_digit() || "!@#%^*+".contains(c))
            || value.len() >= 20 && !value.contains('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clean(text: &str) -> String {
        Redactor::new(&Vars::from([("MY_TOKEN".into(), "plain-words-here".into())])).clean(text)
    }

    #[test]
    fn credentials_go_and_their_surroundings_stay() {
        // Built from parts, so that no scanner takes this file for a leak.
        let filler = "a1B2c3D4".repeat(5);
        let key = |kind| format!("-----{kind} RSA PRIVATE KEY-----");
        let whole_key = format!("{}\n{filler}\n{filler}\n{}", key("BEGIN"), key("END"));
        let mut cases = vec![
            ("use {} now", whole_key.replace('\n', "\\n")),
            ("{}\nafter", whole_key),
            ("{}\n[…]", format!("{}\n{filler}\n{filler}", key("BEGIN"))),
            ("[…]\n{}", format!("{filler}\nabc=\n{}", key("END"))),
            ("id {}.", format!("AKIA{}", "A1".repeat(8))),
            ("jwt {} end", format!("eyJ{filler}.{filler}.{filler}")),
            ("it printed {}.", "plain-words-here".into()),
            ("export DB_PASSWORD=\"{}\"", "two words".into()),
            ("postgres://me:{}@db/x", "p@ss".into()),
            ("aws_secret_access_key = {}", format!("ab/{filler}")),
        ];
        cases.extend(
            ["sk-ant-api03-", "ghp_", "github_pat_", "xoxb-", "AIza", "npm_", "glpat-", "sk_"]
                .map(|start| ("키는{}입니다", format!("{start}{filler}"))),
        );
        let shapes = [
            "STRIPE_KEY={} make",
            "{\"apiKey\": \"{}\", \"a\": 1}",
            "{\\\"client_secret\\\":\\\"{}\\\"}",
            "password: {}\nuser: me",
            "token = '{}'",
            "the password is {} for now",
            "curl -H 'Authorization: Basic {}' x",
            "send Bearer {} with it",
            "curl -s -u me:{} x",
            "login --password {} --yes",
            "https://x/?access_token={}&page=2",
        ];
        cases.extend(shapes.map(|shape| (shape, "hunter22".to_owned())));
        for (shape, secret) in cases {
            assert_eq!(clean(&shape.replace("{}", &secret)), shape.replace("{}", MARK), "{shape}");
        }
    }

    #[test]
    fn code_and_prose_stay() {
        let text = "let token = lexer.next(); password: String, max_tokens=4096 the token is missing. \
            API_KEY=$API_KEY task-management-system-overview http://localhost:8080/a@b if token == other \
            the bearer of bad news, Bearer authentication, commit 0123456789abcdef0123456789abcdef01234567 npm_config_registry_setting";
        assert_eq!(clean(text), text);
    }

    #[test]
    fn what_was_redacted_stays_as_it_is() {
        assert_eq!(clean("Ran `API_KEY=[redacted]`, and"), "Ran `API_KEY=[redacted]`, and");
        assert_eq!(clean("API_KEY=[redacted]hunter22"), "API_KEY=[redacted]");
    }

    #[test]
    fn colour_codes_go_before_they_can_hide_a_credential() {
        assert_eq!(clean("\x1b[1mTOKEN\x1b[0m=abcdef\r\n\tok\0"), "TOKEN=[redacted]\n\tok");
    }
}
