//! Ways in for the fuzz targets.

use serde::Deserialize;
use serde_json::Value;

use super::records::{Session, View};
use super::{activity, fate};
use crate::live::{Activity, Fate};

/// What the plugin's answer to a look shows at the time `now`, if it is understood.
pub fn opencode_activity(view: &Value, now: u64) -> Option<Activity> {
    Some(activity::of(&View::deserialize(view).ok()?, now))
}

/// What a session's history shows of the message `key`, if it is understood.
pub fn opencode_fate(session: &Value, key: &str, now: u64) -> Option<Fate> {
    Some(fate::of(&Session::deserialize(session).ok()?, key, now))
}
