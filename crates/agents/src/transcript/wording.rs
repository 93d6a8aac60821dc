//! Whether a message of the user's can stand as a task.

use handover_sys::is_among;

/// Greetings, thanks, praise and the ways to say "go on", which ask for nothing new.
const FILLERS: &str = "hi hello hey yo there claude codex thanks thank you thx ty please pls continue resume proceed \
    go on ahead keep going carry from where left off again retry try great good nice cool perfect morning warmup \
    excellent awesome amazing well done work works job very much ping exit quit clear image \
    hola gracias continúa continua sigue por favor hallo danke weiter mach bitte \
    안녕 안녕하세요 고마워 감사합니다 계속 계속해 계속해줘 진행 진행해 진행해줘 해줘 이어서 \
    你好 谢谢 謝謝 继续 繼續 请继续 請繼續 こんにちは ありがとう 続けて 続けてください 続き お願いします";
/// Words that only answer or pick.
const ANSWERS: &str = "yes yeah yep yup no nope not ok okay sure fine right correct sounds looks lgtm agreed approved \
    do it that this so to the of and or with let lets both all neither none above one option first second third last \
    sí si vale claro hazlo la el opción primera segunda ja nein gerne das die erste zweite \
    네 응 예 아니 아니요 좋아 그래 그렇게 번 첫 두 번째 好 好的 是的 可以 不 不用 第一个 第二个 はい いいえ";
/// The starts of shell lines that were meant for another window.
const SHELL_LINES: [&str; 7] = ["ls", "ll", "cd", "pwd", "git status", "git log", "git diff"];
/// A longer message is a request, whatever its words.
const LONGEST_ASIDE: usize = 80;

/// What a message is, by its form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wording {
    Request,
    /// It means little without what came before it: "yes", "the second one", or any single word.
    Answer,
    /// A greeting, "continue", or a line meant for a shell.
    Filler,
    /// A slash command or a skill, with no words of the user's after it.
    Command,
}

impl Wording {
    pub(crate) fn of(message: &str) -> Self {
        let message = message.trim();
        if message.len() > LONGEST_ASIDE {
            return Self::Request;
        }
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || ":_-.".contains(c));
        if message.strip_prefix(['/', '$']).is_some_and(is_name) {
            return Self::Command;
        }
        let message = message.to_lowercase();
        let words: Vec<_> = message.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let is_filler = |word: &&str| is_among(FILLERS, word);
        let picks_a_number = message.contains(char::is_numeric) && !message.starts_with("[image");
        if is_shell_line(&message) || words.iter().all(is_filler) && !picks_a_number {
            return Self::Filler;
        }
        let only_answers = |word: &&str| is_filler(word) || is_among(ANSWERS, word) || word.len() == 1;
        if words.iter().all(only_answers) || is_one_word(&message) { Self::Answer } else { Self::Request }
    }
}

fn is_shell_line(message: &str) -> bool {
    let takes = |rest: &str| rest.is_empty() || rest.starts_with(' ') && rest.split_whitespace().count() == 1;
    SHELL_LINES.iter().any(|start| message.strip_prefix(start).is_some_and(takes))
}

fn is_one_word(message: &str) -> bool {
    let word = message.trim_end_matches(['.', '!', '?', '。']);
    // Chinese and Japanese put no spaces between words, and Korean few.
    let is_dense = word.chars().any(|c| c >= '\u{2e80}');
    word.chars().all(char::is_alphanumeric) && word.chars().count() <= if is_dense { 2 } else { 20 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_as_people_type_them() {
        let kinds = [
            (
                Wording::Request,
                "Fix tests|fix it|/fix #7|修复登录|테스트 고쳐|/usr/bin is missing|cd into src and sort it",
            ),
            (Wording::Answer, "yes|No.|2|b|the second one|Yes to all|OK, continue|Parquet|asdf|2번|好的|Sí, hazlo"),
            (
                Wording::Filler,
                "hi|Excellent work, thank you!|continue|?|[Image #1]|ls -la|git status|계속 진행해줘|继续|Mach weiter",
            ),
            (Wording::Command, "/init|/review |/prompts:speckit.plan|$deploy"),
        ];
        for (expected, messages) in kinds {
            messages.split('|').for_each(|message| assert_eq!(Wording::of(message), expected, "{message}"));
        }
    }
}
