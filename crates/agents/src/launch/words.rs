//! Targets from plain words, in English or Korean.
//!
//! An agent's name counts only where the clause around it is understood to send the work there, or to rule that
//! agent out. Any other mention is refused, since a wrong guess starts an agent that may act without asking.

use super::{Config, Error, Target, Vars};
use crate::kind::profile_names;

pub(super) const KOREAN_AND: [&str; 7] = ["이랑", "랑", "하고", "그리고", "와", "과", "및"];
pub(super) const KOREAN_TO: [&str; 7] = ["으로", "로", "에게", "한테", "에게로", "한테로", "에"];

/// Verbs that mean a handover whatever their object is.
const HAND_OVER: &str = "hand handover handoff hand-over hand-off delegate";
/// The same in Korean, as the stems that their forms begin with.
const KOREAN_HAND_OVER: &str = "넘겨 넘기 넘길 넘김 넘어가 인계 인수인계 핸드오버 핸드오프 맡겨 맡기 이어";
/// Words that a request for a handover is made of.
const PLAIN: &str = "a agent agents also and another ask both but can continue could current everything finish \
    fresh give go going have here i i'd in into it just keep launch let let's lets like me move my new next now off \
    ok okay on open our over pass please pls rest resume run send session sessions so spawn start switch tab tabs \
    take task terminal thanks that the then this to transfer up us use using want we window with work would you \
    새 새로 새로운 새탭 탭 창 세션 이 이거 이걸 지금 이제 현재 작업 둘 다 둘다 모두 각각 좀 줘 주세요 해줘 해 \
    을 를 도 탭에서 탭으로 탭을 탭에 창에서 세션으로 세션을 작업을 쪽으로 누구 에이전트";
const KOREAN_PLAIN_STEMS: &str = "열어 띄워 보내 옮겨 전환 계속 진행 실행 시작 부탁";
/// Verbs whose object is asked to do the work. The first list needs a `to` after that object.
const ASK: &str = "ask tell get want need";
const LET: &str = "let have";
/// Objects of those verbs that name nobody.
const NOBODY: &str =
    "an anyone anybody else him her them other some someone somebody receiver user your back ready rid";
/// Words that turn a clause around or leave it open.
const DOUBT: &str = "not no never don't dont can't cannot won't shouldn't except without or unless if maybe either \
    neither nor 안 못 마 또는 혹은 나 이나";
const KOREAN_DOUBT_STEMS: &str = "말고 말아 말자 마세요 마라 않 안돼 안됨 금지 아니";
/// Words after which the rest of a clause says why, and not who.
const REASON: &str = "to and for so then because since as";
/// What the subject of a sentence has run into.
const TROUBLE: &str = "quota limit limits limited rate-limited credits tokens down stuck exhausted";
const KOREAN_TROUBLE_STEMS: &str = "한도 쿼터 리밋 토큰 사용량";
/// Words before a name, and after one, that rule it out.
const NOT_BEFORE: [&[&str]; 8] =
    [&["not"], &["not", "to"], &["no"], &["from"], &["except"], &["without"], &["instead", "of"], &["rather", "than"]];
const NOT_AFTER: &str = "말고 대신 대신에 빼고";

/// The names that mean something to this user.
pub(super) struct Vocabulary<'a> {
    pub(super) config: &'a Config,
    pub(super) vars: &'a Vars,
    pub(super) backends: &'a [&'a str],
}

impl Vocabulary<'_> {
    pub(super) fn is_name(&self, word: &str) -> bool {
        self.backends.contains(&word) || self.is_target(word)
    }

    fn is_target(&self, word: &str) -> bool {
        Target::parse(word).is_ok_and(|target| self.config.knows(&target, self.vars))
    }
}

/// The targets that `text` asks for; none if it names no agent. It is in lower case and free of aliases.
pub(super) fn infer(text: &str, vocabulary: &Vocabulary<'_>) -> Result<Vec<Target>, Error> {
    let mut found = Mentions::default();
    let text = text.replace('’', "'");
    let tokens = tokens(&text);
    let mut rest = tokens.as_slice();
    while !rest.is_empty() {
        // A comma inside a list of names does not end the clause.
        let in_list = |at: usize| at > 0 && list_end(rest, at - 1, vocabulary) > at;
        let end = (0..rest.len()).find(|&at| rest[at] == "." || (rest[at] == "," && !in_list(at)));
        found.read_clause(&rest[..end.unwrap_or(rest.len())], vocabulary);
        rest = end.map_or(&[], |end| &rest[end + 1..]);
    }
    let Mentions { wanted, unwanted, unclear } = found;
    let contradicts = wanted.iter().any(|name| unwanted.contains(name));
    if unclear.is_empty() && !contradicts && (!wanted.is_empty() || unwanted.is_empty()) {
        return wanted.into_iter().map(Target::parse).collect();
    }
    let mut candidates: Vec<&str> = wanted.into_iter().chain(unclear).filter(|name| !unwanted.contains(name)).collect();
    candidates.retain(|name| Target::parse(name).is_ok());
    if candidates.is_empty() {
        candidates = profile_names().filter(|name| unwanted.iter().all(|other| other != name)).take(2).collect();
    }
    candidates.sort_unstable();
    candidates.dedup();
    let tags: Vec<String> = candidates.iter().take(8).map(|name| format!("handover:{name}")).collect();
    let hint = format!("Name it with a tag, such as {}, or with --target.", tags.join(" or "));
    Err(Error::invalid("cannot tell from the words which agent should receive the work", hint))
}

