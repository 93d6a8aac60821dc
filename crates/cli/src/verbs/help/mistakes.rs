//! What is added to the parser's word on a mistake.

use clap::Command;
use clap::error::{ContextKind, ContextValue};

/// Puts the likeliest verb first. The parser has it last.
pub(super) fn likeliest_first(mut mistake: clap::Error) -> clap::Error {
    if let Some(ContextValue::Strings(verbs)) = mistake.get(ContextKind::SuggestedSubcommand) {
        let verbs = verbs.iter().rev().cloned().collect();
        mistake.insert(ContextKind::SuggestedSubcommand, ContextValue::Strings(verbs));
    }
    mistake
}

/// Adds the verb's examples, as `<RUN>` or `[OPTIONS]` does not show what to type. A flag that was nearly right needs none.
pub(super) fn with_examples(mut mistake: clap::Error, verb: Option<&Command>) -> clap::Error {
    let examples = verb.and_then(Command::get_after_help).filter(|_| mistake.get(ContextKind::SuggestedArg).is_none());
    if let (Some(ContextValue::StyledStr(usage)), Some(examples)) = (mistake.get(ContextKind::Usage), examples) {
        let usage = format!("{}\n\n{examples}", usage.ansi());
        mistake.insert(ContextKind::Usage, ContextValue::StyledStr(usage.into()));
    }
    mistake
}
