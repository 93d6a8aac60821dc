//! The kinds of value that several operations take.

use std::time::Duration;

use clap::Args;
use handover_display_core::{Error, Result};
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