#[derive(Default)]
struct Mentions<'t> {
    wanted: Vec<&'t str>,
    unwanted: Vec<&'t str>,
    unclear: Vec<&'t str>,
}

impl<'t> Mentions<'t> {
    fn read_clause(&mut self, clause: &[&'t str], vocabulary: &Vocabulary<'_>) {
        let clause = self.without_unwanted(clause, vocabulary);
        let hands_over = clause.iter().any(|word| is_hand_over(word));
        let asked = who_is_asked(&clause).filter(|word| !is_agent(word) && !vocabulary.backends.contains(word));
        self.unclear.extend(asked);
        let mut at = 0;
        while at < clause.len() {
            let end = list_end(&clause, at, vocabulary);
            if end == at {
                // An agent that we do not know, or a slip: `hand over to cursor`, `omx and cluade`.
                let (word, before, after) = (clause[at], &clause[..at], &clause[at + 1..]);
                let alone = after.iter().take_while(|word| !is_in(REASON, word)).all(|word| is_plain(word));
                // In `ask another agent to review`, what follows the `to` is a verb.
                let asks = hands_over || before.iter().all(|word| is_plain(word) && !is_in(ASK, word));
                let addressed =
                    asks && (alone && before.last().is_some_and(|word| is_in("to use", word)) || starts_with_to(after));
                let listed =
                    !self.wanted.is_empty() && after.is_empty() && before.last().is_none_or(|word| is_and(word));
                let could_be_name = word.is_ascii() && Target::parse(word).is_ok() && !vocabulary.is_name(word);
                if could_be_name && !is_plain(word) && (addressed || listed) {
                    self.unclear.push(word);
                }
                at += 1;
                continue;
            }
            let names = clause[at..end].iter().copied().filter(|word| vocabulary.is_target(word));
            let (before, after) = (&clause[..at], &clause[end..]);
            let names_an_agent = clause[at..end].iter().any(|word| is_agent(word));
            let addressed = hands_over && (before.ends_with(&["to"]) || starts_with_to(after));
            if !(names_an_agent || addressed || end - at == clause.len()) {
                // `run the demo`
            } else if is_destination(before, after, addressed, vocabulary) {
                self.wanted.extend(names);
            } else {
                self.unclear.extend(names);
            }
            at = end;
        }
    }

    /// Notes the agents that `clause` rules out, and returns the rest of it.
    fn without_unwanted(&mut self, clause: &[&'t str], vocabulary: &Vocabulary<'_>) -> Vec<&'t str> {
        let mut kept = Vec::new();
        let mut at = 0;
        while at < clause.len() {
            let end = list_end(clause, at, vocabulary);
            let list = &clause[at..end];
            if !list.iter().any(|word| is_agent(word)) {
                kept.push(clause[at]);
                at += 1;
                continue;
            }
            let after = &clause[end..];
            let ruled_out = if let Some(marker) = NOT_BEFORE.iter().find(|marker| kept.ends_with(marker)) {
                kept.truncate(kept.len() - marker.len());
                Some(0)
            } else if after.first().is_some_and(|word| is_in(NOT_AFTER, word)) || leaves_for_another(after, vocabulary)
            {
                Some(1)
            } else if kept.last() != Some(&"to") {
                trouble_length(after)
            } else {
                None
            };
            if ruled_out.is_some() { &mut self.unwanted } else { &mut kept }.extend(list);
            at = end + ruled_out.unwrap_or(0);
        }
        kept
    }
}

/// The first word that may be a name in `ask X to`, `let X`, `have X` or `X한테`.
fn who_is_asked<'t>(clause: &[&'t str]) -> Option<&'t str> {
    let may_be_name = |word: &&str| !is_plain(word) && !is_in(NOBODY, word) && !is_and(word);
    clause.iter().enumerate().find_map(|(at, word)| {
        let (before, after) = (&clause[..at], &clause[at + 1..]);
        // `we have tests failing` asks nobody, and `can you have opus look` does.
        let is_statement = before.last().is_some_and(|word| is_in("i we they you", word))
            && !before.iter().any(|word| is_in("can could would please", word));
        if is_in(ASK, word) {
            let object = after.iter().position(|word| *word == "to").filter(|length| *length <= 4)?;
            after[..object].iter().copied().find(may_be_name)
        } else if is_in(LET, word) {
            after.first().copied().filter(may_be_name).filter(|_| after.len() > 1 && !is_statement)
        } else {
            let name = ["한테", "에게"].iter().find_map(|to| word.strip_suffix(to));
            name.filter(|name| !name.is_empty()).filter(may_be_name)
        }
    })
}

