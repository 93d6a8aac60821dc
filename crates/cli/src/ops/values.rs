//! The kinds of value that several operations take.

use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use handover_display_core::{Error, Result, Split};
use handover_run::LaunchOptions;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::backends::host_names;

#[derive(Args, Default, Deserialize, JsonSchema)]
pub(crate) struct Backend {
    #[arg(long, value_name = "B", help = format!("Use this backend: {}, artifact, or a plugin", host_names()))]
    #[schemars(description = format!("{}, a plugin, or for a handover artifact. Default: your own host", host_names()))]
    pub(crate) backend: Option<String>,
}

#[derive(Args, Default, Deserialize, JsonSchema)]
pub(crate) struct Where {
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) host: Backend,
    /// The workspace or session to open tabs in
    #[arg(long, value_name = "W")]
    pub(crate) in_workspace: Option<String>,
}

// Where tabs open: on which host, and as tabs or as splits.
#[derive(Args, Default, Deserialize, JsonSchema)]
pub(crate) struct Placing {
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) place: Where,
    /// Open on this side of your own tab; where that cannot be done, open a tab and say why
    #[arg(long, value_name = "SIDE", ignore_case = true, overrides_with = "no_split")]
    #[arg(value_parser = PossibleValuesParser::new(["right", "down"]).try_map(|side| side.parse::<Split>()))]
    #[serde(default)]
    #[schemars(with = "Side", skip_serializing_if = "Option::is_none")]
    split: Option<Split>,
    /// Open a tab, even if the config asks for splits
    #[arg(long)]
    #[serde(default)]
    no_split: bool,
}

/// A side as a plain list of words, which every client's model can be given.
#[derive(JsonSchema)]
#[schemars(inline, extend("enum" = ["right", "down"]))]
struct Side(#[expect(dead_code, reason = "only its schema is used")] String);

impl Placing {
    /// The default options, with these choices.
    pub(crate) fn to_options(&self) -> LaunchOptions {
        let mut options = LaunchOptions::default();
        (options.backend, options.workspace) = (self.place.host.backend.clone(), self.place.in_workspace.clone());
        (options.split, options.no_split) = (self.split, self.no_split);
        options
    }
}

/// Reads a flag's number of seconds, which may have a fraction.
pub(crate) fn seconds(text: &str) -> Result<f64, &'static str> {
    let seconds = text.trim().parse().ok().filter(|seconds| Duration::try_from_secs_f64(*seconds).is_ok());
    seconds.ok_or("expected a number of seconds, such as 30 or 0.5")
}

/// The same for a flag that no tool shares, and that need not stay a number.
pub(crate) fn time_span(text: &str) -> Result<Duration, &'static str> {
    seconds(text).map(Duration::from_secs_f64)
}

/// That many seconds. A tool's argument `name` has not been checked yet.
pub(crate) fn duration(name: &str, seconds: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(seconds)
        .map_err(|_| Error::invalid(format!("`{name}` is not a number of seconds"), "give one such as 30 or 0.5"))
}

/// A value of `--into`.
pub(crate) fn target_and_session(text: &str) -> Result<(String, String), String> {
    let (target, word) = text.split_once('=').ok_or("expected TARGET=SESSION, TARGET=AGENT or TARGET=SURFACE")?;
    Ok((target.to_owned(), word.to_owned()))
}
