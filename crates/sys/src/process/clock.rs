//! Start times where the system gives them by the clock.

/// A time in seconds since 1970, as `ps -o lstart` gives it in UTC, with hyphens for its blanks. Stored records, a
/// tab's launch script and Claude Code all have it from `ps`.
pub(super) fn start_time(seconds: i64) -> Option<String> {
    Some(jiff::Timestamp::from_second(seconds).ok()?.strftime("%a-%b-%-d-%H:%M:%S-%Y").to_string())
}

#[cfg(test)]
mod tests {
    use handover_display_testkit::{Sandbox, system_tool};

    use super::*;

    #[test]
    fn a_start_time_equals_the_one_that_ps_gives() {
        assert_eq!(start_time(1_796_375_101).unwrap(), "Fri-Dec-4-09:05:01-2026");
        let Some(_) = system_tool("ps") else { return };
        let (mut sandbox, now) = (Sandbox::new(), || jiff::Timestamp::now().as_second());
        sandbox.set("TZ", "UTC");
        let before = now();
        let by_ps = sandbox.run("sh", ["-c", "ps -o lstart= -p $$"]).split_whitespace().collect::<Vec<_>>().join("-");
        // Linux's `ps` adds up two times that it has cut to seconds.
        assert!((before - 2..=now()).any(|second| start_time(second).unwrap() == by_ps), "{by_ps}");
    }
}
