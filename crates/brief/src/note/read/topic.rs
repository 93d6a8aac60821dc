//! What a heading is about.

use super::lines::{ends, replace_each};
use super::vocabulary::{Sense, Topic, Words};

/// No more words than these name a topic before a link.
const LONGEST_HEAD: usize = 16;

/// The topic of a heading's name, such as `3. 🎯 Goal (v2)` or `下一步 / Next steps`.
pub(super) fn topic(name: &str) -> Option<Topic> {
    let name = ends(name);
    let name = without_number(&name);
    let (main, bracketed) = name.split_once(['(', '（', '[', '【']).unwrap_or((name, ""));
    let joined = replace_each(&main.to_lowercase(), &[" and ", " und ", " y "], "&");
    let phrases: Vec<_> = joined.split(|c| "/&|,+／、・·与與和及및".contains(c)).collect();
    let (&first, others) = phrases.split_first()?;
    let mut others = others.iter().filter_map(|other| of_phrase(other));
    let found = match of_phrase(first) {
        // "Task 2" is one piece of the work, and not its goal.
        Some(Topic::Goal) if first.contains(char::is_numeric) => None,
        // Only its checkboxes can tell which items of "To do / done" remain.
        Some(topic)
            if topic.holds_steps() && others.clone().any(|other| matches!(other, Topic::Done | Topic::State)) =>
        {
            Some(Topic::State)
        }
        Some(Topic::Overview) => others.find(|other| *other == Topic::Goal).or(Some(Topic::Overview)),
        Some(topic) => Some(topic),
        None if is_foreign(first) => others.next().or_else(|| translation(bracketed)),
        None => others.find(|other| other.holds_steps()),
    };
    // Nor can anything else tell the work from the rest in "Limits / to do".
    let is_mixed = found == Some(Topic::Later) && phrases.len() > 1 && of_phrase(first).is_none();
    if is_mixed { Some(Topic::State) } else { found }
}

/// The topic in `Цель (Goal)`. A lone "TODO" in brackets is a remark on something else.
fn translation(bracketed: &str) -> Option<Topic> {
    let words = Words::of(bracketed);
    of_words(&words).filter(|topic| match topic {
        Topic::Next => words.len() > 1 && bracketed.trim_end_matches('）').is_ascii(),
        Topic::Later | Topic::Done | Topic::Barred => false,
        _ => bracketed.trim_end_matches('）').is_ascii(),
    })
}

fn of_phrase(phrase: &str) -> Option<Topic> {
    of_words(&Words::of(phrase)).or_else(|| {
        // `目标 Goal` says one thing twice, whereas `TODO アプリ` is a name.
        let in_script = |ascii: bool| phrase.chars().filter(|c| c.is_ascii() == ascii).collect::<String>();
        let foreign = is_foreign(phrase).then(|| of_words(&Words::of(&in_script(false))))??;
        of_words(&Words::of(&in_script(true))).map(|_| foreign)
    })
}

fn of_words(words: &Words) -> Option<Topic> {
    if let Some(topic) = words.name().or_else(|| restated(words)) {
        return Some(topic);
    }
    let mut links = (1..words.len().min(LONGEST_HEAD)).filter(|&at| words.end_of(Sense::Link, at).is_some()).peekable();
    if links.peek().is_none() {
        return composed(words);
    }
    links.find_map(|link| before_link(words, link))
}

/// The topic of the words before a link, as in "Next steps for Codex".
fn before_link(words: &Words, link: usize) -> Option<Topic> {
    // "Left to right" is no list of what is left.
    if link == 1 && words.part(1..2).as_str() != " for" {
        return None;
    }
    let head = words.part(0..link);
    head.name().or_else(|| composed(&head)).filter(|topic| *topic != Topic::Barred)
}

/// Nothing but words for steps, in any order: "Plan for next session", "Pasos pendientes".
fn restated(words: &Words) -> Option<Topic> {
    let (next, later) = (Sense::Names(Topic::Next), Sense::Names(Topic::Later));
    if !words.has_only(&[next, later, Sense::Work, Sense::Padding]) {
        None
    } else if words.contains(next) {
        Some(Topic::Next)
    } else {
        words.contains(later).then_some(Topic::Later)
    }
}

/// "Next", any words, and a word for work.
fn composed(words: &Words) -> Option<Topic> {
    let opposites = [Sense::Finished, Sense::BanEnding, Sense::Names(Topic::Barred)];
    let is_negated = words.starts_with(Sense::Denial) || opposites.into_iter().any(|sense| words.contains(sense));
    if !words.closes_with(Sense::Work) || is_negated {
        None
    } else if words.contains(Sense::Ahead) {
        Some(Topic::Next)
    } else {
        words.contains(Sense::Left).then_some(Topic::Later)
    }
}

fn is_foreign(phrase: &str) -> bool {
    phrase.chars().any(|c| c.is_alphabetic() && c > '\u{24f}')
}

/// Removes emoji and numbering, such as `2.`, `(2)`, `iv.` or `三、`, from the start.
fn without_number(heading: &str) -> &str {
    let heading = heading.trim_start_matches(|c: char| !c.is_alphabetic() || c == 'ℹ');
    let is_number =
        |text: &str| text.len() == 1 || text.chars().all(|c| "ivxIVX一二三四五六七八九十가나다라마바사".contains(c));
    match heading.split_once(['.', ')', '、', '．', '）']) {
        Some((number, rest)) if is_number(number) => rest,
        _ => heading,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_as_people_write_them() {
        let known = [
            (Topic::Goal, "Goal|1. 🎯 GOAL|**Objective**|一、目标|목표|目标 Goal|Original request|Цель (Goal)"),
            (Topic::Done, "Done so far|✅ What was done|What we did|2️⃣ 已完成|완료된 작업|Work completed this session"),
            (Topic::State, "Current state|In flight|Where we are|当前状态|현재 상태|Status (25 Dec)|To do / done"),
            (Topic::Next, "What's next?|IV. Next Steps for Codex|（三）下一步计划|3) 다음 단계"),
            (Topic::Next, "Proposed next steps|What to do next|6. 다음 행동"),
            (Topic::Later, "To-do|Remaining / next steps|Still open / next|剩余任务|What needs to be done"),
            (Topic::Questions, "Open questions for the implementer|Blockers / gotchas"),
            (Topic::Files, "Key files & references|关键文件与引用|주요 파일 및 참고"),
        ];
        for (expected, headings) in known {
            headings.split('|').for_each(|heading| assert_eq!(topic(heading), Some(expected), "{heading}"));
        }
        for heading in ["Task 2", "Next.js upgrade", "State machine", "Database notes", "Session", "🎉", ""] {
            assert_eq!(topic(heading), None, "{heading}");
        }
    }
}
