//! Tags such as `handover:omx,claude` and `handover:cmux`.

use super::words::{KOREAN_AND, KOREAN_TO, Vocabulary};
use super::{Error, Target};

const KEYWORDS: [&str; 3] = ["handover", "handoff", "hand-over"];
const SEPARATORS: [char; 4] = [',', '+', '|', '/'];

/// What the tags in a text name.
#[derive(Default)]
pub(super) struct Tags {
    pub(super) targets: Vec<Target>,
    pub(super) backend: Option<String>,
    /// The text without them.
    pub(super) rest: String,
}

/// Finds the tags in a text that is in lower case and free of aliases.
pub(super) fn find(mut text: &str, vocabulary: &Vocabulary<'_>) -> Result<Tags, Error> {
    let mut tags = Tags::default();
    while let Some((before, after)) = text.split_once(':') {
        let tag = match KEYWORDS.iter().find_map(|keyword| before.trim_end_matches(is_blank).strip_suffix(keyword)) {
            Some(lead) if !lead.ends_with(in_name) => read_tag(after, vocabulary)?.map(|tag| (lead, tag)),
            _ => None,
        };
        let Some((lead, (names, rest))) = tag else {
            tags.rest.extend([before, ":"]);
            text = after;
            continue;
        };
        for name in names {
            if !vocabulary.backends.contains(&name) {
                tags.targets.push(Target::parse(name)?);
            } else if let Some(other) = tags.backend.replace(name.to_owned()).filter(|other| other != name) {
                let hint = format!("Keep either handover:{other} or handover:{name}.");
                return Err(Error::invalid(format!("the tags name two backends, {other} and {name}"), hint));
            }
        }
        tags.rest.extend([lead, " handover "]);
        text = rest;
    }
    tags.rest += text;
    Ok(tags)
}

/// The names after a tag's colon and the text after them, or `None` if what follows is prose.
fn read_tag<'t>(text: &'t str, vocabulary: &Vocabulary<'_>) -> Result<Option<(Vec<&'t str>, &'t str)>, Error> {
    let spaced = text.starts_with(is_blank);
    let (first, mut rest) = take_name(text.trim_start_matches(is_blank));
    if first.is_empty() {
        if !spaced && text.starts_with(|c: char| c.is_alphanumeric() || c == '.') {
            // Not a name, and this says why.
            Target::parse(text.split_whitespace().next().unwrap_or_default())?;
        }
        return Ok(None);
    }
    let mut names = vec![first];
    loop {
        let (joint, after) = take_joint(rest);
        let (name, after) = take_name(after);
        if name.is_empty() || joint.is_empty() {
            break;
        }
        if !(joint.len() == 1 && joint.starts_with(SEPARATORS)) {
            // After a space, the next word may be one more target or the start of a sentence.
            let listed = !joint.trim().is_empty();
            if !listed && names.iter().all(|name| vocabulary.backends.contains(name)) {
                // The tag gave no target, so the words after it still count.
                break;
            }
            match (vocabulary.is_name(name), listed, ends_list(after)) {
                (true, true, true) => {}
                (true, true, false) | (true, false, true) => return Err(unsure(&names, name)),
                (false, true, true) if !["please", "thanks", "now"].contains(&name) => {
                    return Err(unsure(&names, name));
                }
                _ => break,
            }
        }
        names.push(name);
        rest = after;
    }
    // `handoff: fix the parser` is a sentence.
    if spaced && !(names.iter().all(|name| vocabulary.is_name(name)) && ends_list(rest)) {
        if rest.trim().is_empty() {
            let hint = format!("If it does, leave out the space: handover:{}", names.join(","));
            return Err(Error::invalid(format!("cannot tell whether `{}` names a target", names.join(",")), hint));
        }
        return Ok(None);
    }
    Ok(Some((names, rest)))
}

fn unsure(names: &[&str], next: &str) -> Error {
    let names = names.join(",");
    let hint = format!("Write handover:{names},{next} if it is, or put the tag handover:{names} last.");
    Error::invalid(format!("cannot tell whether `{next}` is part of the tag handover:{names}"), hint)
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() && c != '\n'
}

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-=".contains(c)
}

/// A name, without the full stop that ends its sentence.
fn take_name(text: &str) -> (&str, &str) {
    let run = text.split(|c| !in_name(c)).next().unwrap_or_default();
    text.split_at(run.trim_end_matches('.').len())
}

/// What may stand between two names: a separator or an "and", with any spaces.
fn take_joint(text: &str) -> (&str, &str) {
    let mut rest = text.trim_start_matches(is_blank);
    rest = rest.strip_prefix(SEPARATORS).unwrap_or(rest).trim_start_matches(is_blank);
    rest = ["and ", "& "].iter().chain(&KOREAN_AND).find_map(|and| rest.strip_prefix(and)).unwrap_or(rest);
    text.split_at(text.len() - rest.trim_start_matches(is_blank).len())
}

/// Whether a name that stands before `text` is an item of a list, and not a sentence's subject.
fn ends_list(text: &str) -> bool {
    let next = text.trim_start_matches(is_blank);
    let next_word = next.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_joint = ["and", "please"].iter().chain(&KOREAN_AND).chain(&KOREAN_TO).any(|word| *word == next_word);
    is_joint || (next_word.is_empty() && !text.starts_with(['\'', '’']))
}
