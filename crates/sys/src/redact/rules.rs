//! What a credential looks like.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

/// Names whose value is a credential, as they end in variables, flags and settings.
const NAMES: &str = r"(?:(?:api|access|secret|private|auth|signing|encryption|account|master|license)[_-]?key|(?-i:_KEY|_PASS|_PWD)|secret|token|pass(?:word|wd|phrase)|credentials?|_auth)";
const NAME_CLUES: &str = "key pass _pwd secret token credential _auth";
const PREFIX_CLUES: &str = "sk- sk_ rk_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox xapp- aiza pypi-ag ya29. \
    dop_v1_ shpat_ npm_ hf_ xai- akia asia sg. eyj";

/// Each rule, after the words of which a text must hold one, in any case, for it to match. Compiling them all
/// takes longer than a whole handover, and most texts need none.
///
/// A rule's `secret` group is replaced. Its `guess` group is replaced unless it reads as code or prose.
const RULES: [(&str, &str); 17] = [
    (
        "-----begin",
        r"(?s)(?<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----)",
    ),
    // A key whose other end was cut off.
    (
        "-----begin",
        r"(?<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:\s|\\[nr])+(?:\d+(?:\t|: |→))?(?:[A-Za-z0-9+/=]{16,}|[A-Za-z-]+: [^\n]*))*)",
    ),
    ("-----end", r"(?<secret>(?:[A-Za-z0-9+/=]+(?:\r?\n|\\n))+-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----)"),
    (
        PREFIX_CLUES,
        r"(?x) (?: (?-u:\b) | \\[nt] ) (?<secret>
            (?: sk- | [sr]k_(?:live|test)_ | whsec_ | gh[pousr]_ | github_pat_ | glpat- | xox[a-z]- | xapp- | AIza
              | pypi-Ag | ya29\. | dop_v1_ | shpat_ ) [A-Za-z0-9_-]{13,}
            | (?: npm_ | hf_ | gsk_ | xai- ) [A-Za-z0-9]{30,}
            | (?: AKIA | ASIA ) [A-Z0-9]{16}
            | SG\. [A-Za-z0-9_-]{16,} \. [A-Za-z0-9_-]{16,}
            | eyJ [A-Za-z0-9_-]{8,} \. [A-Za-z0-9_-]{8,} \. [A-Za-z0-9_-]* )",
    ),
    ("sk_", r"(?-u:\b)(?<guess>sk_[A-Za-z0-9_-]{13,})"),
    ("://", r"://[^\s/:@]*:(?<secret>[^\s/]+)@"),
    ("hooks", r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?<secret>[A-Za-z0-9/_-]+)"),
    ("authorization", r#"(?i)authorization\\?["']?\s*[:=]\s*\\?["']?(?:bearer|basic|token)\s+(?<secret>[^\s"'\\$]+)"#),
    ("bearer", r"(?i:bearer)\s+(?<secret>[A-Za-z0-9._~+/=-]{16,})"),
    ("bearer", r"(?i:bearer)\s+(?<guess>[A-Za-z0-9._~+/=-]{6,})"),
    ("cookie:", r#"(?i)cookie: (?<secret>[^\s="']+=[^\n"']+)"#),
    ("curl", r#"curl [^\n]*?(?:-u|--user)[ =]["']?[^\s:]+:(?<secret>[^\s"'$]+)"#),
    (NAME_CLUES, r#"(?i){NAMES}\\?["']?[ \t]*(?::=|=>|[:=])[ \t]*\\?"(?<secret>[^"$\\\n][^"\n]*[^"\\\n])\\?""#),
    (NAME_CLUES, r#"(?i){NAMES}["']?[ \t]*(?::=|=>|[:=])[ \t]*'(?<secret>[^'\n]{2,})'"#),
    (NAME_CLUES, r#"(?i){NAMES}=(?<secret>[^\s"'$=\\][^\s"'&\\]{2,})"#),
    (NAME_CLUES, r#"(?i){NAMES}(?:[ \t]*:[ \t]*|[ \t]+=[ \t]*| is )["'`]?(?<guess>[^\s"'`,;\\]{6,})"#),
    (NAME_CLUES, r#"(?i)--[a-z-]*{NAMES} +["']?(?<secret>[^\s"'$<-][^\s"']{5,})"#),
];

static COMPILED: [OnceLock<Option<Regex>>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

/// Colour codes, and any other control character but a tab or a line feed.
static CONTROLS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[\p{Cc}--[\t\n]]").ok());

pub(super) fn that_may_match(text: &str) -> Vec<&'static Regex> {
    let text = text.to_ascii_lowercase();
    let hinted = RULES.iter().zip(&COMPILED).filter(|((clues, _), _)| clues.split(' ').any(|clue| text.contains(clue)));
    let compile = |rule: &str| Regex::new(&rule.replace("{NAMES}", NAMES)).ok();
    hinted.filter_map(|((_, rule), compiled)| compiled.get_or_init(|| compile(rule)).as_ref()).collect()
}

pub(super) fn without_controls(text: &str) -> Cow<'_, str> {
    let has_any = text.contains(|c: char| c.is_control() && c != '\n' && c != '\t');
    has_any.then(|| CONTROLS.as_ref()).flatten().map_or(Cow::Borrowed(text), |codes| codes.replace_all(text, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_compiles_and_ordinary_text_needs_none() {
        let every_clue = RULES.map(|(clues, _)| clues).join(" ");
        assert_eq!((that_may_match(&every_clue).len(), CONTROLS.is_some()), (RULES.len(), true));
        assert!(that_may_match("Fix the importer").is_empty());
    }
}
