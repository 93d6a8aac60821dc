//! The kinds of value that several verbs take.

use std::time::Duration;

use clap::Args;

use crate::backends::host_names;

#[derive(Args)]
pub(super) struct BackendFlag {
    #[arg(long, value_name = "B", help = format!("Use this backend: {}, artifact, or a plugin", host_names()))]
    pub(super) backend: Option<String>,
}

/// Reads a number of seconds, which may have a fraction.
pub(super) fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or_else(|| "expected a number of seconds, such as 30 or 0.5".to_owned())
}
