//! Sentences among the steps that are about them, and are none.

use super::dates::has_date;
use super::marks::{COMMAS, Standing, clauses, standing, without_quotations};
use super::vocabulary::{Sense, Topic, Words};

/// Whether the first clause says that nothing is left, as in `None, it has shipped`.
pub(super) fn says_nothing_is_left(text: &str) -> bool {
    let first = text.split(COMMAS).next().unwrap_or_default();
    clauses(first).first().is_some_and(|clause| {
        let rest = clause.part(clause.leading(&[Sense::Padding])..clause.len());
        clause.is(Sense::Nothing) || rest.is(Sense::Nothing)
    })
}

/// Whether the text only keeps a place, as `(to be filled in)` does.
pub(super) fn is_placeholder(text: &str) -> bool {
    let bare = text.trim_matches(['_', '*']);
    let is_bracketed = bare.starts_with(['(', '（', '[', '<', '{']) && bare.ends_with([')', '）', ']', '>', '}']);
    is_bracketed && !says_nothing_is_left(text)
}

/// Whether a sentence with no mark tells how things stand, and may ask for nothing.
pub(super) fn is_report(sentence: &str) -> bool {
    let is_unmarked = standing(sentence) == Standing::Open && !says_nothing_is_left(sentence);
    is_unmarked && (mentions_finished(sentence) || Words::of(sentence).starts_with(Sense::Nothing))
}

/// Whether prose speaks of something as finished, and not of what to do once it is.
fn mentions_finished(sentence: &str) -> bool {
    let words = Words::of(&without_quotations(sentence));
    !words.starts_with(Sense::Rank) && (words.contains(Sense::Reported) || words.contains(Sense::Finished))
}

/// Whether a list after this prose may be no list of steps, as after "All done." or "Superseded by the plan".
pub(super) fn disowns_what_follows(text: &str) -> bool {
    let last_sentence = text.rsplit(". ").next().unwrap_or_default();
    standing(text) == Standing::Finished
        || says_nothing_is_left(text)
        || mentions_finished(last_sentence)
        || Words::of(text).starts_with(Sense::Past)
}

/// Whether this prose may have overtaken the list before it, as "Update: it has shipped" and "All of it is done" may.
pub(super) fn disowns_what_precedes(text: &str) -> bool {
    let Some((label, news)) = text.split_once([':', '：']) else {
        return Words::of(text).starts_with(Sense::BeforeFinished) && mentions_finished(text);
    };
    // "Updated: 2 March, by Ann" is no news.
    Words::of(label).is(Sense::Update) && !Words::of(news).is_generic() && !has_date(news)
}

/// Whether an item starts as `Note:` or `Estimated time:` does.
pub(super) fn is_remark(text: &str) -> bool {
    text.split_once([':', '：']).is_some_and(|(label, _)| {
        let label = Words::of(label);
        let topics = [Topic::Notes, Topic::State, Topic::Questions];
        topics.into_iter().any(|topic| label.is(Sense::Names(topic)))
            || label.is(Sense::Branch)
            || (label.starts_with(Sense::Explains) && label.len() <= 4)
    })
}
