//! Making a transcript's text fit to be stored and shown to another agent.

use std::borrow::Cow;
use std::sync::LazyLock;

use handover_brief::Vars;
use regex::{Captures, Regex};

const MARK: &str = "[redacted]";

/// Names whose value is a credential, as they end in variables, flags and settings.
const NAMES: &str = r"(?:(?:api|access|secret|private|auth|signing|encryption|account|master|license)[_-]?key|(?-i:_KEY|_PASS|_PWD)|secret|token|pass(?:word|wd|phrase)|credentials?|_auth)";

/// A rule's `secret` group is replaced. Its `guess` group is replaced unless it reads as code or prose.
static RULES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let key_body = r#"(?:(?:\s|\\[nr])+(?:\d+(?:\t|: |→))?(?:[A-Za-z0-9+/=]{16,}|[A-Za-z-]+: [^\n]*))*"#;
    [
        r"(?s)(?<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----)",
        // A key whose other end was cut off.
        &format!(r"(?<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----{key_body})"),
        r"(?<secret>(?:[A-Za-z0-9+/=]+(?:\r?\n|\\n))+-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----)",
        r"(?x) (?: (?-u:\b) | \\[nt] ) (?<secret>
            (?: sk- | [sr]k_(?:live|test)_ | whsec_ | gh[pousr]_ | github_pat_ | glpat- | xox[a-z]- | xapp- | AIza
              | pypi-Ag | ya29\. | dop_v1_ | shpat_ ) [A-Za-z0-9_-]{16,}
            | (?: npm_ | hf_ | gsk_ | xai- ) [A-Za-z0-9]{30,}
            | (?: AKIA | ASIA ) [A-Z0-9]{16}
            | SG\. [A-Za-z0-9_-]{16,} \. [A-Za-z0-9_-]{16,}
            | eyJ [A-Za-z0-9_-]{8,} \. [A-Za-z0-9_-]{8,} \. [A-Za-z0-9_-]* )",
        r"://[^\s/:@]*:(?<secret>[^\s/]+)@",
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?<secret>[A-Za-z0-9/_-]+)",
        r#"(?i)authorization\\?["']?\s*[:=]\s*\\?["']?(?:bearer|basic|token)\s+(?<secret>[^\s"'\\$]+)"#,
        r"(?i)bearer\s+(?<secret>[A-Za-z0-9._~+/=-]{16,})",
        r#"(?i)cookie: (?<secret>[^\s="']+=[^\n"']+)"#,
        r#"curl [^\n]*?(?:-u|--user)[ =]["']?[^\s:]+:(?<secret>[^\s"'$]+)"#,
        &format!(r#"(?i){NAMES}\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*\\?"(?<secret>[^"$\\\n][^"\n]*[^"\\\n])\\?""#),
        &format!(r#"(?i){NAMES}["']?[ \t]*(?::=|=>|[:=])[ \t]*'(?<secret>[^'\n]{{2,}})'"#),
        &format!(r#"(?i){NAMES}=(?<secret>[^\s"'$=\\][^\s"'&\\]{{2,}})"#),
        &format!(r#"(?i){NAMES}(?:[ \t]*:[ \t]*|[ \t]+=[ \t]*| is )["'`]?(?<guess>[^\s"'`,;\\]{{6,}})"#),
        &format!(r#"(?i)--[a-z-]*{NAMES} +["']?(?<secret>[^\s"'$<-][^\s"']{{5,}})"#),
    ]
    .into_iter()
    .filter_map(|rule| Regex::new(rule).ok())
    .collect()
});

/// Colour codes, and any other control character but a tab or a line feed.
static CONTROLS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\p{Cc}--[\t\n]]").ok());

/// Removes credentials and control characters from text.
pub(crate) struct Redactor {
    /// The values of the caller's own secret variables, longest first.
    known: Vec<String>,
}

impl Redactor {
    pub(crate) fn new(vars: &Vars) -> Self {
        let secret = |name: &str| name.split('_').any(|word| ["KEY", "TOKEN", "SECRET", "PASSWORD"].contains(&word));
        let values =
            vars.iter().filter(|(name, _)| secret(&name.to_string_lossy())).filter_map(|(_, value)| value.to_str());
        let mut known: Vec<_> =
            values.filter(|value| value.len() >= 8 && !value.starts_with('/')).map(str::to_owned).collect();
        known.sort_by_key(|value| std::cmp::Reverse(value.len()));
        Self { known }
    }

    pub(crate) fn clean(&self, text: &str) -> String {
        let mut text = CONTROLS.as_ref().map_or(Cow::Borrowed(text), |codes| codes.replace_all(text, "")).into_owned();
        for value in &self.known {
            text = text.replace(value, MARK);
        }
        for rule in RULES.iter() {
            if let Cow::Owned(changed) = rule.replace_all(&text, conceal) {
                text = changed;
            }
        }
        text
    }
}

fn conceal(found: &Captures<'_>) -> String {
    let whole = found.get_match();
    let guess = found.name("guess").filter(|guess| looks_made_up(guess.as_str()));
    let Some(secret) = found.name("secret").or(guess) else { return whole.as_str().to_owned() };
    let (before, after) = (secret.start() - whole.start(), secret.end() - whole.start());
    format!("{}{MARK}{}", &whole.as_str()[..before], &whole.as_str()[after..])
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
    fn every_rule_compiles() {
        assert_eq!((RULES.len(), CONTROLS.is_some()), (15, true));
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
            ["sk-ant-api03-", "ghp_", "github_pat_", "xoxb-", "AIza", "npm_"]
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
            commit 0123456789abcdef0123456789abcdef01234567 npm_config_registry_setting";
        assert_eq!(clean(text), text);
    }

    #[test]
    fn colour_codes_go_before_they_can_hide_a_credential() {
        assert_eq!(clean("\x1b[1mTOKEN\x1b[0m=abcdef\r\n\tok\0"), "TOKEN=[redacted]\n\tok");
    }
}
