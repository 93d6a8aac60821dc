//! What the text of an item or a heading says of itself: finished, or forbidden.

use super::lines::{ends, replace_each};
use super::vocabulary::{Sense, Topic, Words};
use crate::markdown::checkbox;

const TICKS: [char; 6] = ['✅', '✔', '✓', '☑', '🗹', '☒'];
const OPEN_SIGNS: [char; 7] = ['❌', '⬜', '☐', '⏳', '🚧', '🔄', '✗'];
const BAN_SIGNS: [char; 2] = ['🚫', '⛔'];
pub(super) const COMMAS: [char; 3] = [',', '，', '、'];
/// These end a clause, as do a spaced hyphen, a full stop and the edge of bold text.
const CLAUSE_ENDS: &str = ":：()（）[]【】—–|→;；。!！\n";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Standing {
    Open,
    Finished,
    /// A prohibition, or work that was called off.
    Barred,
    /// Something in it is finished, but perhaps not all.
    Mixed,
}

pub(super) fn standing(text: &str) -> Standing {
    let text = replace_each(&without_quotations(text), &[":white_check_mark:", ":heavy_check_mark:"], "✅");
    let (is_struck, rest) = without_struck(&text);
    let clauses = clauses(&rest);
    let marks = [tick(&rest), word_mark(&rest, &clauses)];
    let is_finished = is_struck || marks.contains(&Standing::Finished) || shouts_done(&rest);
    let is_mixed = marks.contains(&Standing::Mixed) || clauses.first().is_some_and(reports) || rest.starts_with("[-]");
    let opening = rest.trim_start_matches(['*', ' ']);
    let is_forbidden = clauses.first().is_some_and(forbids) || opening.starts_with(BAN_SIGNS);
    if (is_forbidden && !is_finished) || clauses.iter().any(|clause| clause.is(Sense::Names(Topic::Barred))) {
        return Standing::Barred;
    }
    if !is_finished && !is_mixed {
        return Standing::Open;
    }
    let said = rest.split(COMMAS).flat_map(self::clauses).filter(|clause| !is_mark(clause));
    // The first clause names the work, and may use any word for that.
    let remarks: Vec<_> = said.skip(usize::from(!is_struck)).collect();
    // After two marks, "it now loads at once" only tells how it went.
    let is_marked_twice = is_struck && marks.contains(&Standing::Finished);
    let adds_work = |remark: &Words| {
        if is_marked_twice {
            remark.starts_with(Sense::Unfinished) || names_open_part(remark)
        } else {
            remark.contains(Sense::Unfinished)
        }
    };
    let goes_on = rest.contains(OPEN_SIGNS) || remarks.iter().any(adds_work);
    if !is_struck && !opening.starts_with(TICKS) && remarks.iter().any(names_open_part) {
        Standing::Open
    } else if is_finished && !goes_on {
        Standing::Finished
    } else {
        Standing::Mixed
    }
}

/// Whether a remark is "logout is still open", and not "nothing pending" or "no longer pending".
fn names_open_part(remark: &Words) -> bool {
    remark.start_of(Sense::StillOpen, remark.len()).is_some_and(|start| {
        let part = remark.part(0..start);
        !part.contains(Sense::Nothing) && !part.contains(Sense::Denial)
    })
}

/// Whether the clause says that something is finished, and does not ask for that or wait for it.
fn reports(clause: &Words) -> bool {
    let tells_of_a_change =
        clause.starts_with(Sense::Subject) && clause.contains(Sense::Changed) && !clause.contains(Sense::Duty);
    (clause.ends_with(Sense::Reported) || tells_of_a_change)
        && !clause.starts_with(Sense::Rank)
        && !clause.starts_with(Sense::Request)
        && !clause.contains(Sense::Condition)
}

/// Whether a line starts with a box or a sign in place of a bullet.
pub(super) fn starts_with_sign(text: &str) -> bool {
    checkbox(text).is_some() || text.starts_with(TICKS) || text.starts_with(OPEN_SIGNS)
}

