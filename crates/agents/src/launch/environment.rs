//! Which of the caller's variables a receiver must not get.

use super::{Vars, var};
use crate::Kind;

/// Variables that describe an agent's session. A receiver that inherited them would pass for the source.
pub(super) fn of_a_session<'a>() -> impl Iterator<Item = &'a str> {
    let of_agents = Kind::all().map(|kind| kind.about().session_variables);
    let of_any = "AGENT AI_AGENT HANDOFF_SESSION_FILE HANDOFF_SESSION_ID";
    std::iter::once(of_any).chain(of_agents).flat_map(str::split_whitespace)
}

/// git sets these for a hook or an alias. A receiver that had them would work on that repository from anywhere.
const OF_A_GIT_HOOK: &str = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_PREFIX GIT_COMMON_DIR GIT_CONFIG_PARAMETERS";

/// The variables that the caller's agent set for this one call, and that are not the user's wish.
pub(super) fn of_this_call(vars: &Vars) -> Vec<String> {
    let marked = Kind::all().map(|kind| kind.about().tool_calls).filter(|(mark, _)| var(vars, mark).is_some());
    let settings = marked.flat_map(|(_, settings)| settings.split_whitespace());
    let name_if_set = |setting: &str| {
        let (name, value) = setting.split_once('=').map_or((setting, None), |(name, value)| (name, Some(value)));
        let set = vars.get(std::ffi::OsStr::new(name));
        value.is_none_or(|value| set.is_some_and(|set| set == value)).then(|| name.to_owned())
    };
    let of_git = OF_A_GIT_HOOK.split(' ').filter(|name| var(vars, name).is_some());
    settings.chain(of_git).filter_map(name_if_set).collect()
}
