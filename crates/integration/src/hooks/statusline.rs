//! Passing the figures that an agent gives its status line on to the hook.

use handover_agents::{StatusLine, Usage};
use handover_sys::{Result, Vars};
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value, json};

use super::cache::{self, Cache};

/// The file `context-<session>.json`.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
pub(crate) struct ContextFile {
    used_percentage: Number,
}

/// The file `rate-limits.json`, whose windows are kept as Claude Code gave them.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
pub(crate) struct RateLimitsFile {
    rate_limits: Value,
}

/// Writes the figures that `status` holds to the caches, and leaves the others as they were.
pub fn keep_figures(status: &StatusLine, vars: &Vars) -> Result<()> {
    let Some(cache) = Cache::of(vars) else { return Ok(()) };
    let session = status.session().filter(|id| cache::is_safe_id(id));
    if let Some((session, used_percentage)) = session.zip(status.context()) {
        cache.write(&cache::context_file(session), &json!(ContextFile { used_percentage }).to_string())?;
    }
    let limits = status.limits().map(|limits| RateLimitsFile { rate_limits: limits.clone() });
    limits.map_or(Ok(()), |file| cache.write(cache::RATE_LIMITS, &json!(file).to_string()))
}

pub(super) fn kept_usage(cache: &Cache, session: &str) -> Usage {
    let context = cache.read_json::<ContextFile>(&cache::context_file(session)).map(|file| file.used_percentage);
    let limits = cache.read_json::<RateLimitsFile>(cache::RATE_LIMITS).map(|file| file.rate_limits);
    StatusLine::usage(context, &limits.unwrap_or_default())
}