/// Whether a line says only that what it belongs to is finished, as `Status: ✅ done` does.
pub(super) fn is_finished_status(line: &str) -> bool {
    let says_no_more = |clause: &Words| is_mark(clause) || clause.has_only(&[Sense::BeforeFinished]);
    let introduces = line.trim_end_matches(['*', ' ']).ends_with([':', '：']);
    !introduces && clauses(line).iter().all(says_no_more) && standing(line) == Standing::Finished
}

/// Whether any clause of a heading is a prohibition, or names a list of them.
pub(super) fn heads_prohibitions(heading: &str) -> bool {
    clauses(&without_quotations(heading).replace('/', "|")).iter().any(|clause| {
        // "Skipped for the beta", but not "Skipped tests".
        let is_called_off =
            clause.end_of(Sense::Names(Topic::Barred), 0).is_some_and(|end| clause.end_of(Sense::Link, end).is_some());
        let ends_as_ban = clause.closes_with(Sense::BanEnding) && !reminds(clause);
        forbids(clause) || is_called_off || ends_as_ban || clause.name() == Some(Topic::Barred)
    })
}

/// The clauses that have words.
pub(super) fn clauses(text: &str) -> Vec<Words> {
    /// A mark stands near an item's start or at its end.
    const MOST: usize = 64;
    let text = replace_each(&ends(text), &[" - ", " -- ", ". ", "**"], "|");
    let pieces = text.split(|c| CLAUSE_ENDS.contains(c) || TICKS.contains(&c));
    let mut pieces = pieces.filter(|piece| piece.contains(char::is_alphabetic));
    let mut clauses: Vec<_> = pieces.by_ref().take(MOST).map(Words::of).collect();
    clauses.extend(pieces.next_back().map(Words::of));
    clauses
}

fn forbids(clause: &Words) -> bool {
    (clause.starts_with(Sense::BanOpening) || clause.ends_with(Sense::BanEnding)) && !reminds(clause)
}

fn reminds(clause: &Words) -> bool {
    clause.starts_with(Sense::Reminder) || clause.ends_with(Sense::Reminder)
}

/// Whether the clause is `done`, `already fixed in #12` or `Phase 1 complete`.
fn is_mark(clause: &Words) -> bool {
    let lead = clause.leading(&[Sense::BeforeFinished, Sense::Counter]);
    [0, lead].into_iter().any(|start| match clause.end_of(Sense::Finished, start) {
        Some(end) => end == clause.len() || clause.end_of(Sense::AfterFinished, end).is_some(),
        None => clause.end_of(Sense::FinishedAlone, start) == Some(clause.len()),
    })
}

/// What the first word for finished means, by where it stands.
fn word_mark(text: &str, clauses: &[Words]) -> Standing {
    let Some((index, clause)) = clauses.iter().enumerate().find(|(_, clause)| says_finished(clause)) else {
        return Standing::Open;
    };
    // In "Wire the form (API: done)" and "배포 (백엔드 완료)", the mark is for a part.
    let follows_colon = text.rsplit_once([':', '：']).is_some_and(|(_, tail)| is_mark(&Words::of(tail)));
    let is_in_sentence = text.split_once(") ").is_some_and(|(_, tail)| tail.starts_with(char::is_lowercase));
    let is_well_placed = (index == 1 && !is_in_sentence) || (index + 1 == clauses.len() && !follows_colon);
    if index == 0 || (is_well_placed && is_mark(clause) && !clause.contains(Sense::Delivered)) {
        Standing::Finished
    } else {
        Standing::Mixed
    }
}

fn says_finished(clause: &Words) -> bool {
    // 未完了 and 미완료 end as 完了 and 완료 do.
    let is_negated = |start: usize| start > 0 && clause.end_of(Sense::Unfinished, start - 1).is_some();
    let ending = clause.start_of(Sense::FinishedEnding, clause.len());
    is_mark(clause) || clause.starts_with(Sense::FinishedOpening) || ending.is_some_and(|start| !is_negated(start))
}