/// `claude에서 codex로`
fn leaves_for_another(after: &[&str], vocabulary: &Vocabulary<'_>) -> bool {
    after.first() == Some(&"에서") && list_end(after, 1, vocabulary) > 1
}

/// How many of the words after a name say that it cannot go on, as in `is out of quota` and `한도 초과`.
fn trouble_length(after: &[&str]) -> Option<usize> {
    const LINKS: &str = "'s is are has have hit reached ran run out of its the a usage rate context 가 이 는 은 의";
    let links = after.iter().take_while(|word| is_in(LINKS, word)).count();
    let word = after.get(links)?;
    (links > 0 && is_in(TROUBLE, word) || begins_with(KOREAN_TROUBLE_STEMS, word)).then_some(links + 1)
}

fn is_destination(before: &[&str], after: &[&str], addressed: bool, vocabulary: &Vocabulary<'_>) -> bool {
    let plain = |word: &&str| is_plain(word) || vocabulary.backends.contains(word);
    let said = after.iter().take_while(|word| before.is_empty() || !is_in(REASON, word)).count();
    let after = &after[..said];
    if before.iter().chain(after).any(|word| is_doubt(word)) {
        return false;
    }
    if addressed && starts_with_to(after) {
        return true;
    }
    // `open the claude session` speaks of one that exists.
    let described = before.last().is_some_and(|word| is_in("the this that my our current", word));
    (addressed || before.iter().all(plain)) && after.iter().all(plain) && !described
}

/// Where the list of targets that starts at `start` ends. That is `start` itself if there is none.
fn list_end(words: &[&str], start: usize, vocabulary: &Vocabulary<'_>) -> usize {
    let mut end = start;
    let mut next = start;
    while words.get(next).is_some_and(|word| vocabulary.is_target(word)) {
        end = next + 1;
        next = end + words[end..].iter().take_while(|word| is_and(word)).count();
    }
    end
}

fn is_agent(word: &str) -> bool {
    profile_names().any(|name| name == word)
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

fn begins_with(stems: &str, word: &str) -> bool {
    stems.split(' ').any(|stem| word.starts_with(stem))
}

fn is_and(word: &str) -> bool {
    is_in(", and plus & + / |", word) || KOREAN_AND.contains(&word)
}

fn starts_with_to(words: &[&str]) -> bool {
    words.first().is_some_and(|word| KOREAN_TO.contains(word))
}

fn is_hand_over(word: &str) -> bool {
    is_in(HAND_OVER, word) || begins_with(KOREAN_HAND_OVER, word)
}

fn is_plain(word: &str) -> bool {
    is_in(PLAIN, word) || KOREAN_TO.contains(&word) || is_hand_over(word) || begins_with(KOREAN_PLAIN_STEMS, word)
}

fn is_doubt(word: &str) -> bool {
    is_in(DOUBT, word) || begins_with(KOREAN_DOUBT_STEMS, word) || word.contains("지마") || word.contains("지말")
}

/// Words, with `.` for the end of a sentence. A Korean particle is a word of its own; a file's name or path is one.
fn tokens(text: &str) -> Vec<&str> {
    let in_ascii_word = |c: char| c.is_ascii_alphanumeric() || "._-/~@'".contains(c);
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let length = if in_ascii_word(first) {
            rest.find(|c| !in_ascii_word(c))
        } else if first.is_alphanumeric() {
            rest.find(|c: char| c.is_ascii() || !c.is_alphanumeric())
        } else {
            Some(first.len_utf8())
        };
        let (run, after) = rest.split_at(length.unwrap_or(rest.len()));
        rest = after;
        let word = run.trim_end_matches('.').trim_matches('\'');
        if word.contains('/') && word.split('/').all(is_agent) {
            tokens.extend(word.split('/'));
        } else if let Some(name) = word.strip_suffix("'s").filter(|name| is_agent(name)) {
            tokens.extend([name, "'s"]);
        } else if word.contains(char::is_alphanumeric) || is_and(word) {
            tokens.push(word);
        }
        if run.ends_with(['.', ';', ':', '!', '?', '\n', '(', ')', '—']) || run == "-" {
            tokens.push(".");
        }
    }
    tokens
}
