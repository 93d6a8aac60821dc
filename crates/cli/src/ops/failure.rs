//! An error, as either front gives it.

use handover_sys::{Error, Redactor};
use serde::Serialize;

/// What a verb run with `--json` prints on stderr when it fails.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct Failure<'a> {
    pub(crate) error: &'a Error,
}

/// An error that is fit to be shown. A host's words and a tab's screen may hold a key.
pub(crate) fn redacted(error: &Error) -> Error {
    let redactor = Redactor::new(&std::env::vars_os().collect());
    error.clone().map_text(|text| redactor.text(text))
}