/// Whether the first or the last word is `DONE` or the like, in capitals among small letters.
fn shouts_done(text: &str) -> bool {
    let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_capitals = |word: &str| word.chars().all(char::is_uppercase);
    let is_done = |word: &str| is_capitals(word) && Words::of(word).is(Sense::Finished);
    // "Set it to DONE" and "NOT DONE" are no marks.
    let governs = |word: &str| word.len() > 1 && Words::of(word).is(Sense::Governs);
    match words[..] {
        [first, second, ..] if is_done(first) => !governs(second),
        [.., previous, last] => is_done(last) && !governs(previous),
        _ => false,
    }
}

/// What the first tick means, by where it stands.
fn tick(text: &str) -> Standing {
    let Some((before, after)) = text.split_once(TICKS) else { return Standing::Open };
    let has_words = |text: &str| text.contains(char::is_alphabetic);
    let clause_before = before.rsplit(|c| CLAUSE_ENDS.contains(c)).next().unwrap_or_default();
    let clause_after = after.split(|c| CLAUSE_ENDS.contains(c) || COMMAS.contains(&c)).next().unwrap_or_default();
    let last_word = clause_before.split_whitespace().next_back().unwrap_or_default();
    if last_word.starts_with(char::is_lowercase) && Words::of(last_word).is(Sense::Governs) {
        return if has_words(clause_after) && !after.contains(TICKS) { Standing::Open } else { Standing::Mixed };
    }
    let is_bracketed = before.rfind(['(', '（']) > before.rfind([')', '）']);
    let is_mark = if is_bracketed {
        // In "Deploy (staging ✅)" the tick is for a part.
        !has_words(clause_before) && !has_words(clause_after)
    } else if has_words(clause_before) && (after.contains(TICKS) || has_full_stop(before)) {
        // So it is in "Open a PR: tests ✅, lint ✅" and "Add paging. The query is ready ✅".
        false
    } else {
        !has_words(clause_before) || !has_words(clause_after) || before.ends_with(" - ")
    };
    if is_mark { Standing::Finished } else { Standing::Mixed }
}

fn has_full_stop(text: &str) -> bool {
    // The full stop in "2. Export" ends none.
    let text = text.trim_start_matches(|c: char| !c.is_alphabetic());
    text.contains(". ") || text.contains('。')
}

/// Whether the work itself is struck through, and the text that is not.
fn without_struck(text: &str) -> (bool, String) {
    let text = replace_each(text, &["<s>", "</s>", "<del>", "</del>", "<strike>", "</strike>"], "~~");
    if text.matches("~~").count() < 2 {
        // GitHub also strikes with one tilde, which elsewhere means "about" or a home directory.
        return match text.strip_prefix('~').and_then(|text| text.split_once('~')) {
            Some((struck, rest)) if struck.starts_with(char::is_alphabetic) && !struck.ends_with(' ') => {
                (true, rest.into())
            }
            _ => (false, text),
        };
    }
    let rest = text.split("~~").step_by(2).collect::<Vec<_>>().join("|");
    let opening = Words::of(text.split("~~").next().unwrap_or_default());
    (opening.has_only(&[Sense::Counter, Sense::Rank]) || rest.len() * 2 < text.len(), rest)
}

/// The text's [`ends`] with a plain word for each piece of code and each quotation, in which nothing is a mark.
pub(super) fn without_quotations(text: &str) -> String {
    let mut text = ends(text).replace(['“', '”', '„', '「', '」'], "\"");
    for quote in ['`', '"'] {
        if text.matches(quote).count() % 2 == 0 {
            text = text.split(quote).step_by(2).collect::<Vec<_>>().join(" quoted ");
        }
    }
    text
}
