//! What a tab's own process has reported.

/// The lines of a launch's `progress` file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Progress {
    /// The launch script's process.
    pub(super) pid: Option<i32>,
    /// The smoke marker: the directory and the variables are as asked.
    pub(super) started: bool,
    /// The program was reached, past any start-up files.
    pub(super) running: bool,
    /// The user's shell knows no such program.
    pub(super) missing: bool,
    pub(super) exit_code: Option<i32>,
}

impl Progress {
    /// A marker counts by its content, and only once its line is whole.
    pub(super) fn parse(text: &str, nonce: &str) -> Self {
        let mut progress = Self::default();
        for line in text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')) {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("started", marker) if marker == nonce => progress.started = true,
                ("running", marker) if marker == nonce => (progress.started, progress.running) = (true, true),
                ("pid", pid) => progress.pid = pid.parse().ok(),
                ("missing", _) => progress.missing = true,
                ("exited", code) => progress.exit_code = code.parse().ok(),
                _ => {}
            }
        }
        progress
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_foreign_and_half_written_markers_do_not_count() {
        for text in ["", "started \n", "running other\n", "running n", "exited 1"] {
            assert_eq!(Progress::parse(text, "n"), Progress::default(), "{text:?}");
        }
        let whole = Progress { pid: Some(7), started: true, running: true, missing: false, exit_code: Some(12) };
        assert_eq!(Progress::parse("pid 7\nrunning n\nexited 12\n", "n"), whole);
    }
}
